from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from moneytrail.queue.register import Register


class Runs:
    """The register over several runs, without a database."""

    def __init__(self):
        self.versions, self.count = [], 0

    def __call__(self, *rings, revision=None):
        self.count += 1
        stamp = f"run {self.count}", revision or str(self.count), datetime(2024, 1, self.count, tzinfo=UTC)
        self.register = Register(self.versions, *stamp)
        alerts = self.register.enter([ring if isinstance(ring, dict) else {"transfers": list(ring)} for ring in rings])
        self.versions = self.versions + [version | self.register.stamp for version in self.register.added]
        return alerts


def test_an_alert_is_new_then_grows_under_its_id_then_is_unmarked():
    run = Runs()
    [first], [second], [third] = run("ab"), run("abcd"), run("abcd")
    assert first["id"] == second["id"] == third["id"]
    assert [(one["change"], one["added"]) for one in (first, second, third)] == [("new", 2), ("grown", 2), (None, 0)]
    assert (third["first_run"], third["first_raised"].day, len(run.versions)) == ("run 1", 1, 2)


def test_a_rerun_on_the_same_ledger_keeps_the_marks():
    run = Runs()
    run("ab")
    for _ in range(2):
        assert [alert["change"] for alert in run("abc", "xy", revision="same")] == ["grown", "new"]


def test_rings_that_merge_take_the_older_id_and_get_their_own_back_when_they_part():
    run = Runs()
    [older] = run("ab")
    younger, _ = run("wxyz", "ab")
    [merged] = run("abmwxyz")
    assert (merged["id"], merged["aliases"], merged["added"]) == (older["id"], [younger["id"]], 1)
    assert run.register.lapsed([merged]) == []
    assert [alert["id"] for alert in run("wxyz", "ab")] == [younger["id"], older["id"]]


def test_an_alert_that_lapses_and_returns_is_not_new():
    run = Runs()
    [first] = run("ab")
    assert [(one["id"], one["transfers"]) for one in (run(), run.register.lapsed([]))[1]] == [(first["id"], ["a", "b"])]
    [back] = run("ab")
    assert (back["id"], back["change"]) == (first["id"], None)


def test_a_banks_shift_is_known_by_its_subject_and_not_by_transfers_that_it_shares():
    run = Runs()
    ring, shift = run("ab", {"subject": "bank X in 2024-03", "transfers": ["a", "b"]})
    again = run({"subject": "bank X in 2024-03", "transfers": ["z"]}, "ab")
    assert [(alert["id"], alert["aliases"]) for alert in again] == [(shift["id"], []), (ring["id"], [])]


@given(st.lists(st.lists(st.sets(st.sampled_from("abcdefgh"), min_size=1).map(sorted), max_size=4), max_size=6))
def test_no_id_is_given_twice_or_lost_and_the_register_only_grows(history):
    run, ever = Runs(), set()
    for rings in history:
        before, alerts = list(run.versions), run(*rings)
        names = [name for alert in alerts + run.register.lapsed(alerts) for name in (alert["id"], *alert["aliases"])]
        assert len(names) == len(set(names))
        assert ever <= set(names)
        assert run.versions[: len(before)] == before
        assert [version["number"] for version in run.versions] == list(range(1, len(run.versions) + 1))
        ever = set(names)
