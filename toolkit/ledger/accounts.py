"""Reading stored accounts."""

from collections.abc import Iterable

from moneytrail.database import Database
from moneytrail.database.connection import native
from moneytrail.ledger.identifiers import identify
from moneytrail.model.accounts import Account


def accounts_named(db: Database, ids: Iterable[str]) -> dict[str, Account]:
    """Those that the ledger holds, by id."""
    rows = db.read("ledger/accounts_by_id", ids=sorted(set(ids)))
    found = (Account.from_record({name: native(value) for name, value in row["account"]}) for row in rows)
    return {account.id: account for account in found}


def find_account(db: Database, typed: str) -> Account | None:
    """By its id as people type it."""
    found = accounts_named(db, account_ids(typed))
    return next((found[id] for id in account_ids(typed) if id in found), None)


def account_ids(typed: str) -> list[str]:
    """The ids that a typed one may stand for, the likeliest first: an IBAN has spaces, and an address mixed case."""
    text = typed.strip()
    return list(dict.fromkeys([typed, text, identify(text).id, text.lower() if text[:2].lower() == "0x" else text]))
