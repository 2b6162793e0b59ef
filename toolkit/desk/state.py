"""What one running desk holds between requests."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moneytrail.desk.assets import read_assets
from moneytrail.desk.door import Door
from moneytrail.desk.jobs import Jobs
from moneytrail.desk.journal import Journal
from moneytrail.desk.people import People, publish
from moneytrail.model.entries import Actor
from moneytrail.runs import State
from moneytrail.runtime.notices import Notices
from moneytrail.settings import FILE_NAME, read_settings
from moneytrail.workspace import Workspace

CLERK = Actor("the desk", "desk")  # who seals the journal


@dataclass
class Kept:
    state: State | None = None  # of the workspace when it was read
    value: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        session = workspace.session
        session.create()
        self.folder: Path = session.folder
        self.assets, self.people = read_assets(session.notices), People(session)
        self.door = Door(self.people, session.actor if isinstance(session.actor, str) else session.actor.name)
        self.journal, self.jobs = Journal(self.folder), Jobs(self.folder)
        self.has_sealed = False
        self.of_last_run: dict[object, Kept] = {}  # by the function that read it, and its arguments
        self._idle: list[Workspace] = []
        self._settings = 0, session.settings  # with the time at which their file was changed

    def borrow(self, actor: Actor, notices: Notices) -> Workspace:
        """A Workspace is not for sharing, so each request has one to itself. Its settings are those of now."""
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = Workspace(self.folder)
        if (changed := (self.folder / FILE_NAME).stat().st_mtime_ns) != self._settings[0]:
            self._settings = changed, read_settings(self.folder)
        session = workspace.session
        session.actor, session.notices, session.settings = actor, notices, self._settings[1]
        return workspace

    def take_back(self, workspace: Workspace) -> None:
        self._idle.append(workspace)

    def seal(self) -> None:
        if self.jobs.has_the_database:
            return
        with Workspace(self.folder, actor=CLERK) as workspace:
            self.has_sealed = publish(workspace.session)

    def close(self) -> None:
        self.jobs.stop()
        for workspace in self._idle:
            workspace.close()
