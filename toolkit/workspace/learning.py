"""The verbs that use labels: to fit a model, and to say how well the queue does."""

import os
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail.alerts import listing
from moneytrail.cases import verdict_labels
from moneytrail.errors import InputError
from moneytrail.queue.inputs import MODEL_FILE, signal_files
from moneytrail.runtime.progress import note, step
from moneytrail.workspace.analysis import AnalysisVerbs

Source = str | os.PathLike[str] | pd.DataFrame
VALIDATION = "validation.html"


class LearnVerbs(AnalysisVerbs):
    def learn(self, labels: Source | None = None, *, until: str | date | None = None) -> pd.DataFrame:
        """Fit a model to `labels` (transfers or accounts known to be bad), or else to the analysts' verdicts.

        No label from `until` on is read. If the model beats the label-free ranking on the later part of the labelled
        period, it is `adopted`: it sets `risk` and `flagged` now and in every later run. One row says how it did.
        """
        from moneytrail.learning import fitting, targets
        from moneytrail.learning.model import features_of
        from moneytrail.learning.truth import read_truth

        end = self.settings.moment(until) if until else None
        self.require_workspace()
        with self.exclusive():
            ledger = self.whole_ledger(with_model=True)
            db, table = self.db, None
            if labels is None:
                if not (verdicts := verdict_labels(db)):
                    raise InputError(self._no_labels())
                target = targets.of_verdicts(db, ledger, verdicts, listing.read_alerts(db), end)
            elif (truth := read_truth(db, ledger, self.settings, labels)).transfers is not None:
                target = targets.of_transfers(ledger, truth.transfers.row.to_numpy(int), end)
            else:
                table = features_of(ledger, self.settings)
                target = targets.of_accounts(ledger, truth.accounts, end, table)
            model = fitting.fit(ledger, self.settings, target, table)
            last = pd.Timestamp(ledger.at[len(target) - 1], tz="UTC") + pd.Timedelta(microseconds=1)
            origin = {"labels": _name(labels, "verdicts"), "until": (end or last).isoformat()}
            model = replace(model, card=model.card | origin | {"fitted_at": datetime.now(UTC).isoformat()})
            if model.card["adopted"]:
                model.write(self.folder / MODEL_FILE)
                self.run()
        return pd.DataFrame([model.card | {"model": model.digest}])

    def forget(self) -> bool:
        """Go back to the label-free ranking. Says whether there was a learnt model."""
        self.require_workspace()
        with self.exclusive():
            if had := (self.folder / MODEL_FILE).exists():
                (self.folder / MODEL_FILE).unlink()
                self.run()
        return had

    def evaluate(
        self,
        truth: Source | None = None,
        *,
        budget: int = 100,
        replay: int = 8,
        plant: bool = True,
        report: str | os.PathLike[str] | None = None,
    ) -> pd.DataFrame:
        """Measure the ranking and the queue, and write the validation report, by default to validation.html.

        `truth` lists what is known to be bad; by default it is the labels that the ledger's files had, if any.
        `budget` is the number of alerts that analysts have time for, and `replay` that of the windows to score from
        their past alone. `plant` adds schemes to a copy of the ledger, which needs no truth. Nothing stored changes.
        """
        from moneytrail.learning.model import Model
        from moneytrail.learning.truth import read_truth
        from moneytrail.queue.own_signals import read_signal
        from moneytrail.reports.html import check_path
        from moneytrail.reports.validation import write_validation
        from moneytrail.validation.evaluation import COLUMNS, Evaluation, paper_scores

        path = Path(report) if report else self.folder / VALIDATION
        if budget < 1 or replay < 0:
            raise InputError("The budget must be 1 or more, and the number of windows to replay 0 or more.")
        if truth is None and any(self.folder.glob("labels/*.csv")):
            truth = self.folder / "labels"
        if truth is None and not plant:
            raise InputError("There is nothing to measure against. Name a file of what is known to be bad.")
        self.require_workspace()
        check_path(path)
        with self.exclusive():
            ledger = self.whole_ledger(with_model=(self.folder / MODEL_FILE).exists())
            known = None if truth is None else read_truth(self.db, ledger, self.settings, truth)
            own = [read_signal(self.db, ledger, file) for file in signal_files(self.folder)]
            papers = paper_scores(self.db, ledger, self.settings) if known else {}
        if known and not known.accounts.any():
            raise InputError(f"{_name(truth, '')} lists nothing as bad, so there is nothing to find.")
        tests = Evaluation(ledger, self.settings, budget, Model.read(self.folder / MODEL_FILE), own)
        rows: list[dict[str, Any]] = []
        if known:
            with step("Looking back"):
                rows += tests.look_back(known, papers)
            rows += tests.past_only(known, replay) if replay else ()
        rows += tests.planted() if plant else ()
        if not rows:
            raise InputError("There is nothing to measure against. Name a file of what is known to be bad.")
        table = pd.DataFrame(rows, columns=COLUMNS)
        note(f"Wrote {write_validation(path, tests, table, _name(truth, ''))}")
        return table

    def _no_labels(self) -> str:
        kept = self.folder / "labels"
        hint = f" The ledger's own are kept apart: use --labels {kept}" if any(kept.glob("*.csv")) else ""
        return f"There are no labels to learn from. Give --labels FILE, or decide on some alerts first.{hint}"


def _name(source: Source | None, otherwise: str) -> str:
    return otherwise if source is None else "a table" if isinstance(source, pd.DataFrame) else str(source)
