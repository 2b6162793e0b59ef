"""A scenario's sentences give the payments that scored. This sets them against all that their subject moved."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import total_of
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.text import counted


def with_totals(ledger: Ledger, findings: Sequence[Finding], judged: Collection[int]) -> list[Finding]:
    """`judged` are the accounts that scenarios suspect. A flow finding has already given its subject's totals."""
    subjects = [
        None if one.detector == "flows" else next((account for account in one.suspects if account in judged), None)
        for one in findings
    ]
    parties = [ledger.party[account] for account in subjects if account is not None]
    if not parties:
        return list(findings)
    received, paid = (_by_party(ledger, parties, *ends) for ends in (ledger.ends[::-1], ledger.ends))

    def told(finding: Finding, subject: int) -> Finding:
        sides = (side.get(ledger.party[subject], np.empty(0, int)) for side in (received, paid))
        sentence = _sentence(ledger, finding, subject, *sides)
        return replace(finding, reason=f"{finding.reason} {sentence}", observed=f"{finding.facts} {sentence}")

    return [one if subject is None else told(one, subject) for one, subject in zip(findings, subjects, strict=True)]


def _by_party(ledger: Ledger, parties: list[int], near: Ints, far: Ints) -> dict[object, Ints]:
    """The rows with one of `parties` at the near end, and someone else at the far one."""
    rows = np.flatnonzero(np.isin(ledger.party, parties)[near])
    rows = rows[ledger.party[near[rows]] != ledger.party[far[rows]]]
    return {party: rows[places] for party, places in pd.Series(rows).groupby(ledger.party[near[rows]]).indices.items()}


def _sentence(ledger: Ledger, finding: Finding, subject: int, received: Ints, paid: Ints) -> str:
    start, end = ledger.at[[finding.rows[0], finding.rows[-1]]]
    sides = [rows[(ledger.at[rows] >= start) & (ledger.at[rows] <= end)] for rows in (received, paid)]
    held = [rows[np.isin(rows, finding.rows)] for rows in sides]

    def money(rows: Ints, none: str = "nothing") -> str:
        return str(total_of(ledger, rows.tolist())) if len(rows) else none

    shares = [
        f"{'all' if len(part) == len(rows) else money(part, 'none')} of what {verb}"
        for verb, rows, part in zip(("came in", "went out"), sides, held, strict=True)
        if len(rows)
    ]
    is_whole = all(len(part) == len(rows) for rows, part in zip(sides, held, strict=True))
    holds = "all of it" if is_whole else ", and ".join(shares)
    days = counted(max(int(np.ceil((end - start) / np.timedelta64(1, "D"))), 1), "day")
    name = ledger.accounts.name.iloc[subject]
    return (
        f"In all, {name if isinstance(name, str) and name else ledger.called(subject)} received {money(sides[0])} and "
        f"paid {money(sides[1])} within {days}; the evidence holds {holds}."
    )
