"""A run's arrays are files that are mapped into memory.

So the system holds only the rows that are in use, and the next run reads from the database only what was added. Each
array has a file. The accounts' table is written last, and names them.
"""

import json
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from moneytrail.database import Database
from moneytrail.ledger.arrays import ROW_ARRAYS, Ledger, account_table
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.reading import read_addition, read_ledger
from moneytrail.ledger.revisions import added_since
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.summaries import Summaries

_PREFIX = "ledger-"
_ACCOUNTS = f"{_PREFIX}accounts.arrow"


def current_ledger(db: Database, summaries: Summaries, revision: str, notices: Notices) -> Ledger:
    """The caller keeps the ledger at this `revision` meanwhile."""
    table = summaries.table(_ACCOUNTS)
    facts: Any = {"revision": "", "files": {}} if table is None else json.loads(table.schema.metadata[b"facts"])
    summaries.keep_only(_PREFIX, [_ACCOUNTS, *facts["files"].values()])
    added = added_since(db, facts["revision"])
    earlier = _opened(summaries, table, facts) if added else None
    if earlier and facts["revision"] == revision:
        extent = read_extent(db)
        if (extent.accounts, extent.transfers) == (len(earlier.accounts), len(earlier)):
            return earlier

    files: dict[str, str] = {}

    def on_disk(name: str, rows: int) -> NDArray[Any]:
        files[name] = f"{_PREFIX}{name}-{uuid4().hex}"
        return summaries.new_array(files[name], ROW_ARRAYS[name], rows)

    ledger = read_addition(db, earlier, added, notices, on_disk) if added and earlier else None
    if ledger is None:
        files.clear()
        ledger = read_ledger(db, notices, on_disk)
    _keep(summaries, ledger, revision, files)
    return ledger


def _keep(summaries: Summaries, ledger: Ledger, revision: str, files: dict[str, str]) -> None:
    for file in files.values():
        summaries.settle(file)
    facts = {"revision": revision, "files": files, "rows": len(ledger)}
    facts |= {"currencies": ledger.currencies, "base_currency": ledger.base_currency}
    table = pa.Table.from_pandas(ledger.accounts.assign(node=ledger.account_key))
    summaries.write_table(_ACCOUNTS, table.replace_schema_metadata({"facts": json.dumps(facts)}))
    summaries.keep_only(_PREFIX, [_ACCOUNTS, *files.values()])


def _opened(summaries: Summaries, accounts: pa.Table, facts: dict[str, Any]) -> Ledger | None:
    arrays: dict[str, Any] = {
        name: summaries.array(file, ROW_ARRAYS[name], facts["rows"]) for name, file in facts["files"].items()
    }
    if any(array is None for array in arrays.values()):
        return None
    return Ledger(
        account_table(accounts.to_pandas()),
        np.array(accounts["node"]),
        currencies=tuple(facts["currencies"]),
        base_currency=facts["base_currency"],
        **{"value": arrays["amount"]} | arrays,
    )
