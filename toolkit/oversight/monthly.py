"""A month of the team's work, told from the audit log. Months are those of the calendar, not of the ledger."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from statistics import median

from moneytrail.cases.proposals import sift
from moneytrail.errors import InputError
from moneytrail.model.alerts import DISMISSED, INCONCLUSIVE, SUSPICIOUS
from moneytrail.model.cases import APPROVED, OPEN, Case, add_up
from moneytrail.model.entries import UNCHECKED, UNPROVEN, CaseEvent, Decision, Entry, Review, Ruling
from moneytrail.model.scores import BANDS, band
from moneytrail.model.time_range import TICK, today
from moneytrail.oversight.standings import BACKLOG, JOINED, OUTCOMES, WITHDRAWN, Place, Places, Raised, Standings
from moneytrail.session import Session
from moneytrail.settings import Settings

AGES = {"up to 7 days": 7, "8 to 30 days": 30, "31 to 90 days": 90, "over 90 days": float("inf")}
_DAY = timedelta(days=1)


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
    last_hash: str | None = None  # of the log, at the month's end

    @property
    def time_to_decide(self) -> dict[str, float]:
        days = self.days_to_decide
        if not days:
            return {}
        nine_in_ten = days[-(-9 * len(days) // 10) - 1]  # the nearest rank
        return {"median": round(median(days), 1), "nine in ten": round(nine_in_ten, 1), "longest": round(days[-1], 1)}


def monthly(session: Session, month: str | None = None, standings: Standings | None = None) -> Month:
    """By default the present month, so far. Whoever asks again and again keeps the run's `standings`."""
    db, now, standings = session.db, datetime.now(UTC), standings or Standings(session.db)
    start, end = _bounds(session.settings, month)
    is_over = end <= now
    before, after = standings.then(db, start), standings.then(db, end) if is_over else standings.now(db)
    [worked] = db.read("audit/worked_on", start=start, end=end)
    log = standings.entries(db, worked["numbers"])
    found = month_of(start, min(end, now.astimezone(end.tzinfo)), is_over, standings.raised, before, after, log)
    return replace(found, last_hash=worked["hash"])


def month_of(
    start: datetime,
    end: datetime,
    is_over: bool,
    raised: Mapping[str, Raised],
    before: Places,
    after: Places,
    log: Sequence[Entry],
) -> Month:
    """`before` and `after` are the queues at its two ends, which are in the workspace's zone."""
    log = [entry for entry in log if entry.at < end or not is_over]
    approved = {entry.reviews: entry.at for entry in log if isinstance(entry, Review) and entry.approved}
    holding = [(ruling, approved.get(ruling.number, ruling.at)) for ruling in sift(log, start)[0]]
    backlog = {id: place for id, place in after.items() if place.fate == BACKLOG}

    carried = {id for id, place in before.items() if place.fate == BACKLOG}
    new = {id for id, first in raised.items() if start <= first.at and (first.at < end or not is_over)} - carried
    worked = {ruling.alert for ruling, at in holding if ruling.alert and at >= start}
    returned = (worked | backlog.keys()) - carried - new
    outcomes = {id: after.get(id, Place(WITHDRAWN)) for id in carried | new | returned}
    counts = Counter(place.fate for place in outcomes.values())
    alerts = {"backlog at the start": len(carried), "raised": len(new), "back in the queue": len(returned)}
    alerts |= {name: counts[name] for name in (*OUTCOMES.values(), JOINED, WITHDRAWN, BACKLOG)}

    ages = Counter((_age(end - raised[id].at), band(place.score)) for id, place in backlog.items())
    last = (end - TICK).date()
    marks = {
        "overdue": sum(place.due < last.isoformat() for place in backlog.values() if place.due),
        "waiting for an answer": sum(place.is_waiting for place in backlog.values()),
        "awaiting approval": sum(place.is_proposed for place in backlog.values()),
        "with nobody": sum(not place.is_assigned for place in backlog.values()),
    }
    fates = [(place.typology or raised[id].typology, place.fate, id in new) for id, place in outcomes.items()]
    cases = add_up(entry for entry in log if isinstance(entry, CaseEvent))
    return Month(
        f"{start:%Y-%m}",
        is_over,
        alerts,
        {age: {name: ages[age, name] for name in BANDS} for age in AGES},
        marks,
        _scenarios(fates),
        _days_to_decide(holding, raised, start),
        _case_counts(cases, log, start, last),
        _filings(cases, start),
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


def _scenarios(fates: Sequence[tuple[str, str, bool]]) -> list[Scenario]:
    """Of each alert's typology, its fate, and whether it is new."""
    raised, counts = Counter(name for name, _, is_new in fates if is_new), Counter(one[:2] for one in fates)
    found = []
    for name in sorted({name for name, _ in counts}, key=lambda name: (-raised[name], name)):
        hits, misses = (counts[name, OUTCOMES[verdict]] for verdict in (SUSPICIOUS, DISMISSED))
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
