"""The arrays of the last run, kept on disk so that the next reads from the database only what was added."""

import json

import pyarrow as pa

from moneytrail.database import Database
from moneytrail.ledger.arrays import ROW_ARRAYS, Ledger, account_table
from moneytrail.ledger.reading import read_addition, read_ledger
from moneytrail.ledger.revisions import added_since
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.summaries import Summaries

_PREFIX = "ledger-"
_TRANSFERS = f"{_PREFIX}transfers-"


def current_ledger(db: Database, summaries: Summaries, notices: Notices) -> Ledger:
    for file in summaries.named(_TRANSFERS):
        revision = file.stem.removeprefix(_TRANSFERS)
        added = added_since(db, revision)
        earlier = _read(summaries, revision) if added else None
        if added and earlier and (ledger := read_addition(db, earlier, added, notices)):
            return ledger
    return read_ledger(db, notices)


def keep_ledger(summaries: Summaries, ledger: Ledger, revision: str) -> None:
    accounts, transfers = names = _names(revision)
    summaries.keep_only(_PREFIX, names)
    if all(summaries.table(name) is not None for name in names):
        return
    summaries.write_table(accounts, pa.Table.from_pandas(ledger.accounts.assign(node=ledger.account_key)))
    arrays = {
        name: getattr(ledger, name) for name in ROW_ARRAYS if name != "value" or ledger.value is not ledger.amount
    }
    facts = json.dumps({"currencies": ledger.currencies, "base_currency": ledger.base_currency})
    summaries.write_table(transfers, pa.table(arrays, metadata={"facts": facts}))


def _read(summaries: Summaries, revision: str) -> Ledger | None:
    accounts, transfers = map(summaries.table, _names(revision))
    if accounts is None or transfers is None:
        return None
    arrays = {name: transfers[name].to_numpy() for name in transfers.column_names}
    facts = json.loads(transfers.schema.metadata[b"facts"])
    table = account_table(accounts.to_pandas())
    return Ledger(table, accounts["node"].to_numpy(), **{"value": arrays["amount"]} | arrays, **facts)


def _names(revision: str) -> tuple[str, str]:
    return f"{_PREFIX}accounts-{revision}.arrow", f"{_TRANSFERS}{revision}.arrow"
