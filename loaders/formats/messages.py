"""What the readers of bank messages share: a payment, and the table that payments make."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from moneytrail.loaders.sources.files import File
from moneytrail.loaders.sources.table import Record, Table

# Where a payment was seen. One transfer may be seen once in each, and they come in this order.
LEDGER, ORDER, DEBIT, WIRE, CREDIT = VIEWS = ("ledger", "order", "debit", "wire", "credit")
REVERSAL = "a reversal or return, not a new payment"
NOT_BOOKED = "pending or for information, not booked"
NO_PAYMENT = "a message that is no customer payment"
LEFT_OUT = (REVERSAL, NOT_BOOKED, NO_PAYMENT)  # by rule, so they say nothing against the file


class Party(NamedTuple):
    account: str = ""
    bank: str = ""
    country: str = ""
    residence: str = ""
    name: str = ""

    def or_name(self) -> "Party":
        """A payment message may give no account. The name then stands for it, at its bank."""
        return self._replace(account=self.account or self.name)


class Payment(NamedTuple):
    timestamp: str = ""
    amount: str = ""
    currency: str = ""
    view: str = ""
    key: str = ""  # the message's own references, which tell like payments apart
    type: str = ""
    reference: str = ""
    payments: str = ""  # how many the row sums
    problem: str = ""


Found = tuple[int, Party, Party, Payment]  # line, sender, receiver
_COLUMNS = [
    *(side if part == "account" else f"{side}_{part}" for side in ("sender", "receiver") for part in Party._fields),
    *("count" if name == "payments" else name for name in Payment._fields),
]


def payments_table(file: File, kind: str, payments: Callable[[], Iterator[Found]]) -> Table:
    def records() -> Iterator[Record]:
        return ((line, [*sender, *receiver, *payment]) for line, sender, receiver, payment in payments())

    return Table(file.name, file.sha256, kind, _COLUMNS, records, decimal=".", own_fields=True)
