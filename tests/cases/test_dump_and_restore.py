"""A dump stops the shared server, so conftest.py runs this file early."""

import subprocess
import sys
import time
from zipfile import ZipFile

import pytest
from casework_fixtures import HOSTILE, RING, fill

from moneytrail import Workspace
from moneytrail.database.server.backup import RESTORING
from moneytrail.errors import MoneytrailError


def kill_when(appears, *arguments):
    """Run a command, and kill it as soon as a file appears."""
    command = subprocess.Popen([sys.executable, "-m", "moneytrail", *map(str, arguments)])
    while not appears.exists():
        assert command.poll() is None
        time.sleep(0.02)
    command.kill()
    command.wait()


def test_a_whole_workspace_is_carried_though_commands_are_killed(empty_uri, shared_server, local_workspace, tmp_path):
    file, copy = tmp_path / "all.dump", local_workspace
    with Workspace(shared_server.home.parent, period="week") as original:
        (original.folder / "audit-receipts.txt").unlink(missing_ok=True)  # a kept server's folder may have old ones
        fill(original).decide(RING, "suspicious", HOSTILE)
        original.open_case(RING)
        (original.folder / "models").mkdir(exist_ok=True)
        (original.folder / "models/own.json").write_text("{}")
        (original.folder / ".env").write_text(shared_server.password)
        log = original.audit(evidence=True)

        kill_when(shared_server.home / "draft/conf/neo4j.conf", "db", "dump", file, "--workspace", original.folder)
        assert not list(tmp_path.glob("*all.dump"))
        original.dump(file)
        with pytest.raises(MoneytrailError, match="never overwrites"):
            original.dump(file)
        with pytest.raises(MoneytrailError, match="never overwrites"):
            original.restore(file)
    with ZipFile(file) as archive:
        assert not any(shared_server.password.encode() in archive.read(name) for name in archive.namelist())

    kill_when(copy.folder / RESTORING / "neo4j/logs/admin.log", "db", "restore", file, "--workspace", copy.folder)
    with pytest.raises(MoneytrailError, match="has not finished"):
        copy.start()
    copy.restore(file)
    assert copy.audit(evidence=True).equals(log)
    assert copy.verify_audit().intact[0]
    assert copy.find("muller").id.tolist() == ["a", "a2"]
    assert copy.settings.period == "week"
    assert (copy.folder / "models/own.json").read_text() == "{}"
    assert copy.server.password != shared_server.password
