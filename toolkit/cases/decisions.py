"""Verdicts and suppressions, and keeping the alerts' statuses in step with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from moneytrail.alerts.stored import alerts_named, as_alerts, require_alerts, typologies
from moneytrail.audit.log import Log, Writer, as_json, read_entries, read_log
from moneytrail.cases.evidence import ids_for, snapshot_of
from moneytrail.cases.statuses import Rulings, Standing, StoredRecords
from moneytrail.database import Database
from moneytrail.errors import InputError, NotFoundError
from moneytrail.ledger.accounts import find_account
from moneytrail.model.alerts import VERDICTS, Alert, alert_id
from moneytrail.model.entries import Decision, Entry, Lift, Ruling, Snapshot, Suppression
from moneytrail.runtime.text import given_text
from moneytrail.session import Session

Kind = TypeVar("Kind", bound=Ruling)


@dataclass(frozen=True)
class Outcome:
    entries: list[Entry]
    changed: list[str]  # the ids of the alerts that left the queue, or came back


def verdict_named(given: str) -> str:
    if (verdict := given.strip().lower()) not in VERDICTS:
        raise InputError(f"{given!r} is not a verdict. Use {', '.join(VERDICTS)}.")
    return verdict


def decide(log: Log, ids: Sequence[str], verdict: str, note: str) -> list[Decision]:
    """Give one verdict on some alerts: on all of them, or on none."""
    verdict, note = verdict_named(verdict), given_text(note, "A note that says why")
    with log.writing() as writer:
        return decide_alerts(log.db, writer, require_alerts(log.db, ids), verdict, note)


def decide_alerts(
    db: Database, writer: Writer, alerts: Sequence[Alert], verdict: str, note: str, case: str | None = None
) -> list[Decision]:
    entries = []
    for alert in alerts:
        earlier = max((decision.number for decision in read_entries(db, Decision, alert.names)), default=None)
        entries.append(
            writer.append(_on(db, alert, Decision(verdict=verdict, note=note, case=case, supersedes=earlier)))
        )
    _store(writer, [(alert, Standing(verdict)) for alert in alerts])
    return entries


def suppress(log: Log, ids: Sequence[str], reason: str, until: datetime, typology: str | None = None) -> Outcome:
    """Keep alerts out of the queue for a time: those named, and those that the named accounts wholly explain."""
    db, reason = log.db, given_text(reason, "A reason")
    with log.writing() as writer:
        if until <= writer.now:
            raise InputError("A suppression must expire in the future. Give --until a later day, or such as 90d.")
        typed = {name: account for name in ids if (account := find_account(db, name))}
        accounts, alerts = {account.id: account for account in typed.values()}, alerts_named(db, ids)
        known = {name for alert in alerts for name in alert.names}
        if unknown := [name for name in ids if name not in typed and alert_id(name) not in known]:
            raise NotFoundError(f"There is no alert or account {unknown[0]!r}. Look for it with `moneytrail find`.")
        if pseudo := [id for id, account in accounts.items() if account.pseudo]:
            raise InputError(f"{pseudo[0]} stands for many people. Suppress the alert, or a customer's account.")
        if typology and alerts:
            raise InputError("--typology narrows the suppression of an account. An alert has only one typology.")
        suppression = Suppression(note=reason, until=until, typology=typology and _typology_named(db, typology))
        for alert in alerts:
            writer.append(_on(db, alert, replace(suppression, scope="alert")))
        for id, account in accounts.items():
            copy = as_json(Snapshot(accounts={id: account}).recorded())
            writer.append(replace(suppression, scope="account", about=id, evidence=copy))
        return Outcome(writer.written, settle(db, writer))


def lift(log: Log, name: str, reason: str) -> Outcome:
    """End the suppressions of an alert or account before they expire."""
    reason = given_text(reason, "A reason")
    with log.writing() as writer:
        names = ids_for(log.db, name)
        active = [one for one in _rulings(log.db, writer).suppressions if names.intersection(one.names)]
        if not active:
            raise NotFoundError(f"No suppression in force names {name!r}. `moneytrail suppressions` lists them.")
        writer.append(Lift(about=active[-1].about, note=reason, lifts=[one.number for one in active]))
        return Outcome(writer.written, settle(log.db, writer))


def expire_suppressions(session: Session) -> None:
    """Bring back the alerts whose suppression has run out. Nothing is written unless one has."""
    if session.db.read("cases/expired")[0]["expired"]:
        with session.log().writing() as writer:
            settle(session.db, writer)


def settle(db: Database, writer: Writer) -> list[str]:
    """Let the stored statuses follow the log, and give the ids of the alerts whose status changed."""
    changes = out_of_step(db, _rulings(db, writer))
    _store(writer, changes)
    writer.run("cases/settled", at=writer.now)
    return [alert.id for alert, standing in changes if standing.status != alert.status]


def out_of_step(db: Database, rulings: Rulings) -> list[tuple[Alert, Standing]]:
    """The alerts whose stored status is not what the log gives, each with the one that it should have."""
    ids = [*rulings.latest, *(name for one in rulings.suppressions for name in one.names)]
    judged = (account for decision in rulings.latest.values() for account in decision.accounts)
    alerts = as_alerts(db.read("cases/alert_states", ids=ids, accounts=list({*ids, *judged})))
    return [pair for pair in zip(alerts, rulings.standings(alerts), strict=True) if Standing.of(pair[0]) != pair[1]]


def _store(writer: Writer, changes: Sequence[tuple[Alert, Standing]]) -> None:
    writer.run("cases/set_status", alerts=[vars(standing) | {"id": alert.id} for alert, standing in changes])


def _rulings(db: Database, writer: Writer) -> Rulings:
    entries = [*read_log(db, Decision, Suppression, Lift), *writer.written]
    return Rulings(entries, writer.now, StoredRecords(db, uncommitted=writer.written))


def _on(db: Database, alert: Alert, ruling: Kind) -> Kind:
    """The ruling, with the alert and its evidence as they stand."""
    return replace(
        ruling,
        about=alert.id,
        alert=alert.id,
        aliases=alert.aliases,
        version=alert.version,
        subject=alert.subject,
        accounts=alert.accounts,
        transfers=alert.transfers,
        evidence=as_json(snapshot_of(db, alert).recorded()),
    )


def _typology_named(db: Database, given: str) -> str:
    for typology in typologies(db, given):
        return typology
    raise InputError(f"No alert has had the typology {given!r}. Use one of: {', '.join(typologies(db))}.")
