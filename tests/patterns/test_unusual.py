import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from moneytrail.ledger import Ledger
from moneytrail.patterns.unusual import unusual_flows
from moneytrail.windows.calendar import spans

MONDAY = pd.Timestamp("2024-01-01")
account = st.sampled_from(["a", "b", "c", "d", "e", "f", "CASH"])
transfers = st.lists(st.tuples(account, account, st.integers(0, 70), st.sampled_from([0, 1])), min_size=1, max_size=40)


def chosen(rows):
    """By the day on which a window begins, its unusual transfers. A row is payer, payee, day and score."""
    table = pd.DataFrame(rows, columns=["sender", "receiver", "day", "score"])
    table = table.assign(timestamp=MONDAY + pd.to_timedelta(table.day, "D"), amount=100)
    ledger = Ledger.from_frame(table, pd.DataFrame({"id": ["CASH"], "pseudo": [True]}))
    found = unusual_flows(ledger, pd.Series(table.score.to_numpy(np.float64)[ledger.key]), spans(ledger.at, "week"))
    return {
        (flows.windows[-1].start.tz_localize(None) - MONDAY).days: sorted(rows[key] for key in flows.transfers.key)
        for flows in found
    }


def test_a_scheme_is_whole_in_its_last_window_without_its_members_other_dealings():
    scatter = [("source", mule, 36, 1) for mule in "abc"]
    gather = [(mule, "target", 50, 1) for mule in "abc"]
    others = [("a", "shop", 37, 0), ("b", "CASH", 50, 1), ("x", "y", 50, 1), ("long ago", "source", 3, 1)]
    assert chosen(scatter + gather + others) == {35: scatter, 49: sorted(scatter + gather)}


@given(transfers, st.integers(1, 9))
def test_later_transfers_change_no_earlier_window(rows, weeks):
    if earlier := [row for row in rows if row[2] < 7 * weeks]:
        assert chosen(earlier) == {day: found for day, found in chosen(rows).items() if day < 7 * weeks}
