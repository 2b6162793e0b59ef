"""The first half of a load, which needs no database: every file read, understood and checked."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from moneytrail.ledger.imports import TRANSFERS, Import
from moneytrail.loaders.accounts import aliases
from moneytrail.loaders.accounts.accounts_file import AccountsFile, read_accounts
from moneytrail.loaders.errors import LoadError, NoLedgerError, UnclearError
from moneytrail.loaders.formats import tables_in
from moneytrail.loaders.mapping.columns import Reading, understand
from moneytrail.loaders.mapping.saved_layouts import SavedLayout, options_for
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.loaders.outcome import ColumnReading
from moneytrail.loaders.parsing.given_rates import read_rates
from moneytrail.loaders.sources.files import File
from moneytrail.loaders.sources.table import Table
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.normalise import normalise, number_repeats
from moneytrail.loaders.staging.stage import Stage
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted

SAMPLES = 3


@dataclass
class Files:
    """All that one load was given."""

    lines: Lines
    sources: list[Source] = field(default_factory=list)
    unread: list[File] = field(default_factory=list)
    accounts_file: AccountsFile | None = None
    alias_file: aliases.AliasFile | None = None
    notes: list[str] = field(default_factory=list)


def read_files(
    stage: Stage,
    inputs: Sequence[Input],
    options: LoadOptions,
    zone: str,
    known: Collection[str] = (),
    notices: Notices = SILENT,
    layouts: Sequence[SavedLayout] = (),
) -> Files:
    """A file whose SHA-256 is `known` is not read."""
    files = Files(Lines(stage))

    def is_wanted(file: File) -> bool:
        if file.sha256 in known:
            files.unread.append(file)
        return file.sha256 not in known

    if options.accounts is not None:
        files.accounts_file = read_accounts(options.accounts, options.encoding)
    if options.aliases is not None:
        files.alias_file = aliases.read_aliases(options.aliases, options.encoding)
        aliases.resolve([], files.alias_file)
    read_rates(stage, options)
    expected = [*options.columns.values(), *(name for layout in layouts for name in layout.header)]
    for given in inputs:
        passed_over: list[NoLedgerError] = []
        usable, unread = False, len(files.unread)
        for table, is_named in tables_in(given, stage.folder, options, passed_over, expected, is_wanted):
            if files.accounts_file and table.sha256 == files.accounts_file.sha256 and not is_named:
                continue
            with _asking_about(table):
                try:
                    reading = understand(table, options_for(table, options, layouts))
                except NoLedgerError as error:
                    if is_named:
                        raise
                    passed_over.append(error)
                else:
                    usable = True
                    _add(files, table, reading, zone, notices)
        if not usable and len(files.unread) == unread:
            reasons = " ".join(map(str, passed_over[:3]))
            raise LoadError(f"{given} holds no transfers that can be read. {reasons}")
        files.notes += [f"Passed over: {error.cause}" for error in passed_over]
    if files.sources and not stage.value("SELECT count(*) FROM lines"):
        raise LoadError(f"{files.sources[0].table.name} has no rows of transfers, so there is nothing to load.")
    number_repeats(files.lines)
    for file, count, digests in stage.rows("SELECT file, count(*), sum(digest) FROM accepted GROUP BY ALL"):
        files.sources[file].record.fingerprint = f"{count}-{int(digests):x}"
    return files


@contextmanager
def _asking_about(table: Table) -> Iterator[None]:
    """An answer holds for the tables with the same header."""
    try:
        yield
    except UnclearError as question:
        question.header = () if any("quotes" in choice.options for choice in question.choices) else tuple(table.columns)
        raise


def _add(files: Files, table: Table, reading: Reading, zone: str, notices: Notices) -> None:
    for other in (source.table for source in files.sources):
        if (other.sha256, other.part) == (table.sha256, table.part):
            files.notes.append(f"{table.name} is the same file as {other.name}, and is read once.")
            return
    record = Import(0, TRANSFERS, table.name, table.sha256)
    files.sources.append(source := Source(table, reading, len(files.sources), record))
    if table.title:
        noun, where = ("field", "beside the list") if table.format == "JSON" else ("line", "above the header")
        table.notes.append(f"Passed over {counted(len(table.title.splitlines()), noun)} {where}.")
    with notices.step(f"Reading {table.name}"):
        normalise(files.lines, source, zone)
    kind = "statement" if reading.is_statement else reading.layout
    record.part, record.timezone = table.part, zone
    record.format = f"{table.format}: {kind}" if kind else table.format
    mapped = [f"{name}={table.columns[place]}" for name, place in reading.columns.items()]
    record.columns = [table.format] if table.own_fields else mapped


def column_readings(source: Source) -> list[ColumnReading]:
    """How each column was understood."""
    table, reading = source.table, source.reading
    first = [cells for cells in table.head if any(cells)][:SAMPLES]
    columns = []
    for place, column in enumerate(table.columns):
        fields = [name for name, own in reading.columns.items() if own == place]
        labels = "kept apart from detection" if {"label", "typology", "scheme"} & set(fields) else ""
        how = reading.how.get(place, labels)
        samples = [cells[place][:40] for cells in first if place < len(cells)]
        columns.append(ColumnReading(column, ", ".join(fields) or ("" if how else "(not used)"), how, samples))
    return columns


def first_transfers(stage: Stage, source: Source) -> pd.DataFrame:
    """The first rows, as they would be stored."""
    sample = stage.frame(
        """SELECT id, sender, receiver, "at" AS timestamp, amount, nullif(currency, '') AS currency, value, type,
            reference, payments FROM accepted WHERE file = $file ORDER BY row LIMIT 5""",
        file=source.file,
    )
    return sample.assign(timestamp=sample["timestamp"].dt.tz_localize("UTC")).dropna(axis="columns", how="all")
