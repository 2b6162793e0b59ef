"""Reading what the detectors need beside the ledger's arrays."""

import pandas as pd

from moneytrail.audit.log import read_log
from moneytrail.cases.proposals import cleared
from moneytrail.customers.link_store import read_judged
from moneytrail.customers.reading import read_particulars
from moneytrail.ledger import Ledger
from moneytrail.ledger.transfers import transfers_at
from moneytrail.model.entries import Decision, Review
from moneytrail.queue.detectors import Background
from moneytrail.runtime.cluster import Cluster
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.summaries import Summaries
from moneytrail.screening.store import read_watchlist
from moneytrail.session import Session


def read_background(session: Session, ledger: Ledger, cluster: Cluster | None = None) -> Background:
    """With a `cluster`, it can be sent to a worker."""
    db, memo = session.db, Memo.read(Summaries(session.folder))

    def references(rows: list[int]) -> list[str | None]:
        return [transfer.reference for transfer in transfers_at(db, ledger.key[rows])]

    ask = cluster.answering(references) if cluster else references
    return Background(
        read_particulars(db, ledger.base_currency, memo),
        lambda rows: pd.DataFrame({"reference": ask(list(rows))}, dtype="str"),
        read_judged(db),
        read_watchlist(db),
        cleared(read_log(db, Decision, Review)),
        memo=memo,
    )
