"""Writing one window's results to the graph, where no reader sees them until the run ends."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.patterns.examine import Examination
from moneytrail.patterns.records import LAYERED, Flows
from moneytrail.patterns.rosters import Rosters
from moneytrail.patterns.shapes import PATTERN_LABELS, PATTERNS
from moneytrail.patterns.unusual import UnusualFlows
from moneytrail.runtime.arrays import Ints
from moneytrail.windows.calendar import Span

COMMUNITIES_A_WRITE = 600  # a small transaction stays in the processor's cache
Columns = dict[str, list[Any]]  # a query's parameters, with an item for each community


@dataclass(frozen=True)
class Draft:
    """A window as the ledger has it now."""

    span: Span
    transfers: Ledger  # those of its kind of flows
    fingerprint: str  # of all that its results depend on
    unusual: UnusualFlows | None = None

    @property
    def flows(self) -> Flows:
        return Flows.UNUSUAL if self.unusual else Flows.ALL

    @property
    def id(self) -> str:
        return f"{self.span.start:%Y%m%d}"


@dataclass(frozen=True)
class Named:
    """What was found in a window, with the ids of its accounts and communities."""

    found: Examination
    accounts: NDArray[Any]  # by the graph's nodes
    members: list[list[str]]  # by community, sorted
    ids: list[str]  # by community. They stay as long as the window and the members do

    @classmethod
    def of(cls, draft: Draft, found: Examination, account_ids: NDArray[Any]) -> Self:
        accounts, prefix = account_ids[found.graph.nodes], draft.flows.letter + draft.id
        members = _split(accounts[found.communities.sorted_members], found.communities.starts)
        ids = [f"{prefix}-{hashlib.sha256(chr(0).join(own).encode()).hexdigest()[:12]}" for own in members]
        return cls(found, accounts, members, ids)


def store_window(db: Database, rosters: Rosters, draft: Draft, named: Named | None) -> None:
    """The NextWindow node comes first and its counts last, so the next run finds and redoes a half-written window."""
    window = {"fingerprint": draft.fingerprint, "start": draft.span.start, "end": draft.span.end}
    db.write("patterns/begin_window", id=draft.id, flows=draft.flows.value, **window)
    counts = {"transfers": len(draft.transfers), "accounts": 0, "pairs": 0, "communities": 0}
    if named:
        found, columns = named.found, _columns(draft, named)
        rosters.keep(draft.fingerprint, columns)
        labels = {pattern: [draft.flows.community_label] for pattern in ("", *PATTERNS)}
        if draft.flows is Flows.ALL:
            for pattern, label in PATTERN_LABELS.items():
                labels[pattern].append(label)
        for first in range(0, len(found.communities), COMMUNITIES_A_WRITE):
            batch = {name: items[first : first + COMMUNITIES_A_WRITE] for name, items in columns.items()}
            db.write("patterns/create", **window, **batch, labels=labels, largest=[*found.largest_degrees])
        counts |= {
            "accounts": len(found.graph),
            "pairs": len(found.graph.source),
            "communities": len(found.communities),
        }
        counts |= Counter(filter(None, columns["pattern"])) | Counter(f"gae_{name}" for name in columns["gae_pattern"])
    db.write("patterns/finish_window", fingerprint=draft.fingerprint, counts=counts)


def _columns(draft: Draft, named: Named) -> Columns:
    found, ids = named.found, named.accounts
    graph, communities, holder = found.graph, found.communities, found.indicators.holder
    members, starts = communities.sorted_members, communities.starts
    community = communities.by_node(len(graph))
    inside = np.flatnonzero((community[graph.source] == community[graph.target]) & (community[graph.source] >= 0))
    amount = np.bincount(community[graph.source[inside]], graph.weight[inside], len(communities)).astype(float).round(2)
    place = np.zeros(len(graph), np.int64)  # in `members`
    place[members] = np.arange(len(members))

    label = found.indicators.label
    pattern = np.array([*PATTERNS, None], object)[label]
    gae_pattern = np.array([score.pattern for score in found.scores], object)[communities.shape_of]
    layered = np.isin(pattern, LAYERED)
    tier = np.maximum(layered, np.isin(gae_pattern, LAYERED)) + (layered & (pattern == gae_pattern)).astype(int)
    arrays = {
        "indicators": found.indicators.value,
        "holders": np.where(holder < 0, -1, place[holder] - starts[:-1, None]),
        "pattern": pattern,
        "lead": np.where(label < 0, None, ids[holder[np.arange(len(label)), label]]),  # type: ignore[call-overload]
        "gae_pattern": gae_pattern,
        "gae_error": np.array([score.error for score in found.scores])[communities.shape_of],
        "amount": amount,
        # The tier decides. The fraction, which stays below 1, orders a tier by the money moved an account.
        "priority": tier + 1 - 1 / (1 + np.log1p(amount / np.diff(starts))),
    }
    columns = {name: values.tolist() for name, values in arrays.items()}
    columns |= {name: _split(values[members], starts) for name, values in vars(found.centralities).items()}
    columns |= {"id": named.ids, "accounts": named.members, "payers": [], "payees": [], "since": []}
    return columns | (_unusual_columns(draft.unusual, ids, found, inside) if draft.unusual else {})


def _unusual_columns(flows: UnusualFlows, ids: NDArray[Any], found: Examination, inside: Ints) -> Columns:
    """Each community's pairs, the start of the first window that it has transfers in, and their scores' sum."""
    graph, count = found.graph, len(found.communities)
    community = found.communities.by_node(len(graph))
    inside = inside[np.argsort(community[graph.source[inside]], kind="stable")]
    starts = np.searchsorted(community[graph.source[inside]], np.arange(count + 1))

    payer, payee = (community[np.searchsorted(graph.nodes, end)] for end in flows.transfers.ends)
    rows = np.flatnonzero((payer == payee) & (payer >= 0))
    window = np.searchsorted([span.end.asm8 for span in flows.windows], flows.transfers.at[rows], "right")
    first = np.full(count, len(flows.windows) - 1)
    np.minimum.at(first, payer[rows], window)
    return {
        "payers": _split(ids[graph.source[inside]], starts),
        "payees": _split(ids[graph.target[inside]], starts),
        "since": [flows.windows[place].start.to_pydatetime().astimezone(UTC) for place in first],
        "priority": np.bincount(payer[rows], flows.scores[rows], count).round(3).tolist(),
    }


def _split(values: NDArray[Any], starts: Ints) -> list[list[Any]]:
    items = values.tolist()
    return [items[first:last] for first, last in pairwise(starts.tolist())]
