import os
import signal
import time

import psutil
from distributed import Client, LocalCluster
from ledgers import empty, random_ledger, results

from moneytrail.database.server import java
from moneytrail.patterns import communities


def servers_of(worker):
    return [child for child in psutil.Process(worker).children() if java.SERVER in child.cmdline()]


def test_a_cluster_that_loses_a_worker_gives_what_one_machine_gives(workspace, monkeypatch):
    monkeypatch.setattr("moneytrail.reports.overview.write_report", lambda *_: None)
    ledger = random_ledger(weeks=8, rows_a_week=120)
    workspace.run(ledger)
    alone = results(workspace)
    empty(workspace)

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        workers = list(client.run(os.getpid).values())
        store, victims, servers = communities.store_window, workers[:1], []

        def store_after_a_kill(*arguments):
            if victims:
                victim = victims.pop()
                servers.extend(server for worker in workers for server in servers_of(worker))
                os.kill(victim, signal.SIGKILL)
            store(*arguments)

        monkeypatch.setattr(communities, "store_window", store_after_a_kill)
        monkeypatch.setattr(communities, "examine", None)  # the main database must not do the work
        workspace.run(ledger, scheduler=cluster.scheduler_address)
    assert results(workspace) == alone

    assert len(servers) == 2
    deadline = time.monotonic() + 120
    while any(map(java.is_alive, servers)):
        assert time.monotonic() < deadline, "a worker's server outlived it"
        time.sleep(0.2)
