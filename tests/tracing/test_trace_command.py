import json
from decimal import Decimal

import pandas as pd
import pytest
from lxml import html

from moneytrail.errors import MoneytrailError

HOSTILE = "<img src=x onerror=alert(1)>\x1b[2J'\"}) //"
ROWS = [
    ("t1", "X", "0010", "2024-03-01", 100),
    ("t2", "A", "0010", "2024-03-02", 100.01),
    ("t3", "0010", "0010", "2024-03-03", 999),
    ("t4", "0010", "C", "2024-03-04", 100),
    ("t5", "C", "CASH", "2024-03-05", 40),
    ("t6", "CASH", "D", "2024-03-06", 40),
    ("t7", "D", "E", "2024-03-07", 25),
]


@pytest.fixture
def loaded(workspace):
    ledger = pd.DataFrame(ROWS, columns=["id", "sender", "receiver", "timestamp", "amount"])
    workspace.load(ledger.assign(currency="EUR", reference=HOSTILE, receiver_name=HOSTILE))
    return workspace


def held(table):
    return {row.account: row.held for row in table.itertuples() if row.held}


def test_a_trace_says_where_the_money_is_and_draws_it(loaded, cli):
    done = cli(loaded, "trace", "A", "--format", "json")
    assert [
        [row[key] for key in ("account", "received", "held", "hops", "outcome", "transfers")]
        for row in json.loads(done.out)
    ] == [
        ["0010", 100.01, 50.01, 1, "rests", ["t2"]],
        ["C", 50, 30, 2, "rests", ["t4"]],
        ["CASH", 20, 20, 3, "left the ledger", ["t5"]],
        ["A", 0, 0, 0, "passed on", []],
    ]
    for words in ("Traced 100.01 EUR forward", "pro rata", "opening balances", "20 EUR (20.0%) left the ledger"):
        assert words in done.err

    page = html.parse(loaded.folder / "trace.html")
    assert "100.01 EUR" in page.xpath("//svg[@class='drawing']//text[@class='label']/text()")
    assert not page.xpath("//img | //script")
    assert any(name.startswith("<img src=x") for name in page.xpath("//bdi/text()"))
    table = cli(loaded, "trace", "A")
    assert "<img" in table.out
    assert "\x1b" not in table.out + table.err


def test_starts_directions_and_limits(loaded):
    assert held(loaded.trace(transfer="t4", backward=True, rule="fifo")) == {"X": 100}
    assert held(loaded.trace("E", backward=True)) == {"CASH": 25}
    assert held(loaded.trace(transfer="t6")) == held(loaded.trace("CASH")) == {"D": 15, "E": 25}
    assert held(loaded.trace("A", until="2024-03-03")) == {"0010": 100.01}
    assert held(loaded.trace("C", backward=True, since="2024-03-02")) == {"0010": 50, "A": 50}
    assert "taken as 0" in " ".join(loaded.trace("A", zero_opening=True).attrs["notes"])
    cut = loaded.trace(["A", "X"], max_hops=2)
    assert cut.attrs["traced"] == Decimal("200.01")
    assert cut.set_index("account").outcome["C"] == "cut short"
    assert "Cut short at 2 hops. --max-hops sets that." in cut.attrs["notes"]
    carried = loaded.trace("A", by_transfer=True)
    assert carried[["id", "amount", "traced"]].to_numpy().tolist() == [
        ["t2", 100.01, 100.01],
        ["t4", 100, 50],
        ["t5", 40, 20],
    ]


def test_mistakes_are_named(loaded):
    for accounts, options, words in [
        ([HOSTILE], {}, "There is no account"),
        ([], {}, "Name either"),
        ([], {"transfer": "t0"}, "There is no transfer 't0'"),
        ([], {"transfer": "t3"}, "moves no money"),
        (["E"], {}, "--backward"),
        (["A"], {"since": "2025-01-01"}, "in that time"),
        (["A"], {"min_amount": float("nan")}, "--min-amount"),
    ]:
        with pytest.raises(MoneytrailError, match=words):
            loaded.trace(accounts, **options)


def test_other_currencies_are_traced_at_their_value_and_an_iban_may_have_spaces(workspace):
    rows = [("DE02120300000000202051", "B", "2024-03-01", 100, "USD"), ("B", "C", "2024-03-02", 50, "EUR")]
    ledger = pd.DataFrame(rows, columns=["sender", "receiver", "timestamp", "amount", "currency"])
    workspace.load(ledger, base_currency="EUR", rates=pd.DataFrame({"currency": ["USD"], "rate": [0.912345]}))
    assert held(workspace.trace("de02 1203 0000 0000 2020 51")) == {"B": 41.23, "C": 50}
