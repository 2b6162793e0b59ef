"""Who is in which of a window's communities. Asking the database would read every community, at every run."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from moneytrail.database import Database
from moneytrail.patterns.records import Window
from moneytrail.runtime.summaries import Summaries

_PREFIX = "roster-"
_SCHEMA = pa.schema(
    {"id": pa.string(), "accounts": pa.list_(pa.string()), "pattern": pa.string(), "gae_pattern": pa.string()}
)


class Rosters:
    def __init__(self, db: Database, summaries: Summaries) -> None:
        self._db, self._summaries = db, summaries

    def keep(self, fingerprint: str, communities: Mapping[str, list[Any]]) -> pa.Table:
        """`communities` has a list for each column of the schema."""
        table = pa.table({name: communities[name] for name in _SCHEMA.names}, schema=_SCHEMA)
        self._summaries.write_table(_name(fingerprint), table)
        return table

    def keep_only(self, windows: Iterable[Window]) -> None:
        self._summaries.keep_only(_PREFIX, {_name(window.fingerprint) for window in windows})

    def memberships(self, window: Window, accounts: "pd.Series[str]") -> pd.DataFrame:
        """A row for each of the accounts that is in a community: account, community, size, pattern and gae_pattern."""
        table = self._table(window)
        members = pc.list_flatten(table["accounts"])
        asked = pc.is_in(members, pa.array(accounts, pa.string()))
        facts = table.set_column(1, "size", pc.list_value_length(table["accounts"]))
        found = facts.take(pc.list_parent_indices(table["accounts"]).filter(asked))
        frame: pd.DataFrame = found.append_column("account", members.filter(asked)).to_pandas()
        return frame.rename(columns={"id": "community"}).fillna({"pattern": ""})

    def members(self, windows: Iterable[Window]) -> set[str]:
        """The accounts that are in any of their communities."""
        return {id for window in windows for id in pc.list_flatten(self._table(window)["accounts"]).to_pylist()}

    def _table(self, window: Window) -> pa.Table:
        if (table := self._summaries.table(_name(window.fingerprint))) is not None:
            return table
        [stored] = self._db.read("patterns/roster", prefix=window.prefix, fingerprint=window.fingerprint)
        return self.keep(window.fingerprint, stored)


def _name(fingerprint: str) -> str:
    return f"{_PREFIX}{fingerprint}.arrow"
