"""Writing `risk` to the graph. Most of a ledger has none, and is left alone."""

import numpy as np

from moneytrail.alerts.rankings import ranked_keys
from moneytrail.database import Database
from moneytrail.database.connection import Runner
from moneytrail.ledger import Ledger
from moneytrail.queue.assessment import Assessment
from moneytrail.runtime.arrays import Floats, Ints

DECIMALS = 6
MOST_STORED = 50_000  # transfers, and accounts, beside those flagged: far more than anyone reads


def store_risk(db: Database, run: Runner, ledger: Ledger, found: Assessment) -> None:
    """`run` is the switching transaction. The stored ranking lists the transfers that have a risk to take off."""
    rows = np.union1d(_highest(found.risk), np.flatnonzero(found.flagged))
    rows = rows[np.argsort(-found.risk[rows].round(DECIMALS), kind="stable")]
    keys = ledger.key[rows].tolist()
    run("queue/clear_transfer_risk", keys=sorted(set(ranked_keys(db)).difference(keys)))
    run("queue/set_ranking", keys=keys)
    rows = rows[np.argsort(keys)]  # the store's own order is the quickest
    risks, flagged = found.risk[rows].round(DECIMALS).tolist(), found.flagged[rows].tolist()
    run("queue/set_transfer_risk", keys=sorted(keys), risks=risks, flagged=flagged)
    accounts = _highest(found.account_risk)
    run(
        "queue/set_account_risk",
        accounts=ledger.accounts.id.array.take(accounts).tolist(),
        risks=found.account_risk[accounts].round(DECIMALS).tolist(),
        signals=found.account_signal[accounts].tolist(),
    )


def _highest(risk: Floats) -> Ints:
    """The places of the risks that are worth storing. Equal risks stay or go together."""
    places = np.flatnonzero(risk > 10.0**-DECIMALS)
    if len(places) > MOST_STORED:
        places = places[risk[places] > np.partition(risk[places], -MOST_STORED - 1)[-MOST_STORED - 1]]
    return places
