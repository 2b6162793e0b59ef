import pandas as pd
import pytest
from shift_ledgers import frame

from moneytrail.errors import MoneytrailError
from moneytrail.ledger import Ledger
from moneytrail.settings import Settings
from moneytrail.shifts.periods import comparisons


def compared(times, before=None, after=None, **settings):
    ledger = Ledger.from_frame(frame(("a", "b", time, 1.0) for time in times))
    return [comparison.names for comparison in comparisons(ledger, Settings(**settings), before, after)]


@pytest.mark.parametrize(
    "times",
    [
        ["2023-01-15", "2023-02-15"],
        ["2023-01-31", "2023-02-28"],
        ["2023-01-01", "2023-02-01"],
        pd.bdate_range("2023-01-03", "2023-02-28"),
    ],
)
def test_monthly_postings_and_weekends_leave_a_period_whole(times):
    assert compared(times) == [("2023-01", "2023-02")]


def test_a_partly_covered_period_is_compared_with_the_same_days():
    assert compared(pd.date_range("2024-01-11", "2024-04-05")) == [
        ("2024-01-11..2024-01-31", "2024-02-11..2024-02-29"),
        ("2024-02", "2024-03"),
        ("2024-03-01..2024-03-05", "2024-04-01..2024-04-05"),
    ]


def test_like_days_follow_the_clock_through_a_change_to_summer_time():
    days = pd.date_range("2024-02-01", "2024-04-10", tz="America/New_York")
    assert compared(days, timezone="America/New_York")[-1] == ("2024-03-01..2024-03-10", "2024-04-01..2024-04-10")


def test_the_end_of_one_month_and_the_start_of_the_next_are_not_compared():
    assert compared(pd.date_range("2024-01-20", "2024-02-10")) == []


def test_empty_periods_are_passed_over():
    assert compared(["2020-01-09", "2020-06-20", "2021-02-02"]) == [("2020-01", "2020-06"), ("2020-06", "2021-02")]


YEAR = pd.date_range("2024-01-01", "2024-12-31")


def test_any_two_periods_can_be_named():
    assert compared(YEAR, "2024-02", "2024-07-19") == [("2024-02", "2024-07")]
    assert compared(YEAR, after="2024-07") == [("2024-06", "2024-07")]
    assert compared(YEAR, before="2024-07") == [("2024-07", "2024-08")]
    assert compared(YEAR, "2024-01-01..2024-01-09", "2024-03-06", period="week") == [
        ("2024-01-01..2024-01-09", "2024-03-04..2024-03-10")
    ]


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("March", "2024-04", "does not name a period"),
        (None, "2024-01", "no like days before 2024-01"),
        ("2024-13", "2024-04", "does not name a period"),
        ("2024-05", "2024-04", "must end before"),
        ("2024-04", "2024-04", "must end before"),
        ("2023-04", "2024-04", "no transfers in 2023-04. The ledger runs from 2024-01-01"),
    ],
)
def test_a_wrong_period_is_explained(before, after, cause):
    with pytest.raises(MoneytrailError, match=cause):
        compared(YEAR, before, after)


def test_an_absurd_date_makes_no_period():
    times = [*pd.date_range("2023-01-01", "2023-02-28 23:00", freq="8h")]
    assert compared([*times, pd.Timestamp("2062-01-15")]) == compared(times) == [("2023-01", "2023-02")]
