"""An account's transfers as a trace meets them.

A backward trace is a forward one with time and every transfer turned round. Here that is done once, so "pays" and
"later" mean "was paid by" and "earlier" to a backward trace, whose times are negative.

A hub has millions of transfers, and a trace stops at few. So they are arrays, and a moment becomes a record only
when it is asked for.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.tracing.rules import CENT, Pot, Units, all_units

STRIDE = 1_024  # the most moments that a trace passes over at once. In a shorter statement it stops at each


class Payment(NamedTuple):
    payee: str
    amount: int
    key: int  # the stored transfer


class Moment(NamedTuple):
    """All that an account did at one time. Order within it means nothing: credits count first."""

    at: int
    before: int  # the balance
    credit: int
    payments: list[Payment]
    unseen: int  # what the account paid beyond its balance, and so must have got outside the ledger


class Credits(NamedTuple):
    times: Sequence[int]  # the true ones, as in Payments
    values: Sequence[float]


class Payments(NamedTuple):
    times: Sequence[int]
    values: Sequence[float]
    payees: Sequence[str]
    keys: Sequence[int]


class Statement:
    def __init__(
        self,
        credits: Credits,
        payments: Payments,
        backward: bool = False,
        zero_opening: bool = False,
        pseudo: bool = False,
    ) -> None:
        """The account opens with the least balance that keeps it from being overdrawn.

        With `zero_opening`, it gets that money piece by piece, as it needs it.
        """
        way = -1 if backward else 1
        times = way * np.fromiter(chain(payments.times, credits.times), np.int64)
        self._amounts = all_units(np.fromiter(chain(payments.values, credits.values), float))
        self._payees, self._keys = tuple(payments.payees), np.array(payments.keys, np.int64)

        order = times.argsort()
        times, amounts, is_payment = times[order], self._amounts[order], order < len(self._keys)
        is_first = np.ones(len(times), bool)  # of its moment
        is_first[1:] = times[1:] != times[:-1]
        firsts = is_first.nonzero()[0]
        self._paid = np.add.reduceat(amounts * is_payment, firsts)
        self._credit = np.add.reduceat(amounts, firsts) - self._paid
        # The payments in time order, the moment of each, and where each moment's payments begin.
        self._order, self._moment_of = order[is_payment], is_first.cumsum()[is_payment] - 1
        self._starts = _running(np.bincount(self._moment_of, minlength=len(firsts)))

        # Balances are worked out in true time.
        changes = _running(way * (self._credit - self._paid)[::way])
        added = -np.minimum.accumulate(changes)
        if not zero_opening:
            added[:] = added[-1]
        self.opening: int = added.item(0)  # the balance assumed before its first transfer
        self._balance, self._unseen = (changes + added)[::way], (added[1:] - added[:-1])[::way]
        self.times: Sequence[int] = times[firsts].data
        self.pseudo = pseudo

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, place: int) -> Moment:
        own = self._order[self._starts[place] : self._starts[place + 1]].tolist()
        payments = sorted([Payment(self._payees[one], self._amounts.item(one), self._keys.item(one)) for one in own])
        before, credit, unseen = self._balance.item(place), self._credit.item(place), self._unseen.item(place)
        return Moment(self.times[place], before, credit, payments, unseen)

    def place(self, at: int) -> int:
        """Of the first moment from this time on."""
        return bisect_left(self.times, at)

    def pays_at(self, place: int) -> bool:
        return bool(self._paid[place])

    def payments(self, keys: Collection[int] | None = None) -> Iterator[tuple[int, int, int]]:
        """The time, key and amount of each, or of those with these keys."""
        chosen = slice(None) if keys is None else np.isin(self._keys[self._order], list(keys))
        rows, times = self._order[chosen], np.asarray(self.times)[self._moment_of[chosen]]
        return zip(times.tolist(), self._keys[rows].tolist(), self._amounts[rows].tolist(), strict=True)

    def next_payment(self, place: int, share: float = 0) -> int | None:
        """The place of the first moment from this one on that has a payment.

        A long statement may pass over those that pay less than `share` of the money in the account.
        """
        if share and len(self) > max(STRIDE, place):
            stride = self._stride(place)
            before, credit, paid, _ = (column[stride] for column in self._roughly)
            place = _places(stride, paid >= share * (before + credit))[0]
        first = self._starts[place]
        return int(self._moment_of[first]) if first < len(self._order) else None

    def stops(self, place: int, pot: Pot) -> list[int]:
        """The next places from this one on. Between them no traced money leaves the pot, unless more of it comes."""
        if len(self) <= STRIDE:
            return [place]
        stride = self._stride(place)
        before, credit, paid, unseen = (column[stride] for column in self._roughly)
        return _places(stride, pot.may_pay_traced(before, credit, paid, self._is_in_cents) | (unseen > 0))

    def passed(self, start: int, end: int) -> tuple[int, int]:
        """What came in and what was paid, from one place up to another."""
        credited, paid = self._totals
        return credited.item(end) - credited.item(start), paid.item(end) - paid.item(start)

    def _stride(self, place: int) -> slice:
        """Strides end at the same places, so that the stops which two plans call for become one."""
        return slice(place, min((place // STRIDE + 1) * STRIDE, len(self) - 1))

    @cached_property
    def _totals(self) -> tuple[Units, Units]:
        return _running(self._credit), _running(self._paid)

    @cached_property
    def _roughly(self) -> list[Floats]:
        return [column.astype(float) for column in (self._balance[:-1], self._credit, self._paid, self._unseen)]

    @cached_property
    def _is_in_cents(self) -> bool:
        return not (self._amounts % CENT).any()


def _running(values: Units) -> Units:
    """The sum before each value, and then that of all."""
    sums = np.zeros(len(values) + 1, values.dtype)
    values.cumsum(out=sums[1:])
    return sums


def _places(stride: slice, chosen: Mask) -> list[int]:
    """The chosen places of a stride, and then its end."""
    return [*(stride.start + chosen.nonzero()[0]).tolist(), stride.stop]
