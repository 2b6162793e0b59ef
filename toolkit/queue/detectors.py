"""The detectors that need no database, run on one ledger: flow signals and customer scenarios."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from moneytrail import flows, scenarios
from moneytrail.customers.links import find_links
from moneytrail.customers.own_bank import recognise_bank
from moneytrail.customers.profiles import profiles
from moneytrail.ledger import Ledger
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.settings import Settings


@dataclass(frozen=True)
class Background:
    """What the bank knows beside the ledger's arrays."""

    properties: pd.DataFrame | None = None  # of the accounts, as the accounts files gave them
    texts: scenarios.Texts | None = None  # the references of some rows


@dataclass(frozen=True)
class Detected:
    findings: list[Finding]  # of every detector, not yet merged
    flows: flows.Detection
    scenarios: scenarios.ScenarioResult
    unexplained: Floats  # by account: the share of its flow score that nothing innocent explains
    ours: Mask  # by account: whether the ledger holds its whole history
    our_bank: str | None  # as given, or as recognised


def detect(ledger: Ledger, settings: Settings, background: Background, notices: Notices = SILENT) -> Detected:
    known = profiles(ledger, background.properties, settings.our_bank, notices)
    ours = known.ours.to_numpy(bool)
    settings = settings.changed(our_bank=settings.our_bank or recognise_bank(ledger, ours))
    by_flow = flows.detect(ledger, settings)
    by_scenario = scenarios.detect(ledger, settings, known, find_links(ledger, known), background.texts)

    findings, unexplained = list(by_scenario.findings), np.ones(len(ours))
    for finding in by_flow.findings:
        if explanation := by_scenario.explain(finding):
            unexplained[list(finding.accounts)] = np.minimum(unexplained[list(finding.accounts)], explanation.factor)
            parts = {name: round(part * explanation.factor, 3) for name, part in finding.breakdown.items()}
            finding = replace(finding, breakdown=parts, reason=f"{finding.reason} {explanation.sentence}")
        findings.append(finding)
    findings = [finding for finding in findings if ours[list(finding.accounts)].any()]
    return Detected(findings, by_flow, by_scenario, unexplained, ours, settings.our_bank)
