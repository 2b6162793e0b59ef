"""The queue as it is listed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd

from moneytrail.alerts.stored import typologies
from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW, native
from moneytrail.errors import InputError
from moneytrail.model.alerts import DISMISSED, INCONCLUSIVE, OPEN, SUPPRESSED, SUSPICIOUS, Alert
from moneytrail.model.records import record_of

COLUMNS = (
    *("rank", "id", "status", "score", "typology", "start", "end", "amount", "accounts", "transfers", "reason"),
    *("currency", "turnover", "totals", "roles", "breakdown", "context", "change", "added", "first_raised"),
    *("reopened", "detected", "aliases", "communities", "band", "who", "suspects", "news", "fall"),
)
STATUSES = (OPEN, SUSPICIOUS, DISMISSED, INCONCLUSIVE, SUPPRESSED)
ALL = "all"


@dataclass(frozen=True)
class Filter:
    status: str | None = None  # or ALL; without one, those that need a look
    since: datetime | None = None
    min_amount: float = 0
    typology: str | None = None
    account: str | None = None
    transfer: str | None = None
    community: str | None = None
    new: bool = False


@dataclass(frozen=True)
class Page:
    alerts: list[Alert]  # in rank order
    total: int  # before the offset and the limit
    changes: Counter[str]  # how many of that total are new, and how many have grown
    others: Counter[str]  # by status, those that only their status keeps out

    @property
    def left_out(self) -> list[str]:
        """What the page does not show, and why."""
        cut = f"The first {len(self.alerts):,} of {self.total:,}. --limit 0 lists all."
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(self.others.items()))
        other = f"Left out for their status: {counts}. --status all lists them."
        return [cut] * (len(self.alerts) < self.total) + [other] * bool(self.others)


def select(db: Database, wanted: Filter, limit: int = 0, offset: int = 0) -> Page:
    status = (wanted.status or "").strip().lower() or None
    if status not in (None, ALL, *STATUSES):
        raise InputError(f"There is no status {status!r}. Use {', '.join(STATUSES)} or {ALL}.")
    [found] = db.read(
        "alerts/list",
        status=status,
        since=wanted.since,
        min_amount=wanted.min_amount or None,
        typologies=None if wanted.typology is None else typologies(db, wanted.typology),
        account=wanted.account,
        transfer=wanted.transfer,
        community=wanted.community,
        new=wanted.new or None,
        offset=offset,
        limit=limit or EVERY_ROW - offset,
    )
    total, changes, others = 0, Counter[str](), Counter[str]()
    for own_status, is_wanted, change, count in found["states"]:
        total += count * is_wanted
        if not is_wanted:
            others[own_status] += count
        elif change:
            changes[change] += count
    return Page([record_of(Alert, native(stored)) for stored in found["alerts"]], total, changes, others)


def read_alerts(db: Database) -> list[Alert]:
    return select(db, Filter(ALL)).alerts


def as_row(alert: Alert) -> dict[str, Any]:
    return {name: getattr(alert, name) for name in COLUMNS} | {"roles": alert.role_of}


def as_table(alerts: Sequence[Alert]) -> pd.DataFrame:
    return pd.DataFrame(map(as_row, alerts), columns=list(COLUMNS))
