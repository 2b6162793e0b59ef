"""Further signals, which mark transfers: a user's own query, or the learnt model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from moneytrail.model.findings import MOST_ACCOUNTS, Finding
from moneytrail.model.scores import largest_first
from moneytrail.queue.merging import Composer, precedence, totals
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.text import counted

GAP = np.timedelta64(31, "D")  # between two marked transfers of one alert at one account
MOST_ALERTS = 200  # that one further signal may raise


@dataclass(frozen=True)
class Marks:
    name: str  # in a score's breakdown
    typology: str  # of the alerts that it raises alone
    title: str  # what a sentence calls it
    rows: Ints  # ascending
    nats: Floats  # for each of the rows
    why: Callable[[Ints], str]  # the end of a sentence on some of the rows, or nothing


def apply(composer: Composer, findings: Sequence[Finding], marks: Marks) -> tuple[list[Finding], list[str]]:
    """The findings with what the marks add, then those that the marks raise alone; and a note if these were cut."""
    ledger = composer.ledger
    nats = dict(zip(marks.rows.tolist(), marks.nats.tolist(), strict=True))

    def strength(rows: Sequence[int]) -> dict[str, float]:
        return {marks.name: round(max(nats[row] for row in rows), 3)}

    def supported(finding: Finding) -> Finding:
        if not (rows := [row for row in finding.rows if row in nats]):
            return finding
        reason = f"{finding.reason} {marks.title} marks {len(rows):,} of these transfers{marks.why(np.array(rows))}."
        return replace(finding, reason=reason, breakdown=largest_first({**finding.breakdown, **strength(rows)}))

    def raised(rows: list[int]) -> Finding:
        reason = (
            f"{marks.title} marks {counted(len(rows), 'transfer')} of {totals(ledger, rows)}"
            f"{' in all' if len(rows) > 1 else ''}{marks.why(np.array(rows))}."
        )
        return composer.finding(marks.name, marks.typology, rows, strength(rows), reason)

    loose = np.setdiff1d(marks.rows, np.array([row for finding in findings for row in finding.rows], int))
    groups = _groups(composer, loose[composer.ours[ledger.sender[loose]] | composer.ours[ledger.receiver[loose]]])
    groups.sort(key=lambda rows: (-strength(rows)[marks.name], -ledger.value[rows].sum(), rows))
    own = sorted(map(raised, groups[:MOST_ALERTS]), key=precedence)
    cut = (
        f"{marks.title} marks {len(groups):,} further groups of transfers, and only the {MOST_ALERTS} strongest "
        "became alerts. `moneytrail transfers --flagged` lists all that it marks."
    )
    return [*map(supported, findings), *own], [cut] if len(groups) > MOST_ALERTS else []


def _groups(composer: Composer, rows: Ints) -> list[list[int]]:
    """Rows that meet at an account, the nearest in time first, for as long as a group has room."""
    ledger = composer.ledger
    ends = np.array([ledger.sender[rows], ledger.receiver[rows]])
    account, row = ends.ravel(), np.tile(rows, 2)
    order = np.lexsort((row, account))
    account, row = account[order], row[order]
    gap = np.diff(ledger.at[row])
    links = np.flatnonzero((np.diff(account) == 0) & composer.real[account[1:]] & (gap <= GAP))
    groups = DisjointSet(rows.tolist())
    members = {row: set(pair[composer.real[pair]].tolist()) for row, pair in zip(rows.tolist(), ends.T, strict=True)}
    for link in links[np.argsort(gap[links], kind="stable")]:
        one, other = groups[int(row[link])], groups[int(row[link + 1])]
        if one != other and len(together := members[one] | members[other]) <= MOST_ACCOUNTS:
            groups.merge(one, other)
            members[groups[one]] = together
    return [sorted(group) for group in groups.subsets()]
