"""Customers below the cut, drawn for review. What a review finds among them is what the queue misses."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from moneytrail.alerts.listing import read_alerts
from moneytrail.audit.log import as_json
from moneytrail.database.connection import EVERY_ROW
from moneytrail.errors import InputError
from moneytrail.model.entries import Entry
from moneytrail.runtime.text import counted
from moneytrail.session import Session
from moneytrail.views.customer_ranking import rank_customers, with_reasons

NEAR, REST = "just below the cut", "all the rest"
NEAR_SHARE = 0.05  # of the customers without an alert


@dataclass(frozen=True)
class Drawn:
    stratum: str
    of: int  # the customers in that stratum
    customer: str
    name: str | None
    accounts: list[str]
    risk: float
    reason: str


def sample(session: Session, size: int, seed: int, by: str | None = None) -> list[Drawn]:
    """The log records each draw, so that nobody draws until the sample looks clean."""
    if size < 1:
        raise InputError("A sample needs a size of at least 1.")
    db = session.db

    def read() -> tuple[int, list[Drawn]]:
        raised = {account for alert in read_alerts(db) for account in alert.suspects or alert.accounts}
        below = [one for one in rank_customers(db, EVERY_ROW) if raised.isdisjoint(one.accounts)]
        chosen = [(stratum, of, below[place]) for stratum, of, place in draw([one.risk for one in below], size, seed)]
        reasons = with_reasons(db, [one for _, _, one in chosen]).reason
        return len(below), [
            Drawn(stratum, of, one.id, one.name, one.accounts, one.risk, reason)
            for (stratum, of, one), reason in zip(chosen, reasons, strict=True)
        ]

    count, drawn = session.reading(read)
    summary = f"drew {len(drawn):,} of the {counted(count, 'customer')} without an alert, with the seed {seed}"
    with session.log(by).writing() as writer:
        writer.append(Entry(kind="sample", summary=summary, evidence=as_json([one.customer for one in drawn])))
    return drawn


def draw(risks: Sequence[float], size: int, seed: int) -> list[tuple[str, int, int]]:
    """A stratified sample of places in `risks`, which fall: each with its stratum, and that stratum's size.

    Half comes from the riskiest, which tests the thresholds. Half comes from the rest, which tests the detectors.
    """
    cut = min(sum(risk > 0 for risk in risks), max(round(NEAR_SHARE * len(risks)), size))
    near, rest, random = range(cut), range(cut, len(risks)), Random(seed)
    from_rest = min(len(rest), size - min(len(near), -(-size // 2)))
    counts = ((NEAR, near, min(len(near), size - from_rest)), (REST, rest, from_rest))
    return [(name, len(places), one) for name, places, count in counts for one in sorted(random.sample(places, count))]
