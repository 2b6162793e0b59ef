"""The default method: how unusual a node's change is, in this ledger, for a node of its size.

A rank says little in a long tail, where a cent passes a thousand near-ties. This works on the links instead:

1. A link's change weighs -log p, where p is the share of the ledger's links that changed as much in the same way.
2. Each change has two ends, and is credited to the one that changed more otherwise. So the account that gains fifty
   payers is listed, and the fifty are not.
3. A node's links and money, in and out, are measured in standard deviations of nodes with as many lasting links.
4. A node that gains both in and out is a relay. That counts once more, whatever its counterparties did.
5. A node with hardly a link, or less money than one typical link, has no habits to depart from, and counts less.
"""

from dataclasses import dataclass

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.shifts.pair import Pair, settled

DUST = 0.02  # of the median link: a change of this size counts half
LEAST_MONEY_SPREAD = 0.1  # as a log ratio; keeps a trifle in a still ledger from looking large
LEAST_LINK_SPREAD = 1.0  # likewise, in -log p
FEW_LINKS = 2  # a node with so few in both periods together counts half
FEW_PEERS = 30  # a smaller group of peers leans on the spread of all nodes
RELAY_TOLERANCE = 0.2  # as a log ratio of the money newly in to the money newly out
RELAY_WEIGHT = 2.0  # a relay is the sum of its two sides, and twice that where the money balances
TINY = 1e-30


@dataclass(frozen=True)
class Surprise:
    """Signed sizes of each node's change, roughly in standard deviations."""

    links: Floats  # two rows: in and out
    money: Floats  # likewise
    relay: Floats

    @property
    def score(self) -> Floats:
        return settled(np.sqrt((self.links**2 + self.money**2).sum(axis=0) + self.relay**2))


def surprise(pair: Pair) -> Surprise:
    """Zero for a node none of whose links changed. Takes O(m log m) for m links."""
    if not pair.weight.any():
        return Surprise(np.zeros((2, len(pair))), np.zeros((2, len(pair))), np.zeros(len(pair)))
    before, after = pair.weight
    change = after - before
    typical = float(np.median(pair.weight[pair.weight > 0]))
    evidence = _evidence(before, after, typical)
    degree = np.array([pair.by_side(np.sign(row)) for row in pair.weight])
    size = np.sqrt(degree.min(axis=0) + 1)  # chance moves a sum of n links by the root of n
    peers, active = np.log2(degree.min(axis=0) + 1).astype(np.int64), degree.max(axis=0) > 0

    count, turnover = degree.sum(axis=(0, 1)), pair.by_side(before + after).sum(axis=0)
    substance = count / (count + FEW_LINKS) * turnover / (turnover + typical)
    trust = len(pair) / (len(pair) + FEW_PEERS)  # among a few nodes, the ledger's drift is their own change

    stir = (substance * (pair.by_side(np.abs(evidence)) / size).sum(axis=0)) ** 2 + TINY
    ends = np.array([stir[pair.target], stir[pair.source]])
    credit = np.minimum(2 * ends / ends.sum(axis=0), 1)  # ends that changed alike both keep it all

    net = _within(pair.by_side(evidence - trust * evidence.mean()), pair.by_side(evidence))  # beyond the ledger's drift
    links = _standardised(_within(pair.by_side(credit * evidence), net) / size, peers, active, LEAST_LINK_SPREAD)

    growth = np.log((pair.by_side(after) + typical) / (pair.by_side(before) + typical))
    money = _standardised(
        _within(growth - trust * np.median(growth[active]), growth), peers, active, LEAST_MONEY_SPREAD
    )
    money *= pair.by_side(credit * np.abs(change)) / (pair.by_side(np.abs(change)) + TINY)

    came, went = pair.by_side(np.maximum(change, 0)) + TINY
    balance = np.exp(-((np.log(came / went) / RELAY_TOLERANCE) ** 2))
    both_ways = np.sqrt(np.maximum(_standardised(net / size, peers, active, LEAST_LINK_SPREAD), 0).prod(axis=0))
    return Surprise(substance * links, substance * money, substance * RELAY_WEIGHT * (1 + balance) * both_ways)


def _evidence(before: Floats, after: Floats, typical: float) -> Floats:
    """For each link, -log p of its change, signed, and discounted where the change is slight or the money is dust."""
    size = np.abs(after - before)
    had, has = before > 0, after > 0
    rarity = np.zeros(len(size))
    for kind, among in ((has & ~had, has), (had & ~has, had), (had & has, had & has)):  # opened, closed, lasted
        _, place, count = np.unique(size[kind].astype(np.float32), return_inverse=True, return_counts=True)
        as_large = np.cumsum(count[::-1])[::-1]
        rarity[kind] = np.log((among.sum() + 1) / as_large)[place]
    part = (after - before) / np.maximum(np.maximum(before, after), TINY)
    return np.asarray(rarity * part * size / (size + DUST * typical))


def _within(adjusted: Floats, change: Floats) -> Floats:
    """An adjustment may explain a change away, but never make one: a node that stood still has not shifted."""
    return np.clip(adjusted, np.minimum(change, 0), np.maximum(change, 0))


def _standardised(change: Floats, peers: Ints, active: Mask, least: float) -> Floats:
    """Each side's changes, divided by their root mean square among the node's active peers.

    A node is left out of its own yardstick, or the only giant in a ledger could never stand out.
    """
    spreads = []
    for row, group, counts in zip(change, peers, active, strict=True):
        own = row**2
        squares, count = np.bincount(group, own)[group] - own, np.bincount(group, counts)[group] - counts
        overall = (own.sum() - own) / max(counts.sum() - 1, 1)
        spreads.append(np.sqrt(np.maximum(squares + FEW_PEERS * overall, 0) / (count + FEW_PEERS)))
    return np.asarray(change / np.maximum(spreads, least))
