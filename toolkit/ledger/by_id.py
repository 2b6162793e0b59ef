"""Finding stored transfers by id, quickly at any size."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger.identifiers import second_of

COLUMNS = ["key", "id", "sender", "receiver", "timestamp", "amount", "currency", "type", "reference", "payments"]
_INDEX = "transfer_id"


def find_transfers(db: Database, ids: Iterable[str]) -> pd.DataFrame:
    """The transfers with these ids, in the order asked. An id that names none is left out.

    A generated id begins with its transfer's time, so the index on time finds it. An index on ids, which is costly,
    exists only where a ledger brought its own. `key` is the transfer's key in `Ledger`, and `payments` is the number
    of payments that the row sums.
    """
    wanted = list(dict.fromkeys(ids))
    generated = {transfer_id: second for transfer_id in wanted if (second := second_of(transfer_id)) is not None}
    keys = keys_by_time(db, generated.values(), "id", generated)
    keys += keys_by_id(db, [transfer_id for transfer_id in wanted if transfer_id not in generated])
    frame = pd.DataFrame(stored_transfers(db, keys))
    frame["timestamp"] = pd.to_datetime(frame["at"].astype("int64"), unit="us", utc=True)
    frame[["type", "reference"]] = frame[["type", "reference"]].replace("", None)
    order = frame["id"].map({transfer_id: place for place, transfer_id in enumerate(wanted)})
    return frame.iloc[order.argsort()][COLUMNS].reset_index(drop=True)


def keys_by_time(db: Database, seconds: Iterable[int], name: str, values: Iterable[object]) -> list[int]:
    """The keys of the transfers in these epoch seconds whose property `name` has one of the values."""
    return list(db.read("ledger/keys_by_time", seconds=sorted(set(seconds)), name=name, values=list(values))[0]["keys"])


def keys_by_id(db: Database, ids: list[str]) -> list[int]:
    """The keys of the transfers with these own ids. Without the index, no ledger has brought any."""
    index = db.read("ledger/index_state", name=_INDEX) if ids else []
    if index and index[0]["state"] != "ONLINE":
        db.read("database/await_indexes")
    return list(db.read("ledger/keys_by_id", ids=ids)[0]["keys"]) if index else []


def stored_transfers(db: Database, keys: list[int]) -> dict[str, list[Any]]:
    return db.read("ledger/stored_transfers", keys=keys)[0]


def ensure_id_index(db: Database) -> None:
    """Have the server build the index on ids, in the background."""
    if not db.read("ledger/index_state", name=_INDEX):
        db.auto("ledger/create_id_index")
