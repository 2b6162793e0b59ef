"""The paper's nine node features, as NetworkX defines them, for many shapes at once."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.sparse.csgraph import connected_components

from moneytrail.patterns.autoencoders.union import Union
from moneytrail.patterns.autoencoders.walks import constraint_sums, path_sums
from moneytrail.runtime.arrays import Floats

FEATURES = (
    "in_degree",
    "out_degree",
    "closeness",
    "betweenness",
    "harmonic",
    "second_order",
    "laplacian",
    "constraint",
    "reciprocity",
)
DENSE_NODES = 2_000  # the largest shape whose Laplacian is inverted
DENSE_CELLS = DENSE_NODES**2
PEELING_ROUNDS = 30


def node_features(union: Union) -> Floats:
    """A row a node, a column for each of FEATURES.

    Second-order centrality, Laplacian centrality and constraint ignore direction. Where NetworkX has no value
    (an isolated node, a shape in several parts) this gives a finite one.
    """
    size = union.sizes[union.owner].astype(float)
    directed, undirected = union.directed, union.undirected
    receives, sends, degree = directed.sum(axis=0), directed.sum(axis=1), undirected.sum(axis=1)
    reach, distance, harmonic, through = path_sums(union)
    energy = degree**2 + degree
    # Hitting times of the paper's lazy walk follow from the Laplacian's pseudo-inverse: one inversion, not n.
    variance = 2 * size**2 * union.highest(degree) * _inverse_diagonal(union, degree) - size * (size - 1)
    return np.column_stack(
        [
            receives,
            sends,
            _ratio(reach**2, distance * (size - 1)),
            _ratio(through, (size - 1) * (size - 2)),
            harmonic,
            np.sqrt(np.maximum(variance, 0)),
            _ratio(energy + 2 * (undirected @ degree), np.add.reduceat(energy, union.first)[union.owner]),
            _ratio(constraint_sums(union), degree**2),
            _ratio(2 * (receives + sends - degree), receives + sends),
        ]
    )


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)


def _inverse_diagonal(union: Union, degree: Floats) -> Floats:
    """The diagonal of each shape's Laplacian's pseudo-inverse."""
    diagonal = np.empty(len(degree))
    _, part_of = connected_components(union.undirected, directed=False)
    share = 1 / np.bincount(part_of)[part_of]
    for size in np.unique(union.sizes).tolist():
        alike = np.flatnonzero(union.sizes == size)
        step = max(DENSE_CELLS // size**2, 1)
        for start in range(0, len(alike), step):
            some, rows = union.take(alike[start : start + step])
            if size > DENSE_NODES:
                diagonal[rows] = _resistance_to_core(some)
                continue
            # Adding each connected part's mean makes the matrix invertible, and adds the same to its inverse.
            table = rows.reshape(-1, size)
            matrix = (part_of[table][:, :, None] == part_of[table][:, None, :]) * share[table][:, :, None]
            shape, source, target = some.source // size, some.source % size, some.target % size
            matrix[shape, source, target] = matrix[shape, target, source] = share[rows[some.source]] - 1
            matrix[:, np.arange(size), np.arange(size)] += degree[table]
            for one in matrix:  # the inverse of the Cholesky factor is a quarter of the work of the whole inverse
                one[:] = dtrtri(dpotrf(one.T, overwrite_a=True)[0], overwrite_c=True)[0].T
            diagonal[rows] = np.einsum("sij,sij->sj", matrix, matrix).ravel() - share[rows]
    return diagonal


def _resistance_to_core(shape: Union) -> Floats:
    """Estimates the diagonal: 1/degree in what remains when hanging trees are peeled, plus one for each step out."""
    graph = shape.undirected
    left = np.ones(len(shape.owner))
    layers = []
    for _ in range(PEELING_ROUNDS):
        leaf = left * (graph @ left == 1)
        leaf *= graph @ leaf == 0  # the last two nodes of a tree both stay
        if not leaf.any():
            break
        layers.append(leaf)
        left = left - leaf
    resistance = left * _ratio(left, graph @ left)
    for leaf in reversed(layers):
        resistance += leaf * (1 + graph @ resistance)
    return resistance
