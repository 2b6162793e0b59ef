"""Which money a payment takes out of an account that holds traced money and other money.

Amounts are whole numbers of units, so that nothing is lost to rounding.
"""

from collections import deque
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum
from itertools import takewhile
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from moneytrail.errors import InputError
from moneytrail.model.money import exactly
from moneytrail.runtime.arrays import Floats, Mask

DECIMALS = 8  # a unit is a satoshi's worth of any currency
WHOLE = int(10**DECIMALS)
CENT = WHOLE // 100
MOST_IN_64_BITS = 2**62 / WHOLE
SLACK = 1e-9  # far more than the relative error of sums in floating point
Units = NDArray[Any]


class Rule(StrEnum):
    PRO_RATA = "pro-rata"
    FIFO = "fifo"
    LIFO = "lifo"
    LOWEST_BALANCE = "lowest-intermediate-balance"

    @classmethod
    def named(cls, name: str) -> Self:
        key = "".join(filter(str.isalpha, name.lower()))
        for rule in cls:
            if key in (rule.replace("-", ""), *_OTHER_NAMES.get(rule, ())):
                return rule
        raise InputError(f"There is no rule {name!r}. Use pro-rata, fifo, lifo or lowest-intermediate-balance.")


_OTHER_NAMES = {Rule.LOWEST_BALANCE: ("lib", "libr", "lowest", "lowestbalance")}


def units(amount: float) -> int:
    """A stored amount, exactly."""
    cents = round(amount * 100)
    return cents * CENT if cents / 100 == amount else round(exactly(amount).scaleb(DECIMALS))


def all_units(amounts: Floats) -> Units:
    """The same for many, most of which are in whole cents. They are Python's integers if a sum could overflow."""
    cents = (amounts * 100).round()
    is_plain = (cents / 100 == amounts) & (amounts < MOST_IN_64_BITS)
    found: Units = np.where(is_plain, cents, 0).astype(np.int64) * CENT
    if amounts.sum() >= MOST_IN_64_BITS:
        found = found.astype(object)
    for place in (~is_plain).nonzero()[0]:
        found[place] = units(amounts.item(place))
    return found


def exact(amount: int) -> Decimal:
    return Decimal(amount).scaleb(-DECIMALS)


def share(traced: int, part: int, whole: int) -> int:
    """The traced money in `part` of an even mix, to the cent, or as finely as the amounts themselves go."""
    grain = CENT
    while traced % grain or part % grain or whole % grain:
        grain //= 10
    return (2 * traced * part + whole * grain) // (2 * whole * grain) * grain if traced else 0


def split(traced: int, parts: Sequence[int]) -> list[int]:
    """Spread traced money evenly over parts. The shares add up to it, and none exceeds its part."""
    shares, whole = [], sum(parts)
    for part in parts[:-1]:
        shares.append(share(traced, part, whole))
        traced, whole = traced - shares[-1], whole - part
    return [*shares, traced]


class Pot:
    """An account's balance, as lots that payments use up from the left. Within a lot the money is evenly mixed."""

    def __init__(self, rule: Rule, balance: int) -> None:
        self.rule, self.traced = rule, 0
        self._lots = deque([[balance, 0]])  # each is [amount, the traced part of it]

    def add(self, amount: int, traced: int) -> None:
        if not amount:
            return
        self.traced += traced
        if self.rule == Rule.FIFO:
            self._lots.append([amount, traced])
        elif self.rule == Rule.LIFO:
            self._lots.appendleft([amount, traced])
        elif self.rule == Rule.LOWEST_BALANCE:  # other money is always spent first
            self._lots.appendleft([amount - traced, 0])
            self._lots.append([traced, traced])
        elif self._lots:
            self._lots[0][0] += amount
            self._lots[0][1] += traced
        else:
            self._lots.append([amount, traced])

    def take(self, amount: int) -> int:
        """Pay out at most the balance, and give the traced part of the payment."""
        taken = 0
        while amount:
            lot = self._lots[0]
            if lot[0] <= amount:
                part, traced = self._lots.popleft()
            else:
                part, traced = amount, share(lot[1], amount, lot[0])
                lot[0] -= part
                lot[1] -= traced
            amount, taken = amount - part, taken + traced
        self.traced -= taken
        return taken

    def may_pay_traced(self, before: Floats, credit: Floats, paid: Floats, in_cents: bool) -> Mask:
        """For the next moments, as long as no traced money comes: False only where none can go."""
        paid = paid * (1 + SLACK)
        if self.rule == Rule.PRO_RATA:  # a share under half of the grain is rounded away
            grain = CENT if in_cents and not self.traced % CENT else 1
            return np.asarray((paid > 0) & (2.0 * self.traced * paid >= (before + credit) * grain))
        if self.rule == Rule.LOWEST_BALANCE:
            return np.asarray(paid >= (before + credit) * (1 - SLACK) - float(self.traced))
        other = float(sum(lot[0] for lot in takewhile(lambda lot: not lot[1], self._lots)))  # what is spent first
        if self.rule == Rule.FIFO:
            return np.asarray((paid > 0) & (np.cumsum(paid) >= other))
        return np.asarray((paid > 0) & (np.cumsum(paid) >= (other + np.cumsum(credit)) * (1 - SLACK)))

    def pass_over(self, credit: int, paid: int) -> None:
        """Catch up with moments in which no traced money came or went."""
        self.add(credit, 0)
        if self.rule == Rule.PRO_RATA:
            self._lots[0][0] -= paid
        else:
            self.take(paid)

    def mark(self, traced: int) -> None:
        """Learn that some of the newest money, added as other money, was traced money."""
        left = traced
        for lot in reversed(self._lots) if self.rule == Rule.FIFO else self._lots:
            removed = min(left, lot[0] - lot[1])
            lot[0] -= removed
            if not (left := left - removed):
                break
        self.add(traced, traced)
