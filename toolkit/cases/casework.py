"""What analysts do to a case. Each step checks the case and adds its entry while it holds the log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from moneytrail.audit.analysts import same_person
from moneytrail.audit.log import CASE, Log, Record, Writer, as_json, given_text
from moneytrail.cases import evidence
from moneytrail.cases.case import APPROVED, CLOSED, FILED, OPEN, Case, require_case
from moneytrail.cases.decisions import decide_alerts, verdict_named
from moneytrail.cases.statuses import SUSPICIOUS
from moneytrail.database import Database
from moneytrail.errors import ConflictError, InputError, LimitError, NotAllowedError, NotFoundError
from moneytrail.ledger.search import accounts_of, require_accounts
from moneytrail.model.time_range import Span
from moneytrail.runtime.progress import note
from moneytrail.runtime.text import counted

MOST_TRANSFERS = 50_000
TOO_MANY = (
    f"A case holds {MOST_TRANSFERS:,} transfers at most. Narrow it with --since and --until; "
    "`moneytrail statement` has no such limit."
)


@dataclass
class Material:
    """What goes into a case, copied from the ledger."""

    transfers: list[Record] = field(default_factory=list)
    accounts: dict[str, Record] = field(default_factory=dict)
    alerts: list[str] = field(default_factory=list)
    people: dict[str, list[str]] = field(default_factory=dict)  # who was named, and their accounts
    named_transfers: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # in words
    trace: list[str] | None = None  # what a trace said of its rule and assumptions


def gather(
    db: Database, ids: Sequence[str], transfers: Sequence[str], span: Span, case: Case | None = None
) -> Material:
    """`ids` name alerts, accounts, owners or people. Of the last three, the transfers within `span` are taken."""
    found, alerts = Material(named_transfers=list(transfers)), evidence.alerts_named(db, ids)
    for alert in alerts:
        rows, accounts = evidence.evidence_of(db, alert)
        if gone := len(alert["transfers"]) - len(rows):
            note(f"The ledger no longer holds {counted(gone, 'transfer')} of {alert['id']}.")
        found.transfers += rows
        found.accounts |= accounts
        found.alerts.append(alert["id"])
        found.sources.append(f"{alert['id']} ({alert['typology']})")
    taken = {name for alert in alerts for name in evidence.names_of(alert)}
    others = [name for name in ids if evidence.alert_id(name) not in taken]
    returning = {name: [name] for name in others if case and name in case.excluded_accounts}
    found.people = require_accounts(db, [name for name in others if name not in returning]) | returning
    # An excluded account only comes back, unless a range asks for more of it.
    out = case.excluded_accounts if case and not any(span) else {}
    held = [account for accounts in found.people.values() for account in accounts if account not in out]
    if len(keys := evidence.keys_of(db, held, *span, most=MOST_TRANSFERS + 1)) > MOST_TRANSFERS:
        raise LimitError(TOO_MANY)
    found.transfers += evidence.transfers_at(db, keys)
    found.transfers += require_transfers(db, [name for name in transfers if not case or name not in case.gathered])
    found.sources += [*found.people, *([counted(len(transfers), "named transfer")] if transfers else [])]
    return found


def require_transfers(db: Database, ids: Sequence[str]) -> list[Record]:
    if len(ids) > MOST_TRANSFERS:
        raise LimitError(TOO_MANY)
    found = evidence.transfers_named(db, ids)
    if unknown := set(ids).difference(transfer["id"] for transfer in found):
        raise NotFoundError(f"The ledger has no transfer {min(unknown)!r}.")
    return found


def open_case(
    log: Log, found: Material, subjects: dict[str, list[str]], title: str | None, text: str, **facts: Any
) -> Case:
    with log.writing() as writer:
        others = [row["summary"] for row in log.db.read("cases/list_cases")]
        for other in (one for one in others if set(found.alerts).intersection(one["alerts"])):
            note(f"{other['id']} ({other['status']}, with {other['assignee']}) already holds an alert of this case.")
        case = Case(f"CASE-{writer.run('cases/count_cases')[0]['cases'] + 1}")
        facts |= {"title": title or _few(found.sources), "assignee": facts.get("assignee") or writer.by}
        _take(Desk(log.db, writer, case), "open", "opened from", found, text, subjects, **facts)
    return case


@dataclass(frozen=True)
class Desk:
    """A case, while its analyst holds the log."""

    db: Database
    writer: Writer
    case: Case

    def record(self, action: str, summary: str, text: str = "", **facts: Any) -> None:
        approval = self.case.approval
        self.case.apply(self.writer.append(CASE, self.case.id, text, action=action, summary=summary, **facts))
        self.writer.run("cases/save_case", summary=self.case.summary())
        if approval and not self.case.approval:
            note(f"The approval of {approval['by']} no longer holds, because the case has changed.")

    def require_unfinished(self) -> None:
        if self.case.status in (FILED, CLOSED):
            raise ConflictError(
                f"{self.case.id} is {self.case.status}. To change it, first use `moneytrail case reopen`."
            )


@contextmanager
def working_on(log: Log, given: str | int) -> Iterator[Desk]:
    with log.writing() as writer:
        yield Desk(log.db, writer, require_case(log.db, given))


def add(desk: Desk, found: Material, reason: str) -> None:
    desk.require_unfinished()
    case, back = desk.case, {account for accounts in found.people.values() for account in accounts}
    known = case.gathered | {transfer["id"]: transfer for transfer in found.transfers}
    for name in found.named_transfers:
        if barred := evidence.parties([known[name]]).intersection(case.excluded_accounts) - back:
            raise ConflictError(f"{name} is a transfer of {min(barred)}, which is excluded. Add that account too.")
    _take(desk, "add", "added", found, given_text(reason, "A reason"), {})


def exclude(desk: Desk, ids: Sequence[str], transfers: Sequence[str], reason: str) -> None:
    """`ids` name the case's accounts, their holders, or its transfers."""
    desk.require_unfinished()
    case, reason = desk.case, given_text(reason, "A reason")
    held = {name: _accounts_in(desk, name) for name in ids}
    accounts = list(dict.fromkeys(account for found in held.values() for account in found))
    transfers = [*transfers, *(name for name in ids if not held[name])]
    if unknown := [name for name in transfers if name not in case.gathered]:
        raise NotFoundError(
            f"{case.id} has no account or transfer {unknown[0]!r}. `moneytrail case transfers {case.id}` lists them."
        )
    if not accounts and not transfers:
        raise InputError("Name the accounts or transfers to exclude.")
    desk.record("exclude", f"excluded {_few([*accounts, *transfers])}", reason, accounts=accounts, transfers=transfers)


def name_subjects(desk: Desk, subjects: dict[str, list[str]]) -> None:
    desk.require_unfinished()
    held = [account for accounts in subjects.values() for account in accounts]
    if barred := set(held).intersection(desk.case.excluded_accounts):
        raise ConflictError(f"{min(barred)} is excluded from {desk.case.id}. Add it again first.")
    copy = as_json({"subjects": subjects, "accounts": evidence.accounts_named(desk.db, held)})
    desk.record("subject", f"named as subject {_few(list(subjects))}", accounts=held, evidence=copy)


def remove_subject(desk: Desk, who: str) -> None:
    desk.require_unfinished()
    subjects = desk.case.subjects
    found = [name for name in subjects if same_person(name, who)] or [
        name for name, held in subjects.items() if who in held or same_person(name.rpartition(" (")[0], who)
    ]
    if len(found) != 1:
        raise InputError(f"{who!r} is not one subject of {desk.case.id}. It has: {'; '.join(subjects) or 'none'}.")
    desk.record("subject", f"no longer a subject: {found[0]}", removed=found[0])


def decide(desk: Desk, verdict: str, text: str) -> None:
    """The verdict also goes to the case's alerts, unless they hold evidence that the case never had."""
    desk.require_unfinished()
    case, verdict, text = desk.case, verdict_named(verdict), given_text(text, "A note that says why")
    selected = {transfer["id"] for transfer in case.selection()}
    desk.record("decide", f"{verdict}, on {counted(len(selected), 'transfer')}", text, verdict=verdict)
    covered = []
    for alert in evidence.alerts_named(desk.db, case.alerts):
        if unseen := set(alert["transfers"]).difference(case.gathered):
            note(f"{alert['id']} has gained {counted(len(unseen), 'transfer')} since, and needs a verdict of its own.")
        elif selected.isdisjoint(alert["transfers"]):
            note(f"All of {alert['id']} is excluded, so it needs a verdict of its own.")
        else:
            covered.append(alert)
    decide_alerts(desk.db, desk.writer, covered, verdict, text, case.id)


def approve(desk: Desk, text: str) -> None:
    desk.require_unfinished()
    case, by = desk.case, desk.writer.by
    for person, why in ((case.assignee, "are its assignee"), (case.last_author(), "made the last change to it")):
        if same_person(by, person):
            raise NotAllowedError(f"A second person must approve {case.id}, and you ({by}) {why}.")
    desk.record("approve", f"approved, with {counted(len(case.selection()), 'transfer')}", text)


def file(desk: Desk, on: date, reference: str, text: str) -> None:
    desk.require_unfinished()
    case, reference = desk.case, given_text(reference, "The filing's reference")
    if case.decision and case.decision["verdict"] != SUSPICIOUS:
        raise ConflictError(f"{case.id} was decided {case.decision['verdict']}. Decide it again, or close it.")
    if case.status != APPROVED:
        raise ConflictError(f"{case.id} needs a second person's approval first: `moneytrail case approve {case.id}`.")
    desk.record("file", f"filed on {on} as {reference}", text, on=on.isoformat(), reference=reference)
    if waiting := [alert["id"] for alert in evidence.alerts_named(desk.db, case.alerts) if alert["status"] == OPEN]:
        note(f"Still open in the queue, until decided: {_few(waiting)}.")


def close(desk: Desk, reason: str) -> None:
    desk.require_unfinished()
    desk.record("close", "closed without a filing", given_text(reason, "A reason"))


def reopen(desk: Desk, reason: str) -> None:
    if desk.case.status not in (FILED, CLOSED):
        raise ConflictError(f"{desk.case.id} is neither filed nor closed.")
    desk.record("reopen", "reopened", given_text(reason, "A reason"))


def _accounts_in(desk: Desk, typed: str) -> list[str]:
    """The case's own copies come first: the ledger may no longer have the account."""
    known = desk.case.accounts
    if own := [name for name in evidence.account_ids(typed) if name in known]:
        return own[:1]
    person = None if typed in desk.case.gathered else accounts_of(desk.db, typed)
    return [name for name in person[1] if name in known] if person else []


def _take(
    desk: Desk, action: str, verb: str, found: Material, text: str, subjects: dict[str, list[str]], **facts: Any
) -> None:
    if not found.sources:
        raise InputError("Name an alert, an account, a person, a transfer or a trace.")
    new = {transfer["id"]: transfer for transfer in found.transfers if transfer["id"] not in desk.case.gathered}
    if len(new) + len(desk.case.gathered) > MOST_TRANSFERS:
        raise LimitError(TOO_MANY)
    named = [account for accounts in (found.people | subjects).values() for account in accounts]
    wanted = evidence.parties(new.values()).union(named).difference(found.accounts)
    accounts = found.accounts | evidence.accounts_named(desk.db, wanted)
    copy = as_json({"transfers": list(new.values()), "accounts": accounts, "subjects": subjects})
    facts |= {"alerts": found.alerts, "accounts": named, "transfers": found.named_transfers, "evidence": copy}
    desk.record(
        action, f"{verb} {_few(found.sources)}: {counted(len(new), 'new transfer')}", text, trace=found.trace, **facts
    )


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
