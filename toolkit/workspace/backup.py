"""The verbs that carry a workspace away, and back."""

import os
from pathlib import Path

from moneytrail.database.server import backup
from moneytrail.errors import ConflictError
from moneytrail.runtime.files import waiting_for
from moneytrail.runtime.progress import step
from moneytrail.settings import read_settings
from moneytrail.workspace.base import WAITING, Base


class BackupVerbs(Base):
    def dump(self, file: str | os.PathLike[str]) -> Path:
        """Write the database, settings, models, labels and other files to a new file. No password is in it."""
        self.require_workspace()
        if self.server is None:
            raise ConflictError(
                f"This workspace uses {self.settings.uri}. Dump it in the workspace that runs that server or, if the "
                "server is your own, with `neo4j-admin database dump` there."
            )
        if self.server.is_new:
            raise ConflictError(f"{self.folder} has no database yet, so there is nothing to dump.")
        path = Path(file).expanduser().resolve()
        backup.check_dump(self.server, path)
        with self.exclusive():  # a colleague's run may finish, but a lock in the server cannot outlast its stop
            pass
        with waiting_for(self._lock, WAITING), step("Dumping the workspace"):
            self.close()
            backup.dump(self.folder, self.server, path)
        return path

    def restore(self, file: str | os.PathLike[str]) -> Path:
        """Make this workspace, whose folder must be new or empty, from a dump."""
        path = Path(file).expanduser()
        backup.check_restore(path, self.folder)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with waiting_for(self._lock, WAITING), step("Restoring"):
            backup.restore(path, self.folder)
        self.settings = read_settings(self.folder)
        return self.folder
