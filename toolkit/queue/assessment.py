"""What the signals make of a ledger: its findings, and a risk for each transfer and account. It needs no database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from moneytrail import flows
from moneytrail.flows.detection import Signals
from moneytrail.learning.model import LEARNT, Model, features_of
from moneytrail.ledger import Ledger
from moneytrail.model.findings import Finding
from moneytrail.model.scores import largest_first
from moneytrail.queue import marks as marking
from moneytrail.queue.marks import Marks
from moneytrail.queue.merging import Composer, precedence
from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.settings import Settings

EVEN = float(np.log(2))  # the score of a transfer that is as likely innocent as not
_SUREST = 1 - 1e-9


@dataclass(frozen=True)
class Assessment:
    findings: list[Finding]  # best first
    risk: Floats  # by ledger row, from 0 to 1
    flagged: Mask  # by ledger row
    account_risk: Floats  # by account; 0 for pseudo-accounts and for outsiders to `our_bank`
    signals: Signals
    notes: list[str]


def assess(
    ledger: Ledger,
    settings: Settings,
    own: Sequence[Marks] = (),
    model: Model | None = None,
    detected: flows.Detection | None = None,
) -> Assessment:
    """`own` are the user's signals. With a `model`, it and they alone decide `risk` and `flagged`."""
    composer, found = Composer(ledger, settings), detected or flows.detect(ledger, settings)
    findings, signals, notes = composer.merged(found.findings), dict(found.signals), list(found.cuts)
    score, account_score, flagged = found.score.copy(), found.account_score.copy(), np.zeros(len(ledger), bool)
    further = list(own)
    if model and len(ledger):
        table = features_of(ledger, settings)
        belief = model.risk(table)
        score, account_score = -np.log1p(-np.minimum(belief, _SUREST)), np.zeros_like(account_score)
        rows = np.flatnonzero(belief >= 0.5)
        names = LEARNT, "like known cases", "The learnt model"
        further.insert(0, Marks(*names, rows, score[rows], lambda rows: model.why(table.iloc[rows])))
        signals = {LEARNT: pd.Series(score)}
        findings = [_doubted(finding, belief) for finding in findings]
    else:
        flagged[[row for finding in findings for row in finding.rows]] = True
    for marks in own:
        signals[marks.name] = pd.Series(marks.nats, marks.rows)
        score[marks.rows] += marks.nats
    for marks in further:
        findings, cut = marking.apply(composer, findings, marks)
        findings, notes = composer.merged(findings), notes + cut
        flagged[marks.rows] = True
        scored = np.arange(len(ledger)) if marks.name == LEARNT else marks.rows
        for end in (ledger.sender, ledger.receiver):
            np.maximum.at(account_score, end[scored], score[scored])
    seen = composer.ours[ledger.sender] | composer.ours[ledger.receiver]
    risk, account_risk = _as_risk(score, seen), _as_risk(account_score, composer.ours)
    return Assessment(sorted(findings, key=precedence), risk, flagged & seen, account_risk, signals, notes)


def _as_risk(score: Floats, kept: Mask) -> Floats:
    """From 0 to 1, with even odds at a half. A probability would round all that is sure to 1, and lose the order."""
    risk = score + EVEN  # one array serves every step, as it is as long as the ledger
    return np.multiply(np.divide(score, risk, out=risk), kept, out=risk)


def _doubted(finding: Finding, belief: Floats) -> Finding:
    """A ring keeps as much of its score as the model believes in the more suspect half of its evidence."""
    beliefs = np.sort(belief[list(finding.rows)])
    doubt = round(float(finding.score * (1 - beliefs[len(beliefs) // 2 :].mean())), 3)
    parts = {**finding.breakdown, "learnt doubt": -doubt} if doubt else finding.breakdown
    return replace(finding, breakdown=largest_first(parts))
