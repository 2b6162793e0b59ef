"""The four-eyes principle: which steps take a second person, and who can be that person."""

from collections.abc import Mapping

from moneytrail.alerts.stored import alerts_named
from moneytrail.audit.analysts import others, people, same_person
from moneytrail.audit.log import read_entries
from moneytrail.database import Database
from moneytrail.errors import NotAllowedError
from moneytrail.model.alerts import Alert
from moneytrail.model.cases import CONTENT, Case
from moneytrail.model.entries import AWAITED, UNCHECKED, Actor, Decision
from moneytrail.model.scores import BANDS


def is_top_band(alert: Alert) -> bool:
    """Waiting for its score to fall must not spare a dismissal its check."""
    return max(alert.score, alert.highest_score) >= max(BANDS.values())


def check_for(db: Database, author: Actor) -> str:
    """A ruling that takes two people waits for the second, unless the workspace names nobody else."""
    return AWAITED if others(people(db), [author.name]) else UNCHECKED


def hands_in(db: Database, case: Case) -> dict[str, str]:
    """All who had a hand in a case, each with what they did."""
    names = [*case.alerts, *(name for alert in alerts_named(db, case.alerts) for name in alert.names)]
    hands = {one.by: f"gave a verdict on its alert {one.about}" for one in read_entries(db, Decision, names)}
    hands |= {one.by: f"worked on it (entry {one.number})" for one in case.events if one.action in CONTENT}
    return hands | {case.assignee: "are its assignee"}


def free_to_check(db: Database, case: Case) -> list[str]:
    """Those with a sign-in of their own who had no hand in a case."""
    return others(people(db), hands_in(db, case))


def objection(db: Database, actor: Actor, hands: Mapping[str, str]) -> str | None:
    """Why this person cannot be the second. A name on trust serves only where nobody has a sign-in of their own."""
    for person, what in hands.items():
        if same_person(actor.name, person):
            return f"you ({actor.name}) {what}"
    if not actor.is_proven and people(db):
        return "the shared sign-in does not prove who you are. Use a sign-in of your own"
    return None


def require_second(db: Database, actor: Actor, hands: Mapping[str, str], step: str) -> None:
    if why := objection(db, actor, hands):
        raise NotAllowedError(f"A second person must {step}, and {why}.")
