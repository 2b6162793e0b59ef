"""Measuring a workspace's queue. Nothing stored changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from moneytrail.errors import InputError
from moneytrail.learning.model import Model
from moneytrail.learning.truth import Source, name_of, read_truth
from moneytrail.ledger.whole import whole_ledger
from moneytrail.loaders.sources.small_tables import read_small_table
from moneytrail.queue.background import read_background
from moneytrail.queue.inputs import MODEL_FILE, signal_files
from moneytrail.queue.own_signals import read_signal
from moneytrail.runtime.notices import Notices
from moneytrail.session import Session
from moneytrail.settings import Settings
from moneytrail.shifts import evaluation as shifts
from moneytrail.validation.evaluation import COLUMNS, Evaluation, paper_scores
from moneytrail.validation.measures import Measure

NO_TRUTH = "There is nothing to measure against. Name a file of what is known to be bad."


@dataclass(frozen=True)
class Validation:
    tests: Evaluation
    measures: pd.DataFrame
    truth: str  # what to call it; empty if there was none


def evaluate(session: Session, truth: Source | None, budget: int, replay: int, plant: bool) -> Validation:
    folder = session.folder
    if budget < 1 or replay < 0:
        raise InputError("The budget must be 1 or more, and the number of windows to replay 0 or more.")
    if truth is None and any(folder.glob("labels/*.csv")):
        truth = folder / "labels"
    if truth is None and not plant:
        raise InputError(NO_TRUTH)
    session.require_workspace()
    with session.exclusive():
        ledger = whole_ledger(session)
        known = None if truth is None else read_truth(session, ledger, truth)
        own = [read_signal(session.db, ledger, file) for file in signal_files(folder)]
        background = read_background(session, ledger)
        papers = paper_scores(session.db, ledger, session.settings) if known else {}
    if known and not known.accounts.any():
        raise InputError(f"{name_of(truth)} lists nothing as bad, so there is nothing to find.")

    tests = Evaluation(
        ledger, session.settings, budget, Model.read(folder / MODEL_FILE), own, background, session.notices
    )
    measures: list[Measure] = []
    if known:
        with session.notices.step("Looking back"):
            measures += tests.look_back(known, papers)
        measures += tests.past_only(known, replay) if replay else ()
    measures += tests.planted() if plant else ()
    if not measures:
        raise InputError(NO_TRUTH)
    return Validation(tests, pd.DataFrame(measures)[COLUMNS], name_of(truth))


def evaluate_shifts(
    verdicts: Source,
    listed: Callable[[], pd.DataFrame],
    by: str,
    k: Sequence[int],
    settings: Settings,
    notices: Notices,
) -> pd.DataFrame:
    """`listed` gives the list, which is worked out only once the verdicts have been read."""
    expected = (by, *shifts.NODES, *shifts.VERDICTS)
    if isinstance(verdicts, pd.DataFrame):
        judged = shifts.read_verdicts(verdicts, by, settings)
    else:
        table = read_small_table(Path(verdicts), expected)
        judged = shifts.read_verdicts(table.rows, by, settings, table.has_header)
    for note in judged.notes:
        notices.note(note)
    rows = listed()
    measures = shifts.evaluate(rows, judged, k or shifts.DEPTHS)
    if len(rows) and measures.unjudged.eq(measures.listed).all():
        node, _ = next(iter(judged.relevant))
        notices.note(
            f"No row has a verdict. The list has nodes such as {rows.node[0]!r}, the verdicts such as {node!r}."
        )
    return measures
