from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moneytrail.windows.calendar import Span, spans

ZONES = ["UTC", "Europe/Berlin", "America/Sao_Paulo", "America/Havana", "Pacific/Apia", "Asia/Kathmandu"]


def times(*texts):
    return np.array(texts, "datetime64[us]")


@pytest.mark.parametrize(
    ("width", "zone", "labels"),
    [
        ("week", "UTC", ["2024-03-25..2024-03-31"]),
        ("week", "Europe/Berlin", ["2024-03-25..2024-03-31", "2024-04-01..2024-04-07"]),
        ("month", "Europe/Berlin", ["2024-03", "2024-04"]),
        ("day", "UTC", ["2024-03-25", "2024-03-31"]),
        ("quarter", "UTC", ["2024-01-01..2024-03-31"]),
    ],
)
def test_windows_begin_at_the_zones_midnight(width, zone, labels):
    assert [span.label for span in spans(times("2024-03-25T00:00", "2024-03-31T22:30"), width, zone)] == labels


@given(
    st.lists(st.integers(-(10**5), 10**6), min_size=1, max_size=20),
    st.sampled_from(["day", "week", "month", "10d", "2w", "year"]),
    st.sampled_from(ZONES),
)
def test_each_time_is_in_one_window_whatever_else_the_ledger_holds(half_hours, width, zone):
    at = (np.sort(half_hours) * 1800).astype("datetime64[s]").astype("datetime64[us]")
    found = spans(at, width, zone)
    assert all(earlier.end <= later.start for earlier, later in pairwise(found))
    for time in at:
        assert [span for span in found if span.start.asm8 <= time < span.end.asm8] == spans(times(time), width, zone)


def test_several_months_are_named_by_their_days():
    assert Span(pd.Timestamp("2024-02-01"), pd.Timestamp("2024-04-01")).label == "2024-02-01..2024-03-31"
