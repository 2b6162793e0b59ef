"""A run, and the verbs that end in one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

import pandas as pd

from moneytrail import status, updating
from moneytrail.ledger import imports
from moneytrail.model.time_range import Day, TimeRange
from moneytrail.queue import inputs
from moneytrail.runtime.files import output_file
from moneytrail.workspace.base import File
from moneytrail.workspace.ledger import LedgerVerbs

if TYPE_CHECKING:
    from moneytrail.loaders.options import Input


class RunVerbs(LedgerVerbs):
    def run(
        self,
        *sources: "Input | Sequence[Input]",
        window: str | None = None,
        period: str | None = None,
        our_bank: str | None = None,
        scheduler: str | None = None,
        on_loaded: Callable[[pd.DataFrame], None] | None = None,
        **loading: Any,
    ) -> pd.DataFrame:
        """Load the sources, if any; analyse what is new; write the results to the graph; write the report.

        `loading` takes the options of `load`, and `on_loaded` gets its reconciliation before the analysis begins.
        `scheduler` is the address of a Dask cluster that takes the analysis. Settings that are given are remembered.
        The one row that comes back is `status` and what this run did.
        """
        began, changes = perf_counter(), {"window": window, "period": period, "our_bank": our_bank}
        self.settings.changed(**changes)  # a mistake here must not wait for the load
        if loading.get("dry_run"):
            return self.load(*sources, **loading)
        if not sources:
            self.session.require_workspace()
        with self.session.exclusive():
            options: dict[str, Any] = {"recheck": False} | loading
            loaded = self.load(*sources, **options) if sources or loading else pd.DataFrame()
            if on_loaded and len(loaded):
                on_loaded(loaded)
            inputs.check(self.db, self.settings.changed(**changes), self.folder)
            self.remember(**changes)
            analysed = updating.bring_up_to_date(self.session, scheduler)
            if analysed is not None or status.report_is_behind(self.session):
                self.report()
            files = loaded[loaded.kind == imports.TRANSFERS] if len(loaded) else loaded
            counts = {name: int(sum(files.get(name, ()))) for name in ("written", "already_there", "rejected")}
            return self.status().assign(
                **counts, windows_analysed=analysed or 0, seconds=round(perf_counter() - began, 1)
            )

    def demo(self) -> pd.DataFrame:
        """Invent a ledger with planted schemes, in the workspace's folder `demo`, and run it."""
        from moneytrail import demo

        with self.session.exclusive():
            transfers, accounts = demo.write(self.folder / demo.FOLDER)
            return self.run(transfers, accounts=accounts, watchlist=transfers.with_name(demo.WATCHLIST))

    def status(self) -> pd.DataFrame:
        """One row: what is loaded and analysed, the exact totals by currency, and where the server is."""
        return pd.DataFrame([vars(status.read_status(self.session))])

    def report(self, path: File | None = None) -> Path:
        """Write the report of the stored results, by default to report.html in the workspace."""
        from moneytrail.reports.overview import write_report

        self.session.require_workspace()
        target = output_file(path or self.folder / status.REPORT)
        with self.session.notices.step("Writing the report"):
            return self._results(lambda: write_report(self.db, self.settings, target))

    def learn(self, labels: File | pd.DataFrame | None = None, *, until: Day | None = None) -> pd.DataFrame:
        """Fit a model to `labels` (transfers or accounts known to be bad), or else to the analysts' verdicts.

        No label after `until` is read. If the model beats the label-free ranking on the later part of the labelled
        period, it is `adopted`: it sets `risk` and `flagged` now and in every later run. One row says how it did.
        """
        from moneytrail.learning.learn import learn

        end = TimeRange.given(self.settings, until=until).end
        self.session.require_workspace()
        with self.session.exclusive():
            model = learn(self.session, labels, end)
            if model.card["adopted"]:
                model.write(self.folder / inputs.MODEL_FILE)
                self.run()
        return pd.DataFrame([model.card | {"model": model.digest}])

    def forget(self) -> bool:
        """Go back to the label-free ranking. Says whether there was a learnt model."""
        self.session.require_workspace()
        with self.session.exclusive():
            if had := (self.folder / inputs.MODEL_FILE).exists():
                (self.folder / inputs.MODEL_FILE).unlink()
                self.run()
        return had
