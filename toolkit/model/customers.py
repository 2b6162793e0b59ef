"""A customer, and what ties customers and outside accounts together."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from moneytrail.model.entries import Entry

LinkKind = Literal["address", "phone", "email", "device", "id_number", "owner", "name"]
# found: the values are the same. suggested: they may be. crowded: too many share the value for it to mean anything.
LinkStatus = Literal["found", "confirmed", "suggested", "undone", "crowded"]
JOINING = ("found", "confirmed")
LINK_WORDS = {"email": "e-mail address", "id_number": "identity number"}


@dataclass(frozen=True)
class Change:
    """One particular, as a customer file changed it."""

    at: datetime  # UTC
    particular: str
    before: str | None
    after: str | None
    source: str  # the load or unload that did it


@dataclass(frozen=True)
class Customer:
    """Where no file names an account's customer, the account is its own, under its id."""

    id: str
    accounts: tuple[str, ...]
    particulars: Mapping[str, str] = field(default_factory=dict)  # several values of one are joined with "; "
    history: tuple[Change, ...] = ()  # the oldest first

    @property
    def name(self) -> str | None:
        return self.particulars.get("name")


@dataclass(frozen=True)
class Link:
    """A value that the accounts of several holders have in common."""

    id: str
    kind: LinkKind
    value: str  # as one of them wrote it
    status: LinkStatus
    accounts: tuple[str, ...]  # ids

    @property
    def joins(self) -> bool:
        return self.status in JOINING

    def __str__(self) -> str:
        return f"the {LINK_WORDS.get(self.kind, self.kind)} {self.value}"


@dataclass(frozen=True, kw_only=True)
class LinkJudgement(Entry):
    """A person's word on the link `about`, as they saw it. A later one supersedes it."""

    kind: str = "link"
    status: LinkStatus = "confirmed"
    shared: LinkKind = "name"
    value: str = ""
    accounts: list[str] = field(default_factory=list)

    @property
    def link(self) -> Link:
        return Link(self.about, self.shared, self.value, self.status, tuple(self.accounts))
