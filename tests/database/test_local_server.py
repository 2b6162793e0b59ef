import os
import socket
import stat
import subprocess
import sys
import time

import psutil
import pytest

from moneytrail import Workspace
from moneytrail.database import Database
from moneytrail.database.server import java
from moneytrail.database.setup import FORMAT
from moneytrail.errors import ServerError


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """A workspace in an awkward folder, whose server two commands started at once under a plain locale."""
    workspace = Workspace(tmp_path_factory.mktemp("local") / "Geldwäsche $HOME", memory_gb=2)
    command = [sys.executable, "-m", "moneytrail", "db", "start", "--workspace", workspace.folder]
    environment = os.environ | {"LC_ALL": "C", "NEO4J_URI": "bolt://127.0.0.1:1", "NEO4J_PASSWORD": "not ours"}
    try:
        both = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(2)]
        workspace.said = [process.communicate()[0] for process in both]
        workspace.query("CREATE (:Account {id: 'kept'})", write=True)
        yield workspace
    finally:
        workspace.stop()


def accounts(workspace):
    return workspace.query("MATCH (a:Account) RETURN a.id AS id").id.tolist()


def test_two_commands_at_once_share_one_server(started):
    assert started.said[0] == started.said[1]
    assert started.server.address().uri in started.said[0]
    assert started.query("MATCH (w:Workspace) RETURN w.format AS format").format.tolist() == [FORMAT]


def test_it_listens_on_loopback_only(started):
    address = started.server.address()
    listening = [link.laddr for link in psutil.Process(address.pid).net_connections() if link.status == "LISTEN"]
    assert {(ip.removeprefix("::ffff:"), port) for ip, port in listening} == {("127.0.0.1", p) for p in address.ports}


def test_only_its_owner_has_its_password(started):
    server = started.server
    assert stat.S_IMODE((server.home / "password").stat().st_mode) == 0o600
    assert stat.S_IMODE(started.folder.stat().st_mode) == 0o700
    assert server.password not in " ".join(psutil.Process(server.address().pid).cmdline())
    stranger = Database(server.address().uri, "neo4j", "neo4j")
    with pytest.raises(ServerError, match="did not accept"):
        stranger.query("RETURN 1")
    stranger.close()


def test_telemetry_is_off(started):
    names = ["dbms.usage_report.enabled", "client.allow_telemetry"]
    found = started.query("SHOW SETTINGS $names YIELD value", {"names": names})
    assert found.value.tolist() == ["false", "false"]


def test_failed_and_killed_imports_and_a_taken_port_lose_nothing(started, tmp_path):
    server, before = started.server, started.server.address()
    java.end(killed := psutil.Process(before.pid), patience=0)
    assert not java.is_alive(killed)
    assert started.server_status()["state"] == "stopped"

    (nodes := tmp_path / "nodes.csv").write_text(":ID,size:int\n1,not a number\n")
    with pytest.raises(ServerError, match="nothing was changed"):
        server.bulk_import([f"--nodes={nodes}"])

    nodes.write_text(":ID\n1\n")
    script = "import pathlib, sys; from moneytrail.database.server.local import LocalServer as S; "
    script += "S(pathlib.Path(sys.argv[1])).bulk_import(sys.argv[2:])"
    importing = subprocess.Popen([sys.executable, "-c", script, server.home, f"--nodes={nodes}"])
    while not (orphan := java.find(java.ADMIN, server.home / "draft")):
        assert importing.poll() is None
        time.sleep(0.05)
    importing.kill()
    importing.wait()

    with socket.create_server(("127.0.0.1", before.ports.bolt)):
        assert accounts(started) == ["kept"]
    assert server.address().ports.bolt != before.ports.bolt
    assert server.address().ports.http == before.ports.http
    assert not java.is_alive(orphan)
    assert not (server.home / "draft").exists()
