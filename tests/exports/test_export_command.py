import json
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from hostile_ledger import MULES, NAME, REFERENCE, SOURCE, hostile_ledger
from python_calamine import CalamineWorkbook

from moneytrail.errors import MoneytrailError
from moneytrail.exports import selection, tables

LEDGER = hostile_ledger()


@pytest.fixture
def loaded(workspace, monkeypatch):
    monkeypatch.setattr(selection, "BATCH", 150)
    workspace.load(LEDGER)
    return workspace


def workbook(path):
    book = CalamineWorkbook.from_path(path)
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}
    return {name: pd.DataFrame(cells, columns=header) for name, (header, *cells) in sheets.items()}


def rows(table):
    return sorted(zip(table.sender, table.receiver, table.amount, strict=True))


def test_the_ledger_in_every_format(loaded, cli, tmp_path):
    done = cli(loaded, "export", "parquet")
    accounts, transfers = map(pd.read_parquet, done.out.splitlines())
    assert rows(transfers) == rows(LEDGER)
    assert transfers.timestamp.is_monotonic_increasing
    assert accounts.set_index("id").name[SOURCE] == NAME

    [path] = loaded.export("csv", tmp_path / "new/ledger.csv").file
    text = pd.read_csv(path, dtype=str)
    assert {f"'{SOURCE}", MULES[0]} <= set(text.sender)
    assert set(text.reference.dropna()) == {f"'{REFERENCE}"}

    [path] = loaded.export("xlsx").file
    sheets = workbook(path)
    assert list(sheets) == ["accounts", "transfers"]
    assert rows(sheets["transfers"]) == rows(LEDGER)

    graph = nx.read_graphml(loaded.export("graphml").file[0])
    assert sorted(graph.edges(data="amount")) == rows(LEDGER)
    assert graph.nodes[SOURCE] == {"name": NAME.replace("\x1b", "\\x1b"), "pseudo": False}

    lines = Path(loaded.export("FollowTheMoney").file[0]).read_text().splitlines()
    entities = {entity["id"]: entity["properties"] for entity in map(json.loads, lines)}
    assert len(entities) == len(lines)
    payments = [{name: value for name, [value] in facts.items()} for facts in entities.values() if "payer" in facts]
    assert rows(LEDGER) == sorted(
        (
            *(entities[paid[end]]["accountNumber"][0] for end in ("payerAccount", "beneficiaryAccount")),
            float(paid["amount"]),
        )
        for paid in payments
    )
    assert {entities[paid["payer"]]["name"][0] for paid in payments if paid.get("purpose") == REFERENCE} == {NAME}


def test_an_alert_a_community_a_case_and_an_account(loaded):
    loaded.run()
    alert = loaded.alerts(account=SOURCE).iloc[0]
    accounts, transfers, alerts = map(pd.read_parquet, loaded.export("parquet", id=alert["id"].upper()).file)
    assert (transfers["id"].tolist(), alerts["id"].tolist()) == (alert.transfers, [alert["id"]])
    assert accounts.set_index("id").alert_role.dropna().to_dict() == alert.roles

    community = loaded.communities(account="SINK").iloc[0]
    times = LEDGER.timestamp.dt.tz_localize("UTC")
    inside = LEDGER.sender.isin(community.accounts) & LEDGER.receiver.isin(community.accounts)
    [path] = loaded.export("parquet", id=community["id"], tables="transfers").file
    assert rows(pd.read_parquet(path)) == rows(
        LEDGER[inside & times.between(community.window_start, community.window_end)]
    )

    case = loaded.open_case(alert["id"], by="Analyst").iloc[0]
    assert nx.read_graphml(loaded.export("graphml", id=case["id"]).file[0]).size() == len(alert.transfers)

    [path] = loaded.export("parquet", id=SOURCE, tables="transfers").file
    assert Path(path).parent.parent == loaded.folder / "exports"
    assert rows(pd.read_parquet(path)) == rows(LEDGER[LEDGER.sender == SOURCE])

    for format in ("csv", "parquet"):
        assert [Path(file).stem for file in loaded.export(format).file] == [
            "accounts",
            "transfers",
            "alerts",
            "communities",
        ]
    assert len(workbook(loaded.export("excel").file[0])["communities"]) == len(loaded.communities())


def test_a_subgraph_keeps_parallel_transfers(loaded, monkeypatch):
    pytest.importorskip("py2neo", reason="the extra py2neo is not installed")
    graph = loaded.subgraph(SOURCE)
    found = sorted((one.start_node["id"], one.end_node["id"], one["amount"]) for one in graph.relationships)
    assert found == rows(LEDGER[LEDGER.sender == SOURCE])
    assert {node["name"] for node in graph.nodes} == {NAME, None}
    monkeypatch.setitem(sys.modules, "py2neo", None)
    with pytest.raises(MoneytrailError, match=r"moneytrail\[py2neo\]"):
        loaded.subgraph(SOURCE)


def test_mistakes_are_named_and_cost_no_file(loaded, tmp_path, monkeypatch):
    (mine := tmp_path / "transfers.csv").write_text("the bank's file")
    monkeypatch.setattr(tables, "EXCEL_ROWS", 100)
    for arguments, options, words in [
        (["csv", tmp_path], {}, "--overwrite"),
        (["pdf"], {}, "There is no format"),
        (["csv"], {"id": "nobody"}, "No alert, case"),
        (["csv"], {"tables": "alerts"}, "moneytrail run"),
        (["csv", tmp_path / "a.csv"], {"tables": ["accounts", "transfers"]}, "Name a folder"),
        (["csv", tmp_path / "a.xlsx"], {}, "ends in .csv"),
        (["excel"], {}, "CSV or Parquet"),
    ]:
        with pytest.raises(MoneytrailError, match=words):
            loaded.export(*arguments, **options)
    assert [file.read_text() for file in tmp_path.glob("*.*")] == ["the bank's file"]
    loaded.export("csv", mine, overwrite=True)
    assert len(pd.read_csv(mine)) == len(LEDGER)
