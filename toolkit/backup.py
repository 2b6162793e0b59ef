"""Carrying a workspace away in one file, and back."""

from pathlib import Path

from moneytrail.database.server import backup
from moneytrail.database.setup import FORMAT
from moneytrail.errors import ConflictError
from moneytrail.session import Session
from moneytrail.settings import read_settings


def dump(session: Session, path: Path) -> None:
    session.require_workspace()
    if (server := session.server) is None:
        raise ConflictError(
            f"This workspace uses {session.settings.uri}. Dump it in the workspace that runs that server or, if the "
            "server is your own, with `neo4j-admin database dump` there."
        )
    if server.is_new:
        raise ConflictError(f"{session.folder} has no database yet, so there is nothing to dump.")
    backup.check_dump(server, path)
    with session.exclusive():  # a colleague's run may finish, but a lock in the server cannot outlast its stop
        pass
    with session.folder_lock(), session.notices.step("Dumping the workspace"):
        session.close()
        backup.dump(session.folder, server, path, FORMAT, session.notices)


def restore(session: Session, path: Path) -> None:
    backup.check_restore(path, session.folder)
    session.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with session.folder_lock(), session.notices.step("Restoring"):
        backup.restore(path, session.folder)
    session.settings = read_settings(session.folder)
