"""Writing `risk` to the graph. Most of a ledger has none, and is left alone."""

import numpy as np

from moneytrail.alerts.evidence import locate
from moneytrail.cases.evidence import EVERY_ROW
from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.queue.assessment import Assessment
from moneytrail.runtime.arrays import Floats, Ints

DECIMALS = 6
MOST_STORED = 50_000  # transfers, and accounts, beside those flagged: far more than anyone reads


def store_risk(db: Database, ledger: Ledger, found: Assessment) -> None:
    """At every moment the stored ranking lists each transfer that has a risk, so the next run can take it off."""
    rows = np.union1d(_highest(found.risk), np.flatnonzero(found.flagged))
    rows = rows[np.argsort(-found.risk[rows].round(DECIMALS), kind="stable")]
    keys = ledger.key[rows].tolist()
    earlier = (locate(db, **ranking).values() for ranking in db.read("alerts/ranking", limit=EVERY_ROW))
    db.auto("queue/clear_transfer_risk", keys=sorted(set[int]().union(*earlier).difference(keys)))
    db.write("queue/set_ranking", keys=keys)
    rows = rows[np.argsort(keys)]  # the store's own order is the quickest
    risks, flagged = found.risk[rows].round(DECIMALS).tolist(), found.flagged[rows].tolist()
    db.auto("queue/set_transfer_risk", keys=sorted(keys), risks=risks, flagged=flagged)
    accounts = _highest(found.account_risk)
    db.auto(
        "queue/set_account_risk",
        accounts=ledger.accounts.id.array.take(accounts).tolist(),
        risks=found.account_risk[accounts].round(DECIMALS).tolist(),
        signals=_strongest_signals(ledger, found, accounts),
    )


def _highest(risk: Floats) -> Ints:
    """The places of the risks that are worth storing. Equal risks stay or go together."""
    places = np.flatnonzero(risk > 10.0**-DECIMALS)
    if len(places) > MOST_STORED:
        places = places[risk[places] > np.partition(risk[places], -MOST_STORED - 1)[-MOST_STORED - 1]]
    return places


def _strongest_signals(ledger: Ledger, found: Assessment, accounts: Ints) -> list[str | None]:
    strongest, which = np.zeros(len(ledger.accounts), np.float32), np.full(len(ledger.accounts), -1)
    for number, nats in enumerate(found.signals.values()):
        best = np.zeros_like(strongest)
        for end in (ledger.sender, ledger.receiver):
            np.maximum.at(best, end[nats.index], nats.to_numpy(np.float32))
        which[best > strongest] = number
        strongest = np.maximum(strongest, best)
    return list(np.array([*found.signals, None], object)[which[accounts]])
