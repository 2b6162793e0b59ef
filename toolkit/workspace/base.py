"""What every verb of a workspace stands on: its folder, settings, database and lock."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock

from moneytrail.audit.analysts import analysts
from moneytrail.database import Database
from moneytrail.database.server.backup import RESTORING
from moneytrail.database.server.home import USER
from moneytrail.database.server.local import Address, LocalServer
from moneytrail.database.setup import check_server, prepare
from moneytrail.errors import ConflictError, InputError, NotFoundError
from moneytrail.ledger import Ledger
from moneytrail.ledger.arrays import read_ledger
from moneytrail.loaders import require_whole
from moneytrail.runtime.files import waiting_for
from moneytrail.runtime.footprint import check_fits
from moneytrail.runtime.progress import note, step
from moneytrail.settings import FILE_NAME, read_settings, write_settings

DEFAULT_FOLDER = "moneytrail-workspace"
WAITING = "Waiting for another command on this workspace"


class Base:
    def __init__(self, folder: str | os.PathLike[str] | None = None, *, uri: str | None = None, **settings: Any):
        """Open the workspace in `folder`; by default MONEYTRAIL_WORKSPACE, or ./moneytrail-workspace.

        `uri` and any other setting given here are remembered. Nothing is made or started until a verb needs it.
        """
        self.folder = Path(folder or os.environ.get("MONEYTRAIL_WORKSPACE") or DEFAULT_FOLDER).expanduser().resolve()
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file. A workspace is a folder.")
        self.settings = read_settings(self.folder)
        self._local = LocalServer(self.folder / "neo4j", self.settings.changed(**settings).memory_gb, _browser_files)
        self._lock = FileLock(self.folder / "workspace.lock")
        self._db: Database | None = None
        self._connected_to: Address | str | None = None
        self.remember(uri=uri, **settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server runs on."""
        if self._db:
            self._db.close()
        self._db = self._connected_to = None

    @property
    def exists(self) -> bool:
        return (self.folder / FILE_NAME).exists() or not self._local.is_new

    @property
    def server(self) -> LocalServer | None:
        """The local server, or None where the workspace uses someone's own."""
        return None if self.settings.uri else self._local

    @property
    def db(self) -> Database:
        """The workspace's database. The local server is started if it does not run."""
        self.require_workspace()
        return self._connect(self.settings.uri or self._local.start())

    def require_workspace(self) -> None:
        self._refuse_half_restored()
        if not self.exists:
            raise NotFoundError(
                f"There is no workspace in {self.folder}. Begin one with `moneytrail run FILE`, "
                "or name yours with --workspace."
            )

    def analysis_state(self) -> Literal["none", "unfinished", "outdated", "current"]:
        """How the stored results stand to the ledger."""
        for run in self.db.read("runs/latest"):
            return "unfinished" if not run["finished"] else "current" if run["same_ledger"] else "outdated"
        return "none"

    def require_results(self) -> None:
        """Call this before reading what `run` stored. It waits for a run in progress, and refuses half of one."""
        if (state := self.analysis_state()) in ("none", "unfinished"):
            with self.exclusive():
                state = self.analysis_state()
        if state == "none":
            raise ConflictError("Nothing has been analysed yet. Do that with `moneytrail run`.")
        if state == "unfinished":
            raise ConflictError("The last run was interrupted, so its results are not whole. Repeat `moneytrail run`.")
        if state == "outdated":
            note("The ledger has changed since these results were found. `moneytrail run` brings them up to date.")

    def whole_ledger(self, with_model: bool = False) -> Ledger:
        """The ledger as arrays. It waits for a load in progress, and refuses half of one."""
        self.require_workspace()
        with self.exclusive():
            require_whole(self.db)
            self.require_memory(with_model)
            if not len(ledger := read_ledger(self.db)):
                raise ConflictError("No transfers are loaded. Name a ledger, as in `moneytrail run ledger.csv`.")
        return ledger

    def require_memory(self, with_model: bool = False) -> None:
        [extent], server_gb = self.db.read("ledger/extent"), self.server.memory_gb if self.server else 0
        check_fits(extent["transfers"], extent["accounts"], self.settings, server_gb, with_model)

    def create(self) -> None:
        """Make the folder and its settings file, if they are not there."""
        self._refuse_half_restored()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (self.folder / FILE_NAME).exists():
            write_settings(self.folder, self.settings)

    def remember(self, **changes: Any) -> None:
        """Change settings, for this and every later command. None leaves a setting as it is."""
        changes = {name: value for name, value in changes.items() if value is not None}
        settings = self.settings.changed(**changes)
        if settings.uri and settings.uri != self.settings.uri:
            self._connect(settings.uri)  # an address that does not work is not remembered
        if settings != self.settings:
            self.create()
            write_settings(self.folder, read_settings(self.folder).changed(**changes))
        self.settings = settings

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other commands that change the workspace waiting until the block ends. Blocks may nest."""
        self.create()
        with waiting_for(self._lock, WAITING), ExitStack() as held:
            if self._lock.lock_counter == 1 and self._is_shared():
                with step(WAITING):
                    held.enter_context(self.db.transaction())("database/lock")
            yield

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
                f"A restore into {self.folder} has not finished. If it was interrupted, repeat `moneytrail db restore`."
            )

    def _connect(self, to: Address | str) -> Database:
        if self._db and to == self._connected_to:
            return self._db
        self.close()
        if isinstance(to, Address):
            db = Database(to.uri, USER, self._local.password, host=self._local)
        else:
            user, password = os.environ.get("NEO4J_USERNAME", USER), os.environ.get("NEO4J_PASSWORD")
            db = Database(to, user, password, os.environ.get("NEO4J_DATABASE"))
        try:
            if not isinstance(to, Address):
                check_server(db)
            prepare(db)
        except BaseException:
            db.close()
            raise
        self._db, self._connected_to = db, to
        return db


def _browser_files() -> dict[str, bytes]:
    from moneytrail.browser.assets import served_files  # only a server's start needs Jinja

    return served_files()
