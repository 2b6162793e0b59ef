"""The six indicators, computed by the queries in cypher/indicators/, and the weak label that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from moneytrail.database import Database
from moneytrail.patterns.shapes import PATTERNS, Shape
from moneytrail.runtime.arrays import Floats, Ints

HUB_DEGREE = 32  # from here on the queries treat an account as a hub; it changes their cost, never their result
Lists = list[list[int]]


@dataclass(frozen=True)
class Indicators:
    """A row a shape, and a column for each of PATTERNS."""

    value: Floats  # the highest among the shape's nodes
    node: Ints  # the node that has it, or -1 where it is 0

    @property
    def label(self) -> Ints:
        """The place in PATTERNS of each shape's highest indicator, or -1. A tie goes to the more specific pattern."""
        rounded = self.value.round(9)
        return np.where(rounded.any(axis=1), rounded.argmax(axis=1), -1)


def indicators(
    db: Database, shapes: Sequence[Shape], largest_in: int, largest_out: int, hub_degree: int = HUB_DEGREE
) -> Indicators:
    """The indicators of one window's shapes. `largest_in` and `largest_out` are the window's largest degrees."""
    found = Indicators(np.zeros((len(shapes), len(PATTERNS))), np.full((len(shapes), len(PATTERNS)), -1))
    if not shapes:
        return found
    payees = [_neighbours(shape.source, shape.target, shape.size) for shape in shapes]
    payers = [_neighbours(shape.target, shape.source, shape.size) for shape in shapes]
    paid_hubs = [_hubs_among(paid, paying, hub_degree) for paid, paying in zip(payees, payers, strict=True)]
    paying_hubs = [_hubs_among(paying, paid, hub_degree) for paid, paying in zip(payees, payers, strict=True)]
    both = {"payers": payers, "payees": payees}
    parameters: dict[str, dict[str, Any]] = {
        "scatter_gather": both | {"hub": hub_degree, "paying_hubs": paying_hubs},
        "gather_scatter": both,
        "branching": {"payees": payees},
        "collusion": both | {"hub": hub_degree, "paid_hubs": paid_hubs, "groups": [*map(_groups, paid_hubs)]},
        "collector": {"payers": payers, "largest": largest_in},
        "sink": {"payees": payees, "largest": largest_out},
    }
    for column, pattern in enumerate(PATTERNS):
        [highest] = db.read(f"indicators/{pattern}", **parameters[pattern])
        found.value[highest["communities"], column] = highest["values"]
        found.node[highest["communities"], column] = highest["accounts"]
    return found


def _neighbours(node: Ints, other: Ints, size: int) -> Lists:
    order = np.lexsort((other, node))
    others = other[order].tolist()
    return [others[first:last] for first, last in pairwise(np.searchsorted(node[order], range(size + 1)).tolist())]


def _hubs_among(neighbours: Lists, opposite: Lists, hub_degree: int) -> Lists:
    """Each node's neighbours that have at least `hub_degree` neighbours on the `opposite` side."""
    return [[other for other in others if len(opposite[other]) >= hub_degree] for others in neighbours]


def _groups(paid_hubs: Lists) -> list[list[tuple[int, int]]]:
    """For each hub, one member and the size of each group of nodes that pay the same two or more hubs."""
    members: dict[tuple[int, ...], list[int]] = {}
    for node, hubs in enumerate(paid_hubs):
        if len(hubs) >= 2:
            members.setdefault(tuple(hubs), []).append(node)
    groups: list[list[tuple[int, int]]] = [[] for _ in paid_hubs]
    for shared, nodes in members.items():
        for hub in shared:
            groups[hub].append((nodes[0], len(nodes)))
    return groups
