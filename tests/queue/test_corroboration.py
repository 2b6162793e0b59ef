import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moneytrail.queue.corroboration import raised


@given(st.lists(st.integers(0, 1_000), min_size=1, unique=True), st.sampled_from([2.0, 4.0]))
def test_raised_risks_keep_their_order_and_their_side_of_even_odds(thousandths, factor):
    risk = np.sort(thousandths) / 1_000
    higher = raised(risk, np.full(len(risk), factor))
    assert (np.diff(higher) > 0).all()
    assert ((higher > risk) == ~np.isin(risk, [0, 0.5, 1])).all()
    assert ((higher < 0.5) == (risk < 0.5)).all()
    assert raised(higher, np.full(len(risk), 1 / factor)) == pytest.approx(risk)
