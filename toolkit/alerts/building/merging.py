"""One alert a ring: findings that are about the same accounts become one, whichever signal made them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np

from moneytrail.flows.baseline.traffic import Traffic, customers
from moneytrail.flows.rings.describe import money_once
from moneytrail.ledger import Ledger
from moneytrail.model.findings import MOST_ACCOUNTS, Finding
from moneytrail.model.money import exact_sums, money
from moneytrail.runtime.arrays import Mask
from moneytrail.settings import Settings

NEAR = timedelta(days=7)


class Composer:
    """Makes findings of a ledger's rows, and joins findings."""

    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self.ledger, self.settings = ledger, settings
        self.real = ~ledger.accounts.pseudo.to_numpy(bool)

    @cached_property
    def ours(self) -> Mask:
        return customers(self.ledger, self.settings)

    def finding(
        self, detector: str, typology: str, rows: Collection[int], breakdown: Mapping[str, float], reason: str
    ) -> Finding:
        rows = sorted(rows)
        part = self.ledger.take(np.array(rows))
        pays, gets = set(part.sender.tolist()), set(part.receiver.tolist())
        moved = defaultdict[int, float](float)
        for account, value in zip([*part.sender.tolist(), *part.receiver.tolist()], [*part.value] * 2, strict=True):
            moved[account] += value
        roles = {
            account: "destination" if account not in pays else "intermediary" if account in gets else "source"
            for account in sorted(moved, key=lambda account: (-moved[account], account))
            if self.real[account]
        }
        start, end = (at.item().replace(tzinfo=UTC) for at in part.at[[0, -1]])
        amounts = self._money_once(part), float(part.value.sum())
        return Finding(detector, typology, roles, tuple(rows), start, end, breakdown, *amounts, reason)

    def merged(self, findings: Sequence[Finding]) -> list[Finding]:
        """`findings` come best first. Each joins the best earlier one that is the same ring, if that has room."""
        kept: list[Finding] = []
        places = defaultdict[int, set[int]](set)
        for finding in findings:
            touched = sorted(set[int]().union(*(places[account] for account in finding.accounts)))
            place = next((place for place in touched if _same_ring(kept[place], finding)), len(kept))
            if place < len(kept):
                kept[place] = self._joined(kept[place], finding)
            else:
                kept.append(finding)
            for account in finding.accounts:
                places[account].add(place)
        return kept

    def _joined(self, lead: Finding, other: Finding) -> Finding:
        parts = {name: max(lead.breakdown.get(name, 0), part) for name, part in other.breakdown.items() if part > 0}
        reason = f"{lead.reason} Also: {other.reason}"
        whole = self.finding(
            lead.detector, lead.typology, {*lead.rows, *other.rows}, largest_first({**lead.breakdown, **parts}), reason
        )
        return replace(whole, accounts={**lead.accounts, **other.accounts, **lead.accounts})

    def _money_once(self, part: Ledger) -> float:
        accounts, ends = np.unique([part.sender, part.receiver], return_inverse=True)
        sender, receiver = ends.reshape(2, -1)
        alone = replace(part, accounts=part.accounts.iloc[accounts], sender=sender, receiver=receiver)
        traffic = Traffic.of(alone, self.settings)
        return money_once(traffic, np.arange(len(traffic))) if len(traffic) else float(part.value.max())


def largest_first(parts: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(parts.items(), key=lambda item: -item[1]))


def precedence(finding: Finding) -> tuple[float, datetime, float, tuple[int, ...]]:
    """The queue's order."""
    return -round(finding.score, 3), finding.start, -round(finding.amount, 2), finding.rows


def totals(ledger: Ledger, rows: Collection[int]) -> str:
    """The exact sum of some transfers, currency by currency."""
    part = ledger.take(np.array(list(rows), int))
    return money(exact_sums(zip(part.amount.tolist(), (ledger.currencies[c] for c in part.currency), strict=True)))


def _same_ring(one: Finding, other: Finding) -> bool:
    """At one time, half of the smaller's accounts will do. At different times, it takes most of both."""
    shared = len(one.accounts.keys() & other.accounts.keys())
    smaller, larger = sorted((len(one.accounts), len(other.accounts)))
    near = one.start - NEAR <= other.end and other.start - NEAR <= one.end
    return smaller + larger - shared <= MOST_ACCOUNTS and (2 * shared >= smaller if near else 2 * shared > larger)
