from hypothesis import given
from hypothesis import strategies as st
from records import DAY, NOW, alert_of, transfer

from moneytrail.queue.register import Register


def ring(ids, **facts):
    return alert_of([transfer(id) for id in ids], **facts)


class Runs:
    """The register over several runs, without a database."""

    def __init__(self):
        self.versions, self.count = [], 0

    def __call__(self, *rings, revision=None):
        self.count += 1
        register = Register(self.versions, f"run {self.count}", revision or str(self.count), NOW + self.count * DAY)
        alerts = [ring(one) if isinstance(one, str | list) else one for one in rings]
        alerts = list(map(register.enter, alerts, register.claims(alerts)))
        self.versions = self.versions + register.added
        return alerts


def test_an_alert_is_new_then_grows_under_its_id_then_is_unmarked():
    run = Runs()
    [first], [second], [third] = run("ab"), run("abcd"), run("abcd")
    assert first.id == second.id == third.id
    assert [(one.change, one.added) for one in (first, second, third)] == [("new", 2), ("grown", 2), (None, 0)]
    assert (third.first_run, third.first_raised, len(run.versions)) == ("run 1", NOW + DAY, 2)


def test_a_rerun_on_the_same_ledger_keeps_the_marks():
    run = Runs()
    run("ab")
    for _ in range(2):
        assert [alert.change for alert in run("abc", "xy", revision="same")] == ["grown", "new"]


def test_rings_that_merge_take_the_older_id_and_get_their_own_back_when_they_part():
    run = Runs()
    [older] = run("ab")
    younger, _ = run("wxyz", "ab")
    [merged] = run("abmwxyz")
    assert (merged.id, merged.aliases, merged.added) == (older.id, [younger.id], 1)
    assert [alert.id for alert in run("wxyz", "ab")] == [younger.id, older.id]


def test_an_alert_that_lapses_and_returns_is_not_new():
    run = Runs()
    [first], [], [back] = run("ab"), run(), run("ab")
    assert (back.id, back.change) == (first.id, None)


def test_a_scheme_that_is_run_again_continues_its_suspects_alert():
    run = Runs()
    [first] = run(ring("ab", suspects=["a"]))
    other, again = run(ring("wx", suspects=["b"]), ring("yz", suspects=["a"]))
    assert other.id != first.id == again.id


def test_a_stranger_inherits_no_id_through_reused_ids_or_one_shared_payment():
    run = Runs()
    [first] = run("abcde")
    later = alert_of([transfer(id, "x", "y", day=60) for id in "abcde"])
    assert first.id not in [id for alert in run(later, "evwxyz") for id in alert.names]


def test_a_banks_shift_is_known_by_its_subject_and_not_by_transfers_that_it_shares():
    run = Runs()
    first, shift = run("ab", ring("ab", subject="bank X in 2024-03"))
    again = run(ring("z", subject="bank X in 2024-03"), "ab")
    assert [alert.names for alert in again] == [[shift.id], [first.id]]


def test_a_listed_customer_keeps_one_id_as_entries_and_other_reasons_come_and_go():
    run = Runs()
    [first] = run(ring("abcd", subject="listed:K:1", listings=["listed:K:1"], screened=list("abcd")))
    [changed] = run(ring("abcd", subject="listed:K:2", listings=["listed:K:2"], screened=list("abcd")))
    [both] = run(ring("abcdefg", listings=["listed:K:2"], screened=list("abcd")))
    other, cleared = run("abc", "efg")
    assert first.id == changed.id == both.id == cleared.id != other.id


@given(st.lists(st.lists(st.sets(st.sampled_from("abcdefgh"), min_size=1).map(sorted), max_size=4), max_size=6))
def test_no_id_is_given_twice_and_the_register_only_grows(history):
    run = Runs()
    for rings in history:
        before, names = list(run.versions), [id for alert in run(*rings) for id in alert.names]
        assert len(names) == len(set(names))
        assert run.versions[: len(before)] == before
        assert [version.number for version in run.versions] == list(range(1, len(run.versions) + 1))
