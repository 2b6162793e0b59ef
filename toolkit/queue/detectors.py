"""The detectors that need no database, run on one ledger: flow signals, customer scenarios and screening."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from moneytrail import flows, scenarios
from moneytrail.customers.links import Links, find_links
from moneytrail.customers.own_bank import with_our_bank
from moneytrail.customers.profiles import filed_particulars, profiles_of
from moneytrail.flows.history import History
from moneytrail.ledger import Ledger
from moneytrail.model.customers import Link
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.screening import findings as screening
from moneytrail.screening.matching import Listed
from moneytrail.settings import Settings


@dataclass(frozen=True)
class Background:
    """What the bank knows beside the ledger's arrays."""

    particulars: pd.DataFrame = field(default_factory=lambda: filed_particulars(None, ""))
    texts: scenarios.Texts | None = None  # the references of some rows
    judged: Sequence[Link] = ()  # the links that people have confirmed or undone
    watchlist: Sequence[Listed] = ()
    cleared: frozenset[str] = frozenset()  # the ids of the watchlist hits that people have dismissed
    profiles: pd.DataFrame | None = None  # by account; where they are ready, `particulars` is not read
    history: History | None = None  # of the flow signals, where the settled rows are still those that it was made from
    memo: Memo = field(default_factory=Memo)  # of links, screening and a learnt model; a search adds to it


@dataclass(frozen=True)
class Detected:
    findings: list[Finding]  # of the flow signals and the scenarios, not yet merged
    listings: list[Finding]  # of screening
    flows: flows.Detection
    scenarios: scenarios.ScenarioResult
    unexplained: Floats  # by account: the share of its flow score that nothing innocent explains
    ours: Mask  # by account: whether the ledger holds its whole history
    our_bank: str | None  # as given, or as recognised
    profiles: pd.DataFrame
    links: Links
    earlier: History | None  # from which the flow signals went on


def detect(ledger: Ledger, settings: Settings, background: Background, notices: Notices = SILENT) -> Detected:
    known = background.profiles
    if known is None:
        known = profiles_of(ledger, background.particulars, settings.our_bank, background.memo)
    links = find_links(ledger, known, background.judged, background.memo)
    ours = known.ours.to_numpy(bool)
    settings = with_our_bank(settings, ledger, known)
    earlier = history if (history := background.history) and history.fits(ledger, settings) else None
    by_flow = flows.detect(ledger, settings, earlier, notices=notices)
    by_scenario = scenarios.detect(ledger, settings, known, links, background.texts)

    findings, unexplained = list(by_scenario.findings), np.ones(len(ours))
    for finding in by_flow.findings:
        if explanation := by_scenario.explain(finding):
            unexplained[list(finding.accounts)] = np.minimum(unexplained[list(finding.accounts)], explanation.factor)
            parts = {name: round(part * explanation.factor, 3) for name, part in finding.breakdown.items()}
            finding = finding.judged(explanation.sentence, parts)
        findings.append(finding)
    listings = screening.detect(ledger, known, background.watchlist, notices, background.memo, background.cleared)
    findings, listings = ([one for one in part if ours[list(one.accounts)].any()] for part in (findings, listings))
    return Detected(
        findings, listings, by_flow, by_scenario, unexplained, ours, settings.our_bank, known, links, earlier
    )
