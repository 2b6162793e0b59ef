"""The folder of a local server: its configuration, ports and password."""

import json
import re
import secrets
import socket
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple
from zipfile import ZipFile

from moneytrail.database.queries import query_text
from moneytrail.errors import ServerError
from moneytrail.runtime.files import replacing

USER = "neo4j"


class Ports(NamedTuple):
    bolt: int
    http: int


def configure(home: Path, distribution: Path, ports: Ports, page_cache_mb: int) -> None:
    for folder in ("conf", "import", "logs", "web"):
        (home / folder).mkdir(parents=True, exist_ok=True)
    plugins = as_property(distribution / "plugins")
    own = {"plugins": plugins, "page_cache_mb": page_cache_mb, "examples": example_parameters()}
    _fill("neo4j.conf", home / "conf/neo4j.conf", **ports._asdict(), **own)
    _fill("logs.xml", home / "conf/user-logs.xml", level="info")
    _fill("logs.xml", home / "conf/server-logs.xml", level="error")


def example_parameters() -> str:
    """What follows Browser's command `:param`, on one line."""
    return f"[{{alert, case_id, community, account, other}}] => {{ {_on_one_line('browser/setup/examples')} }}"


def as_property(path: Path) -> str:
    """The configuration is read as Java properties, where only an escape is safe for every letter."""
    return json.dumps(path.as_posix())[1:-1]


def add_browser(home: Path, distribution: Path, own_files: Mapping[str, bytes]) -> None:
    """Browser, with `own_files` in its folder `moneytrail`. It loads style.grass and guide.html there at sign-in."""
    [jar] = (distribution / "web").glob("*.jar")
    with ZipFile(jar) as source, ZipFile(home / "web/neo4j-browser.zip", "w") as served:
        for name in source.namelist():
            if name.startswith("browser/") and not name.startswith("browser/preview/"):
                content = source.read(name)
                served.writestr(name, _with_our_double_click(content) if name.startswith("browser/app-") else content)
        served.mkdir("browser/moneytrail")  # Neo4j makes only the folders that the archive lists
        for name, content in own_files.items():
            served.writestr(f"browser/moneytrail/{name}", content)


def _with_our_double_click(script: bytes) -> bytes:
    """Browser expands a node along its relationships, and has no setting for that. A community has its members in a
    list, because a relationship for each account and window would slow every run. So the query is exchanged.

    The names are those in the Browser that jars.lock pins. tests/browser/ double-clicks in it.
    """
    theirs = re.compile(rb"`MATCH \(a\) WHERE id\(a\) = \$\{e\}\\n.*?LIMIT \$\{n\}`")
    ours = Template(_on_one_line("browser/setup/neighbours")).substitute(node="${e}", drawn="[${t}]", most="${n}")
    return theirs.sub(lambda _: f"`{ours}`".encode(), script, count=1)


def _on_one_line(query: str) -> str:
    lines = (line.strip() for line in query_text(query).splitlines())
    return " ".join(line for line in lines if not line.startswith("//"))


def stored_ports(home: Path) -> Ports | None:
    with suppress(OSError, ValueError, TypeError):
        return Ports(**json.loads((home / "ports.json").read_text()))
    return None


def are_free(ports: Ports) -> bool:
    try:
        for port in ports:
            socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def choose_ports(home: Path) -> Ports:
    """The last ports where they are still free, so that links into Browser keep working; otherwise any free ones."""
    with ExitStack() as held:

        def take(wish: int) -> int:
            try:
                listener = socket.create_server(("127.0.0.1", wish))
            except OSError:
                listener = socket.create_server(("127.0.0.1", 0))
            return int(held.enter_context(listener).getsockname()[1])

        ports = Ports(*map(take, stored_ports(home) or (0, 0)))
    with replacing(home / "ports.json") as draft:
        draft.write_text(json.dumps(ports._asdict()))
    return ports


def password(home: Path) -> str:
    """The server's password, made on first use."""
    file, users = home / "password", home / "data/databases/system"
    if not file.exists():
        if users.exists():
            raise ServerError(f"{file} is missing. Put it back, or delete {users} to get a new one; the ledger stays.")
        with replacing(file) as draft:
            draft.write_text(secrets.token_urlsafe(24))
    return file.read_text().strip()


def _fill(template: str, target: Path, **values: object) -> None:
    text = files("moneytrail.database.server").joinpath(template).read_text("utf-8")
    target.write_text(Template(text).substitute(values), "utf-8")
