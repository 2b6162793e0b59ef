"""Statement lines: a transfer as one customer sees it. Moves between a customer's own accounts make no line."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.customers.gaps import is_cash
from moneytrail.ledger.arrays import Ledger
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled
from moneytrail.scenarios.book.columns import Columns
from moneytrail.scenarios.book.customers import DAY


@dataclass(frozen=True)
class Lines(Columns):
    """Sorted by customer and time. Within one moment, credits come first."""

    customer: Ints
    row: Ints  # in the ledger
    credit: Mask
    value: Floats
    day: Floats  # counted from the ledger's first
    month: Ints  # its place among the calendar months that have transfers
    account: Ints  # on the far side
    other: Ints  # the far side's holder, or -1 for a pseudo-account
    other_customer: Ints  # or -1
    pair: Ints  # one number for a customer, a far side and a direction
    cash: Mask
    country: Ints  # the far side's bank's, where that is not the customer's own bank's; else -1

    @property
    def debit(self) -> Mask:
        return ~self.credit

    @property
    def deposit(self) -> Mask:
        return self.cash & self.credit

    @property
    def abroad(self) -> Mask:
        return self.country >= 0

    @property
    def transfer(self) -> Mask:
        return self.other >= 0


def lines_of(ledger: Ledger, of_account: Ints, holder: Ints, country: Ints, wanted: Mask) -> Lines:
    """The lines of the `wanted` customers. The other arrays are by account."""
    customer = np.where(np.append(wanted, False)[of_account], of_account, -1)
    ledger = ledger if wanted.any() else ledger.take(slice(0))
    row, credit = _by_customer(ledger.sender, ledger.receiver, ledger.at.view(np.int64), ledger.value, customer)
    # These jump about in the ledger, which is slow, so each array is read once.
    sender, receiver = ledger.sender[row], ledger.receiver[row]
    own, far = np.where(credit, receiver, sender), np.where(credit, sender, receiver)
    del sender, receiver
    customer, other, there, at = of_account[own], holder[far], country[far], ledger.at[row]
    cash, stand_ins = np.zeros(len(row), bool), np.flatnonzero(other < 0)
    cash[stand_ins] = is_cash(ledger.accounts, far[stand_ins], ledger.amount[row[stand_ins]])
    starts = months_of(ledger).astype(at.dtype)
    return Lines(
        customer=customer,
        row=row,
        credit=credit,
        value=ledger.value[row],
        day=(at - ledger.at[:1].astype("datetime64[D]")) / DAY,
        month=np.searchsorted(starts[1:].view(np.int64), at.view(np.int64), "right").astype(np.int32),
        account=far,
        other=other,
        other_customer=of_account[far],
        pair=_numbered(customer, (other + 1 + ~cash) * 2 + credit),
        cash=cash,
        country=np.where((there != country[own]) & (other >= 0), there, -1),
    )


@compiled
def _by_customer(sender: Ints, receiver: Ints, at: Ints, value: Floats, customer: Ints) -> tuple[Ints, Mask]:
    """Each line's row, and whether it is a credit, by a counting sort. `customer` is by account, or -1."""
    free = np.zeros(customer.max() + 2 if len(customer) else 1, np.int64)  # each customer's next place
    for row in range(len(at)):
        payer, payee = customer[sender[row]], customer[receiver[row]]
        if payer != payee and value[row] > 0:
            free[payer + 1] += payer >= 0
            free[payee + 1] += payee >= 0
    free = np.cumsum(free)
    rows, credit = np.empty(free[-1], np.int32), np.empty(free[-1], np.bool_)
    start = 0
    for end in range(1, len(at) + 1):
        if end == len(at) or at[end] != at[start]:
            for is_credit in (True, False):
                for row in range(start, end):
                    payer, payee = customer[sender[row]], customer[receiver[row]]
                    own = payee if is_credit else payer
                    if own >= 0 and payer != payee and value[row] > 0:
                        rows[free[own]], credit[free[own]] = row, is_credit
                        free[own] += 1
            start = end
    return rows, credit


@compiled
def _numbered(customer: Ints, key: Ints) -> Ints:
    """As `paired`, and many times as quick because the customers are in order."""
    number, last = np.empty(len(key), np.int32), np.full(key.max() + 1 if len(key) else 0, -1, np.int32)
    count = first = 0  # `first` is the present customer's first number
    for line in range(len(key)):
        if line and customer[line] != customer[line - 1]:
            first = count
        if last[key[line]] < first:
            last[key[line]] = count
            count += 1
        number[line] = last[key[line]]
    return number


def months_of(ledger: Ledger) -> np.ndarray:
    """The calendar months that have transfers. A stray date decades away adds one month, not hundreds."""
    if not len(ledger):
        return np.empty(0, "datetime64[M]")
    first, last = ledger.at[[0, -1]].astype("datetime64[M]")
    months = np.arange(first, last + 2)
    return np.asarray(months[:-1][np.diff(np.searchsorted(ledger.at, months.astype(ledger.at.dtype))) > 0])


def countries_of(ledger: Ledger, of_account: Ints) -> tuple[Ints, list[str]]:
    """By account, its bank's country as a place in the list. A customer's account that has none is at home."""
    country, names = pd.factorize(ledger.accounts.country.mask(ledger.accounts.country.eq("")), sort=True)
    ours = of_account >= 0
    for sample in (country[ours], country):
        if (sample >= 0).any():
            return np.where(ours & (country < 0), np.bincount(sample[sample >= 0]).argmax(), country), list(names)
    return country, []
