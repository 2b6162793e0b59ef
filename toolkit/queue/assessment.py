"""What the detectors make of a ledger: one finding a customer or ring, and a risk for each transfer and account."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.flows.detection import Signals
from moneytrail.learning.model import LEARNT, Model
from moneytrail.learning.settled import judge
from moneytrail.ledger import Ledger
from moneytrail.model.alerts import VICTIM
from moneytrail.model.findings import Finding
from moneytrail.model.scores import EVEN, TOP, largest_first
from moneytrail.queue.detectors import Detected
from moneytrail.queue.marks import Marks, apply
from moneytrail.queue.merging import FURTHER_WEIGHT, merged, with_listings
from moneytrail.queue.totals import with_totals
from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings

_SUREST = 1 - 1e-9
LEAST = 10.0  # the lowest score at which flows raise an alert on a customer on file
NOT_RAISED = LEAST / TOP  # the highest risk of a customer on file whom no alert speaks against
LEARNT_ALONE = 0.7 * TOP  # the most that the model gives without a detector: its reasons are harder to explain


@dataclass(frozen=True)
class Assessment:
    findings: list[Finding]  # best first
    risk: Floats  # by ledger row, from 0 to 1
    flagged: Mask  # by ledger row
    account_risk: Floats  # by account; 0 for pseudo-accounts and for other banks' customers
    account_signal: NDArray[Any]  # by account: the name of what speaks most against it, or None
    notes: list[str]


def assess(
    ledger: Ledger,
    settings: Settings,
    detected: Detected,
    own: Sequence[Marks] = (),
    model: Model | None = None,
    memo: Memo | None = None,
) -> Assessment:
    """`own` are the user's signals. With a `model`, it and they alone decide a transfer's `risk` and `flagged`."""
    ours, by_flow = detected.ours, detected.flows
    findings, signals = merged(ledger, detected.findings, ours), dict(by_flow.signals)
    notes = [*by_flow.cuts, *detected.scenarios.notes]
    if not model and (faint := [one for one in findings if _is_negligible(detected, one)]):
        findings = [one for one in findings if not _is_negligible(detected, one)]
        notes.append(
            f"Not raised: {counted(len(faint), 'faint pattern')} in known customers' payments, scoring under {LEAST:g}."
        )
    score, account_score, flagged = by_flow.score.copy(), by_flow.account_score.copy(), np.zeros(len(ledger), bool)
    further, suspect = list(own), _spoken_against(detected)
    if model and len(ledger):
        settings = settings.changed(our_bank=detected.our_bank)
        belief, table = judge(model, ledger, settings, memo or Memo(), detected.earlier, by_flow.history)
        score, account_score = -np.log1p(-np.minimum(belief, _SUREST)), np.zeros_like(account_score)
        rows = table.index.to_numpy()
        names, points = (LEARNT, "like known cases", "The learnt model"), LEARNT_ALONE * _as_risk(score[rows])
        further.insert(0, Marks(*names, rows, points, lambda rows: model.why(table.loc[rows]), stays_on_scale=True))
        signals = {LEARNT: pd.Series(score)}
        findings = [_doubted(finding, belief, suspect) for finding in findings]
    else:
        flagged[[row for finding in (*findings, *detected.listings) for row in finding.rows]] = True
        flagged &= suspect
    for marks in own:
        signals[marks.name] = pd.Series(marks.points, marks.rows)
        score[marks.rows] += marks.points
    for marks in further:
        findings, cut = apply(ledger, ours, findings, marks)
        findings, notes = merged(ledger, findings, ours), notes + cut
        flagged[marks.rows] = True
        scored = np.arange(len(ledger)) if marks.name == LEARNT else marks.rows
        for end in ledger.ends:
            np.maximum.at(account_score, end[scored], score[scored])

    risk, account_risk = _as_risk(score), _as_risk(account_score)
    if not model:  # what the user's own signals mark is not lowered
        lowered = np.minimum(account_risk * detected.unexplained, _ceilings(detected, findings))
        account_risk = np.where(account_score > by_flow.account_score, account_risk, lowered)
    account_signal = _strongest_signals(ledger, signals)
    by_scenario = detected.scenarios.account_score / TOP * (not model)
    account_signal = np.where(by_scenario > account_risk, detected.scenarios.account_scenario, account_signal)
    account_risk = np.maximum(account_risk, by_scenario)
    for finding in (*findings, *detected.listings):  # flows have scored their own suspects and transfers, one by one
        if finding.detector != "flows" and finding.suspects:
            share, rows = min(finding.score / TOP, 1), np.array(finding.rows, int)
            suspects = [one for one in finding.suspects if finding.accounts.get(one) != VICTIM] or [*finding.suspects]
            rows = rows[suspect[rows]]
            if finding.subject or model:
                account_risk[suspects] = np.maximum(account_risk[suspects], share)
            if not model:
                risk[rows] = np.maximum(risk[rows], share)
    seen = ours[ledger.sender] | ours[ledger.receiver]
    risk *= seen
    judged = {account for one in detected.scenarios.findings for account in one.suspects}
    findings = with_totals(ledger, with_listings(ledger, findings, detected.listings, ours), judged)
    return Assessment(findings, risk, flagged & seen, account_risk * ours, account_signal, notes)


def _spoken_against(detected: Detected) -> Mask:
    """By row. A flow finding also shows its subject's wages and rent, and those are not suspect."""
    suspect = detected.flows.score > 0
    suspect[[row for one in (*detected.scenarios.findings, *detected.listings) for row in one.rows]] = True
    return suspect


def _is_negligible(detected: Detected, finding: Finding) -> bool:
    """Where nothing is known of the accounts, even a faint finding may be the best lead that there is."""
    is_faint = finding.detector == "flows" and finding.score < LEAST
    return is_faint and bool(detected.scenarios.described[list(finding.accounts)].any())


def _ceilings(detected: Detected, findings: Sequence[Finding]) -> Floats:
    """By account. Flows know no profiles, so they may not rank a customer on file above that customer's alert.

    Nor above the parts of it that suspect this very account, which would be to borrow the others' score.
    """

    def best(some: Iterable[Finding]) -> Floats:
        shares = np.zeros(len(detected.ours))
        for finding in some:
            shares[list(finding.suspects)] = np.maximum(shares[list(finding.suspects)], finding.score / TOP)
        return shares

    by_flow = best(one for one in detected.findings if one.detector == "flows")
    by_scenario = best(one for one in detected.findings if one.detector != "flows")
    less, more = np.sort([by_flow, by_scenario], axis=0)
    own = more + (1 - more) * FURTHER_WEIGHT * less
    return np.where(detected.scenarios.described, np.maximum(np.minimum(own, best(findings)), NOT_RAISED), 1.0)


def _as_risk(nats: Floats) -> Floats:
    """From 0 to 1, with even odds at a half. A probability would round all that is sure to 1, and lose the order."""
    return nats / (nats + EVEN)


def _doubted(finding: Finding, belief: Floats, suspect: Mask) -> Finding:
    """A finding keeps as much of its score as the model believes in the more suspect half of its evidence."""
    beliefs = np.sort(belief[[row for row in finding.rows if suspect[row]] or list(finding.rows)])
    doubt = round(float(finding.score * (1 - beliefs[len(beliefs) // 2 :].mean())), 3)
    parts = {**finding.breakdown, "learnt doubt": -doubt} if doubt else finding.breakdown
    return replace(finding, breakdown=largest_first(parts))


def _strongest_signals(ledger: Ledger, signals: Signals) -> NDArray[Any]:
    strongest, which = np.zeros(len(ledger.accounts), np.float32), np.full(len(ledger.accounts), -1)
    for number, nats in enumerate(signals.values()):
        best = np.zeros_like(strongest)
        for end in ledger.ends:
            np.maximum.at(best, end[nats.index], nats.to_numpy(np.float32))
        which[best > strongest] = number
        strongest = np.maximum(strongest, best)
    return np.take(np.array([*signals, None], object), which)
