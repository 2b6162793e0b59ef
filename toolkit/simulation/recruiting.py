"""A real ledger as a stage: its own customers are recruited, so that a scheme has their history to hide in."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Literal

import numpy as np
import pandas as pd

from moneytrail.runtime.arrays import Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import ratio
from moneytrail.simulation.places import FAR, Place
from moneytrail.simulation.stage import Holder, Kind, Party, Role, Stage, Where

_AGES = {"young": (0, 28), "working": (25, 65), "old": (65, 150)}
_NAMES = Place.of("IE")


class NobodyLeft(Exception):  # noqa: N818  (it ends one scheme, and is no error)
    """The ledger has no further customer who fits a part."""


@dataclass(frozen=True)
class Sharing:
    what: str
    parties: list[Party]


class Recruiter(Stage):
    def __init__(self, book: Book, avoided: Mask, seed: int) -> None:
        """`avoided` is by account."""
        lines, who = book.lines, book.who
        note = 10.0 ** np.floor(np.log10(book.income / 150))
        super().__init__(Random(seed), int(lines.day.max()) + 1, book.income, book.threshold.value, note)
        self.book = book
        self.accounts: dict[Party, int] = {}  # the parties that the ledger already has
        self.sharings: list[Sharing] = []
        self._credits = book.total(lines.credit) / book.months
        self._cash = ratio(book.total(lines.credit & lines.cash) / book.months, self._credits)
        self._free = who.known & ((book.monthly(lines.credit) > 0).mean(axis=1) >= 0.7)
        self._free[book.of_account[avoided & (book.of_account >= 0)]] = False
        if lines.cash.any():
            self.accounts[self.cash] = int(np.bincount(lines.account[lines.cash]).argmax())
        bills = lines.debit & lines.transfer & book.habits.ordinary & book.habits.steady
        self._billers = pd.Series(lines.account[bills]).value_counts().index[:10].tolist()
        shared = (lines.other_customer < 0) & (book.habits.reach > 2) & (lines.value >= book.income / 2)
        self._acquaintances = np.unique(lines.account[shared])
        used = pd.Series(lines.country[lines.abroad]).value_counts().index[:3]
        near = [book.countries[code] for code in used]
        home = book.ledger.accounts.country.iloc[who.account].mode().tolist()[:1] or [""]
        far = [country for country in FAR if country not in (*near, *home)]
        self._countries = {"home": home, "near": near or home, "far": far if near else home}

    def person(self, role: Role = "working") -> Party:
        youngest, oldest = _AGES[role]
        age = -self.book.who.born / 365.25
        return self._recruit(~self.book.who.firm, (age >= youngest) & (age < oldest))

    def firm(self, takes_cash: bool = False) -> Party:
        return self._recruit(self.book.who.firm, (self._cash > 0.1) == takes_cash)

    def newcomer(self, kind: Kind, opened: float, declared: float) -> Party:
        trades = self.book.who.trade[self.book.who.firm == (kind == "firm")]
        trade = self.dice.choice(trades) if len(trades) else ""
        age = self.dice.uniform(19, 45) if kind == "person" else None
        party = self.outsider(kind)
        party.holder = Holder(kind, trade, _NAMES.address(self.dice), _NAMES.phone(self.dice), opened, declared, age)
        return party

    def outsider(self, kind: Kind = "person", where: Where = "home") -> Party:
        name = _NAMES.person_name(self.dice) if kind == "person" else _NAMES.firm_name(self.dice)
        return Party(name, self.dice.choice(self._countries[where]))

    def biller(self) -> Party:
        return self._existing(self.dice.choice(self._billers), 0) if self._billers else self.outsider("firm")

    def acquaintance(self) -> Party:
        if not len(self._acquaintances):
            return self.outsider("firm")
        return self._existing(int(self.dice.choice(self._acquaintances)), 0)

    def share(self, what: Literal["address", "phone"], parties: list[Party]) -> None:
        self.sharings.append(Sharing(what, parties))

    def invented(self) -> Iterator[Party]:
        """The parties to the payments that the ledger lacks."""
        parties = dict.fromkeys(party for one in self.payments for party in (one.payer, one.payee))
        return (party for party in parties if party not in self.accounts)

    def _recruit(self, kind: Mask, preferred: Mask) -> Party:
        fitting = self._free & kind
        if not fitting.any():
            raise NobodyLeft
        customer = self.dice.choice(np.flatnonzero(fitting & preferred if (fitting & preferred).any() else fitting))
        self._free[customer] = False
        ledger, rows = self.book.ledger, self.book.lines.take(self.book.statement(customer))
        busiest = np.bincount(np.where(rows.credit, ledger.receiver[rows.row], ledger.sender[rows.row])).argmax()
        return self._existing(int(busiest), float(self._credits[customer]))

    def _existing(self, account: int, income: float) -> Party:
        party = Party("", "", income)
        self.accounts[party] = account
        return party
