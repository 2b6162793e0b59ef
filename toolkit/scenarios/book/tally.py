"""Some customers' lines, summed over every quarter and every year that ends with a month of the ledger.

A scenario scores each of these spans from what was known at its end, and a customer keeps their highest score.
So what was found stays found, whatever the customer does later.
"""

from functools import cached_property
from typing import Any

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.scenarios.book.book import YEAR, Book, trailing
from moneytrail.scenarios.book.columns import monthly_sums, paired, previous, ratio, sum_by
from moneytrail.scenarios.book.habits import SETTLED_DAYS, STEADY_MONTHS
from moneytrail.scenarios.book.passing import passed_on

SPANS = (3, YEAR)  # months
Grid = Floats  # by span, customer and last month


class Tally:
    def __init__(self, book: Book, chosen: Mask) -> None:
        """`chosen` is by customer."""
        self.book, self.income = book, book.income
        self.customers = np.flatnonzero(chosen)
        self.places = np.flatnonzero(chosen[book.lines.customer])  # among the book's lines
        self.lines, self.habits = book.lines.take(self.places), book.habits.take(self.places)
        self.who = book.who.take(self.customers[:, None])  # columns, which broadcast against a grid
        self.owner: Ints = (np.cumsum(chosen, dtype=np.int32) - 1)[self.lines.customer]  # by line
        self.odd_in = self.lines.credit & ~self.habits.ordinary
        self.odd_out = self.lines.debit & ~self.habits.ordinary

    @classmethod
    def of_receivers(cls, book: Book, among: Mask, least: float) -> "Tally":
        """The known customers who got so much that was not their regular income."""
        return cls(book, book.who.known & among & (book.total(book.lines.credit & ~book.habits.ordinary) >= least))

    def sum(self, chosen: Mask, values: Floats | None = None) -> Grid:
        return self._spans(self._monthly(chosen, self.lines.value if values is None else values))

    def count(self, chosen: Mask) -> Grid:
        return self.sum(chosen, np.ones(len(chosen)))

    def share(self, part: Mask, whole: Mask, values: Floats | None = None) -> Grid:
        return np.asarray(ratio(self.sum(part & whole, values), self.sum(whole, values)))

    def months_with(self, chosen: Mask, least: Any = 0) -> Grid:
        return self._spans(self._monthly(chosen, self.lines.value) > least)

    def parties(self, chosen: Mask) -> Grid:
        """How many different payers and payees the chosen lines have."""
        lines, owner, months = self.lines.take(chosen), self.owner[chosen], self.book.months
        before = previous(lines.pair)
        grid = np.zeros((len(SPANS), len(self.customers), months + 1))
        for steps, span in zip(grid, SPANS, strict=True):  # a line counts once its pair's last has left the span
            starts = np.where(before < 0, lines.month, np.maximum(lines.month, lines.month[before] + span))
            np.add.at(steps, (owner, np.minimum(starts, months)), 1)
            np.add.at(steps, (owner, np.minimum(lines.month + span, months)), -1)
        return np.cumsum(grid, axis=2)[..., :-1]

    def largest(self, chosen: Mask) -> Floats:
        """The largest of the chosen lines until each month's end."""
        monthly = np.zeros((len(self.customers), self.book.months))
        np.maximum.at(monthly, (self.owner[chosen], self.lines.month[chosen]), self.lines.value[chosen])
        return np.maximum.accumulate(monthly, axis=1)

    @staticmethod
    def year(grid: Grid) -> Floats:
        """The year's figure, also for the quarter that ends with it."""
        return np.asarray(grid[-1])

    def months_open(self) -> Grid:
        """How many of a span's months came after the customer's first line."""
        return self._spans(self._started)

    def before(self, chosen: Mask) -> Grid:
        """The customer's own past: their monthly mean in the year before a span. NaN with under three months."""
        sums, months = trailing(self._monthly(chosen, self.lines.value), YEAR), trailing(self._started, YEAR)
        mean = np.where(months >= 3, ratio(sums, months), np.nan)
        grid = np.full((len(SPANS), *mean.shape), np.nan)
        for past, span in zip(grid, SPANS, strict=True):
            past[:, span:] = mean[:, :-span]
        return grid

    def has_wages(self) -> Grid:
        """From 0 to 1: whether a regular income covers the life that the customer's peers lead."""
        usual = self.norm(self.book.usual_credits) * self.months_open()
        covered = ratio(self.sum(self.lines.credit & self.habits.ordinary), usual)
        return np.asarray(np.interp(covered, [0.2, 0.6], [0, 1]))

    def norm(self, by_peers: Floats) -> Floats:
        return by_peers[self.book.peers[self.customers]]

    @property
    def has_peers(self) -> Mask:
        return self.book.peers[self.customers[:, None]] > 1

    @cached_property
    def settled(self) -> Mask:
        """By line: whether its pair has dealt since the history began, and in several months."""
        start = np.fmax(self.book.who.opened[self.lines.customer], 0)
        return np.asarray((self.habits.began <= start + SETTLED_DAYS) & (self.habits.pair_months >= STEADY_MONTHS))

    @cached_property
    def returned(self) -> Mask:
        """By line: whether money also goes the other way with its party, as with an exchange or a bookmaker."""
        lines, party = self.lines, paired(self.lines.customer, self.lines.other)
        own = sum_by(lines.pair, lines.value)
        return lines.transfer & (sum_by(party, lines.value) - own >= 0.5 * own)

    @property
    def youth(self) -> Floats:
        """A factor: 1 for an account under two years old when the ledger begins, and 0.8 for one over six."""
        return np.interp(-np.nan_to_num(self.who.opened) / 365, [2, 6], [1, 0.8])

    def passed(self, sources: Mask, sinks: Mask, days: float) -> Floats:
        return passed_on(self.lines, sources, sinks, days)

    def out_of_sight(self, passed: Floats) -> Grid:
        """The share of the money passed on that left as cash or went abroad."""
        return self.share(self.lines.cash | self.lines.abroad, self.lines.debit, passed)

    def rounds(self, passed: Floats, least: float) -> Grid:
        """How often money came in and then went out. A purchase or a collection is one round, however many paid."""
        used = np.flatnonzero((passed >= least) | (self.lines.credit & (passed > 0)))
        turns = np.zeros(len(passed), bool)
        turns[used[1:]] = self.lines.debit[used[1:]] & self.lines.credit[used[:-1]]
        return self.count(turns)

    @cached_property
    def _started(self) -> Floats:
        seen = np.cumsum(self._monthly(np.ones(len(self.lines), bool), self.lines.value), axis=1)
        return (seen > 0).astype(float)

    def _monthly(self, chosen: Mask, values: Floats) -> Floats:
        shape = len(self.customers), self.book.months
        return monthly_sums(self.owner, self.lines.month, values, chosen, shape)

    @staticmethod
    def _spans(monthly: Any) -> Grid:
        return np.stack([trailing(monthly.astype(float), span) for span in SPANS])
