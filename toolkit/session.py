"""What every verb stands on: a workspace's folder, settings and database, who acts, and where notices go."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from moneytrail import runs
from moneytrail.audit.analysts import actor_of, analysts
from moneytrail.audit.log import Log
from moneytrail.database import Database
from moneytrail.database.server.backup import LOCK, RESTORING, SERVER
from moneytrail.database.server.home import USER
from moneytrail.database.server.local import Address, LocalServer
from moneytrail.database.setup import FORMAT, check_server, prepare
from moneytrail.errors import ConflictError, InputError, MoneytrailError, NotFoundError
from moneytrail.model.entries import Actor
from moneytrail.runtime.files import waiting_for
from moneytrail.runtime.notices import Notices
from moneytrail.settings import FILE_NAME, read_settings, write_settings

Result = TypeVar("Result")
WAITING = "Waiting for another command on this workspace"


class Session:
    """Nothing is made or started until something needs it."""

    def __init__(
        self,
        folder: Path,
        actor: Actor | str,
        notices: Notices,
        browser_files: Callable[[], Mapping[str, bytes]],
        upgrade: Callable[["Session"], None],
        memory_gb: float | None = None,
    ) -> None:
        """A name as `actor` is taken on trust, and only under the server's shared sign-in.

        `browser_files` are served with Browser, and `upgrade` is called on meeting a workspace of an older format.
        """
        if folder.is_file():
            raise InputError(f"{folder} is a file. A workspace is a folder.")
        self.folder, self.actor, self.notices = folder, actor, notices
        self.settings = read_settings(folder)
        memory_gb = self.settings.changed(memory_gb=memory_gb).memory_gb
        self._local = LocalServer(folder / SERVER, memory_gb, browser_files, notices)
        self._lock = FileLock(folder / LOCK)
        self._upgrade, self._is_upgrading = upgrade, False
        self.state: runs.State | None = None  # as the last `reading` found it
        self._db: Database | None = None
        self._format = FORMAT  # of what `_db` leads to
        self._connected_to: Address | str | None = None

    @property
    def exists(self) -> bool:
        return (self.folder / FILE_NAME).exists() or not self._local.is_new

    @property
    def server(self) -> LocalServer | None:
        """The local server, or None where the workspace uses someone's own."""
        return None if self.settings.uri else self._local

    @property
    def has_database(self) -> bool:
        """Asking starts nothing."""
        return not (self.server and self.server.is_new)

    @property
    def db(self) -> Database:
        """The workspace's database, in the present format. The local server is started if it does not run."""
        self.require_workspace()
        db = self._connect(self.settings.uri or self._local.start())
        if self._format == FORMAT or self._is_upgrading:
            return db
        self._is_upgrading = True
        try:
            self._upgrade(self)
            self._format = FORMAT
        finally:
            self._is_upgrading = False
        return self.db

    @property
    def our_bank(self) -> str | None:
        """Whose export the ledger is: as the settings say, or else as the last run recognised."""
        return self.settings.our_bank or (queue.our_bank if (queue := runs.read_queue(self.db)) else None)

    def close(self) -> None:
        """Close the connection. The local server runs on."""
        if self._db:
            self._db.close()
        self._db = self._connected_to = None

    def log(self, by: str | None = None) -> Log:
        """The audit log, for this session's actor, or for the person that `by` names."""
        db = self.db
        return Log(db, self.folder, self.settings.uri or "local", actor_of(db, self.actor, by))

    def create(self) -> None:
        """Make the folder and its settings file, if they are not there."""
        self._refuse_half_restored()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (self.folder / FILE_NAME).exists():
            write_settings(self.folder, self.settings)

    def require_workspace(self) -> None:
        self._refuse_half_restored()
        if not self.exists:
            raise NotFoundError(
                f"There is no workspace in {self.folder}. Begin one with `moneytrail run FILE`, "
                "or name yours with --workspace."
            )

    def remember(self, **changes: Any) -> None:
        """Change settings, for this and every later command. None leaves a setting as it is."""
        changes = {name: value for name, value in changes.items() if value is not None}
        settings = self.settings.changed(**changes)
        if settings.uri and settings.uri != self.settings.uri:
            theirs = runs.latest_settings(self._connect(settings.uri))  # an address that fails is not remembered
            # A folder that joins a server takes over the settings of its latest run, such as the time zone.
            own = settings.model_dump(mode="json")
            unset = own.keys() - settings.model_fields_set
            changes |= {name: value for name, value in theirs.items() if name in unset and value != own[name]}
            settings = self.settings.changed(**changes)
        if settings != self.settings:
            self.create()
            write_settings(self.folder, read_settings(self.folder).changed(**changes))
        self.settings = settings

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other commands that change the workspace waiting until the block ends. Blocks may nest."""
        self.create()
        with self.folder_lock(), ExitStack() as held:
            if self._lock.lock_counter == 1 and self._is_shared():
                with self.notices.step(WAITING):
                    held.enter_context(self.db.transaction())("database/lock")
            yield

    def folder_lock(self) -> AbstractContextManager[None]:
        """The part of `exclusive` that outlasts a stop of the server. It does not reach colleagues' folders."""
        return waiting_for(self._lock, WAITING, self.notices)

    def is_busy(self) -> bool:
        """Whether another command in this folder is changing the workspace."""
        self.require_workspace()
        try:
            with self._lock.acquire(blocking=False):
                return False
        except Timeout:
            return True

    def reading(self, read: Callable[[], Result]) -> Result:
        """Read the results of the last whole run, whatever a run under way is doing.

        Neo4j shows a reader each commit at once, and a large one piece by piece. So a reading that overlaps the moment
        at which a run's results take the place of the last one's is done again.
        """
        while True:
            self.state = before = runs.read_state(self.db)
            if before.is_switching:
                time.sleep(0.02)
                continue
            before.require_results()
            try:
                found = read()
            except (MoneytrailError, LookupError, ValueError):
                if before.has_same_results(runs.read_state(self.db)):
                    raise
                continue
            if before.has_same_results(runs.read_state(self.db)):
                if remark := before.remark:
                    self.notices.note(remark)
                return found

    def _is_shared(self) -> bool:
        """Whether other folders, which cannot see this one's lock, may use the same server."""
        if self.server is None:
            return True
        # A first load may replace an empty database, which no lock inside it would survive.
        is_running = self.server.address() is not None
        return is_running and not self.db.read("ledger/is_empty")[0]["empty"] and bool(analysts(self.db))

    def _refuse_half_restored(self) -> None:
        if (self.folder / RESTORING).exists():
            raise ConflictError(
                f"A restore into {self.folder} has not finished.",
                "If it was interrupted, repeat `moneytrail db restore`.",
            )

    def _connect(self, target: Address | str) -> Database:
        if self._db and target == self._connected_to:
            return self._db
        self.close()
        if isinstance(target, Address):
            db = Database(target.uri, USER, self._local.password, host=self._local)
        else:
            user, password = os.environ.get("NEO4J_USERNAME", USER), os.environ.get("NEO4J_PASSWORD")
            db = Database(target, user, password, os.environ.get("NEO4J_DATABASE"))
        try:
            if not isinstance(target, Address):
                check_server(db)
            self._format = prepare(db, self.notices)
        except BaseException:
            db.close()
            raise
        self._db, self._connected_to = db, target
        return db
