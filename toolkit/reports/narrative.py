"""The facts of a case's narrative. Every figure is a property of a `Group` of transfers, which cites its rows."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import time
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from moneytrail.model.accounts import Account, amounts_once
from moneytrail.model.cases import Case
from moneytrail.model.money import Money
from moneytrail.model.thresholds import reporting_threshold
from moneytrail.model.transfers import Transfer, parties, total
from moneytrail.runtime.text import counted, printable
from moneytrail.settings import Settings

Key = TypeVar("Key", bound=Hashable)
MOST_TOLD = 12  # accounts, banks or kinds in one list; the rest are summed
MOST_RANGES = 6  # in a citation; more are cited as a named group
# What a report form asks of a subject, and the columns of an accounts file that may answer it.
PARTICULARS = {
    "date of birth or incorporation": "dateofbirth dob birthdate dateofincorporation incorporationdate",
    "address": "address addressline streetaddress",
    "country of residence": "residence",
    "identification number": "idnumber nationalid passport passportnumber taxid ssn tin registrationnumber lei",
    "occupation or business": "occupation profession business industry",
}


@dataclass(frozen=True, slots=True)
class Row(Transfer):
    """An attached transfer, whose time is in the workspace's zone."""

    row: int = 0


@dataclass
class Table:
    rows: list[Row]
    has_times: bool
    groups: dict[tuple[int, ...], str] = field(default_factory=dict)  # those too scattered to cite row by row


@dataclass(frozen=True)
class Group:
    table: Table
    rows: list[Row]  # in time order

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, test: Callable[[Row], object]) -> "Group":
        return Group(self.table, list(filter(test, self.rows)))

    def by(self, key: Callable[[Row], Key]) -> list[tuple[Key, "Group"]]:
        """Its parts, the largest first."""
        parts = defaultdict(list)
        for row in self.rows:
            parts[key(row)].append(row)
        return sorted(
            ((name, Group(self.table, rows)) for name, rows in parts.items()), key=lambda part: -part[1].value
        )

    @property
    def value(self) -> float:
        """In the base currency: for ordering, never for a sentence."""
        return float(sum(abs(row.value) for row in self.rows))

    @property
    def sum(self) -> str:
        return printable(f"{total(self.rows)} in {counted(len(self), 'transfer')}")

    @property
    def total(self) -> str:
        return printable(str(total(self.rows)))

    @property
    def period(self) -> str:
        first, last = (self.rows[end].timestamp for end in (0, -1))
        days = [f"{moment.day} {moment:%B %Y}" for moment in (first, last)]
        if first.date() != last.date():
            return f"between {days[0]} and {days[1]}"
        times = dict.fromkeys(f"{moment:%H:%M}" for moment in (first, last)) if self.table.has_times else {}
        return f"on {days[0]}" + ["", " at {}", " between {} and {}"][len(times)].format(*times)

    def ends(self, side: str) -> list[str]:
        return list(dict.fromkeys(getattr(row, side) for row in self.rows))

    def cite(self) -> str:
        numbers = tuple(row.row for row in self.rows)
        if len(spans := ranges(numbers)) <= MOST_RANGES:
            return f"row{'s' * (len(numbers) > 1)} {', '.join(spans)}"
        return "rows marked " + self.table.groups.setdefault(numbers, f"G{len(self.table.groups) + 1}")


@dataclass(frozen=True)
class Party:
    """What one account, or one subject's accounts, received from and sent to others."""

    accounts: list[str]
    received: Group
    sent: Group

    @property
    def steps(self) -> list[tuple[str, Group]]:
        """In the order in which they began."""
        steps = [(verb, group) for verb, group in (("received", self.received), ("sent", self.sent)) if group]
        return sorted(steps, key=lambda step: step[1].rows[0].timestamp)


def ranges(numbers: Iterable[int]) -> list[str]:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def money_once(rows: Sequence[Transfer], accounts: Mapping[str, Account]) -> str | None:
    """There is no such sum across currencies."""
    if len(currencies := {row.currency for row in rows}) != 1:
        return None
    return printable(str(Money.of(amounts_once(rows, accounts), currencies.pop())))


def table_of(case: Case, zone: str) -> Table:
    local = (replace(one, timestamp=one.timestamp.astimezone(ZoneInfo(zone))) for one in case.selection())
    rows = [Row(**transfer.recorded(), row=number) for number, transfer in enumerate(local, 1)]
    return Table(rows, has_times=any(row.timestamp.time() != time.min for row in rows))


def facts_of(case: Case, table: Table, settings: Settings, base_currency: str) -> dict[str, Any]:
    """The values for templates/narrative.html."""
    whole = Group(table, table.rows)
    moved = whole.where(lambda row: row.sender != row.receiver)
    received, sent = (dict(moved.by(attrgetter(side))) for side in ("receiver", "sender"))
    nothing = Group(table, [])
    each = [Party([name], received.get(name, nothing), sent.get(name, nothing)) for name in sorted(parties(moved.rows))]
    subjects = case.named_subjects()
    of_subjects = {account for held in subjects.values() for account in held}
    # A stand-in such as CASH is many people, so it cannot be said to have received money and passed it on.
    stand_ins = {name for name, account in case.accounts.items() if account.pseudo}
    each = [party for party in each if party.accounts[0] not in stand_ins]
    each.sort(key=lambda party: (party.accounts[0] not in of_subjects, -party.received.value - party.sent.value))
    told = {party.accounts[0] for party in each[:MOST_TOLD]}

    def fact(account: str, name: str) -> str | None:
        return getattr(case.accounts.get(account), name, None)

    def places(name: str) -> list[tuple[tuple[str | None, str | None], Group]]:
        return whole.by(lambda row: (fact(row.sender, name), fact(row.receiver, name)))

    relays = (received.keys() & sent.keys()) - stand_ins
    threshold = reporting_threshold(settings, base_currency)
    return {
        "whole": whole,
        "known": lambda id: case.accounts.get(id, Account(id)),
        "account_count": len(parties(whole.rows)),
        "institution": settings.our_bank,
        "zone": settings.timezone,
        "subjects": [_subject(name, held, case, whole) for name, held in subjects.items()],
        "others": [party.accounts[0] for party in each[:MOST_TOLD] if party.accounts[0] not in of_subjects],
        "currencies": whole.by(lambda row: row.currency),
        "kinds": whole.by(lambda row: row.type),
        "largest": Group(table, [max(table.rows, key=lambda row: row.value)]),
        "smallest": Group(table, [min(table.rows, key=lambda row: row.value)]),
        "batched": whole.where(lambda row: row.payments > 1),
        "to_self": whole.where(lambda row: row.sender == row.receiver),
        "days": whole.by(lambda row: row.timestamp.date()),
        "banks": places("bank"),
        "countries": places("country"),
        "counted_once": money_once(whole.rows, case.accounts) if relays else None,
        "relays": relays,
        "entering": moved.where(lambda row: row.sender not in relays and row.receiver in relays),
        "passing": moved.where(lambda row: row.sender in relays and row.receiver in relays),
        "leaving": moved.where(lambda row: row.sender in relays and row.receiver not in relays),
        "direct": moved.where(lambda row: relays.isdisjoint(parties([row]))),
        "story": sorted(each[:MOST_TOLD], key=lambda party: party.steps[0][1].rows[0].row),
        "untold": moved.where(lambda row: told.isdisjoint(parties([row]))),
        "threshold": threshold.stated_for(whole.by(attrgetter("currency"))[0][0]),
        "just_below": whole.where(
            lambda row: row.payments == 1 and threshold.is_just_under(row.value, row.amount, row.currency)
        ),
        "traced": any(event.trace for event in case.events),
        "most": MOST_TOLD,
        "rest": lambda parts: _joined(table, [group for _, group in parts[MOST_TOLD:]]),
    }


def _subject(name: str, held: list[str], case: Case, whole: Group) -> dict[str, Any]:
    known: dict[str, list[str]] = defaultdict(list)
    for account in held:
        for column, value in case.accounts.get(account, Account(account)).recorded().items():
            known[re.sub(r"[\W_]", "", column.lower())].append(str(value))
    is_id = held == [name]
    return {
        "name": None if is_id else name,
        "particulars": {
            asked: " or ".join(dict.fromkeys(value for column in columns.split() for value in known[column]))
            for asked, columns in PARTICULARS.items()
        },
        "party": Party(
            held,
            whole.where(lambda row: row.receiver in held and row.sender not in held),
            whole.where(lambda row: row.sender in held and row.receiver not in held),
        ),
        "internal": whole.where(lambda row: row.sender in held and row.receiver in held),
    }


def _joined(table: Table, groups: Sequence[Group]) -> Group:
    return Group(table, sorted((row for group in groups for row in group.rows), key=lambda row: row.row))
