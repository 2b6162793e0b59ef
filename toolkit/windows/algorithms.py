"""Louvain, PageRank and HITS, run by GDS on a projection. Results are arrays in the order of its graph's nodes."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from moneytrail.database.queries import query_text
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import Projection

# Only one thread gives the same result each time.
_REPEATABLE: dict[str, Any] = {"concurrency": 1, "log_progress": False}
TOLERANCE = 1e-7
PAGERANK_ITERATIONS = 200  # the error shrinks by 0.85 an iteration, so these always reach the tolerance
HITS_ITERATIONS = 100  # GDS has no test of convergence
WORTH_A_PROJECTION = 2_000  # the edges that HITS must be spared for a second projection to save time


@dataclass(frozen=True)
class Centralities:
    """Each sums to 1 over a graph."""

    pagerank: Floats
    hub: Floats
    authority: Floats


def centralities(projection: Projection) -> Centralities:
    return Centralities(pagerank(projection), *hits(projection))


def louvain(projection: Projection) -> Ints:
    """Each node's community in the undirected, unweighted graph, where a pair that pays both ways is one edge."""
    gds, handle, size = projection.gds, projection.handle, len(projection.graph)
    if size <= 3:  # connected, and no split of it gains modularity
        return np.zeros(size, np.int64)
    gds.graph.relationships.to_undirected(handle, "PAYS", "LINK", aggregation="SINGLE", **_REPEATABLE)
    # GDS sets up a task for every iteration of every level that it may run, which is most of a tiny graph's time.
    limits: dict[str, Any] = {"max_levels": min(size, 20), "max_iterations": min(max(size, 10), 50)}
    gds.louvain.mutate(handle, "community", TOLERANCE, relationship_types=["LINK"], **limits, **_REPEATABLE)
    return projection.read("community").astype(np.int64)


def pagerank(projection: Projection) -> Floats:
    """PageRank weighted by value, summing to 1."""
    projection.gds.page_rank.mutate(
        projection.handle,
        "pagerank",
        tolerance=TOLERANCE,
        max_iterations=PAGERANK_ITERATIONS,
        relationship_types=["PAYS"],
        relationship_weight_property="value",
        **_REPEATABLE,
    )
    score = projection.read("pagerank")
    return np.asarray(score / score.sum())


def hits(projection: Projection) -> tuple[Floats, Floats]:
    """Unweighted hub and authority scores, each summing to 1. Parts whose scores tend to 0 are not iterated."""
    graph = projection.graph
    edges = _may_keep_a_score(graph)
    payers, payees = np.unique(graph.source[edges]), np.unique(graph.target[edges])
    with projection.part(payers) if (~edges).sum() >= WORTH_A_PROJECTION else nullcontext(projection) as part:
        found = part.lists(query_text("windows/hits"), iterations=HITS_ITERATIONS)
    scores = np.zeros((2, len(graph)))
    scores[:, projection.places(found["nodes"])] = found["hubs"], found["authorities"]
    hub, authority = np.zeros((2, len(graph)))
    hub[payers], authority[payees] = scores[0, payers], scores[1, payees]
    return hub / hub.sum(), authority / authority.sum()


def _may_keep_a_score(graph: Graph) -> Mask:
    """The edges of the components that may have the largest singular value. In the limit, all others have no score.

    The largest squared singular value is at least the largest degree. A component's is at most the largest row sum
    of AᵀA (Gershgorin), which for a payee is the sum of its payers' out-degrees.
    """
    component = graph.hits_components()
    row_sums = np.bincount(graph.target, graph.out_degree[graph.source], len(graph))
    leading = component[row_sums >= max(graph.largest_degrees)]
    return np.isin(component[graph.target], leading)
