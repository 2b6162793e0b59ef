"""Reports for managers, auditors and validators, and refitting the autoencoders."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from moneytrail import training
from moneytrail.oversight import sampling
from moneytrail.oversight.monthly import monthly
from moneytrail.runtime.files import output_file
from moneytrail.workspace.base import File, Ids, listed, table_of
from moneytrail.workspace.results import ResultVerbs


class OversightVerbs(ResultVerbs):
    def monthly_report(self, month: str | None = None, *, report: File | None = None) -> pd.DataFrame:
        """A row for each figure of a month's work, such as "2027-01"; by default this one. `report` is a page."""
        from moneytrail.reports.oversight import monthly_rows, write_monthly

        found = self._results(lambda: monthly(self.session, month))
        if report:
            self.session.notices.note(f"Wrote {write_monthly(output_file(report), found, self.settings.institution)}")
        return monthly_rows(found)

    def coverage(self, *, report: File | None = None, limit: int = 0) -> pd.DataFrame:
        """The risks that the last run looked for, with their thresholds, then those that it did not, with why."""
        from moneytrail.oversight.coverage import coverage
        from moneytrail.reports.oversight import coverage_table, write_coverage

        risks = self._results(lambda: coverage(self.db))
        if report:
            self.session.notices.note(f"Wrote {write_coverage(output_file(report), risks, self.settings.institution)}")
        return self._first(coverage_table(risks), limit)

    def sample(self, size: int = 25, *, seed: int = 0, by: str | None = None) -> pd.DataFrame:
        """Customers without an alert, to review: half from just below the cut, and half from all the rest."""
        return table_of(sampling.Drawn, sampling.sample(self.session, size, seed, by))

    def evaluate(
        self,
        truth: File | pd.DataFrame | None = None,
        *,
        budget: int = 100,
        replay: int = 8,
        plant: bool = True,
        report: File | None = None,
    ) -> pd.DataFrame:
        """Measure the ranking and the queue, and write the validation report, by default to validation.html.

        `truth` lists what is known to be bad; by default it is the labels that the ledger's files had, if any.
        `budget` is the number of alerts that analysts have time for, and `replay` that of the windows to score from
        their past alone. `plant` adds schemes to a copy of the ledger, which needs no truth. Nothing stored changes.
        """
        from moneytrail.reports.validation import write_validation
        from moneytrail.validation.evaluate import evaluate

        path = output_file(report) if report else self.folder / "validation.html"
        found = evaluate(self.session, truth, budget, replay, plant)
        self.session.notices.note(f"Wrote {write_validation(path, found.tests, found.measures, found.truth)}")
        return found.measures

    def evaluate_shifts(
        self, verdicts: File | pd.DataFrame, by: str = "account", *, k: Sequence[int] = (), **options: Any
    ) -> pd.DataFrame:
        """P@K, average P@K and r* of the list that `shifts(by, **options)` gives."""
        from moneytrail.validation.evaluate import evaluate_shifts

        settings = self.settings.changed(period=options.get("period"))
        return evaluate_shifts(verdicts, lambda: self.shifts(by, **options), by, k, settings, self.session.notices)

    def train(
        self, *, paper: bool = True, samples: int = 10_000, epochs: int = 100, force: bool = False
    ) -> pd.DataFrame:
        """Run the paper's experiment on this ledger, refit the default models, and write training.html.

        The refitted models are adopted only if they are better, or if `force`. Returns balanced accuracies, or
        without `paper` the refitted models' marks; `attrs` has the other tables, `findings`, `adopted` and `report`.
        """
        return training.train(self.session, paper, samples, epochs, force)

    def correct(self, community: str, label: str, *, note: str = "", by: str | None = None) -> pd.DataFrame:
        """Record what a community really is: a pattern, or "unfamiliar". The next `train` learns from it."""
        training.correct(self.session, community, label, note, by)
        return training.list_corrections(self.session).head(1)

    def corrections(self, limit: int = 0) -> pd.DataFrame:
        """Every correction, newest first."""
        return self._first(training.list_corrections(self.session), limit)

    def windows(self, widths: Ids = ()) -> pd.DataFrame:
        """Compare the communities that these window widths give. Nothing is stored.

        `covered` is the share of active accounts in a community of four or more, `familiar` that of communities which
        an autoencoder knows, and `agreement` that on which indicators and autoencoders agree.
        """
        return training.compare_widths(self.session, listed(widths))
