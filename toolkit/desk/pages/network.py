"""Communities and changed roles: the report's own sections, and the whole list behind the first."""

from flask import Blueprint
from markupsafe import Markup

from moneytrail.desk.paging import Paging
from moneytrail.desk.roles import Right, needs
from moneytrail.desk.visit import argument, href, looked_at, of_run, page, reading, workspace
from moneytrail.errors import NotFoundError
from moneytrail.ledger.accounts import accounts_named
from moneytrail.ledger.extent import read_extent
from moneytrail.model.transfers import parties
from moneytrail.patterns.listing import find_community, read_communities
from moneytrail.patterns.records import Flows
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.reports import communities as communities_report
from moneytrail.reports import shifts as shifts_report
from moneytrail.session import Session
from moneytrail.views.community import community_view

pages = Blueprint("network", __name__)
A_PAGE, ROWS = 50, 200


@pages.get("/communities")
@needs(Right.READ)
def communities() -> str:
    db, paging, flows = workspace().db, Paging(A_PAGE), Flows.given(argument("flows") or Flows.UNUSUAL)
    found = reading(lambda: read_communities(db, argument("pattern"), limit=paging.needed, flows=flows))
    shown = paging.of(found)
    return page(
        "community_list.html",
        communities=shown,
        accounts=accounts_named(db, (one.lead for one in shown.rows if one.lead)),
        currency=read_extent(db).base_currency,
        patterns=PATTERNS,
    )


@pages.get("/communities/overview")
@needs(Right.READ)
def overview() -> str:
    return page("section.html", title="Communities at a glance", body=reading(lambda: of_run(_overview)))


@pages.get("/communities/<id>")
@needs(Right.READ)
def community(id: str) -> str:
    db = workspace().db
    view = reading(lambda: (found := find_community(db, id)) and community_view(db, found, ROWS))
    if not view:
        raise NotFoundError(f"There is no community {id!r}. A later run may have drawn its window anew.")
    accounts = accounts_named(db, {*(one.account for one in view.members), *parties(view.evidence)})
    looked_at("community", view.community.id, accounts)
    return page("community.html", view=view, accounts=accounts)


@pages.get("/shifts")
@needs(Right.READ)
def shifts() -> str:
    looked_at("changed roles", "")
    return page("section.html", title="Changed roles", body=reading(lambda: of_run(_shifts)))


def _overview(session: Session) -> Markup:
    return communities_report.section(session.db, session.settings, href)


def _shifts(session: Session) -> Markup:
    return shifts_report.section(session.db, session.settings, href)
