import json
import re
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta
from time import sleep

import pandas as pd
import pytest
from casework_fixtures import GIFT, HOSTILE, QUEUE, RING, show_queue, stored_states
from queue_ledgers import FAN_BREAK, loadable, town

from moneytrail import Workspace
from moneytrail.audit.log import RECEIPTS, digest
from moneytrail.cases.labels import verdict_labels
from moneytrail.errors import MoneytrailError, ServerError
from moneytrail.model.entries import Decision


def problems(workspace, *hashes):
    return " ".join(workspace.verify_audit(*hashes).problems[0])


def test_a_later_verdict_supersedes_and_never_erases(desk, cli):
    assert cli(desk, "decide", RING.lower(), "Dismissed", "--note", HOSTILE).code == 0
    noon = datetime.now(UTC)
    desk.decide(RING, "suspicious", "On second thoughts", by="ben")
    stored = desk.query("MATCH (d:Decision) RETURN d.alert, d.verdict, d.note, d.by ORDER BY d.at")
    assert stored.values.tolist() == [
        [RING, "dismissed", HOSTILE, "ann"],
        [RING, "suspicious", "On second thoughts", "ben"],
    ]
    assert stored_states(desk) == {RING: "suspicious", GIFT: "open"}
    assert {one.id: label for one, label in verdict_labels(desk.db).items()} == dict.fromkeys(QUEUE[RING], True)

    show_queue(desk, {RING: [*QUEUE[RING], "t7"]})
    assert stored_states(desk) == {RING: "suspicious reopened"}
    then = desk.audit(on=noon)
    assert then[["id", "status", "transfers"]].values.tolist() == [
        [RING, "dismissed", QUEUE[RING]],
        [GIFT, "open", QUEUE[GIFT]],
    ]
    assert desk.audit(RING, on="today").reopened.tolist() == [True]
    assert desk.audit(RING).kind.tolist() == ["run", "decision", "decision", "run"]
    printed = cli(desk, "audit", RING).out
    assert desk.imports().sha256[0] in printed
    assert "\x1b" not in printed
    assert "\u202e" not in printed
    assert "\x1b" not in cli(desk, "audit", "--format", "csv").out
    desk.decide(RING, "inconclusive", "No answer from the branch")
    assert stored_states(desk) == {RING: "inconclusive"}
    assert verdict_labels(desk.db) == {}


def test_a_rings_ordinary_payments_are_not_taught_as_laundering(desk):
    show_queue(desk, QUEUE, detector="flows")
    desk.db.query("MATCH ()-[t:TRANSFER]->() WHERE t.id IN ['t1', 't3'] SET t.risk = 0.9", write=True)
    desk.decide(RING, "suspicious", "Passed on")
    assert {one.id: label for one, label in verdict_labels(desk.db).items()} == {"t1": True, "t3": True}


def test_an_alias_makes_no_payment_new(desk):
    desk.decide(RING, "dismissed", "Known")
    desk.load(aliases=pd.DataFrame({"alias": ["c"], "account": ["e"]}))
    show_queue(desk, QUEUE)
    assert "e" in desk.alerts(status="dismissed").accounts[0]
    assert stored_states(desk)[RING] == "dismissed"


def test_evidence_outlives_the_import_that_held_it(desk, cli):
    desk.decide(RING, "suspicious", "Layering")
    for number in desk.imports().id[::-1]:
        desk.unload(int(number))
    assert desk.query("MATCH (a:Account) RETURN a").empty
    desk.decide(RING, "dismissed", "The file was a test export")
    run, *decisions = json.loads(cli(desk, "audit", RING, "--evidence").out)
    assert len(run["files"]) == 2
    for decision in decisions:
        assert [row["amount"] for row in decision["evidence"]["transfers"]] == [9500.10, 9400.20, 9300, 9200]
        assert decision["evidence"]["accounts"]["c"]["name"] == HOSTILE
    assert not problems(desk)


def test_mistakes_are_refused_and_leave_nothing(desk, cli):
    for arguments, cause in [
        (["decide", RING, "guilty", "--note", "x"], "suspicious, inconclusive, dismissed"),
        (["decide", RING, "dismissed", "--note", " "], "cannot be empty"),
        (["decide", RING, "dismissed", "--note", "caf\udce9"], "not UTF-8"),
        (["decide", RING, "A-404", "dismissed", "--note", "x"], "no alert 'A-404'"),
        (["decide", "CASE-9", "dismissed", "--note", "x"], "no case"),
        (["suppress", RING, "--reason", "x"], "--until"),
        (["suppress", RING, "--until", "30d"], "--reason"),
        (["suppress", RING, "--reason", "x", "--until", "2001-01-01"], "future"),
        (["suppress", RING, "nobody", "--reason", "x", "--until", "30d"], "'nobody'"),
        (["suppress", "a", "--reason", "x", "--until", "30d", "--typology", "odd"], "fan-out"),
        (["unsuppress", RING, "--reason", "x"], "No suppression"),
        (["audit", "nobody"], "'nobody'"),
        (["audit", "--on", "2001-01-01"], "no queue yet"),
    ]:
        outcome = cli(desk, *arguments)
        assert outcome.code != 0
        assert cause in outcome.err
    with pytest.raises(KeyboardInterrupt), desk.session.log().writing() as writer:  # noqa: PT012
        writer.append(Decision(about=RING, verdict="dismissed"))
        raise KeyboardInterrupt
    assert desk.audit().kind.tolist() == ["run"]
    assert not problems(desk)


def test_suppressions_survive_runs_and_expire_without_one(desk):
    assert desk.suppress("a", "Payroll", "30d").attrs["alerts"] == []  # the ring goes on beyond a
    assert desk.suppress("e", "Charity", "30d", typology="Fan out").attrs["alerts"] == [GIFT]
    show_queue(desk, QUEUE)
    assert stored_states(desk) == {RING: "open", GIFT: "suppressed"}
    assert desk.unsuppress("e", "No longer").attrs["alerts"] == [GIFT]

    end = datetime.now(UTC) + timedelta(seconds=2)
    assert desk.suppress(RING, "Being asked", end).attrs["alerts"] == [RING]
    sleep(max((end - datetime.now(UTC)).total_seconds(), 0) + 0.01)
    desk.alerts()
    assert stored_states(desk) == {RING: "open", GIFT: "open"}
    assert desk.suppressions(all=True).state.tolist() == ["expired", "in force", "lifted"]
    assert desk.audit(RING, on=end - timedelta(milliseconds=1)).status.tolist() == ["suppressed"]
    assert not problems(desk)


def test_verify_shows_each_kind_of_tampering(desk, cli):
    desk.decide(RING, "suspicious", "first")
    desk.open_case(RING)
    last = desk.decide(GIFT, "dismissed", "last").hash[0]
    assert cli(desk, "audit", "--verify", "--hash", last[:16]).code == 0
    for match, change, undo, sign in [
        ("Entry {number: 2}", "SET n.note = 'x'", "SET n.note = 'first'", "Entry 2 was changed"),
        ("Entry {number: 2}", "SET n.evidence = ' ' + n.evidence", "SET n.evidence = trim(n.evidence)", "Entry 2"),
        ("Entry {number: 2}", "REMOVE n:Decision", "SET n:Decision", "Entry 2 was changed"),
        ("Workspace", "SET n:Decision", "REMOVE n:Decision", "forged"),
        ("Alert {rank: 1}", "SET n.status = 'dismissed'", "SET n.status = 'suspicious'", "by the log it is suspicious"),
        ("Case", "SET n.status = 'filed'", "SET n.status = 'open'", "Case node CASE-1"),
        ("Queue", "SET n.scores = [1.0, 0.1]", "SET n.scores = [1.0, 0.5]", "run of entry 1"),
    ]:
        desk.db.query(f"MATCH (n:{match}) {change}", write=True)
        outcome = cli(desk, "audit", "--verify")
        assert outcome.code == 1
        assert sign in outcome.out
        desk.db.query(f"MATCH (n:{match}) {undo}", write=True)
    assert not problems(desk)

    # Someone who knows the scheme rewrites the last entry, and the head with it.
    forged = desk.db.query("MATCH (e:Entry {number: 4}) RETURN properties(e) AS e").e[0] | {"note": "other"}
    rewrite = "MATCH (e:Entry {number: 4}), (h:Lock {name: 'log'}) SET e.note = 'other', e.hash = $hash, h.hash = $hash"
    desk.db.query(rewrite, {"hash": digest(forged)}, write=True)
    assert f"Entry 4 is not the one that {RECEIPTS} records" in problems(desk)

    desk.db.query("MATCH (e:Entry {number: 4}) DELETE e", write=True)
    (desk.folder / RECEIPTS).unlink()
    assert "Entry 4 was deleted" in problems(desk)
    assert f"No entry has the hash {last}" in problems(desk, last)
    desk.decide(GIFT, "dismissed", "A new entry does not heal the gap")
    desk.db.query("MATCH (n) WHERE n:Lock OR n.number = 5 DELETE n", write=True)
    assert "Entries 4 to 5 were deleted" in problems(desk)


def test_two_named_analysts_share_one_server_and_one_chain(desk, cli, shared_server, tmp_path, monkeypatch):
    def sign_in(name):
        monkeypatch.setenv("NEO4J_USERNAME", name)
        monkeypatch.setenv("NEO4J_PASSWORD", passwords[name])
        return Workspace(tmp_path / name, uri=desk.settings.uri)

    desk.remember(timezone="Asia/Tokyo")
    show_queue(desk, QUEUE)
    passwords = {name: cli(desk, "db", "add-analyst", name).out.strip() for name in ("c.lee", "dev")}
    try:
        assert "already" in cli(desk, "db", "add-analyst", "DEV").err
        with sign_in("c.lee") as lee, sign_in("dev") as dev:
            assert lee.settings.timezone == "Asia/Tokyo"
            lee.open_case(RING)

            def work(one):
                for turn in range(5):
                    one.decide(GIFT, "dismissed" if one is lee else "inconclusive", f"turn {turn}")
                    one.open_case(GIFT)

            with ThreadPoolExecutor(2) as pool:
                list(pool.map(work, (lee, dev)))
            log = lee.audit()
            assert log.number.tolist() == list(range(1, 24))
            assert log.by[2:].value_counts().to_dict() == {"c.lee": 11, "dev": 10}
            assert stored_states(dev)[GIFT] == log.verdict.dropna().iloc[-1]
            assert dev.cases().id.nunique() == 11
            lee.name_subject(1, "a")
            lee.decide("CASE-1", "suspicious", "Passed on")
            with pytest.raises(MoneytrailError, match="second person"):
                lee.approve_case(1)
            with pytest.raises(MoneytrailError, match="cannot act as dev"):
                lee.approve_case(1, by="dev")
            assert dev.approve_case(1).approved_by[0] == "dev"
            with Workspace(shared_server.home.parent) as host, ThreadPoolExecutor(1) as pool, host.session.exclusive():
                write = pool.submit(dev.query, "RETURN 1", write=True)
                assert wait([write], timeout=1).not_done  # as it would for the host's load or run
            assert len(write.result()) == 1
            assert not problems(lee) + problems(dev) + problems(desk)
    finally:
        for name in passwords:
            desk.remove_analyst(name)
    with pytest.raises(ServerError, match="did not accept"):
        sign_in("dev").audit()


def test_a_verdict_survives_real_runs_and_returns_only_with_new_evidence(workspace, cli):
    around = loadable(ledger := town())
    late = (ledger.scheme == "funnel") & (ledger.day >= FAN_BREAK)

    def state():
        [found] = workspace.alerts(status="all").set_index("id").loc[[name]].to_dict("records")
        return found["status"], found["reopened"], stored_states(workspace)[name]

    workspace.run(around[~late], window="year", period="year")
    name = workspace.alerts(account="P020").id[0]
    workspace.decide(name, "dismissed", "Known to the branch")
    workspace.run(around[late], window="6m")
    assert state() == ("dismissed", True, "dismissed reopened")
    workspace.unload(2)
    workspace.run()
    assert state() == ("dismissed", False, "dismissed")
    flagged = cli(workspace, "transfers", "--flagged", "--format", "csv", "--limit", 5)
    assert f"The first 5 of {len(workspace.transfers(flagged=True))}" in flagged.err
    workspace.decide(workspace.alerts().id.tolist(), "dismissed", "Known too")
    assert re.search(r"No open alerts; \d+ dismissed", cli(workspace, "run").out)
    runs = workspace.audit().query("kind == 'run'")
    assert [len(files) for files in runs.files] == [1, 2, 1]
    assert "window = 6m" in runs.what.iloc[1]
    assert "took back" in runs.what.iloc[2]
    workspace.load(around[late])
    workspace.unload(1)
    assert name in workspace.show(name, report=workspace.folder / "alert.html").id[0]  # its transfers are gone
    workspace.report()
    assert workspace.show(name).decisions[0][0]["note"] == "Known to the branch"
    assert not problems(workspace)
