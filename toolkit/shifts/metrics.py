"""The centralities by which nodes are ranked."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from moneytrail.database import Database
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.shifts.pair import Pair, settled
from moneytrail.windows import algorithms
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import project_graph

IN, OUT = 0, 1
# Each metric's name in a sentence, and the side of a node's links that makes it.
METRICS = {
    "pagerank": ("PageRank", IN),
    "weighted_hub": ("weighted hub score", OUT),
    "weighted_authority": ("weighted authority score", IN),
    "in_degree": ("in-degree", IN),
    "out_degree": ("out-degree", OUT),
    "in_strength": ("in-strength", IN),
    "out_strength": ("out-strength", OUT),
    "hub": ("unweighted hub score", OUT),
    "authority": ("unweighted authority score", IN),
}
PAPER_METRICS = tuple(METRICS)[:7]
LOCAL_METRICS = PAPER_METRICS[3:]
LINKS_A_PROJECTION = 500_000

Scores = dict[str, Floats]


def centralities(db: Database, graphs: Sequence[Graph], wanted: Collection[str]) -> Iterator[Scores]:
    """For each graph, the local metrics and those wanted, aligned to its nodes."""
    pageranks = _pageranks(db, graphs)
    for graph in graphs:
        scores = {
            "in_degree": graph.in_degree.astype(np.float64),
            "out_degree": graph.out_degree.astype(np.float64),
            "in_strength": settled(np.bincount(graph.target, graph.weight, len(graph)).astype(np.float64)),
            "out_strength": settled(np.bincount(graph.source, graph.weight, len(graph)).astype(np.float64)),
        }
        if "pagerank" in wanted:
            scores["pagerank"] = next(pageranks)
        if "weighted_hub" in wanted or "weighted_authority" in wanted:
            scores["weighted_hub"], scores["weighted_authority"] = map(_shares, weighted_hits(graph))
        if "hub" in wanted or "authority" in wanted:
            scores["hub"], scores["authority"] = map(_shares, _hits(db, graph))
        yield scores


def weighted_hits(graph: Graph) -> tuple[Floats, Floats]:
    """Hub and authority scores that weigh money, which GDS's HITS does not: the leading singular vectors."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import svds

    size = len(graph)
    if not size:
        return np.zeros(0), np.zeros(0)
    links = csr_array((graph.weight / graph.weight.max(), (graph.source, graph.target)), (size, size))
    leading = np.round(np.abs(svds(links, k=1, v0=np.ones(size), rng=0)[2][0]), 12)
    # The solver mixes equally heavy parts of the graph by chance. HITS, from its even start, weighs each by its sum.
    part = graph.hits_components()
    total, squares = np.bincount(part, leading)[part], np.bincount(part, leading**2)[part]
    authority = leading * np.divide(total, squares, out=np.zeros(size), where=squares > 1e-16)
    return links @ authority, authority


def contributions(pair: Pair, links: Ints, metric: str, values: Scores) -> Floats:
    """Two rows, before and after: what each of these links gives to the metric of the node at its end."""
    source, target, weight = pair.source[links], pair.target[links], pair.weight[:, links]
    if metric == "pagerank":
        sent = values["out_strength"][:, source]
        return values[metric][:, source] * weight / np.where(sent > 0, sent, 1)
    if "strength" not in metric and "weighted" not in metric:
        weight = np.sign(weight)
    if metric.endswith("hub"):
        return weight * values[metric.replace("hub", "authority")][:, target]
    if metric.endswith("authority"):
        return weight * values[metric.replace("authority", "hub")][:, source]
    return weight


def _pageranks(db: Database, graphs: Sequence[Graph]) -> Iterator[Floats]:
    """GDS does not normalise PageRank, so parts of a graph do not affect each other and small graphs share a call."""
    batch: list[Graph] = []
    for place, graph in enumerate(graphs, 1):
        batch.append(graph)
        if place == len(graphs) or sum(len(part.source) for part in batch) >= LINKS_A_PROJECTION:
            starts = np.cumsum([0, *map(len, batch)])
            union = Graph(
                np.arange(starts[-1]),
                np.concatenate([part.source + start for part, start in zip(batch, starts, strict=False)]),
                np.concatenate([part.target + start for part, start in zip(batch, starts, strict=False)]),
                np.concatenate([part.weight for part in batch]),
            )
            yield from map(_shares, np.split(_pagerank(db, union), starts[1:-1]))
            batch = []


def _pagerank(db: Database, graph: Graph) -> Floats:
    if not len(graph):
        return np.zeros(0)
    with project_graph(db, graph) as projection:
        return algorithms.pagerank(projection)


def _hits(db: Database, graph: Graph) -> tuple[Floats, Floats]:
    if not len(graph):
        return np.zeros(0), np.zeros(0)
    with project_graph(db, graph) as projection:
        return algorithms.hits(projection)


def _shares(scores: Floats) -> Floats:
    """Scaled to a sum of 1, without the last digits, in which a solver's noise would break ties."""
    if not scores.any():
        return scores
    rounded = np.round(scores / scores.max(), 9)
    return np.asarray(rounded / rounded.sum())
