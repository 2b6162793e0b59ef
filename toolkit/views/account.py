"""An account with what analysis found of it."""

from dataclasses import dataclass

from moneytrail.alerts.rankings import account_reason, holders_alerts
from moneytrail.alerts.stored import alerts_of
from moneytrail.cases.stored import cases_on
from moneytrail.database import Database
from moneytrail.ledger.transfers import transfers_at
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import Alert
from moneytrail.model.cases import CaseSummary
from moneytrail.model.transfers import Transfer


@dataclass(frozen=True)
class AccountView:
    account: Account
    risk: float
    pattern: str | None
    gae_pattern: str | None
    communities: list[str]
    transfers: int
    transfers_sent: int
    transfers_received: int
    reason: str
    alerts: list[Alert]
    cases: list[CaseSummary]
    evidence: list[Transfer]  # its riskiest transfers, then its latest


def account_view(db: Database, account: Account, most: int) -> AccountView:
    [row] = db.read("alerts/account", id=account.id, limit=most)
    alerts = alerts_of(db, [account.id])
    evidence, of_holder = transfers_at(db, row.pop("keys")), holders_alerts(db, [account.id]).get(account.id)
    reason = account_reason(account.id, alerts, row.pop("signal"), of_holder)
    cases = cases_on(db, [account.id])
    return AccountView(account, **row, reason=reason, alerts=alerts, cases=cases, evidence=evidence)
