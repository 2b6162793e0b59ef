import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from village import START, Village, abroad

from moneytrail import scenarios
from moneytrail.ledger.findings import finding_of
from moneytrail.settings import Settings
from moneytrail.simulation.scoring import Export


@pytest.fixture
def village():
    return Village()


def mule(village, name, first=100, count=5, onward=None):
    for number in range(count):
        village.pay(first + 3 * number, f"victim {name} {number}", name, 1500 + 100 * number)
        village.pay(first + 3 * number + 0.2, name, onward or abroad("LT"), 1400 + 100 * number)


def test_ordinary_lives_raise_nothing(village):
    result = village.detect()
    assert not result.findings
    assert not result.account_score.any()


def test_a_mule_is_told_with_names_and_holds_the_money_in_and_out(village):
    mule(village, "clerk3")
    finding = village.only()
    assert (finding.typology, len(finding.rows), len(finding.suspects)) == ("money mule", 10, 1)
    assert finding.score >= 70
    assert "clerk3 (clerk) received 8,500 EUR from 5 payers" in finding.reason
    assert "passed on 8,000 EUR to LT000000000000000000 in Lithuania" in finding.reason


def test_small_change_months_away_does_not_stretch_an_alert(village):
    mule(village, "clerk3", count=8)
    for day in (50, 53, 57, 61):
        village.pay(day, "CASH", "clerk4", 9600)
    before = {(one.start, one.end, len(one.rows)) for one in village.detect().findings}
    for day in (10, 200):
        village.pay(day, f"friend{day}", "clerk3", 95)
        village.pay(day + 1, "clerk3", "CASH", 100)
        village.pay(day, "CASH", "clerk4", 250)
    assert {(one.start, one.end, len(one.rows)) for one in village.detect().findings} == before


def test_large_purchases_after_small_credits_are_no_pass_through(village):
    for number in range(10, 30):
        village.pay(number, f"clerk{number}", "Garage Ltd", 40)
    for month in range(8):
        village.pay(30 * month + 3, f"friend{month}", "clerk1", 600)
        village.pay(30 * month + 15, "clerk1", "Garage Ltd", 500 + 400 * (month % 2))
    assert not village.detect().account_score.any()


def test_a_herd_is_one_alert_that_names_its_link_and_its_collector(village):
    for number in range(4):
        name = village.customer(f"recruit{number}", opening_date="2025-03-20", phone="+353 20 9123847")
        mule(village, name, 100 + 9 * number, 2)
    finding = village.only()
    assert (finding.typology, len(finding.suspects), len(finding.rows)) == ("mule network", 4, 16)
    assert "the phone +353 20 9123847" in finding.reason
    assert "All 4 deal with LT" in finding.reason
    assert all(f"recruit{number} (clerk) " in " ".join([finding.reason, *finding.context]) for number in range(4))
    assert "mule" not in finding.facts


def test_mules_who_only_use_the_same_exchange_are_not_joined(village):
    for number in range(10, 30):
        village.pay(50 + number, f"clerk{number}", abroad("LT"), 100)
    mule(village, "clerk1")
    mule(village, "clerk2")
    assert [len(finding.suspects) for finding in village.detect().findings] == [1, 1]


def test_what_a_ring_has_in_common_is_said_only_of_those_who_have_it(village):
    for number in range(4):
        phone = "+353 20 9123847" if number < 2 else None
        mule(village, village.customer(f"recruit{number}", phone=phone), 100 + 9 * number)
    reason = village.only().reason
    assert re.search(r"\. recruit[01] and recruit[01] share the phone \+353 20 9123847\. All 4 deal with LT", reason)


@pytest.mark.parametrize(("from_client", "alerts"), [(12_000, 2), (60_000, 1)])
def test_a_common_client_joins_two_firms_only_if_it_brings_most_of_their_money(village, from_client, alerts):
    for number, name in enumerate(["Ashby Ltd", "Brook Ltd"]):
        village.customer(name, "firm", occupation=f"trade {number}")
        for day in range(20, 200, 30):
            village.pay(day, abroad("AT"), name, from_client + 70 * day)
            village.pay(day + 1, abroad("CH", number), name, 40_000)
            village.pay(day + 4, name, abroad("CY", number), 39_000 + from_client + 70 * day)
    assert len(village.detect().findings) == alerts


def test_a_household_is_raised_for_cash_that_would_be_faint_for_each(village):
    def depositors(*addresses):
        bank = Village()
        for number, address in enumerate(addresses):
            name = bank.resident(f"relative{number}", address=address)
            for month in range(6):
                bank.pay(35 + 30 * month + number, "CASH", name, 700)
        return bank.detect().findings

    assert not depositors("1 Mill Lane", "2 Pond Street", "3 Hill Close")
    [finding] = depositors(*["7 Mill Lane, Elmford"] * 3)
    assert "All 3 paid in cash, 12,600 EUR together" in finding.reason


def test_a_loan_back_joins_the_firm_and_its_owner_through_one_name_on_two_accounts(village):
    village.customer("Builder Ltd", "firm", occupation="builder", address="1 clerk5 Road")
    village.names = {abroad("CY"): "Quorvex Capital Ltd", abroad("CH"): "QUORVEX CAPITAL LIMITED"}
    for day in (20, 55, 80):
        village.pay(day, "Builder Ltd", abroad("CY"), 30_000)
    village.pay(150, abroad("CH"), "clerk5", 85_000)
    village.pay(170, "clerk5", "Flats Ltd", 80_000)
    finding = village.only()
    assert (finding.typology, len(finding.suspects), finding.turnover) == ("round trip", 2, 255_000)


def test_a_victim_is_called_one_and_the_drained_savings_are_in_the_alert(village):
    village.customer("nest egg", customer_id="clerk6")
    for number in range(7):
        village.pay(60 + 15 * number, "nest egg", "clerk6", 500 * 2**number)
        village.pay(62 + 15 * number, "clerk6", abroad("TR"), 500 * 2**number)
    finding = village.only()
    assert (finding.typology, len(finding.rows)) == ("scam victim", 14)
    assert {finding.accounts[account] for account in finding.suspects} == {"victim"}
    assert "grew from 500 EUR to 32,000 EUR" in finding.reason


def test_a_victim_in_the_ring_of_their_mule_keeps_their_own_score(village):
    def of_victim(result):
        return result.account_score[village.export().ledger.accounts.name == "clerk6"].item()

    for number in range(7):
        village.pay(60 + 15 * number, "clerk6", "clerk3", 500 * 2**number)
        village.pay(60.2 + 15 * number, "clerk3", abroad("TR"), 480 * 2**number)
    together = village.detect()
    [ring] = together.findings
    assert sorted(ring.accounts[account] for account in ring.suspects) == ["subject", "victim"]
    alone = village.detect(
        scenarios={one.scenario: {"enabled": one.scenario == "scam_victim"} for one in together.checks}
    )
    assert 0 < of_victim(together) == of_victim(alone) < ring.score


def test_a_trade_explains_what_would_be_a_shell_company():
    def conduit(trade):
        bank = Village()
        firm = bank.customer("Ashby Ltd", "firm", occupation=trade, expected_monthly_turnover=200_000)
        for number in range(6):
            bank.pay(20 + 30 * number, f"buyer{number % 3}", firm, 150_000 + 20_000 * number)
            bank.pay(24 + 30 * number, firm, f"seller{number % 2}", 149_000 + 20_000 * number)
        return bank.detect()

    [shell] = conduit("consulting").findings
    assert shell.score > 40
    assert conduit("Notariusz").account_score.max() < shell.score / 2


@pytest.mark.parametrize("payees", [1, 6])
def test_the_self_employed_are_lowered_unless_the_money_goes_to_one_party(village, payees):
    village.customer("plumber", occupation="plumber")
    for week in range(34):
        village.pay(7 * week, f"client{week}", "plumber", 700 + 9 * week)
        village.pay(7 * week + 1, "CASH", "plumber", 450)
        village.pay(7 * week + 3, "plumber", f"merchant{week % payees}", 800 + 290 * (week % 5))
    assert ("self-employed" in village.only().reason) == (payees > 1)


@pytest.mark.parametrize(("reference", "factor"), [("", 0.4), ("Für eure Hochzeit", 0.2)])
def test_wedding_gifts_lower_another_detectors_finding_and_a_mule_does_not(village, reference, factor):
    for guest in range(25):
        village.pay(100 + guest / 2, f"guest{guest}", "clerk1", 200, reference)
    village.pay(118, "clerk1", "Inn Ltd", 5200)
    mule(village, "clerk2", count=8)
    export = village.export()
    ledger, result = (
        export.ledger,
        scenarios.detect(export.ledger, Settings(), export.profiles, export.links, export.texts),
    )
    [host] = np.flatnonzero(ledger.accounts.name == "clerk1")
    rows = np.flatnonzero((ledger.receiver == host) & (ledger.value == 200))
    gifts = finding_of(ledger, "flows", "fan-in", rows, {"fan": 80}, "", suspects=[host])
    explanation = result.explain(gifts)
    assert explanation.factor == factor
    assert ("a wedding" in explanation.sentence) == bool(reference)
    [finding] = result.findings
    assert result.explain(finding) is None
    assert result.explain(replace(gifts, suspects=(host, *finding.suspects), rows=(*rows, *finding.rows))) is None
    bystanders = tuple(np.flatnonzero(ledger.accounts.name.isin([f"clerk{number}" for number in range(10, 15)])))
    assert "fit the customers' profiles" in result.explain(replace(gifts, suspects=bystanders)).sentence


def explained(village, name):
    """What lowers a flow finding on all of a customer's payments from day 100 to day 120."""
    export = village.export()
    ledger = export.ledger
    [host] = np.flatnonzero(ledger.accounts.name == name)
    day = (ledger.at - START.to_datetime64()) / np.timedelta64(1, "D")
    rows = np.flatnonzero(((ledger.receiver == host) | (ledger.sender == host)) & (day >= 100) & (day <= 120))
    result = scenarios.detect(ledger, Settings(), export.profiles, export.links)
    return result.explain(finding_of(ledger, "flows", "fan-in", rows, {"fan": 80}, "", suspects=[host]))


@pytest.mark.parametrize(
    ("trade", "payer", "modest", "excessive", "words"),
    [
        (None, "guest{}", (40, 200), (150, 900), "one collection"),
        (None, "guest{}", (40, 60), (450, 60), "one collection"),
        (None, "buyer{}", (1, 300_000), (1, 3_000_000), "a single event"),
        (None, "Aunt Ashby", (2, 9_000), (2, 400_000), "support from family"),
        ("notary", "buyer{}", (6, 300_000), (6, 3_000_000), "other people's money"),
        ("charity", "donor{}", (60, 900), (60, 30_000), "donations"),
        ("money transfer", "client{}", (60, 900), (60, 300_000), "send money"),
    ],
)
def test_no_explanation_excuses_any_sum_or_any_number_of_payers(trade, payer, modest, excessive, words):
    def lowered(count, amount):
        bank = Village()
        name = bank.customer("Ashby Ltd", "firm", occupation=trade) if trade else bank.resident("Ann Ashby")
        for number in range(count):
            bank.pay(100 + 12 * number / count, payer.format(number), name, amount)
        bank.pay(118, name, "Inn Ltd", 0.97 * count * amount)
        return explained(bank, name)

    assert words in lowered(*modest).sentence
    assert lowered(*excessive) is None


def test_a_custom_excuses_neither_a_gang_nor_far_more_money_than_is_customary(village):
    for number in range(5):
        mule(village, village.customer(f"rider{number}", occupation="courier", phone="+353 20 9123847"))
        mule(village, village.customer(f"agent{number}", occupation="agent"), onward=abroad("CY", number))
    mule(village, "agent0", first=120, count=35, onward=abroad("CY"))
    for day in range(130, 200, 7):
        village.pay(day, f"payer{day}", "agent0", 20_000)
        village.pay(day + 0.1, "agent0", abroad("CY"), 19_000)
    first, second, *others = village.detect().findings
    assert "Lowered" not in first.reason + second.reason
    assert ["recorded as agent do the same" in one.reason for one in others] == [True] * 4


def test_dealings_with_a_listed_country_count_from_the_first_day_however_it_is_spelt(village):
    for month in range(8):
        village.pay(30 * month, "clerk1", abroad("CY"), 9000)
        village.pay(30 * month, "clerk2", abroad("CY", 1), 300)
    large, small = village.detect(high_risk_countries=["Cyprus"]).findings
    assert (large.typology, len(large.rows), len(small.rows)) == ("high-risk country", 8, 8)
    assert large.score >= 70 > 40 > small.score


def test_structuring_needs_no_customer_file_and_the_checks_say_what_does(village):
    for day in (50, 53, 57, 61):
        village.pay(day, "CASH", "clerk1", 9600)
    export = village.export()
    export = export.of(export.transfers, None)
    result = scenarios.detect(export.ledger, Settings(), export.profiles, export.links)
    assert [finding.typology for finding in result.findings] == ["structuring"]
    assert [check.scenario for check in result.checks if check.ran] == ["structuring"]
    assert "customer file" in result.checks[0].why_not


def test_what_a_great_many_accounts_do_is_lowered_and_says_so(village):
    for number in range(100):
        for day in (50, 53, 57, 61, 70):
            village.pay(day, "CASH", village.customer(f"stall{number}", occupation=f"trade {number}"), 9600)
    findings = village.detect().findings
    assert 20 <= findings[0].score < 70
    assert "Lowered, as 100 customers in this ledger do the same." in findings[0].reason


def test_without_customers_what_twice_the_credible_number_do_is_a_custom():
    def raised(count):
        rows = [("CASH", f"a{n}", f"2025-0{month}-10") for n in range(count) for month in range(1, 9)]
        table = pd.DataFrame(rows, columns=["sender", "receiver", "timestamp"]).assign(amount=9_500)
        export = Export.of(table.assign(sender_name=None, receiver_name=None), None)
        return len(scenarios.detect(export.ledger, Settings(), export.profiles, export.links).findings)

    assert (raised(12), raised(25)) == (12, 0)


@pytest.mark.parametrize(
    ("id", "name", "amount", "is_cash"),
    [("T-17", None, 50, True), ("ATM 4", "Quay", 50, True), ("T-17", None, 49.9, False), ("T-17", "Lotto", 50, False)],
)
def test_a_till_that_the_ledger_has_as_an_account_is_cash(village, id, name, amount, is_cash):
    for number in range(20):
        village.pay(number, f"clerk{number}", "till", amount)
        village.pay(number, f"clerk{number}", f"friend{number}", 20)
    for day in (50, 53, 57, 61):
        village.pay(day, "till", "clerk30", 9600)
    export = village.export()
    accounts = export.ledger.accounts
    accounts.loc[accounts.name == "till", ["id", "name", "country"]] = id, name, None
    result = scenarios.detect(export.ledger, Settings(), export.profiles, export.links)
    assert any("structuring" in one.breakdown for one in result.findings) == is_cash
    assert any(id in note for note in result.notes) == is_cash


def test_a_bic_gives_the_country_where_there_is_no_iban(village):
    mule(village, "clerk3", onward=abroad("HK"))
    export = village.export()
    accounts = export.ledger.accounts
    accounts["bank"] = "BANK" + accounts.country + "2X"
    accounts.loc[accounts.country == "HK", "country"] = None
    [finding] = scenarios.detect(export.ledger, Settings(), export.profiles, export.links).findings
    assert "in Hong Kong" in finding.reason


def test_the_look_back_is_bounded_and_says_what_it_left_out(village):
    mule(village, "clerk1", first=40)
    mule(village, "clerk2", first=190, onward=abroad("CY"))
    late = next(one for one in village.detect().findings if "clerk2" in one.reason)
    result = village.detect(scenario_months=5)
    assert [one.rows for one in result.findings] == [late.rows]
    assert "looked back to 2025-04, and left out 370 earlier transfers" in result.notes[0]


def test_a_named_intermediary_is_no_suspect_and_joins_no_strangers(village):
    for name in ("clerk1", "clerk2"):
        mule(village, name)
    assert len(village.only().suspects) == 2
    assert len(village.detect(intermediaries=(abroad("LT"),)).findings) == 2
    accounts = village.export().ledger.accounts.set_index("name").id
    assert village.only(intermediaries=(accounts["clerk1"],)).reason.startswith("clerk2")
