"""A throw-away server that ends with the process that asked for it, even if that process is killed."""

import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from threading import Lock

from moneytrail.database.connection import Database
from moneytrail.database.server.home import USER
from moneytrail.database.server.java import DETACHED
from moneytrail.database.server.local import LocalServer

_starting = Lock()


def scratch_database() -> Database:
    """This process's empty database. Its server is started on first use, and again if it has died."""
    with _starting:
        server, _ = _watched_server()
        return _connection(server.start().uri, server.password)


def scratch_memory_gb() -> float:
    """What that server may take."""
    with _starting:
        return _watched_server()[0].memory_gb


@cache
def _watched_server() -> tuple[LocalServer, subprocess.Popen[bytes]]:
    folder = tempfile.mkdtemp(prefix="moneytrail-server-")
    # The watcher's input closes when this process ends, however it ends.
    watcher = subprocess.Popen([sys.executable, "-m", __name__, folder], stdin=subprocess.PIPE, **DETACHED)
    return LocalServer(Path(folder)), watcher


@cache
def _connection(uri: str, password: str) -> Database:
    return Database(uri, USER, password)


if __name__ == "__main__":
    sys.stdin.read()
    LocalServer(Path(sys.argv[1])).stop()
    shutil.rmtree(sys.argv[1], ignore_errors=True)
