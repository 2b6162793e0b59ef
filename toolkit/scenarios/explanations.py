"""Innocent explanations. They lower a score and say why. They never remove the evidence."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import pandas as pd
from anyascii import anyascii

from moneytrail.runtime.arrays import Ints
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.lines import Lines

Texts = Callable[[Sequence[int]], pd.DataFrame]  # ledger rows -> their `type` and `reference`, in that order
MOST_TEXTS = 5_000  # rows whose references are read in one run
EVENT_DAYS = 75
_WORDS = tomllib.loads(files("moneytrail.scenarios").joinpath("words.toml").read_text("utf-8"))


def _pattern(stems: str) -> re.Pattern[str]:
    """A stem of up to four letters must be a whole word."""
    words = (stem.replace("_", " ") + (r"\b" if len(stem) <= 4 else "") for stem in stems.split())
    return re.compile(rf"\b(?:{'|'.join(words)})")


_CLIENT_MONEY = _pattern(_WORDS["client_money"])
_EVENTS = {name: _pattern(stems) for name, stems in _WORDS["events"].items()}


@dataclass(frozen=True)
class Explanation:
    factor: float  # by which the score is multiplied
    sentence: str


class Explainer:
    def __init__(self, book: Book, texts: Texts | None) -> None:
        self.book, self._texts, self._texts_left = book, texts, MOST_TEXTS

    def of(self, customer: int, places: Ints) -> Explanation | None:
        """What would explain these lines of a customer's."""
        if not len(places) or not self.book.who.known[customer]:
            return None
        lines = self.book.lines.take(places)
        return self._trade(customer, lines) or self._event(customer, lines)

    def of_flow(self, customer: int, places: Ints) -> Explanation | None:
        """As `of`, for lines that were not chosen for being out of the ordinary."""
        if not self.book.who.known[customer]:
            return None
        if _share(self.book.lines.take(places), self.book.habits.ordinary[places]) >= 0.8:
            return Explanation(0.4, "Lowered, as these are the customer's usual income and bills.")
        return self.of(customer, places)

    def _trade(self, customer: int, lines: Lines) -> Explanation | None:
        """A trade's name is easily claimed, so it explains neither cash nor money from or to abroad."""
        trade = self.book.who.trade[customer]
        if _CLIENT_MONEY.search(anyascii(trade).lower()) and _share(lines, lines.cash | lines.abroad) < 0.2:
            return Explanation(0.25, f"Lowered, as the customer's trade ({trade}) is to handle other people's money.")
        return None

    def _event(self, customer: int, lines: Lines) -> Explanation | None:
        income = self.book.income
        lines = lines.take(lines.value >= min(0.02 * lines.value.max(), 0.02 * income))
        paid, main = lines.take(lines.debit), lines.take(lines.value >= 0.04 * lines.value.max())
        credits = main.take(main.credit)
        if not len(credits) or _share(paid, paid.cash) > 0.25:
            return None
        rounds = int((main.debit[1:] & main.credit[:-1]).sum())
        gifts = lines.take(lines.credit & lines.transfer & (lines.value <= 0.5 * income))
        if len(np.unique(gifts.other)) >= 6 and gifts.value.sum() >= 0.4 * credits.value.sum():
            early, late = np.quantile(gifts.day, [0.1, 0.9])
            if late - early > EVENT_DAYS or rounds > 2:
                return None
            what = "one collection of small sums, such as gifts, a shared trip or yearly fees"
            return self._named(0.4, what, gifts)
        if len(credits) > 4 or np.ptp(credits.day) > EVENT_DAYS or rounds > 2 or _share(paid, paid.abroad) > 0.25:
            return None
        if not self._has_life(customer):
            return self._named(1, "a single event", main)
        return self._named(0.5, "a single event, such as a sale, a purchase or an inheritance", main)

    def _has_life(self, customer: int) -> bool:
        every = slice(*self.book.edges[customer : customer + 2])
        return len(np.unique(self.book.lines.month[every][self.book.habits.ordinary[every]])) >= min(
            3, self.book.months
        )

    def _named(self, factor: float, what: str, lines: Lines) -> Explanation | None:
        """Anyone can write a reference, so it counts only where the payments already have the event's shape."""
        lines = lines.take(np.argsort(-lines.value, kind="stable")[:12])
        if self._texts and self._texts_left >= len(lines):
            self._texts_left -= len(lines)
            references = [anyascii(text).lower() for text in self._texts(lines.row.tolist()).reference.fillna("")]
            for event, pattern in _EVENTS.items():
                if _share(lines, np.array([bool(pattern.search(text)) for text in references])) >= 0.4:
                    return Explanation(
                        0.5 * factor, f"Lowered, as this looks like {what}. The references speak of {event}."
                    )
        return Explanation(factor, f"Lowered, as this looks like {what}.") if factor < 1 else None


def _share(lines: Lines, chosen: np.ndarray) -> float:
    return float(lines.value[chosen].sum() / lines.value.sum()) if len(lines) else 0.0
