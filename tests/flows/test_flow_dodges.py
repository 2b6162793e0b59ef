"""A floor under the accuracy, and launderers who take care or simply go on."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from flow_town import COLUMNS, SCHEMES, found_in, ledger_of, noisy, with_planted
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from moneytrail.flows import detect
from moneytrail.settings import Settings


def warmed_up(rows):
    links = rows[rows.sender != "CASH"].drop_duplicates(["sender", "receiver"])
    return pd.concat([rows, links.assign(day=links.day - 30, amount=15)])


def repeated(rows, every=30, times=3):
    return pd.concat(rows.assign(day=rows.day + every * n) for n in range(times))


def slowed(rows):
    start = rows.groupby("scheme").day.transform("min")
    return rows.assign(day=start + 4 * (rows.day - start))


def from_the_start(rows):
    began = rows.groupby("scheme").day.transform("min")
    return pd.concat(
        rows.assign(day=rows.day - began + began % 20 + 30 * n, amount=rows.amount * 1.1**n) for n in range(3)
    )


def precision(dodge):
    bad = noisy().scheme.notna()
    schemes = dodge(noisy()[bad])
    ledger = ledger_of(pd.concat([schemes, noisy()[~bad]]))
    real, guilty = ledger.ours(None), ledger.accounts.id.isin({*schemes.sender, *schemes.receiver})
    return average_precision_score(guilty[real], detect(ledger, Settings()).account_score[real])


@pytest.mark.parametrize(
    ("dodge", "floor"),
    [(lambda rows: rows, 0.9), (warmed_up, 0.88), (repeated, 0.88), (from_the_start, 0.8), (slowed, 0.75)],
)
def test_account_average_precision_has_a_floor(dodge, floor):
    assert precision(dodge) >= floor


@cache
def score_of(typology, every=0, times=1, warm=False, begins=None):
    rows = pd.DataFrame(SCHEMES[typology], columns=COLUMNS)
    if begins:
        rows["day"] += begins - rows.day.min()
    rows = repeated(rows, every, times)
    planted = list((warmed_up(rows) if warm else rows).itertuples(index=False))
    return max((finding.score for finding in found_in(with_planted(planted), planted)), default=0)


@settings(max_examples=8, phases=[Phase.generate], deadline=None, derandomize=True)
@given(
    st.sampled_from(sorted(SCHEMES.keys() - {"dormant account"})), st.integers(1, 40), st.integers(2, 4), st.booleans()
)
def test_more_laundering_does_not_lower_a_score(typology, every, times, warm):
    assert score_of(typology, every, times, warm) >= score_of(typology) > 0


@pytest.mark.parametrize(
    ("typology", "every", "times"),
    [
        *((typology, 30, 3) for typology in ("cycle", "pass-through chain", "scatter-gather", "surge")),
        ("fan-in", 9, 4),
        ("cycle", 7, 12),
        ("structuring", 16, 2),
    ],
)
def test_a_scheme_that_recurs_from_the_ledgers_first_month_on_is_not_taken_for_established(typology, every, times):
    assert score_of(typology, every, times, begins=8) >= score_of(typology, begins=8) > 0


def test_a_cycle_that_closes_after_its_first_transfers_have_settled_is_found_whole():
    planted = [(f"c{n}", f"c{(n + 1) % 6}", 57 + 9.5 * n, 5_000 + 900 * (n % 3)) for n in range(6)]
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    assert finding.typology == "cycle"
    assert set(ledger.key[list(finding.rows)]) == set(range(6))


def test_a_later_round_is_as_suspect_as_the_first_and_joins_its_finding():
    rows = repeated(pd.DataFrame(SCHEMES["cycle"], columns=COLUMNS), every=45)
    planted = list(rows.itertuples(index=False))
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    own = np.flatnonzero(ledger.key < len(planted))
    assert set(finding.rows) >= set(own)
    assert detect(ledger, Settings()).score[own].min() > np.log(2)


def test_a_rash_of_schemes_among_fresh_accounts_does_not_become_the_norm():
    planted = [
        (f"{size}-{day}-{hop}", f"{size}-{day}-{(hop + 1) % hops}", day + hop / 4, (size + day) * (1 - hop / 500))
        for day in range(2, 88, 6)
        for hops, size in ((8, 300), (4, 40_000))
        for hop in range(hops)
    ]
    assert [finding.typology for finding in found_in(with_planted(planted), planted)] == ["cycle"] * 30


@pytest.mark.parametrize(("payers", "days"), [(100, 7), (400, 28), (700, 49)])
def test_a_collector_does_not_outgrow_the_search_and_pass_for_an_exchange(payers, days):
    planted = [(f"victim{n}", "p7", 80 + days * n / payers, 800 + 17 * (n % 100)) for n in range(payers)]
    ledger = with_planted(planted)
    assert max((finding.score for finding in found_in(ledger, planted)), default=0) >= score_of("fan-in")
