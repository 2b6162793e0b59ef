"""The label-free search of a ledger."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
import pandas as pd

from moneytrail.errors import ConflictError
from moneytrail.flows import history as stored
from moneytrail.flows.baseline.summary import Summary
from moneytrail.flows.history import History
from moneytrail.flows.marks import Marks
from moneytrail.flows.notes import Note, notes_on
from moneytrail.flows.parameters import FlowParameters
from moneytrail.flows.rings.findings import findings_from
from moneytrail.flows.rings.told import Recall, Told
from moneytrail.flows.scope import Scope
from moneytrail.flows.signals.scores import RECEIVER, SENDER
from moneytrail.flows.signals.search import SIGNALS
from moneytrail.flows.steps import Position, Step
from moneytrail.flows.walk import searched_rows, walk
from moneytrail.ledger import Ledger
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.settings import Settings

Signals = dict[str, "pd.Series[float]"]  # each signal's nats, for the ledger rows that it speaks against


@dataclass(frozen=True)
class Detection:
    """Scores are in nats: -log of the probability of innocence. Below ln 2 a transfer is more likely innocent."""

    signals: Signals
    score: Floats  # by ledger row: its strongest signal
    account_score: Floats  # by account: its highest row, or under ln 2 if it only takes part; 0 unless it is ours
    findings: list[Finding]  # best first
    notes: list[Note]
    history: History | None  # for the next search; None while nothing has settled

    @property
    def cuts(self) -> list[str]:
        """The notes as sentences."""
        return [note.text for note in self.notes]

    @property
    def settled_until(self) -> datetime | None:
        """Later rows will not change the score of any row before this time."""
        return self.history.settled_until if self.history else None


def detect(
    ledger: Ledger,
    settings: Settings,
    earlier: History | None = None,
    parameters: FlowParameters | None = None,
    notices: Notices = SILENT,
) -> Detection:
    """Score every transfer and account, and describe the rings. Time is linear in the rows that are searched.

    With the history of an `earlier` search, only what had not settled is searched, and the result is the same. The
    ledger then needs only the rows from `earlier.reads_from` on. If it lacks earlier ones, results begin there.
    """
    parameters = parameters or FlowParameters()
    if earlier and not earlier.fits(ledger, settings, parameters):
        raise ConflictError("The flow signals' history was made from other rows or settings. Search without it.")
    scope = Scope.of(ledger, settings, parameters, earlier.names if earlier else None)
    dated, tally, resume = searched_rows(scope, earlier), _Tally(), earlier.resume(scope) if earlier else None
    if earlier and resume:
        absurd, recognised = earlier.placed(ledger, earlier.absurd), earlier.parties(scope)[earlier.intermediaries]
        tally = _Tally((resume[-1],), absurd[absurd >= 0], recognised, earlier.crowded, earlier.shortened)

    settled = None
    with notices.step("Searching the flows", len(dated)) as advance:
        for judged in walk(scope, dated, resume):
            step, traffic, crowded = judged.step, judged.traffic, judged.search.crowded
            tally = _Tally(
                (*tally.marks, judged.marks),
                np.append(
                    tally.absurd, traffic.absurd[(step.own.start <= traffic.absurd) & (traffic.absurd < step.own.stop)]
                ),
                np.union1d(tally.recognised, np.flatnonzero(traffic.intermediary | traffic.newcomer)),
                tally.crowded + int(((judged.own.start <= crowded) & (crowded < judged.own.stop)).sum()),
                tally.shortened + step.shortened,
            )
            if step.settled:
                settled = step, judged.summary, tally
            advance(step.own.stop - step.own.start)
            del judged, traffic

    marks = Marks.joined(*tally.marks)
    timely, (pays, is_paid) = marks.take(marks.scores), np.isin(scope.ends(marks.row), tally.recognised)
    marks = marks.without_paths_through(SENDER * pays + RECEIVER * is_paid)
    # A ledger of recent rows may lack some that a finding would quote.
    is_whole = not earlier or earlier.is_whole(ledger)
    until = settled[0].end if settled and is_whole else None
    recall = Recall(scope, earlier.told if earlier and is_whole else {}, until)
    findings = findings_from(scope, marks, tally.absurd, recall)
    nats = -np.log1p(-timely.belief)
    return Detection(
        signals={name: pd.Series(nats[own], timely.row[own]) for name in SIGNALS for own in [timely.by(name)]},
        score=_row_scores(ledger, timely),
        account_score=_account_scores(ledger, marks, findings) * ledger.ours(settings.our_bank),
        findings=findings,
        notes=notes_on(scope, dated, tally.absurd, tally.recognised, tally.crowded, tally.shortened),
        history=_history(scope, dated, earlier, recall.kept, *settled) if settled else earlier,
    )


@dataclass(frozen=True)
class _Tally:
    """What the steps so far have found."""

    marks: tuple[Marks, ...] = ()
    absurd: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # rows
    recognised: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # parties
    crowded: int = 0
    shortened: int = 0


def _history(
    scope: Scope,
    dated: range,
    earlier: History | None,
    told: dict[str, Told],
    step: Step,
    summary: Summary,
    tally: _Tally,
) -> History:
    """Up to a step that has settled."""
    ledger = scope.ledger
    origin = earlier.position.origin if earlier else int(scope.seconds(slice(dated.start, dated.start + 1))[0])
    marks = Marks.joined(*tally.marks[bool(earlier) :])
    first = earlier.first_row(ledger) if earlier else dated.start
    marks, absurd = replace(marks, row=marks.row - first), tally.absurd - first
    return History(
        basis=stored.basis(ledger, scope.settings, scope.parameters),
        position=Position(origin, step.next_start, step.end),
        horizon=step.horizon,
        rows=step.window.stop - first,
        checksum=stored.checksum(ledger, step.next_start, step.horizon),
        names=scope.names,
        summary=summary,
        marks=Marks.joined(earlier.marks, marks) if earlier else marks,
        absurd=np.union1d(earlier.absurd, absurd) if earlier else absurd,
        intermediaries=tally.recognised,
        crowded=tally.crowded,
        shortened=tally.shortened,
        told=told,
    )


def _row_scores(ledger: Ledger, marks: Marks) -> Floats:
    score = np.zeros(len(ledger))
    np.maximum.at(score, marks.row, -np.log1p(-marks.belief))
    return score


def _account_scores(ledger: Ledger, marks: Marks, findings: list[Finding]) -> Floats:
    """A payer, victim or bystander keeps its order among its like, but never reaches even odds."""
    highest, belief, score = np.zeros(len(ledger.accounts)), marks.belief, _row_scores(ledger, marks)
    # Where several chains start or end, the ring shows what no one of them does.
    rows = np.array([row for finding in findings for row in finding.rows], np.int64)
    holder = np.repeat(np.arange(len(findings)), [len(finding.rows) for finding in findings]) << 32
    suspects = [number << 32 | account for number, finding in enumerate(findings) for account in finding.suspects]
    for side, end in zip((SENDER, RECEIVER), ledger.ends, strict=True):
        own = np.where(marks.actor & side, -np.log1p(-belief), math.log(2) * belief)
        np.maximum.at(highest, end[marks.row], own * (marks.intermediary & side == 0))
        theirs = rows[np.isin(holder | end[rows], suspects)]
        np.maximum.at(highest, end[theirs], score[theirs])
    return highest
