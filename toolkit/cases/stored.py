"""Reading cases."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from datetime import date

import pandas as pd

from moneytrail.audit.analysts import same_person
from moneytrail.audit.log import read_entries
from moneytrail.database import Database
from moneytrail.errors import InputError, NotFoundError
from moneytrail.model.cases import APPROVED, OPEN, STATUSES, Case, CaseSummary, add_up, case_id
from moneytrail.model.entries import CaseEvent
from moneytrail.model.records import record_of


def read_cases(db: Database, ids: Sequence[str] | None = None) -> list[Case]:
    return add_up(read_entries(db, CaseEvent, ids, evidence=True))


def find_case(db: Database, typed: str | int, bare: bool = True) -> Case | None:
    name = case_id(typed, bare)
    return next(iter(read_cases(db, [name])), None) if name else None


def require_case(db: Database, typed: str | int) -> Case:
    if case := find_case(db, typed):
        return case
    raise NotFoundError(f"There is no case {typed!r}.", "`moneytrail case list --status all` lists them.")


def read_summaries(db: Database, statuses: Sequence[str] = STATUSES) -> list[CaseSummary]:
    """The first due first."""
    summaries = [record_of(CaseSummary, row["summary"]) for row in db.read("cases/list_cases", statuses=list(statuses))]
    return sorted(summaries, key=lambda summary: (summary.due or "9999", summary.opened))


def cases_on(db: Database, accounts: Iterable[str], alerts: Iterable[str] = ()) -> list[CaseSummary]:
    """The cases that hold any of these, the oldest first."""
    rows = db.read("cases/holding", accounts=list(accounts), alerts=list(alerts))
    return [record_of(CaseSummary, row["summary"]) for row in rows]


def select_cases(db: Database, status: str | None, assignee: str | None) -> list[CaseSummary]:
    """Without a status, the unfinished."""
    status = status and status.strip().lower()
    if status not in (None, "all", *STATUSES):
        raise InputError(f"There is no status {status!r}. Use {', '.join(STATUSES)} or all.")
    wanted = STATUSES if status == "all" else (status,) if status else (OPEN, APPROVED)
    return [one for one in read_summaries(db, wanted) if not assignee or same_person(assignee, one.assignee)]


def as_table(summaries: Sequence[CaseSummary], today: date) -> pd.DataFrame:
    rows = [
        asdict(summary) | {"overdue": summary.is_overdue(today), "checked": summary.checked} for summary in summaries
    ]
    return pd.DataFrame(rows, columns=[*(field.name for field in fields(CaseSummary)), "overdue", "checked"])
