"""Several people on one queue: who has what, and what takes two of them."""

from datetime import UTC, datetime, timedelta
from time import sleep

import pytest
from casework_fixtures import GIFT, QUEUE, RING, show_queue

from moneytrail import Workspace
from moneytrail.alerts import listing
from moneytrail.audit.log import head
from moneytrail.cases.labels import verdict_labels
from moneytrail.errors import ConflictError, NotAllowedError, NotFoundError
from moneytrail.model.entries import Actor, Shown


@pytest.fixture
def signed_in(desk):
    """Gives the workspace as a person has it who signed in to the desk."""
    opened = []

    def sign_in(name, role="analyst", saw=None):
        facts = {"name": name, "role": role}
        desk.db.query("MERGE (:SignIn {name: $name, role: $role, disabled: false})", facts, write=True)
        opened.append(Workspace(desk.folder, actor=Actor(name, "desk", is_proven=True, saw=saw)))
        return opened[-1]

    yield sign_in
    for one in opened:
        one.close()


def test_an_assignee_a_due_date_and_a_wait_survive_runs(desk, cli):
    assert cli(desk, "assign", RING, "--to", "Ben", "--due", "2024-01-31").code == 0
    assert cli(desk, "wait", GIFT, "--for", "Whose gift is it?").code == 0
    show_queue(desk, {("A-0000000003", RING): QUEUE[RING], GIFT: QUEUE[GIFT]})
    assert desk.alerts(assignee="ben").due.tolist() == desk.alerts(overdue=True).due.tolist() == ["2024-01-31"]
    assert desk.alerts(assignee="").id.tolist() == desk.alerts(waiting=True).id.tolist() == [GIFT]
    assert "open, waiting" in cli(desk, "alerts").out.replace("new, ", "")
    desk.resume(GIFT, "An aunt's")
    assert "not waiting" in cli(desk, "resume", GIFT, "--answer", "Again").err

    end = datetime.now(UTC) + timedelta(seconds=0.7)
    desk.decide(GIFT, "inconclusive", "Look again soon", due=end)
    sleep(max((end - datetime.now(UTC)).total_seconds(), 0) + 0.01)
    assert desk.alerts().news.tolist()[1] == "ann left it inconclusive, and it is due again."
    assert desk.verify_audit().intact[0]
    desk.db.query("MATCH (alert:Alert {rank: 1}) REMOVE alert.assignee", write=True)
    assert "with Ben" in desk.verify_audit().problems[0][0]


def test_the_queue_is_searched_and_sorted(desk):
    def found(**wanted):
        return [alert.id for alert in listing.select(desk.db, listing.Filter(**wanted)).alerts]

    assert found(text="JURGEN mueller") == found(text=RING.lower()) == found(transfers=["t1"]) == [RING]
    assert found(text="muller jurgen") == found(text=".*") == found(band="high") == []
    assert found(text="ostergard", accounts=["f"], sort="end", band="low") == [GIFT, RING]


def test_alone_a_ruling_holds_at_once_and_says_so(desk, signed_in):
    show_queue(desk, QUEUE, score=90)
    signed_in("eve", "auditor")
    assert desk.decide(RING, "dismissed", "Known").what[0].endswith("nobody else checked it")
    assert desk.suppress(GIFT, "Known", "3650d").what[0].endswith("nobody else checked it")
    assert desk.alerts().empty


def test_in_a_team_a_high_dismissal_or_a_long_suppression_waits_for_a_second_person(desk, cli, signed_in):
    show_queue(desk, QUEUE, score=90)
    ann, ben = signed_in("ann"), signed_in("ben")
    ann.decide(RING, "dismissed", "Known")
    assert "second person" in cli(desk, "suppress", "e", "--reason", "A charity", "--until", "3650d").err
    show_queue(desk, QUEUE, score=90)
    assert desk.alerts().proposal[0] == "A dismissal by ann awaits approval."
    assert desk.alerts().id.tolist() == [RING, GIFT]
    assert desk.approvals().about.tolist() == [RING, "e"]
    assert desk.suppressions().state.tolist() == ["awaiting approval"]
    assert verdict_labels(desk.db) == {}
    with pytest.raises(NotAllowedError, match="proposed it"):
        ann.approve(RING)
    assert "does not prove" in cli(desk, "approve", RING, "--by", "ben").err
    ben.approve([RING, "e"])
    assert desk.alerts().empty
    assert len(verdict_labels(desk.db)) == 4

    ann.decide(RING, "inconclusive", "For ever", due="3650d")
    ben.reject(RING, "Decide it")
    with pytest.raises(NotFoundError, match="awaits approval"):
        ben.approve(RING)
    assert desk.alerts(status="all").status.tolist() == ["dismissed", "suppressed"]
    assert not ann.suppress(RING, "Asked the branch", "90d").what[0].endswith("approve")
    with pytest.raises(NotFoundError, match="ann, ben"):
        ann.assign(RING, "bne")
    assert "ann, ben" in cli(desk, "case", "open", RING, "--assignee", "bne").err
    assert desk.verify_audit().intact[0]


def test_a_renewal_takes_a_second_person_under_whatever_name_it_is_made(desk, signed_in):
    ann, _ = signed_in("ann"), signed_in("ben")
    assert ann.suppress(GIFT, "Asked the branch", "1d").attrs["alerts"] == [GIFT]
    desk.db.query("MATCH (made:Suppression) SET made.at = made.at - duration({days: 89})", write=True)
    ann.suppress(GIFT, "Asked again", "30d")
    ann.suppress("e", "By its payer", "30d")
    ann.decide([GIFT, RING], "inconclusive", "Later")
    assert desk.approvals()[["about", "kind"]].to_numpy().tolist() == [["e", "suppression"], [GIFT, "decision"]]
    assert desk.suppressions(all=True).state.tolist() == ["in force", "superseded", "awaiting approval"]


def test_nobody_approves_or_quietly_closes_a_case_that_they_had_a_hand_in(desk, signed_in):
    ann, ben = signed_in("ann"), signed_in("ben")
    ann.open_case(RING)
    ann.decide("CASE-1", "suspicious", "Passed on")
    ann.update_case(1, assignee="ben")
    ben.name_subject(1, "a")
    with pytest.raises(NotAllowedError, match="worked on it"):
        ann.approve_case(1)
    with pytest.raises(NotAllowedError, match="does not prove"):
        desk.approve_case(1, by="cy")
    with pytest.raises(ConflictError, match="--alone"):
        ann.close_case(1, reason="Never mind")

    cy = signed_in("cy")
    with pytest.raises(NotAllowedError, match="That can be cy"):
        ann.file_case(1, reference="R-1", alone=True)
    assert desk.approvals().about.tolist() == ["CASE-1"]
    cy.reject("CASE-1", "Say who the notary is")
    assert desk.approvals().empty
    assert cy.approve_case(1).checked[0] == "Approved by cy"
    show_queue(desk, QUEUE, score=90)
    ann.decide("CASE-1", "dismissed", "Never mind")
    with pytest.raises(NotAllowedError, match="judged suspicious"):
        ann.close_case(1, reason="Never mind", alone=True)
    assert RING in desk.alerts().id.tolist()
    cy.approve("CASE-1")
    assert ann.close_case(1, reason="Agreed").checked[0] == "Approved by cy"
    assert desk.alerts().id.tolist() == [GIFT]


def test_nothing_is_decided_on_a_page_that_is_out_of_date(desk, signed_in):
    desk.open_case(GIFT)
    versions = {alert.id: alert.version for alert in listing.read_alerts(desk.db)}
    ben = signed_in("ben", saw=Shown(head(desk.db), versions))
    desk.note_case(1, "This changes nothing")
    ben.decide("CASE-1", "suspicious", "Odd")
    desk.exclude_from_case(1, "t5", reason="A gift")
    with pytest.raises(ConflictError, match="changed CASE-1"):
        ben.name_subject(1, "e")
    show_queue(desk, {RING: [*QUEUE[RING], "t7"]})
    with pytest.raises(ConflictError, match=f"A run changed {RING}"):
        ben.decide(RING, "dismissed", "Small")
