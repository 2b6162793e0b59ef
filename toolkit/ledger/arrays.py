"""The ledger as arrays: read once a run, and shared by every detector."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.runtime.arrays import Floats, Ints, Mask, Times

ACCOUNT_COLUMNS = ("id", "pseudo", "bank", "country", "owner", "name")
ROW_ARRAYS: dict[str, Any] = {
    "sender": np.int32,
    "receiver": np.int32,
    "at": "datetime64[us]",
    "value": np.float64,
    "amount": np.float64,
    "currency": np.int16,
    "key": np.int64,
}
ROWS_A_PART = 500_000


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

    @cached_property
    def identity(self) -> NDArray[np.uint64]:
        """By account, a hash of its id. In a digest accounts count by this, as their numbers shift when others come."""
        return pd.util.hash_array(self.accounts.id.to_numpy(object), categorize=False)

    @cached_property
    def _account_keys(self) -> "pd.Index[int]":
        return pd.Index(self.account_key)

    @cached_property
    def _ids_and_names(self) -> tuple[Any, Any]:
        return self.accounts.id.array, self.accounts.name.array

    def numbers_of(self, account_keys: Ints) -> Ints:
        """-1 for a key that is no account's."""
        return self._account_keys.get_indexer(pd.Index(account_keys)).astype(np.int32)

    def called(self, account: int) -> str:
        """An account in a sentence: its holder's name where that is known, with its id."""
        id, name = (column[account] for column in self._ids_and_names)
        return f"{name} ({id})" if isinstance(name, str) and name else str(id)

    def ours(self, bank: str | None) -> Mask:
        """By account: whether it is a customer's of this bank or, with no bank, anyone's."""
        real = ~self.accounts.pseudo.to_numpy(bool)
        return real if bank is None else np.asarray(real & self.accounts.bank.eq(bank).to_numpy(bool))

    def take(self, rows: Ints | Mask | slice) -> Self:
        """Some of the transfers. Accounts keep their numbers."""
        return replace(self, **{name: getattr(self, name)[rows] for name in ROW_ARRAYS})

    def parts(self, first: int = 0, end: int | None = None) -> Iterator[Self]:
        """The rows from `first` up to `end`, a few at a time, so that a pass over them needs little memory."""
        end = len(self) if end is None else end
        return (self.take(slice(start, min(start + ROWS_A_PART, end))) for start in range(first, end, ROWS_A_PART))

    def rows_where(self, test: Callable[[Self], Mask], first: int = 0) -> Ints:
        """From `first` on. `test` gets a part at a time."""
        starts = range(first, len(self), ROWS_A_PART)
        found = (start + np.flatnonzero(test(part)) for start, part in zip(starts, self.parts(first), strict=True))
        return np.concatenate([np.empty(0, np.int64), *found])

    def between(self, start: datetime, end: datetime) -> Self:
        """The transfers from `start` up to, and without, `end`."""
        return self.take(slice(self.rows_before(start), self.rows_before(end)))

    def rows_before(self, end: datetime | None) -> int:
        return len(self) if end is None else int(np.searchsorted(self.at, pd.Timestamp(end).as_unit("us").asm8))

    def rows_of(self, keys: Sequence[int], since: datetime | None = None) -> Ints:
        """The row of each of these keys, which it must hold. Rows before `since` are not searched."""
        wanted = np.array(keys, np.int64)
        rows = self.rows_where(lambda part: np.isin(part.key, wanted), self.rows_before(since) if since else 0)
        return np.asarray(rows[pd.Index(self.key[rows]).get_indexer(pd.Index(wanted))])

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
        named = transfers.get("currency", pd.Series("", transfers.index)).astype(object).fillna("")
        currency, currencies = pd.factorize(named, sort=True)
        sender, receiver = ends.astype(np.int32).reshape(2, -1)
        return cls(
            accounts=account_table(table),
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
        return self.take(row_order(self))


def row_order(ledger: Ledger) -> Ints:
    """The order that a ledger's rows must have."""
    return np.lexsort(
        (ledger.currency, ledger.value, ledger.sender.astype(np.int64) << 32 | ledger.receiver, ledger.at)
    )


def account_table(accounts: pd.DataFrame) -> pd.DataFrame:
    table = accounts.reindex(columns=list(ACCOUNT_COLUMNS)).reset_index(drop=True)
    table["pseudo"] = table.pseudo.eq(True)
    return table.astype({"id": "str", "bank": "str", "country": "str", "owner": "str", "name": "str"})
