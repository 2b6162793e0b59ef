import json
import subprocess
import sys
import time
from zipfile import ZipFile

import pytest
from casework_fixtures import HOSTILE, RING, fill

from moneytrail import Workspace
from moneytrail.database.server.backup import MANIFEST, RESTORING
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


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"workspace/../../out.txt": "x"}, "no place in a workspace"),
        ({"workspace//out.txt": "x"}, "no place in a workspace"),
        ({"out.txt": "x"}, "no place in a workspace"),
        ({"workspace/neo4j/password": "x"}, "no place in a workspace"),
        ({"workspace/moneytrail.toml": 'uri = "bolt://localhost:1"'}, "another server"),
        ({MANIFEST: json.dumps({"format": 99})}, "Upgrade"),
        ({MANIFEST: "[]"}, "not a whole file"),
    ],
)
def test_a_file_that_is_no_dump_of_ours_restores_nothing(tmp_path, members, cause):
    file = tmp_path / "odd.dump"
    with ZipFile(file, "w") as archive:
        for name, content in ({MANIFEST: '{"format": 1}', "neo4j.dump": ""} | members).items():
            archive.writestr(name, content)
    with pytest.raises(MoneytrailError, match=cause):
        Workspace(tmp_path / "new").restore(file)
    assert {path.name for path in tmp_path.rglob("*")} <= {"odd.dump", "new", "workspace.lock"}


def test_a_cut_or_damaged_dump_is_refused(tmp_path):
    file = tmp_path / "odd.dump"
    with ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, '{"format": 1}')
        archive.writestr("neo4j.dump", "the database")
    whole = file.read_bytes()
    for content, cause in [(whole[:-30], "copied to its end"), (whole.replace(b"the data", b"not data"), "damaged")]:
        file.write_bytes(content)
        with pytest.raises(MoneytrailError, match=cause):
            Workspace(tmp_path / "new").restore(file)
    assert not Workspace(tmp_path / "new").session.exists


def test_someone_elses_server_is_not_dumped(workspace, tmp_path):
    with pytest.raises(MoneytrailError, match="neo4j-admin database dump"):
        workspace.dump(tmp_path / "all.dump")
