"""A load from end to end. Nothing is written until every file has been read and checked."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Protocol, TypeVar
from uuid import uuid4

import pandas as pd

from moneytrail.database import Database
from moneytrail.database.server.local import LocalServer
from moneytrail.database.setup import FORMAT
from moneytrail.ledger.by_id import ensure_id_index
from moneytrail.ledger.imports import (
    ACCOUNTS,
    COMPLETE,
    TRANSFERS,
    Import,
    changing_ledger,
    next_id,
    save_import,
    stored_imports,
)
from moneytrail.loaders.accounts import aliases, parties, properties
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.loaders.outcome import Outcome, Preview, outcome_table
from moneytrail.loaders.parsing.base_values import set_values
from moneytrail.loaders.parsing.currencies import UNNAMED
from moneytrail.loaders.parsing.given_rates import choose_base
from moneytrail.loaders.staging import duplicates
from moneytrail.loaders.staging.lines import Source
from moneytrail.loaders.staging.reading import Files, column_readings, first_transfers, read_files
from moneytrail.loaders.staging.rejects import check_rejects
from moneytrail.loaders.staging.sightings import join_sightings
from moneytrail.loaders.staging.stage import Stage, staging
from moneytrail.loaders.writing import bulk, side_files, writer
from moneytrail.loaders.writing.reconcile import reconcile, tally
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.settings import Settings

BYTES_A_TRANSFER = 350  # on disk, with its index and while it is being imported
AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)


class Session(Protocol):
    """What a load needs of a workspace."""

    folder: Path

    @property
    def server(self) -> LocalServer | None: ...

    @property
    def db(self) -> Database: ...


def preview(
    db: Database | None, inputs: Sequence[Input], options: LoadOptions, settings: Settings, notices: Notices = SILENT
) -> pd.DataFrame:
    """What a load would do. `problem` says why it would stop."""
    with tempfile.TemporaryDirectory(prefix="moneytrail-") as folder, staging(Path(folder)) as stage:
        files, problem = read_files(stage, inputs, options, settings.timezone, notices=notices), None
        try:
            _check(files, options, None)
            with notices.step("Checking transfers"):
                _prepare(files, options, settings, db, None)
        except LoadError as error:
            problem = str(error)
        tally(files.lines, files.sources)
        previews = [
            replace(
                _outcome(Preview.of(source.record, is_stored=False), source),
                columns=column_readings(source),
                sample=first_transfers(stage, source).to_dict("records"),
                problem=problem,
            )
            for source in files.sources
        ]
    if file := files.accounts_file:
        previews.append(Preview(None, ACCOUNTS, file.name, rows=len(file.numbers), notes=file.notes))
    return outcome_table(previews, files.notes, Preview)


def load(
    session: Session,
    inputs: Sequence[Input],
    options: LoadOptions,
    settings: Settings,
    recheck: bool = True,
    notices: Notices = SILENT,
) -> pd.DataFrame:
    """The caller holds the workspace's lock. Without `recheck`, a file that is loaded whole is not read again."""
    db = _existing_database(session)
    whole = {} if recheck or not db else _loaded_whole(db, _options_digest(options, settings))
    with _scratch(session.folder) as stage:
        files = read_files(stage, inputs, options, settings.timezone, whole, notices)
        _check(files, options, session.folder)
        outcomes = [_unread(whole[sha256], name) for sha256, name in {f.sha256: f.name for f in files.unread}.items()]
        outcomes += _load_transfers(session, files, options, settings, notices) if files.sources else []
    if files.alias_file:
        outcomes.append(properties.store_aliases(session.db, files.alias_file, notices))
    if files.accounts_file:
        outcomes.append(properties.store_accounts(session.db, files.accounts_file, notices))
    if unknown := properties.mark_pseudo_accounts(session.db, settings.pseudo_accounts):
        files.notes.append(f"No account has the id of these pseudo-accounts: {', '.join(unknown)}.")
    return outcome_table(outcomes, files.notes)


def _existing_database(session: Session) -> Database | None:
    """A database that does not exist yet is not started just to be found empty."""
    return None if session.server and session.server.is_new else session.db


def _options_digest(options: LoadOptions, settings: Settings) -> str:
    """A digest of all that decides how a file of transfers is read."""
    own = replace(options, map=options.columns, accounts=None, aliases=None, rates=None)
    facts = own, settings.timezone, settings.base_currency, version("moneytrail")
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _loaded_whole(db: Database, options_digest: str) -> dict[str, Import]:
    """By SHA-256, the imports that would come out the same. One of a workbook's sheets may have been taken back."""
    return {
        record.sha256: record
        for record in stored_imports(db)
        if (record.status, record.options_digest) == (COMPLETE, options_digest)
        and not (record.conflicts or record.part)
    }


def _unread(record: Import, name: str) -> Outcome:
    counts = record.rows, 0, record.rows - record.rejected, record.rejected
    return Outcome(record.id, record.kind, name, record.format, *counts, sha256=record.sha256)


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
    records = stored_imports(db) if db else []
    _number_imports(sources, records)
    aliases.apply_to_lines(lines, aliases.resolve(records, files.alias_file))
    base = choose_base(lines.stage, sources, settings.base_currency, _stored_base(db) if db else None)
    join_sightings(lines, db, records)
    if db:
        duplicates.compare_with_stored(lines, sources, db)
    duplicates.compare_with_each_other(lines, len(sources))
    _check(files, options, folder)
    if base is not None:
        set_values(lines, sources, base)
    parties.gather_parties(lines)
    files.notes += filter(None, [parties.overlap_warning(lines)])
    return base


def _stored_base(db: Database) -> str | None:
    [extent] = db.read("ledger/extent")
    return str(extent["base_currency"] or UNNAMED) if extent["transfers"] else None


def _number_imports(sources: Sequence[Source], records: list[Import]) -> None:
    """A file that was loaded before, whole or in part, keeps its import."""
    by_file = {(record.sha256, record.part): record for record in records if record.kind == TRANSFERS}
    number = next_id(records)
    for source in sources:
        source.earlier = earlier = by_file.get((source.table.sha256, source.table.part))
        if earlier and earlier.fingerprint != source.record.fingerprint:
            raise LoadError(
                f"{source.table.name} is already loaded as import {earlier.id}, but was read differently then "
                f"({', '.join(earlier.columns)}; times in {earlier.timezone}). "
                "Loading both would count its payments twice. Give the same options, "
                f"or first take it back with `moneytrail unload {earlier.id}`."
            )
        source.record.id, number = (earlier.id, number) if earlier else (number, number + 1)


def _load_transfers(
    session: Session, files: Files, options: LoadOptions, settings: Settings, notices: Notices
) -> list[Outcome]:
    db, lines = _existing_database(session), files.lines
    if db and duplicates.has_own_ids(lines) and _stored_base(db) is not None:
        ensure_id_index(db)  # a killed load may have stored ids and no index
    with notices.step("Checking transfers"):
        base = _prepare(files, options, settings, db, session.folder)
    tally(lines, files.sources)
    paths = [side_files.write(session.folder, lines.stage, source) for source in files.sources]
    if records := [source.record for source in files.sources if not source.is_stored]:
        for record in records:
            record.options_digest = _options_digest(options, settings)
        _write(session, db, files, records, base, notices)
    if duplicates.has_own_ids(lines):
        ensure_id_index(session.db)
    with notices.step("Reconciling"):
        reconcile(session.db, files.sources)
    return [
        replace(_outcome(Outcome.of(source.record), source), rejects_file=rejects, labels_file=labels)
        for source, (rejects, labels) in zip(files.sources, paths, strict=True)
    ]


def _write(
    session: Session, db: Database | None, files: Files, records: list[Import], base: str | None, notices: Notices
) -> None:
    """Store the imports as unfinished, and then their transfers."""
    lines, sources, server = files.lines, files.sources, session.server
    transfers = sum(record.written for record in records)
    if server:
        server.require_room(transfers * BYTES_A_TRANSFER)
    parties.settle_parties(lines, db)
    valued = {"base_currency": base or None} if base is not None else {}
    is_bulk = bulk.can_bulk_import(server, db, transfers)
    if server and is_bulk:
        kept = db.read("ledger/workspace")[0]["properties"] if db else {"format": FORMAT}
        # The importer writes all or nothing, so a load that is killed after it need only be reconciled.
        imported = [("Import", replace(own, all_written=not own.already_there).recorded()) for own in records]
        nodes = [("Workspace", kept | valued | {"revision": uuid4().hex}), *imported]
        with notices.step("Preparing the import"):
            arguments = bulk.stage_files(server, lines, sources, nodes)
        with notices.step("Importing"):
            server.bulk_import(arguments)
    db = session.db
    with changing_ledger(db):
        if not is_bulk:
            db.write("ledger/update_workspace", properties=valued)
            for record in records:
                save_import(db, record)
            writer.write_batches(lines, sources, db, notices)
        writer.hold_known(lines, sources, db, notices)


def _outcome(outcome: AnyOutcome, source: Source) -> AnyOutcome:
    return replace(outcome, causes=source.causes, notes=source.table.notes)
