"""Many shapes side by side as one graph, so that array code handles them all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moneytrail.patterns.shapes import Shape, refined_colours
from moneytrail.runtime.arrays import Floats, Ints


@dataclass(frozen=True)
class Union:
    """The disjoint union of shapes. Nodes and edges are numbered shape after shape."""

    sizes: Ints
    edges: Ints
    source: Ints
    target: Ints

    @classmethod
    def of(cls, shapes: Sequence[Shape]) -> Self:
        sizes = np.array([shape.size for shape in shapes], np.int64)
        edges = np.array([len(shape.source) for shape in shapes], np.int64)
        offset = np.repeat(np.cumsum(sizes) - sizes, edges)
        source = np.concatenate([shape.source for shape in shapes]) + offset
        target = np.concatenate([shape.target for shape in shapes]) + offset
        return cls(sizes, edges, source, target)

    @cached_property
    def first(self) -> Ints:
        """Each shape's first node."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def first_edge(self) -> Ints:
        return np.cumsum(self.edges) - self.edges

    @cached_property
    def owner(self) -> Ints:
        """Each node's shape."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def directed(self) -> csr_array:
        nodes = len(self.owner)
        ends = self.source, self.target
        return csr_array((np.ones(len(self.source)), ends), shape=(nodes, nodes))

    @cached_property
    def undirected(self) -> csr_array:
        return csr_array((self.directed + self.directed.T).sign())

    def highest(self, values: Floats) -> Floats:
        """For each node, the highest value in its shape."""
        return np.maximum.reduceat(values, self.first)[self.owner]

    def take(self, chosen: Ints) -> tuple["Union", Ints]:
        """The union of the chosen shapes, and the numbers that its nodes have here."""
        sizes, edges = self.sizes[chosen], self.edges[chosen]
        rows = _ranges(self.first_edge[chosen], edges)
        shift = np.repeat(np.cumsum(sizes) - sizes - self.first[chosen], edges)
        part = Union(sizes, edges, self.source[rows] + shift, self.target[rows] + shift)
        return part, _ranges(self.first[chosen], sizes)

    def colours(self) -> NDArray[np.uint64]:
        """A hash of each node's surroundings, which the numbering of nodes cannot change."""
        return refined_colours(self.source, self.target, len(self.owner))

    def fingerprints(self) -> NDArray[np.uint64]:
        """A number a shape, equal for isomorphic shapes."""
        return np.add.reduceat(self.colours(), self.first)


def runs(loads: Ints, limit: int) -> list[Ints]:
    """Cuts 0..len(loads)-1 into consecutive runs whose loads add up to about `limit`."""
    return np.split(np.arange(len(loads)), np.flatnonzero(np.diff(np.cumsum(loads) // limit)) + 1)


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
