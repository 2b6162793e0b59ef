import numpy as np
import pandas as pd
import pytest
from shift_ledgers import frame, results_of, steady, with_collector

from moneytrail.settings import Settings
from moneytrail.shifts.paper import DETECTORS


def test_a_new_collector_leads_and_its_sentence_has_the_figures(db):
    transfers = pd.concat(
        [steady().query("sender != 'a00' and receiver != 'a00'"), frame([("a01", "a00", "2024-01-09", 5.0)])]
    )
    table = results_of(db, with_collector(transfers)).table
    first = table.iloc[0]
    assert (first.node, first.period, first.metric, first.direction) == ("a00", "2024-02", "in_strength", "gainer")
    assert first.reason == (
        f"Rose from rank {first.rank_before} to {first.rank_after} of 60 by money received. "
        "It received 13,605.00 from 15 counterparties in 2024-02, against 5.00 from 1 counterparty in 2024-01. "
        "The change came through a44 (new: 914.00), a43 (new: 913.00), a42 (new: 912.00) and 12 more."
    )
    assert first.score > 3 * table.score[1]
    assert set(table.node) <= {"a00", "a01", *(f"a{30 + n}" for n in range(15))}


def test_sentences_quote_each_currency_apart(db):
    transfers = frame([("a", "b", "2024-01-15", 0.1), *(("a", "b", "2024-02-15", x) for x in (0.1, 0.2, 0.00042))])
    transfers = transfers.assign(currency=["EUR", "EUR", "EUR", "BTC"], value=[0.1, 0.1, 0.2, 25])
    assert "(0.10 EUR to 0.00042 BTC + 0.30 EUR)" in results_of(db, transfers).table.reason[0]


def test_accounts_that_make_their_first_small_payment_stay_off_the_top(db):
    newcomers = frame((f"new{n}", f"a{n % 60:02}", "2024-02-12", 20.0 + n) for n in range(120))
    table = results_of(db, pd.concat([with_collector(steady()), newcomers])).table
    assert table.node[0] == "a00"
    assert not table.node[:15].str.startswith("new").any()


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_ledger_that_ends_mid_month_makes_no_losers(db, method):
    results = results_of(db, steady().query("timestamp < '2024-02-12'"), method=method)
    assert results.table.empty
    assert "2024-01-01..2024-01-11 with 2024-02-01..2024-02-11" in results.notes[0]


def test_the_rise_comes_before_the_fall_that_undoes_it_and_before_lesser_periods(db):
    transfers = with_collector(with_collector(steady(4), month=3), "a05", month=4, payers=11)
    table = results_of(db, transfers).table
    assert table[["node", "period"]][:3].to_numpy().tolist() == [
        ["a00", "2024-03"],
        ["a05", "2024-04"],
        ["a00", "2024-04"],
    ]


def test_cash_is_not_ranked_and_changes_no_one(db):
    cash = frame(("CASH", f"a{n:02}", "2024-02-03", 9e6) for n in range(20))
    accounts = pd.DataFrame({"id": ["CASH"], "pseudo": True})
    expected = results_of(db, with_collector(steady())).table
    assert results_of(db, pd.concat([with_collector(steady()), cash]), accounts).table.equals(expected)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_list_depends_on_neither_ids_nor_row_order(db, method):
    transfers = with_collector(pd.concat([steady(), steady(links=80, seed=1).query("timestamp > '2024-02'")]))
    names = {f"a{n:02}": f"z{new}" for n, new in enumerate(np.random.default_rng(0).permutation(60))}
    renamed = transfers.replace(names).sample(frac=1, random_state=0)
    columns = ["node", "metric", "rank_before", "rank_after"]
    expected = results_of(db, transfers, method=method).table[columns].replace(names)
    assert len(expected) > 30
    assert results_of(db, renamed, method=method).table[columns].equals(expected)


def test_an_unstable_metric_is_left_out_and_named(db):
    transfers = steady()
    february = transfers.timestamp > "2024-02"
    transfers.loc[february, "receiver"] = [f"a{59 - int(name[1:]):02}" for name in transfers.receiver[february]]
    results = results_of(db, transfers, method="paper", metrics=("in_degree", "out_strength"))
    assert set(results.table.metric) == {"out_strength"}
    assert [note.split(" (")[0] for note in results.notes] == [
        "in_degree is unstable, and is left out of 1 of 1 comparison: 2024-02"
    ]
    kept = results_of(db, transfers, method="paper", metrics=("in_degree",), min_stability=-1)
    assert set(kept.table.metric) == {"in_degree"}


def test_pagerank_names_the_payer_whose_standing_changed(db):
    transfers = pd.concat([steady(), frame(("feeder", "quiet", f"2024-0{month}-05", 50.0) for month in (1, 2))])
    table = results_of(db, with_collector(transfers, "feeder", payers=25), method="paper").table.set_index("node")
    assert table.metric["quiet"] == "pagerank"
    assert "feeder (50.00 both times)" in table.reason["quiet"]


@pytest.mark.parametrize("detector", DETECTORS)
def test_detectors_cope_with_rankings_that_hardly_move(db, detector):
    assert "a00" in set(results_of(db, with_collector(steady()), method="paper", detector=detector).table.node)


def test_banks_are_ranked_on_the_money_between_them(db):
    accounts = pd.DataFrame({"id": list("abcde"), "bank": ["X", "X", "Y", "Z", None]})
    before = [("a", "c", "2024-01-15", 10.0), ("c", "d", "2024-01-15", 40.0)]
    after = [("a", "c", 10.0), ("b", "c", 90.0), ("c", "d", 40.0), ("a", "b", 1e6), ("e", "d", 1e6)]
    transfers = frame([*before, *((a, b, "2024-02-15", amount) for a, b, amount in after)])
    results = results_of(db, transfers, accounts, by="bank")
    assert results.table.set_index("node").value_after.to_dict() == {"X": 100, "Y": 100}
    assert results.notes == ["Left out for want of a bank: 1 account."]


def test_our_bank_keeps_other_banks_customers_off_the_list(db):
    accounts = pd.DataFrame({"id": ["a00", "a31"], "bank": ["other", "ours"]})
    results = results_of(db, with_collector(steady()), accounts, settings=Settings(our_bank="ours"))
    assert results.table.node.tolist() == ["a31"]


def test_a_short_ledger_is_told_what_to_do(db):
    results = results_of(db, steady(1))
    assert results.table.empty
    assert "2024-01-01 to 2024-01-28" in results.notes[0]
    assert "--period week" in results.notes[0]
