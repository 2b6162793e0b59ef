"""An account's transfers as a trace meets them.

A backward trace is a forward one with time and every transfer turned round. Here that is done once, so "pays" and
"later" mean "was paid by" and "earlier" to a backward trace, whose times are negative.

A hub has millions of transfers, and a trace stops at few. So they are arrays, of Python's integers where they are
money, and a moment becomes a record only when it is asked for.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.tracing.rules import CENT, Pot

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
    amounts: Sequence[int]


class Payments(NamedTuple):
    times: Sequence[int]
    amounts: Sequence[int]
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
        times, place = np.unique(way * np.array([*credits.times, *payments.times], np.int64), return_inverse=True)
        self._moment_of = place[len(credits.times) :]  # by payment
        self._order = np.argsort(self._moment_of, kind="stable")
        self._starts = np.searchsorted(self._moment_of[self._order], np.arange(len(times) + 1))
        self._payments, self._known = payments, dict[int, Moment]()
        self._credit = _summed(credits.amounts, place[: len(credits.times)], len(times))
        self._paid = _summed(payments.amounts, self._moment_of, len(times))

        # Balances are worked out in true time.
        changes = np.cumsum(np.append(np.zeros(1, object), way * (self._credit - self._paid)[::way]))
        short = -np.minimum.accumulate(changes)
        self.opening: int = 0 if zero_opening else short[-1]  # the balance assumed before its first transfer
        added = short if zero_opening else np.full(len(changes), self.opening, object)
        self._balance, self._unseen = (changes + added)[::way], np.diff(added)[::way]
        self.times: list[int] = times.tolist()
        self.pseudo = pseudo

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, place: int) -> Moment:
        if place not in self._known:
            _, amounts, payees, keys = self._payments
            own = self._order[self._starts[place] : self._starts[place + 1]].tolist()
            payments = sorted(Payment(payees[one], amounts[one], keys[one]) for one in own)
            facts = self.times[place], self._balance[place], self._credit[place], payments, self._unseen[place]
            self._known[place] = Moment(*facts)
        return self._known[place]

    def place(self, at: int) -> int:
        """Of the first moment from this time on."""
        return bisect_left(self.times, at)

    def payments(self) -> Iterator[tuple[int, int, int]]:
        """The time, key and amount of each, in no order."""
        times = (self.times[place] for place in self._moment_of.tolist())
        return zip(times, self._payments.keys, self._payments.amounts, strict=True)

    def next_payment(self, place: int) -> int | None:
        """The place of the first moment from this one on that has a payment."""
        first = self._starts[place]
        return int(self._moment_of[self._order[first]]) if first < len(self._order) else None

    def next_stop(self, place: int, pot: Pot) -> int:
        """The first place from this one on at which traced money may leave the pot; or an earlier one."""
        if len(self) <= STRIDE:
            return place
        # Strides end at the same places, so that the stops which two plans call for become one.
        end = min((place // STRIDE + 1) * STRIDE, len(self) - 1)
        before, credit, paid, unseen = (column[place:end] for column in self._roughly)
        moves = pot.may_pay_traced(before, credit, paid, self._is_in_cents) | (unseen > 0)
        return place + int(moves.argmax()) if moves.any() else end

    def passed(self, start: int, end: int) -> tuple[int, int]:
        """What came in and what was paid, from one place up to another."""
        credited, paid = self._running
        return credited[end] - credited[start], paid[end] - paid[start]

    @cached_property
    def _running(self) -> list[NDArray[Any]]:
        return [np.cumsum(np.append(np.zeros(1, object), column)) for column in (self._credit, self._paid)]

    @cached_property
    def _roughly(self) -> list[Floats]:
        return [column.astype(float) for column in (self._balance, self._credit, self._paid, self._unseen)]

    @cached_property
    def _is_in_cents(self) -> bool:
        return not (self._credit % CENT).any() and not (self._paid % CENT).any()


def _summed(amounts: Sequence[int], places: Ints, size: int) -> NDArray[Any]:
    sums = np.zeros(size, object)
    np.add.at(sums, places, np.array(amounts, object))
    return sums
