"""What the readers of bank messages share: a payment, and the table that payments make."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from moneytrail.ledger.identifiers import FILLER
from moneytrail.loaders.sources.files import File
from moneytrail.loaders.sources.table import Record, Table
from moneytrail.runtime.text import name_key

# Where a payment was seen. One transfer may be seen once in each, and they come in this order.
LEDGER, ORDER, DEBIT, WIRE, CREDIT = VIEWS = ("ledger", "order", "debit", "wire", "credit")
REACH = 4  # days that a payment may take from one view to the next, as from Thursday to Monday
LEAST_KEPT = 0.9  # of a payment, after the fees of the banks on its way
REVERSAL = "a reversal or return, not a new payment"
NOT_BOOKED = "not booked: failed, pending or for information"
NOT_SENT = "a message that the network refused, or one sent again"
NO_PAYMENT = "a message that is no customer payment"
# The kinds of a line's marks. A mark is KIND:TEXT.
UETR = "uetr"  # names a payment along its whole chain
REFERENCE = "ref"  # names it within one view
ENTRY = "entry"  # its number on a statement, which some banks count anew in each export
BALANCE = "balance"  # of a statement's account, after it
BATCH, LUMP = "batch", "lump"  # the batch that it is a part of, or the total of


class Party(NamedTuple):
    account: str = ""
    bic: str = ""
    bank: str = ""  # where there is no BIC: a clearing code, or else a name
    country: str = ""
    residence: str = ""
    name: str = ""

    def or_name(self, identifier: str = "") -> "Party":
        """A payment message may give no account. A passport's number or the name then stands for it, at its bank."""
        account = "" if re.fullmatch(FILLER, self.account) else self.account
        return self._replace(account=account or identifier or self.name)


class Payment(NamedTuple):
    timestamp: str = ""
    amount: str = ""
    currency: str = ""
    view: str = ""
    key: str = ""  # the message's own references, which tell like payments apart
    type: str = ""
    reference: str = ""
    payments: str = ""  # how many the row sums
    marks: str = ""
    ultimate_sender: str = ""
    ultimate_receiver: str = ""
    problem: str = ""


Found = tuple[int, Party, Party, Payment]  # line, sender, receiver
Misfits = dict[int, str]  # see `Table`
_COLUMNS = [
    *(side if part == "account" else f"{side}_{part}" for side in ("sender", "receiver") for part in Party._fields),
    *("count" if name == "payments" else name for name in Payment._fields),
]


def marks(*pairs: tuple[str, str]) -> str:
    """Each is a kind and a text. What banks write for "none" is no mark."""
    keys = ((kind, name_key(text)) for kind, text in pairs)
    return " ".join(f"{kind}:{key}" for kind, key in keys if not re.fullmatch("0*|non?ref|notprovided|unknown|na", key))


def clearing_bank(system: str, member: str) -> tuple[str, str]:
    """A bank by its national code, and its country. The same digits are other banks in other systems."""
    return (f"{system}-{member}", system[:2]) if re.fullmatch("[A-Z]{5}", system) else (member, "")


def unbalanced(opening: Decimal, moved: Decimal, closing: Decimal) -> str | None:
    """Two zeros are what a bank writes that gives no balances."""
    if opening + moved != closing and (opening or closing):
        return f"this statement opens with {opening} and moves {moved:+}, but closes with {closing}."
    return None


def miscounted(count: str, total: str, amounts: Sequence[Decimal]) -> str | None:
    """How a stated count and control sum differ from these amounts. Either may be absent."""
    if (count and number(count) != len(amounts)) or (total and number(total) != sum(amounts)):
        said = " for ".join(filter(None, (count and f"{count} payments", total)))
        return f"the control figures say {said}, and there are {len(amounts):,} for {sum(amounts)}."
    return None


def number(text: str | None) -> Decimal:
    """Zero for what is no amount. Such a row is rejected later, with its reason."""
    digits = (text or "").strip().replace(",", ".")
    return Decimal(digits) if re.fullmatch(r"\d{1,18}(\.\d{0,9})?|\.\d{1,9}", digits) else Decimal()


def payments_table(file: File, kind: str, payments: Callable[[File, Misfits], Iterator[Found]]) -> Table:
    misfits: Misfits = {}

    def records() -> Iterator[Record]:
        return ((line, [*sender, *receiver, *payment]) for line, sender, receiver, payment in payments(file, misfits))

    return Table(file.name, file.sha256, kind, _COLUMNS, records, decimal=".", own_fields=True, misfits=misfits)
