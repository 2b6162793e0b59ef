import numpy as np
import pytest
from flow_town import with_planted
from hypothesis import given
from hypothesis import strategies as st

from moneytrail.errors import MoneytrailError
from moneytrail.flows import detect
from moneytrail.flows.stretches import stretches
from moneytrail.runtime import footprint
from moneytrail.settings import Settings


@given(st.lists(st.integers(0, 60), max_size=200), st.integers(1, 50))
def test_each_row_is_judged_once_inside_its_stretch_and_ties_stay_together(seconds, most):
    at = np.sort(np.array(seconds, "datetime64[s]"))
    parts = stretches(at, most)
    assert [row for part in parts for row in part.own] == list(range(len(at)))
    for searched, own in parts:
        assert searched.start <= own.start <= own.stop <= searched.stop
        assert all(at[edge - 1] != at[edge] for edge in (searched.start, own.start) if 0 < edge < len(at))


@pytest.mark.parametrize("day", [20, 43, 70])
def test_a_ring_is_one_whole_finding_wherever_it_lies_among_the_stretches(day):
    planted = [(f"r{hop}", f"r{(hop + 1) % 6}", day + hop, 50_000 - 300 * hop) for hop in range(6)]
    ledger = with_planted(planted)
    found = detect(ledger, Settings(longest_search=len(ledger) * 3 // 4))
    own = np.flatnonzero(ledger.key < len(planted))
    assert [one.rows for one in found.findings if one.rows[0] in own] == [tuple(own)]
    assert found.score[own].min() > 1
    assert "2 overlapping stretches" in found.cuts[0]


def test_a_ledger_that_would_not_fit_is_refused_with_a_setting_under_which_it_does(monkeypatch):
    monkeypatch.setattr(footprint, "machine_memory_gb", lambda: 12)
    with pytest.raises(MoneytrailError, match="longest_search = ") as refusal:
        footprint.check_fits(60_000_000, 3_000_000, Settings(), server_gb=4)
    shorter = Settings(longest_search=int(str(refusal.value).split("= ")[1].split()[0]))
    footprint.check_fits(60_000_000, 3_000_000, shorter, server_gb=4)
    with pytest.raises(MoneytrailError, match="larger machine"):
        footprint.check_fits(600_000_000, 3_000_000, shorter, server_gb=4)
