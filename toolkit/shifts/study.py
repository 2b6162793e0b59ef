"""The rank shifts of one level: from the periods' graphs to the rows of the list."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from moneytrail.database import Database
from moneytrail.database.server.scratch import scratch_database
from moneytrail.errors import InputError
from moneytrail.ledger import Ledger
from moneytrail.ledger.lending import Lent
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.cluster import Cluster
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.shifts.levels import Level
from moneytrail.shifts.metrics import IN, METRICS, PAPER_METRICS, Scores, centralities
from moneytrail.shifts.pair import Pair, settled
from moneytrail.shifts.paper import DETECTORS, Entry, Movers, leading, movers, stratified
from moneytrail.shifts.periods import Comparison
from moneytrail.shifts.rankings import LEAST_SPEARMAN, Ranking
from moneytrail.shifts.records import JudgedStability, Shift, Summary
from moneytrail.shifts.sentences import Narrator
from moneytrail.shifts.surprise import Surprise, surprise
from moneytrail.windows.calendar import Span
from moneytrail.windows.graph import Graph

TOP = {"default": 100, "paper": 30}  # rows a comparison; gainers, and losers, a metric
ROWS_HELD = 1_000_000  # in the periods that are known at once, if those are more than two
Result = TypeVar("Result")
Work = Callable[["Study", Sequence[Comparison], "Options"], list[Result]]  # with an item for each comparison


@dataclass(frozen=True)
class Options:
    method: str = "default"
    top: int = TOP["default"]
    metrics: tuple[str, ...] = PAPER_METRICS
    detector: str | None = None
    min_stability: float = LEAST_SPEARMAN

    def __post_init__(self) -> None:
        for noun, names, known in (
            ("method", [self.method], TOP),
            ("metric", self.metrics, METRICS),
            ("detector", [self.detector] if self.detector else [], DETECTORS),
        ):
            if unknown := [name for name in names if name not in known]:
                raise InputError(f"There is no {noun} {unknown[0]!r}. Use one of: {', '.join(known)}.")
        if self.top < 1:
            raise InputError(f"--top must be at least 1, not {self.top}.")
        if not -1 <= self.min_stability <= 1:
            raise InputError(f"--min-stability is a correlation, from -1 to 1, and not {self.min_stability}.")

    @classmethod
    def given(
        cls, method: str | None, top: int | None, metrics: Sequence[str], detector: str | None, least: float | None
    ) -> Self:
        """From what a user typed. Any option that only the paper's method has selects that method."""
        papers = bool(metrics or detector or least is not None)
        method = (method or ("paper" if papers else "default")).lower()
        if papers and method == "default":
            raise InputError("--metric, --detector and --min-stability belong to --method paper.")
        return cls(
            method,
            TOP.get(method, 1) if top is None else top,
            tuple(name.lower().replace("-", "_") for name in metrics) or PAPER_METRICS,
            detector,
            LEAST_SPEARMAN if least is None else least,
        )


@dataclass(frozen=True)
class Change:
    """All that is known of one comparison. Nodes are places in `pair.nodes`."""

    comparison: Comparison
    level: Level
    transfers: tuple[Ledger, Ledger]
    pair: Pair
    values: Scores  # two rows a metric
    rankings: dict[str, Ranking]

    @cached_property
    def eligible(self) -> Mask:
        """The paper's step 6: who moved enough money, in either period, for their risk class."""
        strength = settled(self.values["in_strength"] + self.values["out_strength"]).max(axis=0)
        return np.asarray(strength >= settled(self.level.least[self.pair.nodes]))

    @cached_property
    def moved(self) -> Floats:
        """What breaks ties: the money by which a node's links changed, and then, faintly, all its money."""
        before, after = self.pair.weight
        return settled(self.pair.by_side(np.abs(after - before) + 1e-6 * (before + after)).sum(axis=0))

    @cached_property
    def high_risk_change(self) -> Floats:
        before, after = (settled(self.level.high_risk_money(part)[self.pair.nodes]) for part in self.transfers)
        return after - before

    @cached_property
    def surprise(self) -> Surprise:
        return surprise(self.pair)

    def most_surprising(self, top: int) -> Ints:
        nodes = np.flatnonzero(self.eligible & (self.surprise.score > 0))
        return nodes[leading(self.surprise.score[nodes], self.moved[nodes], top)]

    def stable(self, options: Options) -> list[str]:
        return [name for name in options.metrics if self.rankings[name].stability.passes(options.min_stability)]

    def movers(self, metric: str, top: int, detector: str | None = None) -> Movers:
        has_rank = self.values[metric].any(axis=0)  # zero in both periods is no shift, though the last place moves
        return movers(self.rankings[metric], self.eligible & has_rank, self.moved, top, detector)

    def stratified(self, metrics: Sequence[str], top: int, detector: str | None = None) -> list[Entry]:
        lists = {metric: self.movers(metric, top, detector) for metric in metrics}
        return stratified(lists, self.rankings, self.high_risk_change, self.moved)

    def summary(self, options: Options) -> Summary:
        stable = self.stable(options)
        return Summary(
            period=self.comparison.after.label,
            period_before=self.comparison.before.label,
            compared=self.comparison.names,
            partial=self.comparison.partial,
            nodes=len(self.pair),
            stability={
                name: JudgedStability(**asdict(self.rankings[name].stability), stable=name in stable)
                for name in options.metrics
            },
        )

    def shifts(self, options: Options) -> list[Shift]:
        if options.method == "paper":
            entries = self.stratified(self.stable(options), options.top, options.detector)
            narrator = self._narrator(np.array([entry.node for entry in entries], np.int64))
            return [
                replace(
                    self._shift(narrator, entry.node, entry.metric, options),
                    stratum=entry.positions[entry.metric],
                    positions=entry.positions,
                )
                for entry in entries
            ]
        nodes = self.most_surprising(options.top)
        narrator = self._narrator(nodes)
        scores = self.surprise.score[nodes] * self.comparison.coverage**0.5  # a few days say less than a whole period
        return [
            replace(self._shift(narrator, node, self._telling_metric(node), options), score=score)
            for node, score in zip(nodes.tolist(), scores.tolist(), strict=True)
        ]

    def _narrator(self, nodes: Ints) -> Narrator:
        return Narrator(self.level, self.pair, self.values, self.transfers, self.comparison.names, nodes)

    def _telling_metric(self, node: int) -> str:
        """The degree or the strength that best shows what the default method saw."""
        links, money = self.surprise.links[:, node], self.surprise.money[:, node]
        side = "in" if np.argmax(links**2 + money**2) == IN else "out"

        def shown(metric: str) -> tuple[bool, float]:
            before, after = self.rankings[metric].ranks[:, node]
            change = np.diff(self.values[metric][:, node])[0]
            return bool(change), np.log(before / after) * np.sign(change)  # 20th to 2nd says more than 900th to 700th

        return max((f"{side}_strength", f"{side}_degree"), key=shown)

    def _shift(self, narrator: Narrator, node: int, metric: str, options: Options) -> Shift:
        before, after = self.rankings[metric].ranks[:, node].tolist()
        value_before, value_after = (float(f"{value:.10g}") for value in self.values[metric][:, node])
        gained = after < before if options.method == "paper" else value_after >= value_before
        reason, counterparties = narrator.explain(node, metric, (before, after), gained)
        if risk := round(float(self.high_risk_change[node]), 2):
            change = f"{'rose' if risk > 0 else 'fell'} by {abs(risk):,.2f} {self.transfers[0].base_currency}"
            reason += f" Its money exchanged with high-risk countries {change.strip()}."
        return Shift(
            node=str(self.level.nodes[self.pair.nodes[node]]),
            period=self.comparison.after.label,
            metric=metric,
            rank_before=before,
            rank_after=after,
            reason=reason,
            period_before=self.comparison.before.label,
            partial=self.comparison.partial,
            direction="gainer" if gained else "loser",
            residual=before - after,
            value_before=value_before,
            value_after=value_after,
            high_risk_change=risk,
            counterparties=counterparties,
        )


class Study:
    """Compares periods at one level. It holds the graphs and centralities of only a few periods at a time."""

    def __init__(
        self, db: Database, ledger: Ledger, level: Level, metrics: Sequence[str], notices: Notices = SILENT
    ) -> None:
        self.notices = notices
        self._db, self._ledger, self._level, self._metrics = db, ledger, level, metrics
        self._known: dict[Span, tuple[Graph, Scores]] = {}

    def change(self, comparison: Comparison, following: Sequence[Comparison] = ()) -> Change:
        """`following` will be asked for next. The centralities of small periods are quicker to compute together."""
        if not all(part in self._known for part in comparison.stretches):
            self._prepare([comparison, *following])
        (first, earlier), (second, later) = (self._known[part] for part in comparison.stretches)
        before, after = map(self._transfers, comparison.stretches)
        pair = Pair.of(first, second)
        values = {name: pair.aligned(earlier[name], later[name]) for name in earlier}
        rankings = {name: Ranking.of(values[name]) for name in self._metrics}
        return Change(comparison, self._level, (before, after), pair, values, rankings)

    def on(
        self, cluster: Cluster | None, work: Work[Result], comparisons: Sequence[Comparison], options: Options
    ) -> list[Result]:
        """Do the work with this study or, in a `cluster`, with a worker's own study of just these periods."""
        if cluster is None:
            return work(self, comparisons, options)
        lent = Lent.of(self._ledger.between(comparisons[0].before.start, comparisons[-1].after.end), cluster)
        with self.notices.step("Rank shifts on the cluster"):
            return cluster.call(_study_here, lent, self._level, work, comparisons, options)

    def _prepare(self, comparisons: Sequence[Comparison]) -> None:
        parts = list(dict.fromkeys(part for comparison in comparisons for part in comparison.stretches))
        rows = np.cumsum([len(self._transfers(part)) for part in parts])
        parts = parts[: max(int(np.searchsorted(rows, ROWS_HELD)), 2)]
        self._known = {part: self._known[part] for part in parts if part in self._known}
        graphs = {part: self._level.graph(self._transfers(part)) for part in parts if part not in self._known}
        scores = centralities(self._db, [*graphs.values()], self._metrics)
        self._known |= dict(zip(graphs, zip(graphs.values(), scores, strict=True), strict=True))

    def _transfers(self, part: Span) -> Ledger:
        return self._ledger.between(part.start, part.end)


def _study_here(
    lent: Lent, level: Level, work: Work[Result], comparisons: Sequence[Comparison], options: Options
) -> list[Result]:
    return work(Study(scratch_database(), lent.fetched(), level, options.metrics), comparisons, options)
