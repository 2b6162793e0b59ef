"""The upgrade: a safety copy, then each step, then the new format. Whatever is cut short is simply done again."""

import pkgutil
from collections.abc import Callable
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from moneytrail.alerts.listing import read_alerts
from moneytrail.audit.log import read_entries
from moneytrail.cases.decisions import settle
from moneytrail.cases.run_entry import enter_run
from moneytrail.database import Database
from moneytrail.database.server import backup
from moneytrail.database.setup import FORMAT, complete_schema
from moneytrail.migrations.script import write_script
from moneytrail.model.entries import RunEntry
from moneytrail.runs import read_state
from moneytrail.runtime.notices import Notices
from moneytrail.session import Session

Step = Callable[[Database, Path, Notices], None]


def upgrade(session: Session) -> None:
    notices = session.notices
    session.create()
    with session.folder_lock():
        [found] = session.db.read("database/identify")
        if found["format"] < FORMAT and not found["is_upgrading"]:
            with notices.step("Making a safety copy before the upgrade"):
                copy = _safety_copy(session, found["format"])
            notices.note(f"The workspace is upgraded to format {FORMAT}. A copy of it as it was is in {copy}")
        db = session.db
        with db.transaction() as run, notices.step("Upgrading the workspace"):
            run("database/lock")
            if (format := db.read("database/identify")[0]["format"]) == FORMAT:  # another command got here first
                return
            # From here on an earlier release refuses the workspace, and this one knows that it is not done.
            db.write("migrations/begin", old=format, new=FORMAT)
            complete_schema(db, notices)
            for step in steps_from(format):
                step(db, session.folder, notices)
            _catch_up(session)
            db.write("migrations/finish")


def steps_from(format: int) -> list[Step]:
    packages = (import_module(f"moneytrail.migrations.format_{later}") for later in range(format + 1, FORMAT + 1))
    return [
        import_module(f"{package.__name__}.{name}").migrate
        for package in packages
        for name in sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    ]


def _safety_copy(session: Session, format: int) -> Path:
    """What the earlier release can take back: its own kind of dump or, of someone's own server, a Cypher script."""
    folder = session.folder / backup.SAFETY_COPIES
    folder.mkdir(mode=0o700, exist_ok=True)
    name = f"format-{format}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    if session.server is None:
        return write_script(session.db, folder / f"{name}.cypher.gz")
    session.close()
    backup.dump(session.folder, session.server, folder / f"{name}.dump", format, session.notices)
    return folder / f"{name}.dump"


def _catch_up(session: Session) -> None:
    """Enter a run that the log has not met yet, and let the statuses follow today's rules."""
    db, shown = session.db, read_state(session.db).shown
    with session.log().writing() as writer:
        if shown and not read_entries(db, RunEntry, [shown.id]):
            enter_run(db, writer, shown.id, read_alerts(db))
        settle(db, writer)
