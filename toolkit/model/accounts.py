"""An account, as the ledger and the accounts files describe it. What analysis derived is not here."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Self

from moneytrail.model.money import Movement, counted_once
from moneytrail.model.transfers import Transfer

_TEXTS = ("name", "owner", "bank", "country", "residence")

# A word for cash, a counter or a cash machine, in an account's id or a transfer's type.
CASH_WORD = (
    r"(?i)(?:^|[^a-z])(?:cash(?:in|out|desk|deposits?|withdrawals?|payments?)?|atm|kasse|bargeld|bareinzahlung"
    r"|barauszahlung|geldautomaa?t|kas|contant[ie]?|caisse|esp[eè]ces|efectivo|cajero|cassa|numer[aá]rio|ban[ck]omat\w*"
    r"|got[oó]wk\w*|kontant(?:er)?|pokladna|hotovost\w*)(?:$|[^a-z])"
)


@dataclass(frozen=True)
class Account:
    id: str
    name: str | None = None
    owner: str | None = None  # the customer's id
    bank: str | None = None
    country: str | None = None  # the bank's
    residence: str | None = None  # the holder's
    pseudo: bool = False  # it stands for no one, as CASH does
    details: Mapping[str, Any] = field(default_factory=dict)  # the other columns of the accounts files

    @property
    def party(self) -> Hashable:
        """Who holds the money in it: its customer, itself where none is known, or None for a pseudo-account."""
        return None if self.pseudo else ("owner", self.owner) if self.owner else ("account", self.id)

    def recorded(self) -> dict[str, Any]:
        """All that is known, as the graph and the audit log hold it."""
        known = {name: getattr(self, name) for name in ("id", *_TEXTS, "pseudo")}
        return {name: value for name, value in known.items() if value} | dict(self.details)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        rest = dict(record)
        texts = {name: None if (value := rest.pop(name, None)) is None else str(value) for name in _TEXTS}
        return cls(rest.pop("id"), pseudo=bool(rest.pop("pseudo", False)), details=rest, **texts)


def amounts_once(transfers: Iterable[Transfer], accounts: Mapping[str, Account]) -> Decimal:
    """The money of transfers in one currency, counted once."""

    def party(id: str) -> Hashable:
        return accounts.get(id, Account(id)).party

    return counted_once(
        Movement(one.timestamp, party(one.sender), party(one.receiver), one.amount) for one in transfers
    )
