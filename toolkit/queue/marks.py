"""Further signals, which mark transfers: a user's own query, or the learnt model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import finding_of, total_of
from moneytrail.model.findings import MOST_ACCOUNTS, Finding
from moneytrail.model.scores import TOP, largest_first
from moneytrail.queue.merging import precedence
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.text import counted

GAP = np.timedelta64(31, "D")  # between two marked transfers of one alert at one account
MOST_ALERTS = 200  # that one further signal may raise


@dataclass(frozen=True)
class Marks:
    name: str  # in a score's breakdown
    typology: str  # of the alerts that it raises alone
    title: str  # what a sentence calls it
    rows: Ints  # ascending
    points: Floats  # of a score, for each of the rows
    why: Callable[[Ints], str]  # the end of a sentence on some of the rows, or nothing
    stays_on_scale: bool = False  # whether its points close a share of the gap to the top, or are added as they are


def apply(ledger: Ledger, ours: Mask, findings: Sequence[Finding], marks: Marks) -> tuple[list[Finding], list[str]]:
    """The findings with what the marks add, then those that the marks raise alone; and a note if these were cut."""
    points = dict(zip(marks.rows.tolist(), marks.points.tolist(), strict=True))

    def strength(rows: Sequence[int], score: float = 0) -> dict[str, float]:
        share = max(1 - score / TOP, 0) if marks.stays_on_scale else 1
        return {marks.name: round(share * max(points[row] for row in rows), 3)}

    def supported(finding: Finding) -> Finding:
        if not (rows := [row for row in finding.rows if row in points]):
            return finding
        parts = largest_first({**finding.breakdown, **strength(rows, finding.score)})
        return finding.judged(
            f"{marks.title} marks {len(rows):,} of these transfers{marks.why(np.array(rows))}.", parts
        )

    def raised(rows: list[int]) -> Finding:
        reason = (
            f"{marks.title} marks {counted(len(rows), 'transfer')} of {total_of(ledger, rows)}"
            f"{' in all' if len(rows) > 1 else ''}{marks.why(np.array(rows))}."
        )
        return finding_of(ledger, marks.name, marks.typology, rows, strength(rows), reason)

    loose = np.setdiff1d(marks.rows, np.array([row for finding in findings for row in finding.rows], int))
    groups = _groups(ledger, loose[ours[ledger.sender[loose]] | ours[ledger.receiver[loose]]])
    groups.sort(key=lambda rows: (-strength(rows)[marks.name], -ledger.value[rows].sum(), rows))
    own = sorted(map(raised, groups[:MOST_ALERTS]), key=precedence)
    cut = (
        f"{marks.title} marks {len(groups):,} further groups of transfers, and only the {MOST_ALERTS} strongest "
        "became alerts. All that it marks are among the flagged transfers."
    )
    return [*map(supported, findings), *own], [cut] if len(groups) > MOST_ALERTS else []


def _groups(ledger: Ledger, rows: Ints) -> list[list[int]]:
    """Rows that meet at an account, the nearest in time first, for as long as a group has room."""
    real = ledger.ours(None)
    ends = np.array([ledger.sender[rows], ledger.receiver[rows]])
    account, row = ends.ravel(), np.tile(rows, 2)
    order = np.lexsort((row, account))
    account, row = account[order], row[order]
    gap = np.diff(ledger.at[row])
    links = np.flatnonzero((np.diff(account) == 0) & real[account[1:]] & (gap <= GAP))
    groups = DisjointSet(rows.tolist())
    members = {row: set(pair[real[pair]].tolist()) for row, pair in zip(rows.tolist(), ends.T, strict=True)}
    for link in links[np.argsort(gap[links], kind="stable")]:
        one, other = groups[int(row[link])], groups[int(row[link + 1])]
        if one != other and len(together := members[one] | members[other]) <= MOST_ACCOUNTS:
            groups.merge(one, other)
            members[groups[one]] = together
    return [sorted(group) for group in groups.subsets()]
