"""Listening for browsers: on this machine alone or, with TLS, on another address."""

import logging
import socket
import ssl
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from cheroot.ssl.builtin import BuiltinSSLAdapter
from cheroot.wsgi import Server

from moneytrail.desk.app import LOOPBACK, create_app
from moneytrail.desk.state import Desk
from moneytrail.errors import InputError, MoneytrailError, ServerError
from moneytrail.workspace import Workspace

USUAL_PORT, THREADS = 8474, 16
SEAL_EVERY = 15 * 60  # seconds
log = logging.getLogger("moneytrail.desk")


@dataclass(frozen=True)
class Listening:
    address: str = "127.0.0.1"
    port: int | None = None  # by default the usual one, or any that is free
    names: Sequence[str] = ()  # that colleagues type, where that is not the address
    certificate: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise InputError("--key needs its --certificate.")
        if not self.certificate and (self.address not in LOOPBACK or self.names):
            raise InputError("Beyond this machine the desk speaks only TLS. Give --certificate and --key.")
        if (self.address in ("", "0.0.0.0") or ":" in self.address) and not self.names:
            raise InputError("On that address, the desk must know what it is called. Give --name, as in desk.bank.lan.")

    @property
    def hosts(self) -> list[str]:
        return [name.lower() for name in self.names] or [self.address, *LOOPBACK * (self.address in LOOPBACK)]


@dataclass(frozen=True)
class Served:
    desk: Desk
    address: str
    thread: threading.Thread

    def link(self, once: bool = False) -> str:
        """It lets a lone user in. Where people have names, it leads to the form on which they sign in."""
        if self.desk.people.exist:
            return f"{self.address}/"
        return f"{self.address}/enter?{urlencode({'key': self.desk.door.single_key() if once else self.desk.door.key})}"


@contextmanager
def serving(workspace: Workspace, listening: Listening) -> Iterator[Served]:
    """The desk answers until the block ends."""
    tls, desk = _tls(listening), Desk(workspace)
    if workspace.session.has_database:
        workspace.start()  # an upgrade, if one is due, is best watched in the terminal
    app, port = create_app(desk, listening.hosts, bool(tls)), listening.port
    if port is None:
        port = USUAL_PORT if _is_free(listening.address, USUAL_PORT) else 0
    server = Server(
        (listening.address, port), app, THREADS, server_name="moneytrail", request_queue_size=128, timeout=30
    )
    server.ssl_adapter, server.max_request_header_size = tls, 2**16
    try:
        server.prepare()
    except OSError as error:
        raise ServerError(
            f"The desk cannot listen at {listening.address}, port {port} ({error}). Give another --port."
        ) from error
    ended, thread = threading.Event(), threading.Thread(target=server.serve, daemon=True)
    threading.Thread(target=_seal_regularly, args=(desk, ended), daemon=True).start()
    thread.start()
    try:
        yield Served(desk, f"{'https' if tls else 'http'}://{listening.hosts[0]}:{server.bind_addr[1]}", thread)
    finally:
        ended.set()
        server.stop()
        desk.close()
        if workspace.server is None or workspace.server.address():  # leaving must not start a server
            _seal(desk)


def _tls(listening: Listening) -> BuiltinSSLAdapter | None:
    if listening.certificate is None:
        return None
    try:
        return BuiltinSSLAdapter(str(listening.certificate), str(listening.key or listening.certificate))
    except (ssl.SSLError, OSError) as error:
        raise InputError(f"The certificate and key cannot be used: {error}. Both must be PEM files.") from error


def _is_free(address: str, port: int) -> bool:
    try:
        socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
    except OSError:
        return False
    return True


def _seal_regularly(desk: Desk, ended: threading.Event) -> None:
    _seal(desk)
    while not ended.wait(SEAL_EVERY):
        _seal(desk)


def _seal(desk: Desk) -> None:
    try:
        desk.seal()
    except (MoneytrailError, OSError) as error:
        log.warning("The journal waits for the next try to enter the audit log: %s", error)
