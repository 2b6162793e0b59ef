"""The report's queue, and each alert on one screen. Its size does not depend on the ledger's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from pathlib import Path

from markupsafe import Markup

from moneytrail.alerts import listing
from moneytrail.alerts.index import Index
from moneytrail.alerts.stored import alerts_of
from moneytrail.browser.queries import browser_link, query_for
from moneytrail.database import Database
from moneytrail.database.server.home import Ports
from moneytrail.database.server.local import Address
from moneytrail.model.alerts import Alert
from moneytrail.reports.helpers import helpers
from moneytrail.reports.html import Section, render, write_page
from moneytrail.runs import read_queue
from moneytrail.settings import Settings
from moneytrail.views.alert import AlertView, alert_views

LISTED, DETAILED, RELATED, ROWS_A_TABLE = 1_000, 100, 20, 100
LONGEST_TERM = 500
ALL_ROWS = 6_000  # of the detailed alerts' tables together
SCRIPT = "queue.js"


@dataclass(frozen=True)
class Card:
    alert: Alert
    view: AlertView | None  # None far down the queue
    link: str | None  # into Browser
    terms: list[str]  # the ids, names and references that a search finds it by, shown or not


def section(db: Database, settings: Settings) -> Markup:
    index = Index(db)
    due = listing.select(db, listing.Filter(), LISTED, index=index)
    everything = listing.select(db, listing.Filter(listing.ALL), LISTED if len(due.alerts) < LISTED else 1, index=index)
    wanted = [*due.alerts, *(alert for alert in everything.alerts if not alert.needs_a_look)][:LISTED]
    rows = accumulate(sum(min(len(part), ROWS_A_TABLE) for part in (one.transfers, one.accounts)) for one in wanted)
    cards = _cards(db, settings, wanted, detailed=min(sum(count <= ALL_ROWS for count in rows), DETAILED))
    cards.sort(key=lambda card: card.alert.rank or 0)
    facts = {"total": everything.total, "due": due, "made_with": read_queue(db), "most_rows": ROWS_A_TABLE}
    return render("queue.html", cards=cards, href=_anchors(cards), **facts, **helpers(settings))


def write_alert(db: Database, settings: Settings, alert: Alert, path: Path) -> Path:
    """One alert as a page of its own, with all of its evidence. The alerts that it refers to follow it."""
    related = [other for other in alerts_of(db, alert.accounts) if other.id != alert.id][:RELATED]
    cards = _cards(db, settings, [alert, *related], 1 + RELATED)
    body = render("alert_page.html", cards=cards, href=_anchors(cards), most_rows=ROWS_A_TABLE, **helpers(settings))
    return write_page(path, f"Alert {alert.id}", "", [Section("alert", "", body)])


def _cards(db: Database, settings: Settings, alerts: Sequence[Alert], detailed: int) -> list[Card]:
    views, link = alert_views(db, alerts[:detailed]), _linker(db, settings)
    [found] = db.read("alerts/terms", ids=[alert.id for alert in alerts], longest=LONGEST_TERM)
    return [
        Card(alert, view, link(alert.id), [*alert.names, alert.typology, *terms, *alert.accounts, *alert.transfers])
        for alert, view, terms in zip_longest(alerts, views, found["terms"])
    ]


def _anchors(cards: Sequence[Card]) -> Callable[[str, str], str | None]:
    """A written page leads only to the alerts that it holds."""
    held = {name: f"#{card.alert.id}" for card in cards for name in card.alert.names}
    return lambda kind, id: held.get(id) if kind == "alert" else None


def _linker(db: Database, settings: Settings) -> Callable[[str], str | None]:
    """Links into the local server's Browser. Where someone's own server has one is not known."""
    if settings.uri:
        return lambda _: None
    address = Address(0, Ports(**{row["name"]: row["port"] for row in db.read("alerts/ports")}))
    link = browser_link(address, query_for("alert", "A-ID"))  # an alert's id needs no quoting
    return lambda id: link.replace("A-ID", id)
