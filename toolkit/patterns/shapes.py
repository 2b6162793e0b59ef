"""A community's shape: its subgraph without the accounts. Most communities share theirs with many others."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from moneytrail.runtime.arrays import Ints

# Most specific first: the order in which ties are broken.
PATTERNS = ("scatter_gather", "gather_scatter", "branching", "collusion", "collector", "sink")
# A Community node has its pattern as a label too, because Browser and Bloom colour by label.
PATTERN_LABELS = {pattern: pattern.title().replace("_", "") for pattern in PATTERNS}
SMALLEST_COMMUNITY = 4
REFINEMENT_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Shape:
    """A simple directed graph on the nodes 0..size-1."""

    size: int
    source: NDArray[np.int32]
    target: NDArray[np.int32]

    @cached_property
    def key(self) -> bytes:
        """Equal keys mean equal graphs. The reverse need not hold: a miss only costs time."""
        return self.size.to_bytes(4, "little") + np.column_stack([self.source, self.target]).astype("<i4").tobytes()

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self.key == other.key


@dataclass(frozen=True)
class Partition:
    """The communities of one graph that are large enough to have a pattern."""

    shapes: list[Shape]  # distinct
    shape_of: Ints  # for each community, its place in `shapes`
    members: Ints  # the graph's nodes, community after community, each in its shape's order
    starts: Ints  # community c is members[starts[c] : starts[c + 1]]

    def __len__(self) -> int:
        return len(self.shape_of)

    @cached_property
    def sorted_members(self) -> Ints:
        """Like `members`, but each community's in the order of their numbers."""
        return self.members[np.lexsort((self.members, self._owner))]

    def by_node(self, nodes: int) -> Ints:
        """The community of each of the graph's nodes, or -1."""
        community = np.full(nodes, -1)
        community[self.members] = self._owner
        return community

    def members_by_shape(self) -> list[tuple[Ints, Ints]]:
        """For each shape, its communities, and their members as a table with a row for each."""
        groups = np.split(np.argsort(self.shape_of, kind="stable"), np.cumsum(np.bincount(self.shape_of))[:-1])
        return [
            (group, self.members[self.starts[group, None] + np.arange(shape.size)])
            for shape, group in zip(self.shapes, groups, strict=True)
        ]

    @property
    def _owner(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.starts))


def partition(source: Ints, target: Ints, label: Ints) -> Partition:
    """Cut a simple graph into the communities that `label` gives its nodes, in order of their lowest node."""
    _, lowest, community, sizes = np.unique(label, return_index=True, return_inverse=True, return_counts=True)
    kept = sizes[community] >= SMALLEST_COMMUNITY
    community = lowest[community]
    inside = (community[source] == community[target]) & kept[source]
    source, target = source[inside], target[inside]

    members = np.flatnonzero(kept)
    members = members[np.lexsort((refined_colours(source, target, len(label))[members], community[members]))]
    starts = np.append(np.flatnonzero(np.diff(community[members], prepend=-1)), len(members))
    place = np.zeros(len(label), np.int64)
    place[members] = np.arange(len(members))

    source, target = np.divmod(np.sort(place[source] * len(label) + place[target]), max(len(label), 1))
    edge_starts = np.searchsorted(source, starts)
    offset = np.repeat(starts[:-1], np.diff(edge_starts))
    edges = np.column_stack([source - offset, target - offset]).astype(np.int32)

    numbers: dict[tuple[int, bytes], int] = {}
    shapes: list[Shape] = []
    shape_of = []
    for size, (first, last) in zip(np.diff(starts).tolist(), pairwise(edge_starts.tolist()), strict=True):
        own = edges[first:last]
        shape_of.append(numbers.setdefault((size, own.tobytes()), len(numbers)))
        if len(numbers) > len(shapes):
            shapes.append(Shape(size, own[:, 0].copy(), own[:, 1].copy()))
    return Partition(shapes, np.array(shape_of, np.int64), members, starts)


def refined_colours(source: Ints, target: Ints, size: int) -> NDArray[np.uint64]:
    """Colour refinement: nodes that play the same part get the same colour, whatever their numbers."""
    colour = np.ones(size, np.uint64)
    for _ in range(REFINEMENT_ROUNDS):
        paid, paid_by = np.zeros(size, np.uint64), np.zeros(size, np.uint64)
        np.add.at(paid, source, colour[target])
        np.add.at(paid_by, target, colour[source])
        colour = hash_array(hash_array(hash_array(colour) + paid) + paid_by)
    return colour
