"""What is exported: the whole workspace, or one alert, case, community or account."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from moneytrail.alerts.listing import as_table, read_alerts
from moneytrail.cases.case import case_id
from moneytrail.cases.evidence import account_named, alert_id
from moneytrail.database import Database
from moneytrail.errors import ConflictError, NotFoundError
from moneytrail.ledger.arrays import read_ledger
from moneytrail.loaders import find_transfers
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.progress import step

BATCH = 100_000
_ACCOUNT_COLUMNS = ["id", "name", "owner", "bank", "country", "pseudo"]
_BOOKKEEPING = ["imports", "described_at"]
_NUMBERS = ("amount", "base_amount", "risk")


@dataclass(frozen=True)
class Subject:
    kind: str  # alert, case, community or account
    id: str
    facts: dict[str, Any]

    @classmethod
    def named(cls, db: Database, given: str) -> Self:
        given = (account_named(db, str(given)) or {"id": str(given).strip()})["id"]
        for row in db.read("exports/subject", id=given, alert=alert_id(given), case_id=case_id(given, bare=False)):
            return cls(row["kind"], row["facts"]["id"], row["facts"])
        raise NotFoundError(
            f"There is no alert, case, community or account {given!r}. `moneytrail find TEXT` looks for one."
        )


@dataclass(frozen=True)
class Selection:
    db: Database
    subject: Subject | None  # None is the whole workspace

    @cached_property
    def _extent(self) -> tuple[list[str], Ints]:
        """The ids of the accounts, and the keys of the transfers in time order."""
        db, subject = self.db, self.subject
        if subject is None:
            ledger = read_ledger(db)
            return ledger.accounts.id.tolist(), ledger.key
        facts = subject.facts
        accounts = [subject.id] if subject.kind == "account" else facts["accounts"]
        if subject.kind in ("alert", "case"):
            found = find_transfers(db, facts["transfers"])
            if gone := len(facts["transfers"]) - len(found):
                raise ConflictError(
                    f"{gone:,} of the transfers of {subject.id} are no longer in the ledger, so it cannot be exported. "
                    f"`moneytrail show {subject.id}` has what was recorded."
                )
            keys, accounts = found.key, [*accounts, *found.sender, *found.receiver]
        else:
            span = {edge: facts[f"window_{edge}"] if subject.kind == "community" else None for edge in ("start", "end")}
            [around] = db.read("exports/keys_around", accounts=accounts, **span)
            keys, accounts = around["keys"], around["accounts"]
        return sorted(set(accounts)), np.array(keys, np.int64)

    def accounts(self) -> pd.DataFrame:
        """With every property that loading and analysis gave them, and their roles in an alert."""
        ids, _ = self._extent
        parts = [
            pd.DataFrame(self.db.read("exports/accounts", ids=ids[start : start + BATCH])[0]["accounts"])
            for start in range(0, len(ids) or 1, BATCH)
        ]
        table = pd.concat(parts, ignore_index=True)
        table = table.reindex(columns=[*_ACCOUNT_COLUMNS, *table.columns.difference(_ACCOUNT_COLUMNS + _BOOKKEEPING)])
        table = table.astype(dict.fromkeys(_ACCOUNT_COLUMNS[:-1], "str")).assign(pseudo=table.pseudo.eq(True))
        if self.subject and self.subject.kind == "alert":
            facts = self.subject.facts
            table["alert_role"] = table["id"].map(dict(zip(facts["accounts"], facts["roles"], strict=True)))
        return table

    def transfers(self) -> Iterator[pd.DataFrame]:
        _, keys = self._extent
        with step("Writing the transfers", total=len(keys)) as advance:
            for start in range(0, len(keys) or 1, BATCH):
                [lists] = self.db.read("exports/transfers", keys=keys[start : start + BATCH].tolist())
                yield pd.DataFrame({name: _column(name, values) for name, values in lists.items()})
                advance(len(lists["id"]))

    def alerts(self) -> pd.DataFrame:
        """Of every status. For a subject: the alert itself, a case's alerts, or those that name the subject."""
        alerts, subject = read_alerts(self.db), self.subject
        if subject:
            names = set(subject.facts["alerts"] if subject.kind == "case" else [subject.id])
            fields = {"community": "communities", "account": "accounts"}.get(subject.kind, "aliases")
            alerts = [alert for alert in alerts if names & {alert["id"], *alert.get(fields, ())}]
        return as_table(alerts)


def _column(name: str, values: list[Any]) -> Any:
    if name == "timestamp":
        return pd.to_datetime(np.array(values, np.int64).view("datetime64[us]"), utc=True)
    if name in _NUMBERS:
        return np.array(values, np.float64)
    text = pd.Series(values, dtype="str")
    return text.mask(text == "")
