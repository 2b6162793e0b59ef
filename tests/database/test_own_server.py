"""`--uri`: servers that the workspace does not run."""

import socket
import threading

import pytest

from moneytrail import MoneytrailError, Workspace
from moneytrail.database import setup
from moneytrail.database.server import home
from moneytrail.database.server.local import LocalServer


@pytest.fixture
def second_server(tmp_path, monkeypatch):
    """Start, or start again, a server with one more line in its neo4j.conf. Gives its address."""
    server, configure = LocalServer(tmp_path / "second"), home.configure

    def start(setting):
        def with_setting(folder, *arguments, **options):
            configure(folder, *arguments, **options)
            with (folder / "conf/neo4j.conf").open("a") as conf:
                conf.write(f"\n{setting}\n")

        monkeypatch.setattr(home, "configure", with_setting)
        server.stop()
        uri = server.start().uri
        monkeypatch.setenv("NEO4J_PASSWORD", server.password)
        return uri

    yield start
    server.stop()


def test_a_server_without_gds_or_the_right_to_write_says_which(second_server, tmp_path):
    with pytest.raises(MoneytrailError, match="no usable Graph Data Science plugin"):
        Workspace(tmp_path / "workspace", uri=second_server("dbms.security.procedures.allowlist=nothing.*"))
    with pytest.raises(MoneytrailError, match=r"lacks a right.*read"):
        Workspace(tmp_path / "workspace", uri=second_server("server.databases.read_only=neo4j"))
    assert not (tmp_path / "workspace").exists()


@pytest.mark.parametrize(("limit", "product"), [("OLDEST_NEO4J", "Neo4j 5.26"), ("OLDEST_GDS", "GDS 2.13")])
def test_an_old_version_is_named(empty_uri, tmp_path, monkeypatch, limit, product):
    monkeypatch.setattr(setup, limit, (9, 1))
    with pytest.raises(MoneytrailError, match=rf"runs {product}.* needs 9\.1"):
        Workspace(tmp_path, uri=empty_uri)


def test_a_wrong_password_is_named(empty_uri, tmp_path, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "a wrong one")
    with pytest.raises(MoneytrailError, match="NEO4J_PASSWORD"):
        Workspace(tmp_path, uri=empty_uri)


def test_an_address_where_nothing_answers_is_not_remembered(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(MoneytrailError, match="does not answer"):
            Workspace(tmp_path, uri=f"bolt://127.0.0.1:{reserved.getsockname()[1]}")
    assert Workspace(tmp_path).settings.uri is None


def test_the_address_is_remembered_and_the_password_is_not(workspace, empty_uri, shared_server):
    assert Workspace(workspace.folder).settings.uri == empty_uri
    assert shared_server.password not in (workspace.folder / "moneytrail.toml").read_text()


def test_a_database_with_other_data_is_refused_and_left_alone(db, empty_uri, tmp_path):
    db.query("MATCH (w:Workspace) DELETE w CREATE (:Movie)", write=True)
    with pytest.raises(MoneytrailError, match="holds other data"):
        Workspace(tmp_path / "other", uri=empty_uri)
    assert db.query("MATCH (n) RETURN labels(n) AS labels").labels.tolist() == [["Movie"]]


def test_a_later_format_is_refused(db, empty_uri, tmp_path):
    db.query("MATCH (w:Workspace) SET w.format = w.format + 1", write=True)
    with pytest.raises(MoneytrailError, match="Upgrade moneytrail"):
        Workspace(tmp_path / "other", uri=empty_uri)


def test_two_folders_on_one_server_take_turns(workspace, empty_uri, tmp_path):
    entered = threading.Event()

    def second():
        with Workspace(tmp_path / "second", uri=empty_uri) as other, other.session.exclusive():
            entered.set()

    with workspace.session.exclusive():
        (thread := threading.Thread(target=second)).start()
        assert not entered.wait(1)
    thread.join(60)
    assert entered.is_set()
