"""The entries of the audit log. Every field has a default, so that a damaged entry can still be listed."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from moneytrail.model.accounts import Account
from moneytrail.model.alerts import NEVER
from moneytrail.model.transfers import Transfer


@dataclass(frozen=True)
class Actor:
    """Who acts."""

    name: str
    login: str  # the sign-in that they came by
    is_proven: bool = False  # whether that sign-in is their own, or the name was taken on trust


@dataclass(frozen=True)
class Snapshot:
    """What an entry's author had before them, copied so that it outlives changes to the ledger."""

    transfers: list[Transfer] = field(default_factory=list)
    accounts: dict[str, Account] = field(default_factory=dict)
    subjects: dict[str, list[str]] = field(default_factory=dict)  # of a case: a name, and that subject's accounts
    alert: dict[str, Any] | None = None  # its properties, as the version of that day had them

    def recorded(self) -> dict[str, Any]:
        transfers = [transfer.recorded() for transfer in self.transfers]
        accounts = {id: account.recorded() for id, account in self.accounts.items()}
        rest = {"subjects": self.subjects, "alert": self.alert}
        return {"transfers": transfers, "accounts": accounts} | {name: part for name, part in rest.items() if part}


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
        copy = json.loads(self.evidence or "{}")
        transfers = list(map(Transfer.from_record, copy.get("transfers", ())))
        accounts = {id: Account.from_record(account) for id, account in copy.get("accounts", {}).items()}
        return Snapshot(transfers, accounts, copy.get("subjects", {}), copy.get("alert"))


@dataclass(frozen=True, kw_only=True)
class Ruling(Entry):
    """An entry that can take an alert out of the queue. These fields describe that alert as its author saw it."""

    alert: str | None = None
    aliases: list[str] = field(default_factory=list)
    version: int | None = None
    subject: str | None = None
    accounts: list[str] = field(default_factory=list)
    transfers: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [self.about, *self.aliases]


@dataclass(frozen=True, kw_only=True)
class Decision(Ruling):
    kind: str = "decision"
    verdict: str = ""
    case: str | None = None  # the case whose verdict this passes on
    supersedes: int | None = None


@dataclass(frozen=True, kw_only=True)
class Suppression(Ruling):
    kind: str = "suppression"
    scope: str = ""  # "alert" or "account"
    until: datetime = NEVER  # the first moment at which it no longer holds
    typology: str | None = None  # of an account's: the only one that it hides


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
    removed: str | None = None  # a subject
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
