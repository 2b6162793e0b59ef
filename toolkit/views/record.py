"""What people have already done about some accounts and alerts."""

from collections.abc import Iterable
from datetime import UTC, datetime

from moneytrail.audit.log import entry_of, stored_entries
from moneytrail.cases.proposals import sift
from moneytrail.database import Database
from moneytrail.model.cases import CaseSummary
from moneytrail.model.entries import Ruling
from moneytrail.model.records import record_of


def rulings_on(db: Database, accounts: Iterable[str], alerts: Iterable[str] = ()) -> tuple[list[Ruling], list[Ruling]]:
    """The verdicts and the suppressions in force; then those that await a second person. The oldest come first."""
    rows = db.read("views/rulings", accounts=list(accounts), alerts=list(alerts))
    return sift(list(map(entry_of, stored_entries(db, rows, evidence=False))), datetime.now(UTC))


def cases_on(db: Database, accounts: Iterable[str], alerts: Iterable[str] = ()) -> list[CaseSummary]:
    """The oldest first."""
    rows = db.read("views/cases", accounts=list(accounts), alerts=list(alerts))
    return [record_of(CaseSummary, row["summary"]) for row in rows]
