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
        pairs, pair = np.unique(pair_numbers(sender[kept], receiver[kept]), return_inverse=True)
        weight = np.bincount(pair, np.abs(value[kept]), len(pairs)).astype(np.float64)
        nodes, ends = np.unique(np.concatenate([pairs >> 32, pairs & 0xFFFFFFFF]), return_inverse=True)
        source, target = ends.astype(np.int32).reshape(2, -1)
        return cls(nodes, source, target, weight)

    @classmethod
    def of_accounts(cls, transfers: Ledger) -> Self:
        """What windows/project.cypher makes of these transfers, to the last digit."""
        linking = transfers.take(between_accounts(transfers))
        by_size = linking.take(np.argsort(np.abs(linking.value)))
        return cls.of(*by_size.ends, by_size.value)

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def in_degree(self) -> Ints:
        return np.bincount(self.target, minlength=len(self))

    @property
    def out_degree(self) -> Ints:
        return np.bincount(self.source, minlength=len(self))

    @property
    def largest_degrees(self) -> tuple[int, int]:
        """In, and out."""
        return int(self.in_degree.max()), int(self.out_degree.max())

    def components(self) -> Ints:
        """Each node's weakly connected component."""
        return _components(self.source, self.target, len(self))

    def hits_components(self) -> Ints:
        """Each node's component as a payee, where a node that pays and is paid counts as two. HITS never leaves one."""
        return _components(self.target, self.source + len(self), 2 * len(self))[: len(self)]


def between_accounts(transfers: Ledger) -> Mask:
    """The transfers that join two accounts. A pseudo-account such as CASH would join strangers, so it joins none."""
    pseudo = transfers.accounts.pseudo.to_numpy()
    return np.asarray(
        (transfers.sender != transfers.receiver) & ~pseudo[transfers.sender] & ~pseudo[transfers.receiver]
    )


def pair_numbers(sender: Ints, receiver: Ints) -> Ints:
    """One number for each pair, which sorts by sender and then by receiver."""
    return np.asarray(sender.astype(np.int64) << 32 | receiver)


def _components(source: Ints, target: Ints, size: int) -> Ints:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    return connected_components(coo_array((np.ones(len(source)), (source, target)), (size, size)), directed=False)[1]
