import pandas as pd
import pytest

from moneytrail.errors import MoneytrailError
from moneytrail.runtime.notices import SILENT
from moneytrail.settings import Settings
from moneytrail.shifts.evaluation import evaluate, read_verdicts
from moneytrail.validation.evaluate import evaluate_shifts

SHIFTS = pd.DataFrame({"node": list("abcade"), "period": ["2024-02"] * 3 + ["2024-03"] * 3, "metric": list("xyxxyx")})


def measures(verdicts, shifts=SHIFTS, depths=(2, 4)):
    return evaluate(shifts, read_verdicts(pd.DataFrame(verdicts), "account", Settings()), depths).set_index(
        ["ranking", "k"]
    )


def test_the_measures_equal_those_worked_out_by_hand():
    found = measures({"Account": list("abcez"), "Verdict": ["Relevant", "Not relevant", "suspicious", "1", "yes"]})
    assert found.precision.to_dict() == {("all", 2): 0.5, ("all", 4): 0.5, ("all", 5): 0.6, ("x", 3): 1, ("y", 2): 0}
    assert found.loc["all", 5].average_precision == pytest.approx((1 + 2 / 3 + 3 / 5) / 3)
    assert found.r_star.tolist() == [0.25, 0.5, 0.75, 0.75, 0]
    assert found.loc["all", 5].unjudged == 1


def test_a_plain_list_of_nodes_is_all_relevant():
    assert measures({"account": ["b", "d"], "anomaly": ["ghost", "volcano"]}).loc["all", 4].true_positives == 2


def test_verdicts_under_another_heading_are_still_verdicts():
    table = pd.DataFrame({"node": ["b", "d"], "confirmed": ["no", "yes"]})
    assert measures(table).loc["all", 4].true_positives == 1
    assert "'confirmed' was taken for verdicts" in read_verdicts(table, "account", Settings()).notes[0]


def test_a_verdict_with_a_period_holds_for_that_period_alone():
    found = measures({"node": ["a"], "period": ["2024-03-31"]})
    assert found.loc["all"].average_precision.to_dict() == {2: 0, 4: 0.25, 6: 0.25}


def test_a_node_counts_in_each_of_the_papers_lists_that_holds_it():
    shifts = SHIFTS[:2].assign(positions=[{"x": 1, "y": 2}, {"y": 1}])
    assert measures({"node": ["a"]}, shifts).average_precision.tolist() == [1, 1, 1, 0.5]


@pytest.mark.parametrize(
    ("verdicts", "cause"),
    [
        ({"who": ["a"], "why": ["b"]}, "column named node or account"),
        ({"node": ["a"], "verdict": ["maybe"]}, "'maybe' on 'a' is unknown"),
        ({"node": ["a"], "verdict": ["-1"]}, "'-1' on 'a' is unknown"),
        ({"node": ["a", "a"], "verdict": ["yes", "no"]}, "disagree"),
        ({"node": ["a"], "verdict": ["dismissed"]}, "No verdict says relevant"),
    ],
)
def test_verdicts_that_cannot_be_used_are_explained(verdicts, cause):
    with pytest.raises(MoneytrailError, match=cause):
        measures(verdicts)


def test_a_file_of_verdicts_needs_no_header(tmp_path):
    (bare := tmp_path / "bare.csv").write_text("1001,suspicious\n1002,dismissed\n1003,suspicious\n")
    listed = SHIFTS.assign(node=["1001", "1002", "1003"] * 2)
    named = pd.read_csv(bare, names=["node", "verdict"], dtype=str)
    from_file, expected = (
        evaluate_shifts(one, listed.copy, "account", [2], Settings(), SILENT) for one in (bare, named)
    )
    assert from_file.equals(expected)
    assert not from_file.unjudged.any()
