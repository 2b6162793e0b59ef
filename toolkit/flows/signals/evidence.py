"""What a signal returns, and the scale that all signals share."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from moneytrail.runtime.arrays import Floats, Ints

SCHEMES = 10  # of one kind, that a ledger is taken to hold before any is seen
FAINT = -8.0  # log-odds below which nothing is kept
DOUBTFUL = -3.0  # log-odds of a shape that is no alert alone, but is believed beside one
_SCHEMERS = 0.002  # the share of customers that may well be at the centre of one kind of scheme
_SURE = 0.999  # no transfer belongs to a scheme for certain


def prior(candidates: int) -> float:
    """The log-odds that one of so many transfers starts a scheme. A larger ledger has more coincidences to beat."""
    return float(np.log(SCHEMES / (candidates + 1_000 * SCHEMES)))


def trust_in(centres: Ints, odds: Floats, customers: int) -> float:
    """The more parties stand out in one way, the likelier it is that they share a trade and not a crime."""
    belief = np.zeros(centres.max(initial=0) + 1)
    np.maximum.at(belief, centres, expit(odds))
    return float(min(1, (SCHEMES / 2 + _SCHEMERS * customers) / max(belief.sum(), 1)))


@dataclass(frozen=True)
class Evidence:
    """Transfers that lie in a suspect shape: each once, in order, with the shape that speaks most against it."""

    row: Ints
    odds: Floats  # log-odds that the shape is not chance
    member: Floats  # if so, the probability that this transfer is part of it and no bystander
    trust: Floats  # and the probability that such a shape is a scheme, not some trade's custom
    cuts: tuple[str, ...] = ()

    @classmethod
    def of(cls, row: Ints, odds: Floats, member: Floats | float = 1, trust: Floats | float = 1) -> Self:
        """`row` may be in any order, and name a transfer more than once."""
        kept = np.flatnonzero(odds > FAINT)
        row, odds, member, trust = (np.broadcast_to(part, len(row))[kept] for part in (row, odds, member, trust))
        order = np.lexsort((-odds, -(expit(odds) * member * trust).round(9), row))
        best = order[np.diff(row[order], prepend=-1) != 0]
        return cls(row[best].astype(np.int64), odds[best], member[best], trust[best])

    @classmethod
    def none(cls) -> Self:
        return cls.of(np.empty(0, np.int64), np.empty(0))

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        columns = ([getattr(part, name) for part in parts] for name in ("row", "odds", "member", "trust"))
        return cls.of(*map(np.concatenate, columns)).cut(*(cut for part in parts for cut in part.cuts))

    def cut(self, *sentences: str) -> Self:
        return replace(self, cuts=self.cuts + sentences)

    def take(self, places: Ints) -> Self:
        return type(self)(self.row[places], self.odds[places], self.member[places], self.trust[places])

    def raised(self) -> Self:
        """The transfers that may go into a ring."""
        return self.take(np.flatnonzero((self.odds > DOUBTFUL) & (self.member >= 0.5)))

    def among(self, rows: Ints) -> Self:
        """`rows` ascend."""
        low, high = self.row.searchsorted(rows), self.row.searchsorted(rows, "right")
        return self.take(low[high > low])

    @property
    def nats(self) -> Floats:
        """-log of the probability that the transfer is innocent."""
        return np.asarray(-np.log1p(-_SURE * expit(self.odds) * self.member * self.trust))
