"""A second person's answer to the verdicts and suppressions that await one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from moneytrail.audit.analysts import same_person
from moneytrail.audit.log import Log, Writer, read_entries
from moneytrail.cases.decisions import reached_by, settle_alerts
from moneytrail.cases.evidence import ids_for
from moneytrail.cases.four_eyes import hands_in, require_second
from moneytrail.cases.history import summary_of
from moneytrail.cases.rulings import read_proposals
from moneytrail.cases.stored import read_summaries, require_case
from moneytrail.database import Database
from moneytrail.errors import NotFoundError
from moneytrail.model.alerts import SUSPICIOUS
from moneytrail.model.cases import CONTENT, OPEN
from moneytrail.model.entries import CaseEvent, Decision, Entry, Review, Ruling, Suppression
from moneytrail.session import Session


@dataclass(frozen=True)
class Awaited:
    about: str  # an alert, an account or a case
    kind: str  # decision, suppression or case
    what: str
    by: str
    at: datetime
    note: str
    scope: str  # what `about` is: alert, account or case


def awaited(session: Session) -> list[Awaited]:
    """The proposals, and the suspicious cases that are neither approved nor sent back. The oldest first."""
    db, zone = session.db, session.settings.timezone
    proposals = read_proposals(db, datetime.now(UTC))
    found = []
    for one in proposals:
        scope = one.scope if isinstance(one, Suppression) else "alert"
        found.append(Awaited(one.about, one.kind, summary_of(one, zone) or "", one.by, one.at, one.note, scope))
    cases = {one.id: one for one in read_summaries(db, [OPEN]) if one.verdict == SUSPICIOUS}
    steps = (one for one in read_entries(db, CaseEvent, list(cases)) if one.action in (*CONTENT, "reject", "reopen"))
    for id, last in {step.about: step for step in steps}.items():
        if last.action in CONTENT:
            found.append(Awaited(id, last.kind, f"suspicious: {cases[id].title}", last.by, last.at, "", "case"))
    return sorted(found, key=lambda one: one.at)


def review(log: Log, ids: Sequence[str], approved: bool, note: str) -> list[Entry]:
    """Approve or reject what is proposed for some alerts or accounts: for all of them, or for none."""
    with log.writing() as writer:
        proposals = read_proposals(log.db, writer.now)
        chosen: dict[int, Ruling] = {}
        for typed in ids:
            names = ids_for(log.db, typed)
            if not (its := {one.number: one for one in proposals if names.intersection(one.names)}):
                raise NotFoundError(f"Nothing on {typed!r} awaits approval.", "`moneytrail approvals` lists what does.")
            chosen |= its
        answer(log.db, writer, list(chosen.values()), approved, note)
    return writer.written


def answer(db: Database, writer: Writer, proposals: Sequence[Ruling], approved: bool, note: str) -> None:
    for proposal in proposals:
        _answer(db, writer, proposal, approved, note)
    settle_alerts(db, writer, reached_by(db, proposals))


def _answer(db: Database, writer: Writer, proposal: Ruling, approved: bool, note: str) -> None:
    """Anyone may reject, as that hides nothing. So its author can take a proposal back."""
    if approved:
        case = proposal.case if isinstance(proposal, Decision) else None
        hands = {proposal.by: "proposed it"} | (hands_in(db, require_case(db, case)) if case else {})
        require_second(db, writer.actor, hands, f"approve the {proposal.kind} on {proposal.about}")
    done = "approved" if approved else "took back" if same_person(proposal.by, writer.actor.name) else "rejected"
    summary = f"{done} the {proposal.kind} of entry {proposal.number}"
    step = Review(summary=summary, note=note, reviews=proposal.number, approved=approved)
    writer.append(replace(step, about=proposal.about, aliases=proposal.aliases))
