"""The analyst's desk: the queue, and each alert on one screen. Its size does not depend on the ledger's."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import accumulate
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from moneytrail.alerts import listing, showing
from moneytrail.browser.queries import browser_link, query_for
from moneytrail.database import Database
from moneytrail.database.server.home import Ports
from moneytrail.database.server.local import Address
from moneytrail.model.money import Money
from moneytrail.queue.register import Record
from moneytrail.reports import alert_figures
from moneytrail.reports.html import Section, render, write_page
from moneytrail.settings import Settings

LISTED, DETAILED, EVIDENCE_ROWS = 1_000, 300, 100
ALL_ROWS = 12_000  # of the detailed alerts' tables together
SCRIPT = "desk.js"


def section(db: Database, settings: Settings) -> Markup:
    due, due_total = listing.select(db, limit=LISTED)
    queue, total = listing.select(db, listing.ALL, limit=LISTED if len(due) < LISTED else 1)
    waiting = {alert["id"] for alert in due}
    wanted = [*due, *(alert for alert in queue if alert["id"] not in waiting)][:LISTED]
    rows = accumulate(min(len(alert["transfers"]), EVIDENCE_ROWS) + len(alert["accounts"]) for alert in wanted)
    detailed = min(sum(count <= ALL_ROWS for count in rows), DETAILED)
    cards = [*showing.detailed(db, wanted[:detailed]), *map(listing.as_row, wanted[detailed:])]
    cards.sort(key=lambda card: card["rank"])
    return render(
        "desk.html",
        **_shared(db, settings, cards),
        total=total,
        due=waiting,
        due_total=due_total,
        changes={row["change"]: row["alerts"] for row in db.read("alerts/changes")},
        made_with=next(iter(db.read("alerts/latest_queue")), {}),
    )


def write_alert(db: Database, settings: Settings, id: str, path: Path) -> Path:
    """One alert as a page of its own, with all of its evidence."""
    card = showing.show(db, id)
    shared = _shared(db, settings, [card]) | {"evidence_rows": None}
    body = render("alert_page.html", **shared)
    return write_page(path, f"Alert {card['id']}", "", [Section("alert", "", body)])


def _shared(db: Database, settings: Settings, cards: Sequence[Record]) -> Record:
    """What the template of an alert needs."""
    link = _linker(db, settings)

    def when(at: datetime, form: str = "%Y-%m-%d") -> str:
        return pd.Timestamp(at).tz_convert(settings.timezone).strftime(form)

    for card in cards:
        card["link"] = link(card["id"])
        if card.get("evidence"):
            card["drawing"], card["undrawn"] = alert_figures.flow(card)
            card["timeline"] = alert_figures.timeline(card)
    return {
        "cards": cards,
        "when": when,
        "written": _written,
        "timezone": settings.timezone,
        "evidence_rows": EVIDENCE_ROWS,
    }


def _written(transfer: Record) -> str:
    amount = str(Money.of(transfer["amount"], transfer["currency"]))
    return f"{amount} in {transfer['payments']:,} payments" if transfer["payments"] > 1 else amount


def _linker(db: Database, settings: Settings) -> Callable[[str], str | None]:
    """Links into the local server's Browser. Where someone's own server has one is not known."""
    if settings.uri:
        return lambda _: None
    address = Address(0, Ports(**{row["name"]: row["port"] for row in db.read("alerts/ports")}))
    return lambda id: browser_link(address, query_for("alert", id))
