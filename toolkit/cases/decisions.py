"""Verdicts and suppressions, and keeping the alerts' statuses in step with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import TypeVar

from moneytrail.alerts.stored import alerts_named, alerts_of, as_alerts, evidence_of, require_alerts, typologies
from moneytrail.audit.log import Writer, as_json, read_entries, read_log
from moneytrail.cases.coverage import together
from moneytrail.cases.evidence import ids_for, snapshot_of
from moneytrail.cases.four_eyes import check_for, is_top_band
from moneytrail.cases.proposals import sift
from moneytrail.cases.rulings import entries_about, entries_behind
from moneytrail.cases.spells import LONGEST_ALONE, Spells
from moneytrail.cases.statuses import RULINGS, USUAL_DAYS, Rulings, Standing, StoredRecords
from moneytrail.database import Database
from moneytrail.errors import Advised, ConflictError, InputError, NotFoundError
from moneytrail.ledger.accounts import find_account
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import DISMISSED, INCONCLUSIVE, SUSPICIOUS, VERDICTS, Alert, alert_id
from moneytrail.model.entries import AWAITED, Decision, Entry, Lift, Ruling, Snapshot, Suppression
from moneytrail.model.time_range import Day, day, end_of
from moneytrail.runs import read_queue
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.text import counted, few, given_text
from moneytrail.session import Session
from moneytrail.settings import Settings

Kind = TypeVar("Kind", bound=Ruling)
Result = TypeVar("Result")
_NO_SIGNAL = 0.01  # a risk


@dataclass(frozen=True)
class Outcome:
    entries: list[Entry]
    changed: list[str]  # the ids of the alerts that left the queue, or came back


def verdict_named(given: str) -> str:
    if (verdict := given.strip().lower()) not in VERDICTS:
        raise InputError(f"{given!r} is not a verdict. Use {', '.join(VERDICTS)}.")
    return verdict


def decide(session: Session, ids: Sequence[str], decision: Decision, by: str | None = None) -> list[Decision]:
    """Give one verdict on some alerts: on all of them, or on none."""
    with session.log(by).writing() as writer:
        entries = decide_alerts(session.db, writer, require_alerts(session.db, ids), decision)
    tell_of_verdicts(session.notices, entries)
    return entries


def tell_of_verdicts(notices: Notices, entries: Sequence[Decision]) -> None:
    """What their author may not expect."""
    _tell_of_checks(notices, entries)
    if hits := [one.about for one in entries if one.verdict == DISMISSED and one.listings and not one.subject]:
        also = f"Dismissing {few(hits)} also clears the watchlist hit in it, which is not raised again."
        notices.note(Advised(also, "If it is the listed party, give another verdict now."))


def decision_of(settings: Settings, verdict: str, note: str, due: Day | None = None) -> Decision:
    """What an analyst typed, checked."""
    decision = Decision(verdict=verdict_named(verdict), note=given_text(note, "A note that says why"))
    if decision.verdict != INCONCLUSIVE:
        if due:
            raise InputError("--due is the day on which an inconclusive alert returns. Other verdicts have none.")
        return decision
    last = due or f"{USUAL_DAYS}d"
    return replace(decision, due=day(settings, last).isoformat(), until=end_of(settings, last))


def decide_alerts(db: Database, writer: Writer, alerts: Sequence[Alert], decision: Decision) -> list[Decision]:
    if decision.until and decision.until <= writer.now:
        raise InputError("An inconclusive alert must return in the future.", "Give --due a later day, or such as 30d.")
    entries, check = [], cache(lambda: check_for(db, writer.actor))
    long = _long_aside(db, writer, decision.until, alerts) if decision.until else set()
    before = read_entries(db, Decision, [name for alert in alerts for name in alert.names])
    latest = {name: one.number for one in before for name in one.names}
    for alert in alerts:
        earlier = max((latest[name] for name in alert.names if name in latest), default=None)
        takes_two = alert.id in long or (decision.verdict == DISMISSED and is_top_band(alert))
        entry = replace(decision, supersedes=earlier, check=check() if takes_two else None)
        # A verdict on a name teaches nothing of payments.
        ordinary = [*alert.screened, *(_ordinary(db, alert) if decision.verdict == SUSPICIOUS else ())]
        entry = replace(entry, ordinary=list(dict.fromkeys(ordinary)) or None)
        entries.append(writer.append(_on(db, writer, alert, entry)))
    settle_alerts(db, writer, alerts)
    return entries


def suppress(
    session: Session, ids: Sequence[str], reason: str, last: Day, typology: str | None, by: str | None
) -> Outcome:
    """Keep alerts out of the queue for a time: those named, and those that the named accounts wholly explain."""
    db, reason, until = session.db, given_text(reason, "A reason"), end_of(session.settings, last)
    expire_suppressions(session)
    with session.log(by).writing() as writer:
        if until <= writer.now:
            raise InputError("A suppression must expire in the future.", "Give --until a later day, or such as 90d.")
        typed = {name: account for name in ids if (account := find_account(db, name))}
        accounts, alerts = {account.id: account for account in typed.values()}, alerts_named(db, ids)
        known = {name for alert in alerts for name in alert.names}
        if unknown := [name for name in ids if name not in typed and alert_id(name) not in known]:
            raise NotFoundError(f"There is no alert or account {unknown[0]!r}.", "Look for it with `moneytrail find`.")
        if pseudo := [id for id, account in accounts.items() if account.pseudo]:
            raise InputError(f"{pseudo[0]} stands for many people. Suppress the alert, or a customer's account.")
        if typology and alerts:
            raise InputError("--typology narrows the suppression of an account. An alert has only one typology.")
        suppression = Suppression(note=reason, until=until, typology=typology and _typology_named(db, typology))
        checks = dict.fromkeys(_long_aside(db, writer, until, alerts, list(accounts)), check_for(db, writer.actor))
        for alert in alerts:
            writer.append(_on(db, writer, alert, replace(suppression, scope="alert", check=checks.get(alert.id))))
        for account in accounts.values():
            writer.append(_on_account(db, account, replace(suppression, check=checks.get(account.id))))
        gone = settle_alerts(db, writer, [*alerts, *alerts_of(db, accounts)])
    if not _tell_of_checks(session.notices, writer.written):
        none = "No alert left the queue. An account's suppression leaves those that also run between other accounts."
        session.notices.note(f"This took {counted(len(gone), 'alert')} out of the queue." if gone else none)
    return Outcome(writer.written, gone)


def lift(session: Session, name: str, reason: str, by: str | None) -> Outcome:
    """End the suppressions of an alert or account before they expire."""
    db, reason = session.db, given_text(reason, "A reason")
    expire_suppressions(session)
    with session.log(by).writing() as writer:
        names = ids_for(db, name)
        holding, proposed = sift(entries_about(db, names), writer.now)
        active = [one for one in (*holding, *proposed) if isinstance(one, Suppression) and names & set(one.names)]
        if not active:
            raise NotFoundError(f"No suppression in force names {name!r}.", "`moneytrail suppressions` lists them.")
        writer.append(Lift(about=active[-1].about, note=reason, lifts=[one.number for one in active]))
        back = settle_alerts(db, writer, reached_by(db, active))
    session.notices.note(f"This brought back {counted(len(back), 'alert')}.")
    return Outcome(writer.written, back)


def expire_suppressions(session: Session) -> None:
    """Bring back the alerts whose suppression or inconclusive verdict has run out. Otherwise nothing is written."""
    if session.db.read("cases/expired", usual_days=USUAL_DAYS)[0]["expired"]:
        with session.log().writing() as writer:
            settle(session.db, writer)


def read_results(session: Session, read: Callable[[], Result]) -> Result:
    """Read the last whole run's results, with each alert's status as it is now."""
    expire_suppressions(session)
    return session.reading(read)


def _tell_of_checks(notices: Notices, entries: Sequence[Entry]) -> bool:
    """Say which entries await a second person, and give whether any does."""
    if waiting := [entry.about for entry in entries if isinstance(entry, Ruling) and entry.check == AWAITED]:
        notices.note(
            Advised(
                f"This takes effect for {few(waiting)} once a second person has approved it. That goes for dismissing "
                f"an alert that has been in the top band, and for putting one aside for over {LONGEST_ALONE} days "
                "in all, counting the past year.",
                f"They use `moneytrail approve {waiting[0]}`.",
            )
        )
    return bool(waiting)


def settle(db: Database, writer: Writer) -> None:
    """Let the stored standings of all alerts follow the log."""
    _store(writer, out_of_step(db, _rulings(db, writer, read_log(db, *RULINGS))))
    writer.run("cases/settled", at=writer.now)


def settle_alerts(db: Database, writer: Writer, alerts: Sequence[Alert]) -> list[str]:
    """As `settle`, after entries that bear on these alerts alone. Gives those that left the queue or came back."""
    alerts = list({alert.id: alert for alert in alerts}.values())
    changes = list(zip(alerts, _rulings(db, writer, entries_behind(db, alerts)).standings(alerts), strict=True))
    _store(writer, changes)
    return [alert.id for alert, now in changes if replace(alert, **vars(now)).needs_a_look != alert.needs_a_look]


def reached_by(db: Database, rulings: Sequence[Ruling]) -> list[Alert]:
    """The alerts whose standing these may bear on: their own, and those with their accounts."""
    named = alerts_named(db, [name for one in rulings if one.alert for name in one.names])
    return [*named, *alerts_of(db, {id for one in rulings for id in (one.accounts if one.alert else [one.about])})]


def out_of_step(db: Database, rulings: Rulings) -> list[tuple[Alert, Standing]]:
    """The alerts whose stored standing is not what the log gives, each with the one that it should have."""
    others = (name for one in (*rulings.suppressions, *rulings.proposals) for name in one.names)
    ids = [*rulings.latest, *rulings.assignments, *others]
    judged = (account for decision in rulings.latest.values() for account in decision.accounts)
    alerts = as_alerts(db.read("cases/alert_states", ids=ids, accounts=list({*ids, *judged})))
    return [pair for pair in zip(alerts, rulings.standings(alerts), strict=True) if Standing.of(pair[0]) != pair[1]]


def _rulings(db: Database, writer: Writer, stored: Sequence[Entry]) -> Rulings:
    return Rulings([*stored, *writer.written], writer.now, StoredRecords(db, uncommitted=writer.written))


def _store(writer: Writer, changes: Sequence[tuple[Alert, Standing]]) -> None:
    writer.run("cases/set_status", standings={alert.id: vars(now) for alert, now in changes})


def _ordinary(db: Database, alert: Alert) -> list[str]:
    """A ring's alert also holds its subjects' wages and rent, against which no signal speaks.

    A learnt model's risks cannot tell which those are: it would then be taught only what it already believes.
    """
    if alert.detector != "flows" or not alert.detected or ((queue := read_queue(db)) and queue.model):
        return []
    quiet = [transfer.id for transfer in evidence_of(db, [alert])[0] if transfer.risk < _NO_SIGNAL]
    return quiet if len(quiet) < len(alert.transfers) else []


def _long_aside(
    db: Database, writer: Writer, until: datetime, alerts: Sequence[Alert], accounts: Sequence[str] = ()
) -> set[str]:
    """The ids of those alerts and accounts that it takes two people to put aside until then."""
    concerned = [*alerts, *alerts_of(db, accounts)]
    ids = [*accounts, *(id for alert in concerned for id in (*alert.names, *alert.accounts))]
    spells = Spells(entries_about(db, ids), writer.now)
    long = {account for account in accounts if spells.is_too_long([account], until)}
    for alert, transfers in zip(concerned, evidence_of(db, concerned), strict=True):
        if spells.is_too_long(names := spells.names_of(alert, transfers, accounts), until):
            long |= names
    return long


def _on(db: Database, writer: Writer, alert: Alert, ruling: Kind) -> Kind:
    """The ruling, with the alert and its evidence as they stand."""
    shown = writer.actor.saw.versions if writer.actor.saw else {}
    if any(shown.get(name, alert.version) != alert.version for name in alert.names):
        raise ConflictError(f"A run changed {alert.id} after you opened it. Look at it again, then repeat this.")
    return replace(ruling.on(alert), evidence=as_json(snapshot_of(db, alert).recorded()))


def _on_account(db: Database, account: Account, suppression: Suppression) -> Suppression:
    """Whoever suppresses an account has seen its part in its alerts, as they stand."""
    alerts = [alert for alert in alerts_of(db, [account.id]) if not alert.subject]
    own = [one for one in together(*evidence_of(db, alerts)) if account.id in (one.sender, one.receiver)]
    copy = as_json(Snapshot(own, {account.id: account}).recorded())
    seen = sorted({alert.typology for alert in alerts})
    return replace(suppression, scope="account", about=account.id, typologies=seen, evidence=copy)


def _typology_named(db: Database, given: str) -> str:
    for typology in typologies(db, given):
        return typology
    raise InputError(f"No alert has had the typology {given!r}. Use one of: {', '.join(typologies(db))}.")
