"""A community is now tied to its window by a fingerprint, and holds what its indicator queries need."""

from pathlib import Path

from moneytrail.database import Database
from moneytrail.runtime.notices import Notices


def migrate(db: Database, folder: Path, notices: Notices) -> None:
    windows = [row["id"] for row in db.read("patterns/upgrade/windows")]
    with notices.step("Upgrading the communities", len(windows)) as advance:
        for window in windows:
            db.auto("patterns/upgrade/communities", window=window)
            db.write("patterns/upgrade/window", window=window)
            advance(1)
