"""Storing what is said about accounts rather than transfers: accounts files, aliases and pseudo-accounts."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger import imports
from moneytrail.ledger.identifiers import OBVIOUS_PSEUDO, identify
from moneytrail.ledger.imports import (
    ACCOUNTS,
    ALIASES,
    COMPLETE,
    LOADING,
    Import,
    changing_ledger,
    read_imports,
    save_import,
)
from moneytrail.loaders.accounts import accounts_file as accounts
from moneytrail.loaders.accounts import aliases
from moneytrail.loaders.errors import LoadError
from moneytrail.runtime.progress import step

Outcome = dict[str, Any]  # a row of what `load` returns


def store_aliases(db: Database, pairs: pd.DataFrame) -> Outcome:
    records = read_imports(db)
    before, after = aliases.resolve(records), aliases.resolve(records, pairs)
    earlier = _same_file(records, ALIASES, pairs.attrs["sha256"])
    known = int(pairs["alias"].isin(before).sum())
    record = _record(records, earlier, ALIASES, pairs.attrs["name"], pairs.attrs["sha256"], len(pairs), known)
    if not earlier or earlier["status"] != COMPLETE:
        with changing_ledger(db), step("Joining aliases"):
            save_import(db, record["id"], **record, aliases=pairs["alias"].tolist(), accounts=pairs["account"].tolist())
            aliases.move_transfers(db, after, pairs["alias"])
            save_import(db, record["id"], status=COMPLETE)
    return record


def store_accounts(db: Database, file: accounts.AccountsFile) -> Outcome:
    records = read_imports(db)
    earlier = _same_file(records, ACCOUNTS, file.sha256)
    is_whole = bool(earlier and earlier["status"] == COMPLETE)
    with step("Describing accounts"):
        changes = accounts.find_changes(db, file, aliases.resolve(records))
        rows = len(file.numbers)
        record = _record(records, earlier, ACCOUNTS, file.name, file.sha256, rows, rows - len(changes.changed))
        if changes.changed or not is_whole:
            with changing_ledger(db):
                undo = {"properties": list(file.facts.columns), "before": accounts.undo_record(changes, earlier)}
                save_import(db, record["id"], **record, **undo)
                accounts.write_accounts(db, record["id"], changes, everything=not is_whole)
                described = db.read("loaders/accounts_of_import", number=record["id"])[0]["ids"]
                if missing := set(changes.changed) - set(described):
                    raise LoadError(f"The reconciliation failed: {len(missing):,} accounts of {file.name} are missing.")
                save_import(db, record["id"], status=COMPLETE)
    notes = [*file.notes, f"Properties: {', '.join(file.facts.columns) or 'none'}."]
    if (
        any(other["kind"] == imports.TRANSFERS for other in records)
        and not earlier
        and changes.in_ledger < len(changes.facts) / 2
    ):
        notes.append(
            f"Warning: only {changes.in_ledger:,} of these {len(changes.facts):,} accounts have transfers. "
            "Are the ids written as in the ledger?"
        )
    return record | {"notes": notes}


def mark_pseudo_accounts(db: Database, named: Iterable[str]) -> list[str]:
    """Make the stored accounts agree with the setting `pseudo_accounts`. Gives the names that are no account's."""
    [workspace] = db.read("ledger/workspace")
    wanted, marked = (
        sorted({identify(name.strip()).id for name in named}),
        workspace["properties"].get("pseudo_accounts", []),
    )
    if not wanted and not marked:
        return []
    [found] = db.read("loaders/pseudo_marks", named=wanted, before=marked, obvious=OBVIOUS_PSEUDO)
    if found["to_mark"] or found["to_clear"] or wanted != marked:
        with changing_ledger(db):
            db.write("loaders/set_pseudo", mark=found["to_mark"], clear=found["to_clear"], named=wanted)
    return sorted(set(wanted) - set(found["existing"]))


def new_record(number: int, kind: str, name: str, sha256: str) -> Import:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    name = name.encode(errors="replace").decode()  # a file's name need not be valid text
    return {"id": number, "kind": kind, "file": name, "sha256": sha256, "status": LOADING, "loaded_at": now}


def next_number(records: list[Import]) -> int:
    return max((int(record["id"]) for record in records), default=0) + 1


def _same_file(records: list[Import], kind: str, sha256: str) -> Import | None:
    return next((record for record in records if (record["kind"], record["sha256"]) == (kind, sha256)), None)


def _record(
    records: list[Import], earlier: Import | None, kind: str, name: str, sha256: str, rows: int, known: int
) -> Import:
    counts = {"rows": rows, "written": rows - known, "already_there": known, "rejected": 0}
    return new_record(earlier["id"] if earlier else next_number(records), kind, name, sha256) | counts
