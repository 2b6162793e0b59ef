"""How long one person may put an alert aside. These rules need no database."""

from hypothesis import given
from hypothesis import strategies as st
from records import DAY, NOW, alert_of, transfer

from moneytrail.cases.spells import LONGEST_ALONE, Spells
from moneytrail.model.entries import AWAITED, Decision, Lift, Review, Suppression


def suppression(first, last, about="A", **facts):
    return Suppression(about=about, at=NOW + first * DAY, until=NOW + last * DAY, **facts)


def days_left(entries, today, names=("A",)):
    spells = Spells(entries, NOW + today * DAY)
    return sum(not spells.is_too_long(names, NOW + (today + days) * DAY) for days in range(2, 200))


def test_only_the_time_that_a_ruling_held_counts():
    first, ten_days_on = suppression(0, 60, number=1), NOW + 10 * DAY
    assert days_left([], 0) == days_left([first], 70, ["B"]) == days_left([first], 425) == 90
    assert days_left([first], 70) == days_left([first, suppression(20, 50)], 70) == 30
    assert days_left([Decision(about="A", verdict="inconclusive", at=NOW, until=first.until)], 70) == 30
    assert days_left([first, Lift(lifts=[1], at=ten_days_on)], 70) == 80
    assert days_left([first, Decision(about="A", verdict="suspicious", at=ten_days_on)], 70) == 80
    proposal = suppression(0, 60, number=1, check=AWAITED)
    assert days_left([proposal], 70) == 90
    assert days_left([proposal, Review(reviews=1, approved=True, at=ten_days_on)], 70) == 40


def test_an_accounts_suppression_counts_for_the_alerts_that_it_could_hide():
    spells, paid, passed_on = Spells([suppression(0, 60, "a")], NOW + DAY), transfer("ab"), transfer("bc", "b", "c")
    assert spells.names_of(alert_of([paid], id="A"), [paid]) == {"A", "a"}
    chain = alert_of([paid, passed_on], id="A")
    assert spells.names_of(chain, [paid, passed_on]) == {"A"}
    assert spells.names_of(chain, [paid, passed_on], also=["c"]) == {"A", "a", "c"}


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 100)), max_size=8))
def test_no_series_of_renewals_hides_an_alert_for_longer_than_one_spell_may(steps):
    entries, today, hidden = [], 0, set()
    for wait, days in steps:
        today += wait
        if not Spells(entries, NOW + today * DAY).is_too_long(["A"], NOW + (today + days) * DAY):
            entries.append(suppression(today, today + days))
            hidden.update(range(today, today + days))
    assert len(hidden) <= LONGEST_ALONE + 1
