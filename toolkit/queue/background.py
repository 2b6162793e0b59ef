"""Reading what the detectors need beside the ledger's arrays."""

from moneytrail.customers.link_store import read_judged
from moneytrail.customers.reading import read_particulars
from moneytrail.ledger import Ledger
from moneytrail.ledger.transfers import transfer_table
from moneytrail.queue.detectors import Background
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.summaries import Summaries
from moneytrail.screening.store import read_watchlist
from moneytrail.session import Session


def read_background(session: Session, ledger: Ledger) -> Background:
    db, memo = session.db, Memo.read(Summaries(session.folder))
    return Background(
        read_particulars(db, ledger.base_currency, memo),
        lambda rows: transfer_table(db, ledger.key[rows]),
        read_judged(db),
        read_watchlist(db),
        memo=memo,
    )
