"""Reading the ledger from the database into arrays: all of it, or what was added to an earlier reading."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.database import Database
from moneytrail.database.connection import Row
from moneytrail.errors import ConflictError
from moneytrail.ledger.arrays import ACCOUNT_COLUMNS, ROW_ARRAYS, Ledger, account_table, row_order
from moneytrail.ledger.extent import Extent, read_extent
from moneytrail.ledger.revisions import Addition, joined
from moneytrail.model.time_range import TimeRange
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.threads import side_by_side

Room = Callable[[str, int], NDArray[Any]]  # gives an empty array for one of the ROW_ARRAYS, of so many rows


def in_memory(name: str, rows: int) -> NDArray[Any]:
    return np.empty(rows, ROW_ARRAYS[name])


def read_ledger(db: Database, notices: Notices = SILENT, room: Room = in_memory) -> Ledger:
    """Every account and transfer in the database."""
    extent = read_extent(db)
    with notices.step("Reading the accounts"):
        empty = _without_transfers(_accounts(db.read("ledger/accounts")))
    ledger = _filled(empty, _read_parts(db, empty, extent.slices()), extent, notices, room)
    if ledger is None:
        raise ConflictError("Something changed the transfers while the ledger was read. Repeat the command.")
    return ledger


def read_addition(db: Database, earlier: Ledger, added: Addition, notices: Notices, room: Room) -> Ledger | None:
    """The same, but only the stretches of time that were added to are read. None if that does not add up."""
    extent = read_extent(db)
    stretches = [[datetime.fromtimestamp(second, UTC) for second in ends] for ends in joined(added.spans)]
    with notices.step("Reading the accounts"):
        if added.describes:
            accounts = _accounts(db.read("ledger/accounts"))
        else:
            found = [_accounts(db.read("ledger/accounts_during", start=start, end=end)) for start, end in stretches]
            accounts = pd.concat([earlier.accounts.assign(node=earlier.account_key), *found])
            accounts = accounts.drop_duplicates("node", keep="last")
        empty = _without_transfers(accounts)
    number = empty.numbers_of(earlier.account_key)
    if len(accounts) != extent.accounts or (number < 0).any():
        return None

    def kept(first: int, end: int) -> Iterator[Ledger]:
        for part in earlier.parts(first, end):
            yield replace(part, sender=number[part.sender], receiver=number[part.receiver])

    def parts() -> Iterator[Ledger]:
        done = 0
        for start, end in stretches:
            yield from kept(done, earlier.rows_before(start))
            yield from _read_parts(db, empty, extent.slices(start, end))
            done = earlier.rows_before(end)
        yield from kept(done, len(earlier))

    return _filled(empty, parts(), extent, notices, room)


def read_account_property(db: Database, ledger: Ledger, name: str) -> "pd.Series[Any]":
    """One property of the accounts, by account number; missing where an account lacks it."""
    [found] = db.read("ledger/account_property", name=name)
    return pd.Series(found["values"], found["ids"], object).reindex(ledger.accounts.id).reset_index(drop=True)


def _accounts(rows: Sequence[Row]) -> pd.DataFrame:
    [stored] = rows
    accounts = pd.DataFrame({"node": np.array(stored["nodes"], np.int64), "id": pd.array(stored["ids"], "str")})
    described = pd.DataFrame(stored["described"], columns=["node", *ACCOUNT_COLUMNS[1:]]).astype({"node": int})
    return account_table(accounts.merge(described, how="left", on="node")).assign(node=accounts.node)


def _without_transfers(accounts: pd.DataFrame) -> Ledger:
    accounts = accounts.sort_values("id", ignore_index=True)
    arrays: dict[str, Any] = {name: in_memory(name, 0) for name in ROW_ARRAYS}
    ledger = Ledger(accounts.drop(columns="node"), accounts.node.to_numpy(), currencies=(), base_currency="", **arrays)
    ledger.numbers_of(ledger.account_key[:1])  # builds the look-up table before two threads race to
    return ledger


def _filled(empty: Ledger, parts: Iterable[Ledger], extent: Extent, notices: Notices, room: Room) -> Ledger | None:
    """Each part goes straight to its place, so that the ledger is never in memory twice."""
    arrays: dict[str, Any] = {name: room(name, extent.transfers) for name in ROW_ARRAYS if name != "value"}
    arrays["value"] = arrays["amount"]  # until some part has another currency
    codes: dict[str, int] = {}
    end = 0
    with notices.step("Reading the transfers", extent.transfers) as advance:
        for part in parts:
            start, end = end, end + len(part)
            if end > extent.transfers:
                return None
            own = np.array([codes.setdefault(name, len(codes)) for name in part.currencies], np.int16)
            if arrays["value"] is arrays["amount"] and not np.array_equal(part.value, part.amount):
                arrays["value"] = room("value", extent.transfers)
                arrays["value"][:start] = arrays["amount"][:start]
            for name, array in arrays.items():
                array[start:end] = own[part.currency] if name == "currency" else getattr(part, name)
            advance(len(part))
    if end < extent.transfers:
        return None
    ledger = replace(empty, currencies=tuple(sorted(codes)), base_currency=extent.base_currency or "", **arrays)
    if ledger.currencies != tuple(codes):
        places = np.array([*map(ledger.currencies.index, codes)], np.int16)
        for part in ledger.parts():
            part.currency[:] = places[part.currency]
    return ledger


def _read_parts(db: Database, empty: Ledger, slices: Iterable[TimeRange]) -> Iterator[Ledger]:
    def read(during: TimeRange) -> Ledger:
        groups = sorted(db.read("ledger/transfers", start=during.start, end=during.end), key=lambda g: g["currency"])

        def column(name: str, dtype: type) -> Any:
            return np.concatenate([np.empty(0, dtype), *(np.array(group[name], dtype) for group in groups)])

        amount = column("amounts", np.float64)
        part = replace(
            empty,
            sender=empty.numbers_of(column("senders", np.int64)),
            receiver=empty.numbers_of(column("receivers", np.int64)),
            at=column("microseconds", np.int64).view("datetime64[us]"),
            value=np.concatenate([amount[:0], *(group["values"] or group["amounts"] for group in groups)]),
            amount=amount,
            currency=np.repeat(np.arange(len(groups)), [len(group["keys"]) for group in groups]),
            key=column("keys", np.int64),
            currencies=tuple(group["currency"] for group in groups),
        )
        return part.take(row_order(part))

    return side_by_side(read, slices)
