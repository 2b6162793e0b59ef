"""Writing `risk` to the graph. Most of a ledger has none, and most of the rest keeps what it had."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.alerts.rankings import ranked_keys
from moneytrail.database import Database
from moneytrail.database.connection import Runner
from moneytrail.ledger import Ledger
from moneytrail.queue.assessment import Assessment
from moneytrail.runtime.arrays import Floats, Ints

DECIMALS = 6
MOST_STORED = 50_000  # transfers, and accounts, beside those flagged: far more than anyone reads


@dataclass(frozen=True)
class Risks:
    """What is stored of an assessment. Unlike that, it has no item for each of the ledger's rows."""

    transfers: pd.DataFrame  # keys, risks and flagged, the highest first
    account_risk: Floats  # by account, as is the next
    account_signal: NDArray[Any]

    @classmethod
    def of(cls, ledger: Ledger, found: Assessment) -> Self:
        rows = np.union1d(_highest(found.risk), np.flatnonzero(found.flagged))
        table = pd.DataFrame({"keys": ledger.key[rows], "risks": found.risk[rows].round(DECIMALS)})
        table = table.assign(flagged=found.flagged[rows]).sort_values("risks", ascending=False, kind="stable")
        return cls(table, found.account_risk, found.account_signal)


def store_risk(db: Database, run: Runner, ledger: Ledger, found: Risks, has_only_grown: bool) -> None:
    """`run` is the switching transaction. `has_only_grown` says that every transfer is where it was at the last run."""
    now = found.transfers
    stored = (
        next((one for one in db.read("queue/ranking") if one["risks"] is not None), None) if has_only_grown else None
    )
    before = pd.DataFrame(stored or {"keys": ranked_keys(db), "risks": None, "flagged": None})
    run("queue/set_ranking", **{name: now[name].tolist() for name in now.columns})
    run("queue/set_transfer_risk", **_changes(before, now))

    accounts = _highest(found.account_risk)
    now = pd.DataFrame(
        {"accounts": ledger.account_key[accounts], "risks": found.account_risk[accounts].round(DECIMALS)}
    )
    before = pd.DataFrame(db.read("queue/account_risks")[0])
    run("queue/set_account_risk", **_changes(before, now.assign(signals=found.account_signal[accounts])))


def _changes(before: pd.DataFrame, now: pd.DataFrame) -> dict[str, list[object]]:
    """The rows to write, by the key in the first column, which is the quickest order. A row that goes has nulls."""
    key = now.columns[0]
    old, new = (table.astype({key: np.int64}).set_index(key).astype(object) for table in (before, now))
    is_same = new.fillna("").eq(old.reindex(new.index).fillna("")).all(axis=1)
    due = new.reindex(new.index[~is_same].union(old.index.difference(new.index)))
    return {key: due.index.tolist()} | {name: due[name].where(due[name].notna(), None).tolist() for name in due.columns}


def _highest(risk: Floats) -> Ints:
    """The places of the risks that are worth storing. Equal risks stay or go together."""
    places = np.flatnonzero(risk > 10.0**-DECIMALS)
    if len(places) > MOST_STORED:
        places = places[risk[places] > np.partition(risk[places], -MOST_STORED - 1)[-MOST_STORED - 1]]
    return places
