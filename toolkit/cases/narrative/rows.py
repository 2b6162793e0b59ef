"""A case's transfers as numbered rows. Every figure of a narrative belongs to a `Group` of them, which cites them."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, time
from itertools import groupby
from typing import TypeVar
from zoneinfo import ZoneInfo

from moneytrail.model.accounts import CASH_WORD, Account
from moneytrail.model.cases import Case
from moneytrail.model.transfers import Transfer, total
from moneytrail.runtime.text import counted, printable

Key = TypeVar("Key", bound=Hashable)
MOST_RANGES = 6  # in a citation; more are cited as a named group
CITATION = re.compile(r"\[rows? (?:marked (?P<group>G\d{1,9})|(?P<rows>\d{1,9}(?:(?:-|, ?)\d{1,9})*))\]")
BLANK = re.compile(r"\[MISSING: ([^\[\]]*)\]")
_CASH = re.compile(CASH_WORD)


@dataclass(frozen=True, slots=True)
class Row(Transfer):
    """An attached transfer, whose time is in the workspace's zone."""

    row: int = 0
    is_cash: bool = False


@dataclass
class Table:
    rows: list[Row]
    has_times: bool
    groups: dict[str, tuple[int, ...]] = field(default_factory=dict)  # those too scattered to cite row by row


@dataclass(frozen=True)
class Group:
    table: Table
    rows: list[Row]  # in time order

    def __len__(self) -> int:
        return len(self.rows)

    def __str__(self) -> str:
        return f"{self.sum} {self.cite}"

    def where(self, test: Callable[[Row], object]) -> "Group":
        return Group(self.table, list(filter(test, self.rows)))

    def into(self, accounts: Collection[str]) -> "Group":
        return self.where(lambda row: row.receiver in accounts and row.sender not in accounts)

    def out_of(self, accounts: Collection[str]) -> "Group":
        return self.where(lambda row: row.sender in accounts and row.receiver not in accounts)

    def by(self, key: Callable[[Row], Key]) -> list[tuple[Key, "Group"]]:
        """Its parts, the largest first."""
        parts = defaultdict(list)
        for row in self.rows:
            parts[key(row)].append(row)
        groups = ((name, Group(self.table, rows)) for name, rows in parts.items())
        return sorted(groups, key=lambda part: -part[1].value)

    @property
    def value(self) -> float:
        """In the base currency: for ordering and comparing, never as an amount in a sentence."""
        return float(sum(abs(row.value) for row in self.rows))

    @property
    def total(self) -> str:
        return quoted(total(self.rows))

    @property
    def sum(self) -> str:
        return f"{self.total} in {counted(len(self), 'transfer')}"

    @property
    def period(self) -> str:
        first, last = (self.rows[end].timestamp for end in (0, -1))
        if first.date() != last.date():
            return f"between {written(first)} and {written(last)}"
        times = dict.fromkeys(f"{moment:%H:%M}" for moment in (first, last)) if self.table.has_times else {}
        return f"on {written(first)}" + ["", " at {}", " between {} and {}"][len(times)].format(*times)

    @property
    def cite(self) -> str:
        numbers = tuple(row.row for row in self.rows)
        if len(spans := ranges(numbers)) <= MOST_RANGES:
            return f"[row{'s' * (len(numbers) > 1)} {', '.join(spans)}]"
        # The name comes from the transfers, so that in a later draft it means the same ones, or is not there.
        mark = 1_000 + zlib.crc32("\0".join(row.id for row in self.rows).encode()) % 9_000
        while self.table.groups.setdefault(f"G{mark}", numbers) != numbers:
            mark += 1
        return f"[rows marked G{mark}]"


def table_of(case: Case, zone: str) -> Table:
    local = (replace(one, timestamp=one.timestamp.astimezone(ZoneInfo(zone))) for one in case.selection())
    rows = [Row(**one.recorded(), row=at, is_cash=_is_cash(one, case.accounts)) for at, one in enumerate(local, 1)]
    return Table(rows, has_times=any(row.timestamp.time() != time.min for row in rows))


def ranges(numbers: Iterable[int]) -> list[str]:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def written(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def quoted(value: object) -> str:
    """A ledger's text, which must not pass for a paragraph, a citation or a blank of the report's own."""
    return printable(str(value)).translate(str.maketrans("[]", "()"))


def listed(parts: Iterable[str]) -> str:
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def marks_of(groups: Mapping[str, list[int]]) -> dict[int, list[str]]:
    """By row, the groups that a narrative cites it in."""
    marks: dict[int, list[str]] = {}
    for name, rows in groups.items():
        for row in rows:
            marks.setdefault(row, []).append(name)
    return marks


def _is_cash(transfer: Transfer, accounts: Mapping[str, Account]) -> bool:
    """Only what the ledger itself calls cash, with no person's account at its far end."""
    ends = (accounts.get(id, Account(id)) for id in (transfer.sender, transfer.receiver))
    stand_ins = [account.id for account in ends if account.pseudo]
    return bool((stand_ins and _CASH.search(transfer.type or "")) or any(map(_CASH.search, stand_ins)))
