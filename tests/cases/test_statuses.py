"""What a verdict or a suppression covers. These rules need no database."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from records import DAY, NOW, alert_of, transfer, writer

from moneytrail.cases.coverage import MATERIAL, Seen, unseen
from moneytrail.cases.proposals import cleared
from moneytrail.cases.statuses import Rulings
from moneytrail.model.entries import AWAITED, Assignment, Decision, Review, Suppression

AB, BC = transfer("ab", "a", "b", 500), transfer("bc", "b", "c", 500)


class Desk:
    """A log, and the transfers that its rulings and alerts rest on."""

    threshold = 10_000

    def __init__(self):
        self.log, self.seen, self.held, self.reported = writer(), {}, {}, []

    def alert(self, *transfers, id="A", **facts):
        self.held[id] = list(transfers)
        return alert_of(transfers, id=id, version=hash((transfers, str(facts))), **facts)

    def rule(self, ruling, *alerts):
        ruling = ruling if ruling.about else ruling.on(alerts[0])
        transfers = [one for alert in alerts for one in self.held[alert.id]]
        self.seen[self.log.append(ruling).number] = Seen(transfers, {one.typology for one in alerts}, self.threshold)

    def judge(self, verdict, alert):
        self.rule(Decision(verdict=verdict), alert)

    def suppress(self, *alerts, account="", **facts):
        scope = "account" if account else "alert"
        self.rule(Suppression(about=account, scope=scope, until=NOW + DAY, **facts), *alerts)

    def standing(self, alert, at=NOW):
        return Rulings(self.log.written, at, self).standings([alert])[0]

    def state(self, *transfers, at=NOW, **facts):
        return str(self.standing(self.alert(*transfers, **facts), at))

    def evidence(self, alerts):
        return [self.held[alert.id] for alert in alerts]

    def seen_by(self, ruling):
        return self.seen[ruling.number]


@pytest.fixture
def desk():
    return Desk()


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ([], "dismissed"),
        ([transfer("n", amount=99)], "dismissed"),
        ([transfer("n", "c", "x", 1)], "dismissed"),
        ([transfer("n", amount=100)], "dismissed, reopened"),  # a fifth of the money counted once, not of the turnover
        ([transfer("n", amount=99), transfer("m", "c", "x", 1)], "dismissed, reopened"),
        ([transfer("n", "c", "x", 1), transfer("m", "c", "y", 1)], "dismissed, reopened"),
    ],
)
def test_a_fifth_more_money_or_new_accounts_reopen(desk, more, expected):
    desk.judge("dismissed", desk.alert(AB, BC))
    assert desk.state(AB, BC, *more) == expected


def test_a_reportable_sum_or_another_typology_reopens_however_much_was_seen(desk):
    large = transfer("large", amount=5_000_000)
    desk.judge("dismissed", desk.alert(large))
    assert desk.state(large, transfer("n", amount=9_999)) == "dismissed"
    assert desk.state(large, transfer("n", amount=10_000)) == "dismissed, reopened"
    news = desk.standing(desk.alert(large, transfer("n", "b", "z", 5), typology="chain")).news
    assert news == (
        "Not seen before: 1 transfer of 5 EUR, with 1 new account (z). Its typology is now chain, where it was fan-out."
    )


def test_a_verdict_knows_its_transfers_by_content(desk):
    desk.judge("dismissed", desk.alert(AB, BC))
    assert desk.state(replace(AB, id="renumbered"), BC) == "dismissed"
    assert desk.state(AB, replace(BC, receiver="someone else")) == "dismissed, reopened"
    assert desk.state(replace(AB, amount=500_000, value=500_000), BC) == "dismissed, reopened"
    assert desk.state(AB, BC, replace(AB, id="a second like it")) == "dismissed, reopened"


def test_what_a_filing_holds_does_not_reopen(desk):
    desk.judge("suspicious", desk.alert(AB))
    desk.reported = [AB, BC]
    assert desk.state(AB, BC) == "suspicious"
    assert desk.state(AB, BC, replace(AB, id="again")) == "suspicious, reopened"


def listed(*transfers):
    return {"listings": ["listed:a:1"], "screened": [one.id for one in transfers]}


def test_a_cleared_namesake_stays_cleared_and_buries_nothing_else(desk):
    alone, large = {"subject": "listed:a:1", "typology": "watchlist"}, transfer("n", amount=90_000)
    desk.judge("dismissed", desk.alert(AB, **alone, **listed(AB)))
    assert cleared(desk.log.written) == {"listed:a:1"}
    assert desk.state(AB, large, **alone, **listed(AB, large)) == "dismissed"
    assert desk.state(AB, **listed()) == desk.state(AB) == "dismissed, reopened"
    assert desk.state(AB, **alone, listings=["listed:a:2"]) == "dismissed, reopened"
    desk.judge("suspicious", desk.alert(AB, **alone, **listed(AB)))
    assert not cleared(desk.log.written)


@pytest.mark.parametrize("rule", ["dismissed", "suspicious", "suppressed", "account"])
def test_no_ruling_covers_a_watchlist_hit_that_it_did_not_see(desk, rule):
    if rule in ("suppressed", "account"):
        desk.suppress(desk.alert(AB), account="a" * (rule == "account"))
    else:
        desk.judge(rule, desk.alert(AB))
    standing = desk.standing(desk.alert(AB, **listed()))
    assert standing.reopened or standing.status == "open"


def test_joined_rings_keep_the_graver_verdict_until_decided_as_one(desk):
    desk.judge("suspicious", desk.alert(AB, id="B"))
    desk.judge("dismissed", desk.alert(BC))
    assert desk.state(AB, BC, aliases=["B"]) == "suspicious, reopened"
    desk.judge("dismissed", desk.alert(AB, BC, aliases=["B"]))
    assert desk.state(AB, BC, aliases=["B"]) == desk.state(AB, id="B") == "dismissed"


def test_a_piece_split_off_a_decided_ring_does_not_return_but_a_stranger_with_its_ids_does(desk):
    desk.judge("dismissed", desk.alert(AB, BC))
    assert desk.state(BC, id="B", first_raised=NOW + DAY) == "dismissed"
    assert desk.state(BC, id="B", first_raised=NOW - DAY) == "open"  # it was a matter of its own then
    assert desk.state(transfer("bc", "x", "y", 1_200_000, day=60), id="B", first_raised=NOW + DAY) == "open"


def test_a_suppressed_alert_returns_when_it_grows_or_joins_another(desk):
    desk.suppress(desk.alert(AB))
    assert desk.state(AB, transfer("n", amount=5)) == "suppressed"
    assert desk.state(AB, transfer("n", amount=30_000)) == "open, reopened"
    assert "joined an alert" in desk.standing(desk.alert(AB, aliases=["B"])).news
    assert desk.state(AB, at=NOW + DAY) == "open"


def test_a_suppressed_account_hides_more_of_the_same_and_nothing_else(desk):
    def wages(month, amount=4_000, staff="bcd"):
        return [transfer(f"{month}{payee}", "a", payee, amount, day=30 * month) for payee in staff]

    desk.suppress(desk.alert(*wages(0)), account="a")
    assert desk.state(*wages(0), *wages(1), *wages(2)) == desk.state(*wages(1), id="B") == "suppressed"
    assert desk.state(*wages(0), *wages(1, amount=8_000)) == "open, reopened"
    assert desk.state(*wages(0), *wages(1, staff="xyz")) == "open, reopened"
    assert desk.state(*wages(0), *(replace(one, id=f"again {one.id}") for one in wages(0))) == "open, reopened"
    assert desk.state(*wages(1), typology="chain") == "open, reopened"
    assert desk.state(*wages(1, amount=100), typology="chain") == "suppressed"
    assert desk.state(*wages(0), BC) == "open"  # the ring goes on beyond it


def test_an_account_suppressed_unseen_hides_only_small_alerts_of_its_typology(desk):
    desk.suppress(account="a", typology="cycle")
    assert desk.state(AB) == "open"
    assert desk.state(AB, typology="cycle") == "suppressed"
    assert desk.state(transfer("n", amount=10_000), typology="cycle") == "open, reopened"


def test_an_inconclusive_verdict_returns_when_it_is_due(desk):
    desk.rule(Decision(verdict="inconclusive", due="2024-05-10", until=NOW + 10 * DAY), desk.alert(AB))
    assert desk.state(AB) == "inconclusive, due 2024-05-10"
    assert desk.state(AB, at=NOW + 10 * DAY) == "inconclusive, reopened, due 2024-05-10"
    desk.judge("inconclusive", desk.alert(AB))  # as format 1 stored it
    assert desk.state(AB, at=NOW + 29 * DAY, detector="flows") == "inconclusive"
    assert desk.state(AB, at=NOW + 30 * DAY, detector="flows") == "inconclusive, reopened"


def test_a_proposal_hides_nothing_until_it_is_approved_and_then_only_what_it_saw(desk):
    desk.judge("suspicious", desk.alert(AB))
    desk.rule(Decision(verdict="dismissed", check=AWAITED), desk.alert(AB))
    assert desk.state(AB) == "suspicious, reopened, awaiting approval"
    desk.log.append(Review(about="A", reviews=2, approved=False))
    assert desk.state(AB) == "suspicious"
    desk.rule(Decision(verdict="dismissed", check=AWAITED), desk.alert(AB))
    desk.log.append(Review(about="A", reviews=4, approved=True))
    assert desk.state(AB) == "dismissed"
    assert desk.state(AB, BC) == "dismissed, reopened"


def test_work_follows_an_alert_into_the_ring_that_it_joins_and_a_verdict_ends_it(desk):
    desk.log.append(Assignment(about="B", assignee="ben", due="2024-06-01", waiting="Whose car?"))
    assert desk.state(AB, aliases=["B"]) == "open, waiting, with ben, due 2024-06-01"
    desk.judge("dismissed", desk.alert(AB, aliases=["B"]))
    assert desk.state(AB, BC, aliases=["B"]) == "dismissed, reopened, with ben"


PAYMENTS = st.lists(
    st.builds(
        transfer,
        st.sampled_from("123456"),
        st.sampled_from("ab"),
        st.sampled_from("cd"),
        st.sampled_from([10, 400, 30_000]),
        st.integers(0, 2),
    ),
    min_size=1,
    max_size=6,
    unique_by=lambda one: one.id,
)


@given(PAYMENTS, PAYMENTS, st.booleans())
def test_a_ruling_on_an_alert_never_hides_materially_more_money_than_it_saw(seen, now, is_verdict):
    desk = Desk()
    desk.judge("dismissed", desk.alert(*seen)) if is_verdict else desk.suppress(desk.alert(*seen))
    if not desk.standing(desk.alert(*now)).reopened:
        assert sum(one.value for one in now) < (1 + MATERIAL) * sum(one.value for one in seen)
    assert unseen(now, now) == []
