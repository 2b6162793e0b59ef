"""What one running desk holds between requests."""

import threading
from pathlib import Path
from typing import Any

from moneytrail.desk.assets import read_assets
from moneytrail.desk.door import Door
from moneytrail.desk.jobs import Jobs
from moneytrail.desk.journal import Journal
from moneytrail.desk.people import People, publish
from moneytrail.model.entries import Actor
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.settings import FILE_NAME, read_settings
from moneytrail.workspace import Workspace

CLERK = Actor("the desk", "desk")  # who seals the journal


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        session = workspace.session
        session.create()
        self.folder: Path = session.folder
        self.assets, self.people = read_assets(session.notices), People(session)
        self.door = Door(self.people, session.actor if isinstance(session.actor, str) else session.actor.name)
        self.journal, self.jobs = Journal(self.folder), Jobs(self.folder)
        self.has_sealed = False
        self.of_last_run: dict[object, tuple[str, Any]] = {}  # by reader: a run's id, and what was read
        self._own = threading.local()
        self._opened: list[Workspace] = []

    def workspace(self, actor: Actor, notices: Notices = SILENT) -> Workspace:
        """This thread's own, since a Workspace is not for sharing, with the settings as they are now."""
        changed = (self.folder / FILE_NAME).stat().st_mtime_ns
        if not hasattr(self._own, "workspace"):
            self._own.workspace, self._own.changed = Workspace(self.folder), changed
            self._opened.append(self._own.workspace)
        workspace: Workspace = self._own.workspace
        if changed != self._own.changed:
            workspace.session.settings, self._own.changed = read_settings(self.folder), changed
        workspace.session.actor, workspace.session.notices = actor, notices
        return workspace

    def seal(self) -> None:
        with Workspace(self.folder, actor=CLERK) as workspace:
            self.has_sealed = publish(workspace.session)

    def close(self) -> None:
        self.jobs.stop()
        for workspace in self._opened:
            workspace.close()
