"""Finding stored transfers by id, quickly at any size."""

from collections.abc import Iterable

from moneytrail.database import Database

_INDEX = "transfer_id"


def keys_by_time(db: Database, seconds: Iterable[int], name: str, values: Iterable[object]) -> list[int]:
    """The keys of the transfers in these epoch seconds whose property `name` has one of the values."""
    return list(db.read("ledger/keys_by_time", seconds=sorted(set(seconds)), name=name, values=list(values))[0]["keys"])


def keys_by_id(db: Database, ids: list[str]) -> list[int]:
    """The keys of the transfers with these own ids. Without the index, no ledger has brought any."""
    index = db.read("ledger/index_state", name=_INDEX) if ids else []
    if index and index[0]["state"] != "ONLINE":
        db.read("database/await_indexes")
    return list(db.read("ledger/keys_by_id", ids=ids)[0]["keys"]) if index else []


def ensure_id_index(db: Database) -> None:
    """Have the server build the index on ids, in the background."""
    if not db.read("ledger/index_state", name=_INDEX):
        db.auto("ledger/create_id_index")
