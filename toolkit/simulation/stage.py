"""What a scheme needs of the bank in which it plays: a simulated one, or a copy of a real ledger."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

MONTH = 30.4  # days
Kind = Literal["person", "firm"]
Where = Literal["home", "near", "far"]
Role = Literal["young", "old", "working"]


@dataclass(eq=False)
class Holder:
    """A customer, as the customer file has them."""

    kind: Kind
    trade: str  # in English
    address: str
    phone: str
    opened: float  # the day, counted from the ledger's first
    declared: float | None  # expected turnover a month
    age: float | None = None
    risk_class: str = "low"


@dataclass(eq=False)
class Party:
    """An account."""

    name: str
    country: str
    income: float = 0.0  # what it honestly receives in a month
    holder: Holder | None = None  # None for an outsider
    account_type: str = "current"
    id: str = ""  # given in advance only where it is no IBAN


class Scheme(NamedTuple):
    name: str
    typology: str
    careful: bool


class Payment(NamedTuple):
    day: float
    payer: Party
    payee: Party
    amount: float
    purpose: str
    scheme: Scheme | None


class Stage(ABC):
    def __init__(self, dice: Random, days: int, wage: float, threshold: float, note: float) -> None:
        self.dice, self.days, self.wage, self.threshold, self.note = dice, days, wage, threshold, note
        self.cash = Party("", "", id="CASH")
        self.payments: list[Payment] = []
        self._scheme: Scheme | None = None

    @abstractmethod
    def person(self, role: Role = "working") -> Party:
        """A customer with an ordinary life, who has no other part yet."""

    @abstractmethod
    def firm(self, takes_cash: bool = False) -> Party:
        """A business with an ordinary life, which has no other part yet."""

    @abstractmethod
    def newcomer(self, kind: Kind, opened: float, declared: float) -> Party:
        """A customer who does nothing but what the scheme has them do."""

    @abstractmethod
    def outsider(self, kind: Kind = "person", where: Where = "home") -> Party:
        """An account at another bank, which has no other dealings with this one."""

    @abstractmethod
    def biller(self) -> Party:
        """Someone whom many customers pay."""

    @abstractmethod
    def acquaintance(self) -> Party:
        """A firm at another bank with which honest customers deal too."""

    @abstractmethod
    def share(self, what: Literal["address", "phone"], parties: list[Party]) -> None:
        """Give these customers the first one's address or phone."""

    @contextmanager
    def playing(self, scheme: Scheme | None) -> Iterator[None]:
        """Payments made meanwhile are this scheme's. With None they are honest, or cover."""
        before, self._scheme = self._scheme, scheme
        yield
        self._scheme = before

    def pay(self, day: float, payer: Party, payee: Party, amount: float, purpose: str = "") -> None:
        if self.cash in (payer, payee):
            amount = self.rounded(amount, 1)
        if 0 <= day < self.days and amount >= 0.01 and payer is not payee:
            self.payments.append(Payment(day, payer, payee, round(amount, 2), purpose, self._scheme))

    def about(self, amount: float, spread: float = 0.2) -> float:
        """Log-normal, with `amount` as its mean."""
        return amount * self.dice.lognormvariate(-(spread**2) / 2, spread)

    def wages(self, low: float, high: float) -> float:
        """An amount between so many typical monthly incomes."""
        return self.wage * self.dice.uniform(low, high)

    def rounded(self, amount: float, notes: int) -> float:
        step = self.note * notes
        return max(amount // step, 1) * step

    def split(self, amount: float, parts: int) -> list[float]:
        weights = [self.dice.uniform(0.6, 1.4) for _ in range(parts)]
        return [amount * weight / sum(weights) for weight in weights]

    def start(self, length: float) -> float:
        """A first day for something that lasts so many days."""
        return self.dice.uniform(0, max(self.days - length, self.days / 10))

    def every(self, gap: float, length: float) -> list[float]:
        """Days about `gap` apart, over a stretch of `length` days or as much of it as the ledger has."""
        day, days = self.start(length), list[float]()
        end = min(day + length, self.days - 3)
        while day < end or not days:
            days.append(day)
            day += gap * self.dice.uniform(0.7, 1.3)
        return days
