"""The graphs of two periods, laid over each other."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.windows.graph import Graph


@dataclass(frozen=True)
class Pair:
    """Every node and every link of either period. What is absent from a period has zero there."""

    graphs: tuple[Graph, Graph]
    nodes: Ints  # sorted node numbers; everything else refers to places in this array
    places: tuple[Ints, Ints]  # of each graph's nodes
    source: Ints
    target: Ints
    weight: Floats  # two rows: the money on each link before, and after

    @classmethod
    def of(cls, before: Graph, after: Graph) -> Self:
        nodes, first, second = _merged(before.nodes, after.nodes)
        links, earlier, later = _merged(
            first[before.source] << 32 | first[before.target], second[after.source] << 32 | second[after.target]
        )
        weight = np.zeros((2, len(links)))
        weight[0, earlier], weight[1, later] = settled(before.weight), settled(after.weight)
        return cls((before, after), nodes, (first, second), links >> 32, links & 0xFFFFFFFF, weight)

    def __len__(self) -> int:
        return len(self.nodes)

    def by_side(self, by_link: Floats) -> Floats:
        """Two rows: each node's sum over its incoming links, and over its outgoing ones."""
        terms = np.broadcast_to(by_link, (2, len(self.source)))
        return np.array([np.bincount(self.target, terms[0], len(self)), np.bincount(self.source, terms[1], len(self))])

    def aligned(self, before: Floats, after: Floats) -> Floats:
        """A value for each node of each graph, as two rows over the pair's nodes."""
        rows = np.zeros((2, len(self)))
        rows[0, self.places[0]], rows[1, self.places[1]] = before, after
        return rows


def settled(values: Floats) -> Floats:
    """Rounded to about eleven digits, so that equal sums tie in whatever order their terms were added."""
    fraction, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.rint(fraction * 2.0**36), exponent - 36))


def _merged(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The union of two sorted sets, and the places of each in it."""
    both = np.concatenate([first, second])
    order = np.argsort(both, kind="stable")  # finds the two sorted runs, and merges them in one pass
    ordered = both[order]
    new = np.diff(ordered, prepend=-1) > 0
    places = np.empty(len(both), np.int64)
    places[order] = np.cumsum(new) - 1
    return ordered[new], places[: len(first)], places[len(first) :]
