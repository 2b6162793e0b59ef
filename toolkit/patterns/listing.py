"""Reading the last whole run's windows and communities. Those of an unfinished run are not seen."""

from datetime import datetime
from heapq import nlargest
from typing import Any

import pandas as pd

from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW
from moneytrail.database.queries import query_text
from moneytrail.errors import InputError
from moneytrail.ledger.transfers import transfers_at
from moneytrail.model.transfers import Transfer
from moneytrail.patterns.autoencoders.scoring import LABELS
from moneytrail.patterns.records import LAYERED, Community, Flows, Member, Window
from moneytrail.patterns.shapes import PATTERNS

_INDICATORS = ("collector", "sink", "collusion", "branching", "scatter_gather", "gather_scatter")  # the paper's order
_BEFORE, _AFTER = (
    ("id", "window_start", "window_end", "size", "accounts", "pattern"),
    ("gae_pattern", "gae_error", "lead", "amount"),
)


def current_windows(db: Database, flows: Flows | None = Flows.ALL) -> list[Window]:
    """Oldest first. None gives the windows of both kinds of flows."""
    windows = (Window.of(row["window"]) for row in db.read("patterns/current_windows"))
    return [window for window in windows if flows in (None, window.flows)]


def read_communities(
    db: Database,
    pattern: str | None = None,
    gae_pattern: str | None = None,
    at: datetime | None = None,
    account: str | None = None,
    min_size: int = 0,
    limit: int = 0,
    flows: str = Flows.ALL,
) -> list[Community]:
    """Those to look at first on top. `at` is a time in the wanted window."""
    query = query_text("patterns/list").replace("(c:Community)", f"(c:{Flows.given(flows).community_label})")
    labels = {"pattern": given_label(pattern, PATTERNS), "gae_pattern": given_label(gae_pattern, LABELS)}
    rows = _read_current(db, query, **labels, at=at, account=account, min_size=min_size, limit=limit or EVERY_ROW)
    return [Community.of(node) for node in rows.community]


def list_communities(db: Database, *filters: Any, **named: Any) -> pd.DataFrame:
    """`read_communities` as the table that users get."""
    rows = (
        (
            *(getattr(community, name) for name in _BEFORE),
            *(community.indicators[name] for name in _INDICATORS),
            *(getattr(community, name) for name in _AFTER),
            community.holders,
            community.reason,
        )
        for community in read_communities(db, *filters, **named)
    )
    return pd.DataFrame(rows, columns=[*_BEFORE, *_INDICATORS, *_AFTER, "indicator_accounts", "reason"])


def find_community(db: Database, id: str) -> Community | None:
    """Of either kind of flows."""
    rows = db.read("patterns/community", id=id[:1].upper() + id[1:])
    return Community.of(rows[0]["community"]) if rows else None


def members(db: Database, community: Community, limit: int = 0) -> list[Member]:
    """All, by id. Where they are more than `limit`, those with the highest PageRank."""
    found = [
        Member(*member)
        for row in db.read("patterns/community", id=community.id)
        for member in zip(
            *(row["community"][name] for name in ("accounts", "pagerank", "hub", "authority")), strict=True
        )
    ]
    return nlargest(limit, found, key=lambda member: member.pagerank) if 0 < limit < len(found) else found


def transfer_keys(db: Database, community: Community, limit: int = 0) -> list[int]:
    """Of the transfers that make a community, the largest first."""
    return list(db.read("patterns/transfer_keys", community=community.id, limit=limit or EVERY_ROW)[0]["keys"])


def payments(db: Database, community: Community, limit: int = 0) -> list[Transfer]:
    return transfers_at(db, transfer_keys(db, community, limit))


def layered_accounts(db: Database) -> dict[str, int]:
    """For each account that was ever in a community that passes money on or shares it, in how many windows."""
    row = _read_current(db, query_text("patterns/layered_accounts"), patterns=list(LAYERED)).iloc[0]
    return dict(zip(row["accounts"], row["times"], strict=True))


def given_label(given: str | None, known: tuple[str, ...]) -> str | None:
    label = given and given.strip().lower().replace("-", "_").replace(" ", "_")
    if label is not None and label not in known:
        raise InputError(f"There is no pattern {given!r}. Use {', '.join(known)}.")
    return label


def _read_current(db: Database, query: str, **parameters: Any) -> pd.DataFrame:
    """A query on the communities of the windows `$current`. It is repeated if a run ends while it reads."""
    while True:
        [before] = db.read("patterns/current_fingerprints")
        rows = db.query(query, {"current": before["fingerprints"], **parameters})
        if db.read("patterns/current_fingerprints") == [before]:
            return rows
