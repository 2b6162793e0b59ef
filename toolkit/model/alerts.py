"""An alert: what the queue shows of one ring, customer or change, under an id that lasts."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property

from moneytrail.model.scores import band
from moneytrail.model.transfers import Transfer

OPEN, SUPPRESSED, WITHDRAWN = "open", "suppressed", "withdrawn"
VERDICTS = SUSPICIOUS, INCONCLUSIVE, DISMISSED = "suspicious", "inconclusive", "dismissed"  # the gravest first
NEW, GROWN = "new", "grown"
VICTIM = "victim"  # a role
SHIFTS, SCREENING = "shifts", "screening"  # detectors whose alerts are about a `subject`
WATCHLIST = "watchlist"  # a typology, and a signal
NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, kw_only=True)
class Content:
    """What a person is shown of an alert, apart from its score. A change in any of it makes a new version."""

    detector: str = ""  # of its strongest finding; format 1 did not record it
    typology: str
    reason: str
    start: datetime
    end: datetime
    amount: float  # the money counted once, in `currency`
    turnover: float  # the sum of the evidence, in `currency`
    currency: str  # the base currency
    totals: str  # the turnover in its original currencies
    accounts: list[str]  # the most central first
    roles: list[str]  # by account
    suspects: list[str] = field(default_factory=list)  # the accounts that it speaks against
    transfers: list[str]  # the ids of the evidence, in time order
    digests: list[int] = field(default_factory=list)  # by transfer; format 1 did not record them
    subject: str | None = None  # what it is about, where that is not its transfers
    listings: list[str] = field(default_factory=list)  # the ids of its watchlist hits: "listed:HOLDER:DIGEST"
    screened: list[str] = field(default_factory=list)  # the transfers that are evidence only because of those

    @property
    def conduct(self) -> list[str]:
        """The transfers that are evidence for what someone did, and not for who they may be."""
        screened = set(self.screened)
        return [] if self.subject else [id for id in self.transfers if id not in screened]

    def holds(self, transfer: Transfer) -> bool:
        """Whether this is its evidence, and not a later payment that was loaded under the same id."""
        if (place := self._places.get(transfer.id)) is None:
            return False
        return self.digests[place] == transfer.digest if self.digests else self.start <= transfer.timestamp <= self.end

    @cached_property
    def _places(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self.transfers)}


@dataclass(frozen=True, kw_only=True)
class AlertVersion(Content):
    """What an alert said from one run on. It is never changed."""

    alert: str
    number: int  # rising over all alerts
    run: str
    revision: str  # of the ledger
    at: datetime


@dataclass(frozen=True, kw_only=True)
class Alert(Content):
    id: str = ""
    aliases: list[str] = field(default_factory=list)  # other ids that now lead here
    rank: int | None = None
    who: str = ""  # its suspects by name, or else its subject
    observed: str = ""  # the reason without typologies and scores, which a report to the authorities may quote
    score: float = 0.0
    signals: list[str] = field(default_factory=list)
    parts: list[float] = field(default_factory=list)  # of the score, by signal
    highest_score: float = 0.0  # that it has had since the settings last changed
    fall: str | None = None  # why the score is lower than that
    detected: bool = True  # whether the detectors still raise it
    status: str = OPEN
    reopened: bool = False  # it is back in the queue despite a verdict or a suppression
    news: str | None = None  # what brought it back
    proposal: str | None = None  # the verdict or suppression that awaits a second person, in a sentence
    assignee: str | None = None
    due: str | None = None  # a day
    waiting: str | None = None  # the question whose answer it waits for
    change: str | None = None  # NEW or GROWN since the ledger last changed
    added: int = 0  # the transfers gained since then
    first_raised: datetime = NEVER
    first_run: str = ""
    version: int = -1  # the number of its AlertVersion
    keys: list[int] = field(default_factory=list)  # where its transfers lay at this run
    summed: list[int] | None = None  # the payments in each of its transfers that sums several
    communities: list[str] = field(default_factory=list)
    context: list[str] = field(default_factory=list)  # sentences that are no part of the score

    @property
    def names(self) -> list[str]:
        """The ids that lead to it."""
        return [self.id, *self.aliases]

    @property
    def breakdown(self) -> dict[str, float]:
        return dict(zip(self.signals, self.parts, strict=True))

    @property
    def band(self) -> str:
        return band(self.score)

    @property
    def role_of(self) -> dict[str, str]:
        return dict(zip(self.accounts, self.roles, strict=True))

    @property
    def needs_a_look(self) -> bool:
        return self.status == OPEN or self.reopened

    def is_overdue(self, today: date) -> bool:
        return self.needs_a_look and self.due is not None and self.due < today.isoformat()


@dataclass(frozen=True, kw_only=True)
class Activity:
    """An account during an alert, against its own past and its peers. Money is in the base currency."""

    days: float | None = None  # the alert's, and at least a week
    transfers: int | None = None
    moved: float | None = None  # all that it sent and received in those days
    earlier_transfers: int | None = None
    usual: float | None = None  # its own average for so many days, before them
    peers: float | None = None  # the median for so many days, among accounts that make about as many transfers
    outsider: bool | None = None  # the ledger shows only a part of it, so it has neither of the two


def alert_id(typed: str) -> str:
    """An alert's id, however its letters were typed."""
    return typed.strip().capitalize()
