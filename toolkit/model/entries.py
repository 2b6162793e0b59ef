"""The entries of the audit log. Every field has a default, so that a damaged entry can still be listed."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from moneytrail.model.accounts import Account
from moneytrail.model.alerts import NEVER, Alert
from moneytrail.model.transfers import Transfer

# The `check` of a step that takes two people: it waits for the second, there was none, or their name is on trust.
AWAITED, UNCHECKED, UNPROVEN = "awaited", "unchecked", "unproven"


@dataclass(frozen=True)
class Shown:
    """How things stood when a page was drawn. What its reader then does is refused if they have changed."""

    entry: int  # the log's last
    versions: Mapping[str, int] = field(default_factory=dict)  # of the alerts on it, by id


@dataclass(frozen=True)
class Actor:
    """Who acts."""

    name: str
    login: str  # the sign-in that they came by
    is_proven: bool = False  # whether that sign-in is their own, or the name was taken on trust
    saw: Shown | None = None


@dataclass(frozen=True)
class Ground:
    """What an alert said when it joined a case."""

    alert: str
    raised: str  # a time, in ISO 8601
    reason: str
    transfers: list[str]
    observed: str = ""  # see `Alert`


@dataclass(frozen=True)
class Wording:
    """The text of a case's narrative."""

    text: str
    groups: dict[str, list[int]] = field(default_factory=dict)  # rows too scattered to list, by what it calls them


@dataclass(frozen=True)
class Snapshot:
    """What an entry's author had before them, copied so that it outlives changes to the ledger."""

    transfers: list[Transfer] = field(default_factory=list)
    accounts: dict[str, Account] = field(default_factory=dict)
    subjects: dict[str, list[str]] = field(default_factory=dict)  # of a case: a name, and that subject's accounts
    alert: dict[str, Any] | None = None  # its properties, as the version of that day had them
    grounds: list[Ground] = field(default_factory=list)
    narrative: Wording | None = None

    def recorded(self) -> dict[str, Any]:
        transfers = [transfer.recorded() for transfer in self.transfers]
        accounts = {id: account.recorded() for id, account in self.accounts.items()}
        rest: dict[str, Any] = {
            "subjects": self.subjects,
            "alert": self.alert,
            "grounds": list(map(asdict, self.grounds)),
        }
        rest["narrative"] = self.narrative and asdict(self.narrative)
        return {"transfers": transfers, "accounts": accounts} | {name: part for name, part in rest.items() if part}

    @classmethod
    def from_record(cls, copy: Mapping[str, Any]) -> "Snapshot":
        return cls(
            list(map(Transfer.from_record, copy.get("transfers", ()))),
            {id: Account.from_record(account) for id, account in copy.get("accounts", {}).items()},
            copy.get("subjects", {}),
            copy.get("alert"),
            [Ground(**ground) for ground in copy.get("grounds", ())],
            Wording(**copy["narrative"]) if "narrative" in copy else None,
        )


@dataclass(frozen=True, kw_only=True)
class Entry:
    kind: str = ""
    about: str = ""  # an id
    summary: str | None = None  # what was done, in a few words
    note: str = ""  # its author's own
    evidence: str | None = None  # JSON; it is read only when asked for
    # The log sets the rest.
    number: int = 0
    at: datetime = NEVER
    by: str = ""
    login: str = ""
    previous: str = ""  # the hash of the entry before
    hash: str = ""

    @property
    def names(self) -> list[str]:
        """The ids that led to what it is about, when it was made."""
        return [self.about]

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot.from_record(json.loads(self.evidence or "{}"))


@dataclass(frozen=True, kw_only=True)
class AlertEntry(Entry):
    aliases: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [self.about, *self.aliases]


@dataclass(frozen=True, kw_only=True)
class Ruling(AlertEntry):
    """An entry that can take an alert out of the queue."""

    check: str | None = None  # AWAITED or UNCHECKED, if it takes two people
    # The rest describe the alert as its author saw it.
    alert: str | None = None
    version: int | None = None
    subject: str | None = None
    listings: list[str] | None = None
    accounts: list[str] = field(default_factory=list)
    transfers: list[str] = field(default_factory=list)

    @property
    def matters(self) -> list[str]:
        """What it rules on beside transfers."""
        return self.listings or ([self.subject] if self.subject else [])

    def on(self, alert: Alert) -> Self:
        return replace(
            self,
            about=alert.id,
            alert=alert.id,
            aliases=alert.aliases,
            version=alert.version,
            subject=alert.subject,
            listings=alert.listings or None,
            accounts=alert.accounts,
            transfers=alert.transfers,
        )


@dataclass(frozen=True, kw_only=True)
class Decision(Ruling):
    kind: str = "decision"
    verdict: str = ""
    case: str | None = None  # the case whose verdict this passes on
    supersedes: int | None = None
    ordinary: list[str] | None = None  # of the transfers, those shown only to complete the picture
    due: str | None = None  # of an inconclusive one: the last day that it holds
    until: datetime | None = None  # and the end of that day


@dataclass(frozen=True, kw_only=True)
class Suppression(Ruling):
    kind: str = "suppression"
    scope: str = ""  # "alert" or "account"
    until: datetime = NEVER  # the first moment at which it no longer holds
    typology: str | None = None  # of an account's: the only one that it hides
    typologies: list[str] | None = None  # of an account's: those of its alerts. Format 1 copied nothing of them


@dataclass(frozen=True, kw_only=True)
class Review(AlertEntry):
    """A second person's answer to a ruling that awaited one."""

    kind: str = "review"
    reviews: int = 0  # the ruling's number
    approved: bool = False


@dataclass(frozen=True, kw_only=True)
class Assignment(AlertEntry):
    """A change to the work on an alert. None leaves a field as it is, and "" clears it."""

    kind: str = "assignment"
    assignee: str | None = None
    due: str | None = None
    waiting: str | None = None  # the question whose answer it waits for


@dataclass(frozen=True, kw_only=True)
class Disclosure(Entry):
    """Data that was handed out: a statement or an export."""

    kind: str = "disclosure"
    accounts: list[str] = field(default_factory=list)  # of a statement
    recipient: str | None = None
    files: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)  # by file, its SHA-256


@dataclass(frozen=True, kw_only=True)
class Lift(Entry):
    kind: str = "lift"
    lifts: list[int] = field(default_factory=list)  # the numbers of the suppressions that it ends


@dataclass(frozen=True, kw_only=True)
class Withdrawal(Entry):
    """The outcome of an alert that left the queue without a verdict."""

    kind: str = "withdrawal"
    run: str = ""


@dataclass(frozen=True, kw_only=True)
class CaseEvent(Entry):
    kind: str = "case"
    action: str = ""
    title: str | None = None
    assignee: str | None = None
    due: str | None = None
    alerts: list[str] = field(default_factory=list)
    accounts: list[str] = field(default_factory=list)  # those that were named, as are the transfers
    transfers: list[str] = field(default_factory=list)
    trace: list[str] | None = None  # what a trace said of its rule and assumptions
    victims: list[str] | None = None  # all of the case's, from now on
    removed: str | None = None  # a subject, or an attachment's SHA-256
    file: str | None = None  # an attachment's name
    sha256: str | None = None
    size: int | None = None
    check: str | None = None  # UNPROVEN on an approval; UNCHECKED on a filing or closing that had none
    verdict: str | None = None
    on: str | None = None  # a filing's day
    reference: str | None = None  # and what the authority calls it


@dataclass(frozen=True, kw_only=True)
class RunEntry(Entry):
    """A run whose results became the workspace's. `about` is its id."""

    kind: str = "run"
    shown: str | None = None  # a digest of the Run, its Queue and their AlertVersions
    shown_at: datetime | None = None
    queued: int = 0
    files: str | None = None  # JSON, as are the settings and the parameters
    settings: str | None = None
    parameters: str | None = None  # the detectors' constants
    version: str | None = None
    models: str | None = None
    learnt_model: str | None = None
    signals: list[str] | None = None  # the text of the user's own


KINDS: dict[str, type[Entry]] = {
    kind.kind: kind
    for kind in (Decision, Suppression, Lift, Review, Assignment, Withdrawal, Disclosure, CaseEvent, RunEntry)
}
