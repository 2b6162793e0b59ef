"""The particulars and the customers that the database holds."""

import json
import re

import pandas as pd

from moneytrail.customers import contacts
from moneytrail.customers.names import Texts, plain, without_umlauts
from moneytrail.customers.profiles import OF_THE_ACCOUNT, OF_THE_CUSTOMER, filed_particulars
from moneytrail.customers.vocabulary import COLUMNS, columns_of
from moneytrail.database import Database
from moneytrail.database.connection import native
from moneytrail.ledger.accounts import accounts_named, find_account
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.imports import TRANSFERS, Import, stored_imports
from moneytrail.model.accounts import Account
from moneytrail.model.customers import Change, Customer
from moneytrail.runtime.memo import Memo

PARTICULARS = (*OF_THE_CUSTOMER, *OF_THE_ACCOUNT)
SEARCHED = ("address", "phone", "email", "device", "id_number", "beneficial_owner")
ACCOUNTS_A_QUERY = 1_000_000  # the server holds a whole answer in its heap
_LAST_DIGITS = 8  # of a phone number: enough to tell it, and short of any country's code


def read_properties(db: Database) -> pd.DataFrame:
    """`id`, `in_file`, and each property that holds a particular."""
    given = {name for record in stored_imports(db) for name in record.properties}
    stored = sorted({"name", "owner", "residence", *given} - {"country"})  # an account's country is its bank's
    names = [name for particular in COLUMNS for name in columns_of(particular, stored)]
    parts = read_extent(db).accounts // ACCOUNTS_A_QUERY + 1

    def read(part: int) -> pd.DataFrame:
        [found] = db.read("customers/properties", names=names, part=part, parts=parts)
        table = pd.DataFrame(found.pop("values"), columns=names, dtype="str")
        return table.assign(id=pd.array(found["ids"], "str"), in_file=pd.array(found["in_file"], bool))

    return pd.concat(map(read, range(parts)), ignore_index=True)


def read_particulars(db: Database, currency: str, memo: Memo) -> pd.DataFrame:
    """What `profiles_of` takes. The accounts are read only if something new was said of customers."""
    records = customer_imports(db)
    return memo.result(
        "particulars",
        customers_basis(db, records, currency) if records else "",
        lambda: filed_particulars(read_properties(db) if records else None, currency),
    )


def customer_imports(db: Database) -> list[Import]:
    """Those that may describe customers. A format with fields of its own lists no columns, and may have an owner."""

    def may_describe(column: str) -> bool:
        field, sign, _ = column.partition("=")
        return field.endswith(("owner", "residence")) or not sign

    return [one for one in stored_imports(db) if one.kind != TRANSFERS or any(map(may_describe, one.columns))]


def customers_basis(db: Database, records: list[Import], currency: str) -> str:
    """A text that changes whenever what `read_properties` gives does."""
    said = [[one.sha256, one.written, one.file, one.loaded_at, one.status] for one in records if one.kind != TRANSFERS]
    return json.dumps([said, currency, db.read("customers/described")[0]["totals"]])


def find_customer(db: Database, typed: str) -> Customer | None:
    """By the customer's id, as it was typed or in capitals, with or without "customer" before it.

    After that word, an account stands for its holder.
    """
    bare = re.sub(r"(?i)^customer[ :]+", "", typed.strip())
    for row in db.read("customers/customer", ids=[typed, bare, bare.upper()]):
        particulars = {name: row["customer"][name] for name in PARTICULARS if name in row["customer"]}
        history = (Change(native(at), *rest) for at, *rest in row["history"])
        return Customer(row["customer"]["id"], tuple(row["accounts"]), particulars, tuple(history))
    return holder_of(db, bare) if bare != typed.strip() else None


def holder_of(db: Database, typed: str) -> Customer | None:
    """A customer by their id or by one of their accounts. An account that no file describes is its own customer."""
    if customer := find_customer(db, typed):
        return customer
    if (account := find_account(db, typed)) is None or account.pseudo:
        return None
    for row in db.read("customers/owner", account=account.id):
        return find_customer(db, row["id"])
    return Customer(account.id, (account.id,), {"name": account.name} if account.name else {})


def search_text(particular: str, values: Texts) -> Texts:
    """What `accounts_with` looks through."""
    if particular == "phone":
        return values.str.replace(r"[^\d;,]", "", regex=True)
    words = without_umlauts(plain(values))
    other = contacts.address_words(values) if particular == "address" else words.str.replace(" ", "")
    return (" " + words + " " + other + " ").where(values.notna())


def accounts_with(db: Database, text: str, most: int) -> list[tuple[Account, str]]:
    """Customers' accounts by all or part of an address, phone and the like, each with the particular that matched."""
    typed = pd.Series([text], dtype="str")
    words = without_umlauts(plain(typed)).iloc[0].split()
    if len("".join(words)) < 3:
        return []
    # A house number counts only whole.
    address = [f" {word} " if word.isdigit() else word for word in contacts.address_words(typed).iloc[0].split()]
    wanted = {name: words if name == "beneficial_owner" else ["".join(words)] for name in SEARCHED}
    digits = re.sub(r"\D", "", text).lstrip("0") if re.fullmatch(r"[\d\s()+./-]+", text) else ""
    wanted |= {"address": address, "phone": [digits[-_LAST_DIGITS:]] * (len(digits) > 4)}
    rows = db.read("customers/search", wanted=[[name, parts] for name, parts in wanted.items() if parts], most=most)
    accounts = accounts_named(db, (row["account"] for row in rows))
    return [(accounts[row["account"]], row["matched"]) for row in rows]
