"""Where each alert stood at a moment: the little that a month's figures need of the queue and the log."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from moneytrail.alerts.index import Index
from moneytrail.audit.log import query_entries
from moneytrail.cases.history import queue_at
from moneytrail.database import Database
from moneytrail.model.alerts import DISMISSED, INCONCLUSIVE, OPEN, SUPPRESSED, SUSPICIOUS, Alert
from moneytrail.model.entries import Entry

OUTCOMES = {
    SUSPICIOUS: "closed as suspicious",
    DISMISSED: "closed as dismissed",
    INCONCLUSIVE: "put off as inconclusive",
    SUPPRESSED: "suppressed",
}
JOINED, WITHDRAWN, BACKLOG = "joined another alert", "withdrawn by a run", "backlog at the end"


class Raised(NamedTuple):
    at: datetime
    typology: str  # its latest


class Place(NamedTuple):
    fate: str  # BACKLOG, JOINED or one of OUTCOMES
    typology: str = ""
    score: float = 0.0
    due: str = ""  # a day
    is_waiting: bool = False
    is_proposed: bool = False
    is_assigned: bool = False


Places = dict[str, Place]  # by alert


class Standings:
    """It is good until the next run, and reads nothing twice. Threads may share it."""

    def __init__(self, db: Database, index: Index | None = None) -> None:
        [found] = db.read("alerts/raised")
        self.raised = {id: Raised(datetime.fromtimestamp(at / 1000, UTC), name) for id, at, name in found["rows"]}
        self._joined: Places = dict.fromkeys(found["aliases"], Place(JOINED))
        self._index = index or Index(db)
        self._past: dict[datetime, Places] = {}
        self._entries: dict[int, Entry] = {}

    def now(self, db: Database) -> Places:
        table = self._index.table(db)
        fate = table.status.map(OUTCOMES).where((table.status != OPEN) & ~table.reopened, BACKLOG)
        columns = fate, table.typology, table.score, table.due.fillna(""), table.waiting, table.proposed
        values = (column.tolist() for column in (*columns, table.assignee != ""))
        return self._joined | dict(zip(table.index.tolist(), map(Place, *values), strict=True))

    def then(self, db: Database, moment: datetime) -> Places:
        """Replayed from the log, whose past does not change."""
        if moment not in self._past:
            self._past[moment] = places_of(queue_at(db, moment))
        return self._past[moment]

    def entries(self, db: Database, numbers: Sequence[int]) -> list[Entry]:
        if unread := [number for number in numbers if number not in self._entries]:
            found = query_entries(db, "audit/numbered", numbers=unread)
            self._entries.update({entry.number: entry for entry in found})
        return [self._entries[number] for number in numbers]


def places_of(alerts: Iterable[Alert]) -> Places:
    places: Places = {}
    for alert in alerts:
        fate = BACKLOG if alert.needs_a_look else OUTCOMES[alert.status]
        marks = map(bool, (alert.waiting, alert.proposal, alert.assignee))
        places[alert.id] = Place(fate, alert.typology, alert.score, alert.due or "", *marks)
        for alias in alert.aliases:
            places.setdefault(alias, Place(JOINED))
    return places
