"""Verdicts and suppressions, and keeping the alerts' statuses in step with them."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from moneytrail.audit.log import (
    DECISION,
    LIFT,
    RUN,
    SUPPRESSION,
    Log,
    Record,
    Writer,
    as_json,
    digest,
    given_text,
    native,
    read_entries,
)
from moneytrail.cases import evidence
from moneytrail.cases.statuses import RULINGS, VERDICTS, Rulings
from moneytrail.database import Database
from moneytrail.errors import InputError, NotFoundError
from moneytrail.ledger.imports import read_imports

FILE_FACTS = ("file", "kind", "sha256", "loaded_at", "rows", "written", "rejected", "columns", "timezone", "rates")


def verdict_named(given: str) -> str:
    if (verdict := given.strip().lower()) not in VERDICTS:
        raise InputError(f"{given!r} is not a verdict. Use {', '.join(VERDICTS)}.")
    return verdict


def decide(log: Log, ids: Sequence[str], verdict: str, note: str) -> list[Record]:
    """Give one verdict on some alerts: on all of them, or on none."""
    verdict, note = verdict_named(verdict), given_text(note, "A note that says why")
    with log.writing() as writer:
        return decide_alerts(log.db, writer, evidence.require_alerts(log.db, ids), verdict, note)


def decide_alerts(
    db: Database, writer: Writer, alerts: Sequence[Record], verdict: str, note: str, case: str | None = None
) -> list[Record]:
    entries = []
    for alert in alerts:
        earlier = read_entries(db, DECISION, about=evidence.names_of(alert))
        facts = _as_it_stands(db, alert) | {"supersedes": earlier[-1]["number"] if earlier else None}
        entries.append(writer.append(DECISION, alert["id"], note, verdict=verdict, case=case, **facts))
    writer.run("cases/set_status", alerts=[{"id": one["id"], "status": verdict, "reopened": False} for one in alerts])
    return entries


def suppress(log: Log, ids: Sequence[str], reason: str, until: datetime, typology: str | None = None) -> list[Record]:
    """Keep alerts out of the queue for a time: those named, and those that the named accounts wholly explain."""
    db, reason = log.db, given_text(reason, "A reason")
    with log.writing() as writer:
        if until <= writer.now:
            raise InputError("A suppression must expire in the future. Give --until a later day, or such as 90d.")
        typed = {name: account for name in ids if (account := evidence.account_named(db, name))}
        accounts = {account["id"]: account for account in typed.values()}
        alerts = evidence.alerts_named(db, ids)
        known = {name for alert in alerts for name in evidence.names_of(alert)}
        if unknown := [name for name in ids if name not in typed and evidence.alert_id(name) not in known]:
            raise NotFoundError(f"There is no alert or account {unknown[0]!r}. Look for it with `moneytrail find`.")
        if pseudo := [name for name, account in accounts.items() if account.get("pseudo")]:
            raise InputError(f"{pseudo[0]} stands for many people. Suppress the alert, or a customer's account.")
        if typology and alerts:
            raise InputError("--typology narrows the suppression of an account. An alert has only one typology.")
        kind = typology and _typology_named(db, typology)
        for alert in alerts:
            facts = _as_it_stands(db, alert)
            writer.append(SUPPRESSION, alert["id"], reason, scope="alert", until=until, **facts)
        for name, account in accounts.items():
            snapshot = as_json({"accounts": {name: account}})
            writer.append(SUPPRESSION, name, reason, scope="account", until=until, typology=kind, evidence=snapshot)
        changed = _settle(db, writer)
    return [entry | {"alerts": changed} for entry in writer.written]


def lift(log: Log, name: str, reason: str) -> Record:
    """End the suppressions of an alert or account before they expire."""
    reason = given_text(reason, "A reason")
    with log.writing() as writer:
        names = evidence.ids_for(log.db, name)
        active = [one for one in _rulings(log.db, writer).suppressions if names.intersection(evidence.names_of(one))]
        if not active:
            raise NotFoundError(f"No suppression in force names {name!r}. `moneytrail suppressions` lists them.")
        entry = writer.append(LIFT, active[-1]["about"], reason, lifts=[one["number"] for one in active])
        return entry | {"alerts": _settle(log.db, writer)}


def keep_up(log: Log) -> None:
    """Enter a finished run in the log, and bring back the alerts whose suppression has expired."""
    if not any(log.db.read("cases/arrears")[0].values()):
        return
    with log.writing() as writer:
        if run := log.db.read("cases/arrears")[0]["run"]:  # another command may have got here first
            _enter_run(log.db, writer, run)
        _settle(log.db, writer)


def shown_in(db: Database, run: str) -> str | None:
    """A digest of a run and of all that it showed."""
    found = db.read("cases/run", id=run)
    return digest({part: found[0][part] for part in ("run", "queue", "versions")}) if found else None


def out_of_step(db: Database, rulings: Rulings) -> list[tuple[Record, Record]]:
    """The alerts whose stored state is not what the log gives, each with the state that it should have."""
    ids = [*rulings.latest, *(name for one in rulings.suppressions for name in evidence.names_of(one))]
    judged = (account for decision in rulings.latest.values() for account in decision["accounts"])
    alerts = [native(row["alert"]) for row in db.read("cases/alert_states", ids=ids, accounts=list({*ids, *judged}))]
    states = zip(alerts, rulings.states(alerts), strict=True)
    return [(alert, state) for alert, state in states if any(alert[name] != state[name] for name in state)]


def _settle(db: Database, writer: Writer) -> list[str]:
    """Give the ids of the alerts whose state changed."""
    changes = [state | {"id": alert["id"]} for alert, state in out_of_step(db, _rulings(db, writer))]
    writer.run("cases/set_status", alerts=changes)
    writer.run("cases/settled", at=writer.now)
    return [change["id"] for change in changes]


def _rulings(db: Database, writer: Writer) -> Rulings:
    return Rulings([*read_entries(db, *RULINGS), *writer.written], writer.now, partial(evidence.transfers_named, db))


def _enter_run(db: Database, writer: Writer, run: str) -> None:
    [found], [marks] = db.read("cases/run", id=run), db.read("cases/queue_marks")
    # An import that is taken back leaves no node, so the files are copied here.
    files = [{name: record[name] for name in FILE_FACTS if name in record} for record in read_imports(db)]
    queue = found["queue"] and native(found["queue"])
    writer.append(
        RUN,
        run,
        shown=shown_in(db, run),
        shown_at=queue and queue["at"],
        queued=len(queue["alerts"]) if queue else 0,
        files=as_json(files) if found["same_ledger"] else None,
        evidence=as_json({"aliases": dict(marks["aliases"]), "lapsed": marks["lapsed"]}),
        learnt_model=queue and queue.get("model"),
        signals=queue and (queue.get("signals") or None),
        **{name: found["run"].get(name) for name in ("settings", "version", "models")},
    )


def _as_it_stands(db: Database, alert: Record) -> Record:
    """An alert with the values of its evidence, and beside that what statuses are told from."""
    transfers, accounts = evidence.evidence_of(db, alert)
    values = {transfer["id"]: transfer["value"] for transfer in transfers}
    shown = {name: value for name, value in alert.items() if name != "keys"}
    return {
        "alert": alert["id"],
        "aliases": alert.get("aliases") or None,
        "subject": alert.get("subject"),
        "accounts": alert["accounts"],
        "transfers": alert["transfers"],
        "values": [float(values.get(name, 0)) for name in alert["transfers"]],
        "evidence": as_json({"alert": shown, "transfers": transfers, "accounts": accounts}),
    }


def _typology_named(db: Database, given: str) -> str:
    for typology in evidence.typologies_named(db, given):
        return typology
    known = ", ".join(row["typology"] for row in db.read("cases/typologies"))
    raise InputError(f"No alert has had the typology {given!r}. Use one of: {known}.")
