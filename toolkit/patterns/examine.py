"""What the database's algorithms and indicators find in one window's projection. Nothing is stored here."""

from dataclasses import dataclass

import numpy as np

from moneytrail.patterns.indicators import Indicators, indicators
from moneytrail.patterns.shapes import Partition, partition
from moneytrail.windows.algorithms import Centralities, centralities, louvain
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import Projection


@dataclass(frozen=True)
class Examination:
    graph: Graph
    centralities: Centralities  # by node
    communities: Partition
    indicators: Indicators  # by community


def examine(projection: Projection, kept_whole: int = 0) -> Examination:
    """A connected group of up to `kept_whole` accounts is one community, however Louvain cuts it."""
    graph, label = projection.graph, louvain(projection)
    if kept_whole:
        component = graph.components()
        label = np.where(np.bincount(component)[component] <= kept_whole, -1 - component, label)
    communities = partition(graph.source, graph.target, label)
    return Examination(graph, centralities(projection), communities, indicators(projection, communities))
