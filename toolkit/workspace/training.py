"""Training the autoencoders on a ledger, correcting their labels, and comparing window widths."""

import getpass
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from moneytrail.errors import ConflictError, InputError
from moneytrail.patterns.autoencoders.scoring import LABELS, SHIPPED, WEIGHTS, Scorer
from moneytrail.patterns.listing import given_label
from moneytrail.patterns.training import corrections
from moneytrail.patterns.training.census import summarise, take_census
from moneytrail.runtime import progress
from moneytrail.settings import parse_width
from moneytrail.workspace.base import Base

SAMPLES = 10_000
EPOCHS = 100
SAMPLE_RANGE = range(25, 100_001)
WIDTHS = ("day", "week", "2w", "month")


class TrainVerbs(Base):
    def train(
        self, *, paper: bool = True, samples: int = SAMPLES, epochs: int = EPOCHS, force: bool = False
    ) -> pd.DataFrame:
        """Run the paper's experiment on this ledger, refit the default models, and write training.html.

        The refitted models are adopted only if they are better, or if `force`. Returns balanced accuracies, or
        without `paper` the refitted models' marks; `attrs` has the other tables, `findings`, `adopted` and `report`.
        """
        if samples not in SAMPLE_RANGE or epochs < 1:
            raise InputError("Training needs from 25 to 100,000 samples, and at least one epoch.")
        census = take_census(self.db, self.whole_ledger(), self.settings.window, self.settings.timezone)
        if not census.labelled:
            raise ConflictError(
                f"No window ({census.width}) has a community of four accounts or more, so nothing to train on. "
                "`moneytrail windows` compares other widths."
            )
        with progress.step("Loading PyTorch"):
            from moneytrail.patterns.paper.experiment import run_experiment
            from moneytrail.patterns.training.refit import refit
            from moneytrail.reports.training import write_training_page

        shipped, in_use = Scorer(SHIPPED.parent).autoencoders, Scorer(self.folder / "models").autoencoders
        standing = corrections.read(self.db).query("not superseded")
        refitted = refit(shipped, in_use, census, list(zip(standing["shape"], standing.label, strict=True)), samples)
        better, why = refitted.verdict
        if adopted := better or force:
            with self.exclusive():
                refitted.models.save(self.folder / "models" / WEIGHTS)
            outcome = f"They are adopted{'' if better else ' by force'}: `moneytrail run` labels anew."
        else:
            outcome = "The models in use stay."
        findings = [f"{why} {outcome}"]

        marks = pd.DataFrame([{"models": name} | asdict(marks) for name, marks in refitted.marks.items()])
        default = refitted.models if adopted else in_use
        experiment = run_experiment(self.db, census, default, samples, epochs) if paper else None
        if experiment:
            findings = experiment.findings + findings
        elif paper:
            findings.insert(0, "The paper's experiment needs two patterns with two communities each, and was left out.")
        report = write_training_page(self.folder / "training.html", census, experiment, marks, findings)
        progress.note("\n".join([*findings, f"Wrote {report}"]))
        table = (experiment.accuracy if experiment else marks).copy()
        table.attrs = {"findings": findings, "adopted": adopted, "report": report, "refit": marks.to_dict("records")}
        if experiment:
            table.attrs |= {
                "sets": experiment.sets.to_dict("records"),
                "matrices": {kind: matrix.to_dict("index") for kind, matrix in experiment.matrices.items()},
                "choice": experiment.choice.to_dict("records"),
            }
        return table

    def correct(self, community: str, label: str, *, note: str = "", by: str | None = None) -> pd.DataFrame:
        """Record what a community really is: a pattern, or "unfamiliar". The next `train` learns from it."""
        known = given_label(label, LABELS)
        assert known
        self.require_results()
        with self.exclusive():
            corrections.record(self.db, community.strip(), known, by or getpass.getuser(), note)
            return self.corrections(limit=1)

    def corrections(self, limit: int = 0) -> pd.DataFrame:
        """Every correction, newest first."""
        rows = corrections.read(self.db).drop(columns="shape")[::-1].reset_index(drop=True)
        return rows.head(limit or len(rows))

    def windows(self, widths: Sequence[str] = ()) -> pd.DataFrame:
        """Compare the communities that these window widths give. Nothing is stored.

        `covered` is the share of active accounts in a community of four or more, `familiar` that of communities which
        an autoencoder knows, and `agreement` that on which indicators and autoencoders agree.
        """
        widths = [widths] if isinstance(widths, str) else widths or (*WIDTHS, self.settings.window)
        distinct = {parse_width(width): width.strip() for width in reversed(widths)}
        by_length = sorted(distinct, key=lambda width: width[0] * (30.4 if width[1] == "M" else 1))
        ledger, scorer = self.whole_ledger(), Scorer(self.folder / "models")
        censuses = (take_census(self.db, ledger, distinct[width], self.settings.timezone) for width in by_length)
        return pd.DataFrame([summarise(census, scorer) for census in censuses])
