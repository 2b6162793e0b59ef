"""Each typology is found, named and told; ordinary business is left alone."""

import numpy as np
import pandas as pd
import pytest
from flow_town import COLUMNS, found_in, frame_of, ledger_of, roles, town, with_planted

from moneytrail.flows import detect
from moneytrail.ledger import Ledger
from moneytrail.model.findings import MOST_ACCOUNTS
from moneytrail.settings import Settings

AMOUNTS = [910, 1_430, 655, 2_120, 1_180, 770, 1_690, 540, 2_480, 1_020, 860, 1_310]
FAN_IN = [(f"p{100 + n}", "p7", 60 + n / 4, AMOUNTS[n]) for n in range(9)]
FAN_OUT = [("p7", f"p{200 + n}", 63 + n / 4, AMOUNTS[n + 1] - 200) for n in range(9)]
CHAIN = [(f"p{301 + n}", f"p{302 + n}", 70 + n, 6_000 - 60 * n) for n in range(4)]
SCHEMES = {
    "fan-in": FAN_IN,
    "fan-out": FAN_OUT,
    "gather-scatter": FAN_IN + FAN_OUT,
    "pass-through chain": CHAIN,
    "cycle": [(f"p{400 + n}", f"p{400 + (n + 1) % 6}", 40 + n / 2, AMOUNTS[n]) for n in range(6)],
    "scatter-gather": [("p7", f"p{500 + n}", 90 + n / 3, AMOUNTS[n]) for n in range(5)]
    + [(f"p{500 + n}", "p8", 93 + n / 3, AMOUNTS[n + 5]) for n in range(5)],
    "bipartite": [(f"p{600 + n // 4}", f"p{610 + n % 4}", 100 + n / 2, AMOUNTS[n]) for n in range(12)],
    "stack": [(f"p{700 + n // 3}", f"p{710 + n % 3}", 100 + n / 3, AMOUNTS[n]) for n in range(9)]
    + [(f"p{710 + n // 3}", f"p{720 + n % 3}", 104 + n / 3, AMOUNTS[n + 3]) for n in range(9)],
    "structuring": [("CASH", "p7", 45 + n, 9_900 - 130 * n) for n in range(5)],
    "surge": [("CASH", "p7", 45 + n / 2, 14_000 + 3_100 * n) for n in range(6)],
    "dormant account": [("sleeper", "p9", 2, 40), ("sleeper", "p9", 20, 65), ("p11", "sleeper", 130, 85_000)],
}


@pytest.mark.parametrize("typology", SCHEMES)
def test_a_planted_scheme_is_one_finding_with_its_name_and_no_bystander(typology):
    planted = SCHEMES[typology]
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    evidence = set(ledger.key[list(finding.rows)].tolist())
    assert finding.typology == typology
    assert evidence == ({2} if typology == "dormant account" else set(range(len(planted))))


@pytest.mark.parametrize(("seed", "days"), [(0, 150), (1, 150), (2, 45), (3, 60)])
def test_wages_rent_shops_a_market_and_an_exchange_raise_nothing(seed, days):
    ledger = ledger_of(town(seed, days))
    findings = detect(ledger, Settings()).findings
    subjects = [name for finding in findings for name in list(roles(ledger, finding))[:1]]
    assert len(findings) <= 3
    assert all(name.startswith("p") for name in subjects)


def test_the_reason_roles_and_money_are_those_of_the_evidence():
    ledger = with_planted(FAN_IN + FAN_OUT)
    [finding] = found_in(ledger, FAN_IN + FAN_OUT)
    assert finding.reason.startswith(
        "p7 received 11,775 from 9 first-time senders and paid 10,085 (86% of it) to 9 first-time receivers "
        "within 5 days"
    )
    assert (finding.amount, finding.turnover) == (11_775, 11_775 + 10_085)
    expected = {"p7": "hub"} | {row[0]: "source" for row in FAN_IN} | {row[1]: "destination" for row in FAN_OUT}
    assert roles(ledger, finding) == expected
    assert (finding.start.isoformat(), finding.end.day) == ("2025-03-07T00:00:00+00:00", 12)
    assert finding.score == pytest.approx(sum(finding.breakdown.values()))


def test_a_chain_survives_changes_of_currency_and_quotes_each_apart():
    rows = pd.concat([pd.DataFrame(CHAIN, columns=COLUMNS), town()], ignore_index=True)
    rows = rows.assign(value=rows.amount, currency="EUR")
    rows.loc[[1, 3], "currency"] = "SEK"
    rows.loc[[1, 3], "amount"] *= 11
    ledger = Ledger.from_frame(frame_of(rows), pd.DataFrame({"id": ["CASH"], "pseudo": [True]}), "EUR")
    [finding] = found_in(ledger, CHAIN)
    assert (len(finding.rows), finding.amount) == (4, 6_000)
    assert "p302 received 6,000 EUR from 1 first-time sender and paid 65,340 SEK to" in finding.reason


def test_money_does_not_flow_backwards_in_time():
    backwards = [(sender, receiver, 140 - day, amount) for sender, receiver, day, amount in CHAIN]
    assert found_in(with_planted(backwards), backwards) == []


def test_a_long_chain_is_not_broken_in_the_middle():
    planted = [(f"p{801 + n}", f"p{802 + n}", 50 + n / 2, 31_000 - 20 * n) for n in range(14)]
    [finding] = found_in(with_planted(planted), planted)
    assert len(finding.rows) == 14


def test_a_trivial_payment_stays_out_of_a_ring():
    planted = [*FAN_IN, ("p999", "p7", 61.1, 1.5)]
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    assert "p999" not in roles(ledger, finding)


def test_a_wide_fan_is_one_finding_that_says_it_was_cut():
    planted = [(f"p{1_000 + n}", "p7", 60 + n / 100, 900 + n) for n in range(300)]
    [finding] = found_in(with_planted(planted), planted)
    assert (finding.typology, len(finding.accounts), len(finding.rows)) == ("fan-in", MOST_ACCOUNTS, MOST_ACCOUNTS - 1)
    assert finding.reason.endswith("sender in the ledger. It reaches further accounts, which are not shown.")


def test_structuring_follows_the_threshold():
    planted = [("CASH", "p7", 45 + n, 1_990 - 20 * n) for n in range(6)]
    ledger = with_planted(planted)
    assert [finding.typology for finding in found_in(ledger, planted, reporting_threshold=2_000)] == ["structuring"]
    marked = detect(ledger, Settings()).signals["structuring"].index
    assert not (ledger.key[marked] < len(planted)).any()


@pytest.mark.parametrize(
    ("planted", "countries", "raised"),
    [
        ([("p7", "far", 90, 12_000), ("p7", "far", 92, 15_000)], ("xx",), True),
        ([("p7", "far", 90, 12_000), ("p7", "far", 92, 15_000)], ("YY",), False),
        ([("p7", "far", 90, 25)], ("XX",), False),
        ([("p7", "far", day, 12_000) for day in range(3, 150, 30)], ("XX",), False),
    ],
    ids=["new", "not listed", "trivial", "old"],
)
def test_a_corridor_must_be_listed_new_and_material(planted, countries, raised):
    findings = found_in(with_planted(planted, country={"far": "XX"}), planted, high_risk_countries=countries)
    assert [finding.typology for finding in findings] == ["high-risk corridor"] * raised
    assert all("paid 27,000" in finding.reason and "with XX" in finding.reason for finding in findings)


def test_a_finding_on_conduct_is_about_the_party_whose_conduct_it_is():
    planted = SCHEMES["dormant account"]
    [finding] = found_in(with_planted(planted), planted)
    assert finding.reason == (
        "sleeper received 85,000 from 1 first-time sender within a day, after 110 days without a transfer."
    )
    planted = [("p7", "far", 90, 12_000), ("p8", "far", 92, 15_000)]
    ledger = with_planted(planted, country={"far": "XX", "p7": "DE", "p8": "DE"})
    [finding] = found_in(ledger, planted, high_risk_countries=("XX",))
    assert finding.reason.startswith(
        "p8 paid 15,000 to 1 first-time receiver within a day: its first dealings with XX,"
    )


def test_a_search_that_was_cut_says_so():
    assert any("go-betweens" in cut for cut in detect(ledger_of(town()), Settings()).cuts)


@pytest.mark.parametrize("whole_days", [False, True])
def test_results_do_not_depend_on_ids_or_row_order(whole_days):
    planted = pd.DataFrame(
        [row for name in ("gather-scatter", "cycle", "stack") for row in SCHEMES[name]], columns=COLUMNS
    )
    rows = pd.concat([planted, town()], ignore_index=True)
    rows["day"] = rows.day // 1 if whole_days else rows.day
    random = np.random.default_rng(0)
    names = pd.unique(pd.concat([rows.sender, rows.receiver]))
    alias = dict(zip(names, random.permutation(len(names)).astype(str), strict=True)) | {"CASH": "CASH"}
    other = rows.assign(sender=rows.sender.map(alias), receiver=rows.receiver.map(alias)).sample(frac=1, random_state=0)
    results = []
    for table in (rows, other):
        ledger = ledger_of(table)
        found, origin = detect(ledger, Settings()), table.index.to_numpy()[ledger.key]
        rings = [(f.typology, round(f.score, 2), sorted(origin[list(f.rows)])) for f in found.findings]
        results.append((found.score[np.argsort(origin)], rings))
    np.testing.assert_allclose(results[0][0], results[1][0], atol=1e-4)
    assert results[0][1] == results[1][1]
    assert len(results[0][1]) >= 3
