"""Analysing a ledger window by window, and only the windows that have changed.

Readers keep the last whole run until the next ends. A changed window is written as a NextWindow, and a community counts
only while a current window has its fingerprint. The run's last transaction swaps the windows, and the OldWindows that
this leaves are deleted afterwards, with their communities.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.database import Database
from moneytrail.database.connection import Runner
from moneytrail.ledger import Ledger
from moneytrail.ledger.arrays import read_account_property
from moneytrail.patterns.account_copies import Copies
from moneytrail.patterns.autoencoders.scoring import Scorer
from moneytrail.patterns.cluster import Cluster
from moneytrail.patterns.examine import Examination, examine
from moneytrail.patterns.listing import memberships
from moneytrail.patterns.records import Flows, Membership, Window
from moneytrail.patterns.store import Draft, community_ids, store_window
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.threads import for_each
from moneytrail.settings import Settings
from moneytrail.windows.calendar import spans
from moneytrail.windows.graph import Graph, between_accounts
from moneytrail.windows.projection import drop_leftovers, project_window, threads_for

ACCOUNTS_IN_THE_SWITCH = 50_000  # about as many as one transaction bears


@dataclass
class Staged:
    """A run's windows and communities, written but not yet seen."""

    windows: list[Window]  # kept and new, of both kinds of flows
    analysed: int  # the windows of all flows that were not stored before
    _keys: "pd.Series[int]"  # the accounts' stored nodes, by id
    _copies: list[Copies]  # still to be written
    _in_no_window: list[str]  # the accounts whose copies are still to be taken off

    def communities_of(self, db: Database, start: datetime, end: datetime, accounts: Iterable[str]) -> list[Membership]:
        """The accounts' communities in the windows that meet the time from `start` to `end`, both included.

        It reads every community of those windows, so ask for many accounts at once.
        """
        return memberships(db, [one for one in self.windows if one.start <= end and start < one.end], accounts)

    def publish(self, run: Runner, alerted: Sequence[Membership] = ()) -> None:
        """In the run's last transaction: make these the current windows, and give the first accounts their copies.

        `alerted` become MEMBER_OF links. The caller has removed those of the last run's alerts.
        """
        behind = [copies.fingerprint for copies in self._copies]
        run("patterns/switch_windows", current=[window.fingerprint for window in self.windows], behind=behind)
        # Writing a copy takes away the account's links, so an alerted account's cannot wait.
        urgent = self._keys[[account for membership in alerted for account in membership.accounts]].to_numpy()
        room, later = ACCOUNTS_IN_THE_SWITCH, []
        for copies in reversed(self._copies):
            now = np.isin(copies.keys, urgent) | (np.arange(len(copies)) < room)
            copies.take(now).write(run)
            later.append(copies.take(~now))
            room -= int(now.sum())
        self._copies = later
        links = [
            {"id": one.community, "fingerprint": one.window.fingerprint, "accounts": [*one.accounts]} for one in alerted
        ]
        run("patterns/link_alerted", communities=links)

    def finish(self, db: Database, notices: Notices = SILENT) -> None:
        """After that transaction: the other accounts' copies, and deleting what no reader sees any more."""
        db.auto("patterns/clear_accounts", ids=self._in_no_window)
        with notices.step("Giving accounts their latest results", sum(map(len, self._copies))) as advance:
            for copies in self._copies:
                copies.write(db.write)
                db.write("patterns/mark_copied", fingerprint=copies.fingerprint)
                advance(len(copies))
        with notices.step("Deleting replaced communities"):
            db.auto("patterns/delete_windows", keep=[])


def is_finished(db: Database) -> bool:
    """False where a killed run left work. The next run must then be made, even if nothing has changed."""
    return all(row["current"] and row["copied"] for row in db.read("patterns/stored_windows"))


def stage(
    db: Database,
    ledger: Ledger,
    settings: Settings,
    scorer: Scorer,
    notices: Notices = SILENT,
    cluster: Cluster | None = None,
) -> Staged:
    """Analyse and write the windows that have changed. What a killed run wrote whole is used."""
    ids = ledger.accounts.id.to_numpy(object)
    with notices.step("Cutting the ledger into windows"):
        drafts = list(_drafts(ledger, settings, scorer.version))
        db.auto("patterns/delete_windows", keep=[draft.fingerprint for draft in drafts])
        stored = db.read("patterns/stored_windows")
        latest = _latest_windows(ledger, drafts)
        misplaced = _misplaced(db, ledger, drafts, latest)
    whole = {row["window"]["fingerprint"] for row in stored}
    copied = {row["window"]["fingerprint"] for row in stored if row["copied"]}
    # An account falls back to an earlier window when its later transfers are taken away.
    fallen_back = set(np.unique(latest[misplaced]).tolist())
    due = [number for number, draft in enumerate(drafts) if draft.fingerprint not in copied or number in fallen_back]
    has_readers = any(row["current"] for row in stored)
    scoring = Lock()

    def analyse_window(number: int) -> Copies | None:
        draft = drafts[number]
        found = _examine(db, draft, cluster)
        if draft.fingerprint not in whole:
            with scoring:
                scores = scorer.score(found.communities.shapes) if found else []
            store_window(db, draft, ids, found, scores)
        if found and (is_latest := latest[found.graph.nodes] == number).any():
            copies = _copies(draft, ids, found, np.flatnonzero(is_latest))
            if has_readers:
                return copies
            copies.write(db.write)
        db.write("patterns/mark_copied", fingerprint=draft.fingerprint)
        return None

    drop_leftovers(db)
    threads = cluster.threads if cluster else threads_for(db, (drafts[number].transfers for number in due))
    waiting = for_each("Finding and scoring communities", analyse_window, due, threads, notices)
    wanted = {draft.fingerprint for draft in drafts}
    return Staged(
        [
            Window.of(row["window"])
            for row in db.read("patterns/stored_windows")
            if row["window"]["fingerprint"] in wanted
        ],
        sum(draft.flows is Flows.ALL and draft.fingerprint not in whole for draft in drafts),
        pd.Series(ledger.account_key, ledger.accounts.id),
        [copies for copies in waiting if copies],
        ids[misplaced & (latest < 0)].tolist(),
    )


def analyse(db: Database, ledger: Ledger, settings: Settings, scorer: Scorer, cluster: Cluster | None = None) -> int:
    staged = stage(db, ledger, settings, scorer, SILENT, cluster)
    with db.transaction() as run:
        staged.publish(run)
    staged.finish(db)
    return staged.analysed


def _drafts(ledger: Ledger, settings: Settings, models: str) -> Iterator[Draft]:
    # Accounts count by their ids, because their numbers shift when others arrive.
    identity = pd.util.hash_array(ledger.accounts.id.to_numpy(object), categorize=False)
    identity[ledger.accounts.pseudo] = 0
    for span in spans(ledger.at, settings.window, settings.timezone):
        flows, transfers = Flows.ALL, ledger.between(span.start, span.end)
        digest = hashlib.sha256(f"{version('moneytrail')} {models} {flows} {span}".encode())
        for array in (identity[transfers.sender], identity[transfers.receiver], transfers.value):
            digest.update(np.ascontiguousarray(array).data)
        yield Draft(flows, span, transfers, digest.hexdigest()[:16])


def _latest_windows(ledger: Ledger, drafts: Sequence[Draft]) -> Ints:
    """By account: the place of the last window of all flows in whose graph it is, or -1."""
    latest = np.full(len(ledger.accounts), -1)
    for number, draft in enumerate(drafts):
        if draft.flows is Flows.ALL:
            linking = between_accounts(draft.transfers)
            latest[draft.transfers.sender[linking]] = latest[draft.transfers.receiver[linking]] = number
    return latest


def _misplaced(db: Database, ledger: Ledger, drafts: Sequence[Draft], latest: Ints) -> NDArray[np.bool_]:
    """By account: whether the copy that it has is of another window than its latest."""
    shown = read_account_property(db, ledger, "window").to_numpy()
    wanted = np.array([*(draft.id for draft in drafts), None], object)[latest]
    return np.asarray((shown != wanted) & ~(pd.isna(shown) & (latest < 0)))


def _examine(db: Database, draft: Draft, cluster: Cluster | None) -> Examination | None:
    if not between_accounts(draft.transfers).any():
        return None
    if cluster:
        return cluster.examine(Graph.of_accounts(draft.transfers))
    with project_window(db, draft.span, draft.transfers, only_these=draft.flows is Flows.UNUSUAL) as projection:
        return examine(projection)


def _copies(draft: Draft, ids: NDArray[Any], found: Examination, nodes: Ints) -> Copies:
    accounts, community = found.graph.nodes, found.communities.by_node(len(found.graph))
    centralities = np.array([found.centralities.pagerank, found.centralities.hub, found.centralities.authority])
    names, keys = community_ids(draft, ids[accounts], found), draft.transfers.account_key[accounts]
    copies = Copies(draft.id, draft.fingerprint, names, keys, community, centralities)
    return copies.take(nodes[np.argsort(community[nodes], kind="stable")])
