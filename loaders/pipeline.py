"""A load from end to end. Nothing is written until every file has been read and checked."""

import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

import pandas as pd

from moneytrail.database import Database
from moneytrail.database.setup import FORMAT
from moneytrail.errors import Advised
from moneytrail.ledger.by_id import ensure_id_index
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.imports import (
    ACCOUNTS,
    COMPLETE,
    TRANSFERS,
    Import,
    next_id,
    save_import,
    stored_imports,
)
from moneytrail.ledger.revisions import Addition, changing_ledger, joined
from moneytrail.loaders.accounts import aliases, parties, properties
from moneytrail.loaders.accounts.spellings import Spellings, find_spellings, store_spellings, with_spellings
from moneytrail.loaders.errors import LoadError, UnclearError
from moneytrail.loaders.mapping.saved_layouts import layout_path, save_layout, saved_layouts
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.loaders.outcome import Outcome, Preview, outcome_table
from moneytrail.loaders.parsing.base_values import choose_base, set_values
from moneytrail.loaders.parsing.currencies import UNNAMED
from moneytrail.loaders.staging import duplicates
from moneytrail.loaders.staging.lines import Source
from moneytrail.loaders.staging.overlaps import settle_overlaps
from moneytrail.loaders.staging.reading import Files, column_readings, first_transfers, read_files
from moneytrail.loaders.staging.rejects import check_rejects
from moneytrail.loaders.staging.sightings import join_sightings
from moneytrail.loaders.staging.stage import Stage, staging
from moneytrail.loaders.staging.stored import read_stored
from moneytrail.loaders.writing import bulk, side_files, writer
from moneytrail.loaders.writing.reconcile import reconcile, tally
from moneytrail.runtime.notices import Notices
from moneytrail.session import Session
from moneytrail.settings import Settings

BYTES_A_TRANSFER = 350  # on disk, with its index and while it is being imported
_TO_SAVE = "; --save-layout NAME keeps them for later files."
AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)


@dataclass
class Plan:
    """What a load will change, besides writing its new lines."""

    records: list[Import]  # as stored
    base: str | None = None  # the base currency
    aliases: dict[str, str] = field(default_factory=dict)  # the user's
    spellings: Spellings = field(default_factory=Spellings)
    replaced: list[duplicates.Replaced] = field(default_factory=list)


def preview(
    db: Database | None,
    inputs: Sequence[Input],
    options: LoadOptions,
    settings: Settings,
    notices: Notices,
    workspace: Path | None = None,
) -> pd.DataFrame:
    """What a load would do. `problem` says why it would stop. The `workspace` has the saved layouts."""

    def attempt(options: LoadOptions) -> pd.DataFrame:
        with tempfile.TemporaryDirectory(prefix="moneytrail-") as folder, staging(Path(folder)) as stage:
            layouts, problem = saved_layouts(workspace, options), None
            files = read_files(stage, inputs, options, settings.timezone, (), notices, layouts)
            try:
                plan_load(db, files, options, settings, None, notices)
                _save_layout(workspace, files, options)
            except LoadError as error:
                if isinstance(error, UnclearError) and options.ask:
                    raise
                problem = error
            tally(files.lines, files.sources)
            previews = [
                replace(
                    _outcome(Preview.of(source.record, is_stored=False), source),
                    columns=column_readings(source),
                    sample=first_transfers(stage, source).to_dict("records"),
                    problem=str(problem) if problem else None,
                    cause=problem.cause if problem else None,
                )
                for source in files.sources
            ]
        if file := files.accounts_file:
            previews.append(Preview(None, ACCOUNTS, file.name, rows=len(file.numbers), notes=file.notes))
        return outcome_table(previews, files.notes, Preview)

    return _asking(attempt, options)


def load(
    session: Session, inputs: Sequence[Input], options: LoadOptions, settings: Settings, recheck: bool, notices: Notices
) -> pd.DataFrame:
    """The caller holds the workspace's lock. Without `recheck`, a file that is loaded whole is not read again."""
    db, digest = _existing_database(session), _options_digest(options, settings)
    whole = {} if recheck or options.save_layout or not db else _loaded_whole(db, digest)

    def attempt(options: LoadOptions) -> pd.DataFrame:
        with _scratch(session.folder) as stage:
            files = read_files(
                stage, inputs, options, settings.timezone, whole, notices, saved_layouts(session.folder, options)
            )
            for source in files.sources:
                source.record.options_digest = digest
            outcomes = [_unread(whole[sha], name) for sha, name in {f.sha256: f.name for f in files.unread}.items()]
            outcomes += _load_transfers(session, files, options, settings) if files.sources else []
        if files.alias_file:
            outcomes.append(properties.store_aliases(session.db, files.alias_file, session.notices))
        if files.accounts_file:
            outcomes.append(properties.store_accounts(session.db, files.accounts_file, session.notices))
        if unknown := properties.mark_pseudo_accounts(session.db, settings.pseudo_accounts):
            files.notes.append(f"No account has the id of these pseudo-accounts: {', '.join(unknown)}.")
        return outcome_table(outcomes, files.notes)

    return _asking(attempt, options)


def _asking(attempt: Callable[[LoadOptions], pd.DataFrame], options: LoadOptions) -> pd.DataFrame:
    """Put what is unclear to the user, if there is one, and begin again with the answer. Nothing is written by then."""
    asked = set()
    while True:
        try:
            return attempt(options)
        except UnclearError as question:
            choice = options.ask(question) if options.ask and str(question) not in asked else None
            if choice is None:
                raise
            asked.add(str(question))
            options = options.answered(question, choice)


def _save_layout(workspace: Path | None, files: Files, options: LoadOptions) -> None:
    if options.save_layout is not None and workspace:
        path = layout_path(workspace, options.save_layout, [source.table for source in files.sources])
        source = next(source for source in files.sources if not source.table.own_fields)
        save_layout(path, source.table, source.reading)
        files.notes.append(f"Saved the layout as {path}. Tables with this header are now read with it.")


def _existing_database(session: Session) -> Database | None:
    """A database that does not exist yet is not started just to be found empty."""
    return session.db if session.has_database else None


def _options_digest(options: LoadOptions, settings: Settings) -> str:
    """A digest of all that decides how a file of transfers is read."""
    own = replace(options, map=options.columns, accounts=None, aliases=None, rates=None, save_layout=None)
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
            raise LoadError(error.cause, f"{error.advice} The first rejected rows are in {path}.") from None


def plan_load(
    db: Database | None, files: Files, options: LoadOptions, settings: Settings, folder: Path | None, notices: Notices
) -> Plan:
    """Settle what each line is, against the other lines and the stored ledger."""
    lines, sources = files.lines, files.sources
    _check(files, options, folder)
    plan = Plan(stored_imports(db) if db else [])
    with notices.step("Checking transfers"):
        _number_imports(sources, plan.records)
        plan.aliases = aliases.resolve(plan.records, files.alias_file)
        plan.spellings = _spellings(files, plan.records, db)
        aliases.apply_to_lines(lines, with_spellings(plan.aliases, plan.spellings.now))
        plan.base = choose_base(lines.stage, sources, settings.base_currency, _stored_base(db) if db else None)
        read_stored(lines, sources, plan.records, db, settings.timezone)
        settle_overlaps(lines, sources, settings.timezone)
        join_sightings(lines, sources)
        duplicates.tell_ids_apart(lines, sources)
        plan.replaced = duplicates.replace_batch_totals(lines, sources)
        duplicates.mark_known(lines, len(sources))
        for source in sources:
            if source.earlier and source.is_reread and not _is_all_stored(lines.stage, source, source.earlier):
                raise _read_differently(source, source.earlier)
        _check(files, options, folder)
        if plan.base is not None:
            set_values(lines, sources, plan.base, check="rates" not in options.accept)
        parties.gather_parties(lines)
        files.notes += plan.spellings.notes
        # In one day's file few accounts both pay and are paid, so only a new mapping is doubted.
        is_new = any(all(source.record.columns != record.columns for record in plan.records) for source in sources)
        if is_new and (warning := parties.overlap_warning(lines)):
            files.notes.append(warning)
    if flags := " ".join(dict.fromkeys(choice.flags for _, choice in options.answers)):
        can_save = not (options.save_layout or "--accept" in flags or all(one.table.own_fields for one in sources))
        files.notes.append(Advised("Read as you answered.", f"As options, that is {flags}{_TO_SAVE * can_save}"))
    return plan


def _spellings(files: Files, records: list[Import], db: Database | None) -> Spellings:
    """Looking costs a pass over the accounts, so it is done only where some file has named banks."""
    mentioned = " UNION ".join(
        f"SELECT {side} AS id, {side}_bank AS bank FROM accepted" for side in ("sender", "receiver")
    )
    is_joined = " OR ".join(f"({side}_bank NOT NULL AND contains({side}, '/'))" for side in ("sender", "receiver"))
    has_banks = f"SELECT 1 FROM accepted WHERE {is_joined} LIMIT 1"
    had_banks = any("_bank=" in column or "=" not in column for record in records for column in record.columns)
    if not (had_banks or files.lines.stage.value(has_banks)):
        return Spellings()
    return find_spellings(files.lines.stage, mentioned, db, aliases.named(records, files.alias_file))


def _stored_base(db: Database) -> str | None:
    extent = read_extent(db)
    return (extent.base_currency or UNNAMED) if extent.transfers else None


def _number_imports(sources: Sequence[Source], records: list[Import]) -> None:
    """A file that was loaded before, whole or in part, keeps its import."""
    by_file = {(record.sha256, record.part): record for record in records if record.kind == TRANSFERS}
    number = next_id(records)
    for source in sources:
        source.earlier = earlier = by_file.get((source.table.sha256, source.table.part))
        source.record.id, number = (earlier.id, number) if earlier else (number, number + 1)
        if earlier:
            # An older version, which recorded no digest, spelt some accounts differently. Their content will tell.
            if source.is_reread and earlier.options_digest:
                raise _read_differently(source, earlier)
            is_whole = earlier.all_written and bool(earlier.file_totals)
            source.is_stored = is_whole and not (earlier.conflicts or source.is_reread)


def _is_all_stored(stage: Stage, source: Source, earlier: Import) -> bool:
    [(new, rows)] = stage.rows(
        "SELECT count(*) FILTER (NOT known), count(*) FILTER (NOT repeated) FROM fresh WHERE file = $file",
        file=source.file,
    )
    return not new and rows == sum(one.transfers for one in earlier.file_totals.values())


def _read_differently(source: Source, earlier: Import) -> LoadError:
    return LoadError(
        f"{source.table.name} is already loaded as import {earlier.id}, but was read differently then "
        f"({', '.join(earlier.columns)}; times in {earlier.timezone}). Loading both would count its payments twice.",
        f"Give the same options, or first take it back with `moneytrail unload {earlier.id}`.",
    )


def _load_transfers(session: Session, files: Files, options: LoadOptions, settings: Settings) -> list[Outcome]:
    db, lines = _existing_database(session), files.lines
    if db and duplicates.has_own_ids(lines) and _stored_base(db) is not None:
        ensure_id_index(db)  # a killed load may have stored ids and no index
    plan = plan_load(db, files, options, settings, session.folder, session.notices)
    _save_layout(session.folder, files, options)
    tally(lines, files.sources)
    paths = [side_files.write(session.folder, lines.stage, source) for source in files.sources]
    if records := [source.record for source in files.sources if not source.is_stored]:
        _write(session, db, files, records, plan)
    if plan.spellings.now != plan.spellings.before:
        with changing_ledger(session.db):
            store_spellings(session.db, plan.aliases, plan.spellings)
    if duplicates.has_own_ids(lines):
        ensure_id_index(session.db)
    with session.notices.step("Reconciling"):
        reconcile(session.db, files.sources)
    return [
        replace(_outcome(Outcome.of(source.record), source), rejects_file=rejects, labels_file=labels)
        for source, (rejects, labels) in zip(files.sources, paths, strict=True)
    ]


def _write(session: Session, db: Database | None, files: Files, records: list[Import], plan: Plan) -> None:
    """Store the imports as unfinished, and then their transfers."""
    lines, sources, server, notices = files.lines, files.sources, session.server, session.notices
    transfers = sum(record.written for record in records)
    if server:
        server.require_room(transfers * BYTES_A_TRANSFER)
    parties.settle_parties(lines, db)
    valued = {"base_currency": plan.base or None} if plan.base is not None else {}
    is_bulk = bulk.can_bulk_import(server, db, transfers)
    if server and is_bulk:
        kept = db.read("ledger/workspace")[0]["properties"] if db else {"format": FORMAT}
        # The importer writes all or nothing, so a load that is killed after it need only be reconciled.
        imported = [("Import", replace(own, all_written=not own.already_there).recorded()) for own in records]
        nodes = [("Workspace", kept | valued | {"revision": uuid4().hex}), *imported, *bulk.other_nodes(db)]
        with notices.step("Preparing the import"):
            arguments = bulk.stage_files(server, lines, sources, nodes)
        with notices.step("Importing"):
            server.bulk_import(arguments)
    db = session.db
    # A line that was there already may describe accounts whose transfer is stored under another time.
    describes = any(own.already_there for own in records)
    spans = [
        (start, end - 1) for start, end in joined([span for one in sources if not one.is_stored for span in one.spans])
    ]
    with changing_ledger(db, Addition(spans, describes)):
        if not is_bulk:
            db.write("ledger/update_workspace", properties=valued)
            for record in records:
                save_import(db, record)
            writer.write_batches(lines, sources, db, notices)
        writer.hold_known(lines, sources, db, notices)
        others = [record for record in plan.records if record.id not in {own.id for own in records}]
        writer.improve_stored(lines.stage, db, plan.replaced, others)


def _outcome(outcome: AnyOutcome, source: Source) -> AnyOutcome:
    causes: Counter[str] = Counter()
    for rejected in source.rejected:
        causes[rejected.reason] += rejected.rows
    return replace(outcome, causes=dict(causes), rejected_totals=source.rejected, notes=source.table.notes)
