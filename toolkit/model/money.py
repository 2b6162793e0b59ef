"""Amounts as people read them: summed exactly, and never across currencies."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple, Self


def exactly(amount: float | Decimal) -> Decimal:
    """A stored amount's shortest text is its exact value."""
    return Decimal(str(amount))


@dataclass(frozen=True)
class Money:
    """A sum in any number of currencies. As text it is "1,200 EUR + 35.50 USD", with nothing rounded."""

    parts: tuple[tuple[str, Decimal], ...] = ()  # by currency; "" is that of a ledger which names none

    @classmethod
    def of(cls, amount: float | Decimal, currency: str) -> Self:
        return cls(((currency, exactly(amount)),))

    @classmethod
    def sum(cls, payments: Iterable[tuple[float | Decimal, str]]) -> Self:
        """The total of (amount, currency) pairs."""
        totals: dict[str, Decimal] = defaultdict(Decimal)
        for amount, currency in payments:
            totals[currency] += exactly(amount)
        return cls(tuple(sorted(totals.items())))

    def __str__(self) -> str:
        def written(total: Decimal) -> str:
            decimals = max(-int(total.normalize().as_tuple().exponent), 0)
            return f"{total:,.{decimals and max(decimals, 2)}f}"

        return " + ".join(f"{written(total)} {currency}".strip() for currency, total in self.parts) or "0"


class Movement(NamedTuple):
    """A payment between two parties. A party is a customer with all their accounts; cash and the like are None."""

    at: Any  # anything that sorts by time
    payer: Hashable
    payee: Hashable
    amount: float  # all in one currency


def counted_once(movements: Iterable[Movement]) -> Decimal:
    """The least money that can have made these payments, however often it was passed on.

    That is what each party paid beyond what had reached it by then. Order within one moment means nothing, so receipts
    come first. Money that goes round a circle within a moment still has to exist, so each connected group of parties
    counts at least its largest payment.
    """
    everything = sorted(movements, key=lambda movement: movement.at)
    between = [movement for movement in everything if movement.payer != movement.payee] or everything
    return sum((_needed(group) for group in _connected(between)), Decimal())


def _needed(movements: list[Movement]) -> Decimal:
    held: dict[Hashable, Decimal] = defaultdict(Decimal)
    needed = Decimal()
    for _, together in groupby(movements, lambda movement: movement.at):
        moment = list(together)
        for movement in moment:
            held[movement.payer] -= exactly(movement.amount)
            if movement.payee is not None:  # cash that was paid out is not the cash that comes in
                held[movement.payee] += exactly(movement.amount)
        for payer in {movement.payer for movement in moment if held[movement.payer] < 0}:
            needed -= held.pop(payer)
    return max(needed, exactly(max(movement.amount for movement in movements)))


def _connected(movements: list[Movement]) -> Iterable[list[Movement]]:
    from scipy.cluster.hierarchy import DisjointSet

    ends = [[party for party in (one.payer, one.payee) if party is not None] or [None] for one in movements]
    parties = DisjointSet(party for pair in ends for party in pair)
    for pair in ends:
        parties.merge(pair[0], pair[-1])
    groups = defaultdict(list)
    for movement, pair in zip(movements, ends, strict=True):
        groups[parties[pair[0]]].append(movement)
    return groups.values()
