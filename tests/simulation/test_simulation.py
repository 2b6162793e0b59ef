import numpy as np
import pandas as pd
import pytest
from schwifty import IBAN

from moneytrail import demo, scenarios
from moneytrail.customers.links import find_links
from moneytrail.errors import InputError
from moneytrail.settings import Settings
from moneytrail.shifts.evaluation import read_verdicts
from moneytrail.simulation import simulate
from moneytrail.simulation.places import COUNTRIES
from moneytrail.simulation.schemes import RINGS, TYPOLOGIES
from moneytrail.simulation.scoring import Export, judge
from moneytrail.validation import measures, planting


@pytest.mark.parametrize("country", COUNTRIES)
def test_every_typology_plays_in_both_forms_with_valid_ibans(country):
    bank = simulate(3, country, customers=30, months=5, schemes=[name for name in TYPOLOGIES for _ in range(3)])
    assert bank.truth.groupby("typology").careful.nunique().drop("listed payee").eq(2).sum() == len(TYPOLOGIES)
    assert bank.transfers[["sender", "receiver"]].isin(set(bank.customers.account)).any(axis=1).all()
    assert bank.customers.account.is_unique
    assert all(read_verdicts(bank.truth, "transaction_id", Settings()).relevant.values())
    ids = bank.transfers.receiver.drop_duplicates()
    assert all(
        IBAN(id).validate(validate_bban=id[:2] in ("ES", "FR", "IT", "PL", "PT"))
        for id in ids[~ids.str.match("CASH|POS")]
    )


def test_a_seed_gives_one_bank_in_any_language():
    one, again, other = (simulate(seed, "GB", "pl", customers=60, months=3, schemes=2) for seed in (1, 1, 2))
    assert one.transfers.equals(again.transfers)
    assert one.customers.equals(again.customers)
    assert not one.transfers.equals(other.transfers)
    assert {"Czynsz", "Wynagrodzenie"} <= set(one.transfers.reference)
    with pytest.raises(InputError, match="Use IE"):
        simulate(1, "Narnia")
    with pytest.raises(InputError, match="no typology 'mule'"):
        simulate(1, customers=10, schemes=["mule"])


def test_the_judge_counts_money():
    transfers = pd.DataFrame({"transaction_id": list("abcde"), "amount": [90, 10, 50, 1000, 5]})
    truth = pd.DataFrame({"scheme": list("ppq"), "typology": "", "account": "x", "transaction_id": list("abc")})
    schemes, true = judge([["e"], ["b", "d"], ["a"], ["b"]], transfers, truth)
    assert true == [False, False, True, True]
    assert schemes.loc["p", ["rank", "covered"]].tolist() == [3, 1]
    assert np.isnan(schemes["rank"]["q"])


def test_the_demo_is_small_and_typologies_can_be_planted_in_it(tmp_path):
    transfers, customers = (pd.read_csv(file) for file in demo.write(tmp_path))
    assert len(transfers) < 30_000
    assert set(RINGS) < set(pd.read_csv(tmp_path / demo.TRUTH).typology)
    assert len(pd.read_csv(tmp_path / demo.WATCHLIST))

    transfers.loc[0, "timestamp"] = "1926-01-15 00:00:00"  # no scheme may be planted in the empty century
    export, settings = Export.of(transfers, customers), Settings()
    ledger, before = export.ledger, export.profiles.copy()
    alerted = scenarios.detect(ledger, settings, export.profiles, export.links).account_score > 0
    planted = planting.plant_typologies(ledger, settings, export.profiles, export.links, alerted, "careless typologies")
    copy = planted.ledger
    assert export.profiles.equals(before)
    assert np.array_equal(copy.key[copy.key >= 0], ledger.key[1:])
    assert copy.at[0] == ledger.at[1]
    assert copy.accounts.id.is_monotonic_increasing
    assert (np.diff(copy.at) >= np.timedelta64(0)).all()
    assert not (planted.truth.accounts[: len(alerted)] & alerted).any()
    assert planted.truth.transfers.typology.nunique() == len(TYPOLOGIES)
    findings = scenarios.detect(copy, settings, planted.profiles, find_links(copy, planted.profiles)).findings
    rows = pd.DataFrame(measures.by_typology("scenarios", findings, planted.truth.transfers, 50))
    assert rows.query("typology == 'all' and measure == 'recall'").value.item() >= 0.8

    bare = Export.of(transfers, None)
    assert (
        planting.plant_typologies(bare.ledger, settings, bare.profiles, bare.links, alerted, "careful typologies")
        is None
    )
