"""The queue, its listings and its page, on one workspace that has run."""

import csv
import io
import json
import shutil

import pytest
from queue_ledgers import HOSTILE

from moneytrail.errors import MoneytrailError


def ring(workspace, account):
    rows = workspace.alerts(status="all", account=account)
    return rows[rows.typology != "bank shift"].iloc[0]


def test_each_scheme_is_one_alert_at_the_top(ran, ledger, cli):
    alerts = json.loads(cli(ran, "alerts", "--format", "json").out)
    expected = {part.typology.iloc[0]: part for name, part in ledger.groupby("scheme") if name}
    evidence = {one["typology"]: set(one["transfers"]) for one in alerts[:2]}
    assert evidence["cycle"] == set(expected["cycle"].transaction_id)
    # The collector's own spending in those days is evidence too.
    more = ledger[ledger.transaction_id.isin(evidence["fan-in"] ^ set(expected["fan-in"].transaction_id))]
    assert ((more.sender == "P020") | (more.receiver == "P020")).all()
    assert more.scheme.eq("").all()
    assert list(alerts[0])[:11] == [
        "rank",
        "id",
        "status",
        "score",
        "typology",
        "start",
        "end",
        "amount",
        "accounts",
        "transfers",
        "reason",
    ]
    assert [alert["rank"] for alert in alerts] == list(range(1, len(alerts) + 1))
    assert all(alert["score"] == pytest.approx(sum(alert["breakdown"].values()), abs=0.01) for alert in alerts)
    loop = ring(ran, "P001")
    assert (loop.amount, loop.turnover, loop.totals, loop.change) == (60_000, 352_500, "352,500 EUR", "new")


def test_a_banks_shift_is_an_alert_of_its_own_below_the_rings(ran, ledger):
    shifts = ran.alerts(typology="Bank shift")
    [shift] = shifts.to_dict("records")  # the two schemes move other banks too, and are not told twice
    assert shift["reason"].startswith("Bank 7 received money at a far higher rate from other banks in 2024-03")
    assert shifts["rank"].min() > 2
    total = ledger.set_index("transaction_id").amount[shift["transfers"]].sum()
    assert f"{len(shift['transfers'])} transfers of {total:,.2f} EUR" in shift["reason"]


def test_filters_and_their_mistakes(ran, cli):
    assert ran.alerts(min_amount=100_000).typology.tolist() == ["fan-in"]
    assert "cycle" not in set(ran.alerts(since="2024-03-01").typology)
    assert ran.alerts(status="dismissed").empty
    assert cli(ran, "alerts", "--status", "dismissed").code == 0
    for arguments, cause in [(("alerts", "--status", "shut"), "no status"), (("show", "nobody"), "has the id")]:
        outcome = cli(ran, *arguments)
        assert (outcome.code, cause in outcome.err) == (1, True)


def test_the_graph_holds_the_alerts_their_roles_risk_and_communities(ran):
    fan = ring(ran, "P020")
    query = "MATCH (:Alert {id: $id})-[i:INVOLVES]->(a) RETURN a.id AS id, i.role AS role, a:Flagged AS flagged"
    involved = ran.query(query, {"id": fan.id}).set_index("id")
    assert involved.role.to_dict() == fan.roles
    assert involved.index[involved.flagged].tolist() == fan.suspects == ["P020"]
    assert fan.roles["P020"] == "collector"
    held = "MATCH (c:Community) WHERE 'P001' IN c.accounts AND c.window_start <= $at < c.window_end RETURN c.id AS id"
    linked = ran.query("MATCH (:Account {id: 'P001'})-[:MEMBER_OF]->(c) RETURN c.id AS id").id
    assert linked.tolist().count(ran.query(held, {"at": ring(ran, "P001").start}).id.item()) == 1
    assert ran.query("MATCH (a:Account {id: 'P020'}) RETURN a.risk AS risk").risk.item() > 0.5


def test_accounts_and_transfers_list_everything_with_the_schemes_first(ran, ledger, cli):
    bad = ledger[ledger.scheme != ""]
    transfers, accounts = ran.transfers(), ran.accounts()
    assert sorted(transfers.id) == sorted(ledger.transaction_id)
    assert sorted(accounts.account) == sorted({*ledger.sender, *ledger.receiver})
    assert (transfers.risk.is_monotonic_decreasing, accounts.risk.is_monotonic_decreasing) == (True, True)
    assert set(transfers.id[: len(bad)]) == set(bad.transaction_id) <= set(ran.transfers(flagged=True).id)
    assert set(accounts.account[:7]) == {*ledger.sender[ledger.scheme == "loop"], "P020"}  # and not the fan's payers
    listed = list(csv.DictReader(io.StringIO(cli(ran, "transfers", "--limit", "3", "--format", "csv").out)))
    assert [row["id"] for row in listed] == transfers.id[:3].tolist()
    assert ring(ran, "P020").id in accounts.set_index("account").reason["P020"]


def test_show_gives_each_kind_with_its_evidence_and_text_stays_text(ran, cli):
    loop = ring(ran, "P001")
    kinds = {
        "alert": loop.id.lower(),
        "account": "P002",
        "community": loop.communities[0],
        "transfer": loop.transfers[0],
    }
    for kind, name in kinds.items():
        [shown] = json.loads(cli(ran, "show", name, "--format", "json").out)
        assert (shown["kind"], bool(shown["evidence"])) == (kind, True)
        printed = cli(ran, "show", name).out
        assert (shown["evidence"][0]["id"] in printed, "\x1b" in printed) == (True, False)
    [shown] = ran.show(loop.id).to_dict("records")
    assert [(one["id"], one["reference"]) for one in shown["evidence"]] == [(name, HOSTILE) for name in loop.transfers]


def test_a_community_too_large_to_show_says_so_and_gives_no_partial_total(ran, monkeypatch):
    name = ring(ran, "P020").communities[0]
    whole = ran.show(name).iloc[0]
    assert (whole.whole, len(whole.members), ring(ran, "P020").id) == (True, whole["size"], whole.alerts[0]["id"])
    monkeypatch.setattr("moneytrail.views.rows.COMMUNITY_ROWS", 3)
    part = ran.show(name).iloc[0]
    assert (part.whole, part.totals, len(part.evidence)) == (False, None, 3)
    assert part.members == sorted(whole.members, key=lambda member: -member["pagerank"])[:3]
    assert ran.show(name, limit=0).iloc[0].to_dict() == whole.to_dict()


def test_an_unknown_bank_is_refused_and_not_remembered(ran):
    with pytest.raises(MoneytrailError, match=r"No account in the ledger is at the bank 'bank 7'.*'Bank 7'"):
        ran.run(our_bank="bank 7")
    assert ran.settings.our_bank is None


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("MATCH (a:Account RETURN a", "Invalid input"),
        ("MATCH (a:Account) RETURN a", "column `transfer`"),
        ("RETURN 7 AS transfer", "transfers or their ids"),
        ("RETURN 'T-none' AS transfer", "no transfer has that id"),
        ("RETURN 'T00001' AS transfer, 'high' AS score", "must be a number"),
        ("MATCH ()-[t:TRANSFER]->() SET t.amount = 0 RETURN t AS transfer", "(?i)writ"),
    ],
)
def test_a_broken_signal_is_named_and_costs_no_results(ran, query, cause):
    file = ran.folder / "signals/mine.cypher"
    file.parent.mkdir(exist_ok=True)
    file.write_text(query)
    try:
        with pytest.raises(MoneytrailError, match=cause) as error:
            ran.run()
    finally:
        file.unlink()
    assert "mine.cypher" in str(error.value)
    assert ring(ran, "P001").amount == 60_000


def test_evaluate_labels_each_test_and_sets_it_beside_chance(ran, ledger, cli, tmp_path):
    ledger[ledger.scheme != ""][["transaction_id", "scheme", "typology"]].to_csv(tmp_path / "truth.csv", index=False)
    rows = json.loads(cli(ran, "evaluate", tmp_path / "truth.csv", "--budget", "2", "--format", "json").out)
    value = {(row["test"], row["method"], row["measure"], row["typology"]): row["value"] for row in rows}
    assert value["look-back", "signals", "account average precision", ""] > 0.8  # its payers are no suspects
    assert value["look-back", "chance", "account average precision", ""] == pytest.approx(21 / 256, abs=1e-4)
    assert value["look-back", "signals", "alert precision at 2", ""] == 1
    assert value["look-back", "signals", "recall", "cycle"] == 1
    assert value["past-only", "signals", "transfer average precision", ""] > 0.9
    assert value["planted, large amounts", "signals", "recall", "all"] > 0.5
    assert "Past-only replay" in (ran.folder / "validation.html").read_text("utf-8")
    assert len(ran.transfers()) == len(ledger)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("transaction_id\nT00001\nT00002\n", "Too few labels.* 2 transfers"),
        ("Transaction ID;Is Fraud\nT00001;1\nT00002;0\n", "Too few labels.* 1 transfer "),
        ("T00001\nT00002\nT00003\n", "Too few labels.* 3 transfers"),
        ("transaction_id\n", "Too few labels"),
        ("transaction_id\n17\n", "ids such as '17', and the ledger such as 'T0"),
        ("amount,currency\n1,EUR\n", "column named transaction_id or account"),
        (None, "no labels to learn from"),
    ],
)
def test_labels_that_cannot_be_learnt_from_say_why(ran, tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text or "")
    with pytest.raises(MoneytrailError, match=cause):
        ran.learn(text and tmp_path / "labels.csv")


def test_the_report_works_by_keyboard_offline_and_runs_none_of_the_ledgers_text(ran, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    queue, loop, requests, errors = ran.alerts(), ring(ran, "P001"), [], []
    ran.show(loop.id, report=tmp_path / "alert.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1280, "height": 720})
        page.context.set_offline(True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((ran.folder / "report.html").as_uri())
        shown = page.locator(".alert:visible")
        assert shown.get_attribute("data-id") == queue.id[0]
        assert page.locator(".flow .pane").evaluate("pane => pane.scrollWidth <= pane.clientWidth")
        for key, place in (("j", 1), ("ArrowDown", 2), ("k", 1)):
            page.keyboard.press(key)
            assert shown.get_attribute("data-id") == queue.id[place]
        for place in (0, 2):
            page.locator("#queue a").nth(place).click()
        page.go_back()
        playwright.expect(shown).to_have_attribute("data-id", queue.id[0])
        page.evaluate("location.hash = 'A-0000000000'")
        playwright.expect(page.locator("#chosen")).to_contain_text("Not on this page")
        page.select_option("#order", "amount")
        assert page.locator("#queue li").first.get_attribute("data-id") == queue.id[queue.amount.idxmax()]
        page.select_option("#typology", "fan-in")
        assert shown.get_attribute("data-id") == ring(ran, "P020").id
        page.select_option("#typology", "")
        page.click("h1")
        page.keyboard.press("/")
        page.keyboard.type("<script>WÍNDOW.broken")
        assert (page.locator("#queue li:visible").count(), shown.get_attribute("data-id")) == (1, loop.id)
        assert (HOSTILE in shown.text_content(), page.url.endswith(loop.id)) == (True, True)
        page.emulate_media(media="print")
        assert shown.locator(".pane").evaluate_all("all => all.every(one => one.scrollHeight <= one.clientHeight + 1)")
        assert page.evaluate("window.broken") is None
        page.goto((tmp_path / "alert.html").as_uri())
        assert loop.reason in page.inner_text(".alert")
    assert (errors, [url for url in requests if not url.startswith("file:")]) == ([], [])
