"""The queue as it is listed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from moneytrail.alerts.index import Index
from moneytrail.alerts.stored import alerts_named, as_alerts, ids_holding
from moneytrail.database import Database
from moneytrail.errors import InputError
from moneytrail.model.alerts import DISMISSED, INCONCLUSIVE, OPEN, SUPPRESSED, SUSPICIOUS, WATCHLIST, Alert
from moneytrail.model.scores import BANDS
from moneytrail.runtime.text import name_key

COLUMNS = (
    *("rank", "id", "status", "score", "typology", "start", "end", "amount", "accounts", "transfers", "reason"),
    *("currency", "turnover", "totals", "roles", "breakdown", "context", "change", "added", "first_raised"),
    *("reopened", "detected", "aliases", "communities", "band", "who", "suspects", "news", "fall"),
    *("assignee", "due", "waiting", "proposal"),
)
STATUSES = (OPEN, SUSPICIOUS, DISMISSED, INCONCLUSIVE, SUPPRESSED)
ALL = "all"
_ORDERS = {"amount": ("amount", False), "end": ("end", False), "age": ("first_raised", True), "due": ("due", True)}
SORTS = ("rank", *_ORDERS)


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
    band: str | None = None
    assignee: str | None = None  # "" is nobody
    waiting: bool = False
    proposed: bool = False  # only those that await a second person
    due_before: date | None = None
    # An alert that passes any one of these three is found.
    text: str | None = None  # a phrase in its ids, its reason, or the ids and names of its accounts
    accounts: Sequence[str] | None = None
    transfers: Sequence[str] | None = None
    sort: str = "rank"  # or the largest amount, the latest evidence, the oldest, or the first due


@dataclass(frozen=True)
class Page:
    alerts: list[Alert]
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


def select(db: Database, wanted: Filter, limit: int = 0, offset: int = 0, index: Index | None = None) -> Page:
    """Whoever asks again and again keeps the run's `index`. Then only the page's own alerts are read."""
    status = (wanted.status or "").strip().lower() or None
    if status not in (None, ALL, *STATUSES):
        raise InputError(f"There is no status {status!r}. Use {', '.join(STATUSES)} or {ALL}.")
    if wanted.band not in (None, *BANDS):
        raise InputError(f"There is no band {wanted.band!r}. Use {', '.join(BANDS)}.")
    if wanted.sort not in SORTS:
        raise InputError(f"Alerts cannot be sorted by {wanted.sort!r}. Use {', '.join(SORTS)}.")
    index = index or Index(db)
    table = index.table(db)
    if tests := list(_tests(db, wanted, index, table)):
        table = table[np.logical_and.reduce(tests)]
    is_wanted = (table.status == status) | (status == ALL) if status else (table.status == OPEN) | table.reopened
    chosen = table[is_wanted]
    if wanted.sort != "rank":
        column, ascending = _ORDERS[wanted.sort]
        chosen = chosen.sort_values(column, ascending=ascending, kind="stable")
    ids = chosen.index[offset:][: limit or None].tolist()
    alerts = {alert.id: alert for alert in alerts_named(db, ids)}
    changes, others = Counter(chosen.change[chosen.change != ""].tolist()), Counter(table.status[~is_wanted].tolist())
    return Page([alerts[id] for id in ids if id in alerts], len(chosen), changes, others)


def read_alerts(db: Database) -> list[Alert]:
    return as_alerts(db.read("alerts/all"))


def as_row(alert: Alert) -> dict[str, Any]:
    return {name: getattr(alert, name) for name in COLUMNS} | {"roles": alert.role_of}


def as_table(alerts: Sequence[Alert]) -> pd.DataFrame:
    return pd.DataFrame(map(as_row, alerts), columns=list(COLUMNS))


def _tests(db: Database, wanted: Filter, index: Index, table: pd.DataFrame) -> Iterator[Any]:
    """For each filter but the status, which rows pass it."""
    if wanted.since:
        yield table.end >= pd.Timestamp(wanted.since).as_unit("us").asm8.astype("int64")
    if wanted.min_amount:
        yield table.amount >= wanted.min_amount
    if wanted.typology is not None:
        named = [one for one in table.typology.unique() if name_key(one) == name_key(wanted.typology)]
        yield table.typology.isin(named) | (table.listed.astype(bool) & (name_key(wanted.typology) == WATCHLIST))
    if wanted.band:
        lowest = BANDS[wanted.band]
        below = min((edge for edge in BANDS.values() if edge > lowest), default=inf)
        yield table.score.between(lowest, below, inclusive="left")
    if wanted.new:
        yield table.change != ""
    if wanted.assignee is not None:
        yield table.assignee == " ".join(wanted.assignee.lower().split())
    if wanted.waiting:
        yield table.waiting
    if wanted.proposed:
        yield table.proposed
    if wanted.due_before:
        yield table.due < wanted.due_before.isoformat()
    for kind, id in (("accounts", wanted.account), ("transfers", wanted.transfer), ("communities", wanted.community)):
        if id is not None:
            yield table.index.isin(ids_holding(db, **{kind: [id]}))
    if (wanted.accounts, wanted.transfers) != (None, None):
        ids = ids_holding(db, wanted.accounts or (), wanted.transfers or ())
        yield table.index.isin(ids + index.search(db, wanted.text) if wanted.text else ids)
    elif wanted.text:
        yield table.index.isin(index.search(db, wanted.text))
