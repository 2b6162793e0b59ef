"""Storing what is said about accounts rather than transfers: accounts files, aliases and pseudo-accounts."""

from collections.abc import Iterable
from dataclasses import replace

from moneytrail.database import Database
from moneytrail.ledger.identifiers import OBVIOUS_PSEUDO, identify
from moneytrail.ledger.imports import (
    ACCOUNTS,
    ALIASES,
    COMPLETE,
    TRANSFERS,
    Import,
    next_id,
    save_import,
    stored_imports,
)
from moneytrail.ledger.revisions import Addition, changing_ledger
from moneytrail.loaders.accounts import accounts_file, aliases
from moneytrail.loaders.accounts.accounts_file import AccountsFile
from moneytrail.loaders.accounts.aliases import AliasFile
from moneytrail.loaders.accounts.spellings import stored_spellings, with_spellings
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.outcome import Outcome
from moneytrail.runtime.notices import Notices


def store_aliases(db: Database, file: AliasFile, notices: Notices) -> Outcome:
    records = stored_imports(db)
    before, after = aliases.resolve(records), aliases.resolve(records, file)
    earlier = _same_file(records, ALIASES, file.sha256)
    known = sum(alias in before for alias in file.aliases)
    record = _record(earlier.id if earlier else next_id(records), ALIASES, file, len(file.aliases), known)
    record.aliases, record.accounts = file.aliases, file.accounts
    if not earlier or earlier.status != COMPLETE:
        with changing_ledger(db), notices.step("Joining aliases"):
            save_import(db, record)
            implied = stored_spellings(db)
            overruled = {id: implied.pop(id) for id in file.aliases if id in implied}
            aliases.move_transfers(db, with_spellings(after, implied), [*file.aliases, *overruled.values()])
            db.auto("loaders/set_former_ids", changes=[[*pair, False] for pair in overruled.items()])
            save_import(db, replace(record, status=COMPLETE))
    return Outcome.of(record)


def store_accounts(db: Database, file: AccountsFile, notices: Notices) -> Outcome:
    records = stored_imports(db)
    earlier = _same_file(records, ACCOUNTS, file.sha256)
    is_whole = bool(earlier and earlier.status == COMPLETE)
    with notices.step("Describing accounts"):
        changes = accounts_file.find_changes(db, file, with_spellings(aliases.resolve(records), stored_spellings(db)))
        rows = len(file.numbers)
        record = _record(earlier.id if earlier else next_id(records), ACCOUNTS, file, rows, rows - len(changes.changed))
        if changes.changed or not is_whole:
            with changing_ledger(db, Addition(describes=True)):
                record.properties, record.before = list(file.facts.columns), accounts_file.undo_record(changes, earlier)
                save_import(db, record)
                accounts_file.write_accounts(db, record.id, changes, everything=not is_whole)
                described = db.read("loaders/accounts_of_import", number=record.id)[0]["ids"]
                if missing := set(changes.changed) - set(described):
                    raise LoadError(f"The reconciliation failed: {len(missing):,} accounts of {file.name} are missing.")
                save_import(db, replace(record, status=COMPLETE))
    outcome = replace(Outcome.of(record), notes=list(file.notes))
    if any(other.kind == TRANSFERS for other in records) and not earlier and changes.in_ledger < len(changes.facts) / 2:
        outcome.notes.append(
            f"Warning: only {changes.in_ledger:,} of these {len(changes.facts):,} accounts have transfers. "
            "Are the ids written as in the ledger?"
        )
    return outcome


def mark_pseudo_accounts(db: Database, named: Iterable[str]) -> list[str]:
    """Make the stored accounts agree with the setting `pseudo_accounts`. Gives the names that are no account's."""
    [workspace] = db.read("ledger/workspace")
    wanted = sorted({identify(name.strip()).id for name in named})
    marked = workspace["properties"].get("pseudo_accounts", [])
    if not wanted and not marked:
        return []
    [found] = db.read("loaders/pseudo_marks", named=wanted, before=marked, obvious=OBVIOUS_PSEUDO)
    if found["to_mark"] or found["to_clear"] or wanted != marked:
        with changing_ledger(db):
            db.write("loaders/set_pseudo", mark=found["to_mark"], clear=found["to_clear"], named=wanted)
    return sorted(set(wanted) - set(found["existing"]))


def _same_file(records: list[Import], kind: str, sha256: str) -> Import | None:
    return next((record for record in records if (record.kind, record.sha256) == (kind, sha256)), None)


def _record(number: int, kind: str, file: AccountsFile | AliasFile, rows: int, known: int) -> Import:
    return Import(number, kind, file.name, file.sha256, rows=rows, written=rows - known, already_there=known)
