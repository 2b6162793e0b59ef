"""The queue as it is listed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import pandas as pd

from moneytrail.alerts.stored import typologies
from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW, native
from moneytrail.errors import InputError
from moneytrail.ledger.spelling import spellings, words
from moneytrail.model.alerts import DISMISSED, INCONCLUSIVE, OPEN, SUPPRESSED, SUSPICIOUS, Alert
from moneytrail.model.records import record_of
from moneytrail.model.scores import BANDS

COLUMNS = (
    *("rank", "id", "status", "score", "typology", "start", "end", "amount", "accounts", "transfers", "reason"),
    *("currency", "turnover", "totals", "roles", "breakdown", "context", "change", "added", "first_raised"),
    *("reopened", "detected", "aliases", "communities", "band", "who", "suspects", "news", "fall"),
    *("assignee", "due", "waiting", "proposal"),
)
STATUSES = (OPEN, SUSPICIOUS, DISMISSED, INCONCLUSIVE, SUPPRESSED)
ALL = "all"
SORTS = ("rank", "amount", "end", "age", "due")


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


def select(db: Database, wanted: Filter, limit: int = 0, offset: int = 0) -> Page:
    status = (wanted.status or "").strip().lower() or None
    if status not in (None, ALL, *STATUSES):
        raise InputError(f"There is no status {status!r}. Use {', '.join(STATUSES)} or {ALL}.")
    if wanted.band not in (None, *BANDS):
        raise InputError(f"There is no band {wanted.band!r}. Use {', '.join(BANDS)}.")
    if wanted.sort not in SORTS:
        raise InputError(f"Alerts cannot be sorted by {wanted.sort!r}. Use {', '.join(SORTS)}.")
    lowest = BANDS.get(wanted.band or "")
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
        lowest=lowest,
        below=None if lowest is None else min((edge for edge in BANDS.values() if edge > lowest), default=None),
        assignee=wanted.assignee and " ".join(wanted.assignee.lower().split()),
        waiting=wanted.waiting,
        proposed=wanted.proposed,
        due_before=wanted.due_before and wanted.due_before.isoformat(),
        pattern=_pattern(wanted.text) if wanted.text else None,
        accounts=None if wanted.accounts is None else list(wanted.accounts),
        transfers=None if wanted.transfers is None else list(wanted.transfers),
        sort=wanted.sort,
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


def _pattern(phrase: str) -> str:
    """Its words in a row, in any spelling. What parts them does not matter, so an IBAN may be typed with spaces."""
    parts = list(map(spellings, words(phrase)))
    return "(?s).*" + r"[^\p{L}\p{N}]*".join(parts) + ".*" if parts else "(?!)"
