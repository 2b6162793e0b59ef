from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from queue_ledgers import START, accounts, town

from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import finding_of
from moneytrail.queue import marks, merging, totals
from moneytrail.queue.activity import activities
from moneytrail.queue.assessment import assess
from moneytrail.queue.detectors import Background, detect
from moneytrail.settings import Settings
from moneytrail.validation import measures, planting


def ledger_of(*payments):
    table = pd.DataFrame(payments, columns=["sender", "receiver", "day", "amount"])
    table["timestamp"] = START + pd.to_timedelta(table.day, "D")
    return Ledger.from_frame(table, pd.DataFrame({"id": ["CASH"], "pseudo": [True]}))


def merged(ledger, findings):
    return merging.merged(ledger, findings, ledger.ours(None))


def marking(rows):
    return marks.Marks("mine.cypher", "mine", "Your signal mine", np.array(rows), np.full(len(rows), 5.0), lambda _: "")


def test_findings_about_the_same_accounts_merge_and_count_the_money_once():
    ledger = ledger_of(("a", "b", 0, 100), ("b", "c", 1, 99), ("c", "d", 2, 98), ("x", "y", 3, 7), ("a", "z", 90, 5))
    parts = [("flows", [0, 1], {"relay": 50}), ("scenarios", [2], {"cash": 40}), ("flows", [1], {"surge": 30})]
    parts += [("flows", [3], {"surge": 2}), ("flows", [4], {"surge": 1})]
    whole, *others = merged(ledger, [finding_of(ledger, one, "chain", *rest, f"{one}.") for one, *rest in parts])
    assert (whole.rows, whole.amount, whole.turnover) == ((0, 1, 2), 100, 297)
    assert (whole.breakdown, whole.reason) == ({"relay": 50, "cash": 10}, "scenarios. Also: flows.")
    assert [finding.rows for finding in others] == [(3,), (4,)]


def test_findings_merge_by_their_suspects_and_not_by_a_bystander():
    ledger = ledger_of(("shop", "a", 0, 100), ("shop", "b", 1, 100), ("x", "a", 200, 5))
    a, b = 0, 1
    findings = [
        finding_of(ledger, "flows", "surge", [row], {"surge": 9 - row}, "", suspects=[who])
        for row, who in enumerate([a, b, a])
    ]
    assert [finding.rows for finding in merged(ledger, findings)] == [(0, 2), (1,)]


def test_a_faint_flow_brings_no_bystanders_into_a_scenarios_alert():
    ledger = ledger_of(("v", "a", 0, 100), ("a", "x", 1, 99), ("b", "x", 2, 50), ("c", "x", 3, 50))
    a, b, c, _, x = range(5)
    mule = finding_of(ledger, "scenarios", "money mule", [0, 1], {"pass through": 80}, "Mule.", suspects=[a])
    relay = finding_of(ledger, "flows", "chain", [0, 1], {"relay": 20}, "Relay.", suspects=[a, x])
    fan = finding_of(ledger, "flows", "fan-in", [1, 2, 3], {"fan": 15}, "Fan.", suspects=[a, b, c])
    whole, other = merged(ledger, [fan, relay, mule])
    assert (whole.typology, whole.suspects, whole.reason, whole.score) == (
        "money mule",
        (a,),
        "Mule. Also found on these accounts: chain.",
        82,
    )
    assert whole.facts == "Mule."
    assert other == replace(fan, suspects=(b, c))  # the mule has an alert, and only takes part in this one


@pytest.mark.parametrize("strong", ["flows", "scenarios"])
@pytest.mark.parametrize("faint", ["flows", "scenarios", "mine"])
def test_a_faint_finding_puts_no_further_suspect_under_a_strong_score(strong, faint):
    ledger = ledger_of(("a", "b", 0, 100), ("b", "c", 1, 99), ("c", "d", 2, 5))
    ring = finding_of(ledger, strong, "layering", [0, 1], {"one": 90}, "", suspects=[0, 1, 2])
    trade = finding_of(ledger, faint, "chain", [1, 2], {"other": 26}, "", suspects=[1, 2, 3])
    first, *others = merged(ledger, [trade, ring])
    assert first.suspects == (0, 1, 2)
    assert others == ([trade] if faint == "scenarios" else [])


def test_a_strong_watchlist_hit_does_not_lift_the_rest_of_a_faint_ring():
    ledger = ledger_of(("a", "b", 0, 100), ("b", "c", 1, 99))
    ring = finding_of(ledger, "flows", "chain", [0, 1], {"relay": 26}, "", suspects=[0, 1, 2])
    hit = replace(finding_of(ledger, "screening", "watchlist", [0], {"hit": 90}, "", suspects=[0]), listings=("A",))
    assert merging.with_listings(ledger, [ring], [hit], ledger.ours(None)) == [hit, ring]


def test_a_weaker_part_adds_its_customers_at_their_own_risk_and_no_outsiders():
    ledger = ledger_of(("a", "b", 0, 100), ("b", "c", 1, 99), ("c", "d", 2, 98))
    strong = finding_of(ledger, "scenarios", "layering", [0, 1], {"one": 96}, "", suspects=[0, 1])
    weaker = finding_of(ledger, "flows", "chain", [1, 2], {"relay": 50}, "", suspects=[0, 1, 2, 3])
    detected = detect(ledger, Settings(), Background())
    vars(detected.scenarios)["described"] = ours = np.arange(4) < 3
    by_flow = replace(detected.flows, account_score=np.full(4, 50.0))
    found = assess(ledger, Settings(), replace(detected, findings=[strong, weaker], flows=by_flow, ours=ours))
    assert [one.suspects for one in found.findings] == [(0, 1, 2)]
    assert found.account_risk[[0, 2]] == pytest.approx([0.97, 0.5])


def test_a_ring_that_joins_one_alert_takes_no_suspect_from_another():
    ledger = ledger_of(("a", "x", 0, 100), ("b", "x", 1, 99), ("c", "x", 2, 50))
    mules = [finding_of(ledger, "scenarios", "mule", [one], {"s": 90 - one}, "", suspects=[one]) for one in (0, 1)]
    fan = finding_of(ledger, "flows", "fan-in", [0, 1, 2], {"fan": 70}, "", suspects=[0, 1, 2])
    assert [set(one.suspects) for one in merged(ledger, [*mules, fan])] == [{0, 2}, {1}]


def test_a_finding_on_one_customer_and_many_outsiders_joins_that_customers_alert():
    ledger = ledger_of(("a", "x", 0, 100), ("y", "a", 90, 99), ("z", "a", 91, 50))
    shell = finding_of(ledger, "scenarios", "shell company", [0], {"shell": 90}, "", suspects=[0])
    fan = finding_of(ledger, "flows", "fan-in", [1, 2], {"fan": 15}, "", suspects=[0, 2, 3])
    [whole] = merging.merged(ledger, [shell, fan], np.arange(4) == 0)
    assert (whole.rows, whole.suspects) == ((0, 1, 2), (0,))


def test_a_watchlist_hit_joins_its_customers_alert_and_is_told_at_once():
    ledger = ledger_of(("v", "a", 0, 100), ("a", "shop", 1, 5), *((who, "x", 2, 9) for who in "abc"))
    a, b, c, _, _, x = range(6)
    mule = finding_of(ledger, "scenarios", "money mule", [0], {"pass through": 80}, "Mule.", suspects=[a])

    def hit(name, score, rows, suspects):
        found = finding_of(ledger, "screening", "watchlist", rows, {"watchlist": score}, f"{name}.", suspects=suspects)
        return replace(found, subject=name, listings=(name,), screened=frozenset(rows))

    def queue(*hits):
        return merging.with_listings(ledger, [mule], hits, np.arange(6) < 3)

    [weak], [strong] = (
        queue(hit("A", 60, [0, 1, 2], [a])),
        queue(hit("A", 90, [0, 1, 2], [a]), hit("X", 9, [2], [x, a])),
    )
    assert (weak.typology, weak.score, weak.reason) == ("money mule", 86, "With a watchlist hit on a. Mule. Also: A.")
    assert (weak.subject, weak.listings, weak.rows, weak.screened) == (None, ("A",), (0, 1, 2), {1, 2})
    assert (strong.typology, strong.listings, strong.reason) == ("watchlist", ("A", "X"), "A. Also: Mule. Also: X.")
    assert queue(hit("X", 60, [2, 3, 4], [x, a, b, c]))[0] == mule  # it is as much the others' matter


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([1, 2, 3, 4], "received 5,900 and paid 100 within 3 days; the evidence holds all of it."),
        ([1, 4], "paid 100 within 3 days; the evidence holds 100 of what came in, and 90 of what went out."),
        ([3, 4], "received nothing and paid 100 within 1 day; the evidence holds all of it."),
    ],
)
def test_a_scenarios_alert_gives_all_that_its_subject_moved_meanwhile(rows, words):
    payments = [("w", "a", 0, 7), ("v", "a", 5, 100), ("w", "a", 6, 5_800), ("a", "x", 7, 10), ("a", "y", 8, 90)]
    ledger = ledger_of(*payments, ("a", "y", 9, 3))
    mule = finding_of(ledger, "scenarios", "money mule", rows, {"pass through": 80}, "Mule.", suspects=[0])
    told, shape = totals.with_totals(ledger, [mule, replace(mule, detector="flows")], {0})
    assert told.reason == told.facts
    assert told.reason.startswith("Mule. In all, a received")
    assert told.reason.endswith(words)
    assert shape.reason == "Mule."


def test_a_ring_keeps_the_name_of_its_shape():
    ledger = ledger_of(("a", "b", 0, 100), ("b", "c", 1, 99), ("c", "a", 2, 98))
    conduct = finding_of(ledger, "scenarios", "layering", [0, 1, 2], {"layering": 80}, "Chain.", suspects=[1, 2])
    shape = finding_of(ledger, "flows", "cycle", [0, 1, 2], {"cycle": 70}, "Round.", suspects=[0, 1, 2])
    [whole] = merged(ledger, [conduct, shape])
    assert (whole.typology, whole.reason, whole.score) == (
        "cycle",
        "Round. Also: Chain.",
        87,
    )


def test_marks_support_a_finding_or_raise_their_own_and_cash_joins_no_one():
    ledger = ledger_of(("a", "b", 0, 100), ("CASH", "x", 1, 10.5), ("x", "w", 2, 10), ("CASH", "y", 3, 7))
    known = finding_of(ledger, "flows", "surge", [0], {"surge": 2}, "Large.")
    (supported, *raised), cut = marks.apply(ledger, ledger.ours(None), [known], marking([0, 1, 2, 3]))
    assert (supported.score, supported.reason) == (7, "Large. Your signal mine marks 1 of these transfers.")
    assert ([finding.rows for finding in raised], cut) == ([(1, 2), (3,)], [])
    assert raised[0].reason == "Your signal mine marks 2 transfers of 20.50 in all."


def test_a_signal_that_marks_too_much_is_cut_and_says_so():
    ledger = ledger_of(*((f"a{n}", f"b{n}", n, n + 1) for n in range(marks.MOST_ALERTS + 5)))
    raised, [cut] = marks.apply(ledger, ledger.ours(None), [], marking(range(marks.MOST_ALERTS + 5)))
    assert (len(raised), min(finding.amount for finding in raised)) == (marks.MOST_ALERTS, 6)
    assert "205 further groups" in cut


@settings(max_examples=20)
@given(st.integers(0, 1_000), st.integers(1, 150))
def test_each_marked_transfer_is_in_one_alert(seed, count):
    dice = np.random.default_rng(seed)
    ledger = ledger_of(*((*dice.zipf(1.2, 2) % 90, dice.uniform(0, 99), dice.integers(9)) for _ in range(count)))
    findings = merged(ledger, marks.apply(ledger, ledger.ours(None), [], marking(range(count)))[0])
    assert sorted(row for finding in findings for row in finding.rows) == list(range(count))
    assert all(one.amount <= one.turnover + 1e-9 for one in findings)


def test_an_account_is_set_against_its_own_past_and_its_peers():
    weekly = [(payer, "shop", day, 70) for payer in "abc" for day in range(0, 70, 7)]
    ledger = ledger_of(*weekly, ("a", "z", 77, 5_000))
    [[payer, payee]] = activities(ledger, ledger.ours(None), [finding_of(ledger, "flows", "surge", [30], {}, "")])
    assert (payer.moved, payer.transfers, payer.earlier_transfers) == (5_000, 1, 10)
    assert (payer.usual, payer.peers) == (pytest.approx(70, 0.01), pytest.approx(700 / 11, 0.01))
    assert payee.earlier_transfers == 0


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xy"), st.integers(0, 120)), min_size=2), st.data())
def test_an_accounts_activity_is_counted_across_the_ends_of_months(rows, data):
    ledger = ledger_of(*((*row, 10) for row in rows))
    evidence = sorted(data.draw(st.sets(st.integers(0, len(rows) - 1), min_size=1, max_size=2)))
    finding = finding_of(ledger, "flows", "surge", evidence, {}, "")
    first, last = ledger.at[[evidence[0], evidence[-1]]]
    first = min(first, last - np.timedelta64(7 * 86_400 - 1, "s"))
    for account, activity in zip(finding.accounts, activities(ledger, ledger.ours(None), [finding])[0], strict=True):
        own = ledger.at[(ledger.sender == account) | (ledger.receiver == account)]
        during = ((first <= own) & (own <= last)).sum()
        assert (activity.earlier_transfers, activity.transfers) == ((own < first).sum(), during)
        assert activity.moved == 10 * during


def test_a_ledger_with_nothing_planted_gives_a_short_queue():
    ledger = Ledger.from_frame(town(planted=False))
    assert len(assess(ledger, Settings(), detect(ledger, Settings(), Background())).findings) <= 3


def test_the_ordinary_payments_that_an_alert_shows_are_not_flagged():
    ledger = Ledger.from_frame(town())
    detected = detect(ledger, Settings(), Background())
    [best, *_] = detected.findings
    ordinary = int(np.flatnonzero(detected.flows.score == 0)[0])
    widened = replace(detected, findings=[replace(best, rows=tuple(sorted({*best.rows, ordinary})))])
    flagged = assess(ledger, Settings(), widened).flagged
    assert flagged[list(best.rows)].any()
    assert not flagged[ordinary]


def test_planting_leaves_the_ledger_alone_and_shows_a_bank_only_its_own_side():
    table = town(planted=False)
    ledger = Ledger.from_frame(table, accounts(table).rename(columns={"account": "id"}))
    ours = ledger.ours("Bank 3")
    copy, truth = planting.plant(ledger, Settings(), ours, np.zeros_like(ours), "large amounts")
    rows = truth.transfers.row.to_numpy()
    assert np.array_equal(np.delete(copy.key, rows), ledger.key)
    assert (np.diff(copy.at) >= np.timedelta64(0)).all()
    assert (ours[copy.sender[rows]] | ours[copy.receiver[rows]]).all()
    assert truth.transfers.typology.nunique() == 9


def test_measures_match_answers_known_by_hand():
    bad, score = np.array([1, 0, 1, 0], bool), np.array([3.0, 2, 2, 0])
    found = [(row.method, row.value) for row in measures.of_ranking("account", bad, {"ours": score}, 2)]
    assert found == [("ours", pytest.approx(5 / 6)), ("ours", 0.75), ("chance", 0.5), ("chance", 0.5)]

    ledger = ledger_of(*((f"a{n}", f"b{n}", n, 1) for n in range(6)))
    queue = [finding_of(ledger, "flows", name, rows, {}, "") for name, rows in (("cycle", [0]), ("stack", [2, 3]))]
    truth = pd.DataFrame({"row": range(6), "scheme": list("ppqqrr"), "typology": "cycle"})
    rows = measures.by_typology("ours", queue, truth, 1, planted=True)
    found = {row.measure: row.value for row in rows if row.typology == "cycle"}
    assert found == pytest.approx({"recall in 1 alerts": 2 / 3, "recall": 2 / 3, "named right": 1 / 2})
    assert next(measures.by_typology("ours", queue, truth, 1)).value == pytest.approx(1 / 3)
