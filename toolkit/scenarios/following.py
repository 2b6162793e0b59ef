"""The rest of a scheme's money: where what a scenario saw had come from, and where it went."""

import numpy as np

from moneytrail.runtime.arrays import Ints
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import sum_by

MARGIN_DAYS = 45
ACCOUNTED = 0.9  # of the money on the other side
SLIGHT = 0.02  # of the evidence: a counterparty with less adds nothing
TRIVIAL, STRAY_DAYS, STRAYS = 0.1, 7, 0.05  # of a typical payment; from the others; of the money, at either end


def without_strays(book: Book, places: Ints) -> Ints:
    """Small change, long before or after the rest and with other parties, would only stretch an alert's period."""
    value, day, other = (column[places] for column in (book.lines.value, book.lines.day, book.lines.other))
    ordered = np.sort(value)
    main = value >= TRIVIAL * ordered[np.cumsum(ordered).searchsorted(value.sum() / 2)]
    if main.all():
        return places
    main |= (other >= 0) & np.isin(other, other[main])
    kept = np.ones(len(places), bool)
    for beyond in (day < day[main][0] - STRAY_DAYS, day > day[main][-1] + STRAY_DAYS):
        kept &= ~beyond | (value[beyond].sum() > STRAYS * value.sum())
    return places[kept]


def rest_of(book: Book, customer: int, evidence: Ints) -> Ints:
    """Further lines of the customer's: their other dealings with the same parties, and the side that is missing."""
    every = book.statement(customer)
    lines, habits, start = book.lines.take(every), book.habits.take(every), every.start
    held = np.zeros(len(lines), bool)
    held[evidence - start] = True
    pair = lines.pair - lines.pair[0]  # a customer's pairs have consecutive numbers
    first, last = lines.day[held][[0, -1]]
    meanwhile = (lines.day >= first - MARGIN_DAYS) & (lines.day <= last + MARGIN_DAYS)
    count = sum_by(pair, held)
    comparable = lines.value * count >= 0.3 * sum_by(pair, lines.value * held)
    chosen = held | ((count > 0) & comparable & (lines.transfer | (lines.deposit & meanwhile)))

    # So do the parties who appear with the scheme, whom hardly anyone else deals with.
    arrived = lines.transfer & ~habits.ordinary & meanwhile & (habits.began >= max(first - MARGIN_DAYS, 30))
    arrived &= ((habits.reach <= 1) | lines.abroad) & (sum_by(pair, arrived) > 1)
    arrived &= (sum_by(pair, ~meanwhile) == 0) & (abs(habits.began - first) <= MARGIN_DAYS)
    chosen |= arrived & (sum_by(pair, lines.value * arrived) >= 5 * SLIGHT * lines.value[held].sum())

    # A person has few large payments, so any at that time is of interest.
    is_firm = book.who.firm[customer]
    chosen |= ~is_firm & meanwhile & ~habits.ordinary & (lines.value >= 5 * SLIGHT * lines.value[held].sum())

    came, went = (lines.value[chosen & side].sum() for side in (lines.credit, lines.debit))
    if min(came, went) >= (0.7 if is_firm else ACCOUNTED) * max(came, went):  # the rest is a cut that was kept
        return np.flatnonzero(chosen & ~held) + int(start)
    if came > went:
        free = lines.debit & (lines.day >= first) & (lines.day <= last + MARGIN_DAYS)
    else:
        free = lines.credit & (lines.day >= first - MARGIN_DAYS) & (lines.day <= last)
    # A steady payment that began with the scheme, or goes to a party whom no one else knows, may be part of it.
    free &= ~chosen & (~habits.ordinary | (habits.steady & (habits.reach == 1) & (lines.value > book.income)))
    total = sum_by(pair, lines.value * free)
    free &= total >= SLIGHT * max(came, went)
    likely = 2 * lines.abroad + 2 * (habits.began >= first - 7) + (habits.reach <= 1) - 2 * habits.ordinary
    if is_firm and lines.value[held & lines.cash].sum() < 0.4 * lines.value[held].sum():
        free &= likely >= 3  # a firm has its own trade to pay from and to spend on
    order = np.flatnonzero(free)[np.lexsort((pair[free], -total[free], -likely[free]))]
    before = np.cumsum(lines.value[order]) - lines.value[order]
    before_pair = np.full(len(lines), np.inf)
    np.minimum.at(before_pair, pair[order], before)
    chosen[order[before_pair[pair[order]] < ACCOUNTED * max(came, went) - min(came, went)]] = True
    return np.flatnonzero(chosen & ~held) + int(start)


class OwnMoves:
    """Transfers between a customer's own accounts, which make no lines."""

    def __init__(self, book: Book) -> None:
        ledger, self._book = book.ledger, book
        payer = book.of_account[ledger.sender]
        rows = np.flatnonzero((payer >= 0) & (payer == book.of_account[ledger.receiver]))
        self._rows = rows[np.argsort(payer[rows], kind="stable")]
        self._customers = payer[self._rows]

    def funding(self, customer: int, debits: Ints) -> Ints:
        """The ledger rows that topped an account up in the week before it paid one of `debits`, by about as much."""
        ledger = self._book.ledger
        rows = self._rows[slice(*np.searchsorted(self._customers, [customer, customer + 1]))]
        if not len(rows) or not len(debits):
            return rows[:0]
        following = np.minimum(np.searchsorted(ledger.at[debits], ledger.at[rows]), len(debits) - 1)
        paid = debits[following]
        wait = (ledger.at[paid] - ledger.at[rows]) / np.timedelta64(1, "D")
        fits = (wait >= 0) & (wait <= 7) & (ledger.value[rows] >= 0.4 * ledger.value[paid])
        return np.asarray(rows[fits & (ledger.receiver[rows] == ledger.sender[paid])])
