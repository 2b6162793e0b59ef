"""The report's queue, and each alert on one screen. Its size does not depend on the ledger's."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from markupsafe import Markup

from moneytrail.alerts import listing
from moneytrail.alerts.index import Index
from moneytrail.alerts.stored import alerts_of
from moneytrail.browser.queries import browser_link, query_for
from moneytrail.database import Database
from moneytrail.database.server.home import Ports
from moneytrail.database.server.local import Address
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import Alert
from moneytrail.model.time_range import last_day
from moneytrail.model.transfers import Transfer
from moneytrail.reports import alert_figures
from moneytrail.reports.drawing import LONGEST_ID
from moneytrail.reports.html import Section, render, write_page
from moneytrail.runs import read_queue
from moneytrail.settings import Settings
from moneytrail.views.alert import AlertView, alert_views

LISTED, DETAILED, RELATED, ROWS_A_TABLE = 1_000, 100, 20, 100
LONGEST_TERM = 500
ALL_ROWS = 6_000  # of the detailed alerts' tables together
OPENING = 200  # letters of a reason that are shown at once, and on to the end of that sentence
SCRIPT = "queue.js"
_PARTICULARS = {
    "occupation": "{}",
    "date_of_birth": "born {:.10}",
    "opening_date": "opened {:.10}",
    "risk_class": "risk class {}",
    "expected_monthly_turnover": "declares {} a month",
}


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


def helpers(settings: Settings) -> dict[str, Any]:
    """What the template of an alert calls."""
    zone = ZoneInfo(settings.timezone)

    def when(at: datetime, form: str = "%Y-%m-%d") -> str:
        return at.astimezone(zone).strftime(form)

    return {
        "when": when,
        "last_day": lambda end: last_day(end, settings.timezone),
        "written": _written,
        "particulars": _particulars,
        "in_parts": _in_parts,
        "with_accounts": with_accounts,
        "timezone": settings.timezone,
        "flow": alert_figures.flow,
        "timeline": alert_figures.timeline,
    }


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


def _written(transfer: Transfer) -> str:
    return f"{transfer.money} in {transfer.payments:,} payments" if transfer.payments > 1 else str(transfer.money)


def _particulars(account: Account) -> list[str]:
    known = {name: str(value)[:60] for name in _PARTICULARS if (value := account.details.get(name)) not in (None, "")}
    with suppress(KeyError, ValueError):
        known["expected_monthly_turnover"] = f"{float(known['expected_monthly_turnover']):,.0f}"
    return [_PARTICULARS[name].format(text) for name, text in known.items()]


def _in_parts(reason: str) -> tuple[str, str]:
    """The first sentences of a long reason, and the rest."""
    end = re.compile(r"(?<=\.) (?=[A-Z0-9])").search(reason, OPENING)
    return (reason[: end.start()], reason[end.end() :]) if end and len(reason) > 2 * OPENING else (reason, "")


def with_accounts(text: str, accounts: Mapping[str, Account]) -> list[str | Account]:
    """A text in pieces, with an account in the place of its id or name. A short id might be a word or an amount."""
    named = [one for id, one in accounts.items() if one.name and len(id) > LONGEST_ID and id in text]
    forms = _by_full_name(text, accounts) | {f"{one.name} ({one.id})": one for one in named}
    forms = dict(sorted((forms | {one.id: one for one in named}).items(), key=lambda form: -len(form[0])))
    pieces = re.split(rf"(?<!\w)({'|'.join(map(re.escape, forms))})(?!\w)", text) if forms else [text]
    return [forms[piece] if place % 2 else piece for place, piece in enumerate(pieces)]


def _by_full_name(text: str, accounts: Mapping[str, Account]) -> dict[str, Account]:
    """The full names in a text that only one holder has."""
    holders = defaultdict[str, dict[object, Account]](dict)
    for one in accounts.values():
        if one.name and " " in one.name and one.name in text:
            holders[one.name].setdefault(one.party, one)
    return {name: one for name, found in holders.items() if len(found) == 1 for one in found.values()}


def by_names(text: str, accounts: Mapping[str, Account]) -> str:
    return "".join(one if isinstance(one, str) else str(one.name) for one in with_accounts(text, accounts))


def _linker(db: Database, settings: Settings) -> Callable[[str], str | None]:
    """Links into the local server's Browser. Where someone's own server has one is not known."""
    if settings.uri:
        return lambda _: None
    address = Address(0, Ports(**{row["name"]: row["port"] for row in db.read("alerts/ports")}))
    link = browser_link(address, query_for("alert", "A-ID"))  # an alert's id needs no quoting
    return lambda id: link.replace("A-ID", id)
