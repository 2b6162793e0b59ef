"""The one record that every detector returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

MOST_ACCOUNTS = 50  # as many as a person can review as one case


@dataclass(frozen=True)
class Finding:
    """Something that deserves an analyst's time. Account and row numbers are those of the searched `Ledger`."""

    detector: str  # "flows", "patterns" or "shifts"
    typology: str
    accounts: Mapping[int, str]  # account number -> role, the most central first; at most MOST_ACCOUNTS
    rows: tuple[int, ...]  # the evidence, in time order
    start: datetime  # UTC
    end: datetime
    breakdown: Mapping[str, float]  # signal -> its part of the score, the largest first
    amount: float  # in the base currency: the money that moved, counted once however many hops it made
    turnover: float  # in the base currency: the sum of the evidence
    reason: str  # quotes original amounts, currency by currency

    @property
    def score(self) -> float:
        return sum(self.breakdown.values())
