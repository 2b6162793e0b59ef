"""The verbs that analyse the ledger and tell what was found."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import nullcontext
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any
from uuid import uuid4

import pandas as pd

from moneytrail import demo, shifts
from moneytrail.errors import ConflictError
from moneytrail.ledger.arrays import read_ledger
from moneytrail.ledger.imports import TRANSFERS
from moneytrail.loaders import ledger_totals, require_whole
from moneytrail.loaders.options import Input
from moneytrail.patterns import communities
from moneytrail.patterns.autoencoders.scoring import Scorer
from moneytrail.patterns.cluster import Cluster
from moneytrail.patterns.listing import list_communities
from moneytrail.queue import inputs
from moneytrail.queue.inputs import MODEL_FILE
from moneytrail.runtime.memory import give_memory_back, rare_collections
from moneytrail.runtime.progress import step
from moneytrail.runtime.threads import alone, in_background
from moneytrail.workspace.database import DatabaseVerbs
from moneytrail.workspace.loading import LoadVerbs

REPORT = "report.html"
ENDS = ("first", "last")


class AnalysisVerbs(LoadVerbs, DatabaseVerbs):
    def run(
        self,
        *sources: Input | Sequence[Input],
        window: str | None = None,
        period: str | None = None,
        our_bank: str | None = None,
        scheduler: str | None = None,
        on_loaded: Callable[[pd.DataFrame], None] | None = None,
        **loading: Any,
    ) -> pd.DataFrame:
        """Load the sources, if any; analyse what is new; write the results to the graph; write the report.

        `loading` takes the options of `load`, and `on_loaded` gets its reconciliation before the analysis begins.
        `scheduler` is the address of a Dask cluster to spread the windows over. Settings that are given are remembered.
        The one row that comes back is `status` and what this run did.
        """
        began = perf_counter()
        changes = {"window": window, "period": period, "our_bank": our_bank}
        self.settings.changed(**changes)  # a mistake here must not wait for the load
        if loading.get("dry_run"):
            return self.load(*sources, **loading)
        if not sources:
            self.require_workspace()
        elif self.server:
            self.server.meanwhile = _import_libraries
        with self.exclusive(), rare_collections():
            options: dict[str, Any] = {"recheck": False} | loading
            loaded = self.load(*sources, **options) if sources or loading else pd.DataFrame()
            if on_loaded and len(loaded):
                on_loaded(loaded)
            inputs.check(self.db, self.settings.changed(**changes), self.folder)
            self.remember(**changes)
            analysed = self._analyse(scheduler)
            if analysed is not None or self._report_is_behind():
                self.report()
            files = [file for file in loaded.to_dict("records") if file["kind"] == TRANSFERS]
            counts = {name: int(sum(file[name] for file in files)) for name in ("written", "already_there", "rejected")}
            done = {"windows_analysed": analysed or 0, "seconds": round(perf_counter() - began, 1)}
            return self.status().assign(**counts, **done)

    def demo(self) -> pd.DataFrame:
        """Invent a ledger with planted schemes, in the workspace's folder `demo`, and run it."""
        with self.exclusive():
            transfers, accounts = demo.write(self.folder / demo.FOLDER)
            return self.run(transfers, accounts=accounts)

    def report(self, path: str | os.PathLike[str] | None = None) -> Path:
        """Write the report of the stored results, by default to report.html in the workspace."""
        from moneytrail.reports.overview import write_report

        self.require_results()
        with step("Writing the report"):
            return write_report(self.db, self.settings, Path(path) if path else self.folder / REPORT)

    def status(self) -> pd.DataFrame:
        """One row: what is loaded and analysed, the exact totals by currency, and where the server is."""
        db = self.db
        [extent] = db.read("ledger/extent")
        windows = [window["facts"] for window in db.read("patterns/windows") if window["fingerprint"]]
        first, last = (None if extent[end] is None else pd.Timestamp(extent[end], unit="s", tz="UTC") for end in ENDS)
        server, report = self.server_status(), self.folder / REPORT
        facts = {
            "workspace": str(self.folder),
            "accounts": extent["accounts"],
            "transfers": extent["transfers"],
            "first": first,
            "last": last,
            "totals": ledger_totals(db).astype({"total": str}).to_dict("records"),
            "base_currency": extent["base_currency"],
            "analysis": self.analysis_state(),
            "window": self.settings.window,
            "windows": len(windows),
            "communities": sum(window["communities"] for window in windows),
            "report": str(report) if report.exists() else None,
            "uri": server["uri"],
            "browser": server.get("browser"),
        }
        return pd.DataFrame([facts])

    def communities(
        self,
        *,
        pattern: str | None = None,
        gae_pattern: str | None = None,
        on: str | None = None,
        account: str | None = None,
        min_size: int = 0,
        limit: int = 0,
    ) -> pd.DataFrame:
        """The communities of every window, those to look at first on top. `on` is a day in the wanted window."""
        at = self.settings.moment(on) if on else None
        self.require_results()
        return list_communities(self.db, pattern, gae_pattern, at, account, min_size, limit)

    def _report_is_behind(self) -> bool:
        """A run can end between its results and its report, or be a colleague's."""
        report, [run] = self.folder / REPORT, self.db.read("runs/latest")
        return not report.exists() or report.stat().st_mtime < run["finished"].timestamp()

    def _analyse(self, scheduler: str | None) -> int | None:
        """Give the number of windows analysed, or None where the last run's results still hold."""
        db, scorer = self.db, Scorer(self.folder / "models")
        require_whole(db)
        if not db.read("ledger/extent")[0]["transfers"] and not db.read("runs/latest"):
            raise ConflictError("No transfers are loaded. Name a ledger, as in `moneytrail run ledger.csv`.")
        facts = {
            "settings": self.settings.model_dump_json(exclude={"uri", "memory_gb"}),
            "version": version("moneytrail"),
            "models": scorer.version,
        }
        basis = hashlib.sha256(repr([facts, inputs.basis(self.folder)]).encode()).hexdigest()
        if any(run["finished"] and run["same_ledger"] and run["basis"] == basis for run in db.read("runs/latest")):
            return None
        from moneytrail import flows
        from moneytrail.queue.building import publish

        self.require_memory(with_model=(self.folder / MODEL_FILE).exists())
        with Cluster(scheduler) if scheduler else nullcontext() as cluster:
            run_id = uuid4().hex
            db.write("runs/begin", id=run_id, basis=basis, **facts)
            importing = in_background(_import_libraries)
            ledger = read_ledger(db)
            importing.result()  # SciPy looks for torch among the modules, and must not meet half of it
            # Python finds flows and shifts while the server works on the windows, if there is room for all three.
            start = in_background if len(ledger) <= self.settings.longest_search else alone
            search = start(lambda: flows.detect(ledger, self.settings))
            shifted = start(lambda: shifts.analyse(db, ledger, self.settings))
            try:
                analysed = communities.analyse(db, ledger, self.settings, scorer, cluster)
            finally:
                wait([shifted])  # it writes, so it must not outlast the workspace's lock
            shifted.result()
            give_memory_back()
        publish(db, ledger, self.settings, self.folder, run_id, search)
        db.write("runs/finish", id=run_id)
        return analysed


def _import_libraries() -> None:
    """Torch, Numba and Matplotlib take about as long to import as the server takes to start."""
    for module in ("patterns.autoencoders.model", "queue.building", "reports.overview"):
        import_module(f"moneytrail.{module}")
