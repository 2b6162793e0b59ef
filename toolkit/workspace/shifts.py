"""Listing rank shifts, and scoring the list against verdicts."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail.errors import InputError
from moneytrail.runtime.progress import note
from moneytrail.shifts import stored
from moneytrail.shifts.levels import ACCOUNT, read_level
from moneytrail.shifts.periods import comparisons
from moneytrail.shifts.results import compute
from moneytrail.shifts.store import LEVELS
from moneytrail.shifts.study import Options
from moneytrail.workspace.base import Base


class ShiftVerbs(Base):
    def shifts(
        self,
        by: str = ACCOUNT,
        *,
        period: str | None = None,
        before: str | None = None,
        after: str | None = None,
        method: str | None = None,
        top: int | None = None,
        metrics: Sequence[str] = (),
        detector: str | None = None,
        min_stability: float | None = None,
        high_risk: Sequence[str] = (),
        thresholds: Mapping[str, float] | None = None,
        risk_class: str | None = None,
        report: str | os.PathLike[str] | None = None,
        limit: int = 0,
    ) -> pd.DataFrame:
        """The nodes whose place in the network changed most between periods, each with its reason.

        The arguments are the options of `moneytrail shifts`, and hold for this call alone. What the reader should be
        told, such as which metrics were left out, is in the table's `attrs["notes"]`.
        """
        by = by.lower() if by.lower() in LEVELS else by
        options = Options.given(method, top, _names(metrics), detector, min_stability)
        settings = self.settings.changed(
            period=period,
            high_risk_countries=_names(high_risk) or None,
            strength_thresholds=thresholds or None,
            risk_class_property=risk_class,
        )
        if report and (Path(report).is_dir() or not Path(report).parent.is_dir()):
            raise InputError(f"The report cannot be written to {report}. Name a file in a folder that exists.")
        usual = options == Options() and not (before or after or report)
        results = stored(self.db, settings, by)
        if results is None or not usual:
            with self.exclusive():
                ledger = self.whole_ledger()
                level = read_level(self.db, ledger, settings, by)
                chosen = comparisons(ledger, settings, before, after)
                results = compute(self.db, ledger, settings, level, chosen, options, charts=bool(report))
        for message in results.notes:
            note(message)
        if report:
            from moneytrail.reports.shifts import write_page

            write_page(results, Path(report))
            note(f"Wrote {report}")
        table = results.table.head(limit or len(results.table))
        table.attrs["notes"] = results.notes
        return table

    def evaluate_shifts(
        self,
        verdicts: str | os.PathLike[str] | pd.DataFrame,
        by: str = ACCOUNT,
        *,
        k: Sequence[int] = (),
        **options: Any,
    ) -> pd.DataFrame:
        """P@K, average P@K and r* of the list that `shifts(by, **options)` gives."""
        from moneytrail.loaders.sources.small_tables import read_table
        from moneytrail.shifts import evaluation

        expected = (by, *evaluation.NODES, *evaluation.VERDICTS)
        table = verdicts if isinstance(verdicts, pd.DataFrame) else read_table(Path(verdicts), expected)
        judged = evaluation.read_verdicts(table, by, self.settings.changed(period=options.get("period")))
        shifts = self.shifts(by, **options)
        measures = evaluation.evaluate(shifts, judged, k or evaluation.DEPTHS)
        if len(shifts) and measures.unjudged.eq(measures.listed).all():
            node, _ = next(iter(judged.relevant))
            note(f"No row has a verdict. The list has nodes such as {shifts.node[0]!r}, the verdicts such as {node!r}.")
        return measures


def _names(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([given] if isinstance(given, str) else given))
