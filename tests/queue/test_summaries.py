import numpy as np
import pandas as pd
from ledgers import random_ledger
from queue_ledgers import town

from moneytrail.flows import detect
from moneytrail.ledger import Ledger
from moneytrail.queue.summaries import read_history, store_history
from moneytrail.runtime.summaries import Summaries
from moneytrail.settings import Settings


def test_stored_summaries_are_used_only_while_the_settled_past_is_the_same(tmp_path):
    rows, summaries = town(), Summaries(tmp_path)
    first, whole = Ledger.from_frame(rows[rows.day < 85]), Ledger.from_frame(rows)
    store_history(summaries, first, detect(first, Settings()).history)
    history = read_history(summaries, whole)
    assert np.array_equal(detect(whole, Settings(), history).score, detect(whole, Settings()).score)

    assert history
    assert read_history(summaries, Ledger.from_frame(rows.drop(5))) is None
    assert read_history(summaries, Ledger.from_frame(rows, pd.DataFrame({"id": ["P001"], "owner": ["K"]}))) is None


def test_after_a_late_row_the_search_goes_on_from_an_earlier_step(tmp_path):
    rows, summaries = random_ledger(weeks=22, accounts=24, rows_a_week=20), Summaries(tmp_path)
    early, whole = Ledger.from_frame(rows[:240]), Ledger.from_frame(rows)
    histories = [detect(ledger, Settings()).history for ledger in (early, whole)]
    for history in histories:
        store_history(summaries, whole, history)
    late = rows[:1].assign(timestamp=histories[1].depends_until - pd.Timedelta(days=1))
    assert read_history(summaries, whole).horizon == histories[1].horizon
    assert read_history(summaries, Ledger.from_frame(pd.concat([rows, late]))).horizon == histories[0].horizon
