"""One alert a ring: findings that are about the same accounts become one, whichever signal made them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import finding_of, total_of
from moneytrail.model.findings import MOST_ACCOUNTS, Finding
from moneytrail.model.scores import largest_first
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
        return self.ledger.ours(self.settings.our_bank)

    def finding(
        self, detector: str, typology: str, rows: Collection[int], breakdown: Mapping[str, float], reason: str
    ) -> Finding:
        return finding_of(self.ledger, detector, typology, rows, breakdown, reason)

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


def precedence(finding: Finding) -> tuple[float, datetime, float, tuple[int, ...]]:
    """The queue's order."""
    return -round(finding.score, 3), finding.start, -round(finding.amount, 2), finding.rows


def totals(ledger: Ledger, rows: Collection[int]) -> str:
    return str(total_of(ledger, rows))


def _same_ring(one: Finding, other: Finding) -> bool:
    """At one time, half of the smaller's accounts will do. At different times, it takes most of both."""
    shared = len(one.accounts.keys() & other.accounts.keys())
    smaller, larger = sorted((len(one.accounts), len(other.accounts)))
    near = one.start - NEAR <= other.end and other.start - NEAR <= one.end
    return smaller + larger - shared <= MOST_ACCOUNTS and (2 * shared >= smaller if near else 2 * shared > larger)
