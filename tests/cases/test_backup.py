import json
from zipfile import ZipFile

import pytest

from moneytrail import Workspace
from moneytrail.database.server.backup import MANIFEST
from moneytrail.errors import MoneytrailError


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
