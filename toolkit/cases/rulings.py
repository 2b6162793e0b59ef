"""Reading just those rulings that bear on some alerts or accounts. A year's log is too long to read for each step."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from moneytrail.audit.log import query_entries
from moneytrail.cases.proposals import sift
from moneytrail.database import Database
from moneytrail.model.alerts import Alert
from moneytrail.model.entries import Entry, Ruling


def entries_about(db: Database, ids: Iterable[str], transfers: Sequence[str] = ()) -> list[Entry]:
    """The rulings and assignments on these alerts or accounts, or on these transfers, and what answered them."""
    about = set(ids)
    entries = query_entries(db, "cases/rulings", about=list(about), accounts=[], transfers=list(transfers))
    # A ruling on rings that have since parted can be replaced under the other ring's id.
    if others := {name for one in entries if isinstance(one, Ruling) for name in one.names} - about:
        return query_entries(db, "cases/rulings", about=[*about, *others], accounts=[], transfers=list(transfers))
    return entries


def entries_behind(db: Database, alerts: Sequence[Alert]) -> list[Entry]:
    """All that the standings of these alerts follow from."""
    ids = (id for alert in alerts for id in (*alert.names, *alert.accounts))
    return entries_about(db, ids, [id for alert in alerts for id in alert.transfers])


def read_proposals(db: Database, now: datetime) -> list[Ruling]:
    """The rulings that await a second person, the oldest first."""
    [unanswered] = db.read("cases/unanswered")
    return sift(entries_about(db, unanswered["about"]), now)[1]


def rulings_on(db: Database, accounts: Iterable[str], alerts: Iterable[str] = ()) -> tuple[list[Ruling], list[Ruling]]:
    """The verdicts and the suppressions in force, on these or on any alert with these accounts; then the proposals."""
    accounts = list(accounts)
    entries = query_entries(db, "cases/rulings", about=[*alerts, *accounts], accounts=accounts, transfers=[])
    return sift(entries, datetime.now(UTC))
