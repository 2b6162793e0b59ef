"""Keeping the Customer nodes in step with what the loaded files say of the accounts."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from moneytrail.customers.names import Texts
from moneytrail.customers.profiles import particulars
from moneytrail.customers.reading import (
    PARTICULARS,
    SEARCHED,
    customer_imports,
    customers_basis,
    read_properties,
    search_text,
)
from moneytrail.database import Database
from moneytrail.ledger.extent import read_extent
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted, few
from moneytrail.runtime.threads import side_by_side

_BATCH = 2_000


def refresh(db: Database, notices: Notices = SILENT) -> None:
    """Write what has changed, and note each change in the customer's history. Repeating it changes nothing.

    A customer who is left without accounts is kept, unless an unload took back all that was ever said of them.
    """
    records = customer_imports(db)
    state = db.read("ledger/workspace")[0]["properties"]
    before = json.loads(state.get("customers_files", "{}"))
    if not records and not before:
        return
    currency = read_extent(db).base_currency or ""
    files = {str(record.id): [record.file, record.loaded_at, record.status] for record in records}
    basis = customers_basis(db, records, currency)
    if state.get("customers_basis") != basis:
        loaded = [file[0] for number, file in files.items() if before.get(number) != file]
        unloaded = [file[0] for number, file in before.items() if number not in files]
        source = f"unloading {few(unloaded)}" if unloaded else few(loaded) or "the ledger"
        with notices.step("Updating the customers"):
            _store(db, _customers(read_properties(db), currency, notices), source, not loaded, notices)
    db.write("ledger/update_workspace", properties={"customers_basis": basis, "customers_files": json.dumps(files)})


def _customers(properties: pd.DataFrame, currency: str, notices: Notices) -> pd.DataFrame:
    """By customer: the particulars as text, `accounts` as a list, and a `digest` of both."""
    properties = properties.set_index("id").sort_index()
    known = particulars(properties, currency, notices)
    known = known[known.customer.notna() | properties.in_file]
    own = known.index.to_series().astype("str")
    known["customer"] = known.customer.fillna(own.mask(own.isin(known.customer.dropna()), "account " + own))
    by_customer = known.groupby("customer")
    table = pd.DataFrame({"opening_date": by_customer.opening_date.min().dt.strftime("%Y-%m-%d")})
    declared = by_customer.expected_monthly_turnover.max().round(2)
    table["expected_monthly_turnover"] = declared.astype("str").str.removesuffix(".0")
    known["date_of_birth"] = known.date_of_birth.dt.strftime("%Y-%m-%d")
    for name in set(PARTICULARS) - set(table):
        table[name] = _distinct(known[name].astype("str").set_axis(known.customer), "; ")
    table = table[list(PARTICULARS)].astype("str")
    table["accounts"] = _distinct(own.set_axis(known.customer), "\0")
    table["digest"] = pd.util.hash_pandas_object(table.fillna(""), categorize=False).astype("int64")
    return table


def _distinct(values: Texts, between: str) -> Texts:
    """By customer, their different values as one text."""
    rows = values.dropna().rename("value").rename_axis("customer").reset_index().drop_duplicates()
    several = rows.customer.duplicated(keep=False)
    joined: dict[str, str] = {}
    for customer, value in sorted(zip(rows.customer[several], rows.value[several], strict=True)):
        joined[customer] = joined[customer] + between + value if customer in joined else value
    single: Texts = rows[~several].set_index("customer").value
    return pd.concat([single, pd.Series(joined, dtype="str")])


def _store(db: Database, table: pd.DataFrame, source: str, is_unload: bool, notices: Notices) -> None:
    [found] = db.read("customers/digests")
    stored = pd.Series(found["digests"], pd.Index(found["ids"], dtype="str"), "Int64")
    changed = table[stored.reindex(table.index).ne(table.digest).fillna(True).to_numpy(bool)]
    facts = {"at": datetime.now(UTC), "source": source}

    def save(start: int) -> int:
        customers = list(_nodes(changed.iloc[start : start + _BATCH]))
        return int(db.write("customers/save", customers=customers, particulars=[*PARTICULARS], **facts)[0]["altered"])

    altered = sum(side_by_side(save, range(0, len(changed), _BATCH)))
    gone = stored.index[~stored.index.isin(table.index)].tolist()
    for start in range(0, len(gone), _BATCH):
        db.write("customers/part_with", ids=gone[start : start + _BATCH], is_unload=is_unload, **facts)
    if altered:
        notices.note(
            f"The particulars or accounts of {counted(altered, 'customer')} changed. `show` gives each one's history."
        )


def _nodes(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    table = table.assign(**{f"{name}_text": search_text(name, table[name]) for name in SEARCHED}, id=table.index)
    for row in table.to_dict("records"):
        node = {str(name): value for name, value in row.items() if isinstance(value, str | int)}
        yield node | {"accounts": str(node["accounts"]).split("\0")}
