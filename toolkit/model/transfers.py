"""A transfer, as the ledger holds it and as a verdict or a case keeps it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from moneytrail.model.money import Money

RECORDED = ("id", "timestamp", "sender", "receiver", "amount", "currency", "value", "type", "reference", "payments")
NAMED = ("ultimate_sender", "ultimate_receiver", "unnumbered")


@dataclass(frozen=True, slots=True)
class Transfer:
    id: str
    timestamp: datetime  # UTC
    sender: str
    receiver: str
    amount: float
    currency: str  # "" in a ledger that names none
    value: float  # in the base currency
    type: str | None = None
    reference: str | None = None
    payments: int = 1  # that this row sums
    # Only a transfer that was just read from the ledger has these three.
    key: int = field(default=-1, compare=False)  # where it is stored, until the ledger next changes
    risk: float = field(default=0.0, compare=False)
    flagged: bool = field(default=False, compare=False)
    ultimate_sender: str | None = field(default=None, compare=False)  # on whose behalf the sender paid
    ultimate_receiver: str | None = field(default=None, compare=False)
    unnumbered: str | None = field(default=None, compare=False)  # the name of a party that has no account number

    @property
    def named(self) -> str:
        """Those whom the payment names besides its two accounts, in words."""
        roles = (
            ("On behalf of", self.ultimate_sender),
            ("For", self.ultimate_receiver),
            ("Other party", self.unnumbered),
        )
        return "; ".join(f"{role}: {name}" for role, name in roles if name)

    @property
    def money(self) -> Money:
        return Money.of(self.amount, self.currency)

    @property
    def digest(self) -> int:
        """Of its time and its money. An id can be used again for another payment, and this tells the two apart."""
        content = f"{self.timestamp.timestamp():.6f} {float(self.amount)!r} {self.currency}"
        return int.from_bytes(hashlib.blake2b(content.encode(), digest_size=6).digest())

    def recorded(self) -> dict[str, Any]:
        """The copy that the audit log keeps."""
        return {name: getattr(self, name) for name in (*RECORDED, *named_in([self]))}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        rest = {name: record[name] for name in (*RECORDED[2:], *NAMED) if name in record}
        return cls(record["id"], datetime.fromisoformat(record["timestamp"]), **rest)


def total(transfers: Iterable[Transfer]) -> Money:
    return Money.sum((transfer.amount, transfer.currency) for transfer in transfers)


def parties(transfers: Iterable[Transfer]) -> set[str]:
    """The ids of the accounts at either end."""
    return {account for transfer in transfers for account in (transfer.sender, transfer.receiver)}


def named_in(transfers: Sequence[Transfer]) -> list[str]:
    """Those of `NAMED` that a table of these transfers needs."""
    return [name for name in NAMED if any(getattr(transfer, name) for transfer in transfers)]


def in_order(transfers: Iterable[Transfer]) -> list[Transfer]:
    return sorted(transfers, key=lambda transfer: (transfer.timestamp, transfer.id))
