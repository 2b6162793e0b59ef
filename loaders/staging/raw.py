"""A table's mapped columns, as tidy text, in the staging table `raw`. Its rowid is the row's number."""

from itertools import islice
from unicodedata import normalize

import pyarrow as pa

from moneytrail.loaders.errors import LONGEST_FIELD, past_limit
from moneytrail.loaders.mapping.columns import MONEY_FIELDS, TIME_FIELDS
from moneytrail.loaders.sources.table import Table
from moneytrail.loaders.staging.stage import Stage, literal

_BATCH = 50_000
_FIGURES = (*MONEY_FIELDS, *TIME_FIELDS, "value", "received_amount")
_WIDE = "".join(map(chr, range(0xFF0B, 0xFF1B)))  # digits and their marks, as East Asian keyboards type them


def read_raw(stage: Stage, table: Table, columns: dict[str, int]) -> None:
    import duckdb

    selection = ", ".join(f'{_tidy(f"c{place}", name in _FIGURES)} AS "{name}"' for name, place in columns.items())
    try:
        scanned = table.scan and table.scan(stage)
        if scanned:
            as_it_is = ", ".join(f'c{place} AS "{name}"' for name, place in columns.items())
            quick = as_it_is if table.is_tidy else selection
            stage.run(f"CREATE OR REPLACE TABLE raw AS SELECT {quick}, false AS ragged FROM {scanned}")
    except duckdb.InvalidInputException:  # an odd row, which the records below can place and explain
        scanned = None
    if not scanned:
        _read_records(stage, table, columns, selection)
    too_long = " OR ".join(
        f'(strlen("{name}") > {LONGEST_FIELD} AND length("{name}") > {LONGEST_FIELD})' for name in columns
    )
    if (row := stage.value(f"SELECT min(rowid) FROM raw WHERE {too_long}")) is not None:
        raise past_limit(table.place(row), f"a field is longer than {LONGEST_FIELD:,} characters")


def _read_records(stage: Stage, table: Table, columns: dict[str, int], selection: str) -> None:
    stage.create("raw", ", ".join([*(f'"{name}" VARCHAR' for name in columns), "ragged BOOLEAN"]))
    width, records = len(table.columns), table.records()
    while rows := [cells if len(cells) >= width else cells + [""] * width for _, cells in islice(records, _BATCH)]:
        batch = {f"c{place}": pa.array([cells[place] for cells in rows], pa.string()) for place in columns.values()}
        batch["ragged"] = pa.array([len(cells) > width and any(map(str.strip, cells[width:])) for cells in rows])
        stage.run(f"INSERT INTO raw SELECT {selection}, ragged FROM {stage.offer('offered', pa.table(batch))}")


def _tidy(cell: str, is_figure: bool) -> str:
    """SQL for a cell without the differences that no one can see. Most cells have none, and are left alone."""
    unseen = r"^\s+|\s+$|[\x00\x{200b}\x{feff}]"
    cleaned = f"regexp_replace(nfc_normalize(replace({cell}, chr(160), ' ')), '{unseen}', '', 'g')"
    cleaned = f"translate({cleaned}, '{_WIDE}', '{normalize('NFKC', _WIDE)}')" if is_figure else cleaned
    blanks = ", ".join(map(literal, ("", "(null)", r"\N")))
    return rf"""CASE WHEN regexp_full_match({cell}, '[!-''*-\[\]-~]([ -~]*[!-~])?') THEN {cell}
        WHEN {cleaned} NOT IN ({blanks}) THEN {cleaned} END"""
