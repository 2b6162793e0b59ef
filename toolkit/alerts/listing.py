"""Reading the stored queue."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import pandas as pd

from moneytrail.audit.log import native
from moneytrail.cases import standing
from moneytrail.cases.evidence import EVERY_ROW, typologies_named
from moneytrail.database import Database
from moneytrail.errors import InputError
from moneytrail.queue.register import Record

COLUMNS = (
    *("rank", "id", "status", "score", "typology", "start", "end", "amount", "accounts", "transfers", "reason"),
    *("currency", "turnover", "totals", "roles", "breakdown", "context", "change", "added", "first_raised"),
    *("reopened", "detected", "aliases", "communities"),
)
STATUSES = ("open", "suspicious", "dismissed", "inconclusive", "suppressed")
ALL = "all"


class Chosen(NamedTuple):
    alerts: list[Record]  # their properties, in rank order
    total: int  # before the limit


def select(
    db: Database,
    status: str | None = None,
    since: datetime | None = None,
    min_amount: float = 0,
    typology: str | None = None,
    account: str | None = None,
    *,
    transfer: str | None = None,
    community: str | None = None,
    new: bool = False,
    limit: int = 0,
) -> Chosen:
    """Without a status: what needs a look, which is the open alerts and those reopened."""
    status = (status or "").strip().lower() or None
    if status not in (None, ALL, *STATUSES):
        raise InputError(f"There is no status {status!r}. Use {', '.join(STATUSES)} or {ALL}.")
    [found] = db.read(
        "alerts/list",
        status=status,
        since=since,
        min_amount=min_amount or None,
        typologies=None if typology is None else typologies_named(db, typology),
        account=account,
        transfer=transfer,
        community=community,
        new=new or None,
        limit=limit or EVERY_ROW,
    )
    return Chosen(list(map(native, found["alerts"])), found["total"])


def read_alerts(db: Database) -> list[Record]:
    return select(db, ALL).alerts


def of_accounts(db: Database, accounts: Iterable[str]) -> list[Record]:
    return [native(row["alert"]) for row in db.read("alerts/of_accounts", accounts=list(accounts))]


def with_status(db: Database, alerts: Sequence[Record]) -> list[Record]:
    return [alert | state for alert, state in zip(alerts, standing(db, alerts), strict=True)]


def as_row(alert: Record) -> Record:
    return {name: alert.get(name) for name in COLUMNS} | {
        "roles": dict(zip(alert["accounts"], alert["roles"], strict=True)),
        "breakdown": dict(zip(alert["signals"], alert["parts"], strict=True)),
        "context": alert.get("context", []),
        "communities": alert.get("communities", []),
    }


def as_table(alerts: Sequence[Record]) -> pd.DataFrame:
    return pd.DataFrame(map(as_row, alerts), columns=list(COLUMNS))
