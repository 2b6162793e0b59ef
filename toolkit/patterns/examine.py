"""What the database's algorithms, the indicators and the autoencoders find in a window. Nothing is stored here."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from moneytrail.database.server.scratch import scratch_database
from moneytrail.patterns.autoencoders.scoring import SHIPPED, Score, Scorer
from moneytrail.patterns.indicators import Indicators, indicators
from moneytrail.patterns.shapes import Partition, partition
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.cluster import Cluster
from moneytrail.windows.algorithms import Centralities, centralities, louvain
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import Projection, project_graph

# Among unusual flows Louvain would cut a lone cycle in two, so a connected group up to this size stays whole.
KEPT_WHOLE = 30
Degrees = tuple[int, int]  # the largest, in and out


@dataclass(frozen=True)
class Examination:
    graph: Graph
    largest_degrees: Degrees  # that the indicators measured collectors and sinks against
    centralities: Centralities  # by node
    communities: Partition
    indicators: Indicators  # by community
    scores: list[Score]  # by shape


def examine(projection: Projection, scorer: Scorer, window: Degrees | None = None) -> Examination:
    """Unusual flows come with the degrees of their whole `window`. Among themselves, any small fan is the largest."""
    graph, largest = projection.graph, projection.graph.largest_degrees
    if window:
        label, largest = _sparse_labels(projection), (max(largest[0], window[0]), max(largest[1], window[1]))
    else:
        label = louvain(projection)
    communities = partition(graph.source, graph.target, label)
    found = centralities(projection), communities, indicators(projection, communities, largest)
    return Examination(graph, largest, *found, scorer.score(communities.shapes))


def _sparse_labels(projection: Projection) -> Ints:
    component = projection.graph.components()
    small = np.bincount(component)[component] <= KEPT_WHOLE
    return component if small.all() else np.where(small, -1 - component, louvain(projection))


def examine_on(cluster: Cluster, graph: Graph, scorer: Scorer, window: Degrees | None = None) -> Examination:
    """The same on a worker, in a server of its own. It gets the edges and their values, and no id, name or time."""
    found = cluster.call(_examine_here, replace(graph, nodes=np.arange(len(graph))), scorer.weights, window)
    return replace(found, graph=graph)


def _examine_here(graph: Graph, weights: bytes, window: Degrees | None) -> Examination:
    with project_graph(scratch_database(), graph) as projection:
        return examine(projection, _scorer(weights), window)


@lru_cache(maxsize=1)
def _scorer(weights: bytes) -> Scorer:
    """A worker keeps it from window to window, with the shapes that it knows."""
    return Scorer(SHIPPED.parent, weights)
