"""What the flow signals have learnt of the settled past, kept between runs so that it is not searched again.

A file is named by a digest of all that it was made from. A late row, an unload or a changed owner thus makes it useless
without anyone having to say so, and the search goes back further, with the same result.
"""

import hashlib

import numpy as np
import pandas as pd

from moneytrail.errors import InputError
from moneytrail.flows.history import History
from moneytrail.ledger import Ledger
from moneytrail.runtime.summaries import Summaries

PREFIX = "flows-"
KEPT = 3  # steps, so that after a late row the search goes on from the last one that had not looked so far


def read_history(summaries: Summaries, ledger: Ledger) -> History | None:
    for file in reversed(summaries.named(PREFIX)):
        try:
            history = History.from_bytes(file.read_bytes())
        except InputError:
            continue
        if file.name == _name(ledger, history):
            return history
    return None


def store_history(summaries: Summaries, ledger: Ledger, history: History) -> None:
    name = _name(ledger, history)
    earlier = [file.name for file in summaries.named(PREFIX) if file.name < _stem(history)]
    summaries.keep_only(PREFIX, earlier[1 - KEPT :])
    with summaries.writing(name) as draft:
        draft.write_bytes(history.to_bytes())


def _stem(history: History) -> str:
    return f"{PREFIX}{history.depends_until:%Y%m%d%H%M%S}-"


def _name(ledger: Ledger, history: History) -> str:
    facts = ledger.accounts[["pseudo", "bank", "country", "owner"]].assign(id=ledger.identity)
    account = pd.util.hash_pandas_object(facts, index=False).to_numpy()
    currency = pd.util.hash_array(np.array(ledger.currencies, object))
    digest = hashlib.sha256()
    for part in ledger.parts(end=ledger.rows_before(history.depends_until)):
        columns = account[part.sender], account[part.receiver], part.value, part.amount, currency[part.currency]
        for column in (part.at.view(np.int64), *columns):
            digest.update(np.ascontiguousarray(column).data)
    return f"{_stem(history)}{digest.hexdigest()[:32]}.npz"
