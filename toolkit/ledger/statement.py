"""A person's statement: every transfer into and out of their accounts."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

import pandas as pd

from moneytrail.audit.log import Record
from moneytrail.cases import evidence
from moneytrail.database import Database
from moneytrail.model.time_range import TICK, Span
from moneytrail.runtime.text import counted

COLUMNS = ["timestamp", "account", "direction", "amount", "currency", "counterparty", "counterparty_name"]
COLUMNS += ["counterparty_bank", "counterparty_country", "type", "reference", "payments", "id"]
IN, OUT, BETWEEN = "in", "out", "own"


def statement(db: Database, accounts: Sequence[str], span: Span, zone: str) -> pd.DataFrame:
    """A row a transfer. One between the person's own accounts stands once, under its sender, as `own`."""
    own = set(accounts)
    transfers = evidence.transfers_at(db, evidence.keys_of(db, accounts, *span))
    parties = evidence.accounts_named(db, evidence.parties(transfers))
    rows = [_line(transfer, own, parties) for transfer in transfers]
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["timestamp"] = pd.to_datetime(table["timestamp"], utc=True).dt.tz_convert(zone)
    sides = {"Received": IN, "Sent": OUT, "Between own accounts": BETWEEN}
    parts = {name: [row for row in rows if row["direction"] == side] for name, side in sides.items()}
    table.attrs["totals"] = {
        name: f"{evidence.total(part)} in {counted(len(part), 'transfer')}" for name, part in parts.items() if part
    }
    table.attrs["notes"] = _coverage(db, span, zone)
    return table


def _coverage(db: Database, span: Span, zone: str) -> list[str]:
    """A statement is full only as far as the ledger reaches."""
    [extent] = db.read("ledger/extent")
    if not extent["transfers"]:
        return []
    first, last = (datetime.fromtimestamp(extent[end], ZoneInfo(zone)).date() for end in ("first", "last"))
    start, end = span
    beyond = (start and start.date() < first) or (end and (end - TICK).date() > last)
    return [f"The ledger covers only {first} to {last}."] if beyond else []


def _line(transfer: Record, own: set[str], parties: dict[str, Record]) -> Record:
    ends = transfer["sender"], transfer["receiver"]
    account, other = ends if ends[0] in own else ends[::-1]
    direction = BETWEEN if other in own else OUT if account == ends[0] else IN
    known = {f"counterparty_{fact}": parties.get(other, {}).get(fact) for fact in ("name", "bank", "country")}
    return transfer | known | {"account": account, "direction": direction, "counterparty": other}
