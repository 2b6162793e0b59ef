"""Each typology is found, named and told; ordinary business is left alone."""

import numpy as np
import pandas as pd
import pytest
from flow_town import CHAIN, COLUMNS, FAN_IN, FAN_OUT, SCHEMES, found_in, frame_of, ledger_of, roles, town, with_planted

from moneytrail.flows import NoteKind, detect
from moneytrail.ledger import Ledger
from moneytrail.model.scores import band
from moneytrail.settings import Settings


@pytest.mark.parametrize("typology", SCHEMES)
def test_a_planted_scheme_is_one_whole_finding_with_its_name(typology):
    planted = SCHEMES[typology]
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    evidence = set(ledger.key[list(finding.rows)].tolist())
    assert finding.typology == typology
    assert evidence >= ({2} if typology == "dormant account" else set(range(len(planted))))
    bystanders = {ledger.accounts.id[one] for one in finding.suspects} - {name for row in planted for name in row[:2]}
    assert len(bystanders) <= (typology == "stack")  # a stranger there happens to link two of its parties


@pytest.mark.parametrize(("seed", "days"), [(0, 150), (1, 150), (2, 45), (3, 60)])
def test_wages_rent_shops_a_market_and_an_exchange_raise_nothing(seed, days):
    ledger = ledger_of(town(seed, days))
    findings = detect(ledger, Settings()).findings
    subjects = [name for finding in findings for name in list(roles(ledger, finding))[:1]]
    assert len(findings) <= 4
    assert all(name.startswith("p") for name in subjects)
    assert all(band(finding.score) == "low" for finding in findings)


def test_the_reason_roles_and_money_are_those_of_the_evidence():
    ledger = with_planted(FAN_IN + FAN_OUT)
    [finding] = found_in(ledger, FAN_IN + FAN_OUT)
    assert finding.reason.startswith(
        "p7 received 11,775 from 9 first-time senders and paid 10,085 (86% of it) to 9 first-time receivers "
        "within 5 days"
    )
    assert (finding.amount, finding.turnover) == (11_775, 11_775 + 10_085)  # a small purchase meanwhile is left out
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
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    assert set(ledger.key[list(finding.rows)]) >= set(range(14))


def test_a_trivial_payment_stays_out_of_a_ring():
    planted = [*FAN_IN, ("p999", "p7", 61.1, 1.5)]
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    assert "p999" not in roles(ledger, finding)


def test_structuring_follows_the_threshold():
    planted = [("CASH", "p7", 45 + n, 1_990 - 20 * n) for n in range(6)]
    ledger = with_planted(planted)
    assert [finding.typology for finding in found_in(ledger, planted, reporting_threshold=2_000)] == ["structuring"]
    marked = detect(ledger, Settings()).signals["structuring"].index
    assert not (ledger.key[marked] < len(planted)).any()


@pytest.mark.parametrize(
    ("planted", "countries", "raised"),
    [
        ([("p7", "far", 90, 12_000), ("p7", "far", 92, 15_000)], ("cy",), True),
        ([("p7", "far", 90, 12_000), ("p7", "far", 92, 15_000)], ("Cyprus",), True),
        ([("p7", "far", 90, 12_000), ("p7", "far", 92, 15_000)], ("YY",), False),
        ([("p7", "far", 90, 25)], ("CY",), False),
        ([("p7", "far", day, 12_000) for day in range(3, 150, 30)], ("CY",), True),
    ],
    ids=["new", "by name", "not listed", "trivial", "old"],
)
def test_a_corridor_must_be_listed_and_material(planted, countries, raised):
    findings = found_in(with_planted(planted, country={"far": "CY"}), planted, high_risk_countries=countries)
    assert [finding.typology for finding in findings] == ["high-risk corridor"] * raised
    assert all(
        f"paid {sum(row[3] for row in planted):,}" in finding.reason and "with CY" in finding.reason
        for finding in findings
    )


def test_a_finding_on_conduct_is_about_the_party_whose_conduct_it_is():
    planted = SCHEMES["dormant account"]
    [finding] = found_in(with_planted(planted), planted)
    assert finding.reason.startswith(
        "sleeper received 85,000 from 1 first-time sender within a day, after 110 days without a transfer."
    )
    planted = [("p7", "far", 90, 12_000), ("p8", "far", 92, 15_000)]
    ledger = with_planted(planted, country={"far": "XX", "p7": "DE", "p8": "DE"})
    finding, _ = found_in(ledger, planted, high_risk_countries=("XX",))
    assert finding.reason.startswith("p8 paid 15,000 to 1 first-time receiver within a day, in dealings with XX,")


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


def test_a_wide_fan_keeps_all_of_its_accounts_and_only_its_centre_is_a_suspect():
    planted = [(f"p{1_000 + n}", "p7", 60 + n / 100, 900 + n) for n in range(300)]
    ledger = with_planted(planted)
    found = detect(ledger, Settings())
    [finding] = [one for one in found.findings if len(one.rows) >= 300]
    assert finding.reason.startswith("p7 received 314,850 from 300 ")
    assert set(roles(ledger, finding)) >= {row[0] for row in planted}
    assert ledger.accounts.id[list(finding.suspects)].tolist() == ["p7"]
    score = pd.Series(found.account_score, ledger.accounts.id)
    assert 0 < score[[row[0] for row in planted]].median() < np.log(2) < score["p7"]


def test_a_finding_holds_where_its_subjects_money_went():
    planted = [*SCHEMES["structuring"], ("p7", "abroad", 52, 30_000), ("p7", "CASH", 53, 9_000)]
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    assert set(ledger.key[list(finding.rows)]) >= set(range(len(planted)))
    assert "In all, p7 received 48,200 in 5 transfers and paid 39," in finding.reason


def test_money_is_followed_among_standing_partners_over_weeks_through_a_split_and_a_merge():
    links = [("firm0", "firm1"), ("firm1", "firm2"), ("firm1", "firm3"), ("firm2", "firm4"), ("firm3", "firm4")]
    links.append(("firm4", "firm5"))
    trade = [(*link, day + n, 7_000 + 900 * n - 7 * day) for n, link in enumerate(links) for day in range(2, 140, 9)]
    days, amounts = (70, 84, 87, 101, 103, 118), (100_000, 57_000, 40_500, 55_400, 39_300, 92_000)
    planted = [(*link, day, amount) for link, day, amount in zip(links, days, amounts, strict=True)]
    ledger = with_planted(planted + trade)
    [finding] = found_in(ledger, planted)
    assert set(ledger.key[list(finding.rows)]) >= set(range(len(planted)))
    assert "relay" in finding.breakdown
    assert found_in(with_planted(trade), trade) == []


def test_money_counts_and_a_lone_fan_is_low():
    def score(planted, times):
        scaled = [(*row[:3], row[3] * times) for row in planted]
        return max((finding.score for finding in found_in(with_planted(scaled), scaled)), default=0)

    scores = [score(SCHEMES["scatter-gather"], times) for times in (0.01, 1, 40)]
    assert scores == sorted(scores)
    assert [band(one) for one in (scores[0], scores[2], score(FAN_IN, 1))] == ["low", "high", "low"]


def test_a_client_account_is_low_and_can_be_named():
    planted = [
        row
        for n in range(5)
        for row in (
            (f"buyer{n}", "notary", 40 + 21 * n, 250_000 + 9_000 * n),
            ("notary", f"seller{n}", 43 + 21 * n, 250_000 + 9_000 * n),
        )
    ]
    ledger = with_planted(planted)
    [finding] = found_in(ledger, planted)
    assert (band(finding.score), "client account" in finding.reason) == ("low", True)
    assert found_in(ledger, planted, intermediaries=("notary",)) == []


def test_an_exchange_is_recognised_is_no_cash_and_joins_no_strangers():
    one, other = (
        [(f"p{first + n}", f"p{first + n + 1}", day + n, 30_000 - 300 * n) for n in range(3)]
        for first, day in ((301, 70), (401, 74))
    )
    planted = [*one, ("p304", "exchange", 73, 29_100), ("exchange", "p401", 73.5, 30_000), *other]
    ledger = with_planted(planted)
    findings = found_in(ledger, planted)
    assert len(findings) == 2
    assert all("exchange" in roles(ledger, one) for one in findings)
    assert "exchange" not in {ledger.accounts.id[account] for one in findings for account in one.suspects}
    notes = {note.kind: note for note in detect(ledger, Settings(intermediaries=("nobody",))).notes}
    assert "exchange" in ledger.accounts.id[list(notes[NoteKind.INTERMEDIARIES].accounts)].tolist()
    assert "nobody" in notes[NoteKind.UNKNOWN_INTERMEDIARY].text


def test_no_reason_prints_the_noise_of_floats():
    planted = [(*row[:3], row[3] / 3) for row in FAN_IN]
    [finding] = found_in(with_planted(planted), planted)
    assert finding.reason.startswith("p7 received about 3,925 from 9")


@pytest.mark.parametrize(
    ("currency", "base", "rate", "unit", "threshold"),
    [
        ("JPY", "JPY", 1, 200, "2,000,000 JPY"),
        ("HUF", "HUF", 1, 400, "4,000,000 HUF"),
        ("EUR", "USD", 1.2, 1, "10,000 EUR"),
    ],
)
def test_the_default_threshold_suits_the_currency_and_a_note_names_it(currency, base, rate, unit, threshold):
    rows = pd.concat([pd.DataFrame(SCHEMES["structuring"], columns=COLUMNS), town()], ignore_index=True)
    rows = rows.assign(amount=rows.amount * unit, value=rows.amount * unit * rate, currency=currency)
    found = detect(
        Ledger.from_frame(frame_of(rows), pd.DataFrame({"id": ["CASH"], "pseudo": [True]}), base), Settings()
    )
    assert found.findings[0].typology == "structuring"
    assert f"threshold of {threshold}." in found.findings[0].reason
    assert any(note.kind == NoteKind.THRESHOLD and threshold in note.text for note in found.notes)


def test_firms_that_now_and_then_buy_from_one_another_are_no_ring():
    random = np.random.default_rng(3)
    ends = random.integers(40, size=(500, 2))
    trade = [(f"firm{a}", f"firm{b}", random.uniform(0, 150), random.lognormal(9, 0.8)) for a, b in ends if a != b]
    assert {band(finding.score) for finding in found_in(with_planted(trade), trade)} <= {"low"}


def test_an_exchange_that_is_recognised_late_joins_no_strangers_in_its_first_weeks():
    one = [(f"p{301 + n}", f"p{302 + n}", 10 + n, 30_000 - 300 * n) for n in range(3)]
    other = [(f"p{401 + n}", f"p{402 + n}", 15 + n, 28_500 - 300 * n) for n in range(3)]
    planted = [*one, ("p304", "newcomer", 13, 29_100), ("newcomer", "p401", 14, 28_800), *other]
    later = [
        (*ends, 100 + n / 12, 50 + n) for n in range(500) for ends in ((f"p{n}", "newcomer"), ("newcomer", f"q{n}"))
    ]
    assert len(found_in(with_planted(planted), planted)) == 1
    ledger = with_planted(planted + later)
    findings = found_in(ledger, planted)
    assert len(findings) == 2
    assert "newcomer" not in {ledger.accounts.id[account] for finding in findings for account in finding.suspects}
