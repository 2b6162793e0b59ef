"""What every format is read into: named columns over rows of text. And how a header is told from a title."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import mode
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from moneytrail.loaders.errors import MOST_COLUMNS, NoLedgerError, past_limit
from moneytrail.loaders.mapping.vocabulary import is_known
from moneytrail.runtime.text import name_key

Record = tuple[int, list[str]]  # the line on which a row begins, and its cells
HEAD_ROWS = 100  # a header is looked for among these
_SAMPLE_ROWS = 1000
_BATCH, _ROWS = 50_000, pa.list_(pa.string())
DATE = re.compile(
    r"(?:\d{1,4}[-/. 年] ?\w{1,9}\.?[-/. 月] ?\d{1,4}|\d\d?[A-Za-z]{3}\d{2,4}|\w{3,9} \d\d?, \d{4})(?:[日.]?|[ T,:].*)"
    r"(?<![ .]\d{3}[,.]\d\d)(?<![ .]\d{3}[ .]\d{3})"  # 1 234 567,00 is none
)
FIGURE = re.compile(
    r"[-+(\u2212]? ?(?:[A-Z]{0,3}[^\w\s]|[A-Z]{3}|R|kr\.?)? *-?\d[\d\s.,'\u2019]*(?: ?[^\d\s]{1,3})?[-)]?"
)
_VALUE = re.compile(r"[-+(]?\W?\d[\d\s.,:/'TZeE+-]*\)?|0x[0-9a-fA-F]+")


class Batch(NamedTuple):
    """Rows, as Arrow arrays."""

    cells: dict[int, pa.Array]  # text, by the column's place
    ragged: pa.Array  # whether a row has more cells than the header


def batches_of(records: Iterator[list[str]], width: int, places: Collection[int]) -> Iterator[Batch]:
    while rows := list(islice(records, _BATCH)):
        ragged = [len(cells) > width and any(map(str.strip, cells[width:])) for cells in rows]
        lists = pa.array([cells if len(cells) >= width else cells + [""] * width for cells in rows], _ROWS)
        yield Batch({place: pc.list_element(lists, place) for place in places}, pa.array(ragged))


@dataclass
class Table:
    name: str
    sha256: str
    format: str
    columns: list[str]
    records: Callable[[], Iterator[Record]]
    batches: Callable[[Collection[int]], Iterator[Batch]] | None = None  # a quicker way to the same rows
    has_header: bool = True
    title: str = ""  # whatever stands above the header
    decimal: str | None = None  # where the format itself fixes the decimal mark
    own_fields: bool = False  # the columns are fields already, as a message reader names them
    part: str = ""  # tells the sheets of one file apart
    notes: list[str] = field(default_factory=list)
    misfits: dict[int, str] = field(default_factory=dict)  # by line, the sums of a message that do not fit its payments

    @cached_property
    def head(self) -> list[list[str]]:
        return [cells for _, cells in islice(self.records(), _SAMPLE_ROWS)]

    @property
    def is_short(self) -> bool:
        """Whether `head` has all of its rows."""
        return len(self.head) < _SAMPLE_ROWS

    def sample(self, place: int) -> list[str]:
        """A column's first cells."""
        return [cells[place].strip() if place < len(cells) else "" for cells in self.head]

    def in_batches(self, places: Collection[int]) -> Iterator[Batch]:
        if self.batches:
            return self.batches(places)
        return batches_of((cells for _, cells in self.records()), len(self.columns), places)

    def locate(self, rows: Collection[int]) -> Iterator[tuple[int, Record]]:
        """The records with these numbers, counted from 0."""
        last = max(rows, default=-1)
        return ((row, record) for row, record in zip(range(last + 1), self.records(), strict=False) if row in rows)

    def place(self, row: int) -> str:
        [(_, (line, _))] = self.locate({row})
        return f"{self.name}, line {line}"


@dataclass(frozen=True)
class Header:
    columns: list[str]
    skip: int  # records before the first row of data
    found: bool
    known: int  # names in it that mean something to us
    title: str


def find_header(name: str, head: Sequence[list[str]], expected: Collection[str] = ()) -> Header:
    """The row that names the columns: the one with the most familiar names, or else the first full one."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in head]
    if not any(filled):
        raise NoLedgerError(f"{name} is empty.")
    if max(map(len, head)) > MOST_COLUMNS:
        raise past_limit(name, f"it has more than {MOST_COLUMNS:,} columns")
    wanted = {name_key(column) for column in expected if not column.isdigit()}
    keys = [{name_key(cell[:200]) for cell in cells if cell.strip()} for cells in head]
    known = [sum(is_known(key) or key in wanted for key in row) for row in keys]
    worded = [not any(_VALUE.fullmatch(cell.strip()) for cell in cells) for cells in head]
    usual = mode(count for count in reversed(filled) if count)
    first_full = next(row for row, count in enumerate(filled) if count >= usual or count > max(2, usual / 2))
    familiar = max(range(len(head)), key=lambda row: (known[row], -row))
    # Cells of data may be familiar words too, such as "credit". A few do not outweigh a likely header above them.
    has_rival = any(known[row] and worded[row] and filled[row] >= usual for row in range(familiar))
    is_familiar = known[familiar] >= 3 or (known[familiar] == 2 and worded[familiar] and not has_rival)
    # Under a long title, a header in words that we do not know is the one that fills the columns of a payment.
    paid = next((row for row, cells in enumerate(head) if filled[row] > 2 and _has_payment(cells)), 0)
    above = [row for row in range(paid) if worded[row] and filled[row] >= filled[paid]]
    is_familiar &= not (above and filled[familiar] < filled[paid] and known[familiar] < 3)
    at = familiar if is_familiar else max(above, key=lambda row: filled[row], default=first_full)
    found = is_familiar or worded[at]
    width = mode(len(cells) for cells, count in zip(head[at:], filled[at:], strict=True) if count)
    names = [cell.strip() for cell in head[at]] if found else []
    if not any(cell.strip() for cells in head[at:] if len(cells) == width for cell in cells[len(names) :]) or not found:
        names += [""] * (width - len(names))  # rows that end in a separator
    return Header(unique_names(names), at + found, found, known[at] if found else 0, title_of(head[:at]))


def title_of(rows: Iterable[Sequence[str]]) -> str:
    """One line for each row that says something."""
    return "\n".join(" ".join(" ".join(cells).split()) for cells in rows if any(map(str.strip, cells)))


def _has_payment(cells: list[str]) -> bool:
    texts = [cell.strip()[:100] for cell in cells]
    dates = set(filter(DATE.fullmatch, texts))
    return bool(dates) and any(map(FIGURE.fullmatch, set(texts) - dates))


def unique_names(names: Sequence[str]) -> list[str]:
    """A column without a name gets its number, and a repeated name a suffix: Account, Account.1."""
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        candidate, repeat = name or str(number), 0
        while candidate in taken:
            repeat += 1
            candidate = f"{name or number}.{repeat}"
        taken[candidate] = None
    return list(taken)


def number_text(text: str) -> str:
    """A typed number's text, such that no one could take its decimal point for a thousands mark."""
    return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text.removesuffix(".0")
