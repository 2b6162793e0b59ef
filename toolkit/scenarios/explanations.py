"""Innocent explanations. They lower a score and say why. They never remove the evidence, and each has a bound."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import numpy as np
import pandas as pd
from anyascii import anyascii

from moneytrail.customers.names import surname
from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.scenarios.book.book import FEWEST_PEERS, YEAR, Book
from moneytrail.scenarios.book.lines import Lines

Texts = Callable[[Sequence[int]], pd.DataFrame]  # ledger rows -> a table with their `reference`, in that order
MOST_TEXTS, TEXTS_A_CUSTOMER = 5_000, 12  # rows whose references are read in one run
EVENT_DAYS, HASTE_DAYS = 75, 4
CLIENTS, LIVELIHOOD = 10, 5  # the fewest payers of the self-employed, and the most typical incomes that they earn
# What each explanation can account for: money in typical monthly incomes, and payers. At twice that it is gone.
COLLECTION, GIVERS, MEMBERS = 12, 200, 2_000  # a club has more members than a wedding has guests
EVENT, SUPPORT, OTHER_PAYERS = 240, 60, 15  # a house; help with buying one
CLIENTS_A_MONTH = 40
TRADE, CLIENT_MONEY = 40, 400  # a month, for a firm whose declared turnover and peers do not allow more
QUARTER = 3  # the fewest months over which a trade's money is averaged, as it comes in lumps
LEEWAY = 3  # times what a customer declared, or their peers receive
_WORDS = tomllib.loads(files("moneytrail.scenarios").joinpath("words.toml").read_text("utf-8"))


def _pattern(stems: str) -> re.Pattern[str]:
    """A stem of up to four letters must be a whole word."""
    words = (stem.replace("_", " ") + (r"\b" if len(stem) <= 4 else "") for stem in stems.split())
    return re.compile(rf"\b(?:{'|'.join(words)})")


_CLIENT_MONEY, _TRAVEL = _pattern(f"{_WORDS['client_money']} {_WORDS['travel']}"), _pattern(_WORDS["travel"])
_REMITTERS, _CHARITIES = _pattern(_WORDS["remitters"]), _pattern(_WORDS["charities"])
_DEALERS = _pattern(_WORDS["vehicle_dealers"])
_EVENTS = {name: _pattern(stems) for name, stems in _WORDS["events"].items()}


@dataclass(frozen=True)
class Explanation:
    factor: float  # by which the score is multiplied
    sentence: str

    def within(self, excess: float) -> "Explanation | None":
        """`excess` is what there is to explain, over the most that this accounts for. It fades from 1 to 2."""
        factor = float(np.interp(excess, [1, 2], [self.factor, 1]))
        return Explanation(factor, self.sentence) if factor < 1 else None


class Explainer:
    """Each method takes a customer and some of their lines, and looks for what would make these innocent."""

    def __init__(self, book: Book, texts: Texts | None, first_row: int) -> None:
        self.book, self._texts, self._texts_left, self._first_row = book, texts, MOST_TEXTS, first_row

    def any(self, customer: int, places: Ints) -> Explanation | None:
        if not len(places) or not self.book.who.known[customer]:
            return None
        lines = self.book.lines.take(places)
        odd = lines.take(~self.book.habits.ordinary[places])
        if odd.value.sum() <= 0.2 * lines.value.sum():
            usual = Explanation(0.4, "Lowered, as these are the customer's usual income and bills.")
            return usual.within(self.excess(customer, places))
        main = lines.take(lines.value >= 0.02 * min(lines.value.max(), self.book.income))
        if _share(main.take(main.debit), main.cash[main.debit]) > 0.25:
            return None
        return self.trade(customer, places) or self._collection(customer, main, odd) or self._event(customer, main, odd)

    def excess(self, customer: int, places: Ints) -> float:
        """The money of these lines, over the most that fits the customer's profile and peers in that time."""
        if not len(places):
            return 0
        lines = self.book.lines.take(places)
        return _money(lines) / (_months(lines) * LEEWAY * self._expected(customer, lines))

    def _expected(self, customer: int, lines: Lines) -> float:
        """Credits a month. One of a very few firms would be its own norm."""
        book, peers = self.book, self.book.peers[customer]
        usual = book.usual_credits[peers, lines.month[-1]] if self._peer_counts[peers] >= FEWEST_PEERS else 0
        return float(np.fmax(book.who.declared[customer], max(usual, book.income)))

    @cached_property
    def _peer_counts(self) -> Ints:
        """By peer group. The first two are all persons and all firms."""
        return np.append(np.bincount(self.book.who.firm, minlength=2), np.bincount(self.book.peers)[2:])

    def trade(self, customer: int, places: Ints) -> Explanation | None:
        lines = self.book.lines.take(places)
        if self.book.who.firm[customer]:
            found, most = self._business(customer, lines)
            most = max(most * self.book.income, LEEWAY * self._expected(customer, lines))
            return found and found.within(_money(lines) / (most * _months(lines, QUARTER)))
        if not self._is_self_employed(customer):
            return None
        found = Explanation(
            0.5, "Lowered, as the customer seems self-employed, with many clients and suppliers at home."
        )
        excess = max(_money(lines) / (LIVELIHOOD * self.book.income), _payers(lines) / CLIENTS_A_MONTH)
        return found.within(excess / _months(lines, QUARTER))

    def _business(self, customer: int, lines: Lines) -> tuple[Explanation | None, float]:
        """With the incomes a month that any firm of the trade may move.

        A trade is easily claimed, so only a remitter's explains cash, and few explain money from or to abroad.
        """
        who = self.book.who
        trade = who.trade[customer] or self.book.name(who.account[customer])
        words, paid, uses_cash = anyascii(trade).lower(), lines.take(lines.debit), _share(lines, lines.cash) >= 0.03
        if _REMITTERS.search(words):
            factor, most, why = 0.4, CLIENT_MONEY, f"'s trade ({trade}) is to send money. Check its licence"
        elif _CHARITIES.search(words) and not uses_cash:
            pays_firms = _share(paid, self.book.is_firm[paid.account]) >= 0.9
            how = "uses no cash, and pays only organisations" if pays_firms else "and uses no cash"
            factor, most, why = 0.4 if pays_firms else 0.6, TRADE, f" ({trade}) lives on donations, {how}"
        elif _DEALERS.search(words) and self._sells_widely(customer):
            factor, most, why = 0.5, TRADE, f" ({trade}) has many buyers, and most pay by transfer"
        elif _CLIENT_MONEY.search(words) and _share(lines, lines.cash | lines.abroad) < 0.2:
            factor, most, why = 0.22, CLIENT_MONEY, f"'s trade ({trade}) is to handle other people's money"
        elif _TRAVEL.search(words) and not uses_cash:
            factor, most, why = 0.6, TRADE, f"'s trade ({trade}) pays abroad, and it uses no cash"
        else:
            return None, 0
        return Explanation(factor, f"Lowered, as the customer{why}."), most

    def _statement(self, customer: int) -> tuple[Lines, Mask]:
        """All their lines, and which are ordinary."""
        every = self.book.statement(customer)
        return self.book.lines.take(every), self.book.habits.ordinary[every]

    def _sells_widely(self, customer: int) -> bool:
        """Many pay them, in nearly every month, and neither one payer nor cash brings most of it."""
        lines, ordinary = self._statement(customer)
        sales = lines.take(lines.credit & ~ordinary)
        paid = sales.take(sales.transfer)
        is_lasting = len(np.unique(paid.month)) >= max(0.8 * self.book.months, 4)
        is_wide = len(np.unique(paid.pair)) >= CLIENTS and _largest_share(paid) < 0.5
        return is_lasting and is_wide and _share(sales, sales.cash) < 0.45

    def _is_self_employed(self, customer: int) -> bool:
        """A mule or a remitter has many payers too, but the money then goes to a few, abroad, or out as cash."""
        lines, ordinary = self._statement(customer)
        credits, spent = lines.take(lines.credit), lines.take(lines.debit & ~ordinary)
        return (
            credits.value.sum() <= LIVELIHOOD * self.book.income * self.book.months
            and _share(credits, ordinary[lines.credit]) < 0.3
            and _share(lines, lines.abroad) < 0.05
            and _share(spent, spent.cash) < 0.3
            and _largest_share(spent) < 0.35
            and self._sells_widely(customer)
        )

    def _collection(self, customer: int, lines: Lines, odd: Lines) -> Explanation | None:
        """Many give a little, once, and it is spent in one or two goes. `odd` are all the lines that are no habit."""
        gifts = lines.take(lines.credit & lines.transfer & (lines.value <= 0.5 * self.book.income))
        if len(np.unique(gifts.other)) < 6 or gifts.value.sum() < 0.4 * lines.value[lines.credit].sum():
            return None
        early, late = np.quantile(gifts.day, [0.1, 0.9])
        if late - early > EVENT_DAYS or _rounds(lines.take(lines.credit | (lines.value >= gifts.value.sum() / 12))) > 2:
            return None
        most, givers = COLLECTION * self.book.income, GIVERS
        if self.book.who.firm[customer]:  # a year's fees may come at once
            most, givers = max(most, YEAR * self._expected(customer, lines)), MEMBERS
        excess = max(odd.value[odd.credit].sum() / most, _payers(odd) / givers)
        what = "one collection of small sums, such as gifts, a shared trip or yearly fees"
        return self._named(0.4, what, gifts, excess)

    def _event(self, customer: int, lines: Lines, odd: Lines) -> Explanation | None:
        """One or two large sums arrive, and are kept or are spent at home."""
        main = lines.take(lines.value >= 0.05 * lines.value.max())
        credits, debits = main.take(main.credit), main.take(main.debit)
        if not len(credits) or _share(debits, debits.abroad) > 0.25:
            return None
        incomes, crowd = _money(odd) / self.book.income, _payers(odd) / OTHER_PAYERS
        if _share(credits, self._from_family(customer, credits)) >= 0.7:
            return self._named(
                0.5, "support from family, who have the customer's surname", main, max(incomes / SUPPORT, crowd)
            )
        if len(credits) > 4 or _rounds(main) > 2 or credits.cash.sum() > 1:
            return None
        if len(np.unique(debits.other[debits.day <= credits.day[-1] + HASTE_DAYS])) >= 3 and len(credits) < 3:
            return None  # a fraud's proceeds are split up at once, before they can be recalled
        is_one = np.ptp(credits.day) <= EVENT_DAYS and self._has_life(customer)
        what = "a single event, such as a sale, a purchase or an inheritance"
        return self._named(0.5 if is_one else 1, what, main, max(incomes / EVENT, crowd))

    def _from_family(self, customer: int, credits: Lines) -> Mask:
        if self.book.who.firm[customer] or len(np.unique(credits.other)) > 3:
            return np.zeros(len(credits), bool)
        own, *payers = (surname(self.book.name(one)) for one in (self.book.who.account[customer], *credits.account))
        return np.array([len(own) > 2 and payer == own for payer in payers])

    def _has_life(self, customer: int) -> bool:
        lines, ordinary = self._statement(customer)
        months = np.unique(lines.month[ordinary & lines.credit])
        return len(months) >= min(3, self.book.months) or bool(ordinary.mean() >= 0.4)

    def _named(self, factor: float, what: str, lines: Lines, excess: float) -> Explanation | None:
        """Anyone can write a reference, so it counts only where the payments already have an event's shape."""
        lines = lines.take(np.argsort(-lines.value, kind="stable")[:TEXTS_A_CUSTOMER])
        sentence = f"Lowered, as this looks like {what}."
        if self._texts and self._texts_left >= len(lines):
            self._texts_left -= len(lines)
            given = self._texts((lines.row + self._first_row).tolist()).reindex(columns=["reference"]).reference
            references = [anyascii(text).lower() if isinstance(text, str) else "" for text in given]
            for event, pattern in _EVENTS.items():
                if _share(lines, np.array([bool(pattern.search(text)) for text in references])) >= 0.4:
                    return Explanation(0.5 * factor, f"{sentence} The references speak of {event}.").within(excess)
        return Explanation(factor, sentence).within(excess)


def _money(lines: Lines) -> float:
    """What passes through is counted once."""
    return float(max(lines.value[lines.credit].sum(), lines.value[lines.debit].sum()))


def _payers(lines: Lines) -> int:
    return len(np.unique(lines.other[lines.credit & lines.transfer]))


def _months(lines: Lines, least: float = 1) -> float:
    return max(float(np.ptp(lines.day)) / 30, least)


def _rounds(lines: Lines) -> int:
    return int((lines.debit[1:] & lines.credit[:-1]).sum())


def _largest_share(lines: Lines) -> float:
    """Of one counterparty."""
    totals = np.bincount(np.unique(lines.pair, return_inverse=True)[1], lines.value)
    return float(totals.max() / totals.sum()) if len(lines) else 0.0


def _share(lines: Lines, chosen: Mask) -> float:
    return float(lines.value[chosen].sum() / lines.value.sum()) if len(lines) else 0.0
