"""The simple directed graph of some transfers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Graph:
    """One edge a pair and no loops. Edges are sorted, which makes Louvain repeatable."""

    nodes: Ints  # sorted account (or group) numbers; the edges refer to places in this array
    source: Ints
    target: Ints
    weight: Floats  # the value sent from source to target

    @classmethod
    def of(cls, sender: Ints, receiver: Ints, value: Floats) -> Self:
        """Sum transfers by pair. Self-transfers, and transfers with a negative number at one end, are left out."""
        kept = (sender != receiver) & (sender >= 0) & (receiver >= 0)
        pairs, pair = np.unique(sender[kept].astype(np.int64) << 32 | receiver[kept], return_inverse=True)
        weight = np.bincount(pair, np.abs(value[kept]), len(pairs)).astype(np.float64)
        nodes, ends = np.unique(np.concatenate([pairs >> 32, pairs & 0xFFFFFFFF]), return_inverse=True)
        source, target = ends.astype(np.int32).reshape(2, -1)
        return cls(nodes, source, target, weight)

    @classmethod
    def of_accounts(cls, ledger: Ledger) -> Self:
        """The graph of a ledger's accounts. A pseudo-account such as CASH would join strangers, so it is left out."""
        pseudo = ledger.accounts.pseudo.to_numpy()
        real = ~(pseudo[ledger.sender] | pseudo[ledger.receiver])
        return cls.of(ledger.sender[real], ledger.receiver[real], ledger.value[real])

    def __len__(self) -> int:
        return len(self.nodes)

    def with_edges(self, edges: Mask) -> Self:
        """The part of the graph that has these edges. Its `nodes` are places in this graph."""
        return self.of(self.source[edges], self.target[edges], self.weight[edges])

    @property
    def in_degree(self) -> Ints:
        return np.bincount(self.target, minlength=len(self))

    @property
    def out_degree(self) -> Ints:
        return np.bincount(self.source, minlength=len(self))
