"""AMLworld's pattern files as truth about a loaded ledger."""

from pathlib import Path

import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger.by_id import keys_by_time
from moneytrail.ledger.transfers import transfer_table
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.formats.patterns import COLUMNS
from moneytrail.loaders.sources.small_tables import read_small_table

_KEYS = ["second", "sender", "receiver", "cents"]


def is_pattern_table(table: pd.DataFrame) -> bool:
    """Whether `read_small_table` has read an AMLworld pattern file."""
    return list(table.columns[:3]) == COLUMNS[:3] and len(table.columns) == len(COLUMNS)


def read_pattern_truth(db: Database, path: str | Path, timezone: str = "UTC") -> pd.DataFrame:
    """`transaction_id`, `scheme` and `typology` of a pattern file's rows; the id is missing where no transfer fits.

    The rows have no ids, so they are found by time, accounts and amount. Copies of the ledger differ in whether bank
    numbers keep their leading zeros, so those do not count.
    """
    rows = read_small_table(path).rows
    if not is_pattern_table(rows):
        raise LoadError(f"{path} is not an AMLworld pattern file.")
    at = pd.to_datetime(rows["timestamp"], errors="coerce").dt.tz_localize(timezone, ambiguous="NaT", nonexistent="NaT")
    amount = pd.to_numeric(rows["amount"], errors="coerce")
    if len(bad := rows.index[at.isna() | amount.isna()]):
        raise LoadError(f"{path}, line {bad[0]}: the time or the amount cannot be read.")
    sender, receiver = (rows[f"{side}_bank"] + "/" + rows[side] for side in ("sender", "receiver"))
    wanted = _keys(at.dt.as_unit("s").astype("int64"), sender, receiver, amount)
    keys = keys_by_time(db, wanted["second"].tolist(), "amount", amount.astype(float).tolist())
    stored = transfer_table(db, keys).sort_values("id")
    seconds = stored["timestamp"].dt.as_unit("s").astype("int64")
    stored = _keys(seconds, stored["sender"], stored["receiver"], stored["amount"]).assign(transaction_id=stored["id"])
    matched = wanted.merge(stored, "left", [*_KEYS, "occurrence"]).set_index(rows.index)
    return matched[["transaction_id"]].join(rows[["scheme", "typology"]])


def _keys(second: pd.Series, sender: pd.Series, receiver: pd.Series, amount: pd.Series) -> pd.DataFrame:
    columns = second, sender.str.lstrip("0"), receiver.str.lstrip("0"), (amount * 100).round()
    keys = pd.DataFrame(dict(zip(_KEYS, columns, strict=True)))
    return keys.assign(occurrence=keys.groupby(_KEYS).cumcount())
