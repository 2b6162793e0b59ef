import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from queue_ledgers import town

from moneytrail.errors import MoneytrailError
from moneytrail.flows import detect
from moneytrail.learning import fitting, targets
from moneytrail.learning.model import Model, features_of
from moneytrail.learning.settled import judge
from moneytrail.ledger import Ledger
from moneytrail.runtime.memo import Memo
from moneytrail.settings import Settings


@pytest.fixture(scope="module")
def fitted():
    """A model and its examples. Only `a` matters."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)).astype(np.float32), columns=list("abc"))
    return fitting._trees(fitting.Examples(table, np.arange(600), np.ones(600)), (table.a > 1).to_numpy(int)), table


def test_a_stored_model_gives_the_same_answers_and_names_their_cause(fitted, tmp_path):
    model, table = fitted
    model.write(tmp_path / "model.json")
    stored = Model.read(tmp_path / "model.json")
    assert np.array_equal(stored.odds(table), model.odds(table))
    assert ((stored.odds(table) > 0) == (table.a > 1)).mean() > 0.99
    credit = stored.contributions(table[table.a > 1])
    assert credit["a"] > 5 * credit.drop("a").abs().sum()


@pytest.mark.parametrize("damage", [{"trees": "tree"}, {"threshold": "x"}, {"extra": 1}, None])
def test_a_damaged_model_is_refused(fitted, tmp_path, damage):
    (tmp_path / "model.json").write_text(
        json.dumps(asdict(fitted[0]) | {"digest": fitted[0].digest} | damage) if damage else "{"
    )
    with pytest.raises(MoneytrailError, match=r"damaged.*--forget"):
        Model.read(tmp_path / "model.json")


def test_a_later_run_scores_only_what_had_not_settled_and_gives_the_same(monkeypatch):
    rows, memo = town(), Memo()
    early, ledger = Ledger.from_frame(rows[rows.day < 85]), Ledger.from_frame(rows)
    table = features_of(ledger, Settings())
    examples = fitting.Examples(table, np.arange(len(table)), np.ones(len(table)))
    model = fitting._trees(examples, (table.score + table.larger_than > 0.98).to_numpy(int))
    expected, flagged = model.judge(ledger, Settings())
    earlier = detect(early, Settings()).history
    judge(model, early, Settings(), memo, None, earlier)

    scored, risk = [], Model.risk
    monkeypatch.setattr(Model, "risk", lambda self, table: scored.append(len(table)) or risk(self, table))
    found = judge(model, ledger, Settings(), memo, earlier, detect(ledger, Settings(), earlier).history)
    np.testing.assert_allclose(found[0], expected, atol=1e-6)
    pd.testing.assert_frame_equal(found[1], flagged, check_index_type=False)
    assert 0 < flagged.index[0] < ledger.rows_before(earlier.settled_until) == len(ledger) - sum(scored)


def test_a_model_that_does_not_beat_the_signals_is_not_adopted(monkeypatch):
    ledger = Ledger.from_frame(town())
    target = (np.random.default_rng(0).random(len(ledger)) < 0.02).astype(int)

    def perfect(part, _):
        return pd.DataFrame({"score": target[: len(part)], "days_of_hindsight": 0}, dtype=np.float32)

    monkeypatch.setattr(fitting, "features_of", perfect)
    assert fitting.fit(ledger, Settings(), target).card["adopted"] is False


def test_labels_count_only_within_their_period():
    ledger = Ledger.from_frame(town().drop_duplicates("timestamp"))
    until = pd.Timestamp(ledger.at[300], tz="UTC")
    target = targets.of_transfers(ledger, np.array([100, 200, 400]), until)
    assert (len(target), np.flatnonzero(target == 1).tolist()) == (300, [100, 200])
    assert (set(target[:100]), target[150]) == ({fitting.UNKNOWN}, 0)
    assert len(targets.of_transfers(ledger, np.array([100, 200]), None)) == 201


def test_a_bad_accounts_wages_and_shopping_are_not_taught_as_laundering():
    table = town()
    ledger = Ledger.from_frame(table)
    loop = (table.scheme == "loop").to_numpy()[ledger.key]
    bad = np.isin(np.arange(len(ledger.accounts)), ledger.sender[loop])
    target = targets.of_accounts(ledger, bad, None, features_of(ledger, Settings()))
    assert np.array_equal(target == 1, loop)
    assert np.array_equal(target == 0, ~(bad[ledger.sender] | bad[ledger.receiver]))
