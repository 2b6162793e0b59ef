"""Customers by their stored risk."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from moneytrail.alerts.rankings import account_reason, by_account
from moneytrail.alerts.stored import alerts_of
from moneytrail.customers.scope import read_scope
from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW
from moneytrail.model.alerts import Alert
from moneytrail.runtime.notices import SILENT, Notices

COLUMNS = ["rank", "customer", "name", "accounts", "risk", "reason", "alerts"]


def list_customers(db: Database, limit: int = 0, notices: Notices = SILENT) -> pd.DataFrame:
    """The riskiest first. A customer's risk is that of their riskiest account."""
    scope, most = asdict(read_scope(db)), limit + 1 if limit else EVERY_ROW
    rows = db.read("customers/ranked", **scope, has_risk=True, limit=most)[0]["rows"]
    if len(rows) < most:
        rows += db.read("customers/ranked", **scope, has_risk=False, limit=most - len(rows))[0]["rows"]
    if len(rows) == most:
        notices.note(f"The {limit:,} riskiest customers. --limit 0 lists all.")
    del rows[most - 1 :]
    alerts = by_account(alerts_of(db, (account for row in rows for account in row[2])))
    table = []
    for rank, (id, name, accounts, risk, riskiest, signal) in enumerate(rows, 1):
        held = {account: alerts.get(account, []) for account in accounts}
        ids = list(dict.fromkeys(alert.id for own in held.values() for alert in own))
        table.append((rank, id, name, accounts, risk, customer_reason(held, riskiest, signal or None), ids))
    return pd.DataFrame(table, columns=COLUMNS)


def customer_reason(alerts: Mapping[str, Sequence[Alert]], riskiest: str, signal: str | None) -> str:
    """That of the riskiest account or, if it is in no alert, of one that is. `alerts` are by account."""
    account = min(alerts, key=lambda account: (not alerts[account], account != riskiest), default=riskiest)
    return account_reason(account, alerts.get(account, ()), signal)
