"""Taking an import back. A transfer goes only with the last import that holds it."""

from pathlib import Path

from moneytrail.database import Database
from moneytrail.ledger.imports import (
    ACCOUNTS,
    ALIASES,
    REMOVING,
    Import,
    as_properties,
    changing_ledger,
    holdings,
    read_imports,
    save_import,
)
from moneytrail.loaders.accounts import accounts_file as accounts
from moneytrail.loaders.accounts import aliases
from moneytrail.loaders.errors import LoadError
from moneytrail.runtime.progress import step


def find_import(db: Database, which: int | str | Path) -> Import:
    """The import with this number, or of the file with this name."""
    records, text = read_imports(db), str(which)
    found = (
        [record for record in records if text == str(record["id"])]
        or [record for record in records if text == record["file"]]
        or [record for record in records if Path(text).name == Path(record["file"]).name]
    )
    if len(found) != 1:
        problem = (
            f"{text} was imported as {' and '.join(str(r['id']) for r in found)}"
            if found
            else f"There is no import {text}"
        )
        raise LoadError(f"{problem}. Give one of the ids that `moneytrail imports` lists.")
    return found[0]


def unload(db: Database, record: Import) -> dict[str, int]:
    """Gives the numbers of transfers removed, transfers that stay for other imports, and accounts removed."""
    others = [other for other in read_imports(db) if other["id"] != record["id"]]
    for later in others if record["kind"] == ACCOUNTS else ():
        if later["id"] > record["id"] and set(later.get("properties", [])) & set(record.get("properties", [])):
            raise LoadError(
                f"Import {later['id']} ({later['file']}) has since set the same properties. Take that back first."
            )
    [before] = db.read("ledger/extent")
    with changing_ledger(db), step(f"Taking back {record['file']}"):
        save_import(db, record["id"], status=REMOVING, all_written=False)
        if record["kind"] == ACCOUNTS:
            accounts.take_back(db, record)
        elif record["kind"] == ALIASES:
            joined = aliases.resolve([*others, record])
            aliases.move_transfers(
                db, aliases.resolve(others), (joined.get(alias, alias) for alias in record["aliases"])
            )
        elif record.get("first") is not None:
            db.auto("loaders/release_transfers", number=record["id"], start=record["first"], end=record["last"] + 1)
            _count_again(db, [other for other in others if _overlap(record, other)])
        db.auto("loaders/remove_unused_accounts")
        db.write("loaders/remove_import", number=record["id"])
    [after] = db.read("ledger/extent")
    removed = before["transfers"] - after["transfers"]
    kept = max(sum(record.get("database_transfers", [])) - removed, 0) if record["status"] != REMOVING else 0
    return {
        "transfers_removed": removed,
        "transfers_kept": kept,
        "accounts_removed": max(before["accounts"] - after["accounts"], 0),
    }


def _overlap(one: Import, other: Import) -> bool:
    return "first" in other and one["first"] <= other["last"] and other["first"] <= one["last"]


def _count_again(db: Database, records: list[Import]) -> None:
    """Transfers that stay now count for the next import that holds them."""
    owned = holdings(db, records).owned
    for record in records:
        save_import(db, record["id"], **as_properties(owned[record["id"]], "own_", record.get("currencies", [])))
