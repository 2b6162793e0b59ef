"""Which part of a date is the day, the month and the year."""

import pytest

from moneytrail.loaders import UnclearError
from moneytrail.loaders.parsing.days import order_shown, read_days


@pytest.mark.parametrize(
    "spellings",
    [
        "24.03.14 24.03.15 24.03.18",
        "24/03/14 24/03/15 24/03/18",
        "14-03-24 15-03-24 18-03-24",
        "14.03.24 15.03.24 18.03.24",
        "14/03/2567 15/03/2567 18/03/2567",
        "14-03-67 15-03-67 18-03-67",
        "113/03/14 113/03/15 113/03/18",
        "14-bře-2024 15-марта-2024 18-Mart-2024",
    ],
)
def test_a_year_is_found_in_any_place_and_era(spellings):
    days, _ = read_days(spellings.split(), None)
    assert list(map(str, days.values())) == ["2024-03-14", "2024-03-15", "2024-03-18"]


def test_two_dates_do_not_place_the_year():
    with pytest.raises(UnclearError, match="--date-format ymd"):
        read_days(["24.03.14", "24.03.15"], None)


def test_a_period_or_a_sorted_statement_shows_the_order_of_dates():
    assert order_shown("01/03/2024 04/03/2024", "01/03/2024 to 31/03/2024", False) == "dmy"
    assert order_shown("03/01/2024 03/11/2024 04/02/2024 04/05/2024", "", True) == "mdy"
    assert order_shown("03/01/2024 03/02/2024 03/04/2024 03/05/2024", "", True) is None
    assert order_shown("03/14/2024", "31/03/2024", False) is None
