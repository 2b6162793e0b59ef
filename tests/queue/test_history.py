"""The queue over time: more data, verdicts, an import taken back, the user's own signals, and learning."""

import json
from dataclasses import replace

import pytest
import queue_ledgers
from ledgers import empty
from queue_ledgers import FAN_BREAK, START, accounts, loadable

from moneytrail.alerts import listing
from moneytrail.cases.labels import verdict_labels
from moneytrail.learning import targets
from moneytrail.learning.fitting import UNKNOWN
from moneytrail.ledger.findings import finding_of
from moneytrail.ledger.reading import read_ledger
from moneytrail.queue.detectors import detect
from moneytrail.runtime.notices import Collected
from moneytrail.runtime.values import plain


@pytest.fixture
def town(workspace):
    workspace.remember(window="month")
    workspace.report = lambda: None  # it has tests of its own, and takes seconds
    return workspace


def state(workspace):
    """All that does not depend on history. An alert's evidence does: it keeps what earlier runs showed."""
    alerts = workspace.alerts().query("detected")[["typology", "score", "suspects"]]
    graph = workspace.query("MATCH (a:Account) RETURN a.id, labels(a), a.risk, a.risk_signal ORDER BY a.id")
    return [plain(table.to_numpy().tolist()) for table in (alerts, workspace.transfers(), graph)]


def by_typology(workspace, typology):
    [alert] = workspace.alerts(
        status="all", typology=typology, account={"fan-in": "P020", "cycle": "P001"}[typology]
    ).to_dict("records")
    return alert


def test_an_alert_grows_under_its_id_and_outlasts_its_import_once_decided(town, ledger):
    early, late = ledger[ledger.day < FAN_BREAK], ledger[ledger.day >= FAN_BREAK]
    town.run(loadable(early), accounts=accounts(ledger))
    first = by_typology(town, "fan-in")
    town.run(loadable(late))
    fan, loop = by_typology(town, "fan-in"), by_typology(town, "cycle")
    assert (fan["id"], fan["first_raised"]) == (first["id"], first["first_raised"])
    assert (fan["change"], fan["added"]) == ("grown", (late.scheme == "funnel").sum())
    assert (fan["id"] in set(town.alerts(new=True).id), loop["id"] in set(town.alerts(new=True).id)) == (True, False)
    stepwise = state(town)
    assert town.audit(on="today").id.tolist() == town.alerts().id.tolist()  # also those that this run left as they were
    assert town.audit(limit=1).what.tolist() == town.audit().what.tolist()[-1:]

    town.decide(loop["id"], "suspicious", "Round trip", by="ann")
    target = targets.of_verdicts(
        town.db, read_ledger(town.db), verdict_labels(town.db), listing.read_alerts(town.db), None
    )
    assert ((target == 1).sum(), target[0]) == (6, UNKNOWN)
    town.unload(town.imports().query(f"rows == {len(early)}").id.item())
    town.run()
    lapsed = by_typology(town, "cycle")
    assert (lapsed["id"], lapsed["status"], lapsed["detected"]) == (loop["id"], "suspicious", False)
    assert (lapsed["transfers"], town.show(loop["id"]).decisions[0][0]["note"]) == (loop["transfers"], "Round trip")
    assert town.query("MATCH (a:Account {id: 'P003'}) RETURN a:Flagged AS flagged").flagged.tolist() == [False]
    assert town.query("MATCH (q:Queue) RETURN q.alerts AS ids ORDER BY q.at").ids.map(len).gt(0).sum() == 3

    empty(town)
    town.run(loadable(ledger).sample(frac=1, random_state=0), accounts=accounts(ledger))
    assert state(town) == stepwise


def test_an_undecided_alert_stays_when_it_fades_and_gets_an_outcome_when_it_is_unloaded(town, ledger, monkeypatch):
    def fading(*arguments):
        """As when later dealings explain them: the loop is no longer raised, and the fan keeps half of its rows."""
        found = detect(*arguments)
        fan = next(one for one in found.findings if one.typology == "fan-in")
        half = finding_of(arguments[0], "flows", "fan-in", fan.rows[:7], {"fan_in": 21}, "Half.", suspects=fan.suspects)
        return replace(found, findings=[half])

    town.session.notices = told = Collected()
    town.run(loadable(ledger[ledger.scheme != "loop"][:-1]), loadable(ledger[ledger.scheme == "loop"]))
    fan, loop = by_typology(town, "fan-in"), by_typology(town, "cycle")
    with monkeypatch.context() as patch:
        patch.setattr("moneytrail.queue.search.detect", fading)
        town.run(loadable(ledger[-1:]))
    queue = town.alerts().set_index("id")
    assert queue.transfers[fan["id"]] == fan["transfers"]
    assert queue.fall[fan["id"]].startswith(f"Its score has fallen from {fan['score']:.0f}")
    assert (queue.status[loop["id"]], queue.detected[loop["id"]]) == ("open", False)
    assert "ordinary business" in queue.fall[loop["id"]]

    town.unload(2)
    town.run()
    assert loop["id"] not in set(town.alerts(status="all").id)
    assert town.audit(loop["id"]).what.iloc[-1] == "withdrawn without a verdict: the evidence was unloaded"
    assert town.show(loop["id"]).status[0] == "withdrawn"
    assert any(loop["id"] in note and "withdrawn" in note for note in told.notes)
    assert town.verify_audit().problems[0] == []


def test_a_users_signal_and_a_banks_view(town, ledger):
    (town.folder / "signals").mkdir()
    (town.folder / "signals/watch.cypher").write_text(
        "\ufeff// The watch list.\r\nMATCH (:Account {id: 'P044'})-[t:TRANSFER]->(:Account {id: 'S4'})\r\n"
        "RETURN t AS transfer, 500 AS score, 'on the watch list' AS reason;\r\n",
        "utf-8",
    )
    town.run(loadable(ledger), accounts=accounts(ledger), our_bank="Bank 20")
    alerts, watched = town.alerts(), ledger.query("sender == 'P044' and receiver == 'S4'")
    assert (alerts.typology[0], alerts.breakdown[0]) == ("watch", {"watch.cypher": 500})
    assert alerts.reason[0].endswith(": on the watch list.")
    assert set(town.transfers(limit=len(watched)).id) == set(watched.transaction_id)
    customers = set(accounts(ledger).query("bank == 'Bank 20'").account)
    assert set(town.accounts().account) == customers
    assert all(customers.intersection(members) for members in alerts.accounts)

    (town.folder / "signals/watch.cypher").unlink()
    town.run()
    assert (town.alerts().typology[0], town.transfers().set_index("id").flagged[watched.transaction_id].any()) == (
        "fan-in",
        False,
    )
    assert town.show(alerts.id[0]).reason[0] == alerts.reason[0]
    assert town.audit(alerts.id[0]).what.iloc[-1].startswith("withdrawn without a verdict: a signal of your own")


def test_a_row_that_sums_several_payments_is_never_called_one(town, ledger, cli):
    town.run(loadable(ledger).assign(count=(ledger.scheme == "funnel") * 2 + 1))
    fan, loop = by_typology(town, "fan-in"), by_typology(town, "cycle")
    assert fan["reason"].endswith(" 14 of the transfers together sum 42 payments.")
    assert ["payments" in cli(town, "show", alert["id"]).out for alert in (fan, loop)] == [True, False]


def test_verdicts_teach_which_alerts_matter(town):
    """Large rings that the analysts always dismiss outscore the small ones that they report."""
    rings = [
        (f"{kind}{day}-{hop}", f"{kind}{day}-{(hop + 1) % hops}", day + hop / 4, amount * (1 - hop / 500), kind, "")
        for day in range(2, 88, 6)
        for kind, hops, amount in (("club", 8, 40_000 + 900 * day), ("bad", 4, 3_000 + day))
        for hop in range(hops)
    ]
    ledger = queue_ledgers.town(more=rings)
    town.run(loadable(ledger))
    alerts = town.alerts().assign(kind=lambda rows: rows.accounts.str[0].str.extract(r"(\D+)")[0])
    old = alerts[alerts.start < START.replace(month=3, day=15)]
    town.decide(old.id[old.kind == "bad"].tolist(), "suspicious", "Reported", by="ann")
    town.decide(old.id[old.kind == "club"].tolist(), "dismissed", "A savings club", by="ann")
    card = town.learn().iloc[0]
    assert (card.adopted, card.labels) == (True, "verdicts")
    newer = alerts.drop(old.index).set_index("id")
    before, after = newer["rank"], town.alerts().set_index("id")["rank"][newer.index]
    assert before[newer.kind == "club"].min() < before[newer.kind == "bad"].min()
    assert after[newer.kind == "bad"].max() < after[newer.kind == "club"].min()


def test_labels_teach_what_the_signals_miss_until_the_model_is_forgotten(town, ledger, cli, tmp_path):
    town.run(loadable(ledger))
    label_free, until = state(town), START.replace(month=3, day=10)
    bad = ledger[ledger.typology != ""]
    bad[["transaction_id"]].to_csv(tmp_path / "all.csv", index=False)
    [card] = json.loads(cli(town, "learn", "--labels", tmp_path / "all.csv", "--until", until, "--format", "json").out)
    assert card["adopted"]
    assert card["fitted_on"] + card["judged_on"] == (bad.timestamp < until).sum()

    later = town.transfers().query("timestamp >= @until")
    unseen = set(bad.query("typology == 'oddity' and timestamp >= @until").transaction_id)
    flagged = set(later.id[later.flagged])
    assert (len(flagged & unseen) >= 0.9 * len(unseen), len(flagged - set(bad.transaction_id)) <= 2) == (True, True)
    assert later.flagged.equals(later.risk >= 0.5)
    assert "larger than" in town.alerts(typology="like known cases").reason[0]
    measures = town.evaluate(bad[["transaction_id"]], replay=0, plant=False).query("measure == 'transfer F1'")
    after = measures[measures.test.str.contains("after")].set_index("method").value
    assert after["learnt model"] > after["signals"]

    assert town.forget()
    assert state(town) == label_free
