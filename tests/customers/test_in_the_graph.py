"""One small bank, used from its first load to a cleared namesake. Runs are slow, so it is one story."""

import json

import pandas as pd
import pytest

from moneytrail.customers.refreshing import refresh
from moneytrail.errors import ConflictError, InputError, NotFoundError

FILE = pd.DataFrame(
    [
        ("a1", "K1", "Ada Voss", "Hafenstraße 7, 09902 Elbtal", "+49 171 5550182", "1.000"),
        ("a2", "K1", "Ada Voss", "", "", ""),
        ("b", "K2", "Bo Lind", "Hafenstr. 7, 09902 Elbtal", "", ""),
        ("c", "K3", "Viktor Zhelezniakov", "Seeweg 2, 09901 Elbtal", "0171 555 0182", ""),
    ],
    columns=["account", "customer_id", "name", "address", "phone", "expected_monthly_turnover"],
)
LEDGER = pd.DataFrame(
    [
        ("2025-01-06", "Pokladna 2", "a1", "", 2500),
        ("2025-01-06", "Pokladna 2", "b", "", 20),
        ("2025-01-07", "a1", "a2", "", 400),
        ("2025-03-03", "a2", "x", "Yousef Al Kharrouby", 99.5),
        ("2025-03-04", "b", "y", "Corner Shop", 5),
    ],
    columns=["date", "sender", "receiver", "receiver_name", "amount"],
).assign(currency="EUR")
LISTED = pd.DataFrame({"name": ["Yusuf al-Kharubi", "Victor Zheleznyakov"], "list": "sanctions"})


def owners(db):
    return set(db.query("MATCH (c:Customer)-[:OWNS]->(a) RETURN c.id, a.id").itertuples(index=False, name=None))


def history(db):
    found = db.query("MATCH (c:Customer)-[:CHANGED]->(h) RETURN c.id, h.particular, h.before, h.after ORDER BY h.at")
    return [tuple(row) for row in found.fillna("").to_numpy().tolist()]


def test_customers_follow_their_files(workspace, db, monkeypatch):
    monkeypatch.setattr("moneytrail.customers.reading.ACCOUNTS_A_QUERY", 2)
    workspace.load(accounts=FILE)
    first = {("K1", "a1"), ("K1", "a2"), ("K2", "b"), ("K3", "c")}
    assert owners(db) == first
    assert set(workspace.find("hafenstrasse 7").id) == {"a1", "a2", "b"}
    assert set(workspace.find("0049 171 5550182").id) == {"a1", "a2", "c"}
    assert workspace.find("Hafenstraße 77").empty

    newer = pd.DataFrame({"account": ["b", "d"], "customer_id": ["K2", "K4"], "address": ["Parkweg 1, Elbtal", ""]})
    workspace.load(accounts=newer)
    refresh(db)
    moved = ("K2", "address", "Hafenstr. 7, 09902 Elbtal", "Parkweg 1, Elbtal")
    assert (owners(db), history(db)) == (first | {("K4", "d")}, [moved])

    workspace.unload(2)
    assert (owners(db), history(db)) == (first, [moved, (*moved[:2], *moved[:1:-1])])
    assert set(db.query("MATCH (c:Customer) RETURN c.id AS id").id) == {"K1", "K2", "K3"}


def test_a_list_replaces_only_itself(workspace, cli):
    workspace.load(watchlist=[LISTED, pd.DataFrame({"name": ["Yusuf al-Kharubi"], "list": "own"})])
    hits = json.loads(cli(workspace, "screen", "AL KHARROUBY, Yousef", "Ada Voss", "--format", "json").out)
    assert [(hit["name"], hit["list"]) for hit in hits] == [
        ("Yusuf al-Kharubi", "own"),
        ("Yusuf al-Kharubi", "sanctions"),
    ]

    assert workspace.imports()[["kind", "rows"]].to_numpy().tolist() == [["watchlist", 1], ["watchlist", 2]]
    with pytest.raises(InputError, match="watchlists --remove"):
        workspace.unload(workspace.imports().file[0])

    workspace.load(watchlist=LISTED[1:])
    assert workspace.screen("Yusuf Kharubi", "Viktor Zhelezniakov").list.tolist() == ["own", "sanctions"]
    with pytest.raises(NotFoundError):
        workspace.remove_watchlist("other")
    workspace.remove_watchlist("own", "sanctions")
    with pytest.raises(ConflictError, match="No watchlist"):
        workspace.screen("Yusuf Kharubi")


def test_from_the_first_run_to_a_cleared_namesake(workspace, cli):
    workspace.run(LEDGER, accounts=FILE, watchlist=LISTED, window="year")
    ranked = workspace.customers()
    assert (set(ranked.customer[:2]), ranked.customer[2:].tolist()) == ({"K1", "K3"}, ["K2"])

    # Only the account that paid the listed name is a suspect.
    reasons = workspace.accounts().set_index("account").reason
    assert [reasons[id].startswith("Another account of the same customer") for id in ("a1", "a2")] == [True, False]
    assert workspace.show("a1").reason[0] == reasons["a1"]

    ada = workspace.show("k1").iloc[0]
    assert [
        (month["money_in"], month["cash_in"], month["money_out"], month["times_declared"]) for month in ada.months
    ] == [
        ("2,500 EUR", "2,500 EUR", "0", 2.5),
        ("0", "0", "0", 0),
        ("0", "0", "99.50 EUR", 0),
    ]
    assert {"check": "watchlists", "ran": True, "detail": "By name, against sanctions."} in ada.checks
    assert "Matches Victor Zheleznyakov on sanctions" in cli(workspace, "show", "customer c").out
    printed = cli(workspace, "show", "K1").out
    assert all(text in printed for text in ("Yousef Al Kharrouby", "Bo Lind (K2)", "No opening date is on file."))

    [phone] = workspace.links("K3").id
    assert cli(workspace, "link", "undo", phone, "--reason", "The number was given out again").code == 0
    [payee] = workspace.alerts(typology="watchlist", account="x").id
    workspace.decide(payee, "dismissed", "A namesake")
    more = LEDGER[3:4].assign(date="2025-04-01", sender="b", amount=90_000)
    cash = [(f"2025-04-0{day}", "CASH", "c", "", 9_500) for day in range(1, 7)]
    more = pd.concat([more, pd.DataFrame(cash, columns=LEDGER.columns[:5]).assign(currency="EUR")])
    [listed] = workspace.alerts(account="c").id
    workspace.run(more, watchlist=LISTED.assign(date_of_birth=["", "1961"]))
    assert dict(workspace.links()[["kind", "status"]].to_numpy()) == {"address": "found", "phone": "undone"}
    assert workspace.alerts(typology="watchlist", account="x").empty
    [both] = workspace.alerts(typology="watchlist", account="c").itertuples()
    assert (both.id, {"watchlist", "structuring"} <= both.breakdown.keys()) == (listed, True)
    assert "6 transfers among 1 account" in cli(workspace, "case", "open", listed).out
    assert "also clears" in cli(workspace, "decide", listed, "dismissed", "--note", "A namesake's takings").err

    workspace.run(watchlist=LISTED.assign(aliases=["Abu Karim", ""], date_of_birth=["", "1961"]))
    assert workspace.alerts(typology="watchlist").id.tolist() == [payee]
    [rest] = workspace.alerts(status="all", account="c").itertuples()
    assert (rest.id, rest.status, rest.reopened, rest.typology) == (listed, "dismissed", False, "structuring")
    assert cli(workspace, "audit", "--verify").code == 0
