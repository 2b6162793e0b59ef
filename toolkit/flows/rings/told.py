"""The findings of rings that have settled. They are kept, so that a day's search describes only the recent rings."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.rings.joining import Ring
from moneytrail.flows.scope import Scope
from moneytrail.ledger import Ledger
from moneytrail.model.findings import Finding

DETECTOR = "flows"


class Told(NamedTuple):
    """A finding without the numbers that change as the ledger grows."""

    typology: str
    rows: list[int]  # counted from the ring's first
    accounts: list[int]  # places among those rows' senders, and then their receivers
    roles: list[str]
    suspects: list[int]  # places in `accounts`
    breakdown: dict[str, float]
    amount: float
    turnover: float
    reason: str

    @classmethod
    def of(cls, finding: Finding, ledger: Ledger, first: int) -> Self:
        rows = np.array(finding.rows)
        ends = np.concatenate([end[rows] for end in ledger.ends]).tolist()
        among_ends = {account: place for place, account in enumerate(ends)}
        among_accounts = {account: place for place, account in enumerate(finding.accounts)}
        return cls(
            typology=finding.typology,
            rows=(rows - first).tolist(),
            accounts=[among_ends[account] for account in finding.accounts],
            roles=list(finding.accounts.values()),
            suspects=[among_accounts[account] for account in finding.suspects],
            breakdown=dict(finding.breakdown),
            amount=finding.amount,
            turnover=finding.turnover,
            reason=finding.reason,
        )

    def finding(self, ledger: Ledger, first: int) -> Finding:
        rows = np.array(self.rows) + first
        accounts = np.concatenate([end[rows] for end in ledger.ends])[self.accounts].tolist()
        start, end = (at.replace(tzinfo=UTC) for at in ledger.at[rows[[0, -1]]].tolist())
        return Finding(
            detector=DETECTOR,
            typology=self.typology,
            accounts=dict(zip(accounts, self.roles, strict=True)),
            rows=tuple(rows.tolist()),
            start=start,
            end=end,
            breakdown=self.breakdown,
            amount=self.amount,
            turnover=self.turnover,
            reason=self.reason,
            suspects=tuple(accounts[place] for place in self.suspects),
        )


class Recall:
    """Looks rings up among those that were told `earlier`, and gathers in `kept` those that are settled `until` then.

    A ring's key covers its marks and its parties' names. The other rows that its finding quotes are settled too.
    """

    def __init__(self, scope: Scope, earlier: Mapping[str, Told], until: int | None) -> None:
        self.kept: dict[str, Told] = {}
        self._scope, self._earlier, self._until = scope, earlier, until
        named = scope.ledger.accounts.name.dropna()
        self._called = scope.names.view(np.uint64).copy()
        np.add.at(self._called, scope.party[named.index], pd.util.hash_array(named.to_numpy(object), categorize=False))

    def finding(self, ring: Ring, describe: Callable[[Ring], Finding | None]) -> Finding | None:
        ledger, first, key = self._scope.ledger, int(ring.row[0]), self._key(ring)
        told = self._earlier.get(key)
        finding = told.finding(ledger, first) if told else describe(ring)
        reach = (self._scope.parameters.episode + 1) * DAY  # of `Statements.context`
        if finding and self._until is not None and ring.second[-1] + reach < self._until:
            self.kept[key] = told or Told.of(finding, ledger, first)
        return finding

    def _key(self, ring: Ring) -> str:
        marks = replace(ring.marks, row=ring.marks.row - ring.row[0])
        parties = self._called[ring.source], self._called[ring.target], np.sort(self._called[list(ring.suspects)])
        columns = *vars(marks).values(), ring.second, *parties
        return hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()[:24]
