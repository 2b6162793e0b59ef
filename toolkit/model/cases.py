"""A case is what its entries in the audit log add up to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime

from moneytrail.model.accounts import Account
from moneytrail.model.alerts import SUSPICIOUS
from moneytrail.model.entries import UNCHECKED, UNPROVEN, CaseEvent, Ground, Wording
from moneytrail.model.transfers import Transfer, in_order, parties, total

STATUSES = OPEN, APPROVED, FILED, CLOSED = "open", "approved", "filed", "closed"
# These change what a report would say, and so withdraw an approval.
CONTENT = ("open", "add", "exclude", "subject", "victim", "decide", "narrative", "attach", "detach")


@dataclass(frozen=True, kw_only=True)
class CaseSummary:
    """What a Case node holds, so that a listing need not read the log."""

    id: str
    title: str
    status: str
    verdict: str | None = None
    assignee: str
    due: str | None = None
    subjects: list[str]
    alerts: list[str]
    accounts: list[str]
    transfers: list[str]
    totals: str
    opened: datetime
    opened_by: str
    approved_by: str | None = None
    filed_on: str | None = None
    filing_reference: str | None = None
    check: str | None = None  # UNPROVEN or UNCHECKED, where its approval, filing or closing was so

    @property
    def checked(self) -> str | None:
        if self.check == UNCHECKED:
            return "Nobody else checked it"
        trust = ", whose name was not proven" if self.check == UNPROVEN else ""
        return self.approved_by and f"Approved by {self.approved_by}{trust}"

    def is_overdue(self, today: date) -> bool:
        return self.status in (OPEN, APPROVED) and self.due is not None and self.due < today.isoformat()


@dataclass(frozen=True)
class Attachment:
    name: str
    sha256: str
    size: int


@dataclass
class Case:
    id: str
    title: str = ""
    status: str = OPEN
    assignee: str = ""
    due: str | None = None
    subjects: dict[str, list[str]] = field(default_factory=dict)  # a name, and that subject's accounts
    alerts: list[str] = field(default_factory=list)
    grounds: dict[str, Ground] = field(default_factory=dict)  # by alert
    victims: list[str] = field(default_factory=list)  # accounts
    gathered: dict[str, Transfer] = field(default_factory=dict)  # every transfer ever added, as it stood
    accounts: dict[str, Account] = field(default_factory=dict)  # their parties and the subjects', as they stood
    excluded_transfers: dict[str, str] = field(default_factory=dict)  # with the reason
    excluded_accounts: dict[str, str] = field(default_factory=dict)
    decision: CaseEvent | None = None
    is_suspected: bool = False  # it has been judged suspicious since it was last filed, whatever came after
    attachments: dict[str, Attachment] = field(default_factory=dict)  # by SHA-256
    edit: CaseEvent | None = None  # the analyst's last, of the narrative
    edited_on: object = None  # the `basis` of that moment
    fixed: Wording | None = None  # the narrative that the approval, or a filing without one, covers
    approval: CaseEvent | None = None
    check: str | None = None
    filings: list[CaseEvent] = field(default_factory=list)
    reported: list[list[Transfer]] = field(default_factory=list)  # by filing, its selection
    events: list[CaseEvent] = field(default_factory=list)

    def apply(self, event: CaseEvent) -> None:
        self.events.append(event)
        self.gathered |= {transfer.id: transfer for transfer in event.snapshot.transfers}
        self.accounts |= event.snapshot.accounts
        self.subjects |= event.snapshot.subjects
        self.grounds |= {ground.alert: ground for ground in event.snapshot.grounds}
        named = {account for held in event.snapshot.subjects.values() for account in held}
        self.victims = [id for id in (self.victims if event.victims is None else event.victims) if id not in named]
        self.alerts += [alert for alert in event.alerts if alert not in self.alerts]
        self.title, self.assignee = event.title or self.title, event.assignee or self.assignee
        self.due = event.due or self.due
        if event.action in CONTENT or event.action in ("reopen", "reject"):
            self.status, self.approval, self.fixed, self.check = OPEN, None, None, None
        match event.action:
            case "add":  # only what is named comes back: adding an alert again leaves its exclusions alone
                for transfer in event.transfers:
                    self.excluded_transfers.pop(transfer, None)
                for account in event.accounts:
                    self.excluded_accounts.pop(account, None)
            case "exclude":
                self.excluded_transfers |= dict.fromkeys(event.transfers, event.note)
                self.excluded_accounts |= dict.fromkeys(event.accounts, event.note)
            case "subject":
                self.subjects.pop(event.removed or "", None)
            case "decide":
                self.decision, self.is_suspected = event, self.is_suspected or event.verdict == SUSPICIOUS
            case "narrative":
                self.edit, self.edited_on = event, self.basis()
            case "attach" if event.file and event.sha256:
                self.attachments[event.sha256] = Attachment(event.file, event.sha256, event.size or 0)
            case "detach":
                self.attachments.pop(event.removed or "", None)
            case "approve":
                self.status, self.approval = APPROVED, event
                self.fixed, self.check = event.snapshot.narrative, event.check
            case "file":
                self.status, self.is_suspected = FILED, False
                self.fixed, self.check = event.snapshot.narrative or self.fixed, event.check or self.check
                self.filings.append(event)
                self.reported.append(self.selection())
            case "close":
                self.status, self.check = CLOSED, event.check or self.check

    def exclusion(self, transfer: Transfer) -> str | None:
        """Why a transfer is left out, if it is."""
        by_account = self.excluded_accounts.get(transfer.sender) or self.excluded_accounts.get(transfer.receiver)
        return self.excluded_transfers.get(transfer.id) or by_account

    def selection(self) -> list[Transfer]:
        """The transfers that totals, the narrative and learning use, in time order."""
        return in_order(transfer for transfer in self.gathered.values() if not self.exclusion(transfer))

    def named_subjects(self) -> dict[str, list[str]]:
        """The subjects, without excluded accounts, and without those who have no others."""
        kept = {name: [a for a in held if a not in self.excluded_accounts] for name, held in self.subjects.items()}
        return {name: held for name, held in kept.items() if held or not self.subjects[name]}

    def basis(self) -> object:
        """What a narrative's rows and names rest on."""
        return [transfer.id for transfer in self.selection()], self.named_subjects(), self.victims

    def count_accounts(self) -> int:
        """Of the selection. A stand-in such as CASH is nobody's account."""
        return sum(not self.accounts.get(id, Account(id)).pseudo for id in parties(self.selection()))

    def summary(self) -> CaseSummary:
        selection, filing = self.selection(), self.filings[-1] if self.filings else CaseEvent()
        return CaseSummary(
            id=self.id,
            title=self.title,
            status=self.status,
            verdict=self.decision.verdict if self.decision else None,
            assignee=self.assignee,
            due=self.due,
            subjects=list(self.named_subjects()),
            alerts=self.alerts,
            accounts=sorted(parties(selection)),
            transfers=[transfer.id for transfer in selection],
            totals=str(total(selection)),
            opened=self.events[0].at,
            opened_by=self.events[0].by,
            approved_by=self.approval.by if self.approval else None,
            filed_on=filing.on,
            filing_reference=filing.reference,
            check=self.check,
        )


def add_up(events: Iterable[CaseEvent]) -> list[Case]:
    cases: dict[str, Case] = {}
    for event in events:
        cases.setdefault(event.about, Case(event.about)).apply(event)
    return list(cases.values())


def case_id(typed: str | int, bare: bool = True) -> str | None:
    """CASE-7 as people type it. A `bare` 7 counts only where nothing but a case can be meant."""
    found = re.fullmatch(rf"(?i)(?:case[- ]?){'?' if bare else ''}0*([0-9]{{1,9}})", str(typed).strip())
    return f"CASE-{found[1]}" if found else None
