"""A community is now tied to its window by a fingerprint, and holds what its indicator queries need."""

from pathlib import Path

from moneytrail.database import Database
from moneytrail.runtime.notices import Notices


def migrate(db: Database, folder: Path, notices: Notices) -> None:
    windows = [row["id"] for row in db.read("migrations/patterns_windows")]
    with notices.step("Upgrading the communities", len(windows)) as advance:
        for window in windows:
            db.auto("migrations/patterns_communities", window=window)
            db.write("migrations/patterns_window", window=window)
            advance(1)
