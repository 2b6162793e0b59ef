import json
import re
from dataclasses import replace

import pandas as pd
import pytest
from shift_ledgers import frame, steady, with_collector

from moneytrail.ledger.reading import read_ledger
from moneytrail.reports.shifts import section
from moneytrail.shifts import stage, stored
from moneytrail.shifts.results import COLUMNS

ACCOUNTS = pd.DataFrame(
    {
        "account": [f"a{n:02}" for n in range(60)],
        "bank": [f"bank{n % 12}" for n in range(60)],
        "country": ["IR" if n == 30 else "NL" for n in range(60)],
        "sector": [f"sector{n // 6}" for n in range(60)],
        "risk_class": ["Low" if n < 40 else "High" for n in range(60)],
    }
)


@pytest.fixture
def loaded(workspace, tmp_path):
    ACCOUNTS.to_csv(tmp_path / "accounts.csv", index=False)
    workspace.load(with_collector(steady()), accounts=tmp_path / "accounts.csv")
    return workspace


def analyse(db, ledger, settings):
    staged = stage(db, ledger, settings)
    with db.transaction() as run:
        staged.publish(run)


def analysed(workspace):
    """Analyse, and say how many analyses each stored comparison has lived through."""
    analyse(workspace.db, read_ledger(workspace.db), workspace.settings)
    count = """MATCH (c:ShiftComparison {level: 'account'}) SET c.seen = coalesce(c.seen, 0) + 1
               RETURN c.seen AS seen, c.summary AS summary"""
    nodes = workspace.db.query(count, write=True)
    return {json.loads(row.summary)["period"]: row.seen for row in nodes.itertuples()}


def test_stored_results_equal_fresh_ones_and_are_never_stale(loaded):
    fresh = {by: loaded.shifts(by) for by in ("account", "bank", "country")}
    assert stored(loaded.db, loaded.settings) is None
    assert analysed(loaded) == {"2024-02": 1}
    for by, table in fresh.items():
        assert len(table)
        assert stored(loaded.db, loaded.settings, by).table.equals(table)
    assert stored(loaded.db, loaded.settings.changed(period="week")) is None

    march = with_collector(steady(3).query("timestamp > '2024-03'"), "0 sorts first", month=3, payers=25)
    loaded.load(march)
    assert stored(loaded.db, loaded.settings) is None
    last_run = stored(loaded.db, loaded.settings, even_outdated=True)
    assert last_run.outdated
    assert last_run.table.equals(fresh["account"])
    assert "have not been worked out" in section(loaded.db, loaded.settings.changed(period="week"))
    expected = loaded.shifts()
    assert expected.query("period == '2024-03'").node.iloc[0] == "0 sorts first"
    assert analysed(loaded) == {"2024-02": 2, "2024-03": 1}
    assert stored(loaded.db, loaded.settings).table.equals(expected)

    loaded.load(frame([("a01", "a02", "2024-01-20", 777.0)]))
    assert analysed(loaded) == {"2024-02": 1, "2024-03": 2}


def test_a_failed_analysis_leaves_the_last_one_whole(loaded, monkeypatch):
    analysed(loaded)
    expected, ledger = loaded.shifts(), read_ledger(loaded.db)
    monkeypatch.setattr("moneytrail.shifts.store.remarks", lambda *_: [{"Neo4j": "cannot store this"}])
    with pytest.raises(Exception, match="shifts/publish"):
        analyse(loaded.db, replace(ledger, value=ledger.value * 2), loaded.settings)
    assert stored(loaded.db, loaded.settings).table.equals(expected)


def test_the_command_lists_filters_and_evaluates(loaded, cli, tmp_path):
    def listed(*options):
        outcome = cli(loaded, "shifts", "--format", "json", "--limit", "0", *options)
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out)

    first = listed()[0]
    assert tuple(first)[:7] == COLUMNS
    assert (first["rank"], first["node"], first["counterparties"]) == (1, "a00", ["a44", "a43", "a42"])
    assert listed("--by", "sector", "--before", "2024-01", "--after", "2024-02")[0]["node"] == "sector0"
    assert {row["node"] for row in listed("--threshold", "low=1e9")} == {f"a{n}" for n in range(40, 45)}
    assert listed("--threshold", "1e9") == []

    paper = listed("--method", "paper", "--high-risk", "ir")
    assert [row["stratum"] for row in paper] == sorted(row["stratum"] for row in paper)
    assert (paper[0]["node"], paper[0]["high_risk_change"]) == ("a00", 900)
    assert "high-risk countries rose by 900.00" in paper[0]["reason"]

    (tmp_path / "verdicts.csv").write_text(
        "\ufeffAccount;Verdict\na00;Relevant\na59;relevant\na44;not relevant\n", "utf-8"
    )
    measures = json.loads(cli(loaded, "evaluate", tmp_path / "verdicts.csv", "--k", "4", "--format", "json").out)[0]
    assert [measures[name] for name in ("k", "precision", "average_precision", "r_star")] == [4, 0.25, 1, 0.5]

    for options, cause in {
        "--by colour": "No account has the property 'colour'. Accounts have: bank, country",
        "--method best": "Use one of: default, paper",
        "--method default --detector svm": "belong to --method paper",
        "--threshold low=much": "cannot be 'much'",
        "--period fortnight": "not a length of time",
        f"--report {tmp_path}/absent/page.html": "cannot be written",
    }.items():
        outcome = cli(loaded, "shifts", *options.split())
        assert (outcome.code, outcome.out) == (1, "")
        assert cause in outcome.err


def test_pages_have_the_charts_and_keep_names_as_text(workspace, tmp_path):
    workspace.load(with_collector(steady(), "<script>$x$</script>"))
    analysed(workspace)
    workspace.shifts(method="paper", report=tmp_path / "paper.html")
    for page in (section(workspace.db, workspace.settings), (tmp_path / "paper.html").read_text("utf-8")):
        assert "<script" not in page
        assert "&lt;script&gt;$x$" in page
        assert len(re.findall('class="chart"', page)) == 3
        assert all(title in page for title in ("PageRank (", "Overlap between metrics", "With Isolation Forest"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "b", "2024-01-05", 5.0)], "--period week"),
        ([("a", "a", "2024-01-05", 5.0), ("b", "b", "2024-02-05", 5.0)], "nothing to rank"),
        ([("a", "b", "2024-01-05", 5.0), ("a", "b", "2024-02-05", 5.0)], "has changed"),
        ([("a", "a", "2024-01-05", 5.0), ("a", "b", "2024-02-05", 5.0)], "b (new: 5.00)"),
    ],
)
def test_the_smallest_ledgers_get_a_section(workspace, rows, message):
    workspace.load(frame(rows))
    analysed(workspace)
    assert message in section(workspace.db, workspace.settings)
