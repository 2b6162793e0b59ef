"""The two loops of the node features that do not vectorise: shortest paths and triangles.

The callers allocate every array, which keeps Numba's first compilation short.
"""

import numba
import numpy as np

from moneytrail.patterns.autoencoders.union import Union
from moneytrail.runtime.arrays import Floats, Ints

PATH_STEPS = 100_000_000  # a shape's budget of steps along edges


def path_sums(union: Union) -> Floats:
    """Four rows over the nodes: how many reach it, their distances, inverse distances, and paths through it.

    Exact where nodes times edges is within PATH_STEPS; estimated from a sample of sources beyond.
    """
    nodes = len(union.owner)
    weight = np.ones(nodes)
    sampled = np.flatnonzero(union.sizes * union.edges > PATH_STEPS)
    sends = np.diff(union.directed.indptr).astype(np.int64)
    classes = []
    for shape in sampled:
        part, rows = union.take(np.array([shape]))
        alike, weight[rows] = _sample_sources(part, sends[rows])
        classes.append((rows, alike))
    sums = np.zeros((4, nodes))
    starts, targets = union.directed.indptr.astype(np.int64), union.directed.indices.astype(np.int64)
    _brandes(starts, targets, weight, np.full(nodes, -1), np.zeros(nodes, np.int64), np.zeros((2, nodes)), sums)
    for rows, alike in classes:
        for row in sums:
            row[rows] = (np.bincount(alike, row[rows]) / np.bincount(alike))[alike]
    return sums


def _sample_sources(shape: Union, sends: Ints) -> tuple[Ints, Floats]:
    """Each node's class of look-alikes, and the number of sources that it stands for.

    One node stands for its class, and classes are chosen by their hash, so node order has no say. Half the budget
    goes to the greatest senders, which a uniform sample would miss.
    """
    _, first, alike, members = np.unique(shape.colours(), return_index=True, return_inverse=True, return_counts=True)
    half = max(PATH_STEPS // len(shape.source) // 2, 1)
    senders = np.flatnonzero(sends[first])
    senders = senders[np.argsort(-(sends[first] * members)[senders], kind="stable")]
    greatest, rest = senders[:half], np.sort(senders[half:])
    weight = np.zeros(len(alike))
    weight[first[greatest]] = members[greatest]
    if len(rest):
        drawn = rest[:half]
        weight[first[drawn]] = members[drawn] * members[rest].sum() / members[drawn].sum()
    return alike, weight


@numba.njit(cache=True)
def _brandes(starts: Ints, targets: Ints, weight: Floats, depth: Ints, queue: Ints, work: Floats, sums: Floats) -> None:
    for source in range(len(weight)):
        if weight[source] == 0:
            continue
        queue[0], depth[source], work[0, source] = source, 0, 1.0  # work: shortest paths to a node, its dependency
        head, tail = 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            for edge in range(starts[node], starts[node + 1]):
                after = targets[edge]
                if depth[after] < 0:
                    queue[tail], depth[after], work[0, after] = after, depth[node] + 1, 0.0
                    tail += 1
                if depth[after] == depth[node] + 1:
                    work[0, after] += work[0, node]
        while head > 1:
            head -= 1
            node = queue[head]
            through = 0.0
            for edge in range(starts[node], starts[node + 1]):
                after = targets[edge]
                if depth[after] == depth[node] + 1:
                    through += work[0, node] / work[0, after] * (1 + work[1, after])
            work[1, node] = through
            sums[0, node] += weight[source]
            sums[1, node] += weight[source] * depth[node]
            sums[2, node] += weight[source] / depth[node]
            sums[3, node] += weight[source] * through
        for place in range(tail):
            depth[queue[place]] = -1


def constraint_sums(union: Union) -> Floats:
    """For each node, the sum over neighbours of (1 + the sum of 1/degree over shared neighbours) squared.

    Exact. Each edge costs the smaller of its ends' degrees, so a hub is never quadratic.
    """
    graph, nodes = union.undirected, len(union.owner)
    sums = np.zeros(nodes)
    _triangles(graph.indptr.astype(np.int64), graph.indices.astype(np.int64), np.zeros(nodes), sums)
    return sums


@numba.njit(cache=True)
def _triangles(starts: Ints, neighbours: Ints, share: Floats, sums: Floats) -> None:
    for node in range(len(sums)):
        degree = starts[node + 1] - starts[node]
        for edge in range(starts[node], starts[node + 1]):
            other = neighbours[edge]
            share[other] = 1 / (starts[other + 1] - starts[other])
        for edge in range(starts[node], starts[node + 1]):
            other = neighbours[edge]
            lead = degree - (starts[other + 1] - starts[other])
            if lead > 0 or (lead == 0 and node > other):
                tie = 1.0
                for second in range(starts[other], starts[other + 1]):
                    tie += share[neighbours[second]]
                sums[node] += tie * tie
                sums[other] += tie * tie
        for edge in range(starts[node], starts[node + 1]):
            share[neighbours[edge]] = 0.0
