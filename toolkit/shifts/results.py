"""The comparisons of one level, put together as one list."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pandas as pd

from moneytrail.database import Database
from moneytrail.errors import Advised
from moneytrail.ledger import Ledger
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings
from moneytrail.shifts.charts import charts_of
from moneytrail.shifts.levels import Level
from moneytrail.shifts.metrics import LOCAL_METRICS
from moneytrail.shifts.periods import Comparison, extent
from moneytrail.shifts.records import Charts, Compared, Shift, Summary
from moneytrail.shifts.study import Options, Study

COLUMNS = ("rank", "node", "period", "metric", "rank_before", "rank_after", "reason")
_DETAILS = (
    *("period_before", "partial", "direction", "residual", "value_before", "value_after"),
    *("high_risk_change", "counterparties"),
)
_OWN = {"default": ("score",), "paper": ("stratum", "positions")}


@dataclass(frozen=True)
class Results:
    level: str
    method: str
    summaries: list[Summary]  # of the comparisons, in time's order
    shifts: list[Shift]  # likewise, and in the list's order within a comparison
    remarks: list[str] = field(default_factory=list)
    charts: Charts | None = None
    outdated: bool = False  # the ledger has changed since they were found

    @classmethod
    def of(cls, level: str, method: str, found: Sequence[Compared], remarks: list[str], charts: Charts | None) -> Self:
        shifts = [shift for one in found for shift in one.shifts]
        return cls(level, method, [one.summary for one in found], shifts, remarks, charts)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The list, the most interesting row first."""
        table = pd.DataFrame(map(vars, self.shifts), columns=[*COLUMNS[1:], *_DETAILS, *_OWN[self.method]])
        if self.method == "paper":
            keys = pd.DataFrame({"stratum": table.stratum, "risk": -table.high_risk_change.abs()})
            keys["residual"] = -table.residual.abs()
            table = table.loc[keys.sort_values(list(keys.columns), kind="stable").index]
        elif len(table):
            table = _by_score(table)
        table = table.reset_index(drop=True)
        table.insert(0, "rank", table.index + 1)
        return table

    @property
    def notes(self) -> list[str]:
        """What a reader of the list should be told."""
        notes = self.remarks + [
            f"The ledger covers {s.period_before} and {s.period} only in part, so like is compared with like: "
            f"{s.compared[0]} with {s.compared[1]}."
            for s in self.summaries
            if s.partial
        ]
        if self.method == "paper":
            notes += self._unstable()
        if self.summaries and not any(summary.nodes for summary in self.summaries):
            notes.append(f"No money moves from one {self.level} to another, so there is nothing to rank.")
        elif self.summaries and not self.shifts:
            stable = any(s.stable for summary in self.summaries for s in summary.stability.values())
            notes.append(
                "No metric is stable enough for the paper's method. Use the default method, a longer --period, "
                "or --min-stability -1 to keep every metric."
                if self.method == "paper" and not stable
                else f"No {self.level} that may be listed has changed."
            )
        return notes

    def _unstable(self) -> list[str]:
        cases = defaultdict(list)
        for summary in self.summaries:
            for metric, stability in summary.stability.items():
                if not stability.stable:
                    flat = stability.spearman == 0 and stability.similarity == stability.random_similarity
                    why = "all ranks tie" if flat else f"Spearman {stability.spearman:z.2f}"
                    cases[metric].append(f"{summary.period} ({why})")
        return [
            f"{metric} is unstable, and is left out of {len(where)} of {counted(len(self.summaries), 'comparison')}: "
            f"{', '.join(where[:3])}{', ...' if len(where) > 3 else '.'}"
            for metric, where in cases.items()
        ]


def compute(
    db: Database,
    ledger: Ledger,
    settings: Settings,
    level: Level,
    comparisons: Sequence[Comparison],
    options: Options,
    charts: bool = False,
    notices: Notices = SILENT,
) -> Results:
    """The results, with nothing stored. Only `charts` and the paper's method need more than the local metrics."""
    if options.method == "default" and not charts:
        options = Options(top=options.top, metrics=LOCAL_METRICS)
    study = Study(db, ledger, level, options.metrics, notices)
    found = compared(study, comparisons, options)
    drawn = charts_of(study.change(comparisons[most_telling(found, options)]), options) if charts and found else None
    return Results.of(level.name, options.method, found, remarks(ledger, settings, level, comparisons), drawn)


def compared(study: Study, comparisons: Sequence[Comparison], options: Options) -> list[Compared]:
    found = []
    with study.notices.step("Rank shifts", total=len(comparisons)) as advance:
        for place, comparison in enumerate(comparisons, 1):
            change = study.change(comparison, comparisons[place:])
            found.append(Compared(change.summary(options), change.shifts(options)))
            advance(1)
    return found


def most_telling(found: Sequence[Compared], options: Options) -> int:
    """The comparison to draw: that of the highest score, or of the paper's longest list; of equals, the latest."""
    lists = [one.shifts for one in found]
    weights = [len(shifts) if options.method == "paper" or not shifts else shifts[0].score for shifts in lists]
    return max(reversed(range(len(found))), key=weights.__getitem__)


def remarks(ledger: Ledger, settings: Settings, level: Level, comparisons: Sequence[Comparison]) -> list[str]:
    if comparisons:
        return list(level.notes)
    return [
        Advised(
            f"{extent(ledger, settings)} That gives no two periods ({settings.period}) to compare.",
            "Load more transfers, or try a shorter period, as in `moneytrail shifts --period week` or `--period day`.",
        )
    ]


def _by_score(table: pd.DataFrame) -> pd.DataFrame:
    """Each further row of a node counts half as much, so that a few restless nodes do not fill the top.

    A burst shows twice, as a rise and then as a fall. The rise is the news, so a change that undoes one comes last.
    """
    went = dict(zip(zip(table.node, table.period, strict=True), table.direction, strict=True))
    rows = zip(table.node, table.period_before, table.direction, strict=True)
    undoes = pd.Series([went.get((node, period), way) != way for node, period, way in rows], table.index)
    order = table.assign(undoes=undoes).sort_values(["undoes", "score"], ascending=[True, False], kind="stable")
    table = table.assign(score=table.score / 2.0 ** order.groupby("node").cumcount())
    return table.sort_values("score", ascending=False, kind="stable").round({"score": 3})
