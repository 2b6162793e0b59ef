"""Printing tables. Data goes to standard output, and messages to standard error."""

import csv
import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from datetime import MAXYEAR, MINYEAR, datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from moneytrail.cli.options import Format
from moneytrail.runtime.text import printable, spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd

ROWS_SHOWN = 50  # of a record, in a table
ITEMS_SHOWN = 3  # of a list, in a table's cell
UNWRAPPED = 40  # a column whose cells are no longer than this keeps each on one line
PIPED_WIDTH, PROSE_WIDTH = 160, 110


def print_rows(
    rows: "pd.DataFrame", format: Format = Format.TABLE, table_columns: Sequence[str] = (), zone: str | None = None
) -> None:
    """Print a listing. A table has only `table_columns`, and its times in `zone`; CSV and JSON have all as it is."""
    from moneytrail.runtime.values import plain

    if format == Format.TABLE and table_columns:
        rows = rows[list(table_columns)]
    columns = [str(name) for name in rows.columns]
    cells = rows.itertuples(index=False, name=None)
    records = (
        [plain(in_zone(value, zone) if zone and format == Format.TABLE else value) for value in row] for row in cells
    )
    if format == Format.JSON:
        lines = (json.dumps(dict(zip(columns, record, strict=True))) for record in records)
        print("[" + ",\n ".join(lines) + "]")
    elif format == Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(spreadsheet_text, columns))
        writer.writerows([_csv_cell(value) for value in record] for record in records)
    else:
        for line in _table_lines(columns, list(records), _width()):
            print(line)


def print_rows_with_text(rows: "pd.DataFrame", texts: Sequence[str]) -> None:
    """A table with a paragraph under each row, which fits a terminal where one more column would not."""
    lines = _table_lines(list(rows.columns), rows.astype(object).where(rows.notna(), None).to_numpy().tolist(), 10_000)
    for line, text in zip(lines, ["", "", *texts], strict=False):
        print(line)
        if text:
            print(paragraph(text, indent=6))


def paragraph(text: str, indent: int = 0) -> str:
    """Ids and amounts are never broken."""
    width = max(min(_width(), PROSE_WIDTH) - indent, UNWRAPPED)
    return textwrap.indent(
        textwrap.fill(printable(text), width, break_on_hyphens=False, break_long_words=False), " " * indent
    )


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: Any) -> None:
    from moneytrail.runtime.values import plain

    print(json.dumps(plain(value), indent=2))


def print_facts(facts: Iterable[tuple[str, object]]) -> None:
    """Print names and values in two columns."""
    facts = [(printable(name), printable(str(value))) for name, value in facts]
    width = max((len(name) for name, _ in facts), default=0)
    for name, value in facts:
        print(f"{name:{width}}  {value}")


def in_zone(value: Any, zone: str) -> Any:
    """With each time in it as a table gives one: to the minute, in the workspace's zone."""
    if isinstance(value, dict):
        return {name: in_zone(item, zone) for name, item in value.items()}
    if isinstance(value, list):
        return [in_zone(item, zone) for item in value]
    # A missing time has no year, and the calendar's two ends cannot be moved into every zone.
    is_time = isinstance(value, datetime) and MINYEAR < value.year < MAXYEAR
    return f"{value.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}" if is_time else value


def cut(rows: "pd.DataFrame", format: Format, limit: int | None, in_a_table: int = ROWS_SHOWN) -> "pd.DataFrame":
    """Only a table is cut unasked: a record that goes into a file must be whole."""
    shown = rows.iloc[: (in_a_table if limit is None and format == Format.TABLE else limit) or None]
    if len(shown) < len(rows):
        tell(f"These are {len(shown):,} of {len(rows):,} rows. --limit 0 prints all.")
    return shown


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    return spreadsheet_text(printable(value, keep_lines=not sys.stdout.isatty()))


def _width() -> int:
    return shutil.get_terminal_size((PIPED_WIDTH, 0)).columns


def _table_lines(columns: list[str], records: list[list[Any]], width: int) -> list[str]:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not records:
        print("No rows.", file=sys.stderr)
        return []
    cells = [[printable(_table_cell(value)) for value in record] for record in records]
    widths = [max(len(name), *(len(row[place]) for row in cells)) for place, name in enumerate(columns)]
    longest_words = [max(len(word) for row in cells for word in row[place].split(" ")) for place in range(len(columns))]
    least = [min(whole, max(UNWRAPPED, word)) for whole, word in zip(widths, longest_words, strict=True)]
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(columns):
        numeric = all(isinstance(record[place], int | float | None) for record in records)
        table.add_column(
            Text(printable(name)),
            justify="right" if numeric else "left",
            no_wrap=widths[place] == least[place],
            overflow="fold",
        )
    for row in cells:
        table.add_row(*map(Text, row))
    # A table too wide for the terminal runs over its edge: squeezing it would cut ids and figures.
    console = Console(width=max(width, sum(least) + 2 * len(least)))
    with console.capture() as drawn:
        console.print(table)
    return [line.rstrip() for line in drawn.get().splitlines()]


def _table_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:,.2f}" if abs(value) >= 10 else f"{value:.3g}"
    if isinstance(value, list):
        more = f" +{len(value) - ITEMS_SHOWN:,}" if len(value) > ITEMS_SHOWN else ""
        return ", ".join(map(_table_cell, value[:ITEMS_SHOWN])) + more
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return str(value)
