"""What a signal returns, and the scale that all signals share: the posterior log-odds of a scheme against chance."""

import math
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy.special import expit

from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints, Mask

FAINT = -8.0  # log-odds below which nothing is kept
SENDER, RECEIVER, BOTH = 1, 2, 3  # whose conduct a transfer shows
_SURE = 0.999  # no transfer belongs to a scheme for certain


@dataclass(frozen=True)
class Scores:
    """Transfers that lie in a suspect pattern: each once, in order, with the pattern that speaks most against it."""

    row: Ints
    odds: Floats  # log-odds that the pattern is not chance
    member: Floats  # if so, the probability that this transfer is part of it and no bystander
    trust: Floats  # and the probability that such a pattern is a scheme, not some trade's custom
    actor: Ints  # SENDER, RECEIVER or BOTH; the other end merely takes part

    @classmethod
    def of(
        cls, row: Ints, odds: Floats, actor: Ints | int, member: Floats | float = 1.0, trust: Floats | float = 1.0
    ) -> Self:
        """`row` may be in any order, and name a transfer more than once."""
        kept = np.flatnonzero((odds > FAINT) & (np.minimum(odds, 0) + np.log(np.maximum(member, 1e-9)) > FAINT))
        row, odds, member, trust, actors = (
            np.broadcast_to(part, len(row))[kept] for part in (row, odds, member, trust, actor)
        )
        credit = belief(odds, member, trust).round(9)
        order = np.lexsort((-odds, -credit, row))
        first = np.diff(row[order], prepend=-1) != 0
        best = order[first]
        # Each end acts if a pattern that is nearly as credible says so.
        credible = credit[order] >= credit[best][np.cumsum(first) - 1] / 2
        actors = np.bitwise_or.reduceat(actors[order] * credible, np.flatnonzero(first))
        return cls(row[best].astype(np.int64), odds[best], member[best], trust[best], actors.astype(np.int8))

    @classmethod
    def none(cls) -> Self:
        return cls.of(np.empty(0, np.int64), np.empty(0), BOTH)

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        names = ("row", "odds", "actor", "member", "trust")
        return cls.of(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def __len__(self) -> int:
        return len(self.row)

    def take(self, places: Ints | Mask | slice) -> Self:
        return replace(self, **{field.name: getattr(self, field.name)[places] for field in fields(self)})

    @property
    def belief(self) -> Floats:
        """The probability that the transfer is part of a scheme."""
        return belief(self.odds, self.member, self.trust)


def belief(odds: Floats, member: Floats, trust: Floats) -> Floats:
    return np.asarray(_SURE * expit(odds.astype(float)) * member * trust)


def prior(traffic: Traffic, candidates: int) -> float:
    """The log-odds that one of so many transfers starts a scheme. A larger ledger has more coincidences to beat."""
    return math.log(traffic.p.schemes / (candidates + traffic.p.prior_rows))


def plausible(traffic: Traffic) -> float:
    """How many parties may well be at the centre of one kind of scheme."""
    return traffic.p.few + traffic.p.schemers * traffic.customers


def slight(traffic: Traffic, money: Floats, payments: float) -> Floats:
    """Nats against a pattern that moves less than so many large payments."""
    return np.asarray(2 * np.log(np.clip(money / (payments * traffic.amounts.quantile(traffic.p.material)), 0.01, 1)))


def recalibrated(traffic: Traffic, log_ratio: Floats, party: Ints, chances: float, tail: bool = False) -> Floats:
    """Log-likelihood ratios under an empirical null, for a ledger whose ordinary parties stray from the model.

    By Markov's inequality, at most one of e^x `chances` reaches a ratio of e^x by chance. Where more parties go beyond
    that than could be laundering, such a ratio is worth only what its frequency says, and higher ones follow the
    ledger's own exponential `tail`, if that is asked for.
    """
    p = traffic.p
    best = np.full(party.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, party, log_ratio)
    best = -np.sort(-best[best > -np.inf])
    many = max(int(traffic.customers * p.custom), p.custom_parties)
    if len(best) <= many // 4:
        return log_ratio
    chance = math.log(max(chances / many, 1)) - (0 if tail else p.null_slack)
    common = max(best[many] if many < len(best) else 0, chance)
    common = common if tail else min(common, chance + p.most_custom)  # or a rash of schemes would excuse them all
    scale = np.clip((best[many // 4] - common) / math.log(4), 1, p.widest_tail) if tail else 1
    return np.asarray(chance + np.minimum(log_ratio - common, (log_ratio - common) / scale))
