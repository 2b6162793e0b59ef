"""Reading stored transfers. A key is where one is stored: quick, but good only until the ledger next changes."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW
from moneytrail.ledger.by_id import keys_by_id, keys_by_time
from moneytrail.ledger.identifiers import second_of
from moneytrail.model.time_range import ALL_TIME, TimeRange
from moneytrail.model.transfers import NAMED, Transfer

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBERS = {"timestamp": np.int64, "payments": np.int64, "key": np.int64, "flagged": np.bool_}
_NUMBERS |= dict.fromkeys(("amount", "value", "risk"), np.float64)


def transfers_at(db: Database, keys: Iterable[int]) -> list[Transfer]:
    """In the order of the keys."""
    if not (keys := [int(key) for key in keys]):
        return []
    [lists] = db.read("ledger/transfers_by_key", keys=keys)
    lists["timestamp"] = [_EPOCH + timedelta(microseconds=count) for count in lists["timestamp"]]
    lists |= {name: [text or None for text in lists[name]] for name in ("type", "reference", *NAMED)}
    return list(map(Transfer, *lists.values()))


def transfer_table(db: Database, keys: Iterable[int]) -> pd.DataFrame:
    """The same as a table with a column for each field, for when there may be millions."""
    [lists] = db.read("ledger/transfers_by_key", keys=[int(key) for key in keys])
    table = pd.DataFrame({name: pd.Series(values, dtype=_NUMBERS.get(name, "str")) for name, values in lists.items()})
    texts = {name: table[name].mask(table[name] == "") for name in ("type", "reference", *NAMED)}
    return table.assign(timestamp=pd.to_datetime(table.timestamp, unit="us", utc=True), **texts)


def transfers_named(db: Database, ids: Iterable[str], hints: Iterable[int] = ()) -> list[Transfer]:
    """Those that the ledger holds, in the order asked."""
    return transfers_at(db, keys_of_ids(db, ids, hints).values())


def keys_of_ids(db: Database, ids: Iterable[str], hints: Iterable[int] = ()) -> dict[str, int]:
    """The key of each transfer that the ledger holds, in the order asked. `hints` are keys that some once had.

    A generated id begins with its transfer's time, so the index on time finds it. An index on ids, which is costly,
    exists only where a ledger brought its own.
    """
    wanted = list(dict.fromkeys(ids))
    known = ids_at(db, hints)
    if missing := [id for id in wanted if id not in known]:
        generated = {id: second for id in missing if (second := second_of(id)) is not None}
        keys = keys_by_time(db, generated.values(), "id", generated) if generated else []
        known |= ids_at(db, keys + keys_by_id(db, [id for id in missing if id not in generated]))
    return {id: known[id] for id in wanted if id in known}


def ids_at(db: Database, keys: Iterable[int]) -> dict[str, int]:
    """The ids of the transfers that have these keys now, each with its key."""
    if not (keys := [int(key) for key in keys]):
        return {}
    [found] = db.read("ledger/ids_by_key", keys=keys)
    return dict(zip(found["ids"], found["keys"], strict=True))


def keys_of_accounts(
    db: Database, accounts: Sequence[str], during: TimeRange = ALL_TIME, most: int = EVERY_ROW
) -> list[int]:
    """Of all that these accounts sent or received."""
    [found] = db.read("ledger/keys_of_accounts", accounts=list(accounts), start=during.start, end=during.end, most=most)
    return list(found["keys"])
