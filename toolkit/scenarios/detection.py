"""All scenarios, run over a ledger."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.customers.gaps import Gaps
from moneytrail.customers.links import Links
from moneytrail.errors import Advised
from moneytrail.ledger.arrays import Ledger
from moneytrail.ledger.strays import credibly_dated
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.text import counted, few
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.lines import months_of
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
    account_score: Floats  # by account, 0 to 100: its customer's score, raised towards that of their ring
    account_scenario: NDArray[Any]  # by account: the typology behind that score, or ""
    checks: list[Check]
    notes: list[str]
    _explainer: Explainer
    _first: int  # the ledger's row with which the book begins

    @property
    def gaps(self) -> Gaps:
        return self._explainer.book.gaps

    @cached_property
    def described(self) -> Mask:
        """By account: whether the scenarios had a profile to judge it by."""
        book = self._explainer.book
        return np.append(book.who.described, False)[book.of_account]

    def explain(self, finding: Finding) -> Explanation | None:
        """What lowers another detector's finding, in the light of what is known of its suspects."""
        book, rows = self._explainer.book, np.array(finding.rows) - self._first
        if not book.has_known:
            return None
        customers = _customers(book, finding.suspects)
        if not len(customers):  # an outsider is known only by the customers it deals with
            customers = _customers(book, finding.accounts)
        if not len(customers) or finding.rows[-1] < self._first:
            return None
        if len(customers) <= MOST_EXPLAINED:
            found = [self._explainer.any(one, _places(book, one, rows)) for one in customers.tolist()]
            if found[0] and all(found):  # the sentence is read as being about the finding's subject
                return replace(found[0], factor=max(one.factor for one in filter(None, found)))
        suspected = self.account_score[book.who.account[customers]] >= LOWEST_RAISED
        if book.who.described[customers].all() and suspected.mean() < CORROBORATED:
            most = "most of the" if suspected.any() else "the"
            whom = f"{most} customers' profiles, pasts" if len(customers) > 1 else "the customer's profile, past"
            excess = np.median([self._explainer.excess(one, _places(book, one, rows)) for one in customers.tolist()])
            return Explanation(UNCORROBORATED, f"Lowered, as the payments fit {whom} and peers.").within(float(excess))
        return None


def _customers(book: Book, accounts: Iterable[int]) -> Ints:
    """In the accounts' order."""
    customers = book.of_account[list(accounts)]
    return np.asarray(pd.unique(customers[customers >= 0]))


def _places(book: Book, customer: int, rows: Ints) -> Ints:
    every = book.statement(customer)
    return np.asarray(np.flatnonzero(np.isin(book.lines.row[every], rows)) + every.start)


def check(settings: Settings) -> None:
    """Raise an InputError if the setting `scenarios` cannot be used."""
    configured(settings)


def first_row(ledger: Ledger, settings: Settings, profiles: pd.DataFrame) -> int:
    """Where the look-back begins. With no customers to know, there is so little to do that it has no bound."""
    months = months_of(ledger)
    if len(months) <= settings.scenario_months or (
        profiles.ours[ledger.party >= 0].all() and not profiles.in_file.any()
    ):
        return 0
    return int(np.searchsorted(ledger.at, months[-settings.scenario_months].astype(ledger.at.dtype)))


def detect(
    ledger: Ledger, settings: Settings, profiles: pd.DataFrame, links: Links, texts: Texts | None = None
) -> ScenarioResult:
    """Judge every customer against their profile, their past and their peers. Time is linear in the look-back."""
    dated = credibly_dated(ledger.at)
    ledger = ledger.take(slice(dated.start, dated.stop))
    scenarios, earlier, notes = configured(settings), first_row(ledger, settings, profiles), []
    first = dated.start + earlier
    if earlier:
        ledger = ledger.take(slice(earlier, None))
        notes.append(
            f"Customer scenarios looked back to {ledger.at[0].astype('datetime64[M]')}, and left out "
            f"{counted(earlier, 'earlier transfer')}. The setting is scenario_months."
        )
    book = Book.of(ledger, settings, profiles, links, everyone=len(scenarios) > len(BUILT_IN))
    if book.gaps.tills:
        cause = f"Customer scenarios took these accounts for cash: {few(book.gaps.tills)}."
        notes.append(Advised(cause, "Name them with --pseudo-account, and all else will too."))
    checks = [check_of(book, scenario, limits) for scenario, limits in scenarios]
    found = [
        (scenario, limits.weight, hits)
        for (scenario, limits), checked in zip(scenarios, checks, strict=True)
        if checked.ran
        for hits in scenario.find(book, limits)
    ]
    ties = np.concatenate([np.empty((0, 2), int), *(hits.ties for _, _, hits in found)])
    explainer = Explainer(book, texts, first)
    rings = sorted(rings_of(book, suspects_of(book, found), ties), key=lambda ring: -ring.score)
    rings = [_explained(book, explainer, ring) for ring in rings]
    findings = list(map(Describer(book).finding, (ring for ring in rings if ring.score >= LOWEST_RAISED)))
    findings = [replace(one, rows=tuple(first + row for row in one.rows)) for one in findings]
    findings.sort(key=lambda one: (-round(one.score, 3), one.start, -one.amount))
    return ScenarioResult(findings, *_by_account(book, rings), checks, notes, explainer, first)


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


def _by_account(book: Book, rings: list[Ring]) -> tuple[Floats, NDArray[Any]]:
    score, typology = np.zeros(len(book.who) + 1), np.full(len(book.who) + 1, "", object)
    for ring in rings:
        strongest = max(one.score for one in ring.members)
        for member in ring.members:
            # A faint member of a strong ring rises only part of the way. Victims do not share the culprit's score.
            rise = 0 if member.is_victim else (ring.score - member.score) * member.score / strongest
            score[member.customer] = member.score + rise
            typology[member.customer] = member.leading.scenario.typology
    return score[book.of_account], typology[book.of_account]
