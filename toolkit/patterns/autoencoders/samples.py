"""Shapes with their node features, and the batches of tensors that the models read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from moneytrail.patterns.autoencoders.features import node_features
from moneytrail.patterns.autoencoders.union import Union, runs
from moneytrail.patterns.shapes import Shape
from moneytrail.runtime.arrays import Floats, Ints

FEATURE_LOAD = 500_000  # nodes and edges whose features are computed together
BATCH_LOAD = 16_000  # nodes and edges that a model scores together: small enough for the processor's cache


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Batch:
    features: Tensor
    edge_index: Tensor
    owner: Tensor  # each node's shape
    sizes: Tensor
    edges: Tensor

    def total(self, values: Tensor, owner: Tensor | None = None) -> Tensor:
        """Sums rows shape by shape. They are the nodes' rows unless `owner` gives their shapes."""
        sums = values.new_zeros(len(self.sizes), *values.shape[1:])
        return sums.index_add(0, self.owner if owner is None else owner, values)


@dataclass(frozen=True)
class Samples:
    union: Union
    features: Floats

    @classmethod
    def of(cls, shapes: Sequence[Shape]) -> Self:
        union = Union.of(shapes)
        parts = (union.take(run)[0] for run in runs(union.sizes + union.edges, FEATURE_LOAD))
        return cls(union, np.concatenate([node_features(part) for part in parts]))

    def __len__(self) -> int:
        return len(self.union.sizes)

    def take(self, chosen: Ints) -> "Samples":
        part, rows = self.union.take(chosen)
        return Samples(part, self.features[rows])

    def batch(self, like: Tensor) -> Batch:
        """All of the samples, on the device and in the precision of `like`."""
        union = self.union
        features, sizes, edges = (torch.from_numpy(a).to(like) for a in (self.features, union.sizes, union.edges))
        edge_index = torch.from_numpy(np.stack([union.source, union.target])).to(like.device)
        return Batch(features, edge_index, torch.from_numpy(union.owner).to(like.device), sizes, edges)

    def parts(self) -> Iterator["Samples"]:
        """The samples in order, as many at a time as a model scores together."""
        return map(self.take, runs(self.union.sizes + self.union.edges, BATCH_LOAD))

    def cut_to(self, nodes: int, rng: np.random.Generator) -> "Samples":
        """A larger shape becomes a connected sample of this many nodes, which keep their features."""
        union = self.union
        kept = union.sizes[union.owner] <= nodes
        starts, neighbours = union.undirected.indptr, union.undirected.indices
        for shape in np.flatnonzero(union.sizes > nodes):
            first = union.first[shape]
            frontier = [first + np.diff(starts[first : first + union.sizes[shape] + 1]).argmax()]
            left = nodes
            while frontier and left:  # a random snowball from the busiest account
                node = frontier.pop(rng.integers(len(frontier)))
                if not kept[node]:
                    kept[node], left = True, left - 1
                    frontier += neighbours[starts[node] : starts[node + 1]].tolist()
        number, inside = np.cumsum(kept) - 1, kept[union.source] & kept[union.target]
        source, target = union.source[inside], union.target[inside]
        sizes, edges = (np.bincount(union.owner[rows], minlength=len(self)) for rows in (kept, source))
        return Samples(Union(sizes, edges, number[source], number[target]), self.features[kept])

    def joined(self, other: "Samples") -> "Samples":
        one, two, shift = self.union, other.union, len(self.features)
        union = Union(
            np.append(one.sizes, two.sizes),
            np.append(one.edges, two.edges),
            np.append(one.source, two.source + shift),
            np.append(one.target, two.target + shift),
        )
        return Samples(union, np.concatenate([self.features, other.features]))
