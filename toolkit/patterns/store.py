"""Writing one window's results to the graph."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moneytrail.database import Database
from moneytrail.patterns.autoencoders.scoring import Score
from moneytrail.patterns.examine import Examination
from moneytrail.patterns.shapes import PATTERN_LABELS, PATTERNS
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.windows.calendar import Span
from moneytrail.windows.graph import Graph

# These pass money on or share it. The other two are mostly shops and payrolls.
LAYERED = ("scatter_gather", "gather_scatter", "branching", "collusion")
COMMUNITIES_A_WRITE, ACCOUNTS_A_WRITE = 600, 1_500  # a small transaction stays in the processor's cache


@dataclass(frozen=True)
class Window:
    span: Span
    graph: Graph
    transfers: int
    fingerprint: str  # of all that its results depend on

    @property
    def id(self) -> str:
        return f"{self.span.start:%Y%m%d}"


def store_window(
    db: Database, window: Window, ids: NDArray[Any], keys: Ints, found: Examination, scores: Sequence[Score]
) -> None:
    """`ids` and `keys` are in the order of the graph's nodes. An account's key is -1 unless this is its latest window.

    The Window node comes first and its fingerprint last, so the next run finds and redoes a half-written window.
    """
    span = {"window": window.id, "start": window.span.start, "end": window.span.end}
    db.write("patterns/begin_window", **span)

    communities, measures = found.communities, found.measures
    community = np.full(len(ids), -1)
    community[communities.members] = np.repeat(np.arange(len(communities)), np.diff(communities.starts))
    members = communities.members[np.lexsort((communities.members, community[communities.members]))]
    ranks = {"pagerank": measures.pagerank, "hub": measures.hits.hub, "authority": measures.hits.authority}
    by_member = {"accounts": ids} | ranks
    rows = _rows(window, ids, members, community, found, scores)
    for first in range(0, len(communities), COMMUNITIES_A_WRITE):
        batch = slice(first, first + COMMUNITIES_A_WRITE)
        starts = communities.starts[first : first + COMMUNITIES_A_WRITE + 1]
        lists = {name: _split(values[members[starts[0] : starts[-1]]], starts) for name, values in by_member.items()}
        lists |= {name: values[batch].tolist() for name, values in rows.items()}
        db.write("patterns/create", **span, **lists, labels=PATTERN_LABELS)

    names = np.array([*rows["id"], None], object)
    latest = np.flatnonzero(keys >= 0)
    latest = latest[np.argsort(community[latest], kind="stable")]
    for first in range(0, len(latest), ACCOUNTS_A_WRITE):
        nodes = latest[first : first + ACCOUNTS_A_WRITE]
        groups, starts = np.unique(community[nodes], return_index=True)
        columns = {name: values[nodes].tolist() for name, values in ({"accounts": keys} | ranks).items()}
        db.write(
            "patterns/describe_accounts",
            window=window.id,
            communities=names[groups].tolist(),
            starts=[*starts.tolist(), len(nodes)],
            **columns,
        )

    labels, counts = np.unique(rows["pattern"].astype(str), return_counts=True)
    gae_labels, gae_counts = np.unique(rows["gae_pattern"].astype(str), return_counts=True)
    facts = {
        "fingerprint": window.fingerprint,
        "transfers": window.transfers,
        "accounts": len(window.graph),
        "pairs": len(window.graph.source),
        "communities": len(communities),
        "hits_converged": measures.hits.converged,
        **{label: int(count) for label, count in zip(labels.tolist(), counts, strict=True) if label in PATTERNS},
        **{f"gae_{label}": int(count) for label, count in zip(gae_labels.tolist(), gae_counts, strict=True)},
    }
    db.write("patterns/finish_window", window=window.id, facts=facts)


def _rows(
    window: Window, ids: NDArray[Any], members: Ints, community: Ints, found: Examination, scores: Sequence[Score]
) -> dict[str, NDArray[Any]]:
    """The properties that are one value, or one short list, for each community."""
    communities, shape = found.communities, found.communities.shape_of
    starts = communities.starts[:-1, None]
    label = found.indicators.label[shape]
    pattern = np.array([*PATTERNS, None], object)[label]
    gae_pattern = np.array([score.pattern for score in scores], object)[shape]

    place = np.zeros(len(ids), np.int64)  # in `members`
    place[members] = np.arange(len(members))
    holder = found.indicators.node[shape]
    holder_node = communities.members[starts + np.maximum(holder, 0)]
    lead = ids[holder_node[np.arange(len(label)), label]]
    lead[label < 0] = None
    amount = _amounts(window.graph, community, len(communities))
    layered = np.isin(pattern, LAYERED)
    tier = np.maximum(layered, np.isin(gae_pattern, LAYERED)) + (layered & (pattern == gae_pattern)).astype(int)
    return {
        "id": np.array([_name(window, own) for own in _split(ids[members], communities.starts)], object),
        "indicators": found.indicators.value[shape],
        "holders": np.where(holder < 0, -1, place[holder_node] - starts),
        "pattern": pattern,
        "lead": lead,
        "gae_pattern": gae_pattern,
        "gae_error": np.array([score.error for score in scores])[shape],
        "amount": amount,
        # The tier decides. The fraction, which stays below 1, orders a tier by the money moved an account.
        "priority": tier + 1 - 1 / (1 + np.log1p(amount / np.diff(communities.starts))),
    }


def _amounts(graph: Graph, community: Ints, count: int) -> Floats:
    inside = (community[graph.source] == community[graph.target]) & (community[graph.source] >= 0)
    return np.bincount(community[graph.source[inside]], graph.weight[inside], count).astype(np.float64).round(2)


def _name(window: Window, accounts: list[str]) -> str:
    """An id that stays as long as the window and the members do."""
    return f"C{window.id}-{hashlib.sha256(chr(0).join(accounts).encode()).hexdigest()[:12]}"


def _split(values: NDArray[Any], starts: Ints) -> list[list[Any]]:
    items = values.tolist()
    return [items[first:last] for first, last in pairwise((starts - starts[0]).tolist())]
