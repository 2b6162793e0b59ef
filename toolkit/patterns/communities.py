"""Analysing a ledger window by window, and only the windows that have changed."""

import hashlib
from importlib.metadata import version
from threading import Lock

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.ledger.arrays import read_account_property
from moneytrail.patterns.autoencoders.scoring import Scorer
from moneytrail.patterns.cluster import Cluster
from moneytrail.patterns.examine import examine
from moneytrail.patterns.store import Window, store_window
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.progress import step
from moneytrail.runtime.threads import for_each
from moneytrail.settings import Settings
from moneytrail.windows.calendar import spans
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import drop_leftovers, threads_for


def analyse(db: Database, ledger: Ledger, settings: Settings, scorer: Scorer, cluster: Cluster | None = None) -> int:
    """Bring the Window and Community nodes, and each account's latest results, in line with the ledger.

    Gives the number of windows that had to be analysed.
    """
    ids = ledger.accounts.id.to_numpy(object)
    with step("Cutting the ledger into windows"):
        windows = _windows(ledger, settings, scorer.version)
        latest = np.full(len(ids), -1)
        for number, window in enumerate(windows):
            latest[window.graph.nodes] = number
        due = _clear_outdated(db, ledger, windows, latest)

    scoring = Lock()

    def analyse_window(number: int) -> None:
        window = windows[number]
        found = cluster.examine(window.graph) if cluster else examine(db, window.graph)
        with scoring:
            scores = scorer.score(found.communities.shapes)
        nodes = window.graph.nodes
        to_describe = np.where(latest[nodes] == number, ledger.account_key[nodes], -1)
        store_window(db, window, ids[nodes], to_describe, found, scores)

    drop_leftovers(db)
    threads = cluster.threads if cluster else threads_for(db, [windows[number].graph for number in due])
    for_each("Finding and scoring communities", analyse_window, due, threads)
    return len(due)


def _windows(ledger: Ledger, settings: Settings, models: str) -> list[Window]:
    # Accounts count by their ids, because their numbers shift when others arrive.
    identity = pd.util.hash_array(ledger.accounts.id.to_numpy(object), categorize=False)
    windows = []
    for span in spans(ledger.at, settings.window, settings.timezone):
        transfers = ledger.between(span.start, span.end)
        graph = Graph.of_accounts(transfers)
        digest = hashlib.sha256(f"{version('moneytrail')} {models} {span} {len(transfers)}".encode())
        for array in (identity[graph.nodes], graph.source, graph.target, graph.weight):
            digest.update(array.tobytes())
        windows.append(Window(span, graph, len(transfers), digest.hexdigest()))
    return windows


def _clear_outdated(db: Database, ledger: Ledger, windows: list[Window], latest: Ints) -> list[int]:
    """Remove the results that no longer hold, and give the numbers of the windows to analyse."""
    stored = {row["id"]: row["fingerprint"] for row in db.read("patterns/windows")}
    shown = read_account_property(db, ledger, "window").to_numpy() if stored else np.full(len(latest), None)
    wanted = np.array([*(window.id for window in windows), None], object)[latest]
    # An account falls back to an earlier window when its later transfers are taken away.
    misplaced = (shown != wanted) & ~(pd.isna(shown) & (latest < 0))
    changed = {number for number, window in enumerate(windows) if stored.get(window.id) != window.fingerprint}
    due = changed | set(np.unique(latest[misplaced]).tolist()) - {-1}

    db.auto("patterns/clear_accounts", ids=ledger.accounts.id[misplaced & (latest < 0)].tolist())
    kept = {window.id for number, window in enumerate(windows) if number not in due}
    if outdated := sorted(stored.keys() - kept):
        db.write("patterns/retire_windows", ids=outdated)
        db.auto("patterns/delete_windows", ids=outdated)
    return sorted(due)
