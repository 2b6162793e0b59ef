"""Copies of transfers and accounts, for records that must outlive the ledger's changes."""

from moneytrail.alerts.stored import alerts_named, evidence_of
from moneytrail.audit.log import read_entries
from moneytrail.database import Database
from moneytrail.ledger.accounts import accounts_named, find_account
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import Alert, alert_id
from moneytrail.model.entries import Decision, Snapshot
from moneytrail.model.records import properties_of
from moneytrail.model.transfers import in_order, parties


def snapshot_of(db: Database, alert: Alert) -> Snapshot:
    """An alert with its transfers and accounts. What has left the ledger comes from earlier verdicts that have it."""
    found = {transfer.id: transfer for transfer in evidence_of(db, [alert])[0]}
    kept: dict[str, Account] = {}
    if len(found) < len(alert.transfers):
        for entry in reversed(read_entries(db, Decision, alert.names, evidence=True)):
            found = {one.id: one for one in entry.snapshot.transfers if alert.holds(one)} | found
            kept = entry.snapshot.accounts | kept
    wanted = parties(found.values()).union(alert.accounts)
    accounts = {id: kept[id] for id in wanted.intersection(kept)} | accounts_named(db, wanted)
    shown = {name: value for name, value in properties_of(alert).items() if name != "keys"}
    return Snapshot(in_order(found.values()), accounts, alert=shown)


def ids_for(db: Database, typed: str) -> set[str]:
    """The account's id that was typed or, if it leads to an alert, all the ids that do."""
    account = find_account(db, typed) or Account(typed)
    return {account.id, alert_id(typed)}.union(*(alert.names for alert in alerts_named(db, [typed])))
