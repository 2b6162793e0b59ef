import numpy as np
import pandas as pd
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
