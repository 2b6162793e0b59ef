"""Format 1 knew a customer only as a text on each account."""

from pathlib import Path

from moneytrail.customers.refreshing import refresh
from moneytrail.database import Database
from moneytrail.runtime.notices import Notices


def migrate(db: Database, folder: Path, notices: Notices) -> None:
    refresh(db, notices)
