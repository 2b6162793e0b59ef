"""A case is what its entries in the audit log add up to."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import pandas as pd

from moneytrail.audit.log import CASE, Record, read_entries
from moneytrail.cases.evidence import in_order, parties, revived, total
from moneytrail.database import Database
from moneytrail.errors import NotFoundError

STATUSES = OPEN, APPROVED, FILED, CLOSED = "open", "approved", "filed", "closed"
# These change what a report would say, and so withdraw an approval.
CONTENT = ("open", "add", "exclude", "subject", "decide")
SUMMARY = ["id", "title", "status", "verdict", "assignee", "due", "subjects", "alerts", "accounts", "transfers"]
SUMMARY += ["totals", "opened", "opened_by", "approved_by", "filed_on", "filing_reference"]
TRANSFER_COLUMNS = ["id", "timestamp", "sender", "receiver", "amount", "currency", "type", "reference", "payments"]


@dataclass
class Case:
    id: str
    title: str = ""
    status: str = OPEN
    assignee: str = ""
    due: str | None = None
    subjects: dict[str, list[str]] = field(default_factory=dict)  # a name, and that subject's accounts
    alerts: list[str] = field(default_factory=list)
    gathered: dict[str, Record] = field(default_factory=dict)  # every transfer ever added, as it stood
    accounts: dict[str, Record] = field(default_factory=dict)  # their parties and the subjects', as they stood
    excluded_transfers: dict[str, str] = field(default_factory=dict)  # with the reason
    excluded_accounts: dict[str, str] = field(default_factory=dict)
    decision: Record | None = None
    approval: Record | None = None
    filings: list[Record] = field(default_factory=list)
    events: list[Record] = field(default_factory=list)

    def apply(self, event: Record) -> None:
        self.events.append(event)
        action, evidence = event["action"], json.loads(event.get("evidence", "{}"))
        self.gathered |= {transfer["id"]: transfer for transfer in revived(evidence.get("transfers", ()))}
        self.accounts |= evidence.get("accounts", {})
        self.subjects |= evidence.get("subjects", {})
        self.alerts += [alert for alert in event.get("alerts", ()) if alert not in self.alerts]
        self.title, self.assignee = event.get("title", self.title), event.get("assignee", self.assignee)
        self.due = event.get("due", self.due)
        if action in CONTENT or action == "reopen":
            self.status, self.approval = OPEN, None
        match action:
            case "add":  # only what is named comes back: adding an alert again leaves its exclusions alone
                for transfer in event["transfers"]:
                    self.excluded_transfers.pop(transfer, None)
                for account in event["accounts"]:
                    self.excluded_accounts.pop(account, None)
            case "exclude":
                self.excluded_transfers |= dict.fromkeys(event["transfers"], event["note"])
                self.excluded_accounts |= dict.fromkeys(event["accounts"], event["note"])
            case "subject":
                self.subjects.pop(event.get("removed", ""), None)
            case "decide":
                self.decision = event
            case "approve":
                self.status, self.approval = APPROVED, event
            case "file":
                self.status = FILED
                self.filings.append(event)
            case "close":
                self.status = CLOSED

    def exclusion(self, transfer: Record) -> str | None:
        """Why a transfer is left out, if it is."""
        by_account = (self.excluded_accounts.get(transfer[side]) for side in ("sender", "receiver"))
        return self.excluded_transfers.get(transfer["id"]) or next(filter(None, by_account), None)

    def selection(self) -> list[Record]:
        """The transfers that totals, the narrative and learning use, in time order."""
        return in_order(transfer for transfer in self.gathered.values() if not self.exclusion(transfer))

    def named_subjects(self) -> dict[str, list[str]]:
        """The subjects, without excluded accounts, and without those who have no others."""
        kept = {name: [a for a in held if a not in self.excluded_accounts] for name, held in self.subjects.items()}
        return {name: held for name, held in kept.items() if held or not self.subjects[name]}

    def last_author(self) -> str:
        return str(next(event["by"] for event in reversed(self.events) if event["action"] in CONTENT))

    def summary(self) -> Record:
        """What the Case node holds."""
        selection, filing = self.selection(), self.filings[-1] if self.filings else {}
        return {
            "id": self.id,
            "title": self.title,
            "status": self.status,
            "verdict": self.decision and self.decision["verdict"],
            "assignee": self.assignee,
            "due": self.due,
            "subjects": list(self.named_subjects()),
            "alerts": self.alerts,
            "accounts": sorted(parties(selection)),
            "transfers": [transfer["id"] for transfer in selection],
            "totals": total(selection),
            "opened": self.events[0]["at"],
            "opened_by": self.events[0]["by"],
            "approved_by": self.approval and self.approval["by"],
            "filed_on": filing.get("on"),
            "filing_reference": filing.get("reference"),
        }

    def in_full(self, today: date) -> Record:
        """The summary, with `overdue`, `subject_accounts`, `notes`, `exclusions` and the selection as `evidence`."""
        summary, left_out = self.summary(), {"account": self.excluded_accounts, "transfer": self.excluded_transfers}
        told = ("at", "by", "summary", "note")
        return summary | {
            "overdue": is_overdue(summary, today),
            "subject_accounts": self.named_subjects(),
            "notes": [{name: event[name] for name in told} for event in self.events],
            "exclusions": [
                {"kind": kind, "id": name, "reason": why} for kind, ids in left_out.items() for name, why in ids.items()
            ],
            "evidence": [{name: transfer[name] for name in TRANSFER_COLUMNS} for transfer in self.selection()],
        }

    def transfer_table(self, excluded: bool = False) -> pd.DataFrame:
        """The selection; or all that was gathered, with the reason for each exclusion."""
        if not excluded:
            return pd.DataFrame(self.selection(), columns=TRANSFER_COLUMNS)
        rows = [transfer | {"excluded": self.exclusion(transfer)} for transfer in in_order(self.gathered.values())]
        return pd.DataFrame(rows, columns=[*TRANSFER_COLUMNS, "excluded"])


def case_id(given: str | int, bare: bool = True) -> str | None:
    """CASE-7 as people type it. A `bare` 7 counts only where nothing but a case can be meant."""
    found = re.fullmatch(rf"(?i)(?:case[- ]?){'?' if bare else ''}0*([0-9]{{1,9}})", str(given).strip())
    return f"CASE-{found[1]}" if found else None


def add_up(events: Iterable[Record]) -> list[Case]:
    by_case = defaultdict(list)
    for event in events:
        by_case[event["about"]].append(event)
    cases = [Case(name) for name in by_case]
    for case in cases:
        for event in by_case[case.id]:
            case.apply(event)
    return cases


def read_cases(db: Database) -> list[Case]:
    return add_up(read_entries(db, CASE, evidence=True))


def find_case(db: Database, given: str | int, bare: bool = True) -> Case | None:
    name = case_id(given, bare)
    return next(iter(add_up(read_entries(db, CASE, about=[name], evidence=True))), None) if name else None


def require_case(db: Database, given: str | int) -> Case:
    if case := find_case(db, given):
        return case
    raise NotFoundError(f"There is no case {given!r}. `moneytrail case list --status all` lists them.")


def is_overdue(summary: Record, today: date) -> bool:
    return summary["status"] in (OPEN, APPROVED) and (summary.get("due") or "9999") < today.isoformat()


def show_case(db: Database, id: str) -> Record | None:
    """A case in full, or None where `id` names none."""
    case = find_case(db, id, bare=False)
    return case.in_full(datetime.now(UTC).date()) if case else None
