"""What the flow signals have learnt of the settled past, kept between runs so that it is not searched again.

A file is named by a digest of all that it was made from. A late row, an unload or a changed owner thus makes it useless
without anyone having to say so, and the search starts over with the same result.
"""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from moneytrail.errors import InputError
from moneytrail.flows.history import History
from moneytrail.ledger import Ledger
from moneytrail.runtime.files import replacing

FOLDER = ".summaries"  # hidden, so that a dump leaves it out
ROWS_AT_ONCE = 2_000_000


def read_history(workspace: Path, ledger: Ledger) -> History | None:
    for file in (workspace / FOLDER).glob("flows-*"):
        try:
            history = History.from_bytes(file.read_bytes())
        except InputError:
            continue
        if file.name == _name(ledger, history):
            return history
    return None


def store_history(workspace: Path, ledger: Ledger, history: History | None) -> None:
    """The caller holds the workspace's lock."""
    (folder := workspace / FOLDER).mkdir(mode=0o700, exist_ok=True)
    for file in folder.iterdir():
        file.unlink()
    if history:
        with replacing(folder / _name(ledger, history)) as draft:
            draft.write_bytes(history.to_bytes())


def _name(ledger: Ledger, history: History) -> str:
    facts = ledger.accounts[["id", "pseudo", "bank", "country", "owner"]]
    account = pd.util.hash_pandas_object(facts, index=False, categorize=False).to_numpy()
    currency = pd.util.hash_array(np.array(ledger.currencies, object))
    digest, end = hashlib.sha256(), ledger.rows_before(history.depends_until)
    for first in range(0, end, ROWS_AT_ONCE):
        part = ledger.take(slice(first, min(first + ROWS_AT_ONCE, end)))
        columns = account[part.sender], account[part.receiver], part.value, part.amount, currency[part.currency]
        for column in (part.at.view(np.int64), *columns):
            digest.update(np.ascontiguousarray(column).data)
    return f"flows-{digest.hexdigest()[:32]}.npz"
