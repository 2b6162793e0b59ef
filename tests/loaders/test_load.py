"""Loading into the database: every row accounted for, nothing twice, and everything reversible."""

import csv
import hashlib
import itertools
import json
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest
from load_helpers import accounts, counts, stored

from moneytrail import Workspace
from moneytrail.database import Database
from moneytrail.errors import ConflictError
from moneytrail.ledger.imports import ledger_totals, require_whole
from moneytrail.ledger.transfers import transfers_named
from moneytrail.loaders import LoadError
from moneytrail.loaders.writing import bulk, reconcile, writer

HEADER = "sender,receiver,timestamp,amount\n"
TWINS = "a,b,2024-01-01,10.10\n" * 2
WITH_IDS = "transaction_id,sender,receiver,timestamp,amount\n"


def revision(workspace):
    return workspace.db.read("database/identify")[0]["revision"]


def test_overlapping_files_add_nothing_twice_and_go_only_with_their_last_import(workspace, write):
    first = write(HEADER + TWINS + "b,b,2024-01-02,0\n", "first.csv")
    second = write(HEADER + "b,c,2024-01-03,0.20\n" + TWINS + "a,b,2024-01-01,10.1\n", "second.csv")
    assert counts(workspace.load(first)) == [(3, 0, 0)]
    before = revision(workspace)
    assert counts(workspace.load(first)) == [(0, 3, 0)]
    assert revision(workspace) == before
    assert counts(workspace.load(second)) == [(2, 2, 0)]
    assert revision(workspace) != before
    assert ledger_totals(workspace.db).to_numpy().tolist() == [["", 5, Decimal("30.50")]]
    assert workspace.imports()["sha256"].tolist() == [
        hashlib.sha256(path.read_bytes()).hexdigest() for path in (first, second)
    ]

    assert workspace.unload("second.csv").iloc[0, 2:].tolist() == [2, 2, 1]
    assert stored(workspace) == [("a", "b", 10.1), ("a", "b", 10.1), ("b", "b", 0)]
    workspace.load(second)
    workspace.unload(1)
    assert ledger_totals(workspace.db).to_numpy().tolist() == [["", 4, Decimal("30.50")]]
    workspace.unload(2)
    assert (stored(workspace), accounts(workspace), len(workspace.imports())) == ([], {}, 0)


def test_the_order_of_rows_and_files_does_not_matter(workspace, write):
    header = "sender,receiver,timestamp,amount,sender_country\n"
    rows = ["a,b,2024-01-02,1,FR\n", "a,b,2024-01-02,1,FR\n", "a,c,2024-01-01,2,NA\n", "c,a,2024-01-03,3,DE\n"]
    one, other = write(header + "".join(rows[:2]), "one.csv"), write(header + "".join(rows[1:][::-1]), "other.csv")
    results = []
    for loads in ([[write(header + "".join(rows))]], [[one], [other]], [[other, one]]):
        for files in loads:
            workspace.load(files)
        results.append((stored(workspace, "t.id, a.id, b.id"), accounts(workspace)))
        for number in workspace.imports()["id"]:
            workspace.unload(number)
    assert results[0] == results[1] == results[2]
    assert results[0][1] == {"a": {"country": "NA"}, "b": {}, "c": {"country": "DE"}}


def test_rejected_rows_are_listed_with_line_and_reason(workspace, write):
    bad = '\n"=cmd\n",b,never,1\na,b,2024-01-01,-1\n,b,2024-01-01,1\na,b,2024-01-01,1,234.5\n1.2E+17,b,2024-01-01,1\n'
    outcome = workspace.load(write(HEADER + "a,b,2024-01-01,1\n" * 95 + bad), negative="reject")
    assert counts(outcome) == [(95, 0, 5)]
    rejects = list(csv.DictReader(Path(outcome["rejects_file"][0]).read_text().splitlines(keepends=True)))
    assert [(row["line"], row["reason"][:17]) for row in rejects] == [
        *(("98", "a date that canno"), ("100", "a negative amount"), ("101", "no sender")),
        *(("102", "more cells than t"), ("103", "an account number")),
    ]
    assert "'=cmd" in rejects[0]["row"]


def test_a_few_negative_amounts_run_the_other_way_and_many_stop_the_load(workspace, write):
    usual, refund = "a,b,2024-01-01,10\n" * 19, "a,b,2024-01-02,-7\n"
    with pytest.raises(LoadError, match="--negative"):
        workspace.load(write(HEADER + usual + refund * 2, "signed.csv"))
    assert "1 negative amount" in workspace.load(write(HEADER + usual + refund))["notes"][0][0]
    assert set(stored(workspace, "a.id, b.id, t.amount")) == {("a", "b", 10), ("b", "a", 7)}


def test_one_bad_file_stops_the_whole_load(workspace, write):
    good, bad = write(HEADER + TWINS, "good.csv"), write(HEADER + TWINS * 4 + "a,b,2024-01-01,lots\n", "bad.csv")
    before = revision(workspace)
    with pytest.raises(LoadError, match=r"1 of 9 rows in .*bad\.csv.*an amount that cannot be read, first on line 10"):
        workspace.load(good, bad, timezone="Asia/Tokyo")
    assert (stored(workspace), revision(workspace), workspace.settings.timezone) == ([], before, "UTC")
    assert counts(workspace.load(bad, max_rejected=20)) == [(8, 0, 1)]


def test_a_corrected_row_with_a_taken_id_is_a_conflict(workspace, write):
    assert counts(workspace.load(write(WITH_IDS + "007,a,b,2024-01-01,1\n" * 2 + "7,a,b,2024-01-01,1\n"))) == [
        (2, 1, 0)
    ]
    later = write(
        WITH_IDS + "007,a,b,2024-01-02,1\n7,a,b,2024-01-01,1\n8,a,b,2024-01-01,2\n8,a,b,2024-01-01,3\n", "later.csv"
    )
    with pytest.raises(LoadError, match=r"conflict.*--map id="):
        workspace.load(later)
    assert counts(workspace.load(later, max_rejected=100)) == [(0, 1, 3)]
    assert stored(workspace, "t.id, t.at.year") == [("007", 2024), ("7", 2024)]


def test_a_file_read_another_way_is_not_added_again(workspace, write):
    path = write(HEADER + TWINS)
    workspace.load(path)
    with pytest.raises(LoadError, match=r"already loaded as import 1.*unload 1"):
        workspace.load(path, timezone="Europe/Berlin")


def test_a_killed_load_shows_as_unfinished_and_the_same_command_finishes_it(workspace, write, monkeypatch):
    path = write(HEADER + "".join(f"a,b{number},2024-01-01,1.5\n" for number in range(6)))
    real, batches = Database.write, itertools.count()

    def die_after_a_batch(db, name, /, **parameters):
        if name == "loaders/create_transfers" and next(batches):
            raise KeyboardInterrupt
        return real(db, name, **parameters)

    with monkeypatch.context() as patch:
        patch.setattr(writer, "BATCH", 2)
        patch.setattr(Database, "write", die_after_a_batch)
        with pytest.raises(KeyboardInterrupt):
            workspace.load(path)
    with pytest.raises(ConflictError, match=r"Import 1 .* is unfinished"):
        require_whole(workspace.db)
    assert ledger_totals(workspace.db)["transfers"].tolist() == [2]
    assert counts(workspace.load(path)) == [(4, 2, 0)]
    assert workspace.imports()[["status", "totals"]].to_numpy().tolist() == [["complete", ["9.00"]]]


def test_the_reconciliation_reads_the_database(workspace, write):
    path = write(HEADER + TWINS + "b,c,2024-01-02,5\n")
    workspace.load(path)
    workspace.db.query("MATCH ()-[t:TRANSFER {amount: 5.0}]->() DELETE t", write=True)
    with pytest.raises(LoadError, match=r"3 transfers for 25\.20, but import 1 holds 2 transfers for 20\.20"):
        workspace.load(path)
    assert counts(workspace.load(path)) == [(1, 2, 0)]


def test_a_late_entry_does_not_have_the_days_since_read_back(workspace, write, monkeypatch):
    asked, holdings = [], reconcile.holdings
    monkeypatch.setattr(reconcile, "holdings", lambda db, spans: asked.extend(spans) or holdings(db, spans))
    assert counts(workspace.load(write(HEADER + "a,b,2020-01-01 10:00,1\n" + TWINS))) == [(3, 0, 0)]
    assert 0 < sum(last - first for first, last in asked) < 2 * 86_400


def test_totals_are_exact(workspace):
    amounts = ["0.1"] * 10 + ["0.00000001", "9999999999999.99", "123456789.123456", "999999999999999"]
    frame = pd.DataFrame({"sender": "a", "receiver": "b", "timestamp": "2024-01-01", "amount": amounts})
    [total] = workspace.load(frame)["totals"][0]
    assert total["file_total"] == total["database_total"] == sum(map(Decimal, amounts))


def test_transfers_are_found_by_own_and_generated_ids(workspace, write):
    workspace.load(write(WITH_IDS + "x1,a,b,2024-01-01 10:00:00.25,1\n" + ",a,b,1975-01-01 10:00:00.5,2\n" * 2))
    ids = [row[0] for row in stored(workspace, "t.id")][::-1]
    found = transfers_named(workspace.db, [*ids, "nothing"])
    assert [(one.id, one.amount) for one in found] == [(ids[0], 1), (ids[1], 2), (ids[2], 2)]
    assert found[0].timestamp == datetime(2024, 1, 1, 10, 0, 0, 250_000, UTC)


@pytest.fixture
def local_workspace(tmp_path):
    """The importer reads commas, and much else, in a path as syntax."""
    workspace = Workspace(tmp_path / "Smith, O'Neil (copy)")
    yield workspace
    workspace.stop()


def test_the_bulk_importer_stores_what_batches_store_and_keeps_a_watchlist(workspace, local_workspace, monkeypatch):
    awkward = ['say "hi", \\', "two\nlines", "Ünï 诡", "CASH", "0010"]
    frame = pd.DataFrame({"sender": awkward, "receiver": awkward[::-1], "sender_name": awkward, "reference": awkward})
    frame = frame.assign(timestamp="2024-01-01 10:00:00.123456", amount=0.1, currency=["EUR"] * 4 + ["USD"], count=2)
    monkeypatch.setattr(bulk, "WORTH_A_RESTART", 1)
    workspace.load(watchlist=pd.DataFrame({"name": awkward[:3], "date_of_birth": ["1980", "", ""]}))
    listed, server = bulk.other_nodes(workspace.db), local_workspace.session.server
    assert bulk.can_bulk_import(server, workspace.db, 1)
    with monkeypatch.context() as patch:
        patch.setattr(bulk, "WORTH_A_RESTART", 10)
        workspace.load(frame)
    assert not bulk.can_bulk_import(server, workspace.db, 1)
    with monkeypatch.context() as patch:
        patch.delattr(writer, "write_batches")  # so that only the importer can have written them
        patch.setattr(bulk, "other_nodes", lambda _: listed)  # which spares a start of its server
        local_workspace.load(frame)
    assert stored(local_workspace, "a.id, b.id, t.id, t.at = datetime('2024-01-01T10:00:00.123456Z')") == stored(
        workspace, "a.id, b.id, t.id, true"
    )
    assert [row[1] for row in stored(local_workspace, "t.id, t {.*, at: 0}")] == [
        row[1] for row in stored(workspace, "t.id, t {.*, at: 0}")
    ]
    assert accounts(local_workspace) == accounts(workspace)
    kept = bulk.other_nodes(local_workspace.db)
    assert len(listed) > 3
    for labels, properties in listed:  # the importer stores no empty list
        assert (labels, {name: value for name, value in properties.items() if value != []}) in kept
    assert local_workspace.screen("say hi")["name"].tolist() == awkward[:1]
    local_workspace.load(frame.assign(amount=2))
    assert ledger_totals(local_workspace.db).to_numpy().tolist() == [
        ["EUR", 8, Decimal("8.40")],
        ["USD", 2, Decimal("2.10")],
    ]


def test_the_commands(workspace, write, cli):
    path = write("Payer,Paid to,Date,Amount (EUR)\n\x1b[31ma,b,2024-01-01,1234.5\n")
    refused = cli(workspace, "load", path)
    assert (refused.code, refused.out) == (1, "")
    assert "--map receiver=COLUMN" in refused.err
    dry = cli(workspace, "load", path, "--map", "receiver=paid to", "--dry-run")
    assert all(text in dry.out for text in ("Paid to", "receiver", "2024-01-01T00:00:00", "1 to write"))
    assert "\x1b" not in dry.out
    assert workspace.imports().empty
    assert (
        "EUR: file 1,234.50 in 1 transfer = database 1,234.50"
        in cli(workspace, "load", path, "--map", "receiver=2").out
    )
    assert json.loads(cli(workspace, "imports", "--format", "json").out)[0]["totals"] == ["1234.50 EUR"]
    assert "no import 9" in cli(workspace, "unload", "9").err
    assert cli(workspace, "unload", "1").code == 0
    assert stored(workspace) == []
