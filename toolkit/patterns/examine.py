"""What the database's algorithms, the indicators and the autoencoders find in a window. Nothing is stored here."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from moneytrail.database.server.scratch import scratch_database
from moneytrail.patterns.autoencoders.scoring import SHIPPED, Score, Scorer
from moneytrail.patterns.indicators import Indicators, indicators
from moneytrail.patterns.shapes import Partition, partition
from moneytrail.runtime.cluster import Cluster
from moneytrail.windows.algorithms import Centralities, centralities, louvain
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import Projection, project_graph


@dataclass(frozen=True)
class Examination:
    graph: Graph
    centralities: Centralities  # by node
    communities: Partition
    indicators: Indicators  # by community
    scores: list[Score]  # by shape


def examine(projection: Projection, scorer: Scorer, kept_whole: int = 0) -> Examination:
    """A connected group of up to `kept_whole` accounts is one community, however Louvain cuts it."""
    graph, label = projection.graph, louvain(projection)
    if kept_whole:
        component = graph.components()
        label = np.where(np.bincount(component)[component] <= kept_whole, -1 - component, label)
    communities = partition(graph.source, graph.target, label)
    found = centralities(projection), communities, indicators(projection, communities)
    return Examination(graph, *found, scorer.score(communities.shapes))


def examine_on(cluster: Cluster, graph: Graph, scorer: Scorer, kept_whole: int = 0) -> Examination:
    """The same on a worker, in a server of its own. It gets the edges and their values, and no id, name or time."""
    found = cluster.call(_examine_here, replace(graph, nodes=np.arange(len(graph))), scorer.weights, kept_whole)
    return replace(found, graph=graph)


def _examine_here(graph: Graph, weights: bytes, kept_whole: int) -> Examination:
    with project_graph(scratch_database(), graph) as projection:
        return examine(projection, _scorer(weights), kept_whole)


@lru_cache(maxsize=1)
def _scorer(weights: bytes) -> Scorer:
    """A worker keeps it from window to window, with the shapes that it knows."""
    return Scorer(SHIPPED.parent, weights)
