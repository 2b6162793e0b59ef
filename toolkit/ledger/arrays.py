"""The ledger as arrays: read from Neo4j once a run, and shared by every detector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.errors import ConflictError
from moneytrail.ledger.extent import read_extent
from moneytrail.model.time_range import TimeRange
from moneytrail.runtime.arrays import Floats, Ints, Mask, Times
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.threads import side_by_side

ACCOUNT_COLUMNS = ("id", "pseudo", "bank", "country", "owner", "name")
_ROW_ARRAYS: dict[str, Any] = {
    "sender": np.int32,
    "receiver": np.int32,
    "at": "datetime64[us]",
    "value": np.float64,
    "amount": np.float64,
    "currency": np.int16,
    "key": np.int64,
}


@dataclass(frozen=True)
class Ledger:
    """Transfers sorted by time, sender, receiver and value, so that nothing depends on how they were loaded."""

    accounts: pd.DataFrame  # ACCOUNT_COLUMNS, sorted by id; an account's number is its row
    account_key: Ints  # by account: its stored node; valid as long as `key`
    sender: Ints
    receiver: Ints
    at: Times  # microseconds, UTC
    value: Floats  # in the base currency
    amount: Floats  # in the transfer's own currency
    currency: Ints  # its place in `currencies`
    key: Ints  # the stored transfer, for `transfers_at`; valid until the ledger next changes
    currencies: tuple[str, ...]  # sorted; "" is the currency of a ledger that names none
    base_currency: str

    def __len__(self) -> int:
        return len(self.at)

    @property
    def ends(self) -> tuple[Ints, Ints]:
        return self.sender, self.receiver

    @cached_property
    def party(self) -> Ints:
        """By account, who holds its money: one number for all of a customer's accounts, and -1 for a pseudo-account."""
        party, owners = pd.factorize(self.accounts.owner.mask(self.accounts.owner.eq("")))
        alone = party < 0
        party[alone] = len(owners) + np.arange(alone.sum())
        return np.where(self.accounts.pseudo, -1, party).astype(np.int32)

    def called(self, account: int) -> str:
        """An account in a sentence: its holder's name where that is known, with its id."""
        id, name = self.accounts.id.iat[account], self.accounts.name.iat[account]
        return f"{name} ({id})" if isinstance(name, str) and name else str(id)

    def ours(self, bank: str | None) -> Mask:
        """By account: whether it is a customer's of this bank or, with no bank, anyone's."""
        real = ~self.accounts.pseudo.to_numpy(bool)
        return real if bank is None else np.asarray(real & self.accounts.bank.eq(bank).to_numpy(bool))

    def take(self, rows: Ints | Mask | slice) -> Self:
        """Some of the transfers. Accounts keep their numbers."""
        return replace(self, **{name: getattr(self, name)[rows] for name in _ROW_ARRAYS})

    def between(self, start: datetime, end: datetime) -> Self:
        """The transfers from `start` up to, and without, `end`."""
        return self.take(slice(self.rows_before(start), self.rows_before(end)))

    def rows_before(self, end: datetime | None) -> int:
        return len(self) if end is None else int(np.searchsorted(self.at, pd.Timestamp(end).as_unit("us").asm8))

    def rows_of(self, keys: Sequence[int]) -> Ints:
        """The row of each of these keys, which it must hold."""
        rows = np.flatnonzero(np.isin(self.key, keys))
        return np.asarray(rows[pd.Index(self.key[rows]).get_indexer(pd.Index(keys))])

    @classmethod
    def from_frame(cls, transfers: pd.DataFrame, accounts: pd.DataFrame | None = None, base_currency: str = "") -> Self:
        """A ledger without a database. A transfer's key is its row number.

        `transfers` has sender, receiver, timestamp and amount, and may have currency and value.
        `accounts` has id and any of the other ACCOUNT_COLUMNS.
        """
        ends, ids = pd.factorize(pd.concat([transfers.sender, transfers.receiver]).astype(str), sort=True)
        table = pd.DataFrame({"id": ids})
        if accounts is not None:
            table = table.merge(accounts.astype({"id": str}), how="left", on="id")
        currency, currencies = pd.factorize(transfers.get("currency", pd.Series("", transfers.index)), sort=True)
        sender, receiver = ends.astype(np.int32).reshape(2, -1)
        return cls(
            accounts=_account_table(table),
            account_key=np.arange(len(table)),
            sender=sender,
            receiver=receiver,
            at=pd.to_datetime(transfers.timestamp, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]"),
            value=transfers.get("value", transfers.amount).to_numpy(np.float64),
            amount=transfers.amount.to_numpy(np.float64),
            currency=currency.astype(np.int16),
            key=np.arange(len(transfers)),
            currencies=tuple(currencies),
            base_currency=base_currency or (currencies[0] if len(currencies) == 1 else ""),
        )._sorted()

    def _sorted(self) -> Self:
        return self.take(_order({name: getattr(self, name) for name in _ROW_ARRAYS}))


def read_ledger(db: Database, notices: Notices = SILENT) -> Ledger:
    """Every account and transfer in the database."""
    extent = read_extent(db)
    with notices.step("Reading the accounts"):
        [stored] = db.read("ledger/accounts")
        accounts = pd.DataFrame({"node": stored["nodes"], "id": pd.array(stored["ids"], "str")}).sort_values("id")
        described = pd.DataFrame(stored["described"], columns=["node", *ACCOUNT_COLUMNS[1:]]).astype({"node": int})
        nodes = pd.Index(accounts.node)
        nodes.get_indexer(nodes[:1])  # builds the look-up table before two threads race to
        accounts = _account_table(accounts.merge(described, how="left", on="node"))
        del stored

    # Each part goes straight to its place, so that the ledger is never in memory twice.
    arrays = {name: np.empty(extent.transfers, kind) for name, kind in _ROW_ARRAYS.items()}
    codes: dict[str, int] = {}
    end = 0
    with notices.step("Reading the transfers", extent.transfers) as advance:
        for part in side_by_side(lambda during: _read_part(db, nodes, during), extent.slices()):
            own = [codes.setdefault(name, len(codes)) for name in part["currencies"]]
            part["currency"] = np.array(own, np.int16)[part["currency"]]
            start, end = end, end + len(part["key"])
            if end > extent.transfers:
                raise ConflictError("Something added transfers while the ledger was read. Repeat the command.")
            for name, array in arrays.items():
                array[start:end] = part[name]
            advance(end - start)
    arrays = {name: array[:end] for name, array in arrays.items()}
    currencies = tuple(sorted(codes))
    arrays["currency"] = np.array([*map(currencies.index, codes)], np.int16)[arrays["currency"]]
    if np.array_equal(arrays["value"], arrays["amount"]):
        arrays["value"] = arrays["amount"]
    base = extent.base_currency or ""
    return Ledger(accounts, nodes.to_numpy(), currencies=currencies, base_currency=base, **arrays)


def read_account_property(db: Database, ledger: Ledger, name: str) -> "pd.Series[Any]":
    """One property of the accounts, by account number; missing where an account lacks it."""
    [found] = db.read("ledger/account_property", name=name)
    return pd.Series(found["values"], found["ids"], object).reindex(ledger.accounts.id).reset_index(drop=True)


def _read_part(db: Database, nodes: "pd.Index[int]", during: TimeRange) -> dict[str, Any]:
    groups = db.read("ledger/transfers", start=during.start, end=during.end)

    def column(name: str, dtype: type) -> Any:
        return np.concatenate([np.empty(0, dtype), *(np.array(group[name], dtype) for group in groups)])

    groups.sort(key=lambda group: group["currency"])
    amount = column("amounts", np.float64)
    part = {
        "sender": nodes.get_indexer(column("senders", np.int64)).astype(np.int32),
        "receiver": nodes.get_indexer(column("receivers", np.int64)).astype(np.int32),
        "at": column("microseconds", np.int64).view("datetime64[us]"),
        "value": np.concatenate([amount[:0], *(group["values"] or group["amounts"] for group in groups)]),
        "amount": amount,
        "currency": np.repeat(np.arange(len(groups)), [len(group["keys"]) for group in groups]),
        "key": column("keys", np.int64),
    }
    order = _order(part)
    return {name: array[order] for name, array in part.items()} | {"currencies": [g["currency"] for g in groups]}


def _order(arrays: dict[str, Any]) -> Ints:
    pair = arrays["sender"].astype(np.int64) << 32 | arrays["receiver"]
    return np.lexsort((arrays["currency"], arrays["value"], pair, arrays["at"]))


def _account_table(accounts: pd.DataFrame) -> pd.DataFrame:
    table = accounts.reindex(columns=list(ACCOUNT_COLUMNS)).reset_index(drop=True)
    table["pseudo"] = table.pseudo.eq(True)
    return table.astype({"id": "str", "bank": "str", "country": "str", "owner": "str", "name": "str"})
