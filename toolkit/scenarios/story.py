"""One customer's evidence, in words. A scenario's sentence follows the customer's name, so it starts with a verb."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from babel import Locale

from moneytrail.ledger.findings import total_of
from moneytrail.model.money import Money
from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.runtime.text import counted
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.lines import Lines

NAMED = 2  # parties in a sentence
MOSTLY = 0.7
_COUNTRY_NAMES = Locale("en").territories


@dataclass(frozen=True)
class Story:
    book: Book
    customer: int
    places: Ints  # of the evidence, among the book's lines
    told: Ints = field(default_factory=lambda: np.empty(0, int))  # the places that earlier sentences have described

    @cached_property
    def lines(self) -> Lines:
        return self.book.lines.take(self.places)

    def repeats(self, chosen: Mask | slice = slice(None)) -> bool:
        """Whether most of this money has been described."""
        value = self.lines.value[chosen]
        return bool(value[np.isin(self.places[chosen], self.told)].sum() >= MOSTLY * value.sum())

    @property
    def trade(self) -> str:
        return str(self.book.who.trade[self.customer])

    @property
    def has_peers(self) -> bool:
        return bool(self.book.peers[self.customer] > 1)

    @property
    def peers(self) -> str:
        if self.has_peers:
            return f"customers recorded as {self.trade}"
        return "other firms" if self.book.who.firm[self.customer] else "other private customers"

    @property
    def declared(self) -> str:
        declared = self.book.who.declared[self.customer]
        if np.isnan(declared):
            return "No turnover is declared."
        return f"The declared turnover is {Money.of(round(declared, 2), self.book.ledger.base_currency)} a month."

    def usual(self, by_peers: np.ndarray) -> float:
        """A norm of the customer's peers, as it stood at the end of the evidence."""
        return float(by_peers[self.book.peers[self.customer], self.lines.month[-1]])

    def against_peers(self, by_peers: np.ndarray) -> str:
        """A sentence on a norm that is a share of the credits."""
        share = self.usual(by_peers)
        return f"For most {self.peers} it is {f'{share:.0%} or less' if share >= 0.005 else 'next to nothing'}."

    def meanwhile(self) -> Lines:
        """All of the customer's lines in the months of the evidence."""
        every = self.book.lines.take(self.book.statement(self.customer))
        return every.take((every.month >= self.lines.month[0]) & (every.month <= self.lines.month[-1]))

    def share_of_credits(self, chosen: Mask) -> float:
        every = self.meanwhile()
        return float(self.lines.value[chosen].sum() / max(every.value[every.credit].sum(), 0.01))

    def money(self, chosen: Mask) -> str:
        return str(total_of(self.book.ledger, self.lines.row[chosen].tolist()))

    def payments(self, chosen: Mask, noun: str = "payment") -> str:
        return f"{self.money(chosen)} in {counted(int(chosen.sum()), noun)}"

    def received(self) -> str:
        return self._moved(self.lines.credit, "from", "payer")

    def sent(self) -> str:
        return self._moved(self.lines.debit, "to", "payee")

    def dealings(self) -> str:
        sides = [f"received {self.received()}"] if self.lines.credit.any() else []
        return ", and ".join(sides + ([f"sent {self.sent()}"] if self.lines.debit.any() else []))

    def passed_on(self, days: float, lead: str = "") -> str:
        if self.lines.credit.all() or self.lines.debit.all():  # the other side is spread over much larger payments
            return f"{lead}{self.dealings()}, as part of money that passed through within {days:g} days."
        if self.lines.day[self.lines.debit].max() < self.lines.day[self.lines.credit].min():
            return f"{lead}sent {self.sent()}, and within {days:g} days received {self.received()}."
        came, went = (self.lines.value[side].sum() for side in (self.lines.credit, self.lines.debit))
        verb = "passed on" if went <= came else "paid out"
        return f"{lead}received {self.received()}, and within {days:g} days {verb} {self.sent()}."

    def parties(self, chosen: Mask, noun: str) -> str:
        """Those with the most money are named, with their country if it is another."""
        lines = self.lines.take(chosen & self.lines.transfer)
        _, first, which = np.unique(lines.other, return_index=True, return_inverse=True)
        largest = first[np.argsort(-np.bincount(which, lines.value), kind="stable")[:NAMED]]
        named = dict.fromkeys((self.book.name(lines.account[line]), int(lines.country[line])) for line in largest)
        names = " and ".join(
            name + (f" in {country_name(self.book.countries[country])}" if country >= 0 else "")
            for name, country in named
        )
        if len(first) == len(named):
            return names
        return f"{counted(len(first), noun)} ({'most of all' if len(first) > NAMED else 'both called'} {names})"

    def _moved(self, side: Mask, way: str, noun: str) -> str:
        cash, transfers = side & self.lines.cash, side & self.lines.transfer
        parts = [f"{self.money(transfers)} {way} {self.parties(transfers, noun)}"] if transfers.any() else []
        parts += [f"{self.money(cash)} in cash"] if cash.any() else []
        return " and ".join(parts) or self.money(side)


def listed(items: list[str], most: int | None = None) -> str:
    """For example "a, b and c", or "a, b and 3 more"."""
    if most is not None and len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def country_name(code: str) -> str:
    return str(_COUNTRY_NAMES.get(code, code))


def roughly(book: Book, value: float) -> str:
    """An estimate in the base currency, to two digits."""
    return str(Money.of(float(f"{value:.2g}"), book.ledger.base_currency))
