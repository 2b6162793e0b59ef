import operator
import os
import shutil
import signal
import subprocess
import time

import dask
import psutil
import pytest
from distributed import Client, LocalCluster
from ledgers import empty, results

from moneytrail.database.server import java
from moneytrail.errors import ServerError
from moneytrail.patterns import communities
from moneytrail.runtime.cluster import Cluster
from moneytrail.runtime.summaries import FOLDER
from moneytrail.simulation import simulate


def with_tls(folder):
    """One throw-away certificate that every end shows and trusts."""
    key, certificate = str(folder / "key.pem"), str(folder / "certificate.pem")
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=cluster"]
    subprocess.run(["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    files = {"ca-file": certificate}
    for end in ("client", "scheduler", "worker"):
        files |= {f"{end}.key": key, f"{end}.cert": certificate}
    return dask.config.set({f"distributed.comm.tls.{name}": file for name, file in files.items()})


def servers_of(worker):
    return [child for child in psutil.Process(worker).children() if java.SERVER in child.cmdline()]


def test_a_cluster_that_loses_a_worker_gives_what_one_machine_gives(workspace, monkeypatch, tmp_path):
    monkeypatch.setattr("moneytrail.reports.overview.write_report", lambda *_: None)
    bank = simulate(3, customers=60, months=4, schemes=("money mule", "structuring", "scam victim"))
    given = {"accounts": bank.customers, "watchlist": bank.watchlist, "window": "month"}

    def run(**options):
        workspace.run(bank.transfers, **given, **options)
        return results(workspace), workspace.alerts()[["id", "score", "reason"]].to_numpy().tolist()

    alone = run()
    assert alone[1]
    empty(workspace)
    shutil.rmtree(workspace.folder / FOLDER)

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        with_tls(tmp_path),
        LocalCluster(protocol="tls://", **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        workers = list(client.run(os.getpid).values())
        store, servers = communities.store_window, []

        def store_after_a_kill(*arguments):
            if not servers:
                servers.extend(server for worker in workers for server in servers_of(worker))
                os.kill(servers[0].ppid(), signal.SIGKILL)
            store(*arguments)

        monkeypatch.setattr(communities, "store_window", store_after_a_kill)
        monkeypatch.setattr(communities, "examine", None)  # the main machine must not do the work
        monkeypatch.setattr("moneytrail.queue.search.detect", None)
        monkeypatch.setattr("moneytrail.shifts.study.centralities", None)
        assert run(scheduler=cluster.scheduler_address) == alone

    assert servers
    deadline = time.monotonic() + 120
    while any(map(java.is_alive, servers)):
        assert time.monotonic() < deadline, "a worker's server outlived it"
        time.sleep(0.2)


def test_a_cluster_without_tls_is_not_private_and_its_workers_get_answers_or_the_error():
    options = {"n_workers": 1, "processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Cluster(cluster.scheduler_address) as ours:
        assert not ours.is_private
        assert ours.call(operator.call, ours.answering(sorted), ["b", "a"]) == ["a", "b"]
        with pytest.raises(ServerError, match="not supported between"):
            ours.call(operator.call, ours.answering(sorted), ["b", 1])
