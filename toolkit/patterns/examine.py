"""What the database's algorithms and indicators find in one window's projection. Nothing is stored here."""

from dataclasses import dataclass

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


def examine(projection: Projection) -> Examination:
    graph = projection.graph
    communities = partition(graph.source, graph.target, louvain(projection))
    return Examination(graph, centralities(projection), communities, indicators(projection, communities))
