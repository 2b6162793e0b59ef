"""What holds for any ledger, however small or odd."""

import json

import numpy as np
import pandas as pd
import pytest
from flow_town import COLUMNS, ledger_of
from hypothesis import example, given, settings
from hypothesis import strategies as st

from moneytrail.flows import FlowParameters, detect, features
from moneytrail.flows.baseline.timeline import Timeline
from moneytrail.settings import Settings

quick = settings(max_examples=30, deadline=None, derandomize=True)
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
        assert set() < set(finding.suspects) <= set(finding.accounts)
        assert 0 < finding.score < 100
        assert finding.turnover == pytest.approx(ledger.value[evidence].sum())
        assert 0 < finding.amount <= finding.turnover * (1 + 1e-9)


@quick
@given(*[st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)))] * 2)
def test_a_timeline_finds_what_counting_finds(entries, questions):
    (party, second), (asked, when) = (np.array(pairs, np.int64).reshape(-1, 2).T for pairs in (entries, questions))
    order = np.argsort(second)
    line = Timeline.of(np.arange(len(entries)), party[order], second[order])
    assert line.find(asked, when).tolist() == [sum(entry < question for entry in entries) for question in questions]


def test_every_constant_is_recorded_and_described():
    parameters = FlowParameters()
    assert list(json.loads(json.dumps(parameters.recorded()))) == [one.name for one in parameters.described()]
    assert all(one.unit and one.meaning for one in parameters.described())


def test_features_keep_the_names_that_stored_models_read():
    signals = (
        "fan_in fan_out gather_scatter relay trail cycle scatter_gather bipartite surge structuring dormancy corridor"
    )
    of_each_end = "rate oddness transfers_a_day new_receivers_that_week new_senders_that_week other_evidence_that_week"
    names = {*signals.split(), "ring", "score", "larger_than", "cash", "brief_pair", "pair_transfers"}
    names |= {f"{end}_{name}" for end in ("sender", "receiver") for name in of_each_end.split()}
    assert set(features(ledger_of(pd.DataFrame([("a", "b", 0, 5)], columns=COLUMNS)), Settings())) >= names
