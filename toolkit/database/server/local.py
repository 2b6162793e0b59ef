"""The local server: a real Neo4j Community with GDS and Browser, in a folder of the workspace."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil
from filelock import FileLock

from moneytrail.database.connection import Database
from moneytrail.database.server import distribution, home, java
from moneytrail.errors import Advised, InputError, MoneytrailError, ServerError
from moneytrail.runtime.files import waiting_for
from moneytrail.runtime.memory import machine_memory_gb
from moneytrail.runtime.notices import SILENT, Notices

DATABASE = "neo4j"
DUMP = f"{DATABASE}.dump"
START_TRIES = 3
START_PATIENCE = 1800  # seconds; recovery after a crash can be long
STOP_PATIENCE = 120
RESERVE, TO_START = 32_000_000, 50_000_000  # bytes of disk
HEAP_SHARE = 0.65  # of the server's memory; the page cache, which has the system's behind it, gets the rest


@dataclass(frozen=True)
class Address:
    """Where a running server listens."""

    pid: int
    ports: home.Ports

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.ports.bolt}"

    @property
    def browser(self) -> str:
        return f"http://localhost:{self.ports.http}/browser/"


class LocalServer:
    """Any number of processes may hold one for the same folder: a lock orders their starts, stops and imports."""

    def __init__(
        self,
        folder: Path,
        memory_gb: float | None = None,
        browser_files: Callable[[], Mapping[str, bytes]] = dict,
        notices: Notices = SILENT,
    ) -> None:
        self._browser_files, self._notices = browser_files, notices
        self.home = folder.absolute()
        self.log = self.home / "logs/server.log"
        self._memory_gb = memory_gb
        self._lock = FileLock(self.home / "server.lock")
        self._ready: tuple[psutil.Process, Address] | None = None

    @property
    def password(self) -> str:
        return home.password(self.home)

    @property
    def is_new(self) -> bool:
        """Whether there is no database yet. Asking starts nothing."""
        return not self._store.exists()

    @property
    def memory_gb(self) -> float:
        given = os.environ.get("MONEYTRAIL_MEMORY_GB") or self._memory_gb
        machine = machine_memory_gb()
        try:
            return max(float(given or min(machine / 3, max(machine / 5, 4), 48)), 1)
        except ValueError:
            raise InputError(f"MONEYTRAIL_MEMORY_GB must be a number, not {given!r}.") from None

    def address(self) -> Address | None:
        """The running server's address. Asking starts nothing."""
        process, ports = java.find(java.SERVER, self.home), home.stored_ports(self.home)
        return Address(process.pid, ports) if process and ports else None

    def start(self) -> Address:
        """Start the server unless it runs, and wait until it answers. It runs on until `stop`."""
        if not (self._ready and java.is_alive(self._ready[0])):
            with self._locked():
                process, ports = java.find(java.SERVER, self.home), home.stored_ports(self.home)
                # A server whose folder was moved under it would write to the old place.
                is_ours = process and f"--home-dir={self.home}" in process.cmdline()
                if process and ports and is_ours and self._came_up(process, ports):
                    self._ready = process, Address(process.pid, ports)
                else:
                    self.stop()
                    self._ready = self._launch()
        return self._ready[1]

    def stop(self) -> bool:
        """Stop the server, and say whether one ran."""
        if not self.home.exists():
            return False
        with self._locked():
            if orphan := java.find(java.ADMIN, self.home / "draft"):  # left by a killed command
                java.end(orphan, 0)
            shutil.rmtree(self.home / "draft", ignore_errors=True)
            if process := java.find(java.SERVER, self.home):
                self._kill_if_broken()
                java.end(process, STOP_PATIENCE)
            return process is not None

    def kill(self) -> None:
        """End a server that failed to write its log.

        Asked to stop, it would write that part again behind the torn one, and could never read the log back.
        A log that merely ends early is mended at the next start.
        """
        if process := java.find(java.SERVER, self.home):
            java.end(process, 0)

    def require_room(self, more: int = 0) -> None:
        """Refuse to write while the disk could not take `more` bytes and keep a reserve."""
        free = shutil.disk_usage(self.home if self.home.exists() else self.home.parent).free
        if free < more + RESERVE:
            raise ServerError(
                f"The disk of {self.home.parent} is too full: this needs {(more + RESERVE) / 1e6:,.0f} MB, and "
                f"{free / 1e6:,.0f} MB are free. Make room, and repeat the command."
            )

    def bulk_import(self, importer_arguments: Sequence[str]) -> None:
        """Replace the database with what `neo4j-admin database import full` builds from these arguments.

        The caller makes sure that the database holds nothing worth keeping. Relative paths start in `home / "draft"`.
        The server starts again when it is next needed.
        """
        with self._draft() as draft:
            self._admin(draft, ["database", "import", "full", DATABASE, *importer_arguments])

    @contextmanager
    def dumped(self) -> Iterator[Path]:
        """Give what `neo4j-admin database dump` makes, in a scratch folder. The server is down until the block ends."""
        draft = self.home / "draft"
        with self._locked():
            ran = self.address() is not None
            try:
                for may_need_recovery in (True, False):
                    self.stop()
                    home.configure(
                        draft, distribution.install(notices=self._notices), home.Ports(0, 0), self._page_cache_mb
                    )
                    # The tool runs in the draft's home, where `stop` finds it if this command is killed.
                    with (draft / "conf/neo4j.conf").open("a", encoding="utf-8") as conf:
                        conf.write(f"server.directories.data={home.as_property(self.home / 'data')}\n")
                    try:
                        self._admin(draft, ["database", "dump", DATABASE, "--to-path=import"])
                        break
                    except ServerError:
                        if not may_need_recovery:
                            raise
                        self.start()  # a server that was killed must first replay its log
                yield draft / "import" / DUMP
            finally:
                self.stop()
                if ran:
                    self.start()

    def load(self, dump: IO[bytes]) -> None:
        """Replace the database with a dump's. The caller makes sure that it holds nothing worth keeping."""
        with self._draft() as draft:
            with (draft / "import" / DUMP).open("wb") as copy:
                shutil.copyfileobj(dump, copy)
            # The tool refuses to put a store and its logs in one folder, so they are joined afterwards.
            (draft / "apart.conf").write_text("server.directories.transaction.logs.root=apart\n")
            self._admin(draft, ["database", "load", DATABASE, "--from-path=import", "--additional-config=apart.conf"])
            for log in (draft / "data/apart" / DATABASE).iterdir():
                log.replace(draft / self._store.relative_to(self.home) / log.name)

    def _kill_if_broken(self) -> None:
        """Someone else's query, as from Browser, may have met the full disk. Any query of ours then calls `kill`."""
        if (address := self.address()) and java.listens_on(psutil.Process(address.pid), address.ports):
            with suppress(MoneytrailError), closing(Database(address.uri, home.USER, self.password, host=self)) as db:
                db.read("database/identify")

    @property
    def _store(self) -> Path:
        return self.home / "data/databases" / DATABASE

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with waiting_for(
            self._lock, "Waiting for another command that is starting or filling the database", self._notices
        ):
            yield

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        """Give a fresh home. Only when the block succeeds does its database take the place of ours."""
        draft = self.home / "draft"
        with self._locked():
            self.stop()
            try:
                home.configure(
                    draft, distribution.install(notices=self._notices), home.Ports(0, 0), self._page_cache_mb
                )
                yield draft
                self._store.parent.mkdir(parents=True, exist_ok=True)
                if self._store.exists():
                    self._store.rename(draft / "replaced")
                (draft / self._store.relative_to(self.home)).rename(self._store)
            finally:
                self.stop()

    def _admin(self, folder: Path, arguments: list[str]) -> None:
        log = self.home / "logs/admin.log"
        log.parent.mkdir(exist_ok=True)
        if java.launch(
            java.ADMIN, arguments, folder, distribution.install(notices=self._notices), self._heap_mb // 2, log
        ).wait():
            raise ServerError(f"Neo4j's {arguments[1]} failed, and nothing was changed. {_last_words(log)}")

    def _launch(self) -> tuple[psutil.Process, Address]:
        jars = distribution.install(notices=self._notices)
        self.require_room(TO_START)
        with self._notices.step("Starting Neo4j"):
            if not (self.home / "data/databases/system").exists():
                self._set_password(jars)
            for _ in range(START_TRIES):
                ports = home.choose_ports(self.home)
                home.configure(self.home, jars, ports, self._page_cache_mb)
                home.add_browser(self.home, jars, self._browser_files())
                arguments = [f"--home-dir={self.home}", f"--config-dir={self.home / 'conf'}", "--console-mode"]
                process = java.launch(java.SERVER, arguments, self.home, jars, self._heap_mb, self.log)
                if self._came_up(process, ports):
                    address = Address(process.pid, ports)
                    self._notices.note(Advised("", f"Neo4j runs at {address.uri} until `moneytrail db stop`."))
                    return process, address
                if home.are_free(ports):  # otherwise one was taken since we chose it
                    break
        raise ServerError(f"Neo4j did not start. {_last_words(self.log)}")

    def _set_password(self, jars: Path) -> None:
        home.configure(self.home, jars, home.Ports(0, 0), self._page_cache_mb)
        with tempfile.TemporaryDirectory(dir=self.home) as private:  # anyone can read a command line
            (secret := Path(private, "arguments")).write_text(f"--\n{self.password}\n")
            self._admin(self.home, ["dbms", "set-initial-password", f"@{secret}"])

    def _came_up(self, process: psutil.Process, ports: home.Ports) -> bool:
        """Neo4j opens its ports once its databases have started, and closes them first when it stops."""
        deadline = time.monotonic() + START_PATIENCE
        while java.is_alive(process) and time.monotonic() < deadline:
            if java.listens_on(process, ports):
                return True
            time.sleep(0.1)
        return False

    @property
    def _heap_mb(self) -> int:
        return int(self.memory_gb * 1024 * HEAP_SHARE)

    @property
    def _page_cache_mb(self) -> int:
        return int(self.memory_gb * 1024) - self._heap_mb


def _last_words(log: Path) -> str:
    """The line of a Java log that most likely names the cause."""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line[:1].strip()]
    lines = [line for line in lines if "--verbose" not in line]
    causes = [line for line in lines if line.startswith(("Caused by", "Failed to")) or "error" in line.lower()]
    return f"{(causes or lines or ['It gave no reason.'])[-1][:500]} (more in {log})"
