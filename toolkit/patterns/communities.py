"""Analysing a ledger window by window, and only the windows that have changed.

Readers keep the last whole run until the next ends. A changed window is written as a NextWindow, and a community counts
only while a current window has its fingerprint. The run's last transaction swaps the windows, and the OldWindows that
this leaves are deleted afterwards, with their communities.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.database import Database
from moneytrail.database.connection import Row, Runner
from moneytrail.ledger import Ledger
from moneytrail.ledger.reading import read_account_property
from moneytrail.patterns.account_copies import Copies
from moneytrail.patterns.autoencoders.scoring import Scorer
from moneytrail.patterns.examine import examine, examine_on
from moneytrail.patterns.records import Flows, Window
from moneytrail.patterns.rosters import Rosters
from moneytrail.patterns.store import Draft, Named, store_window
from moneytrail.patterns.unusual import UnusualFlows, unusual_flows
from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.runtime.cluster import Cluster
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.summaries import Summaries
from moneytrail.runtime.threads import for_each, side_by_side
from moneytrail.session import Session
from moneytrail.windows.calendar import Span, spans
from moneytrail.windows.graph import Graph, between_accounts
from moneytrail.windows.projection import Projection, drop_leftovers, project_graph, project_window, threads_for

ACCOUNTS_IN_THE_SWITCH = 10_000  # more are written in half the time in small transactions


@dataclass
class Staged:
    """A run's windows and communities, written but not yet seen."""

    windows: list[Window]  # kept and new, of both kinds of flows
    analysed: int  # the windows of all flows that were not stored before
    rosters: Rosters
    _keys: "pd.Series[int]"  # the accounts' stored nodes, by id
    _copies: list[Copies]  # still to be written
    _in_no_window: list[str]  # the accounts whose copies are still to be taken off

    def publish(self, run: Runner, alerted: pd.DataFrame, touched: Collection[str]) -> None:
        """In the run's last transaction: make these the current windows, with the accounts' copies if those are few.

        `alerted` has the `account`, `community` and `fingerprint` of each MEMBER_OF link that the alerts call for. The
        accounts whose alerts have changed are `touched`; the others have their links from an earlier run.
        """
        behind = [copies.fingerprint for copies in self._copies]
        run("patterns/switch_windows", current=[window.fingerprint for window in self.windows], behind=behind)
        nodes = self._keys.reindex(list(touched)).dropna().astype(np.int64)
        run("patterns/unlink_alerted", accounts=sorted(nodes.tolist()))
        if sum(map(len, self._copies)) <= ACCOUNTS_IN_THE_SWITCH:
            for copies in self._copies:
                for batch in copies.batches():
                    batch.write(run)
            self._copies = [copies.take(slice(0)) for copies in self._copies]
        links = alerted[["fingerprint", "community"]].assign(node=nodes.reindex(alerted.account).to_numpy()).dropna()
        for fingerprint, own in links.astype({"node": np.int64}).drop_duplicates().groupby("fingerprint"):
            members = defaultdict(list)
            for community, node in zip(own.community.tolist(), own.node.tolist(), strict=True):
                members[community].append(node)
            run("patterns/link_alerted", fingerprint=fingerprint, communities=[*members], accounts=[*members.values()])

    def finish(self, db: Database, notices: Notices = SILENT) -> None:
        """After that transaction: the other accounts' copies, and deleting what no reader sees any more."""
        db.auto("patterns/clear_accounts", ids=self._in_no_window)
        with notices.step("Giving accounts their latest results", sum(map(len, self._copies))) as advance:
            for copies in self._copies:
                for count in side_by_side(lambda batch: batch.write(db.write), copies.batches()):
                    advance(count)
                db.write("patterns/mark_copied", fingerprint=copies.fingerprint)
        with notices.step("Deleting replaced communities"):
            db.auto("patterns/delete_windows", flows=[flows.value for flows in Flows], keep=[])
        self.rosters.keep_only(self.windows)


def is_finished(db: Database) -> bool:
    """False where a killed run left work. The next run must then be made, even if nothing has changed."""
    return all(row["current"] and row["copied"] for row in db.read("patterns/stored_windows"))


def stage(
    session: Session,
    ledger: Ledger,
    scorer: Scorer,
    cluster: Cluster | None = None,
    scores: "Callable[[], pd.Series[float]] | None" = None,
    has_only_grown: bool = False,
) -> Staged:
    """Analyse and write the windows that have changed. What a killed run wrote whole is used.

    `scores` gives the ledger's suspect rows, and how suspect. It is called last, so it may wait for them.
    `has_only_grown` says that no transfer was taken away since the last whole run.
    """
    db, settings, notices = session.db, session.settings, session.notices
    rosters = Rosters(db, Summaries(session.folder))
    writer = _Writer(db, rosters, ledger, scorer, notices, cluster)
    with notices.step("Cutting the ledger into windows"):
        windows = spans(ledger.at, settings.window, settings.timezone)
        drafts = [writer.draft(span, ledger.between(span.start, span.end)) for span in windows]
        latest = _latest_windows(ledger, drafts)
        misplaced = np.zeros(len(latest), bool)
        if not (has_only_grown and is_finished(db)):
            misplaced = _misplaced(db, ledger, drafts, latest)
    drop_leftovers(db)
    analysed, copies = writer.write_all_flows(drafts, latest, misplaced)
    found = unusual_flows(ledger, scores(), windows) if scores else ()
    whole = {draft.span: draft for draft in drafts}
    unusual = [writer.unusual_draft(whole[flows.windows[-1]], flows) for flows in found]
    writer.write_unusual_flows(unusual)

    wanted = {draft.fingerprint for draft in drafts + unusual}
    stored = (Window.of(row["window"]) for row in db.read("patterns/stored_windows"))
    keys = pd.Series(ledger.account_key, ledger.accounts.id)
    in_no_window = ledger.accounts.id[misplaced & (latest < 0)].tolist()
    current = [window for window in stored if window.fingerprint in wanted]
    return Staged(current, analysed, rosters, keys, copies, in_no_window)


class _Writer:
    def __init__(
        self, db: Database, rosters: Rosters, ledger: Ledger, scorer: Scorer, notices: Notices, cluster: Cluster | None
    ) -> None:
        self._rosters = rosters
        self._db, self._scorer, self._notices, self._cluster = db, scorer, notices, cluster
        self._ids = ledger.accounts.id.to_numpy(object)
        self._identity = np.where(ledger.accounts.pseudo, np.uint64(0), ledger.identity)

    def draft(self, span: Span, transfers: Ledger) -> Draft:
        basis = f"{version('moneytrail')} {self._scorer.version} {span}"
        return Draft(span, transfers, self._fingerprint(basis, transfers))

    def unusual_draft(self, whole: Draft, flows: UnusualFlows) -> Draft:
        own = flows.transfers
        return Draft(
            whole.span, own, self._fingerprint(whole.fingerprint, own, own.at.view(np.int64), flows.scores), flows
        )

    def _fingerprint(self, basis: str, transfers: Ledger, *more: NDArray[Any]) -> str:
        digest = hashlib.sha256(basis.encode())
        for array in (self._identity[transfers.sender], self._identity[transfers.receiver], transfers.value, *more):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]

    def write_all_flows(self, drafts: Sequence[Draft], latest: Ints, misplaced: Mask) -> tuple[int, list[Copies]]:
        """Gives the number of new windows, and the accounts' copies that must wait for the switch."""
        stored = self._cleared(Flows.ALL, drafts)
        whole = {row["window"]["fingerprint"] for row in stored}
        copied = {row["window"]["fingerprint"] for row in stored if row["copied"]}
        has_readers = any(row["current"] for row in stored)
        # An account falls back to an earlier window when its later transfers are taken away.
        fallen_back = set(np.unique(latest[misplaced]).tolist())
        due = [place for place, draft in enumerate(drafts) if draft.fingerprint not in copied or place in fallen_back]

        def write(place: int) -> Copies | None:
            draft = drafts[place]
            named = self._examine(draft)
            if draft.fingerprint not in whole:
                store_window(self._db, self._rosters, draft, named)
            if named and (is_latest := latest[named.found.graph.nodes] == place).any():
                copies = _copies(draft, named, np.flatnonzero(is_latest))
                if has_readers:
                    return copies
                for batch in copies.batches():
                    batch.write(self._db.write)
            self._db.write("patterns/mark_copied", fingerprint=draft.fingerprint)
            return None

        threads = self._threads([drafts[place] for place in due])
        waiting = for_each("Finding and scoring communities", write, due, threads, self._notices)
        return sum(draft.fingerprint not in whole for draft in drafts), [copies for copies in waiting if copies]

    def write_unusual_flows(self, drafts: Sequence[Draft]) -> None:
        whole = {row["window"]["fingerprint"] for row in self._cleared(Flows.UNUSUAL, drafts)}
        due = [draft for draft in drafts if draft.fingerprint not in whole]

        def write(draft: Draft) -> None:
            store_window(self._db, self._rosters, draft, self._examine(draft))

        for_each("Finding communities of unusual flows", write, due, self._threads(due), self._notices)

    def _cleared(self, flows: Flows, drafts: Sequence[Draft]) -> list[Row]:
        """Delete what a killed run left and this one cannot use. Gives the windows that remain."""
        self._db.auto("patterns/delete_windows", flows=[flows.value], keep=[draft.fingerprint for draft in drafts])
        return self._db.read("patterns/stored_windows")

    def _threads(self, drafts: Sequence[Draft]) -> int:
        return self._cluster.threads if self._cluster else threads_for(self._db, (draft.transfers for draft in drafts))

    def _examine(self, draft: Draft) -> Named | None:
        """None where no transfer joins two accounts."""
        if not between_accounts(draft.transfers).any():
            return None
        window = Graph.of_accounts(draft.unusual.among).largest_degrees if draft.unusual else None
        if self._cluster:
            found = examine_on(self._cluster, Graph.of_accounts(draft.transfers), self._scorer, window)
        else:
            with self._projection(draft) as projection:
                found = examine(projection, self._scorer, window)
        return Named.of(draft, found, self._ids)

    def _projection(self, draft: Draft) -> AbstractContextManager[Projection]:
        if draft.unusual:  # nothing stored says which flows are
            return project_graph(self._db, Graph.of_accounts(draft.transfers))
        return project_window(self._db, draft.span, draft.transfers)


def _latest_windows(ledger: Ledger, drafts: Sequence[Draft]) -> Ints:
    """By account: the place of the last window in whose graph it is, or -1."""
    latest = np.full(len(ledger.accounts), -1)
    for number, draft in enumerate(drafts):
        linking = between_accounts(draft.transfers)
        latest[draft.transfers.sender[linking]] = latest[draft.transfers.receiver[linking]] = number
    return latest


def _misplaced(db: Database, ledger: Ledger, drafts: Sequence[Draft], latest: Ints) -> Mask:
    """By account: whether the copy that it has is of another window than its latest."""
    shown = read_account_property(db, ledger, "window").to_numpy()
    wanted = np.array([*(draft.id for draft in drafts), None], object)[latest]
    return np.asarray((shown != wanted) & ~(pd.isna(shown) & (latest < 0)))


def _copies(draft: Draft, named: Named, nodes: Ints) -> Copies:
    found = named.found
    keys, community = draft.transfers.account_key[found.graph.nodes], found.communities.by_node(len(found.graph))
    centralities = np.array([found.centralities.pagerank, found.centralities.hub, found.centralities.authority])
    copies = Copies(draft.id, draft.fingerprint, named.ids, keys, community, centralities)
    return copies.take(nodes[np.argsort(community[nodes], kind="stable")])
