"""Training the autoencoders on a workspace's ledger, correcting their labels, and comparing window widths."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from moneytrail.errors import ConflictError, InputError
from moneytrail.ledger.whole import whole_ledger
from moneytrail.model.entries import Entry
from moneytrail.patterns.autoencoders.scoring import LABELS, SHIPPED, WEIGHTS, Scorer
from moneytrail.patterns.listing import given_label
from moneytrail.patterns.training import corrections
from moneytrail.patterns.training.census import summarise, take_census
from moneytrail.runs import read_state
from moneytrail.session import Session
from moneytrail.settings import parse_width

SAMPLE_RANGE = range(25, 100_001)
WIDTHS = ("day", "week", "2w", "month")


def train(session: Session, paper: bool, samples: int, epochs: int, force: bool) -> pd.DataFrame:
    if samples not in SAMPLE_RANGE or epochs < 1:
        raise InputError("Training needs from 25 to 100,000 samples, and at least one epoch.")
    db, settings, models = session.db, session.settings, session.folder / "models"
    with session.exclusive():
        census = take_census(db, whole_ledger(session), settings.window, settings.timezone, session.notices)
    if not census.labelled:
        raise ConflictError(
            f"No window ({census.width}) has a community of four accounts or more, so nothing to train on. "
            "`moneytrail windows` compares other widths."
        )
    with session.notices.step("Loading PyTorch"):
        from moneytrail.patterns.paper.experiment import run_experiment
        from moneytrail.patterns.training.refit import refit
        from moneytrail.reports.training import write_training_page

    shipped, in_use = Scorer(SHIPPED.parent).autoencoders, Scorer(models).autoencoders
    standing = corrections.read(db).query("not superseded")
    corrected = list(zip(standing["shape"], standing.label, strict=True))
    refitted = refit(shipped, in_use, census, corrected, samples, notices=session.notices)
    better, why = refitted.verdict
    if adopted := better or force:
        with session.exclusive():
            refitted.models.save(models / WEIGHTS)
        outcome = f"They are adopted{'' if better else ' by force'}: `moneytrail run` labels anew."
    else:
        outcome = "The models in use stay."
    findings = [f"{why} {outcome}"]

    marks = pd.DataFrame([{"models": name} | asdict(marks) for name, marks in refitted.accuracy.items()])
    default = refitted.models if adopted else in_use
    experiment = run_experiment(db, census, default, samples, epochs, session.notices) if paper else None
    if experiment:
        findings = experiment.findings + findings
    elif paper:
        findings.insert(0, "The paper's experiment needs two patterns with two communities each, and was left out.")
    report = write_training_page(session.folder / "training.html", census, experiment, marks, findings)
    session.notices.note("\n".join([*findings, f"Wrote {report}"]))
    table = (experiment.accuracy if experiment else marks).copy()
    table.attrs = {"findings": findings, "adopted": adopted, "report": report, "refit": marks.to_dict("records")}
    if experiment:
        table.attrs |= {
            "sets": experiment.sets.to_dict("records"),
            "matrices": {kind: matrix.to_dict("index") for kind, matrix in experiment.matrices.items()},
            "choice": experiment.choice.to_dict("records"),
        }
    return table


def correct(session: Session, community: str, label: str, note: str, by: str | None) -> None:
    known = given_label(label, LABELS)
    assert known
    read_state(session.db).require_results()
    with session.log(by).writing() as writer:
        corrections.record(session.db, community.strip(), known, writer.actor.name, note)
        writer.append(Entry(kind="correction", about=community.strip(), summary=f"relabelled as {known}", note=note))


def list_corrections(session: Session) -> pd.DataFrame:
    return corrections.read(session.db).drop(columns="shape")[::-1].reset_index(drop=True)


def compare_widths(session: Session, widths: Sequence[str]) -> pd.DataFrame:
    settings = session.settings
    distinct = {parse_width(width): width.strip() for width in reversed(widths or (*WIDTHS, settings.window))}
    by_length = sorted(distinct, key=lambda width: width[0] * (30.4 if width[1] == "M" else 1))
    db, scorer = session.db, Scorer(session.folder / "models")
    with session.exclusive():
        ledger = whole_ledger(session)
        censuses = (take_census(db, ledger, distinct[one], settings.timezone, session.notices) for one in by_length)
        return pd.DataFrame([summarise(census, scorer) for census in censuses])
