import numpy as np
import pandas as pd
import pytest
from village import Village, abroad

from moneytrail import scenarios
from moneytrail.customers.links import find_links
from moneytrail.customers.profiles import profiles
from moneytrail.ledger import Ledger
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.passing import passed_on
from moneytrail.scenarios.book.tally import SPANS, Tally
from moneytrail.settings import Settings
from moneytrail.simulation.scoring import Export, judge


def scores(export, **settings):
    result = scenarios.detect(export.ledger, Settings(**settings), export.profiles, export.links, export.texts)
    return pd.Series(result.account_score, export.ledger.accounts.id)


def test_most_schemes_are_near_the_top_with_their_money(bank, export, result):
    schemes, true = judge([export.transaction_ids(one) for one in result.findings], bank.transfers, bank.truth)
    found = schemes[schemes["rank"] <= 2 * len(schemes)]
    assert len(found) >= 21
    assert sum(true[:15]) >= 13
    assert (found.covered >= 0.8).mean() >= 0.85


def test_look_alikes_are_seldom_high(bank, export, result):
    honest = result.account_score[export.ledger.accounts.id.isin(bank.lookalikes.account)]
    assert (honest >= 70).sum() <= 1
    assert (honest >= 40).mean() < 0.12


def test_a_customer_is_in_one_finding_at_most(export, result):
    parties = [party for one in result.findings for party in set(export.ledger.party[list(one.suspects)])]
    assert len(parties) == len(set(parties))
    assert all(20 <= one.score <= 100 and set(one.suspects) <= one.accounts.keys() for one in result.findings)
    assert all(export.ledger.accounts.name[one.suspects[0]] in one.reason for one in result.findings)


def test_scores_depend_on_neither_order_nor_ids_nor_the_unit_of_money(bank, export, result):
    ids = {id: id[:4] + id[:3:-1] for id in export.ledger.accounts.id if id != "CASH" and id[:3] != "POS"}
    transfers = bank.transfers.sample(frac=1, random_state=1, ignore_index=True)
    transfers = transfers.assign(
        **{end: transfers[end].map(ids).fillna(transfers[end]) for end in ("sender", "receiver")}
    )
    turnover = bank.customers.expected_monthly_turnover * 100
    customers = bank.customers.assign(account=bank.customers.account.map(ids), expected_monthly_turnover=turnover)
    other = Export.of(transfers.assign(amount=(transfers.amount * 100).round()), customers[::-1])
    again = scores(other, reporting_threshold=10_000_000)[[ids.get(id, id) for id in export.ledger.accounts.id]]
    assert again.to_numpy() == pytest.approx(result.account_score, abs=0.5)


def test_what_was_high_stays_up_as_months_arrive(bank, export, result):
    before = scores(Export.of(bank.transfers[bank.transfers.timestamp < "2026-07-01"], bank.customers))
    high = before[before >= 70]
    after = pd.Series(result.account_score, export.ledger.accounts.id)[high.index]
    assert len(high) >= 20
    assert (after >= high - 10).mean() >= 0.95


def test_running_a_scheme_again_each_month_never_lowers_its_score():
    found = []
    for months in (1, 2, 3, 5, 6):
        village = Village()
        for day in range(55, 55 + 30 * months, 30):
            for victim in range(4):
                village.pay(day + victim, f"victim{victim}", "clerk1", 1500)
                village.pay(day + victim + 0.3, "clerk1", abroad("LT"), 1450)
        found.append(village.only().score)
    assert found == sorted(found)


def test_an_absurd_amount_changes_no_one_elses_score(bank, export, result):
    transfers, account = bank.transfers.copy(), bank.lookalikes.account[0]
    transfers.loc[(transfers.receiver == account).idxmax(), "amount"] = 1e30
    changed = abs(scores(Export.of(transfers, bank.customers)) - result.account_score) > 3
    assert changed.sum() <= 3


@pytest.mark.parametrize("rows", [[], [("a", "a", 5)], [("a", "b", 0), ("a", "CASH", -9500)], [("CASH", "a", 9500)]])
@pytest.mark.parametrize("file", [None, pd.DataFrame({"account": ["a"], "occupation": ["cook"]})])
def test_the_smallest_ledgers_raise_nothing(rows, file):
    table = pd.DataFrame(rows, columns=["sender", "receiver", "amount"]).assign(timestamp="2025-01-01")
    ledger = Ledger.from_frame(table, pd.DataFrame({"id": ["CASH"], "pseudo": True}))
    known = profiles(ledger, file)
    settings = Settings(scenarios={"mine": {"least_count": 2}})
    assert not scenarios.detect(ledger, settings, known, find_links(ledger, known)).findings


def test_cash_is_told_from_cards_and_fees():
    ends = {
        "CASH": 7.5,
        "ATM withdrawal": 20,
        "POS": 20,
        "Bank fees": 5,
        "(none):a": 50,
        "(none):a ": 12.99,
        "KASSE": 100,
    }
    table = pd.DataFrame({"sender": "a", "receiver": list(ends), "amount": ends.values(), "timestamp": "2025-01-01"})
    ledger = Ledger.from_frame(table, pd.DataFrame({"id": list(ends), "pseudo": True}))
    known = profiles(ledger)
    lines = Book.of(ledger, Settings(), known, find_links(ledger, known), everyone=True).lines
    assert set(ledger.accounts.id[lines.account[lines.cash]]) == {"CASH", "ATM withdrawal", "(none):a", "KASSE"}


def test_sums_over_spans_and_money_passed_on_agree_with_plain_counts(result):
    book = result._explainer.book
    tally = Tally(book, np.arange(len(book.who)) % 25 == 0)
    lines, chosen = tally.lines, tally.lines.debit
    sums, parties = tally.sum(chosen), tally.parties(chosen)
    for span, owner, month in np.ndindex(sums.shape):
        within = chosen & (tally.owner == owner) & (lines.month <= month) & (lines.month > month - SPANS[span])
        assert sums[span, owner, month] == pytest.approx(lines.value[within].sum())
        assert parties[span, owner, month] == len(set(lines.pair[within]))
    passed = passed_on(lines, lines.credit, lines.debit, 3)
    assert ((passed >= 0) & (passed <= lines.value + 1e-6)).all()
    assert np.bincount(tally.owner, passed * lines.credit) == pytest.approx(
        np.bincount(tally.owner, passed * lines.debit)
    )
    for line in np.flatnonzero(lines.debit):
        wait = lines.day[line] - lines.day[lines.credit & (tally.owner == tally.owner[line])]
        assert ((wait >= 0) & (wait <= 3)).any() or not passed[line]


def test_more_structuring_does_not_excuse_itself_as_a_firms_takings():
    found = []
    for count in (1, 2, 6):
        rows = [("CASH", "a", f"2025-0{month}-1{day}") for month in (1, 2, 3) for day in range(count)]
        table = pd.DataFrame(rows, columns=["sender", "receiver", "timestamp"]).assign(amount=9_500)
        found.append(scores(Export.of(table.assign(sender_name=None, receiver_name=None), None))["a"])
    assert 20 < found[0] < found[1] < found[2]


def test_absurd_dates_change_no_finding(bank, export, result):
    strays = bank.transfers[:2].assign(
        timestamp=pd.to_datetime(["1926-01-15", "2062-01-15"]), transaction_id=["x", "y"]
    )
    other = Export.of(pd.concat([bank.transfers, strays], ignore_index=True), bank.customers)
    found = scenarios.detect(other.ledger, Settings(), other.profiles, other.links, other.texts).findings
    assert [(one.reason, other.transaction_ids(one)) for one in found] == [
        (one.reason, export.transaction_ids(one)) for one in result.findings
    ]
