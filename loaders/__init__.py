"""Loading: a reader for each format gives a table of text, which is normalised, checked, written and reconciled.

Listings import this package too, so it exports nothing that would bring in the readers.
"""

from moneytrail.ledger.by_id import find_transfers
from moneytrail.ledger.imports import ledger_totals, require_whole
from moneytrail.loaders.errors import LoadError

__all__ = ["LoadError", "find_transfers", "ledger_totals", "require_whole"]
