"""What every detector gives the queue."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

MOST_ACCOUNTS = 50  # as many as a person can review as one case


@dataclass(frozen=True)
class Finding:
    """Something that deserves an analyst's time. Account and row numbers are those of the searched `Ledger`."""

    detector: str  # the package that made it, or the name of a user's signal
    typology: str
    accounts: Mapping[int, str]  # all who take part, each with its role, the most central first
    rows: tuple[int, ...]  # all of the evidence, in time order
    start: datetime  # UTC
    end: datetime
    breakdown: Mapping[str, float]  # signal -> its part of the score (see `scores`), the largest first
    amount: float  # in the base currency: the money that moved, counted once however many hops it made
    turnover: float  # in the base currency: the sum of the evidence
    reason: str  # quotes original amounts, currency by currency
    # The accounts that it speaks against. Payers, victims and bystanders take part without being suspects.
    suspects: tuple[int, ...] = ()
    # What it is about, where that is not its transfers: a bank's shift in a month, or a name on a list.
    subject: str | None = None
    context: tuple[str, ...] = ()  # sentences that are shown beside the reason, and are no part of the score
    # The reason without what judges: typologies, and why a score was lowered. None where the reason has nothing else.
    observed: str | None = None
    listings: tuple[str, ...] = ()  # the ids of its watchlist hits
    screened: frozenset[int] = frozenset()  # the rows that are evidence only because of those

    @property
    def facts(self) -> str:
        return self.reason if self.observed is None else self.observed

    @property
    def score(self) -> float:
        return sum(self.breakdown.values())

    def judged(self, sentence: str, breakdown: Mapping[str, float]) -> Self:
        """With another score, and the sentence that says why."""
        return replace(self, breakdown=breakdown, reason=f"{self.reason} {sentence}", observed=self.facts)
