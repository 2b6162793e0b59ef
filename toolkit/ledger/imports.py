"""The register of imports: what each file brought, whether it is whole, and the totals that follow from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.parsing.amounts import DECIMALS, exact
from moneytrail.runtime.threads import side_by_side

Import = dict[str, Any]
COMPLETE, LOADING, REMOVING = "complete", "unfinished", "partly taken back"
TRANSFERS, ACCOUNTS, ALIASES = "transfers", "accounts", "aliases"
LISTED = [
    "id",
    "kind",
    "file",
    "status",
    "loaded_at",
    "rows",
    "written",
    "already_there",
    "rejected",
    "totals",
    "rates",
    "sha256",
]
_SLICES = 8


class Sum(NamedTuple):
    transfers: int = 0
    units: int = 0  # of 10 ** -DECIMALS

    def plus(self, other: "Sum") -> "Sum":
        return Sum(self.transfers + other.transfers, self.units + other.units)


Totals = dict[str, Sum]  # by currency


class Holdings(NamedTuple):
    held: dict[int, Totals]  # by import
    owned: dict[int, Totals]  # each transfer counted once, for the first import that holds it


def read_imports(db: Database) -> list[Import]:
    return [row["import"] for row in db.read("ledger/imports")]


def save_import(db: Database, number: int, **properties: Any) -> None:
    db.write("ledger/save_import", id=number, properties=properties)


@contextmanager
def changing_ledger(db: Database) -> Iterator[None]:
    """Whatever was derived from the ledger before this block, or while it ran, is out of date."""
    new_revision(db)
    yield
    new_revision(db)


def new_revision(db: Database) -> None:
    db.write("ledger/update_workspace", properties={"revision": uuid4().hex})


def list_imports(db: Database) -> pd.DataFrame:
    rows = [
        record
        | {
            "loaded_at": pd.Timestamp(record["loaded_at"]),
            "totals": [
                f"{total} {currency}".strip()
                for currency, total in zip(record.get("currencies", []), record.get("database_totals", []), strict=True)
            ],
            "rates": record.get("rates", []),
        }
        for record in read_imports(db)
    ]
    counts = dict.fromkeys(("id", "rows", "written", "already_there", "rejected"), "Int64")
    return pd.DataFrame(rows, columns=LISTED).astype(counts)


def require_whole(db: Database) -> None:
    """Refuse a ledger that holds part of a file, as a killed command leaves it."""
    for record in read_imports(db):
        if record["status"] != COMPLETE:
            finish = "Load that file again to finish it, or take" if record["status"] == LOADING else "Take"
            raise LoadError(
                f"Import {record['id']} ({record['file']}) is {record['status']}, so the ledger holds only part of it. "
                f"{finish} it back with `moneytrail unload {record['id']}`."
            )


def ledger_totals(db: Database) -> pd.DataFrame:
    """The whole ledger's `currency`, `transfers` and exact `total` (a Decimal). The unnamed currency is "".

    They come at once from the reconciled imports. Only if those do not account for every transfer is the ledger read.
    """
    records = read_imports(db)
    parts = [_recorded(record, "own_") for record in records]
    [extent] = db.read("ledger/extent")
    if sum(part.transfers for totals in parts for part in totals.values()) != extent["transfers"]:
        parts = list(holdings(db, [extent] if extent["transfers"] else []).owned.values())
    totals: Totals = defaultdict(Sum)
    for currency, part in (entry for own in parts for entry in own.items()):
        totals[currency] = totals[currency].plus(part)
    rows = [
        (currency, total.transfers, exact(total.units)) for currency, total in sorted(totals.items()) if total.transfers
    ]
    return pd.DataFrame(rows, columns=["currency", "transfers", "total"])


def holdings(db: Database, spans: Iterable[Mapping[str, Any]]) -> Holdings:
    """Count and sum the stored transfers from each span's `first` to its `last` second."""
    merged: list[list[int]] = []
    for first, end in sorted((span["first"], span["last"] + 1) for span in spans if span.get("first") is not None):
        if merged and first <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([first, end])
    pieces = _SLICES if len(merged) == 1 else 1
    slices = [
        pair for first, end in merged for pair in pairwise(np.linspace(first, end, pieces + 1).astype(int).tolist())
    ]
    found = Holdings(defaultdict(lambda: defaultdict(Sum)), defaultdict(lambda: defaultdict(Sum)))
    for rows in side_by_side(lambda part: db.read("ledger/totals", start=part[0], end=part[1]), slices):
        for row in rows:
            part, currency = Sum(row["transfers"], row["whole"] * 10**DECIMALS + row["fraction"]), row["currency"]
            for totals in [found.owned[row["imports"][0]], *(found.held[number] for number in row["imports"])]:
                totals[currency] = totals[currency].plus(part)
    return found


def as_properties(totals: Totals, prefix: str, currencies: list[str]) -> dict[str, list[Any]]:
    """Totals as lists that run parallel to an Import's `currencies`. Sums are text, so that they stay exact."""
    sums = [totals.get(currency, Sum()) for currency in currencies]
    return {
        f"{prefix}transfers": [total.transfers for total in sums],
        f"{prefix}totals": [f"{exact(total.units):f}" for total in sums],
    }


def _recorded(record: Import, prefix: str) -> Totals:
    columns = (record.get(name, []) for name in ("currencies", f"{prefix}transfers", f"{prefix}totals"))
    return {
        currency: Sum(transfers, int(Decimal(total).scaleb(DECIMALS)))
        for currency, transfers, total in zip(*columns, strict=False)
    }
