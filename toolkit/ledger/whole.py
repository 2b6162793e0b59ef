"""Reading much of the ledger while other commands may be changing it."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from moneytrail.errors import ConflictError, MoneytrailError
from moneytrail.ledger.arrays import Ledger
from moneytrail.ledger.footprint import require_memory
from moneytrail.ledger.imports import require_whole
from moneytrail.ledger.reading import read_ledger
from moneytrail.runs import read_state
from moneytrail.session import Session

Result = TypeVar("Result")
NO_TRANSFERS = "No transfers are loaded.", "Name a ledger, as in `moneytrail run ledger.csv`."


def of_one_ledger(session: Session, read: Callable[[], Result]) -> Result:
    """Read from a ledger that is whole and does not change meanwhile. This waits for a load, but not for a run."""
    revision, is_whole = read_state(session.db).revision, False
    with suppress(MoneytrailError):
        require_whole(session.db)
        is_whole = True
    if is_whole:
        try:
            found = read()
            if read_state(session.db).revision == revision:
                return found
        except (MoneytrailError, LookupError):
            if read_state(session.db).revision == revision:
                raise
    with session.exclusive():
        require_whole(session.db)
        return read()


def whole_ledger(session: Session, to_learn: bool = False) -> Ledger:
    """The ledger as arrays. `to_learn` says that there must be room for all transfers' features too."""
    require_memory(session, to_learn)
    if not len(ledger := of_one_ledger(session, lambda: read_ledger(session.db, session.notices))):
        raise ConflictError(*NO_TRANSFERS)
    return ledger
