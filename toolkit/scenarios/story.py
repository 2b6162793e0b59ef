"""One customer's evidence, in words."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Story:
    book: Book
    customer: int
    places: Ints  # of the evidence, among the book's lines

    @cached_property
    def lines(self) -> Lines:
        return self.book.lines.take(self.places)

    @property
    def trade(self) -> str:
        return str(self.book.who.trade[self.customer])

    @property
    def peers(self) -> str:
        if self.book.peers[self.customer] > 1:
            return f"other customers recorded as {self.trade}"
        return "the bank's other firms" if self.book.who.firm[self.customer] else "other private customers"

    @property
    def declared(self) -> str:
        declared = self.book.who.declared[self.customer]
        if np.isnan(declared):
            return "No turnover is declared."
        return f"The declared turnover is {Money.of(round(declared, 2), self.book.ledger.base_currency)} a month."

    def usual(self, by_peers: np.ndarray) -> float:
        """A norm of the customer's peers, as it stood at the end of the evidence."""
        return float(by_peers[self.book.peers[self.customer], self.lines.month[-1]])

    def meanwhile(self) -> Lines:
        """All of the customer's lines in the months of the evidence."""
        every = self.book.lines.take(slice(*self.book.edges[self.customer : self.customer + 2]))
        return every.take((every.month >= self.lines.month[0]) & (every.month <= self.lines.month[-1]))

    def share_of_credits(self, chosen: Mask) -> float:
        every = self.meanwhile()
        return float(self.lines.value[chosen].sum() / max(every.value[every.credit].sum(), 0.01))

    def credits_meanwhile(self) -> str:
        every = self.meanwhile()
        return str(total_of(self.book.ledger, every.row[every.credit].tolist()))

    def money(self, chosen: Mask) -> str:
        return str(total_of(self.book.ledger, self.lines.row[chosen].tolist()))

    def payments(self, chosen: Mask, noun: str = "payment") -> str:
        return f"{self.money(chosen)} in {counted(int(chosen.sum()), noun)}"

    def received(self) -> str:
        return self._moved(self.lines.credit, "from", "payer")

    def sent(self) -> str:
        return self._moved(self.lines.debit, "to", "payee")

    def parties(self, chosen: Mask, noun: str) -> str:
        """Those with the most money are named, with their country if it is another."""
        lines = self.lines.take(chosen & self.lines.transfer)
        _, first, which = np.unique(lines.other, return_index=True, return_inverse=True)
        largest = first[np.argsort(-np.bincount(which, lines.value), kind="stable")[:NAMED]]
        names = " and ".join(
            name_of(self.book, lines.account[line])
            + (f" in {country_name(self.book.countries[lines.country[line]])}" if lines.abroad[line] else "")
            for line in largest
        )
        return names if len(first) <= NAMED else f"{counted(len(first), noun)} (most of all {names})"

    def _moved(self, side: Mask, way: str, noun: str) -> str:
        cash, transfers = side & self.lines.cash, side & self.lines.transfer
        parts = [f"{self.money(transfers)} {way} {self.parties(transfers, noun)}"] if transfers.any() else []
        parts += [f"{self.money(cash)} in cash"] if cash.any() else []
        return " and ".join(parts) or self.money(side)


def name_of(book: Book, account: int) -> str:
    name = book.ledger.accounts.name.iat[account]
    return name if isinstance(name, str) and name else str(book.ledger.accounts.id.iat[account])


def country_name(code: str) -> str:
    return str(Locale("en").territories.get(code, code))


def roughly(book: Book, value: float) -> str:
    """An estimate in the base currency, to two digits."""
    return str(Money.of(float(f"{value:.2g}"), book.ledger.base_currency))
