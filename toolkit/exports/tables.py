"""Tables as CSV, Excel and Parquet. They are written a batch at a time, so a table may be larger than memory."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail.errors import InputError
from moneytrail.runtime.files import replacing
from moneytrail.runtime.text import spreadsheet_text
from moneytrail.runtime.values import plain

Batches = Iterable[pd.DataFrame]  # at least one, all with the same columns and types
EXCEL_ROWS = 1_048_575  # below the header
EXCEL_LETTERS = 32_767  # in a cell
EXCEL_WIDEST = 60


def write_table(table: pd.DataFrame | Batches, path: str | os.PathLike[str]) -> Path:
    """Write .csv, .xlsx or .parquet, by the suffix. No cell becomes a formula, and no text a number."""
    path, batches = Path(path), [table] if isinstance(table, pd.DataFrame) else table
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        return write_workbook({"table": batches}, path)
    if suffix not in (".csv", ".parquet"):
        raise InputError(f"{path} names no kind of table. End it in .csv, .xlsx or .parquet.")
    with replacing(path) as draft:
        (_write_csv if suffix == ".csv" else _write_parquet)(batches, draft)
    return path


def write_workbook(sheets: Mapping[str, Batches], path: Path) -> Path:
    """Write an Excel workbook with a sheet for each table."""
    import xlsxwriter

    with replacing(path) as draft, xlsxwriter.Workbook(draft, {"constant_memory": True, "use_zip64": True}) as book:
        for name, batches in sheets.items():
            table = pd.concat(batches, ignore_index=True)
            require_excel_room(name, len(table))
            _fill_sheet(book, name, table)
    return path


def require_excel_room(name: str, rows: int) -> None:
    if rows > EXCEL_ROWS:
        raise InputError(
            f"The sheet {name} would have {rows:,} rows, and Excel holds {EXCEL_ROWS:,}. "
            "Write CSV or Parquet, or choose fewer rows."
        )


def as_text(value: Any) -> str | None:
    """A value for a format that has no lists or times: those become JSON and ISO 8601."""
    value = plain(value)
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _write_csv(batches: Batches, path: Path) -> None:
    import pyarrow as pa
    from pyarrow import csv

    with path.open("wb") as file:
        for place, batch in enumerate(batches):
            columns = [_arrow(_csv_column(column)) for _, column in batch.items()]
            names = [spreadsheet_text(str(name)) for name in batch.columns]
            csv.write_csv(pa.table(columns, names=names), file, csv.WriteOptions(include_header=not place))


def _arrow(column: "pd.Series[Any]") -> Any:
    import pyarrow as pa

    if isinstance(column.dtype, pd.DatetimeTZDtype):  # PyArrow reads these in a way that pandas has deprecated
        return pa.array(column.dt.tz_convert(None)).cast(pa.timestamp(column.dtype.unit, column.dtype.tz))
    return pa.array(column, from_pandas=True)


def _csv_column(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.dtype.kind in "biufM":
        return column
    text = (column if column.dtype == "str" else column.astype(object).map(_csv_text)).astype("str")
    doubtful = text.notna() & ~text.str.match(r"\w")  # spares millions of cells a call
    return text.mask(doubtful.to_numpy(), text.where(doubtful).map(spreadsheet_text, na_action="ignore").to_numpy())


def _csv_text(value: Any) -> str | None:
    return format(value, "f") if isinstance(value, Decimal) else as_text(value)


def _write_parquet(batches: Batches, path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    def column(values: "pd.Series[Any]") -> Any:
        # A dict would become a struct, with a field for every key in the column. Mixed types have no Parquet type.
        with suppress(pa.ArrowInvalid, pa.ArrowTypeError):
            if values.dtype != object or not any(isinstance(value, dict) for value in values):
                return _arrow(values)
        return pa.array([*map(as_text, values)], pa.string())

    tables = (pa.table({str(name): column(values) for name, values in batch.items()}) for batch in batches)
    first = next(tables)
    with parquet.ParquetWriter(path, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _fill_sheet(book: Any, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    # With the text format, a cell stays text even when someone edits it.
    styles = {"text": "@", "time": "yyyy-mm-dd hh:mm:ss", "number": "#,##0.00######"}
    text, time, number = (book.add_format({"num_format": style}) for style in styles.values())
    bold = book.add_format({"bold": True, "num_format": "@"})
    columns = [part for title, values in table.items() for part in _excel_columns(str(title), values)]
    for place, (title, cells) in enumerate(columns):
        width = max(len(str(cell)) for cell in [title, *cells[:200]])
        sheet.set_column(place, place, min(width + 5, EXCEL_WIDEST))
        sheet.write_string(0, place, title, bold)
    for row, record in enumerate(zip(*(cells for _, cells in columns), strict=True), 1):
        for place, cell in enumerate(record):
            if isinstance(cell, str):
                _write_text(sheet, row, place, cell, text)
            elif isinstance(cell, datetime):
                sheet.write_datetime(row, place, cell, time)
            elif cell is not None:
                sheet.write(row, place, cell, number if isinstance(cell, float) else None)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), max(len(columns) - 1, 0))


def _write_text(sheet: Any, row: int, place: int, cell: str, style: Any) -> None:
    if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take this for its own markup
        sheet.write_rich_string(row, place, cell[:1], cell[1:2], cell[2:], style)
    else:
        sheet.write_string(row, place, cell, style)


def _excel_columns(title: str, values: "pd.Series[Any]") -> list[tuple[str, list[Any]]]:
    """A column's title and cells. Text too long for a cell goes on in further columns."""
    if values.dtype.kind == "M":  # Excel's times have no zone, so the title names it
        title += f" ({values.dt.tz})" if values.dt.tz else ""
        return [(title, [None if pd.isna(time) else time for time in values.dt.tz_localize(None)])]
    cells = [as_text(cell) if isinstance(cell, list | dict) else cell for cell in map(plain, values)]
    longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
    if longest <= EXCEL_LETTERS:
        return [(title, cells)]
    texts = [as_text(cell) or "" for cell in cells]
    return [
        (f"{title} ({part})" if start else title, [text[start : start + EXCEL_LETTERS] or None for text in texts])
        for part, start in enumerate(range(0, longest, EXCEL_LETTERS), 1)
    ]
