"""The queue beside one alert, and what can be done to alerts: one at a time or several."""

from dataclasses import dataclass, replace
from typing import ClassVar

from flask import Blueprint, request, url_for
from werkzeug import Response

from moneytrail.alerts import listing
from moneytrail.alerts.stored import alerts_named, require_alerts, typologies
from moneytrail.cases.approvals import awaited
from moneytrail.cases.spells import LONGEST_ALONE
from moneytrail.customers.link_store import read_links
from moneytrail.desk.pages.customers import with_holders
from moneytrail.desk.paging import Paging
from moneytrail.desk.roles import Right, needs
from moneytrail.desk.visit import (
    NO_BUTTON,
    argument,
    carried,
    done,
    field,
    go,
    looked_at,
    notes,
    of_run,
    own_path,
    page,
    queue_index,
    reading,
    seat,
    workspace,
)
from moneytrail.errors import InputError, NotFoundError
from moneytrail.model.alerts import VERDICTS
from moneytrail.model.time_range import today
from moneytrail.runs import read_queue
from moneytrail.runtime.text import counted
from moneytrail.session import Session
from moneytrail.views.alert import AlertView, alert_views
from moneytrail.views.lookup import find_alert

pages = Blueprint("alerts", __name__)
A_PAGE, ROWS, LINKS = 50, 200, 20
SHELVES = {
    "due": "To look at",
    "mine": "Mine",
    "nobodys": "Nobody's",
    "new": "New or grown",
    "late": "Overdue",
    "waiting": "Waiting for an answer",
    "proposed": "Awaiting approval",
    **{status: status.capitalize() for status in listing.STATUSES[1:]},
    listing.ALL: "All",
}
ORDERS = dict(zip(listing.SORTS, ("By rank", "Largest", "Latest", "Oldest", "First due"), strict=True))


@dataclass(frozen=True)
class Queue:
    """One page of it."""

    shelf: str
    found: listing.Page
    paging: Paging
    matches: dict[str, str | None]  # by alert, what a search found in it
    typologies: list[str]  # to choose from
    notes: list[str]  # the run's, on all of the queue
    shelves: ClassVar = SHELVES
    orders: ClassVar = ORDERS

    @property
    def has_more(self) -> bool:
        return self.paging.offset + self.paging.size < self.found.total


@pages.get("/")
@needs(Right.READ)
def home() -> Response:
    return go(url_for(".queue"))


@pages.get("/alerts")
@needs(Right.READ)
def queue() -> Response | str:
    """The address always names the alert that is shown."""
    found = reading(lambda: _queue(1))
    if found.found.alerts:
        return go(url_for(".alert", **carried(id=found.found.alerts[0].id)))
    if found.paging.number > 1:
        return go(url_for(".queue", **carried(page=None)))
    return page("alerts.html", queue=found, view=None)


@pages.get("/alerts/<id>")
@needs(Right.READ)
def alert(id: str) -> str:
    """A step along the list asks for the alert alone."""
    db, is_step = workspace().db, request.headers.get("HX-Target") == "chosen"

    def read() -> tuple[Queue | None, AlertView]:
        if (found := find_alert(db, id)) is None:
            raise NotFoundError(f"There is no alert {id}, and there never was one in this workspace.")
        return None if is_step else _queue(A_PAGE), alert_views(db, [found])[0]

    found, view = reading(read)
    looked_at("alert", view.alert.id, view.accounts)
    links = with_holders(read_links(db, view.alert.suspects or view.alert.accounts, most=LINKS + 1))
    return page("alerts.html", queue=found, view=view, links=links, most_rows=None if argument("rows") else ROWS)


@pages.post("/alerts")
@needs(Right.WORK)
def act() -> Response:
    """The button that was pressed says what to do."""
    verbs, ids, action, note = workspace(), _chosen(), field("action"), field("note")
    which = ids[0] if len(ids) == 1 else counted(len(ids), "alert")
    match action:
        case _ if action in VERDICTS:
            verbs.decide(ids, action, note)
            proposed = any(one.proposal for one in require_alerts(verbs.db, ids))
            return done(None if proposed else f"{which}: {action}.")  # a notice explains a proposal
        case "suppress":
            verbs.suppress(ids, note, field("until") or f"{LONGEST_ALONE}d")
        case "unsuppress":
            verbs.unsuppress(field("suppressed"), note)
        case "assign" | "take":
            name = seat().actor.name if action == "take" else field("assignee")
            verbs.assign(ids, name, due=field("due") or None, note=note)
        case "wait":
            verbs.wait(ids, note, **({"due": field("due")} if field("due") else {}))
        case "resume":
            verbs.resume(ids, note)
        case "reject":
            verbs.reject(ids, note)
        case "add":
            verbs.add_to_case(field("case"), ids, reason=note)
        case "case":
            first = require_alerts(verbs.db, ids)[0]
            title = f"{first.who or first.id}: {first.typology}"
            case = verbs.open_case(ids, title=title, note=note).id.iloc[0]
            return done(f"{case} is open.", url_for("cases.case", id=case))
        case _:
            raise InputError(NO_BUTTON)
    return done(None if notes() else f"{which}: saved.", own_path(request.form.get("back")))


@pages.get("/approvals")
@needs(Right.READ)
def approvals() -> str:
    found = reading(lambda: awaited(workspace().session))
    alerts = alerts_named(workspace().db, [one.about for one in found if one.scope == "alert"])
    return page("approvals.html", awaited=found, alerts={name: alert for alert in alerts for name in alert.names})


@pages.post("/approvals")
@needs(Right.APPROVE)
def approve() -> Response:
    workspace().approve(_chosen(), note=field("note"))
    return done("Approved.")


def _chosen() -> list[str]:
    if not (ids := request.form.getlist("alert")):
        raise InputError("Tick the alerts first.")
    return ids


def _queue(most: int) -> Queue:
    verbs, text, paging = workspace(), argument("q"), Paging(A_PAGE)
    shelf = argument("show") or (listing.ALL if text else "due")  # a search also looks among the decided
    if shelf not in SHELVES:
        raise InputError(f"The queue has no part called {shelf!r}.")
    wanted = listing.Filter(
        status=shelf if shelf in (*listing.STATUSES, listing.ALL) else None,
        typology=argument("typology"),
        band=argument("band"),
        assignee={"mine": seat().actor.name, "nobodys": ""}.get(shelf, argument("assignee")),
        new=shelf == "new",
        waiting=shelf == "waiting",
        proposed=shelf == "proposed",
        due_before=today(verbs.settings) if shelf == "late" else None,
        text=text,
        sort=argument("sort") or "rank",
    )
    found = listing.select(verbs.db, wanted, most, paging.offset, queue_index())
    if text and not found.total and not found.others:  # perhaps a reference, a phone, or a name the other way round
        hits = verbs.find(text)
        accounts, transfers = (hits.id[hits.kind == kind].tolist() for kind in ("account", "transfer"))
        wanted = replace(wanted, accounts=accounts, transfers=transfers)
        found = listing.select(verbs.db, wanted, most, paging.offset, queue_index())
    matches = {one.id: queue_index().match(one.id, text) for one in found.alerts} if text else {}
    return Queue(shelf, found, paging, matches, *of_run(_choices))


def _choices(session: Session) -> tuple[list[str], list[str]]:
    made_with = read_queue(session.db)
    return typologies(session.db), made_with.notes if made_with else []
