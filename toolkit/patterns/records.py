"""Windows and communities as they are stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from moneytrail.database.connection import Row
from moneytrail.errors import InputError
from moneytrail.patterns.autoencoders.scoring import LABELS, UNFAMILIAR
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.runtime.text import pattern_name

# These pass money on or share it. The other two are mostly shops and payrolls.
LAYERED = ("scatter_gather", "gather_scatter", "branching", "collusion")
_MEANINGS = {
    "collector": "receives from several of them",
    "sink": "pays several of them",
    "collusion": "pays the same accounts as another member does",
    "branching": "pays accounts that each split the money in two",
    "scatter_gather": "pays several accounts whose payments meet again",
    "gather_scatter": "receives from several of them and pays several",
}


class Flows(StrEnum):
    """Which of a window's transfers make its graph."""

    ALL = "all"
    UNUSUAL = "unusual"

    @classmethod
    def given(cls, name: str) -> Self:
        try:
            return cls(name.strip().lower())
        except ValueError:
            raise InputError(f"--flows is {' or '.join(cls)}, and not {name!r}.") from None

    @property
    def community_label(self) -> str:
        return "Community" if self is Flows.ALL else "UnusualCommunity"

    @property
    def letter(self) -> str:
        """What the ids of its communities begin with."""
        return "C" if self is Flows.ALL else "U"


@dataclass(frozen=True)
class Window:
    id: str  # its first day
    flows: Flows
    start: datetime
    end: datetime
    fingerprint: str  # of all that its results depend on; its communities have it too
    transfers: int
    communities: int
    patterns: Mapping[str, int]  # its communities by the indicators' label
    gae_patterns: Mapping[str, int]  # and by the autoencoders'

    @property
    def prefix(self) -> str:
        """What the ids of its communities begin with."""
        return self.flows.letter + self.id

    @classmethod
    def of(cls, node: Row) -> Self:
        return cls(
            flows=Flows(node["flows"]),
            **{name: node[name] for name in ("id", "start", "end", "fingerprint", "transfers", "communities")},
            patterns={pattern: node.get(pattern, 0) for pattern in PATTERNS},
            gae_patterns={label: node.get(f"gae_{label}", 0) for label in LABELS},
        )


@dataclass(frozen=True)
class Community:
    id: str
    window_start: datetime
    window_end: datetime
    accounts: list[str]  # sorted
    indicators: Mapping[str, float]  # by pattern: the highest value among its members
    holders: Mapping[str, str]  # by pattern: the account that has it, where it is above 0
    pattern: str | None  # the indicators' label
    gae_pattern: str  # the autoencoders'
    gae_error: float
    amount: float  # moved among its members, in the base currency

    @classmethod
    def of(cls, node: Row) -> Self:
        places = zip(PATTERNS, node["holders"], strict=True)
        return cls(
            **{name: node[name] for name in ("id", "window_start", "window_end", "accounts", "amount")},
            indicators={pattern: node[pattern] for pattern in PATTERNS},
            holders={pattern: node["accounts"][place] for pattern, place in places if place >= 0},
            pattern=node.get("pattern"),
            gae_pattern=node["gae_pattern"],
            gae_error=node["gae_error"],
        )

    @property
    def flows(self) -> Flows:
        return Flows.UNUSUAL if self.id.startswith(Flows.UNUSUAL.letter) else Flows.ALL

    @property
    def size(self) -> int:
        return len(self.accounts)

    @property
    def lead(self) -> str | None:
        """The account that gives it its pattern."""
        return self.holders[self.pattern] if self.pattern else None

    @property
    def reason(self) -> str:
        opinion = second_opinion(self.pattern, self.gae_pattern)
        if not self.pattern:
            return f"None of its {self.size:,} accounts has the leading part in a known pattern. {opinion}"
        part = f"{_MEANINGS[self.pattern]} ({pattern_name(self.pattern)})"
        return f"Among {self.size:,} accounts, {self.lead} {part}. {opinion}"


def second_opinion(pattern: str | None, gae_pattern: str) -> str:
    """The autoencoders' label beside the indicators', in an investigator's words."""
    if gae_pattern == UNFAMILIAR:
        return "As a whole, the group is like no known pattern."
    if gae_pattern == pattern:
        return "The group as a whole has that shape too."
    return f"As a whole, the group is most like the {pattern_name(gae_pattern)} pattern."


@dataclass(frozen=True)
class Member:
    """An account's centralities in the window of one of its communities."""

    account: str
    pagerank: float
    hub: float
    authority: float
