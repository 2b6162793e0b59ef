"""A person's statement: every transfer into and out of their accounts."""

from collections.abc import Mapping
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger.accounts import accounts_named
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.transfers import keys_of_accounts, transfers_at
from moneytrail.model.accounts import Account
from moneytrail.model.time_range import TICK, TimeRange
from moneytrail.model.transfers import Transfer, in_order, parties, total
from moneytrail.runtime.text import counted

COLUMNS = ["timestamp", "account", "direction", "amount", "currency", "counterparty", "counterparty_name"]
COLUMNS += ["counterparty_bank", "counterparty_country", "type", "reference", "payments", "id"]
IN, OUT, BETWEEN = "in", "out", "own"


@dataclass(frozen=True)
class Line:
    """A transfer between the person's own accounts stands once, under its sender."""

    transfer: Transfer
    account: str
    direction: str
    counterparty: Account


@dataclass(frozen=True)
class Statement:
    people: Mapping[str, list[str]]  # what each is called, and their accounts
    during: TimeRange
    zone: str
    lines: list[Line]
    notes: list[str]

    @property
    def totals(self) -> dict[str, str]:
        sides = {"Received": IN, "Sent": OUT, "Between own accounts": BETWEEN}
        parts = {name: [line.transfer for line in self.lines if line.direction == side] for name, side in sides.items()}
        return {name: f"{total(part)} in {counted(len(part), 'transfer')}" for name, part in parts.items() if part}

    @property
    def remarks(self) -> list[str]:
        """Whose accounts these are, the totals and the notes."""
        held = [f"{name}: {', '.join(ids) or 'no accounts'}" for name, ids in self.people.items() if ids != [name]]
        return [*held, *(f"{side}: {amount}" for side, amount in self.totals.items()), *self.notes]

    def table(self) -> pd.DataFrame:
        rows = [
            line.transfer.recorded()
            | {"account": line.account, "direction": line.direction, "counterparty": line.counterparty.id}
            | {f"counterparty_{fact}": getattr(line.counterparty, fact) for fact in ("name", "bank", "country")}
            for line in self.lines
        ]
        table = pd.DataFrame(rows, columns=COLUMNS)
        return table.assign(timestamp=pd.to_datetime(table["timestamp"], utc=True).dt.tz_convert(self.zone))


def read_statement(db: Database, people: Mapping[str, list[str]], during: TimeRange, zone: str) -> Statement:
    own = {account for accounts in people.values() for account in accounts}
    transfers = in_order(transfers_at(db, keys_of_accounts(db, sorted(own), during)))
    accounts = accounts_named(db, parties(transfers))

    def line(transfer: Transfer) -> Line:
        pays = transfer.sender in own
        account, other = (transfer.sender, transfer.receiver) if pays else (transfer.receiver, transfer.sender)
        return Line(transfer, account, BETWEEN if other in own else OUT if pays else IN, accounts[other])

    return Statement(people, during, zone, list(map(line, transfers)), _coverage(db, during, zone))


def _coverage(db: Database, during: TimeRange, zone: str) -> list[str]:
    """A statement is full only as far as the ledger reaches."""
    extent = read_extent(db)
    if extent.first is None or extent.last is None:
        return []
    first, last = (end.astimezone(ZoneInfo(zone)).date() for end in (extent.first, extent.last))
    beyond = (during.start and during.start.date() < first) or (during.end and (during.end - TICK).date() > last)
    return [f"The ledger covers only {first} to {last}."] if beyond else []
