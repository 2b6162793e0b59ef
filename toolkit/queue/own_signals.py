"""A user's own signals: each Cypher file in the workspace's folder `signals` marks the transfers that it returns."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from neo4j.graph import Relationship

from moneytrail.database import Database
from moneytrail.errors import InputError, LimitError, MoneytrailError, ServerError
from moneytrail.ledger import Ledger
from moneytrail.ledger.transfers import keys_of_ids
from moneytrail.queue.marks import Marks
from moneytrail.runtime.arrays import Ints

DEFAULT_SCORE, HIGHEST_SCORE = 5.0, 1_000.0
MOST_TRANSFERS = 100_000
REASONS_QUOTED = 3
_COLUMNS = ("transfer", "transfers")


def read_signal(db: Database, ledger: Ledger, file: Path) -> Marks:
    table = run_signal(db, file)
    table = table.assign(row=ledger.rows_of(table.key.tolist()))
    table = table.sort_values(["row", "score", "reason"]).drop_duplicates("row", keep="last").set_index("row")

    def why(rows: Ints) -> str:
        reasons = [reason.strip().rstrip(".") for reason in table.reason[rows].unique() if reason.strip()]
        return f": {'; '.join(reasons[:REASONS_QUOTED])}" if reasons else ""

    title = f"Your signal {file.stem}"
    return Marks(file.name, file.stem, title, table.index.to_numpy(np.int64), table.score.to_numpy(float), why)


def run_signal(db: Database, file: Path) -> pd.DataFrame:
    """The key, score and reason of each transfer that the query returns, alone or in lists. It may change nothing."""
    with _named(file):
        table = db.query(file.read_text("utf-8-sig"))
        names = [[*map(_id, cell if isinstance(cell, list) else [cell])] for cell in table[_transfer_column(table)]]
        table = table.reindex(columns=["score", "reason"]).astype(object).assign(id=pd.Series(names, dtype=object))
        table = table.explode("id").dropna(subset="id").fillna({"score": DEFAULT_SCORE, "reason": ""})
        if (count := table.id.nunique()) > MOST_TRANSFERS:
            raise LimitError(f"It marks {count:,} transfers, and a signal may mark {MOST_TRANSFERS:,}.")
        score = pd.to_numeric(table.score, errors="coerce")
        if not score.between(0, HIGHEST_SCORE).all():
            raise InputError(f"A score must be a number from 0 to {HIGHEST_SCORE:,.0f}.")
        key = table.id.map(keys_of_ids(db, table.id.tolist()))
        if key.isna().any():
            raise InputError(f"It returns {table.id[key.isna()].iloc[0]!r}, and no transfer has that id.")
    return table.assign(key=key, score=score, reason=table.reason.astype(str))[score > 0]


def _id(item: object) -> str | None:
    name = item.get("id", 0) if isinstance(item, Relationship) else item
    if isinstance(name, str):
        return name
    if name is None or (isinstance(name, float) and np.isnan(name)):  # as from an OPTIONAL MATCH
        return None
    raise InputError("It must return transfers or their ids, as in `RETURN t AS transfer`.")


def _transfer_column(table: pd.DataFrame) -> str:
    for name in _COLUMNS:
        if name in table:
            return name
    raise InputError("It must return a column `transfer`, as in `RETURN t AS transfer`.")


@contextmanager
def _named(file: Path) -> Iterator[None]:
    try:
        yield
    except (MoneytrailError, UnicodeDecodeError) as error:
        if isinstance(error, ServerError):
            raise  # the server's trouble, not the file's
        cause = "It is not saved as UTF-8." if isinstance(error, UnicodeDecodeError) else error
        raise InputError(f"Mend or remove the signal {file}. {cause}") from error
