"""A workspace that the release of format 1 stored opens whole."""

import gzip
import json
from zipfile import ZipFile

import pytest
from hostile_ledger import NAME, SOURCE

from moneytrail.database.server.backup import MANIFEST, SAFETY_COPIES
from moneytrail.database.setup import FORMAT
from moneytrail.migrations.script import write_script
from moneytrail.runtime.values import plain

LISTINGS = {  # the reasons that are dropped are not stored, but worded at each listing
    "alerts": lambda workspace: workspace.alerts(status="all"),
    "accounts": lambda workspace: workspace.accounts(limit=30).drop(columns="reason"),
    "transfers": lambda workspace: workspace.transfers(flagged=True),
    "communities": lambda workspace: workspace.communities().drop(columns="reason"),
    "cases": lambda workspace: workspace.cases(status="all"),
    "suppressions": lambda workspace: workspace.suppressions(),
    "corrections": lambda workspace: workspace.corrections(),
    "audit": lambda workspace: workspace.audit(),
}


@pytest.mark.parametrize("name", LISTINGS)
def test_every_listing_is_as_the_release_gave_it(upgraded, recorded, name):
    table = LISTINGS[name](upgraded)
    shared = [column for column in recorded[name][0] if column in table]
    assert len(shared) >= len(recorded[name][0]) - 1
    assert plain(table[shared].to_dict("records")) == [{key: row[key] for key in shared} for row in recorded[name]]


def test_the_chain_and_every_kept_hash_verify(upgraded, recorded):
    assert upgraded.verify_audit(*(entry["hash"] for entry in recorded["audit"])).problems[0] == []
    assert upgraded.status().totals[0] == recorded["totals"]


def test_one_safety_copy_of_the_old_format_was_made(upgraded):
    [copy] = (upgraded.folder / SAFETY_COPIES).iterdir()
    assert json.loads(ZipFile(copy).read(MANIFEST))["format"] == 1
    stored = upgraded.query("MATCH (w:Workspace) RETURN w.format, w.upgrading_from")
    assert stored.to_numpy().tolist() == [[FORMAT, None]]


def test_the_safety_copy_of_someones_own_server_builds_the_graph_again(db, tmp_path):
    def graph():
        nodes = db.query("MATCH (a) OPTIONAL MATCH (a)-[t]->(b) RETURN a, t, b.id ORDER BY a.id")
        return plain(nodes.to_numpy().tolist())

    facts = {name: [name] for name in [NAME, SOURCE, "`", "\\u0060 \\", "\U0001d518"]} | {
        "tiny": 1e-9,
        "huge": 1e22,
        "yes": True,
    }
    create = "CREATE (a:Account:Flagged {id: 'a'})-[t:TRANSFER {at: datetime()}]->(:Account {id: 'b'}) SET t += $facts"
    db.query(create, {"facts": facts}, write=True)
    before, script = graph(), write_script(db, tmp_path / "copy.cypher.gz")
    db.query("MATCH (n) DETACH DELETE n", write=True)
    for statement in gzip.decompress(script.read_bytes()).decode().splitlines():
        db.query(statement, write=True)
    assert graph() == before


def test_work_goes_on_with_the_verdicts_the_cases_and_the_learnt_model(upgraded, recorded):
    assert (upgraded.dossier("CASE-1", by="ann") / "narrative.txt").exists()
    upgraded.run()
    alerts = upgraded.alerts(status="all")
    state = {id: alert for alert in alerts.itertuples() for id in [alert.id, *alert.aliases]}
    for earlier in recorded["alerts"]:
        assert state[earlier["id"]].status == earlier["status"] or state[earlier["id"]].reopened
    assert any("learnt" in parts for parts in alerts.breakdown)
    assert upgraded.verify_audit(recorded["audit"][-1]["hash"]).problems[0] == []
