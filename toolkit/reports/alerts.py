"""The report's queue, and each alert on one screen. Its size does not depend on the ledger's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from moneytrail.alerts import listing
from moneytrail.browser.queries import browser_link, query_for
from moneytrail.database import Database
from moneytrail.database.server.home import Ports
from moneytrail.database.server.local import Address
from moneytrail.model.alerts import Alert
from moneytrail.model.transfers import Transfer
from moneytrail.reports import alert_figures
from moneytrail.reports.html import Section, render, write_page
from moneytrail.runs import read_queue
from moneytrail.settings import Settings
from moneytrail.views.alert import AlertView, alert_views

LISTED, DETAILED, ROWS_A_TABLE = 1_000, 300, 100
ALL_ROWS = 12_000  # of the detailed alerts' tables together
SCRIPT = "queue.js"


@dataclass(frozen=True)
class Card:
    alert: Alert
    view: AlertView | None  # None far down the queue
    link: str | None  # into Browser


def section(db: Database, settings: Settings) -> Markup:
    due = listing.select(db, listing.Filter(), LISTED)
    everything = listing.select(db, listing.Filter(listing.ALL), LISTED if len(due.alerts) < LISTED else 1)
    wanted = [*due.alerts, *(alert for alert in everything.alerts if not alert.needs_a_look)][:LISTED]
    rows = accumulate(sum(min(len(part), ROWS_A_TABLE) for part in (one.transfers, one.accounts)) for one in wanted)
    cards = _cards(db, settings, wanted, detailed=min(sum(count <= ALL_ROWS for count in rows), DETAILED))
    cards.sort(key=lambda card: card.alert.rank or 0)
    facts = {"total": everything.total, "due": due, "made_with": read_queue(db), "most_rows": ROWS_A_TABLE}
    return render("queue.html", cards=cards, **facts, **helpers(settings))


def write_alert(db: Database, settings: Settings, alert: Alert, path: Path) -> Path:
    """One alert as a page of its own, with all of its evidence."""
    body = render("alert_page.html", cards=_cards(db, settings, [alert], 1), most_rows=None, **helpers(settings))
    return write_page(path, f"Alert {alert.id}", "", [Section("alert", "", body)])


def helpers(settings: Settings) -> dict[str, Any]:
    """What the template of an alert calls."""

    def when(at: datetime, form: str = "%Y-%m-%d") -> str:
        return pd.Timestamp(at).tz_convert(settings.timezone).strftime(form)

    figures = {"flow": alert_figures.flow, "timeline": alert_figures.timeline}
    return {"when": when, "written": _written, "timezone": settings.timezone, **figures}


def _cards(db: Database, settings: Settings, alerts: Sequence[Alert], detailed: int) -> list[Card]:
    views, link = {view.alert.id: view for view in alert_views(db, alerts[:detailed])}, _linker(db, settings)
    return [Card(alert, views.get(alert.id), link(alert.id)) for alert in alerts]


def _written(transfer: Transfer) -> str:
    return f"{transfer.money} in {transfer.payments:,} payments" if transfer.payments > 1 else str(transfer.money)


def _linker(db: Database, settings: Settings) -> Callable[[str], str | None]:
    """Links into the local server's Browser. Where someone's own server has one is not known."""
    if settings.uri:
        return lambda _: None
    address = Address(0, Ports(**{row["name"]: row["port"] for row in db.read("alerts/ports")}))
    return lambda id: browser_link(address, query_for("alert", id))
