import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pandas as pd
import plain_indicators
import pytest
from ledgers import empty, random_ledger, results
from queue_ledgers import loadable, town

from moneytrail import MoneytrailError, Workspace
from moneytrail.patterns.autoencoders.scoring import LABELS
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.runtime.summaries import FOLDER
from moneytrail.runtime.values import plain

LEDGER = random_ledger()
LAST_WEEK = LEDGER.timestamp >= "2024-02-05"


@pytest.fixture(autouse=True)
def _no_report(request, monkeypatch):
    """Drawing the report is most of a small run's time."""
    if "report" not in request.node.name:
        monkeypatch.setattr("moneytrail.reports.overview.write_report", lambda *_: None)


def test_every_community_and_account_agrees_with_networkx(workspace):
    workspace.run(LEDGER)
    found, latest = workspace.communities(), {}
    assert found.window_start.nunique() == 3
    stored = workspace.query("MATCH (c:Community) RETURN c.id AS id, c.pagerank AS ranks").set_index("id").ranks
    for (start, end), rows in found.groupby(["window_start", "window_end"]):
        week = LEDGER[LEDGER.timestamp.between(start, end, "left") & (LEDGER.sender != LEDGER.receiver)]
        flows = week.groupby(["sender", "receiver"], as_index=False).amount.sum()
        graph = nx.from_pandas_edgelist(flows, "sender", "receiver", "amount", nx.DiGraph)
        largest = [max(dict(degree).values()) for degree in (graph.in_degree, graph.out_degree)]
        ranks = nx.pagerank(graph, weight="amount", tol=1e-13, max_iter=1000)
        latest |= {account: (None, rank) for account, rank in ranks.items()}
        for row in rows.to_dict("records"):
            inside = graph.subgraph(row["accounts"])
            expected = plain_indicators.of_community(inside, *largest)
            assert {name: row[name] for name in PATTERNS} == pytest.approx(expected)
            assert row["pattern"] == plain_indicators.label(expected) or not any(expected.values())
            for name, account in row["indicator_accounts"].items():
                assert plain_indicators.of_account(inside, account, *largest)[name] == pytest.approx(row[name])
            assert row["size"] == len(inside) >= 4
            assert row["amount"] == pytest.approx(inside.size("amount"))
            assert row["gae_pattern"] in LABELS
            assert stored[row["id"]] == pytest.approx([ranks[account] for account in row["accounts"]], rel=1e-5)
            latest |= {account: (row["id"], ranks[account]) for account in row["accounts"]}
    accounts = workspace.query("MATCH (a:Account) WHERE a.window IS NOT NULL RETURN a, [(a)-[:MEMBER_OF]->(c) | c]")
    assert len(accounts) == len(latest)
    for account, linked in accounts.to_numpy():
        community, rank = latest[account["id"]]
        assert (account["community"], account["pagerank"]) == (community, pytest.approx(rank, rel=1e-5))
        labels = [(c["pattern"], c["gae_pattern"], c["gae_error"]) for c in linked if c["id"] == community]
        assert labels == ([(account["pattern"], account["gae_pattern"], account["gae_error"])] if community else [])


def test_results_depend_on_neither_the_order_of_rows_nor_the_way_they_arrived(workspace):
    late = LEDGER.index.isin([3, 4])
    workspace.run(LEDGER[~LAST_WEEK & ~late].sample(frac=1, random_state=0))
    earlier = results(workspace)
    assert workspace.run().windows_analysed[0] == 0
    assert workspace.run(LEDGER[LAST_WEEK]).windows_analysed[0] == 1
    assert workspace.run(LEDGER[late]).windows_analysed[0] == 1
    in_steps = results(workspace)

    for number in (2, 3):
        workspace.unload(number)
    assert workspace.status().analysis[0] == "outdated"
    workspace.run()
    assert results(workspace) == earlier

    empty(workspace)
    workspace.run(LEDGER)
    assert results(workspace) == in_steps


def test_another_width_replaces_the_windows_and_is_remembered(workspace):
    workspace.run(LEDGER)
    assert workspace.run(window="month").windows[0] == 2
    assert workspace.run().window[0] == "month"
    assert set(workspace.communities().window_start.dt.day) == {1}
    assert set(workspace.communities(on="2024-02-29").window_start.dt.month) == {2}


def test_readers_see_the_last_whole_run_while_the_next_is_written_and_after_it_is_killed(workspace, monkeypatch):
    def listings(reader):
        tables = reader.alerts(status="all"), reader.accounts(), reader.communities(), reader.transfers(flagged=True)
        return plain([table.to_dict("records") for table in tables]), reader.shifts().node.tolist()

    def read_and_die(*_):
        with Workspace(workspace.folder) as reader, ThreadPoolExecutor(1) as pool:
            seen.append(pool.submit(listings, reader).result(timeout=60))
        raise KeyboardInterrupt

    def run_and_die(*sources):
        with monkeypatch.context() as patch:
            patch.setattr("moneytrail.pipeline.enter_run", read_and_die)  # when all else of the switch is written
            with pytest.raises(KeyboardInterrupt):
                workspace.run(*sources, period="week")

    seen, ledger = [], loadable(town())
    is_early = ledger.timestamp < "2024-03-01"
    with pytest.raises(MoneytrailError, match="Nothing has been analysed"):
        workspace.communities()
    workspace.run(ledger[is_early], period="week")
    first = listings(workspace)
    assert all(first[0])
    run_and_die(ledger[~is_early])
    assert seen == [first]
    assert workspace.status().analysis[0] == "unfinished"
    assert workspace.decide(workspace.alerts().id[0], "dismissed", "Between two runs").number[0] == 2
    assert workspace.run().analysis[0] == "current"
    assert len(workspace.communities()) > len(first[0][2])


def test_a_daily_run_does_little_and_leaves_what_a_run_that_redoes_everything_leaves(workspace, caplog):
    def stored():
        alerts = """MATCH (a:Alert)-[i:INVOLVES]->(b) RETURN a.rank, a.id, a.score, a.reason, a.transfers, a.totals,
                    a.communities, a.context, properties(i), b.id, b:Flagged ORDER BY a.rank, b.id"""
        return results(workspace), plain(workspace.query(alerts).to_numpy().tolist())

    def nodes():
        return set(workspace.query("MATCH (a:Alert) RETURN a.id + elementId(a) + a.written AS node").node)

    rows = town()
    is_new = (rows.day >= rows.day.max() - 2) | rows.index.isin(rows.index[rows.day > rows.day.max() - 9][:3])
    workspace.run(loadable(rows)[~is_new], window="month")
    before = nodes()
    with caplog.at_level("DEBUG", "moneytrail.queries"):
        workspace.run(loadable(rows)[is_new])
    assert not {"ledger/accounts", "patterns/roster"} & {record.args[0] for record in caplog.records if record.args}
    assert before & nodes()
    daily = stored()

    shutil.rmtree(workspace.folder / FOLDER)
    workspace.query("MATCH (a:Flagged) REMOVE a:Flagged, a.risk", write=True)
    workspace.run()
    assert stored() == daily


@pytest.mark.parametrize("pairs", [["ab"], ["aa", "bb"], ["ab", "bc", "ca"]])
def test_a_ledger_with_next_to_nothing_in_it_gets_a_report(workspace, cli, tmp_path, pairs):
    rows = [(*pair, "2024-01-01", 0) for pair in pairs]
    pd.DataFrame(rows, columns=LEDGER.columns).to_csv(file := tmp_path / "tiny.csv", index=False)
    assert cli(workspace, "run", file).code == 0
    assert "No window (week) has a community" in (workspace.folder / "report.html").read_text()
    assert json.loads(cli(workspace, "communities", "--format", "json").out) == []


def test_hostile_names_stay_text_in_the_report_the_terminal_and_csv(workspace, cli, tmp_path):
    names = ["<script>alert(1)</script>", "=cmd|'/c calc'!A1", "[bold]\x1b[2J", "'}) DETACH DELETE n //", r"$\frac{$"]
    rows = [(names[0], name, "2024-01-01", 100) for name in names[1:]]
    pd.DataFrame(rows, columns=LEDGER.columns).to_csv(file := tmp_path / "hostile.csv", index=False)
    printed = cli(workspace, "run", file)
    page = (workspace.folder / "report.html").read_text()
    assert "<script>alert" not in page
    assert "&lt;script&gt;alert" in page
    assert json.loads(cli(workspace, "communities", "--format", "json").out)[0]["accounts"] == sorted(names)
    listing = ("query", "MATCH (a:Account) RETURN a.id AS id")
    table = cli(workspace, *listing).out
    assert "\x1b" not in printed.out + printed.err + table
    assert r"[bold]\x1b[2J" in table
    assert "\n'=cmd" in cli(workspace, *listing, "--format", "csv").out


def test_a_run_reads_only_the_files_of_a_folder_that_it_has_not_loaded(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("moneytrail.reports.overview.write_report", lambda *_: None)
    rows, inbox, outcomes = random_ledger(weeks=2, rows_a_week=50), tmp_path / "inbox", []
    inbox.mkdir()
    rows[:50].to_csv(inbox / "1.csv", index=False)
    workspace.run(inbox)
    rows[50:].to_csv(inbox / "2.csv", index=False)
    summary = workspace.run(inbox, on_loaded=outcomes.append).iloc[0]
    assert (summary.written, summary.already_there, summary.transfers) == (50, 50, 100)
    assert outcomes[0].totals.map(len).tolist() == [0, 1]  # only the new file was reconciled
    with pytest.raises(MoneytrailError, match="read differently"):
        workspace.run(inbox, map={"sender": "receiver", "receiver": "sender"})
    workspace.unload(1)
    assert workspace.run(inbox).written[0] == 50
