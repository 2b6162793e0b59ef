"""A load from end to end. Nothing is written until every file has been read and checked."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol
from uuid import uuid4

import pandas as pd

from moneytrail.database import Database
from moneytrail.database.server.local import LocalServer
from moneytrail.database.setup import FORMAT
from moneytrail.ledger.by_id import ensure_id_index
from moneytrail.ledger.imports import COMPLETE, TRANSFERS, Import, Totals, changing_ledger, read_imports, save_import
from moneytrail.loaders.accounts import aliases, parties
from moneytrail.loaders.accounts import properties as context
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.loaders.parsing.base_values import set_values
from moneytrail.loaders.parsing.currencies import UNNAMED
from moneytrail.loaders.parsing.given_rates import choose_base
from moneytrail.loaders.staging import duplicates as known
from moneytrail.loaders.staging.lines import Source
from moneytrail.loaders.staging.problems import CONFLICT
from moneytrail.loaders.staging.reading import Files, explain, read_files
from moneytrail.loaders.staging.rejects import check_rejects
from moneytrail.loaders.staging.sightings import join_sightings
from moneytrail.loaders.staging.stage import Stage, staging
from moneytrail.loaders.writing import bulk, side_files, writer
from moneytrail.loaders.writing.reconcile import Tally, reconcile, tally, totals_table
from moneytrail.runtime.progress import step
from moneytrail.settings import Settings

BYTES_A_TRANSFER = 350  # on disk, with its index and while it is being imported
COLUMNS = ["id", "kind", "file", "format", "rows", "written", "already_there", "rejected", "causes", "totals", "rates"]
COLUMNS += ["rejects_file", "labels_file", "notes", "sha256"]


class Place(Protocol):
    """What a load needs of a workspace."""

    folder: Path

    @property
    def server(self) -> LocalServer | None: ...

    @property
    def db(self) -> Database: ...


def preview(db: Database | None, inputs: Sequence[Input], options: LoadOptions, settings: Settings) -> pd.DataFrame:
    """What a load would do. `problem` says why it would stop."""
    with tempfile.TemporaryDirectory(prefix="moneytrail-") as folder, staging(Path(folder)) as stage:
        files, problem = read_files(stage, inputs, options, settings.timezone), None
        try:
            _check(files, options, None)
            _prepare(files, options, settings, db, None)
        except LoadError as error:
            problem = str(error)
        rows = [
            _outcome(source, own, None) | explain(files, source) | {"problem": problem}
            for source, own in zip(files.sources, tally(files.lines, len(files.sources)), strict=True)
        ]
        if file := files.accounts_file:
            notes = [*file.notes, f"Properties: {', '.join(file.facts.columns)}."]
            rows.append({"kind": "accounts", "file": file.name, "rows": len(file.numbers), "notes": notes})
        return _frame(rows, files.notes, [*COLUMNS, "columns", "sample", "problem"])


def load(
    place: Place, inputs: Sequence[Input], options: LoadOptions, settings: Settings, recheck: bool = True
) -> pd.DataFrame:
    """The caller holds the workspace's lock. Without `recheck`, a file that is loaded whole is not read again."""
    whole = {} if recheck or (place.server and place.server.is_new) else _loaded_whole(place.db, options, settings)
    with _scratch(place.folder) as stage:
        files = read_files(stage, inputs, options, settings.timezone, whole)
        _check(files, options, place.folder)
        rows = [_as_before(whole[sha256], name) for sha256, name in {f.sha256: f.name for f in files.unread}.items()]
        rows += _load_transfers(place, files, options, settings) if files.sources else []
    if files.alias_pairs is not None:
        rows.append(context.store_aliases(place.db, files.alias_pairs))
    if files.accounts_file:
        rows.append(context.store_accounts(place.db, files.accounts_file))
    if unknown := context.mark_pseudo_accounts(place.db, settings.pseudo_accounts):
        files.notes.append(f"No account has the id of these pseudo-accounts: {', '.join(unknown)}.")
    return _frame(rows, files.notes, COLUMNS)


def _manner(options: LoadOptions, settings: Settings) -> str:
    """A digest of all that decides how a file of transfers is read."""
    own = replace(options, map=options.columns, accounts=None, aliases=None, rates=None)
    facts = own, settings.timezone, settings.base_currency, version("moneytrail")
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _loaded_whole(db: Database, options: LoadOptions, settings: Settings) -> dict[str, Import]:
    """By SHA-256, the imports that would come out the same. One of a workbook's sheets may have been taken back."""
    manner = _manner(options, settings)
    return {
        record["sha256"]: record
        for record in read_imports(db)
        if (record["status"], record.get("manner")) == (COMPLETE, manner)
        and not (record["conflicts"] or "part" in record)
    }


def _as_before(record: Import, name: str) -> dict[str, Any]:
    same = {fact: record[fact] for fact in ("id", "kind", "format", "rows", "rejected", "sha256")}
    return same | {"file": name, "written": 0, "already_there": record["rows"] - record["rejected"]}


@contextmanager
def _scratch(workspace: Path) -> Iterator[Stage]:
    folder = workspace / "staging"
    shutil.rmtree(folder, ignore_errors=True)  # a killed load leaves it
    folder.mkdir(mode=0o700)
    try:
        with staging(folder) as stage:
            yield stage
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _check(files: Files, options: LoadOptions, folder: Path | None) -> None:
    stage = files.lines.stage
    for file in stage.values("SELECT DISTINCT file FROM lines WHERE problem NOT NULL ORDER BY 1"):
        source = files.sources[file]
        try:
            check_rejects(stage, source, options.max_rejected)
        except LoadError as error:
            if folder is None:
                raise
            path = side_files.write_rejects(folder, stage, source, most=10_000)
            raise LoadError(f"{error} The first rejected rows are in {path}.") from None


def _prepare(
    files: Files, options: LoadOptions, settings: Settings, db: Database | None, folder: Path | None
) -> str | None:
    """Settle what each line is, against the stored ledger if there is one. Gives the base currency."""
    lines, sources = files.lines, files.sources
    records = read_imports(db) if db else []
    _number_imports(files, records)
    with step("Checking transfers"):
        aliases.apply_to_lines(lines, aliases.resolve(records, files.alias_pairs))
        base = choose_base(lines.stage, sources, settings.base_currency, _stored_base(db) if db else None)
        join_sightings(lines, db, records)
        if db:
            known.compare_with_stored(lines, sources, db)
        known.compare_with_each_other(lines, len(sources))
        _check(files, options, folder)
        if base is not None:
            set_values(lines, sources, base)
        parties.gather_parties(lines)
        files.notes += filter(None, [parties.overlap_warning(lines)])
    return base


def _stored_base(db: Database) -> str | None:
    [extent] = db.read("ledger/extent")
    return str(extent["base_currency"] or UNNAMED) if extent["transfers"] else None


def _number_imports(files: Files, records: list[Import]) -> None:
    """A file that was loaded before, whole or in part, keeps its import."""
    earlier = {(record["sha256"], record.get("part", "")): record for record in records if record["kind"] == TRANSFERS}
    number = context.next_number(records)
    for source in files.sources:
        record = earlier.get((source.table.sha256, source.table.part))
        if record and record.get("fingerprint", "") != source.fingerprint:
            raise LoadError(
                f"{source.table.name} is already loaded as import {record['id']}, but was read differently then "
                f"({', '.join(record['columns'])}; times in {record['timezone']}). "
                "Loading both would count its payments twice. Give the same options, "
                f"or first take it back with `moneytrail unload {record['id']}`."
            )
        source.number, number = (record["id"], number) if record else (number, number + 1)
        source.is_stored = bool(record and record.get("all_written") and not record["conflicts"])


def _load_transfers(place: Place, files: Files, options: LoadOptions, settings: Settings) -> list[dict[str, Any]]:
    # A database that does not exist yet is not started just to be found empty.
    db = None if place.server and place.server.is_new else place.db
    has_own_ids = known.has_own_ids(files.lines)
    if db and has_own_ids and _stored_base(db) is not None:  # a killed load may have stored ids and no index
        ensure_id_index(db)
    base = _prepare(files, options, settings, db, place.folder)
    tallies = tally(files.lines, len(files.sources))
    pairs = list(zip(files.sources, tallies, strict=True))
    paths = [side_files.write(place.folder, files.lines.stage, source, bool(own.causes)) for source, own in pairs]
    if records := [_record(source, own, options, settings) for source, own in pairs if not source.is_stored]:
        _write(place, db, files, records, base)
    if has_own_ids:
        ensure_id_index(place.db)
    with step("Reconciling"):
        stored = reconcile(place.db, files.sources, tallies)
    return [_outcome(*pair, totals) | own for pair, totals, own in zip(pairs, stored, paths, strict=True)]


def _write(place: Place, db: Database | None, files: Files, records: list[Import], base: str | None) -> None:
    """Store the imports as unfinished, and then their transfers."""
    lines, sources, server = files.lines, files.sources, place.server
    transfers = sum(record["written"] for record in records)
    if server:
        server.require_room(transfers * BYTES_A_TRANSFER)
    parties.settle_parties(lines, db)
    valued = {"base_currency": base or None} if base is not None else {}
    is_bulk = bulk.can_bulk_import(server, db, transfers)
    if server and is_bulk:
        kept = db.read("ledger/workspace")[0]["properties"] if db else {"format": FORMAT}
        # The importer writes all or nothing, so a load that is killed after it need only be reconciled.
        imported = [("Import", own | {"all_written": not own["already_there"]}) for own in records]
        nodes = [("Workspace", kept | valued | {"revision": uuid4().hex}), *imported]
        with step("Preparing the import"):
            arguments = bulk.stage_files(server, lines, sources, nodes)
        with step("Importing"):
            server.bulk_import(arguments)
    db = place.db
    with changing_ledger(db):
        if not is_bulk:
            db.write("ledger/update_workspace", properties=valued)
            for record in records:
                save_import(db, record["id"], **record)
            writer.write_batches(lines, sources, db)
        writer.hold_known(lines, sources, db)


def _record(source: Source, own: Tally, options: LoadOptions, settings: Settings) -> Import:
    table = source.table
    columns = [
        f"{name}={table.columns[place]}" for name, place in source.reading.columns.items() if not table.own_fields
    ]
    return (
        context.new_record(source.number, TRANSFERS, table.name, table.sha256)
        | own.counts
        | {
            "part": table.part or None,
            "format": _format(source),
            "fingerprint": source.fingerprint or None,
            "columns": columns or [table.format],
            "timezone": settings.timezone,
            "manner": _manner(options, settings),
            "first": own.first,
            "last": own.last,
            "sighted": own.sighted or None,
            "conflicts": own.causes.get(CONFLICT, 0),
        }
        | ({"rates": source.rates} if source.rates else {})
    )


def _format(source: Source) -> str:
    kind = "statement" if source.reading.is_statement else source.reading.layout
    return f"{source.table.format}: {kind}" if kind else source.table.format


def _outcome(source: Source, own: Tally, stored: Totals | None) -> dict[str, Any]:
    table = source.table
    return {
        "id": None if stored is None else source.number,
        "kind": TRANSFERS,
        "file": table.name,
        "format": _format(source),
        **own.counts,
        "causes": own.causes,
        "totals": totals_table(own, stored),
        "rates": source.rates,
        "notes": table.notes,
        "sha256": table.sha256,
    }


def _frame(rows: list[dict[str, Any]], notes: list[str], columns: list[str]) -> pd.DataFrame:
    """What is said of the load as a whole goes with its last file."""
    empty: dict[str, Any] = {"causes": {}, "totals": [], "rates": [], "notes": []}
    rows = [dict.fromkeys(columns) | empty | row for row in rows]
    for row in rows[-1:]:
        row["notes"] = [*row["notes"], *notes]
    return pd.DataFrame(rows, columns=columns, dtype=object).infer_objects()
