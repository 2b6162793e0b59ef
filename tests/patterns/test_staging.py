"""Readers see the last whole run, and Browser's indicator queries agree with what it stored."""

import shutil
from contextlib import suppress

import pandas as pd
import pytest
from ledgers import random_ledger

from moneytrail.ledger.reading import read_ledger
from moneytrail.patterns import communities
from moneytrail.patterns.autoencoders.scoring import SHIPPED, Scorer
from moneytrail.patterns.indicators import stored_community_query
from moneytrail.patterns.listing import current_windows, find_community, layered_accounts, payments, read_communities
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.runtime.summaries import FOLDER

LEDGER = random_ledger(accounts=64, rows_a_week=120)
LATE = LEDGER.index.isin(range(150, 160)) | (LEDGER.timestamp >= "2024-02-05")
SCORER = Scorer(SHIPPED.parent)
NO_LINKS = pd.DataFrame(columns=["account", "community", "fingerprint"])
COPIES = """MATCH (a:Account) RETURN a.id, a.window, a.community, a.pagerank,
            [(a)-[:MEMBER_OF]->(c) | c.id + c.fingerprint] ORDER BY a.id"""


def stage(workspace):
    ledger = read_ledger(workspace.db)
    return communities.stage(workspace.session, ledger, SCORER, scores=lambda: pd.Series(ledger.value > 1_000) * 1.0)


def switch(db, staged, alerted=NO_LINKS):
    with db.transaction() as run:
        staged.publish(run, alerted, {*LEDGER.sender, *LEDGER.receiver})


def run(workspace):
    switch(workspace.db, staged := stage(workspace))
    staged.finish(workspace.db)
    assert communities.is_finished(workspace.db)
    return staged


def seen(db):
    return current_windows(db, None), read_communities(db), read_communities(db, flows="unusual"), layered_accounts(db)


def stored(db):
    nodes = "MATCH (n:Community|UnusualCommunity|Window|UnusualWindow|NextWindow|OldWindow) RETURN count(n) AS n"
    return seen(db), db.query(nodes).n[0], db.query(COPIES).fillna("").to_numpy().tolist()


def assert_browser_agrees(db, community):
    for pattern in PATTERNS:
        rows = db.query(stored_community_query(pattern), {"community": community.id})
        expected = [[community.holders[pattern], community.indicators[pattern]]] if pattern in community.holders else []
        assert rows[["account", "value"]].to_numpy().tolist() == expected


def test_an_alerted_account_keeps_its_link_to_a_community_that_is_no_longer_its_latest(workspace):
    db, linked = workspace.db, "MATCH (:Account {id: $id})-[:MEMBER_OF]->(c) RETURN c.id AS id ORDER BY id"
    workspace.load(LEDGER[LEDGER.timestamp < "2024-02-05"])
    last = [window for window in run(workspace).windows if window.flows == "all"][-1]
    staged = stage(workspace)
    members = staged.rosters.memberships(last, LEDGER.sender).assign(fingerprint=last.fingerprint)
    switch(db, staged, members)
    account, community = members.account[0], members.community[0]
    assert db.query(linked, {"id": account}).id.tolist() == [community]

    workspace.load(LEDGER[LEDGER.timestamp >= "2024-02-05"])
    staged = stage(workspace)
    with db.transaction() as switching:
        staged.publish(switching, members, touched=())
    staged.finish(db)
    earlier, latest = db.query(linked, {"id": account}).id
    assert earlier == community
    run(workspace)  # with no alert
    assert db.query(linked, {"id": account}).id.tolist() == [latest]


def test_a_run_is_seen_only_once_it_is_published_and_survives_a_kill_at_each_stage(workspace, monkeypatch):
    monkeypatch.setattr(communities, "ACCOUNTS_IN_THE_SWITCH", 10)
    db = workspace.db
    workspace.load(LEDGER[~LATE])
    assert run(workspace).analysed == 2
    before = stored(db)

    workspace.load(LEDGER[LATE])
    staged = stage(workspace)
    assert staged.analysed == 2
    with suppress(KeyboardInterrupt), db.transaction() as switching:
        staged.publish(switching, NO_LINKS, ())
        raise KeyboardInterrupt
    assert (seen(db), stored(db)[2], communities.is_finished(db)) == (before[0], before[2], False)
    staged = stage(workspace)
    assert staged.analysed == 0  # what the killed run wrote is used
    last = staged.windows[-1]
    members = staged.rosters.memberships(last, LEDGER.sender)
    shutil.rmtree(workspace.folder / FOLDER)
    assert sorted(staged.rosters.memberships(last, LEDGER.sender).to_numpy().tolist()) == sorted(
        members.to_numpy().tolist()
    )
    assert find_community(db, members.community[0]) is None

    switch(db, staged, members[:1].assign(fingerprint=last.fingerprint))
    assert members.account[0] in find_community(db, members.community[0]).accounts
    assert len({community.id for community in seen(db)[1]}) == sum(w.communities for w in current_windows(db))
    assert not communities.is_finished(db)
    run(workspace)
    after = stored(db)
    _, of_all, unusual, _ = after[0]
    assert {(community.window_end - community.window_start).days for community in unusual} > {14}
    for community in of_all[:2] + unusual[:2]:
        assert_browser_agrees(db, community)
        assert sum(payment.value for payment in payments(db, community)) == pytest.approx(community.amount)

    workspace.unload(2)
    run(workspace)
    assert stored(db) == before
    db.query("MATCH (n:Community|UnusualCommunity|Window|UnusualWindow) DETACH DELETE n", write=True)
    workspace.load(LEDGER[LATE])
    run(workspace)
    assert stored(db) == after
