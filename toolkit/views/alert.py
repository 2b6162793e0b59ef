"""An alert with all that bears on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from moneytrail.alerts.rankings import by_account
from moneytrail.alerts.stored import alerts_of, evidence_of
from moneytrail.cases.rulings import rulings_on
from moneytrail.cases.stored import cases_on
from moneytrail.database import Database
from moneytrail.ledger.accounts import accounts_named
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import VICTIM, Activity, Alert
from moneytrail.model.cases import CaseSummary
from moneytrail.model.entries import Decision, Ruling, Suppression
from moneytrail.model.records import record_of
from moneytrail.model.transfers import Transfer, parties


@dataclass(frozen=True)
class Member:
    account: Account
    role: str
    risk: float
    activity: Activity


@dataclass(frozen=True)
class Related:
    alert: Alert
    shared_accounts: int


@dataclass(frozen=True)
class AlertView:
    alert: Alert
    evidence: list[Transfer]  # those that the ledger still holds
    members: list[Member]
    accounts: dict[str, Account]  # its members, and all other parties to its evidence
    decisions: list[Decision]  # on it, or on any of its accounts
    suppressions: list[Suppression]  # those in force on it, or on any of its accounts
    proposals: list[Ruling]  # on it, which await a second person
    related: list[Related]  # the other alerts on its accounts
    cases: list[CaseSummary]  # that hold it, or any of its accounts

    @cached_property
    def holders(self) -> list[Account]:
        """An account for each customer among its suspects or, without suspects, among its victims."""
        wanted = set(self.alert.suspects) or {one.account.id for one in self.members if one.role == VICTIM}
        accounts = [one.account for one in self.members if one.account.id in wanted]
        first = {one.party: one for one in reversed(accounts)}
        return [one for one in accounts if first[one.party] is one]

    @property
    def verdicts(self) -> list[Decision]:
        """Its own, the oldest first. The last one stands."""
        return [one for one in self.decisions if not set(self.alert.names).isdisjoint(one.names)]


def alert_views(db: Database, alerts: Sequence[Alert]) -> list[AlertView]:
    everyone = {account for alert in alerts for account in alert.accounts}
    ids, evidences = [name for alert in alerts for name in alert.names], evidence_of(db, alerts)
    accounts, places = accounts_named(db, everyone.union(*map(parties, evidences))), by_account(alerts_of(db, everyone))
    involved = {(row["alert"], row["account"]): row for row in db.read("alerts/members", ids=[a.id for a in alerts])}
    (rulings, proposals), cases = rulings_on(db, everyone, ids), cases_on(db, everyone, ids)
    decisions = [one for one in rulings if isinstance(one, Decision)]
    suppressions = [one for one in rulings if isinstance(one, Suppression)]

    def member(alert: Alert, id: str, role: str) -> Member:
        row = involved.get((alert.id, id), {"risk": 0.0, "activity": {}})
        return Member(accounts.get(id, Account(id)), role, row["risk"], record_of(Activity, row["activity"]))

    def view(alert: Alert, evidence: list[Transfer]) -> AlertView:
        names, own = set(alert.names), set(alert.accounts)
        others = {one.id: one for account in own for one in places.get(account, ()) if one.id != alert.id}
        return AlertView(
            alert,
            evidence,
            [member(alert, *pair) for pair in alert.role_of.items()],
            {id: accounts.get(id, Account(id)) for id in own | parties(evidence)},
            [one for one in decisions if names.intersection(one.names) or own.intersection(one.accounts)],
            [one for one in suppressions if (names if one.scope == "alert" else own).intersection(one.names)],
            [one for one in proposals if names.intersection(one.names)],
            [
                Related(other, len(own.intersection(other.accounts)))
                for other in sorted(others.values(), key=lambda other: other.rank or 0)
            ],
            [one for one in cases if names.intersection(one.alerts) or own.intersection(one.accounts)],
        )

    return list(map(view, alerts, evidences))
