"""Results belong to a run, and an alert says which detector raised it and whom it is about."""

from pathlib import Path

from moneytrail.database import Database
from moneytrail.runtime.notices import Notices


def migrate(db: Database, folder: Path, notices: Notices) -> None:
    db.write("migrations/name_results")
    db.write("migrations/describe_alerts")
