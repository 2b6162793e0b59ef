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
from moneytrail.model.time_range import TICK, TimeRange, last_day
from moneytrail.model.transfers import Transfer, in_order, named_in, parties, total
from moneytrail.runtime.text import counted

COLUMNS = ["timestamp", "account", "direction", "amount", "currency", "counterparty", "counterparty_name"]
COLUMNS += ["counterparty_bank", "counterparty_country", "type", "reference", "payments", "id", "holder"]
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
    period: str  # in words
    zone: str
    lines: list[Line]
    notes: list[str]

    @property
    def accounts(self) -> list[str]:
        return sorted({account for held in self.people.values() for account in held})

    @property
    def totals(self) -> dict[str, str]:
        sides = {"Received": IN, "Sent": OUT, "Between own accounts": BETWEEN}
        parts = {name: [line.transfer for line in self.lines if line.direction == side] for name, side in sides.items()}
        return {name: f"{total(part)} in {counted(len(part), 'transfer')}" for name, part in parts.items() if part}

    @property
    def remarks(self) -> list[str]:
        """Whose accounts these are, the period, the totals and the notes."""
        held = [f"{name}: {', '.join(ids) or 'no accounts'}" for name, ids in self.people.items() if ids != [name]]
        return [
            *held,
            f"Period: {self.period}",
            *(f"{side}: {amount}" for side, amount in self.totals.items()),
            *self.notes,
        ]

    def table(self) -> pd.DataFrame:
        holders = {account: name for name, held in self.people.items() for account in held}
        named = named_in([line.transfer for line in self.lines])
        rows = [
            line.transfer.recorded()
            | {"account": line.account, "direction": line.direction, "counterparty": line.counterparty.id}
            | {"holder": holders[line.account]}
            | {f"counterparty_{fact}": getattr(line.counterparty, fact) for fact in ("name", "bank", "country")}
            for line in self.lines
        ]
        table = pd.DataFrame(rows, columns=[*COLUMNS, *named])
        table["timestamp"] = pd.to_datetime(table["timestamp"], utc=True).dt.tz_convert(self.zone)
        table.attrs = {"people": self.people, "period": self.period, "totals": self.totals, "notes": self.notes}
        return table


def read_statement(db: Database, people: Mapping[str, list[str]], during: TimeRange, zone: str) -> Statement:
    own = {account for accounts in people.values() for account in accounts}
    transfers = in_order(transfers_at(db, keys_of_accounts(db, sorted(own), during)))
    accounts = accounts_named(db, parties(transfers))

    def line(transfer: Transfer) -> Line:
        pays = transfer.sender in own
        account, other = (transfer.sender, transfer.receiver) if pays else (transfer.receiver, transfer.sender)
        return Line(transfer, account, BETWEEN if other in own else OUT if pays else IN, accounts[other])

    period, notes = _reach(db, during, zone)
    return Statement(people, during, period, zone, list(map(line, transfers)), notes)


def _reach(db: Database, during: TimeRange, zone: str) -> tuple[str, list[str]]:
    """The period in words, and a note if it goes beyond the ledger: a statement is full only as far as that reaches."""
    extent, local = read_extent(db), ZoneInfo(zone)
    if extent.first is None or extent.last is None:
        return "none, as the ledger is empty", []
    first, last = (end.astimezone(local).date() for end in (extent.first, extent.last))
    start = f"{during.start.astimezone(local):%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00") if during.start else first
    beyond = (during.start and during.start.date() < first) or (during.end and (during.end - TICK).date() > last)
    notes = [f"The ledger covers only {first} to {last}."] if beyond else []
    return f"{start} to {last_day(during.end, zone) if during.end else last}", notes
