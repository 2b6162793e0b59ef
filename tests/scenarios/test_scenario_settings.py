import random

import pytest
from village import Village, abroad

from moneytrail import scenarios
from moneytrail.errors import InputError
from moneytrail.settings import Settings


def test_a_scenario_can_be_switched_off_or_given_other_thresholds():
    village = Village()
    for day in (50, 53, 57):
        village.pay(day, "clerk1", "CASH", 9600)
    assert village.only().typology == "structuring"
    assert not village.detect(scenarios={"structuring": {"count": 4}}).findings
    result = village.detect(scenarios={"structuring": {"enabled": False}, "funnel": {"least": 5, "days": 10}})
    checks = {check.scenario: check for check in result.checks}
    assert not result.findings
    assert "switched off" in checks["structuring"].why_not
    assert (
        checks["funnel"].thresholds
        == "from 5 typical monthly incomes (about 12,000 EUR) of cash sent on; within 10 days"
    )


def test_a_scenario_that_lacks_its_column_is_not_said_to_have_run():
    village = Village()
    for customer in village.customers.values():
        del customer["opening_date"], customer["occupation"]
    own = {"risky": {"least_count": 1, "risk_classes": ["high"]}, "cooks": {"least_count": 1, "trades": ["cook"]}}
    why_not = {check.scenario: check.why_not for check in village.detect(scenarios=own).checks}
    assert [why_not[name] for name in ("pass_through", "new_account", "risky", "cooks")] == [
        None,
        "No customer file gives an opening date.",
        "No customer file gives a risk class.",
        "No customer file gives an occupation.",
    ]


def test_an_officers_scenario_picks_its_customers_and_payments():
    village = Village()
    village.customers["clerk1"]["risk_class"] = village.customers["clerk2"]["risk_class"] = "high"
    for name, country in (("clerk1", "MT"), ("clerk2", "FR"), ("clerk3", "MT")):
        for day in (50, 55, 200):
            village.pay(day, name, abroad(country, day), 150)
    rule = {
        "direction": "out",
        "countries": ["Malta"],
        "risk_classes": ["High"],
        "days": 7,
        "least_sum": 300,
        "score": 65,
    }
    finding = village.only(scenarios={"betting_abroad": rule})
    assert (finding.typology, finding.score, len(finding.rows)) == ("betting abroad", 65, 2)
    assert finding.reason.startswith("clerk1 (clerk) meets the bank's scenario betting abroad")


def test_an_officers_period_agrees_with_a_plain_count():
    dice, village, payments = random.Random(5), Village(), {}
    for number in range(40):
        payments[number] = [(day, dice.randint(1, 9)) for day in sorted(dice.sample(range(60), dice.randint(0, 9)))]
        for day, amount in payments[number]:
            village.pay(day, "CASH", f"clerk{number}", amount)
    expected = []
    for own in payments.values():
        periods = [[one for one in own if end - 10 < one[0] <= end] for end, _ in own]
        full = {one for period in periods if len(period) >= 3 and sum(a for _, a in period) >= 15 for one in period}
        expected += [sum(amount for _, amount in full)] if full else []
    rule = {"cash": True, "days": 10, "least_sum": 15, "least_count": 3}
    assert len(expected) > 3
    assert sorted(one.turnover for one in village.detect(scenarios={"mine": rule}).findings) == sorted(expected)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"funnel": {"day": 3}}, "scenarios.funnel, there is no setting 'day'. Use enabled, weight, least, days"),
        ({"funnel": {"days": -1}}, "days cannot be -1"),
        ({"funnel": {"enabled": "no"}}, "enabled cannot be 'no'"),
        ({"funel": {"enabled": False}}, "its name is funnel"),
        ({"mine": {"cash": True}}, "give least_sum or least_count"),
        ({"mine": {"least_count": 1, "direction": "inward"}}, "'in', 'out' or 'both'"),
        ({"mine": {"least_count": 1, "least_amount": 9, "most_amount": 5}}, "no payment can match"),
        ({"mine": {"least_count": 1, "countries": ["Narnia"]}}, "Narnia"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tables, message):
    with pytest.raises(InputError, match=message):
        scenarios.check(Settings(scenarios=tables))
