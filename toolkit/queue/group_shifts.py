"""A bank's or a country's change of role, as an alert of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import finding_of, total_of
from moneytrail.model.alerts import SHIFTS
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings
from moneytrail.shifts.periods import named_period
from moneytrail.shifts.records import Shift
from moneytrail.shifts.store import Staged

LEVELS = {"bank": "banks", "country": "countries"}
LEAST_SCORE = 4.0  # about standard deviations
HIGHEST_SCORE = 20.0  # a changed role is a question, and must not crowd the top of the queue
LEAST_FACTOR = 2.0  # by which its money or its number of counterparties must have changed
MOST_TRIED, MOST_ALERTS = 15, 5  # of each level
EVIDENCE, TRIVIAL = 20, 0.02  # the most transfers; and the least of them, as a share of the largest
_SECOND = np.timedelta64(1, "s")


def shift_findings(shifts: Staged, ledger: Ledger, settings: Settings, rings: Sequence[Finding]) -> Iterator[Finding]:
    """Each with its `subject`, which keeps its id, and its `context`: the whole of the shift, in figures."""
    told = set[int]()
    ring_of = pd.Series({row: place for place, ring in enumerate(rings) for row in ring.rows}, dtype=int)

    def of_level(level: _Level, rows: list[Shift]) -> Iterator[Finding]:
        for row in rows:
            finding = level.finding(row)
            # A country with one bank, or both ends of one new flow, would tell the same story again.
            if finding and 2 * len(told.intersection(finding.rows)) <= len(finding.rows):
                told.update(finding.rows)
                subject = f"{level.name} {row.node} in {row.period}"
                yield replace(finding, subject=subject, context=(f"{row.node}: {row.reason}",))

    for name in LEVELS:
        if rows := _strongest(shifts, name):
            group, names = pd.factorize(ledger.accounts[name].where(ledger.ours(None)))
            level = _Level(ledger, settings, ledger.ours(settings.our_bank), name, group, names, ring_of)
            yield from islice(of_level(level, rows), MOST_ALERTS)


def _strongest(shifts: Staged, level: str) -> list[Shift]:
    results = shifts.results(level)
    rows = [row for row in (results.shifts if results else ()) if row.score >= LEAST_SCORE]
    rises = {(row.node, row.period) for row in rows if row.direction == "gainer"}
    # A burst shows twice, as a rise and then as a fall.
    rows = [row for row in rows if row.direction == "gainer" or (row.node, row.period_before) not in rises]
    return sorted(rows, key=lambda row: -row.score)[:MOST_TRIED]


@dataclass(frozen=True)
class _Level:
    ledger: Ledger
    settings: Settings
    ours: Mask
    name: str
    group: Ints  # by account: its place in `names`, or -1
    names: "pd.Index[str]"
    ring_of: "pd.Series[Any]"  # by the ledger's rows that are in one

    def finding(self, shift: Shift) -> Finding | None:
        """None where the change is small, or is the echo of one ring, which has its own alert."""
        ledger, rose, incoming = self.ledger, shift.direction == "gainer", shift.metric.startswith("in")
        own, other = (ledger.receiver, ledger.sender) if incoming else (ledger.sender, ledger.receiver)
        quiet, busy = (shift.period_before, shift.period) if rose else (shift.period, shift.period_before)
        (few, quiet_time), (rows, busy_time) = (self._dealings(shift.node, own, other, p) for p in (quiet, busy))
        in_rings = pd.Series(ledger.value[rows]).groupby(self.ring_of.reindex(rows).to_numpy()).sum()
        if len(in_rings):
            rows = rows[self.ring_of.reindex(rows).to_numpy() != in_rings.idxmax()]

        verb, joint = ("received", "from") if incoming else ("sent", "to")
        if ledger.value[rows].sum() / busy_time >= LEAST_FACTOR * ledger.value[few].sum() / quiet_time:
            change = f"{verb} money at a far {'higher' if rose else 'lower'} rate {joint} other {LEVELS[self.name]}"
        elif len(set(self.group[other[rows]])) >= LEAST_FACTOR * len(set(self.group[other[few]])):
            change = f"{verb} money {joint} far {'more' if rose else 'fewer'} {LEVELS[self.name]}"
        else:
            return None
        rows = rows[self.ours[own[rows]] | self.ours[other[rows]]]
        named = rows[np.isin(self.group[other[rows]], self.names.get_indexer(pd.Index(shift.counterparties)))]
        rows = named if len(named) else rows
        if not len(rows):
            return None
        rows = rows[np.argsort(-ledger.value[rows], kind="stable")[:EVIDENCE]]
        rows = rows[ledger.value[rows] >= TRIVIAL * ledger.value[rows[0]]]
        reason = (
            f"{shift.node} {change} in {shift.period} than in {shift.period_before}. The evidence is "
            f"a sample, the largest with those that changed most: {counted(len(rows), 'transfer')} "
            f"of {total_of(ledger, rows)} in {busy}."
        )
        score = round(HIGHEST_SCORE * shift.score / (shift.score + LEAST_SCORE), 3)
        return finding_of(ledger, SHIFTS, f"{self.name} shift", rows.tolist(), {"shift": score}, reason)

    def _dealings(self, node: str, own: Ints, other: Ints, period: str) -> tuple[Ints, float]:
        """The node's rows with other groups in a period, and the seconds of it that the ledger covers."""
        ledger, span = self.ledger, named_period(period, self.settings)
        edges = np.array([edge.as_unit("us").asm8 for edge in (span.start, span.end)])
        rows, place = np.arange(*np.searchsorted(ledger.at, edges)), list(self.names).index(node)
        rows = rows[(self.group[own[rows]] == place) & (ledger.value[rows] > 0)]
        start, end = np.clip(edges, ledger.at[0], ledger.at[-1] + np.timedelta64(1, "D"))
        return rows[~np.isin(self.group[other[rows]], [place, -1])], max(float((end - start) / _SECOND), 1)
