"""The end of a case: its narrative, a second person's approval, and the filing or the closing."""

from dataclasses import replace
from datetime import date

from moneytrail.alerts.stored import alerts_named
from moneytrail.audit.analysts import others, people
from moneytrail.audit.log import as_json
from moneytrail.cases.approvals import answer
from moneytrail.cases.casework import Editor
from moneytrail.cases.decisions import settle
from moneytrail.cases.four_eyes import free_to_check, hands_in, objection, require_second
from moneytrail.cases.narrative.draft import draft
from moneytrail.cases.narrative.rows import CITATION
from moneytrail.cases.narrative.text import Narrative, facts_of, missing, narrative_of
from moneytrail.cases.rulings import read_proposals
from moneytrail.database import Database
from moneytrail.errors import ConflictError, InputError, NotAllowedError
from moneytrail.model.alerts import SUSPICIOUS
from moneytrail.model.cases import CLOSED, FILED, Case
from moneytrail.model.entries import UNCHECKED, UNPROVEN, CaseEvent, Decision, Snapshot, Wording
from moneytrail.model.time_range import today
from moneytrail.runtime.text import counted, few, given_text, printable

NOBODY_ELSE = "; nobody else checked it"


def write_narrative(editor: Editor, text: str, seen: str | None) -> None:
    editor.require_unfinished()
    case, before = editor.case, _unchanged(editor, seen)
    lines = given_text(text, "The narrative").expandtabs().splitlines()
    text = "\n".join(printable(line.rstrip()) for line in lines).strip()
    # Once the rows have changed, only a new draft knows the numbers of a group's transfers.
    groups = before.groups if not before.is_stale else {}
    groups = draft(facts_of(editor.session, case)).groups | groups
    cited = {found["group"] for found in CITATION.finditer(text)}
    wording = Wording(text, {name: rows for name, rows in groups.items() if name in cited})
    summary = f"narrative written, {counted(len(text.split()), 'word')}"
    editor.record(CaseEvent(action="narrative", summary=summary, evidence=_copy(wording)))
    for line in missing(case, narrative_of(editor.session, case)):
        editor.notices.note(line)


def approve(editor: Editor, note: str, seen: str | None) -> None:
    """It covers the case as it stands, with the very text of its narrative."""
    editor.require_unfinished()
    case, actor = editor.case, editor.writer.actor
    require_second(editor.db, actor, hands_in(editor.db, case), f"approve {case.id}")
    narrative, copy = _unchanged(editor, seen), None
    summary = f"approved, with {counted(len(case.selection()), 'transfer')}"
    if not case.decision or case.decision.verdict == SUSPICIOUS:
        _require_complete(case, narrative, "approved")
        summary, copy = f"{summary} and the narrative {narrative.digest[:12]}", _copy(narrative.wording)
    summary += "" if actor.is_proven else "; the approver's name was not proven"
    check = None if actor.is_proven else UNPROVEN
    editor.record(CaseEvent(action="approve", summary=summary, note=note, check=check, evidence=copy))
    _answer_for_its_alerts(editor, True, note)


def reject(editor: Editor, reason: str) -> None:
    editor.require_unfinished()
    editor.record(CaseEvent(action="reject", summary="sent back", note=reason))
    _answer_for_its_alerts(editor, False, reason)


def file(editor: Editor, on: date, reference: str, note: str, alone: bool) -> None:
    if on > today(editor.session.settings):
        raise InputError(f"{on} is in the future. Record a filing once it has been made.")
    editor.require_unfinished()
    case, reference = editor.case, given_text(reference, "The filing's reference")
    if case.decision and case.decision.verdict != SUSPICIOUS:
        raise ConflictError(f"{case.id} was decided {case.decision.verdict}. Decide it again, or close it.")
    narrative = narrative_of(editor.session, case)
    _require_complete(case, narrative, "filed")
    if is_unchecked := not case.fixed:
        earlier = "Its approval is from before narratives were approved. " * bool(case.approval)
        _require_lone(
            editor,
            alone,
            f"{earlier}{case.id} needs a second person's approval first.",
            f"They use `moneytrail case approve {case.id}`.",
        )
    summary = f"filed on {on} as {reference}{NOBODY_ELSE * is_unchecked}"
    event = CaseEvent(action="file", summary=summary, note=note, on=on.isoformat(), reference=reference)
    editor.record(replace(event, check=UNCHECKED, evidence=_copy(narrative.wording)) if is_unchecked else event)
    settle(editor.db, editor.writer)
    if waiting := [alert.id for alert in alerts_named(editor.db, case.alerts) if alert.needs_a_look]:
        editor.notices.note(f"Still in the queue, until decided: {few(waiting)}.")


def close(editor: Editor, reason: str, alone: bool) -> None:
    """Not to report what was once judged suspicious takes a second person, as reporting it does."""
    editor.require_unfinished()
    case, actor, reason = editor.case, editor.writer.actor, given_text(reason, "A reason")
    is_cleared = case.approval and case.decision and case.decision.verdict != SUSPICIOUS
    why = objection(editor.db, actor, hands_in(editor.db, case)) if case.is_suspected and not is_cleared else None
    if why and others(people(editor.db), [actor.name]):
        _require_lone(editor, alone, f"{case.id} was judged suspicious, so a second person must close it, and {why}.")
    summary = f"closed without a filing{NOBODY_ELSE * bool(why)}"
    editor.record(CaseEvent(action="close", summary=summary, note=reason, check=UNCHECKED if why else None))


def reopen(editor: Editor, reason: str) -> None:
    if editor.case.status not in (FILED, CLOSED):
        raise ConflictError(f"{editor.case.id} is neither filed nor closed.")
    editor.record(CaseEvent(action="reopen", summary="reopened", note=given_text(reason, "A reason")))


def require_reportable(db: Database, case: Case, narrative: Narrative) -> None:
    """What is ready to be uploaded must be complete, and approved if there is anyone to approve it."""
    _require_complete(case, narrative, "reported")
    if not case.fixed and (free := free_to_check(db, case)):
        raise NotAllowedError(f"{case.id} needs a second person's approval first. That can be {few(free, 5)}.")


def _require_complete(case: Case, narrative: Narrative, step: str) -> None:
    if lacks := missing(case, narrative):
        causes, advice = [one.cause for one in lacks], dict.fromkeys(one.advice for one in lacks)
        raise ConflictError("\n- ".join([f"{case.id} cannot be {step} yet.", *causes]), " ".join(advice))


def _require_lone(editor: Editor, alone: bool, refusal: str, advice: str = "") -> None:
    if free := others(free_to_check(editor.db, editor.case), [editor.writer.actor.name]):
        raise NotAllowedError(f"{refusal} That can be {few(free, 5)}.", advice)
    if not alone:
        raise ConflictError(
            refusal,
            f"{advice} If there is nobody, add --alone: the record will say that nobody else checked it.".strip(),
        )


def _unchanged(editor: Editor, seen: str | None) -> Narrative:
    narrative = narrative_of(editor.session, editor.case)
    if seen is not None and (len(seen.strip()) < 8 or not narrative.digest.startswith(seen.strip().lower())):
        raise ConflictError(f"{editor.case.id} or its narrative is no longer what you read as {seen}. Read it again.")
    return narrative


def _answer_for_its_alerts(editor: Editor, approved: bool, note: str) -> None:
    proposals = read_proposals(editor.db, editor.writer.now)
    if its := [one for one in proposals if isinstance(one, Decision) and one.case == editor.case.id]:
        answer(editor.db, editor.writer, its, approved, note)


def _copy(wording: Wording) -> str:
    return as_json(Snapshot(narrative=wording).recorded())
