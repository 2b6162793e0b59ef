"""The small tables that go with a ledger: accounts, aliases, rates, truth, labels, verdicts."""

import re
import tempfile
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from moneytrail.loaders.errors import LONGEST_FIELD, LoadError, past_limit
from moneytrail.loaders.formats import tables_in
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.runtime.text import name_key

_AS_TEXT = re.compile(r'="(.*)"')  # how an export keeps Excel from dropping leading zeros


@dataclass(frozen=True)
class SmallTable:
    name: str  # as the user knows the file
    sha256: str
    has_header: bool  # without one, the columns are "1", "2", ...
    rows: pd.DataFrame  # trimmed text, with "" for a blank; the index is each row's line in the file


def read_small_table(source: Input, expected: Collection[str] = (), *, encoding: str | None = None) -> SmallTable:
    """Any table as people save it.

    Columns keep their names, except that one which differs from a name in `expected` only in case or punctuation
    takes that name.
    """
    with tempfile.TemporaryDirectory(prefix="moneytrail-") as scratch:
        tables = [table for table, _ in tables_in(source, Path(scratch), LoadOptions(encoding=encoding), [], expected)]
        if not tables:
            raise LoadError(f"{source} holds no table.")
        wanted = {name_key(name): name for name in expected}
        table = max(tables, key=lambda table: len(wanted.keys() & set(map(name_key, table.columns))))
        width, rows = len(table.columns), {}
        for line, cells in table.records():
            if any(cell.strip() for cell in cells[width:]):
                raise LoadError(f"{table.name}, line {line}: the row has more cells than the header, or is damaged.")
            if max(map(len, cells), default=0) > LONGEST_FIELD:
                raise past_limit(table.name, f"a field on line {line} is longer than {LONGEST_FIELD:,} characters")
            tidy = [_tidy(cell) for cell in cells[:width]]
            if any(tidy) and tidy != table.columns and not tidy[0].startswith("```"):
                rows[line] = tidy + [""] * (width - len(tidy))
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
