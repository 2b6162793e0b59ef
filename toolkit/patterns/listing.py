"""Reading stored communities back, with a sentence for each."""

from datetime import datetime
from typing import Any

import pandas as pd

from moneytrail.database import Database
from moneytrail.errors import InputError
from moneytrail.patterns.autoencoders.scoring import LABELS, UNFAMILIAR
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.runtime.text import pattern_name

EVERY_ROW = 2**62
_MEANINGS = {
    "collector": "receives from several of them",
    "sink": "pays several of them",
    "collusion": "pays the same accounts as another member does",
    "branching": "pays accounts that each split the money in two",
    "scatter_gather": "pays several accounts whose payments meet again",
    "gather_scatter": "receives from several of them and pays several",
}


def list_communities(
    db: Database,
    pattern: str | None = None,
    gae_pattern: str | None = None,
    at: datetime | None = None,
    account: str | None = None,
    min_size: int = 0,
    limit: int = 0,
) -> pd.DataFrame:
    """Communities, those to look at first on top."""
    filters = {"pattern": given_label(pattern, PATTERNS), "gae_pattern": given_label(gae_pattern, LABELS), "at": at}
    rows = db.frame("patterns/list", **filters, account=account, min_size=min_size, limit=limit or EVERY_ROW)
    holding: list[Any] = [
        {name: accounts[place] for name, place in zip(PATTERNS, holders, strict=True) if place >= 0}
        for accounts, holders in zip(rows.accounts, rows.pop("holders"), strict=True)
    ]
    rows["indicator_accounts"] = holding
    rows["reason"] = [_reason(row) for row in rows.to_dict("records")]
    return rows


def given_label(given: str | None, known: tuple[str, ...]) -> str | None:
    label = given and given.strip().lower().replace("-", "_").replace(" ", "_")
    if label is not None and label not in known:
        raise InputError(f"There is no pattern {given!r}. Use {', '.join(known)}.")
    return label


def _reason(row: dict[Any, Any]) -> str:
    label, seen = row["pattern"], row["gae_pattern"]
    if seen == UNFAMILIAR:
        second = "No autoencoder knows its shape."
    else:
        second = "The autoencoders agree." if seen == label else f"The autoencoders see {pattern_name(seen)}."
    if label not in PATTERNS:
        return f"None of its {row['size']:,} accounts has an indicator above 0. {second}"
    first = (
        f"Among {row['size']:,} accounts, {row['lead']} {_MEANINGS[label]} ({pattern_name(label)} {row[label]:.2f})."
    )
    return f"{first} {second}"
