"""Which run's results the workspace shows, and the moment at which the next run's take their place."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from moneytrail.audit.log import Log, Writer
from moneytrail.database import Database
from moneytrail.errors import Advised, ConflictError, MoneytrailError
from moneytrail.model.records import record_of

LONGEST_COMMIT = 15  # seconds; a switch that was announced longer ago has been killed


class NoResultsError(ConflictError):
    """The workspace has not had a whole run."""


@dataclass(frozen=True, kw_only=True)
class Run:
    id: str
    started: datetime
    finished: datetime | None = None
    revision: str  # of the ledger that it read
    basis: str  # a digest of all else that its results depend on
    settings: str  # JSON
    version: str
    models: str


@dataclass(frozen=True, kw_only=True)
class Queue:
    """What a run showed, and what it was made with. It is never changed."""

    run: str
    at: datetime
    notes: list[str] = field(default_factory=list)  # what a reader of the queue should be told
    our_bank: str | None = None
    threshold: float = 10_000  # the reporting threshold, in the base currency
    model: str | None = None  # the learnt one's digest
    signals: list[str] = field(default_factory=list)  # the text of the user's own
    checks: str | None = None  # JSON: the customer scenarios, and whether each could run


@dataclass(frozen=True)
class State:
    shown: Run | None  # the last whole run
    latest: Run | None  # the last that began
    revision: str  # the ledger's
    is_switching: bool

    @property
    def name(self) -> Literal["none", "unfinished", "outdated", "current"]:
        if self.latest is None:
            return "none"
        if self.shown is None or self.latest.id != self.shown.id:
            return "unfinished"
        return "current" if self.is_of_this_ledger else "outdated"

    @property
    def is_of_this_ledger(self) -> bool:
        return self.shown is not None and self.shown.revision == self.revision

    @property
    def remark(self) -> str | None:
        """What a reader of the results should be told."""
        return {
            "unfinished": "These are the results of the last whole run. A later one is under way, or was interrupted.",
            "outdated": Advised(
                "The ledger has changed since these results were found.", "`moneytrail run` brings them up to date."
            ),
        }.get(self.name)

    def require_results(self) -> Run:
        if self.shown:
            return self.shown
        if self.latest:
            raise NoResultsError(
                "There are no results yet: the first run is under way, or was interrupted.",
                "Wait for it, or repeat `moneytrail run`.",
            )
        raise NoResultsError("Nothing has been analysed yet.", "Do that with `moneytrail run`.")

    def has_same_results(self, later: "State") -> bool:
        return later.shown == self.shown and not later.is_switching


def read_state(db: Database) -> State:
    [row] = db.read("runs/state", longest_commit=LONGEST_COMMIT)
    shown, latest = (row[name] and record_of(Run, row[name]) for name in ("shown", "latest"))
    return State(shown, latest, row["revision"], row["is_switching"])


def read_queue(db: Database) -> Queue | None:
    """That of the last whole run."""
    return next((record_of(Queue, row["queue"]) for row in db.read("runs/queue")), None)


def latest_settings(db: Database) -> dict[str, Any]:
    run = read_state(db).latest
    return dict(json.loads(run.settings)) if run else {}


@contextmanager
def switching(log: Log, run_id: str) -> Iterator[Writer]:
    """One transaction in which a run's results take the place of the last one's. Verdicts wait for it."""
    try:
        with log.writing() as writer:
            writer.run("runs/finish", id=run_id)
            yield writer
            log.db.write("runs/announce", is_switching=True)
    finally:
        with suppress(MoneytrailError):  # never hide the error that brought us here
            log.db.write("runs/announce", is_switching=False)
