"""All that the scenarios say against each customer, with one score."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from moneytrail.model.scores import BANDS, TOP, combined
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import previous, sum_by
from moneytrail.scenarios.explanations import Explanation
from moneytrail.scenarios.following import without_strays
from moneytrail.scenarios.scenario import FAINT, Hits, Scenario, Tell, ramp

FURTHER = 0.3  # the weight of each reason but the strongest: they mostly describe the same money
MINOR = 0.5  # of the strongest reason, or of a ring's strongest member
GENERAL = 0.75  # the weight of a general reason where an alert is named
ALIKE, FEWEST_ALIKE = 0.5, 4  # the share and the number of a trade's members who make a pattern the trade's own
CUSTOMARY = 5  # times the median money of those who do the same
# How many customers can credibly be laundering in one way: a number, and a share of all. Without a customer file far
# fewer are believed, as a shop cannot be told from a person.
CREDIBLE, CREDIBLE_WITHOUT_FILE = (30.0, 0.02), (12.0, 0.001)


@dataclass(frozen=True)
class Reason:
    scenario: Scenario
    score: float
    places: Ints
    tell: Tell
    lowered: Explanation | None = None

    def lowered_by(self, explanation: Explanation | None) -> "Reason":
        if explanation is None or self.lowered:
            return self
        return replace(self, score=self.score * explanation.factor, lowered=explanation)


@dataclass(frozen=True, eq=False)
class Suspect:
    customer: int
    reasons: tuple[Reason, ...]  # the strongest first

    @cached_property
    def parts(self) -> dict[str, float]:
        return {one.scenario.name: one.score * (FURTHER if place else 1) for place, one in enumerate(self.reasons)}

    @cached_property
    def score(self) -> float:
        return combined(self.parts.values())

    @cached_property
    def places(self) -> Ints:
        return np.unique(np.concatenate([one.places for one in self.reasons if self.rests_on(one)]))

    def rests_on(self, reason: Reason) -> bool:
        """A much weaker reason adds to the score, but not to the evidence, which it would fill with honest trade."""
        return reason.scenario.is_policy or reason.score >= MINOR * self.reasons[0].score

    @cached_property
    def leading(self) -> Reason:
        """The reason that names what the customer does: the strongest, unless a more specific one comes near it."""
        return max(self.reasons, key=lambda one: one.score * (GENERAL if one.scenario.is_general else 1))

    @property
    def is_victim(self) -> bool:
        return self.leading.scenario.name == "scam_victim"

    def lowered_by(self, explanation: Explanation | None) -> "Suspect":
        reasons = [one.lowered_by(explanation) if one.scenario.explainable else one for one in self.reasons]
        return suspect(self.customer, reasons)


def suspect(customer: int, reasons: list[Reason]) -> Suspect:
    """A scenario that has several forms counts once, with its strongest. A faint further reason is dropped."""
    strongest: dict[str, Reason] = {}
    for reason in sorted(reasons, key=lambda one: -one.score):
        strongest.setdefault(reason.scenario.name, reason)
    best, *others = strongest.values()
    return Suspect(customer, (best, *(one for one in others if one.score >= FAINT or one.scenario.is_policy)))


def suspects_of(book: Book, found: list[tuple[Scenario, float, Hits]]) -> list[Suspect]:
    """`found` has each scenario's weight beside it."""
    reasons = defaultdict[int, list[Reason]](list)
    for scenario, weight, hits in found:
        factors, explain = _commonplace(book, hits)
        is_judged = scenario.is_policy | ~np.isin(hits.customers, book.of_account[book.intermediaries])
        scores = np.minimum(hits.scores * weight, TOP) * is_judged
        edges = np.searchsorted(book.lines.customer[hits.places], np.append(hits.customers, len(book.who)))
        for place in np.flatnonzero(scores * (1 if scenario.is_policy else factors) >= FAINT).tolist():
            places = hits.places[edges[place] : edges[place + 1]]
            places = places if scenario.is_policy else without_strays(book, places)
            reason = Reason(scenario, float(scores[place]), places, hits.tell)
            if factors[place] < 1 and not scenario.is_policy:
                reason = reason.lowered_by(Explanation(factors[place], explain(place)))
            reasons[int(hits.customers[place])].append(reason)
    return [suspect(customer, its) for customer, its in sorted(reasons.items())]


def _commonplace(book: Book, hits: Hits) -> tuple[Floats, Callable[[int], str]]:
    """By hit, the factor for a pattern that most of a trade shows, or more of the whole ledger than can be guilty."""
    trade, members = book.trade[hits.customers], np.bincount(book.trade)
    group = book.who.group[hits.customers]
    counts = (group < 0) | (previous(group + 1) < 0)  # linked customers count once, or a larger gang would be a custom
    alike = sum_by(trade, counts).astype(int)
    of_trade = (trade > 1) & (alike >= FEWEST_ALIKE) & (alike > ALIKE * members[trade])
    is_clear = hits.scores >= BANDS["medium"]
    clear = int(is_clear[group < 0].sum()) + len(np.unique(group[is_clear & (group >= 0)]))
    number, share = CREDIBLE if book.who.described.any() else CREDIBLE_WITHOUT_FILE
    if not book.who.known.any():  # with nothing to tell the few guilty by, twice the credible means a custom
        number *= ramp(clear, 2 * number + share * len(book.who), number + share * len(book.who))
    of_ledger = min((number + share * (book.who.described.sum() or len(book.who))) / max(clear, 1), 1)

    def explain(place: int) -> str:
        if not of_trade[place]:
            return f"Lowered, as {clear:,} customers in this ledger do the same."
        name = book.who.trade[hits.customers[place]]
        return f"Lowered, as {alike[place]} of the {members[trade[place]]} customers recorded as {name} do the same."

    factors = np.where(of_trade, min(0.3, of_ledger), of_ledger)
    if book.who.described.any() and (factors < 1).any():  # a custom explains no more money than is customary
        owner = np.searchsorted(hits.customers, book.lines.customer[hits.places])
        money = pd.Series(np.bincount(owner, book.lines.value[hits.places], len(trade)))
        usual = money.groupby(np.where(of_trade, trade, -1)).transform("median")
        factors = ramp((money / usual).to_numpy(), CUSTOMARY, 2 * CUSTOMARY, factors)
    return factors, explain
