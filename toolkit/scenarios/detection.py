"""All scenarios, run over a ledger."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.customers.links import Links
from moneytrail.ledger.arrays import Ledger
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.checks import Check, check_of
from moneytrail.scenarios.describing import Describer, weights_of
from moneytrail.scenarios.explanations import Explainer, Explanation, Texts
from moneytrail.scenarios.library import BUILT_IN, configured
from moneytrail.scenarios.rings import Ring, rings_of
from moneytrail.scenarios.scenario import FAINT
from moneytrail.scenarios.suspects import suspects_of
from moneytrail.settings import Settings

LOWEST_RAISED = 20.0
MOST_EXPLAINED = 3  # suspects: more people than this are not one household's house move


@dataclass(frozen=True)
class ScenarioResult:
    findings: list[Finding]  # best first
    account_score: Floats  # by account, 0 to 100: its customer's score, or that of the ring they are in
    account_scenario: NDArray[Any]  # by account: the typology behind that score, or ""
    checks: list[Check]
    _explainer: Explainer

    def explain(self, finding: Finding) -> Explanation | None:
        """What lowers another detector's finding: each of its suspects must have an innocent explanation."""
        book = self._explainer.book
        suspects = list(finding.suspects or list(finding.accounts)[:1])
        customers = np.unique(book.of_account[suspects])
        customers = customers[customers >= 0].tolist()
        if not 0 < len(customers) <= MOST_EXPLAINED:
            return None
        found = []
        for customer in customers:
            start, end = book.edges[customer : customer + 2]
            places = np.flatnonzero(np.isin(book.lines.row[start:end], finding.rows)) + start
            if not (explanation := self._explainer.of_flow(customer, places)):
                return None
            found.append(explanation)
        return max(found, key=lambda one: one.factor)


def check(settings: Settings) -> None:
    """Raise an InputError if the setting `scenarios` cannot be used."""
    configured(settings)


def detect(
    ledger: Ledger, settings: Settings, profiles: pd.DataFrame, links: Links, texts: Texts | None = None
) -> ScenarioResult:
    """Judge every customer against their profile, their past and their peers. Time is linear in the ledger."""
    scenarios = configured(settings)
    everyone = bool(settings.high_risk_countries) or len(scenarios) > len(BUILT_IN)
    book = Book.of(ledger, settings, profiles, links, everyone)
    checks = [check_of(book, scenario, limits) for scenario, limits in scenarios]
    found = [
        (scenario, limits.weight, hits)
        for (scenario, limits), checked in zip(scenarios, checks, strict=True)
        if checked.ran
        for hits in scenario.find(book, limits)
    ]
    ties = np.concatenate([np.empty((0, 2), int), *(hits.ties for _, _, hits in found)])
    explainer, rings = Explainer(book, texts), []
    for ring in sorted(rings_of(book, suspects_of(book, found), ties), key=lambda ring: -weights_of(ring)[0]):
        if len(ring.members) <= MOST_EXPLAINED and weights_of(ring)[0] >= FAINT:
            ring = replace(ring, members=[one.explained(explainer) for one in ring.members])
        rings.append(ring)
    return _result(book, rings, checks, explainer)


def _result(book: Book, rings: list[Ring], checks: list[Check], explainer: Explainer) -> ScenarioResult:
    score, typology = np.zeros(len(book.who) + 1), np.full(len(book.who) + 1, "", object)
    findings, describer = [], Describer(book)
    for ring in rings:
        whole = weights_of(ring)[0]
        if whole >= LOWEST_RAISED:
            findings.append(describer.finding(ring))
        strongest = max(one.score for one in ring.members)
        for member in ring.members:  # a faint member of a strong ring rises only part of the way
            score[member.customer] = member.score + (whole - member.score) * member.score / strongest
            typology[member.customer] = member.reasons[0].scenario.typology
    findings.sort(key=lambda one: (-round(one.score, 3), one.start, -one.amount))
    return ScenarioResult(findings, score[book.of_account], typology[book.of_account], checks, explainer)
