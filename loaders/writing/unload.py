"""Taking an import back. A transfer goes only with the last import that holds it."""

from dataclasses import dataclass, replace
from pathlib import Path

from moneytrail.database import Database
from moneytrail.errors import ConflictError, NotFoundError
from moneytrail.ledger.imports import (
    ACCOUNTS,
    ALIASES,
    REMOVING,
    Import,
    holdings,
    save_import,
    stored_imports,
)
from moneytrail.ledger.revisions import changing_ledger
from moneytrail.loaders.accounts import accounts_file, aliases
from moneytrail.loaders.accounts.spellings import Spellings, store_spellings, stored_spellings, with_spellings
from moneytrail.loaders.writing import side_files
from moneytrail.runtime.notices import Notices


@dataclass(frozen=True)
class Unloaded:
    id: int
    file: str
    transfers_removed: int
    transfers_kept: int  # for other imports
    accounts_removed: int


def take_back(db: Database, folder: Path, which: int | str | Path, notices: Notices) -> Unloaded:
    """Remove the import with this number, or of the file with this name. The caller holds the workspace's lock."""
    records = stored_imports(db)
    record = _find(records, str(which))
    others = [other for other in records if other.id != record.id]
    for later in others:
        if later.id > record.id and set(later.properties) & set(record.properties):
            raise ConflictError(
                f"Import {later.id} ({later.file}) has since set the same properties. Take that back first."
            )
    [before] = db.read("ledger/extent")
    with changing_ledger(db), notices.step(f"Taking back {record.file}"):
        save_import(db, replace(record, status=REMOVING, all_written=False))
        if record.kind == ACCOUNTS:
            accounts_file.take_back(db, record)
        elif record.kind == ALIASES:
            implied = stored_spellings(db)
            joined, rest = (with_spellings(aliases.resolve(files), implied) for files in (records, others))
            aliases.move_transfers(db, rest, (joined.get(alias, alias) for alias in record.aliases))
        elif record.span:
            first, last = record.span
            db.auto("loaders/release_transfers", number=record.id, start=first, end=last + 1)
            _count_again(db, [one for one in others if one.span and first <= one.span[1] and one.span[0] <= last])
        if unnamed := set(db.read("loaders/accounts_only_implied")[0]["ids"]):
            implied = stored_spellings(db)
            kept = {id: account for id, account in implied.items() if account not in unnamed}
            store_spellings(db, aliases.resolve(others), Spellings(kept, implied))
        db.auto("loaders/remove_unused_accounts")
        db.write("loaders/remove_import", number=record.id)
    side_files.remove(folder, record)
    [after] = db.read("ledger/extent")
    removed = before["transfers"] - after["transfers"]
    held = 0 if record.status == REMOVING else sum(one.transfers for one in record.database_totals.values())
    return Unloaded(
        record.id, record.file, removed, max(held - removed, 0), max(before["accounts"] - after["accounts"], 0)
    )


def _find(records: list[Import], text: str) -> Import:
    found = (
        [record for record in records if text == str(record.id)]
        or [record for record in records if text == record.file]
        or [record for record in records if Path(text).name == Path(record.file).name]
    )
    if len(found) != 1:
        ids = " and ".join(str(record.id) for record in found)
        problem = f"{text} was imported as {ids}" if found else f"There is no import {text}"
        raise NotFoundError(f"{problem}.", "Give one of the ids that `moneytrail imports` lists.")
    return found[0]


def _count_again(db: Database, records: list[Import]) -> None:
    """Transfers that stay now count for the next import that holds them."""
    owned = holdings(db, [record.span for record in records]).owned
    for record in records:
        save_import(db, replace(record, own_totals=owned[record.id]))
