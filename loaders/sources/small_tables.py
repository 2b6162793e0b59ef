"""The small tables that go with a ledger: accounts, aliases, rates, truth, labels, verdicts."""

import re
import tempfile
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from moneytrail.loaders.errors import LONGEST_FIELD, LoadError, too_long
from moneytrail.loaders.formats import tables_in
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.loaders.sources.table import Table
from moneytrail.runtime.text import name_key

_AS_TEXT = re.compile(r'="(.*)"')  # how an export keeps Excel from dropping leading zeros


@dataclass(frozen=True)
class SmallTable:
    name: str  # as the user knows the file
    sha256: str
    has_header: bool  # without one, the columns are "1", "2", ...
    rows: pd.DataFrame  # trimmed text, with "" for a blank; the index is each row's line in the file


def read_small_table(source: Input, expected: Collection[str] = (), *, encoding: str | None = None) -> SmallTable:
    """Any table as people save it. Of several, as in a workbook, the one with the most `expected` columns.

    Columns keep their names, except that one which differs from an expected one only in case or punctuation takes it.
    """
    with _tables(source, expected, encoding) as tables:
        wanted = set(map(name_key, expected))
        table = max(tables, key=lambda table: len(wanted.intersection(map(name_key, table.columns))))
        if twins := [other.name for other in tables if other is not table and other.columns == table.columns]:
            raise LoadError(f"{table.name} and {twins[0]} have the same columns. Save their rows as one table.")
        return _read(table, expected)


def read_small_tables(source: Input, expected: Collection[str], encoding: str | None) -> list[SmallTable]:
    with _tables(source, expected, encoding) as tables:
        return [_read(table, expected) for table in tables]


@contextmanager
def _tables(source: Input, expected: Collection[str], encoding: str | None) -> Iterator[list[Table]]:
    with tempfile.TemporaryDirectory(prefix="moneytrail-") as scratch:
        tables = [table for table, _ in tables_in(source, Path(scratch), LoadOptions(encoding=encoding), [], expected)]
        if not tables:
            raise LoadError(f"{source} holds no table.")
        yield tables


def _read(table: Table, expected: Collection[str]) -> SmallTable:
    width, rows = len(table.columns), {}
    for line, cells in table.records():
        if any(cell.strip() for cell in cells[width:]):
            raise LoadError(f"{table.name}, line {line}: the row has more cells than the header, or is damaged.")
        if max(map(len, cells), default=0) > LONGEST_FIELD:
            raise too_long(f"{table.name}, line {line}")
        tidy = [_tidy(cell) for cell in cells[:width]]
        if any(tidy) and tidy != table.columns and not tidy[0].startswith("```"):
            rows[line] = tidy + [""] * (width - len(tidy))
    wanted = {name_key(name): name for name in expected}
    names = [wanted.pop(name_key(column), column) for column in table.columns]
    frame = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="line"), columns=names, dtype="str")
    return SmallTable(table.name, table.sha256, table.has_header, frame)


def find_column(frame: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The column that has the first of these names, whatever its case and punctuation."""
    columns = {name_key(column): column for column in reversed(frame.columns)}
    return next((columns[name_key(name)] for name in names if name_key(name) in columns), None)


def _tidy(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ").replace("\0", "").strip()
    return wrapped[1] if cell.startswith("=") and (wrapped := _AS_TEXT.fullmatch(cell)) else cell
