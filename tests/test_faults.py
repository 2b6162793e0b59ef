"""Whenever a command is cut short, nothing acknowledged is lost, and repeating it gives the undisturbed result."""

import os
import random
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import psutil
import pytest
from ledgers import empty, random_ledger, results

from moneytrail import MoneytrailError, Workspace
from moneytrail.database.server import java
from moneytrail.runtime.threads import in_background

MOMENTS = 6


class Line(ThreadingTCPServer):
    """A relay to the server that fails at a chosen request: before passing it on, or before its answer."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.port = port
        self.fail_at(None)

    def fail_at(self, request, after_sending=False, fault=lambda: None):
        self.requests, self.moment, self.after_sending, self.fault, self.down = 0, request, after_sending, fault, False


class _Relay(BaseRequestHandler):
    def handle(self):
        line, client = self.server, self.request
        with suppress(OSError), socket.create_connection(("127.0.0.1", line.port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not line.down:
                for source in select.select([client, server], [], [], 0.05)[0]:
                    if not (data := source.recv(1 << 20)):
                        return
                    line.requests += source is client
                    fails = source is client and line.requests == line.moment
                    if not fails or line.after_sending:
                        (server if source is client else client).sendall(data)
                    if fails:
                        line.down = True
                        line.fault()
                        return


@pytest.fixture
def ledger(tmp_path):
    """Ordinary traffic, and a large sum that goes round in a circle."""
    rows = random_ledger(weeks=3, accounts=80, rows_a_week=120)
    for hop in range(5):
        rows.loc[len(rows)] = [f"R{hop}", f"R{(hop + 1) % 5}", rows.timestamp[100 + 4 * hop], 90_000 - 300 * hop]
    rows.to_csv(tmp_path / "ledger.csv", index=False)
    return tmp_path / "ledger.csv"


@pytest.fixture
def line(shared_server, empty_uri, monkeypatch):
    monkeypatch.setattr("moneytrail.reports.overview.write_report", lambda *_: None)
    with Line(shared_server.start().ports.bolt) as line:
        threading.Thread(target=line.serve_forever, args=[0.05], daemon=True).start()
        yield line
        line.shutdown()


def through(line, folder):
    return Workspace(folder, uri=f"bolt://127.0.0.1:{line.server_address[1]}")


def everything(workspace):
    alerts = workspace.alerts()[["id", "rank", "score", "accounts", "transfers", "reason"]]
    return results(workspace) | {"alerts": alerts.to_dict("records")}


def is_whole_or_refused(workspace, expected):
    try:
        return len(workspace.communities()) == len(expected["communities"])
    except MoneytrailError as error:
        return "moneytrail run" in str(error)


def test_a_run_survives_a_dropped_connection_or_a_killed_server_at_many_moments(line, ledger, shared_server, tmp_path):
    def kill_server():
        java.end(server := psutil.Process(shared_server.address().pid), patience=0)
        assert not java.is_alive(server)

    with through(line, tmp_path / "workspace") as workspace:
        line.fail_at(None)
        workspace.run(ledger)
        stride, expected, dice = line.requests // (MOMENTS + 1), everything(workspace), random.Random(0)
        assert expected["alerts"]
        for moment in range(MOMENTS):
            empty(workspace)
            fatal = moment == MOMENTS // 2
            line.fail_at(
                moment * stride + dice.randint(1, stride), dice.random() < 0.5, kill_server if fatal else lambda: None
            )
            with pytest.raises(MoneytrailError, match="repeat the command"):
                workspace.run(ledger)
            while fatal and shared_server.address():
                time.sleep(0.05)
            shared_server.start()
            line.fail_at(None)
            workspace.close()
            assert is_whole_or_refused(workspace, expected)
            workspace.run(ledger)
            assert everything(workspace) == expected


def test_a_decision_is_whole_or_absent_at_every_moment(line, ledger, tmp_path):
    with through(line, tmp_path / "workspace") as workspace:
        workspace.run(ledger)
        alert = workspace.alerts().id[0]
        line.fail_at(None)
        workspace.decide(alert, "inconclusive", "undisturbed")
        for moment in range(1, line.requests + 1):
            verdict, acknowledged = ("suspicious", "dismissed")[moment % 2], False
            line.fail_at(moment, after_sending=True)
            with suppress(MoneytrailError):
                acknowledged = len(workspace.decide(alert, verdict, f"moment {moment}"))
            line.fail_at(None)
            workspace.close()
            latest = workspace.query("MATCH (d:Decision) RETURN d ORDER BY d.at DESC LIMIT 1").d[0]
            status = workspace.query("MATCH (a:Alert {id: $id}) RETURN a.status AS status", {"id": alert}).status[0]
            assert status == latest["verdict"]
            assert latest["note"] == f"moment {moment}" or not acknowledged
        assert workspace.verify_audit().problems[0] == []


@pytest.mark.parametrize(
    ("sent", "label"), [(signal.SIGKILL, "Import"), (signal.SIGKILL, "Window"), (signal.SIGINT, "Run")]
)
def test_a_run_survives_being_killed_or_interrupted(workspace, ledger, monkeypatch, sent, label):
    monkeypatch.setattr("moneytrail.reports.overview.write_report", lambda *_: None)
    workspace.run(ledger)
    expected = everything(workspace)
    empty(workspace)

    command = [sys.executable, "-m", "moneytrail", "run", ledger, "--workspace", workspace.folder]
    process = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    )
    while not len(workspace.query(f"MATCH (n:{label}) RETURN n LIMIT 1")):
        assert process.poll() is None
        time.sleep(0.01)
    os.kill(process.pid, sent)
    said = process.communicate(timeout=120)[1]
    if sent == signal.SIGINT:
        assert process.returncode == 130
        assert "Interrupted" in said
        assert "Traceback" not in said
    assert is_whole_or_refused(workspace, expected)
    workspace.run(ledger)
    assert everything(workspace) == expected


@pytest.mark.parametrize("cause", [KeyboardInterrupt, MoneytrailError])
def test_closing_under_a_query_in_the_background_does_not_hide_the_cause(workspace, monkeypatch, cause):
    sending, closed = threading.Event(), threading.Event()

    def stalled(_, data):
        monkeypatch.setattr(socket.socket, "sendall", send)
        with memoryview(data):  # as the real one does
            sending.set()
            closed.wait(60)
        raise OSError

    db, send = workspace.db, socket.socket.sendall
    monkeypatch.setattr(socket.socket, "sendall", stalled)
    query = in_background(lambda: db.query("RETURN 1"))
    sending.wait(60)
    try:
        with pytest.raises(cause), workspace:
            raise cause("why it stopped")
    finally:
        closed.set()
    assert query.exception(60)


def test_a_load_survives_being_killed_between_its_batches(workspace, tmp_path):
    rows = random_ledger(weeks=20, accounts=2_000, rows_a_week=2_500)
    rows.to_csv(file := tmp_path / "ledger.csv", index=False)
    process = subprocess.Popen([sys.executable, "-m", "moneytrail", "load", file, "--workspace", workspace.folder])
    while not workspace.query("RETURN COUNT { ()-[:TRANSFER]->() } AS written").written[0]:
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    with pytest.raises(MoneytrailError, match="unfinished"):
        workspace.run()
    [outcome] = workspace.load(file).to_dict("records")
    assert 0 < outcome["already_there"] == len(rows) - outcome["written"] < len(rows)
    assert float(outcome["totals"][0]["database_total"]) == round(rows.amount.sum(), 2)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_disk_that_fills_up_loses_nothing_and_the_same_command_finishes(
    empty_uri, shared_server, ledger, monkeypatch
):
    later = random_ledger(seed=1, rows_a_week=1_000)
    with Workspace(shared_server.home.parent) as workspace:
        first = workspace.load(ledger).written[0]
        with monkeypatch.context() as patch:
            usage = shutil.disk_usage(ledger)
            patch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1_000_000))
            with pytest.raises(MoneytrailError, match="too full"):
                workspace.load(later)
            assert workspace.status().transfers[0] == first

        # Now it fills unseen, in the middle of a transaction's log.
        log = max(shared_server.home.glob("data/databases/neo4j/neostore.transaction.db.*"), key=os.path.getmtime)
        server, unlimited = psutil.Process(shared_server.address().pid), psutil.RLIM_INFINITY
        server.rlimit(psutil.RLIMIT_FSIZE, (log.stat().st_size + 300_000, unlimited))
        try:
            with pytest.raises(MoneytrailError, match=r"Make room, and repeat the command|does not answer"):
                workspace.load(later)
        finally:
            with suppress(psutil.Error):
                server.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
        workspace.stop()
        workspace.load(later)
        assert workspace.status().transfers[0] == first + len(later)
