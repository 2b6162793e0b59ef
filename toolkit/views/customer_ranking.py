"""Customers by their stored risk."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

import pandas as pd

from moneytrail.alerts.rankings import account_reason, by_account
from moneytrail.alerts.stored import alerts_of
from moneytrail.customers.scope import read_scope
from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW
from moneytrail.model.alerts import Alert
from moneytrail.runtime.notices import SILENT, Notices

COLUMNS = ["rank", "customer", "name", "accounts", "risk", "reason", "alerts"]


class Ranked(NamedTuple):
    id: str
    name: str | None
    accounts: list[str]
    risk: float  # that of their riskiest account
    riskiest: str
    signal: str  # the strongest on it, if any


def list_customers(db: Database, limit: int = 0, notices: Notices = SILENT) -> pd.DataFrame:
    ranked = rank_customers(db, limit + 1 if limit else EVERY_ROW)
    if 0 < limit < len(ranked):
        notices.note(f"The {limit:,} riskiest customers. --limit 0 lists all.")
    return with_reasons(db, ranked[: limit or None])


def rank_customers(db: Database, most: int) -> list[Ranked]:
    """The riskiest first."""
    scope = asdict(read_scope(db))
    rows = db.read("customers/ranked", **scope, has_risk=True, limit=most)[0]["rows"]
    if len(rows) < most:
        rows += db.read("customers/ranked", **scope, has_risk=False, limit=most - len(rows))[0]["rows"]
    return list(map(Ranked._make, rows))


def with_reasons(db: Database, ranked: Sequence[Ranked], first_rank: int = 1) -> pd.DataFrame:
    alerts = by_account(alerts_of(db, (account for one in ranked for account in one.accounts)))
    table = []
    for rank, one in enumerate(ranked, first_rank):
        held = {account: alerts.get(account, []) for account in one.accounts}
        ids = list(dict.fromkeys(alert.id for own in held.values() for alert in own))
        reason = customer_reason(held, one.riskiest, one.signal or None)
        table.append((rank, one.id, one.name, one.accounts, one.risk, reason, ids))
    return pd.DataFrame(table, columns=COLUMNS)


def customer_reason(alerts: Mapping[str, Sequence[Alert]], riskiest: str, signal: str | None) -> str:
    """That of an account that is a suspect, else of one in an alert, else of the riskiest. `alerts` are by account."""
    suspects = {account for held in alerts.values() for alert in held for account in alert.suspects}
    account = min(alerts, key=lambda id: (id not in suspects, not alerts[id], id != riskiest), default=riskiest)
    return account_reason(account, alerts.get(account, ()), signal)
