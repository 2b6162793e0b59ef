"""A month of the team's work, told from the audit log. Months are those of the calendar, not of the ledger."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from statistics import median

from moneytrail.alerts.listing import read_alerts
from moneytrail.audit.log import read_log
from moneytrail.cases.history import queue_at
from moneytrail.cases.proposals import sift
from moneytrail.errors import InputError
from moneytrail.model.alerts import DISMISSED, INCONCLUSIVE, SUPPRESSED, SUSPICIOUS, Alert
from moneytrail.model.cases import APPROVED, OPEN, Case, add_up
from moneytrail.model.entries import UNCHECKED, UNPROVEN, CaseEvent, Decision, Entry, Review, Ruling
from moneytrail.model.scores import BANDS
from moneytrail.model.time_range import TICK, today
from moneytrail.session import Session
from moneytrail.settings import Settings

AGES = {"up to 7 days": 7, "8 to 30 days": 30, "31 to 90 days": 90, "over 90 days": float("inf")}
_DAY = timedelta(days=1)
_OUTCOMES = {
    SUSPICIOUS: "closed as suspicious",
    DISMISSED: "closed as dismissed",
    INCONCLUSIVE: "put off as inconclusive",
    SUPPRESSED: "suppressed",
}
JOINED, WITHDRAWN, BACKLOG = "joined another alert", "withdrawn by a run", "backlog at the end"


@dataclass(frozen=True)
class Raised:
    at: datetime
    typology: str  # its latest


@dataclass(frozen=True)
class Scenario:
    typology: str
    raised: int
    suspicious: int
    dismissed: int
    hit_rate: float | None  # suspicious / (suspicious + dismissed)
    backlog: int


@dataclass(frozen=True)
class Filing:
    case: str
    filed_on: str
    reference: str
    days: int  # since the case was opened
    checked: str


@dataclass(frozen=True)
class Month:
    name: str  # such as 2027-01
    is_over: bool
    alerts: dict[str, int]  # the first three came in, and the rest say where each of those stands
    backlog: dict[str, dict[str, int]]  # by age and band
    marks: dict[str, int]  # of the backlog
    scenarios: list[Scenario]
    days_to_decide: list[float]  # of the alerts that got their first final verdict, ascending
    cases: dict[str, int]
    filings: list[Filing]
    last_hash: str | None  # of the log, at the month's end

    @property
    def time_to_decide(self) -> dict[str, float]:
        days = self.days_to_decide
        if not days:
            return {}
        nine_in_ten = days[-(-9 * len(days) // 10) - 1]  # the nearest rank
        return {"median": round(median(days), 1), "nine in ten": round(nine_in_ten, 1), "longest": round(days[-1], 1)}


def monthly(session: Session, month: str | None = None) -> Month:
    """By default the present month, so far."""
    db, now = session.db, datetime.now(UTC)
    start, end = _bounds(session.settings, month)
    raised = {row["id"]: Raised(row["at"], row["typology"]) for row in db.read("alerts/raised")}
    before, after = queue_at(db, start), queue_at(db, end) if end <= now else read_alerts(db)
    return month_of(start, min(end, now.astimezone(end.tzinfo)), end <= now, raised, before, after, read_log(db))


def month_of(
    start: datetime,
    end: datetime,
    is_over: bool,
    raised: Mapping[str, Raised],
    before: Sequence[Alert],
    after: Sequence[Alert],
    log: Sequence[Entry],
) -> Month:
    """`before` and `after` are the queues at its two ends, which are in the workspace's zone."""
    log = [entry for entry in log if entry.at < end or not is_over]
    approved = {entry.reviews: entry.at for entry in log if isinstance(entry, Review) and entry.approved}
    holding = [(ruling, approved.get(ruling.number, ruling.at)) for ruling in sift(log, start)[0]]
    backlog = [alert for alert in after if alert.needs_a_look]

    carried = {alert.id for alert in before if alert.needs_a_look}
    new = {id for id, first in raised.items() if start <= first.at and (first.at < end or not is_over)} - carried
    worked = {ruling.alert for ruling, at in holding if ruling.alert and at >= start}
    returned = (worked | {alert.id for alert in backlog}) - carried - new
    fates = {name: JOINED for alert in after for name in alert.aliases}
    fates |= {alert.id: BACKLOG if alert.needs_a_look else _OUTCOMES[alert.status] for alert in after}
    fate = {id: fates.get(id, WITHDRAWN) for id in carried | new | returned}
    counts = Counter(fate.values())
    alerts = {"backlog at the start": len(carried), "raised": len(new), "back in the queue": len(returned)}
    alerts |= {name: counts[name] for name in (*_OUTCOMES.values(), JOINED, WITHDRAWN, BACKLOG)}

    ages = Counter((_age(end - alert.first_raised), alert.band) for alert in backlog)
    marks = {
        "overdue": sum(alert.is_overdue((end - TICK).date()) for alert in backlog),
        "waiting for an answer": sum(bool(alert.waiting) for alert in backlog),
        "awaiting approval": sum(bool(alert.proposal) for alert in backlog),
        "with nobody": sum(not alert.assignee for alert in backlog),
    }
    typologies = {id: one.typology for id, one in raised.items()} | {alert.id: alert.typology for alert in after}
    cases = add_up(entry for entry in log if isinstance(entry, CaseEvent))
    return Month(
        f"{start:%Y-%m}",
        is_over,
        alerts,
        {age: {band: ages[age, band] for band in BANDS} for age in AGES},
        marks,
        _scenarios(typologies, new, fate),
        _days_to_decide(holding, raised, start),
        _case_counts(cases, log, start, (end - TICK).date()),
        _filings(cases, start),
        log[-1].hash if log else None,
    )


def _bounds(settings: Settings, month: str | None) -> tuple[datetime, datetime]:
    present = f"{today(settings):%Y-%m}"
    if not re.fullmatch(r"[12]\d{3}-(0[1-9]|1[0-2])", name := (month or present).strip()):
        raise InputError(f"{month!r} is not a month. Write it as {present}.")
    if name > present:
        raise InputError(f"{name} has not begun.")
    start = settings.moment(f"{name}-01")
    return start, (start + 31 * _DAY).replace(day=1)


def _age(time: timedelta) -> str:
    return next(name for name, most in AGES.items() if time.days <= most)


def _scenarios(typologies: Mapping[str, str], new: set[str], fate: Mapping[str, str]) -> list[Scenario]:
    raised, counts = Counter(typologies[id] for id in new), Counter((typologies[id], fate[id]) for id in fate)
    found = []
    for name in sorted({typologies[id] for id in fate}, key=lambda name: (-raised[name], name)):
        hits, misses = (counts[name, _OUTCOMES[verdict]] for verdict in (SUSPICIOUS, DISMISSED))
        rate = round(hits / (hits + misses), 3) if hits + misses else None
        found.append(Scenario(name, raised[name], hits, misses, rate, counts[name, BACKLOG]))
    return found


def _days_to_decide(
    holding: Sequence[tuple[Ruling, datetime]], raised: Mapping[str, Raised], start: datetime
) -> list[float]:
    first: dict[str, datetime] = {}
    for ruling, at in holding:
        if isinstance(ruling, Decision) and ruling.verdict != INCONCLUSIVE:
            first.setdefault(ruling.about, at)
    return sorted(max((at - raised[id].at) / _DAY, 0) for id, at in first.items() if at >= start and id in raised)


def _case_counts(cases: Sequence[Case], log: Sequence[Entry], start: datetime, last: date) -> dict[str, int]:
    steps = [entry for entry in log if entry.at >= start]
    actions = Counter(step.action for step in steps if isinstance(step, CaseEvent))
    checks = Counter(step.check for step in steps if isinstance(step, CaseEvent | Ruling))
    unfinished = [case.summary() for case in cases if case.status in (OPEN, APPROVED)]
    return {
        "cases opened": actions["open"],
        "filings recorded": actions["file"],
        "cases closed without a filing": actions["close"],
        "cases unfinished at the end": len(unfinished),
        "of those overdue": sum(summary.is_overdue(last) for summary in unfinished),
        "steps that nobody else checked": checks[UNCHECKED],
        "approvals by an unproven name": checks[UNPROVEN],
    }


def _filings(cases: Sequence[Case], start: datetime) -> list[Filing]:
    """Those that were recorded in the month. Their own day may be earlier."""
    found = []
    for case in cases:
        for filing in (one for one in case.filings if one.at >= start and one.on):
            [then] = add_up(event for event in case.events if event.number <= filing.number)
            days = (date.fromisoformat(filing.on or "") - case.events[0].at.astimezone(start.tzinfo).date()).days
            found.append(
                Filing(case.id, filing.on or "", filing.reference or "", max(days, 0), then.summary().checked or "")
            )
    return sorted(found, key=lambda filing: filing.filed_on)
