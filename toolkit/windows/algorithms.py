"""Louvain, PageRank and HITS, run by GDS inside the database. Results are arrays in the order of a graph's nodes."""

from dataclasses import dataclass

import numpy as np

from moneytrail.database import Database
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.windows.convergence import carry_on, plan_hits
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import Projection, project

WORTH_A_PROJECTION = 50_000  # iterations times the nodes left out, from which projecting a part saves time


@dataclass(frozen=True)
class Hits:
    """Unweighted scores, each summing to 1."""

    hub: Floats
    authority: Floats
    converged: bool = True


@dataclass(frozen=True)
class Measures:
    community: Ints
    pagerank: Floats
    hits: Hits


def measure(db: Database, graph: Graph) -> Measures:
    """All three algorithms on one projection."""
    if not len(graph):
        return Measures(louvain(db, graph), pagerank(db, graph), hits(db, graph))
    with project(db, graph) as projection:
        return Measures(_louvain(projection), _pagerank(projection), hits(db, graph, projection))


def louvain(db: Database, graph: Graph) -> Ints:
    """Each node's community in the undirected, unweighted graph."""
    if not len(graph):
        return np.empty(0, np.int64)
    with project(db, graph) as projection:
        return _louvain(projection)


def pagerank(db: Database, graph: Graph) -> Floats:
    """PageRank weighted by value, summing to 1."""
    if not len(graph):
        return np.empty(0)
    with project(db, graph) as projection:
        return _pagerank(projection)


def hits(db: Database, graph: Graph, whole: Projection | None = None) -> Hits:
    """Hub and authority scores, iterated until they converge. `whole` is the graph's projection, if it has one."""
    hub, authority = np.zeros((2, len(graph)))
    if not len(graph):
        return Hits(hub, authority)
    plan = plan_hits(graph)
    if whole and (len(graph) - len(plan.part)) * plan.iterations < WORTH_A_PROJECTION:
        scores = whole.stream("windows/hits", iterations=plan.iterations)[:, plan.part.nodes]
    else:
        with project(db, plan.part) as projection:
            scores = projection.stream("windows/hits", iterations=plan.iterations)
    found = scores[0] * (plan.part.out_degree > 0), scores[1] * (plan.part.in_degree > 0), True
    hub[plan.part.nodes], authority[plan.part.nodes], converged = (
        found if plan.converges else carry_on(plan.part, found[1])
    )
    return Hits(hub / hub.sum(), authority / authority.sum(), converged)


def _louvain(projection: Projection) -> Ints:
    if (size := len(projection.graph)) <= 3:  # connected, and no split of it gains modularity
        return np.zeros(size, np.int64)
    # GDS sets up a task for every iteration of every level that it may run, which is most of a tiny graph's time.
    [community] = projection.stream("windows/louvain", levels=min(size, 20), iterations=min(max(size, 10), 50))
    return np.asarray(community, np.int64)


def _pagerank(projection: Projection) -> Floats:
    [score] = projection.stream("windows/pagerank")
    return np.asarray(score / score.sum())
