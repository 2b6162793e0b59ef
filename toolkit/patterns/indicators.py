"""The six indicators, and the weak label that they give.

Each has one definition, in cypher/indicators/, which begins with a community's members. Browser finds those in the
stored transfers, and a run in the window's projection, which was made of the same transfers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from moneytrail.database import Database
from moneytrail.database.queries import query_text
from moneytrail.patterns.shapes import PATTERNS, Partition, Shape
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import Projection, project_graph


@dataclass(frozen=True)
class Indicators:
    """A row a community, and a column for each of PATTERNS."""

    value: Floats  # the highest among its members
    holder: Ints  # a node that has it, or -1 where it is 0

    @property
    def label(self) -> Ints:
        """The place in PATTERNS of each highest indicator, or -1. A tie goes to the more specific pattern."""
        rounded = self.value.round(9)
        return np.where(rounded.any(axis=1), rounded.argmax(axis=1), -1)


def stored_community_query(pattern: str) -> str:
    """One indicator of the stored community `$community`: its `value` and the `account` that has it. No row is 0."""
    return _joined("parts/stored_pairs", "parts/members", pattern) + "ORDER BY value DESC, account LIMIT 1"


def indicators(projection: Projection, communities: Partition, largest: tuple[int, int] | None = None) -> Indicators:
    """The definitions run on one community of each shape. `largest` takes the place of the graph's largest degrees."""
    size = (len(communities), len(PATTERNS))
    found = Indicators(np.zeros(size), np.full(size, -1))
    if not len(communities):
        return found
    alike = communities.members_by_shape()
    place = np.zeros(len(projection.graph), np.int64)  # in its shape
    shape_of: dict[str, int] = {}
    for shape, (_, members) in enumerate(alike):
        place[members[0]] = np.arange(members.shape[1])
        shape_of |= dict.fromkeys(map(str, projection.keys[members[0]].tolist()), shape)

    largest_in, largest_out = largest or projection.graph.largest_degrees
    highest = projection.lists(
        _projection_query(), communities=shape_of, largest_in_degree=largest_in, largest_out_degree=largest_out
    )
    counts = [len(holders) for holders in highest["holders"]]
    holders = place[projection.places([key for keys in highest["holders"] for key in keys])]
    tied = np.split(holders, np.cumsum(counts, dtype=int))
    for shape, column, value, places in zip(
        highest["communities"], highest["indicators"], highest["values"], tied, strict=False
    ):
        rows, members = alike[shape]
        found.value[rows, column], found.holder[rows, column] = value, members[:, places].min(axis=1)
    return found


def indicators_of_shapes(db: Database, shapes: Sequence[Shape], largest: tuple[int, int] | None = None) -> Indicators:
    """As if these were the communities of one window. Nodes are numbered shape after shape."""
    starts = np.cumsum([0, *(shape.size for shape in shapes)])
    source = np.concatenate([shape.source + start for shape, start in zip(shapes, starts, strict=False)])
    target = np.concatenate([shape.target + start for shape, start in zip(shapes, starts, strict=False)])
    nodes = np.arange(starts[-1])
    with project_graph(db, Graph(nodes, source, target, np.ones(len(source)))) as projection:
        return indicators(projection, Partition(list(shapes), np.arange(len(shapes)), nodes, starts), largest)


@cache
def _projection_query() -> str:
    definitions = (
        f"CALL (community, accounts, payers, payees) {{\n{_joined(pattern)}}}\n"
        f"RETURN {column} AS indicator, account, value"
        for column, pattern in enumerate(PATTERNS)
    )
    whole = _joined("parts/projected_pairs", "parts/members", "parts/each_community")
    return whole.replace("\n...\n", "\n" + "\nUNION ALL\n".join(definitions) + "\n")


def _joined(*files: str) -> str:
    return "\n".join(query_text(f"indicators/{file}") for file in files)
