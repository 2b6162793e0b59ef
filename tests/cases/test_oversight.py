"""The monthly report, the table of risks, and the sample."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import lxml.html
from casework_fixtures import GIFT, RING
from hypothesis import given
from hypothesis import strategies as st
from records import DAY, NOW, alert_of, transfer

from moneytrail.flows.signals.search import SIGNALS
from moneytrail.model.entries import AWAITED, CaseEvent, Decision, Review
from moneytrail.oversight.monthly import Filing, Scenario, month_of
from moneytrail.oversight.sampling import NEAR, draw
from moneytrail.oversight.standings import Raised, places_of

JUNE = datetime(2024, 6, 1, tzinfo=UTC)


def test_every_alert_of_a_month_has_one_outcome():
    days = {
        "old": -100,
        "done": -40,
        "back": -40,
        "carried": -10,
        "hit": 1,
        "miss": 2,
        "joined": 3,
        "gone": 4,
        "late": 40,
    }
    raised = {id: Raised(NOW + day * DAY, "cycle" if id == "gone" else "fan-out") for id, day in days.items()}

    def alert(id, status="open", **facts):
        return alert_of([transfer("t")], id=id, status=status, first_raised=raised[id].at, **facts)

    def decided(id, verdict, **facts):
        return Decision(about=id, alert=id, verdict=verdict, **facts)

    steps = [
        (-30, decided("done", "dismissed")),
        (-30, decided("back", "dismissed")),
        (2, decided("carried", "dismissed")),
        (3, decided("miss", "dismissed", check=AWAITED)),
        (6, Review(about="miss", reviews=4, approved=True)),
        (2, decided("hit", "suspicious")),
        (2, CaseEvent(about="CASE-1", action="open")),
        (9, CaseEvent(about="CASE-1", action="file", on="2024-05-09", reference="R-1", check="unchecked")),
        (35, decided("old", "dismissed")),
    ]
    log = [replace(entry, number=number, at=NOW + day * DAY) for number, (day, entry) in enumerate(steps, 1)]
    before = [alert("old"), alert("carried"), alert("done", "dismissed"), alert("back", "dismissed")]
    after = [alert("old", score=80, due="2024-05-30"), alert("back", "dismissed", reopened=True, assignee="ann")]
    after += [alert(id, "dismissed") for id in ("done", "carried", "miss")] + [
        alert("hit", "suspicious", aliases=["joined"])
    ]
    month = month_of(NOW, JUNE, True, raised, places_of(before), places_of(after), log)
    assert list(month.alerts.values()) == [2, 4, 1, 1, 2, 0, 0, 1, 1, 2]
    assert month.backlog["over 90 days"]["high"] == month.backlog["31 to 90 days"]["low"] == 1
    assert (month.marks["overdue"], month.marks["with nobody"]) == (1, 1)
    assert month.scenarios == [Scenario("fan-out", 3, 1, 2, 0.333, 2), Scenario("cycle", 1, 0, 0, None, 0)]
    assert month.time_to_decide == {"median": 4, "nine in ten": 12, "longest": 12}
    assert month.filings == [Filing("CASE-1", "2024-05-09", "R-1", 6, "Nobody else checked it")]


@given(st.lists(st.sampled_from([0, 0.01, 0.09]), max_size=300), st.integers(1, 40), st.integers(0, 3))
def test_a_sample_is_as_large_as_asked_and_the_same_for_one_seed(risks, size, seed):
    risks.sort(reverse=True)
    drawn = draw(risks, size, seed)
    assert drawn == draw(risks, size, seed)
    assert len({place for *_, place in drawn}) == min(size, len(risks))
    assert all(risks[place] > 0 for stratum, _, place in drawn if stratum == NEAR)


def test_the_three_commands(desk, cli, tmp_path):
    desk.decide(RING, "suspicious", "Passed on")
    rows = json.loads(cli(desk, "oversight", "month", "--format", "json", "--report", tmp_path / "month.html").out)
    figures = {(row["name"], row["measure"]): row["value"] for row in rows}
    assert (figures["raised", "alerts"], figures["backlog at the end", "alerts"], figures["fan-out", "hit_rate"]) == (
        2,
        1,
        1,
    )
    assert "100%" in lxml.html.parse(tmp_path / "month.html").getroot().text_content()
    assert "closed as suspicious" in cli(desk, "oversight", "month").out
    assert desk.monthly_report("2020-01").value.eq(0).all()
    assert "not a month" in cli(desk, "oversight", "month", "March").err

    risks = desk.coverage(report=tmp_path / "risks.html").set_index("name")
    assert set(risks.index[risks.detector == "flow signal"]) == {name.replace("_", "-") for name in SIGNALS}
    assert risks.thresholds["structuring"] == "from 70% of 10,000 EUR"
    assert not risks.covered[["corridor", "screening", "trade"]].any()

    assert desk.sample().empty  # every customer has an account in an alert
    desk.load(desk.case_transfers(desk.open_case(GIFT).id[0]).assign(id="n", sender="g"))
    assert "g" in desk.sample().customer.tolist()
    assert desk.audit().what.iloc[-1] == "drew 1 of the 1 customer without an alert, with the seed 0"
