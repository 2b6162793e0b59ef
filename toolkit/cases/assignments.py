"""Who works on an alert, by when, and what answer it waits for. None of this takes an alert out of the queue."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from moneytrail.alerts.stored import require_alerts
from moneytrail.audit.analysts import people, same_person
from moneytrail.cases.decisions import settle_alerts
from moneytrail.cases.statuses import USUAL_DAYS
from moneytrail.errors import ConflictError, InputError, NotFoundError
from moneytrail.model.alerts import Alert
from moneytrail.model.entries import Assignment, Entry
from moneytrail.model.time_range import Day, day
from moneytrail.runtime.text import few, given_text
from moneytrail.session import Session


def assign(
    session: Session, ids: Sequence[str], to: str | None, due: Day | None, note: str, by: str | None
) -> list[Entry]:
    """`to` is "" for nobody. Without `to` and `due`, whoever acts takes the alerts."""
    if to is None and due is None:
        to = session.log(by).actor.name
    name = to and _person(session, " ".join(given_text(to, "An assignee").split()))

    def step(alert: Alert) -> Assignment:
        if due:
            _require_in_queue(alert)
        given = due or (f"{USUAL_DAYS}d" if name and not alert.due and alert.needs_a_look else None)
        last = day(session.settings, given).isoformat() if given else None
        parts = [f"assigned to {name or 'nobody'}"] * (name is not None) + [f"due {last}"] * bool(last)
        return Assignment(summary=", ".join(parts), note=note and given_text(note, "A note"), assignee=name, due=last)

    return _record(session, ids, by, step)


def wait(session: Session, ids: Sequence[str], question: str, due: Day, by: str | None) -> list[Entry]:
    question, last = given_text(question, "The question that was asked"), day(session.settings, due).isoformat()

    def step(alert: Alert) -> Assignment:
        _require_in_queue(alert)
        return Assignment(summary=f"waiting for an answer, due {last}", note=question, waiting=question, due=last)

    return _record(session, ids, by, step)


def resume(session: Session, ids: Sequence[str], answer: str, by: str | None) -> list[Entry]:
    def step(alert: Alert) -> Assignment:
        if not alert.waiting:
            raise ConflictError(f"{alert.id} is not waiting for an answer.")
        return Assignment(summary="no longer waiting", note=given_text(answer, "The answer"), waiting="")

    return _record(session, ids, by, step)


def _record(session: Session, ids: Sequence[str], by: str | None, step: Callable[[Alert], Assignment]) -> list[Entry]:
    if not ids:
        raise InputError("Name an alert.")
    with session.log(by).writing() as writer:
        alerts = require_alerts(session.db, ids)
        for alert in alerts:
            writer.append(replace(step(alert), about=alert.id, aliases=alert.aliases))
        settle_alerts(session.db, writer, alerts)
    return writer.written


def _person(session: Session, typed: str) -> str:
    """Work that is given to a mistyped name would be nobody's."""
    known = people(session.db)
    for name in (*known, session.log().actor.name):
        if same_person(name, typed):
            return name
    if known:
        raise NotFoundError(f"Nobody called {typed!r} has a sign-in. There are {few(known, 10)}.")
    return typed


def _require_in_queue(alert: Alert) -> None:
    if not alert.needs_a_look:
        raise ConflictError(f"{alert.id} is {alert.status}, and no longer in the queue.")
