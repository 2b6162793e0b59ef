"""Reading stored accounts."""

from collections.abc import Iterable

from moneytrail.database import Database
from moneytrail.database.connection import native
from moneytrail.ledger.identifiers import candidate_ids, current_ids
from moneytrail.model.accounts import Account


def accounts_named(db: Database, ids: Iterable[str]) -> dict[str, Account]:
    """Those that the ledger holds, by the id asked. That may be one which the account had before."""
    wanted = set(ids)
    found = _by_id(db, wanted)
    moved = current_ids(db, missing) if (missing := wanted - found.keys()) else {}
    now = _by_id(db, moved.values()) if moved else {}
    return found | {former: now[id] for former, id in moved.items() if id in now}


def find_account(db: Database, typed: str) -> Account | None:
    """By its id as people type it."""
    ids = candidate_ids(typed)
    found = _by_id(db, ids) or accounts_named(db, ids)
    return next((found[id] for id in ids if id in found), None)


def _by_id(db: Database, ids: Iterable[str]) -> dict[str, Account]:
    rows = db.read("ledger/accounts_by_id", ids=sorted(set(ids)))
    found = (Account.from_record({name: native(value) for name, value in row["account"]}) for row in rows)
    return {account.id: account for account in found}
