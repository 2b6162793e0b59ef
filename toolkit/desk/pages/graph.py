"""The live graph, and a trace in full."""

from flask import Blueprint, request

from moneytrail.desk.canvas import elements
from moneytrail.desk.picture import Wanted, picture_of
from moneytrail.desk.roles import Right, needs
from moneytrail.desk.visit import argument, href, looked_at, page, reading, workspace
from moneytrail.ledger.accounts import accounts_named
from moneytrail.model.time_range import TimeRange
from moneytrail.reports import trace as trace_page
from moneytrail.tracing.request import Request
from moneytrail.tracing.result import Trace
from moneytrail.tracing.rules import Rule

pages = Blueprint("graph", __name__)


@pages.get("/graph")
@needs(Right.READ)
def graph() -> str:
    wanted = Wanted(
        opened=_each("open"),
        alert=argument("alert"),
        case=argument("case"),
        community=argument("community"),
        forward=_each("forward"),
        backward=_each("backward"),
        between=_each("between"),
        during=_during(),
        unfolded=bool(argument("unfolded")),
    )
    picture = reading(lambda: picture_of(workspace().session, wanted))
    if picture.accounts:
        start = wanted.alert or wanted.case or wanted.community or next(iter(picture.accounts))
        looked_at("graph", start, picture.accounts)
    return page("graph.html", picture=picture, wanted=wanted, elements=elements)


@pages.get("/trace")
@needs(Right.READ)
def trace() -> str:
    db, rule = workspace().db, Rule.named(argument("rule") or Rule.PRO_RATA)
    wanted = Request(_each("account"), _each("transfer"), bool(argument("backward")), rule, _during())
    found = reading(lambda: Trace.of(db, wanted, workspace().session.our_bank))
    looked_at("trace", [*wanted.accounts, *wanted.transfers][0], found.outcomes)
    body = trace_page.section(db, found, workspace().settings.timezone, href)
    return page("traced.html", trace=found, body=body, rules=list(Rule), accounts=accounts_named(db, wanted.accounts))


def _each(name: str) -> tuple[str, ...]:
    return tuple(filter(str.strip, request.args.getlist(name)))


def _during() -> TimeRange:
    return TimeRange.given(workspace().settings, argument("since"), argument("until"))
