"""What holds for any ledger, however small or odd."""

import numpy as np
import pandas as pd
import pytest
from flow_town import COLUMNS, ledger_of
from hypothesis import example, given, settings
from hypothesis import strategies as st

from moneytrail.flows import detect, features
from moneytrail.flows.baseline.timeline import Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.rings.describe import money_once
from moneytrail.model.findings import MOST_ACCOUNTS
from moneytrail.settings import Settings

quick = settings(max_examples=60, deadline=None, derandomize=True)
names = st.sampled_from(["CASH", *"abcdefgh"])
days = st.sampled_from([0, 0.001, 0.5, 1, 2, 3, 30, 100, 20_000])
transfers = st.lists(
    st.tuples(names, names, days, st.sampled_from([0, 1e-12, 5, 100, 9_500, 9_600, 1e20])), max_size=30
)


@quick
@given(transfers, st.sampled_from([None, "B", "unknown"]))
@example([], None)
@example([("a", "a", 0, 5)], None)
@example([("a", "b", 0, 5)], None)
@example([("a", "b", 0, 100), ("b", "c", 0, 100), ("c", "a", 0, 100)], None)
@pytest.mark.filterwarnings("error")
def test_any_ledger_gives_finite_scores_and_consistent_findings(rows, our_bank):
    properties = {"owner": {"g": "O", "h": "O"}, "bank": dict.fromkeys("abg", "B"), "country": {"c": "XX"}}
    ledger = ledger_of(pd.DataFrame(rows, columns=COLUMNS), **properties)
    chosen = Settings(our_bank=our_bank, high_risk_countries=("XX",))
    found, table = detect(ledger, chosen), features(ledger, chosen)
    assert len(found.score) == len(table) == len(rows)
    assert np.isfinite(found.score).all()
    assert np.isfinite(table.to_numpy()).all()
    assert [f.score for f in found.findings] == sorted((f.score for f in found.findings), reverse=True)
    for finding in found.findings:
        evidence = list(finding.rows)
        ends = {*ledger.sender[evidence], *ledger.receiver[evidence]}
        assert set(finding.accounts) == {end for end in ends if not ledger.accounts.pseudo[end]}
        assert len(finding.accounts) <= MOST_ACCOUNTS
        assert finding.turnover == pytest.approx(ledger.value[evidence].sum())
        assert 0 < finding.amount <= finding.turnover * (1 + 1e-9)


@quick
@given(*[st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)))] * 2)
def test_a_timeline_finds_what_counting_finds(entries, questions):
    (party, second), (asked, when) = (np.array(pairs, np.int64).reshape(-1, 2).T for pairs in (entries, questions))
    order = np.argsort(second)
    line = Timeline.of(np.arange(len(entries)), party[order], second[order])
    assert line.find(asked, when).tolist() == [sum(entry < question for entry in entries) for question in questions]


@pytest.mark.parametrize(
    ("rows", "once"),
    [
        ([("a", "b", 0, 100), ("b", "c", 1, 90), ("c", "a", 2, 80)], 100),
        ([("a", "b", 0, 100), ("b", "c", 0, 100), ("c", "a", 0, 100)], 100),
        ([("a", "b", 0, 100), ("b", "c", 1, 130)], 130),
        ([("b", "c", 0, 100), ("a", "b", 1, 100)], 200),
        ([("a", "CASH", 0, 100), ("CASH", "b", 1, 100)], 200),
    ],
    ids=["cycle", "tied cycle", "topped up", "paid before it came", "cash joins nobody"],
)
def test_money_is_counted_once(rows, once):
    traffic = Traffic.of(ledger_of(pd.DataFrame(rows, columns=COLUMNS)), Settings())
    assert money_once(traffic, np.arange(len(rows))) == once
