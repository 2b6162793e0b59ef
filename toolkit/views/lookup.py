"""What an id names."""

from dataclasses import replace
from datetime import UTC, datetime

from moneytrail.alerts.stored import alerts_named, versions_of
from moneytrail.audit.log import read_entries
from moneytrail.cases.statuses import with_status
from moneytrail.cases.stored import find_case
from moneytrail.customers.reading import find_customer
from moneytrail.database import Database
from moneytrail.errors import NotFoundError
from moneytrail.ledger.accounts import find_account
from moneytrail.ledger.transfers import transfers_named
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import VERDICTS, WITHDRAWN, Alert, Content, alert_id
from moneytrail.model.cases import Case
from moneytrail.model.customers import Customer
from moneytrail.model.entries import Withdrawal
from moneytrail.model.records import properties_of
from moneytrail.model.transfers import Transfer
from moneytrail.patterns.listing import find_community
from moneytrail.patterns.records import Community

Named = Alert | Case | Community | Customer | Account | Transfer


def look_up(db: Database, typed: str) -> Named:
    """An id as it is stored comes before one as people type it: a ledger may have an account `case 7`.

    A customer who shares an id with something else is reached as `customer ID`.
    """
    text = typed.strip()
    finders = (
        lambda: find_alert(db, text),
        lambda: find_case(db, text, bare=False),
        lambda: find_community(db, text.upper()[:1] + text[1:]),
        lambda: find_account(db, typed),
        lambda: next(iter(transfers_named(db, [text])), None),
    )
    near: Named | None = None
    for find in finders:
        if (found := find()) and found.id in (typed, text):
            return found
        near = near or found
    if (named := find_customer(db, typed) or near) is None:
        raise NotFoundError(
            f"No alert, case, community, customer, account or transfer has the id {typed!r}.",
            "`moneytrail find` searches by a part of an id, a name or a reference.",
        )
    return named


def kind_of(named: Named) -> str:
    return type(named).__name__.lower()


def find_alert(db: Database, typed: str) -> Alert | None:
    """By its id or an alias. One that has left the queue comes from the register, as it was last shown."""
    if found := alerts_named(db, [typed]):
        return found[0]
    if not (history := versions_of(db, [id := alert_id(typed)])):
        return None
    last = Alert(**properties_of(history[-1], Content), id=id, detected=False, first_raised=history[0].at)
    [alert] = with_status(db, [last], datetime.now(UTC))
    outcome = next((f"It was {entry.summary}." for entry in reversed(read_entries(db, Withdrawal, [id]))), None)
    return alert if alert.status in VERDICTS else replace(alert, status=WITHDRAWN, fall=outcome)
