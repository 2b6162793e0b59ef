"""One real Neo4j with GDS serves all tests. No test touches a server that it did not start."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from moneytrail import Workspace
from moneytrail.cli import main
from moneytrail.database import Database
from moneytrail.database.server.local import LocalServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Short-lived servers gain nothing from optimising their code, or from verifying it at each start.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
# The one is the slowest, and would end alone. The other stops the shared server, which then has no query plans to lose.
FIRST = ("test_cluster.py", "test_dump_and_restore.py")


@pytest.fixture(scope="session", autouse=True)
def _own_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_") or name == "MONEYTRAIL_WORKSPACE"]:
            patch.delenv(name)
        patch.setenv("MONEYTRAIL_MEMORY_GB", "3")
        patch.setenv("JAVA_TOOL_OPTIONS", QUICK_JAVA)
        yield


def pytest_addoption(parser):
    parser.addoption("--keep-server", metavar="NAME", help="reuse, and leave running, the server in build/servers/NAME")


def pytest_collection_modifyitems(items):
    """Tests that share a workspace go to one process."""
    for item in items:
        together = item.path.parent if item.path.parent.name == "migrations" else item.path
        item.add_marker(pytest.mark.xdist_group(together.name))
    items.sort(key=lambda item: item.path.name not in FIRST)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, pytestconfig):
    kept = pytestconfig.getoption("--keep-server")
    folder = pytestconfig.rootpath / "build/servers" / Path(kept).name if kept else tmp_path_factory.mktemp("shared")
    server = LocalServer(folder / "neo4j")
    try:
        server.start()
        yield server
    finally:
        if not kept:
            server.stop()


@pytest.fixture
def empty_uri(shared_server, monkeypatch):
    """The shared server's address, with no node in its database and its password in the environment."""
    uri = shared_server.start().uri
    admin = Database(uri, "neo4j", shared_server.password)
    admin.query("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS", write=True)
    admin.close()
    monkeypatch.setenv("NEO4J_PASSWORD", shared_server.password)
    return uri


@pytest.fixture
def workspace(empty_uri, tmp_path):
    """A new workspace on the shared server."""
    with Workspace(tmp_path / "workspace", uri=empty_uri) as workspace:
        yield workspace


@pytest.fixture
def db(workspace):
    return workspace.db


@pytest.fixture
def local_workspace(tmp_path):
    """A new workspace with a local server of its own. Each start of it costs seconds."""
    workspace = Workspace(tmp_path / "local")
    yield workspace
    workspace.stop()


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli(workspace, "status", "--format", "json")`."""

    def run(workspace, *arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments), "--workspace", str(workspace.folder)])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
