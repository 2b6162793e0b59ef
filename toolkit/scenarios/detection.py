"""All scenarios, run over a ledger."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.customers.links import Links
from moneytrail.ledger.arrays import Ledger
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.checks import Check, check_of
from moneytrail.scenarios.describing import Describer
from moneytrail.scenarios.explanations import Explainer, Explanation, Texts
from moneytrail.scenarios.following import rest_of
from moneytrail.scenarios.library import BUILT_IN, configured
from moneytrail.scenarios.rings import Ring, rings_of
from moneytrail.scenarios.suspects import Suspect, suspects_of
from moneytrail.settings import Settings

LOWEST_RAISED = 20.0
# A shape in the flows counts for less unless the scenarios raise at least this share of its customers.
CORROBORATED, UNCORROBORATED = 0.4, 0.5
MOST_EXPLAINED = 3  # suspects: more people than this are not one household's house move


@dataclass(frozen=True)
class ScenarioResult:
    findings: list[Finding]  # best first
    account_score: Floats  # by account, 0 to 100: its customer's score, or that of the ring they are in
    account_scenario: NDArray[Any]  # by account: the typology behind that score, or ""
    checks: list[Check]
    _explainer: Explainer

    @cached_property
    def described(self) -> Mask:
        """By account: whether the scenarios had a profile to judge it by."""
        book = self._explainer.book
        return np.append(book.who.described, False)[book.of_account]

    def explain(self, finding: Finding) -> Explanation | None:
        """What lowers another detector's finding, in the light of what is known of its suspects."""
        book = self._explainer.book
        suspects, everyone = (
            np.setdiff1d(book.of_account[list(accounts)], [-1]) for accounts in (finding.suspects, finding.accounts)
        )
        customers = suspects if len(suspects) else everyone  # an outsider is known only by the customers it deals with
        if not len(customers):
            return None
        if len(customers) <= MOST_EXPLAINED:
            found = [self._explainer.any(one, _places(book, one, finding.rows)) for one in customers.tolist()]
            if all(found):
                return max(filter(None, found), key=lambda one: one.factor)
        suspected = self.account_score[book.who.account[customers]] >= LOWEST_RAISED
        if book.who.described[customers].all() and suspected.mean() < CORROBORATED:
            most = "most of the" if suspected.any() else "the"
            whom = f"{most} customers' profiles, pasts" if len(customers) > 1 else "the customer's profile, past"
            return Explanation(UNCORROBORATED, f"Lowered, as the payments fit {whom} and peers.")
        return None


def _places(book: Book, customer: int, rows: tuple[int, ...]) -> Ints:
    start, end = book.edges[customer : customer + 2]
    return np.flatnonzero(np.isin(book.lines.row[start:end], rows)) + int(start)


def check(settings: Settings) -> None:
    """Raise an InputError if the setting `scenarios` cannot be used."""
    configured(settings)


def detect(
    ledger: Ledger, settings: Settings, profiles: pd.DataFrame, links: Links, texts: Texts | None = None
) -> ScenarioResult:
    """Judge every customer against their profile, their past and their peers. Time is linear in the ledger."""
    scenarios = configured(settings)
    book = Book.of(ledger, settings, profiles, links, everyone=len(scenarios) > len(BUILT_IN))
    checks = [check_of(book, scenario, limits) for scenario, limits in scenarios]
    found = [
        (scenario, limits.weight, hits)
        for (scenario, limits), checked in zip(scenarios, checks, strict=True)
        if checked.ran
        for hits in scenario.find(book, limits)
    ]
    ties = np.concatenate([np.empty((0, 2), int), *(hits.ties for _, _, hits in found)])
    explainer = Explainer(book, texts)
    rings = sorted(rings_of(book, suspects_of(book, found), ties), key=lambda ring: -ring.score)
    return _result(book, [_explained(book, explainer, ring) for ring in rings], checks, explainer)


def _explained(book: Book, explainer: Explainer, ring: Ring) -> Ring:
    """A trade explains its own customer. An event explains a small ring, if it explains every strong member."""
    members = ring.members
    if ring.score < LOWEST_RAISED:
        return ring
    found = [explainer.trade(one.customer, one.places) for one in members]
    if len(members) <= MOST_EXPLAINED and any(one.scenario.explainable for one in members[0].reasons):
        whole = (np.union1d(one.places, rest_of(book, one.customer, one.places)) for one in members)
        events = [explainer.any(one.customer, places) for one, places in zip(members, whole, strict=True)]
        strong = [event for one, event in zip(members, events, strict=True) if one.score >= members[0].score / 2]
        found = [trade or event for trade, event in zip(found, events, strict=True)] if all(strong) else found
    return Ring.of(map(Suspect.lowered_by, members, found), ring.shared, 0 if found[0] else ring.feeders)


def _result(book: Book, rings: list[Ring], checks: list[Check], explainer: Explainer) -> ScenarioResult:
    score, typology = np.zeros(len(book.who) + 1), np.full(len(book.who) + 1, "", object)
    findings, describer = [], Describer(book)
    for ring in rings:
        whole = ring.score
        if whole >= LOWEST_RAISED:
            findings.append(describer.finding(ring))
        strongest = max(one.score for one in ring.members)
        for member in ring.members:  # a faint member of a strong ring rises only part of the way
            score[member.customer] = member.score + (whole - member.score) * member.score / strongest
            typology[member.customer] = member.leading.scenario.typology
    findings.sort(key=lambda one: (-round(one.score, 3), one.start, -one.amount))
    return ScenarioResult(findings, score[book.of_account], typology[book.of_account], checks, explainer)
