import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from ledgers import random_ledger

from moneytrail.ledger.arrays import ROW_ARRAYS
from moneytrail.ledger.kept import current_ledger
from moneytrail.ledger.reading import read_ledger
from moneytrail.ledger.revisions import added_since, joined
from moneytrail.runs import read_state
from moneytrail.runtime.notices import SILENT
from moneytrail.runtime.summaries import Summaries


@given(st.lists(st.lists(st.integers(0, 30), min_size=2, max_size=2).map(sorted).map(tuple)))
def test_joined_spans_hold_each_second_once(spans):
    seconds = [second for start, end in joined(spans) for second in range(start, end)]
    assert seconds == sorted({second for first, last in spans for second in range(first, last + 1)})


def test_the_kept_arrays_follow_every_change_of_the_ledger(workspace, monkeypatch):
    monkeypatch.setattr("moneytrail.ledger.arrays.ROWS_A_PART", 7)
    db, summaries, rows = (
        workspace.db,
        Summaries(workspace.folder),
        random_ledger(rows_a_week=40).assign(currency="EUR"),
    )

    def is_only_added_to_by(change):
        revision = read_state(db).revision
        change()
        kept, whole = current_ledger(db, summaries, read_state(db).revision, SILENT), read_ledger(db)
        pd.testing.assert_frame_equal(kept.accounts, whole.accounts)
        for name in (*ROW_ARRAYS, "account_key", "currencies", "base_currency"):
            assert list(getattr(kept, name)) == list(getattr(whole, name)), name
        assert len(summaries.named("ledger-")) <= len(ROW_ARRAYS) + 1
        return added_since(db, revision) is not None

    is_only_added_to_by(lambda: workspace.load(rows[40:80]))
    assert is_only_added_to_by(lambda: workspace.load(rows[80:].assign(currency="CHF", sender_name="Ann Berg")))
    assert is_only_added_to_by(lambda: workspace.load(rows[:40], rows[50:51].assign(amount=1.5, sender="new")))
    assert is_only_added_to_by(lambda: workspace.load(accounts=pd.DataFrame({"account": ["new"], "name": ["Bo"]})))
    assert not is_only_added_to_by(lambda: workspace.load(pseudo_accounts=["new"]))
    assert not is_only_added_to_by(lambda: workspace.unload(2))
    assert is_only_added_to_by(lambda: summaries.named("ledger-sender")[0].write_text("cut"))
    summaries.named("ledger-accounts")[0].write_text("damaged")
    assert is_only_added_to_by(lambda: workspace.load(rows[80:90]))
    assert is_only_added_to_by(lambda: None)
    is_only_added_to_by(lambda: [workspace.unload(number) for number in workspace.imports().id[::-1]])
    assert is_only_added_to_by(lambda: None)
    assert len(read_ledger(db)) == 0
