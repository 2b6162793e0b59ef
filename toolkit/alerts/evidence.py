"""Finding the transfers that an alert or the ranking names."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.loaders import find_transfers
from moneytrail.runtime.arrays import Ints


def locate(db: Database, ids: Sequence[str], keys: Iterable[int] = ()) -> dict[str, int]:
    """The present key of each transfer that is still in the ledger, in the order asked.

    `keys` are where the transfers once lay. They are the quick way, but a later load may have reused or moved some.
    """
    [stored] = db.read("alerts/transfer_ids", keys=list(keys))
    known = dict(zip(stored["ids"], stored["keys"], strict=True))
    if missing := [name for name in ids if name not in known]:
        found = find_transfers(db, missing)
        known |= dict(zip(found["id"].tolist(), found["key"].tolist(), strict=True))
    return {name: known[name] for name in ids if name in known}


def rows_of(ledger: Ledger, keys: Sequence[int]) -> Ints:
    """The ledger's row for each of these keys, which it must hold."""
    rows = np.flatnonzero(np.isin(ledger.key, keys))
    return np.asarray(rows[pd.Index(ledger.key[rows]).get_indexer(pd.Index(keys))])
