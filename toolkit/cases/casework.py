"""What analysts do to a case. Each step checks the case and adds its entry while it holds the log."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVarTuple

from moneytrail.alerts.stored import alerts_named, evidence_of
from moneytrail.audit.analysts import people, same_person
from moneytrail.audit.log import Writer, as_json
from moneytrail.cases.attachments import attachment_named
from moneytrail.cases.coverage import unseen
from moneytrail.cases.decisions import decide_alerts, tell_of_verdicts
from moneytrail.cases.material import MOST_TRANSFERS, TOO_MANY, Material
from moneytrail.cases.stored import cases_on, require_case
from moneytrail.cases.subjects import Subjects, each_once, suspects_as_subjects
from moneytrail.database import Database
from moneytrail.errors import ConflictError, InputError, LimitError, NotFoundError
from moneytrail.ledger.accounts import accounts_named
from moneytrail.ledger.identifiers import candidate_ids
from moneytrail.ledger.search import accounts_of
from moneytrail.model.accounts import Account
from moneytrail.model.cases import CLOSED, FILED, Attachment, Case
from moneytrail.model.entries import CaseEvent, Decision, Snapshot
from moneytrail.model.records import properties_of
from moneytrail.model.transfers import parties
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.text import counted, few, given_text, name_key
from moneytrail.session import Session

Given = TypeVarTuple("Given")


@dataclass(frozen=True)
class Editor:
    """A case, while its analyst holds the log."""

    session: Session
    writer: Writer
    case: Case

    @property
    def db(self) -> Database:
        return self.session.db

    @property
    def notices(self) -> Notices:
        return self.session.notices

    def record(self, event: CaseEvent) -> None:
        approval = self.case.approval
        if event.assignee and not same_person(event.assignee, self.writer.actor.name):
            self._tell_of_stranger(event.assignee)
        self.case.apply(self.writer.append(replace(event, about=self.case.id)))
        self.writer.run("cases/save_case", summary=properties_of(self.case.summary()))
        if approval and not self.case.approval and event.action != "reject":
            self.notices.note(f"The approval of {approval.by} no longer holds, because the case has changed.")

    def _tell_of_stranger(self, assignee: str) -> None:
        """A case that is given to a mistyped name is on nobody's list."""
        if (known := people(self.db)) and not any(same_person(assignee, name) for name in known):
            self.notices.note(f"Nobody called {assignee!r} has a sign-in. There are {few(known, 10)}.")

    def require_unfinished(self) -> None:
        if self.case.status in (FILED, CLOSED):
            raise ConflictError(
                f"{self.case.id} is {self.case.status}.", "To change it, first use `moneytrail case reopen`."
            )


def edit(
    session: Session, case: str | int, by: str | None, step: Callable[[Editor, *Given], None], *given: *Given
) -> Editor:
    """Take one step on a case, wholly or not at all. The editor has the case as it then stands, and the new entries."""
    with session.log(by).writing() as writer:
        step(editor := Editor(session, writer, require_case(session.db, case)), *given)
    return editor


def open_case(session: Session, found: Material, subjects: Subjects, facts: CaseEvent, by: str | None = None) -> Case:
    """`facts` has what the analyst gave of a title, an assignee, a due date and a note.

    Without `subjects`, they are the people who were named and the alerts' suspects.
    """
    named = {account for held in found.people.values() for account in held}
    if not subjects:
        suspects = suspects_as_subjects(session.db, (found.accounts.get(id, Account(id)) for id in found.suspects))
        subjects = found.people | {name: held for name, held in suspects.items() if named.isdisjoint(held)}
    with session.log(by).writing() as writer:
        for other in cases_on(session.db, (), found.alerts):
            state = f"{other.id} ({other.status}, with {other.assignee})"
            session.notices.note(f"{state} already holds an alert of this case.")
        case = Case(f"CASE-{writer.run('cases/count_cases')[0]['cases'] + 1}")
        title, assignee = facts.title or few(found.sources), facts.assignee or writer.actor.name
        event = replace(facts, action="open", summary="opened from", title=title, assignee=assignee)
        _take(Editor(session, writer, case), event, found, subjects)
    return case


def update(editor: Editor, facts: CaseEvent) -> None:
    changes = {"title": facts.title, "assignee": facts.assignee, "due": facts.due}
    if not (summary := "; ".join(f"{name}: {text}" for name, text in changes.items() if text)):
        raise InputError("Give a title, an assignee or a due date.")
    editor.record(replace(facts, action="update", summary=summary))


def add_note(editor: Editor, text: str) -> None:
    editor.record(CaseEvent(action="note", summary="note", note=given_text(text, "A note")))


def note_files(editor: Editor, action: str, as_of: int, digests: Mapping[str, str]) -> None:
    """`action` is dossier or goaml."""
    summary = f"{'dossier drafted' if action == 'dossier' else 'goAML report written'}, as of entry {as_of}"
    editor.record(CaseEvent(action=action, summary=summary, evidence=as_json({"sha256": digests})))


def add(editor: Editor, found: Material, reason: str) -> None:
    editor.require_unfinished()
    case, back = editor.case, {account for accounts in found.people.values() for account in accounts}
    known = case.gathered | {transfer.id: transfer for transfer in found.transfers}
    for name in found.named_transfers:
        if barred := parties([known[name]]).intersection(case.excluded_accounts) - back:
            raise ConflictError(f"{name} is a transfer of {min(barred)}, which is excluded. Add that account too.")
    _take(editor, CaseEvent(action="add", summary="added", note=given_text(reason, "A reason")), found, {})
    if unnamed := sorted(set(found.suspects).difference(*case.subjects.values(), case.excluded_accounts)):
        editor.notices.note(f"Suspected by what was added, and no subject of {case.id}: {few(unnamed)}.")


def exclude(editor: Editor, ids: Sequence[str], transfers: Sequence[str], reason: str) -> None:
    """`ids` name the case's accounts, their holders, or its transfers."""
    editor.require_unfinished()
    case, reason = editor.case, given_text(reason, "A reason")
    held = {name: _accounts_in(editor, name) for name in ids}
    accounts = list(dict.fromkeys(account for found in held.values() for account in found))
    transfers = [*transfers, *(name for name in ids if not held[name])]
    if unknown := [name for name in transfers if name not in case.gathered]:
        raise NotFoundError(
            f"{case.id} has no account or transfer {unknown[0]!r}.",
            f"`moneytrail case transfers {case.id}` lists them.",
        )
    if not accounts and not transfers:
        raise InputError("Name the accounts or transfers to exclude.")
    summary = f"excluded {few([*accounts, *transfers])}"
    editor.record(CaseEvent(action="exclude", summary=summary, note=reason, accounts=accounts, transfers=transfers))


def name_subjects(editor: Editor, subjects: Subjects) -> None:
    """Naming a subject again, or by another of their accounts, renews the copy of their particulars."""
    editor.require_unfinished()
    held = [account for accounts in subjects.values() for account in accounts]
    if not subjects:
        raise InputError("Name an account, an owner or a person.")
    if barred := set(held).intersection(editor.case.excluded_accounts):
        raise ConflictError(f"{min(barred)} is excluded from {editor.case.id}. Add it again first.")
    before, summary = editor.case.subjects.copy(), f"named as subject {few(list(subjects))}"
    after = each_once(editor.db, before | subjects)
    for name in (name for name in before if name not in after):
        editor.record(CaseEvent(action="subject", summary=f"{name} is named anew", removed=name))
    subjects = {name: its for name, its in after.items() if name in subjects or before.get(name) != its}
    copy = as_json(Snapshot(accounts=accounts_named(editor.db, held), subjects=subjects).recorded())
    editor.record(CaseEvent(action="subject", summary=summary, accounts=held, evidence=copy))


def name_victims(editor: Editor, ids: Sequence[str], payers: bool, remove: bool) -> None:
    """`payers` are all who paid a subject, received nothing, and are no subject themselves."""
    editor.require_unfinished()
    case, held = editor.case, {name: _accounts_in(editor, name) for name in ids}
    if payers:
        rows, own = case.selection(), {id for its in case.subjects.values() for id in its}
        paying = {row.sender for row in rows if row.receiver in own} - own - {row.receiver for row in rows}
        held |= {id: [id] for id in sorted(paying) if not case.accounts.get(id, Account(id)).pseudo}
    if not held:
        if payers:
            raise InputError(f"Nobody in {case.id} only paid a subject.")
        raise InputError("Name the victims.", "Or add --payers.")
    for name, accounts in held.items():
        if not accounts or (remove and set(accounts).isdisjoint(case.victims)):
            raise NotFoundError(f"{case.id} has no {'victim' if remove else 'party'} {name!r}.")
        if not remove and any(set(accounts).intersection(its) for its in case.subjects.values()):
            raise ConflictError(f"{name} is a subject of {case.id}.", "First use `moneytrail case subject --remove`.")
    named = [account for accounts in held.values() for account in accounts]
    victims = sorted(set(case.victims).difference(named) if remove else {*case.victims, *named})
    summary = f"{'no longer a' if remove else 'named as'} victim: {few(named)}"
    editor.record(CaseEvent(action="victim", summary=summary, accounts=named, victims=victims))


def remove_subjects(editor: Editor, names: Sequence[str]) -> None:
    editor.require_unfinished()
    for who in names:
        _remove_subject(editor, who)


def _remove_subject(editor: Editor, who: str) -> None:
    subjects = editor.case.subjects
    found = [name for name in subjects if same_person(name, who)] or [
        name
        for name, held in subjects.items()
        if who in held or same_person(name.rpartition(" (")[0], who) or name.endswith(f" ({who})")
    ]
    if len(found) != 1:
        raise InputError(f"{who!r} is not one subject of {editor.case.id}. It has: {'; '.join(subjects) or 'none'}.")
    editor.record(CaseEvent(action="subject", summary=f"no longer a subject: {found[0]}", removed=found[0]))


def decide(editor: Editor, decision: Decision) -> None:
    """The verdict also goes to the case's alerts, unless they hold evidence that the case never had."""
    editor.require_unfinished()
    case, verdict, text = editor.case, decision.verdict, decision.note
    selected = {transfer.id for transfer in case.selection()}
    summary = f"{verdict}, on {counted(len(selected), 'transfer')}"
    due = None if case.due else decision.due  # putting a case off must not move its deadline
    editor.record(CaseEvent(action="decide", summary=summary, note=text, verdict=verdict, due=due))
    alerts, covered = alerts_named(editor.db, case.alerts), []
    for alert, evidence in zip(alerts, evidence_of(editor.db, alerts), strict=True):
        if new := unseen(evidence, list(case.gathered.values())):
            gained = counted(len(new), "transfer")
            editor.notices.note(f"{alert.id} has gained {gained} since, and needs a verdict of its own.")
        elif alert.transfers and selected.isdisjoint(alert.transfers):
            editor.notices.note(f"All of {alert.id} is excluded, so it needs a verdict of its own.")
        else:
            covered.append(alert)
    tell_of_verdicts(editor.notices, decide_alerts(editor.db, editor.writer, covered, replace(decision, case=case.id)))


def attach(editor: Editor, file: Attachment, content: bytes, note: str) -> None:
    editor.require_unfinished()
    for held in editor.case.attachments.values():
        if held.sha256 == file.sha256:
            raise ConflictError(f"{editor.case.id} holds this file already, as {held.name}.")
        if name_key(held.name) == name_key(file.name):
            raise ConflictError(
                f"{editor.case.id} holds another {held.name}.", "Give this one a --name, or detach that."
            )
    editor.writer.run("cases/save_attachment", sha256=file.sha256, content=content)
    summary = f"attached {file.name}"
    editor.record(
        CaseEvent(action="attach", summary=summary, note=note, file=file.name, sha256=file.sha256, size=file.size)
    )


def detach(editor: Editor, typed: str, reason: str) -> None:
    """The file leaves the case's report, and stays on record."""
    editor.require_unfinished()
    file, reason = attachment_named(editor.case, typed), given_text(reason, "A reason")
    editor.record(CaseEvent(action="detach", summary=f"detached {file.name}", note=reason, removed=file.sha256))


def _accounts_in(editor: Editor, typed: str) -> list[str]:
    """The case's own copies come first: the ledger may no longer have the account."""
    known = editor.case.accounts
    if own := [name for name in candidate_ids(typed) if name in known]:
        return own[:1]
    person = None if typed in editor.case.gathered else accounts_of(editor.db, typed)
    return [name for name in person[1] if name in known] if person else []


def _take(editor: Editor, event: CaseEvent, found: Material, subjects: Subjects) -> None:
    if not found.sources:
        raise InputError("Name an alert, an account, a person, a transfer or a trace.")
    gathered = editor.case.gathered
    for transfer in found.transfers:
        if transfer.id in gathered and gathered[transfer.id].digest != transfer.digest:
            raise ConflictError(
                f"{editor.case.id} holds another payment under the id {transfer.id}, from a file that was since taken "
                "back. Open a new case for this one."
            )
    new = {transfer.id: transfer for transfer in found.transfers if transfer.id not in gathered}
    if len(new) + len(gathered) > MOST_TRANSFERS:
        raise LimitError(*TOO_MANY)
    named = [account for accounts in (found.people | subjects).values() for account in accounts]
    accounts = found.accounts | accounts_named(editor.db, parties(new.values()).union(named).difference(found.accounts))
    event = replace(
        event,
        summary=f"{event.summary} {few(found.sources)}: {counted(len(new), 'new transfer')}",
        alerts=found.alerts,
        accounts=named,
        transfers=found.named_transfers,
        victims=sorted({*editor.case.victims, *found.victims}.difference(*editor.case.subjects.values())) or None,
        trace=found.trace,
        evidence=as_json(Snapshot(list(new.values()), accounts, subjects, grounds=found.grounds).recorded()),
    )
    editor.record(event)
