"""Reading the audit log: who did what, what lay behind an alert, and the queue on a past day."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import pandas as pd

from moneytrail.alerts.stored import versions_of
from moneytrail.audit.log import from_microseconds, query_entries, read_entries, read_log
from moneytrail.cases.evidence import ids_for
from moneytrail.cases.proposals import sift
from moneytrail.cases.statuses import RULINGS, with_status
from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW
from moneytrail.errors import ConflictError, NotFoundError
from moneytrail.ledger.accounts import find_account
from moneytrail.model.alerts import Alert
from moneytrail.model.cases import case_id
from moneytrail.model.entries import (
    AWAITED,
    UNCHECKED,
    Decision,
    Entry,
    Lift,
    Review,
    RunEntry,
    Suppression,
)
from moneytrail.model.records import properties_of, record_of
from moneytrail.model.time_range import last_day
from moneytrail.runtime.text import counted

COLUMNS = ["number", "at", "by", "kind", "about", "what", "note", "verdict", "login", "hash"]
RUN_COLUMNS = ["run", "files", "settings", "version", "models", "learnt_model", "signals", "parameters"]
QUEUE_COLUMNS = ["rank", "id", "status", "score", "typology", "start", "end", "amount", "accounts", "transfers"]
QUEUE_COLUMNS += ["reason", "currency", "totals", "reopened", "run", "shown_at", "assignee", "due"]
SUPPRESSION_COLUMNS = ["number", "scope", "about", "typology", "until", "state", "by", "at", "reason"]
IN_FORCE, AWAITING = "in force", "awaiting approval"
CHECKS = {AWAITED: "; for a second person to approve", UNCHECKED: "; nobody else checked it"}
DAMAGED = "damaged: see `moneytrail audit --verify`"


def listing(db: Database, zone: str, about: str | None = None, in_full: bool = False, limit: int = 0) -> pd.DataFrame:
    """As `entries_on`, with each run's facts and, `in_full`, the evidence."""
    entries = entries_on(db, zone, about, limit)
    rows = [_row(entry) | (_run_facts(entry) if isinstance(entry, RunEntry) else {}) for entry in entries]
    if in_full:
        copies = read_log(db, about=list({entry.about for entry in entries}), evidence=True)
        by_number = {entry.number: json.loads(entry.evidence) for entry in copies if entry.evidence}
        rows = [row | {"evidence": by_number.get(row["number"])} for row in rows]
    return pd.DataFrame(rows, columns=[*COLUMNS, *RUN_COLUMNS, *["evidence"] * in_full])


def entries_on(db: Database, zone: str, about: str | None = None, limit: int = 0, offset: int = 0) -> list[Entry]:
    """The log, or all that bears on one alert, case or account: the oldest first, and each with a `summary`.

    `limit` keeps the latest, after `offset` still later ones.
    """
    page = {"offset": offset, "limit": limit or EVERY_ROW}
    if about:
        entries, places = _bearing_on(db, about, page)
    else:
        entries, places = query_entries(db, "audit/latest", **page)[::-1] if limit else read_log(db), {}
    first = next((entry for entry in entries if isinstance(entry, RunEntry)), None)
    earlier = query_entries(db, "audit/run_before", number=first.number) if first else []
    told = list(_summarised([*earlier, *entries], zone))[len(earlier) :]
    return [replace(entry, summary=places.get(entry.about, entry.summary)) for entry in told]


def as_table(entries: Sequence[Entry], zone: str) -> pd.DataFrame:
    return pd.DataFrame(map(_row, _summarised(entries, zone)), columns=COLUMNS)


def queue_at(db: Database, moment: datetime) -> list[Alert]:
    """The last queue that was shown before `moment`, with the statuses of that moment."""
    entry = _last_run(db, moment)
    return with_status(db, _shown(db, entry), min(moment, datetime.now(UTC)), past=True) if entry else []


def queue_on(db: Database, moment: datetime, about: str | None = None) -> pd.DataFrame:
    """As `queue_at`; or one alert's row in that queue."""
    if not (entry := _last_run(db, moment)):
        times = [entry.shown_at for entry in read_entries(db, RunEntry) if entry.shown_at]
        first = f"The first was made on {times[0]:%Y-%m-%d}." if times else "Make one with `moneytrail run`."
        raise NotFoundError(f"There was no queue yet at that time. {first}")
    alerts = queue_at(db, moment)
    if about:
        names = ids_for(db, about)
        if not (alerts := [alert for alert in alerts if alert.id in names]):
            raise NotFoundError(f"No alert {about!r} was in the queue at that time.")
    rows = [properties_of(alert) | {"run": entry.about, "shown_at": entry.shown_at} for alert in alerts]
    return pd.DataFrame(rows, columns=QUEUE_COLUMNS)


def suppressions(db: Database, zone: str, also_past: bool) -> pd.DataFrame:
    entries, now = read_log(db, *RULINGS), datetime.now(UTC)
    holding, proposed = sift(entries, now)
    states = {one.number: IN_FORCE for one in holding} | {one.number: AWAITING for one in proposed}
    states |= {one.reviews: "rejected" for one in entries if isinstance(one, Review) and not one.approved}
    states |= {number: "lifted" for one in entries if isinstance(one, Lift) for number in one.lifts}
    rows = [
        properties_of(entry)
        | {"state": states.get(entry.number, "superseded" if entry.until > now else "expired")}
        | {"reason": entry.note, "until": last_day(entry.until, zone)}
        for entry in sorted((one for one in entries if isinstance(one, Suppression)), key=lambda entry: entry.until)
    ]
    table = pd.DataFrame(rows, columns=SUPPRESSION_COLUMNS)
    return table if also_past else table[table["state"].isin((IN_FORCE, AWAITING))]


def _last_run(db: Database, moment: datetime) -> RunEntry | None:
    before = [entry.about for entry in read_entries(db, RunEntry) if entry.shown_at and entry.shown_at < moment]
    return read_entries(db, RunEntry, before[-1:], evidence=True)[0] if before else None


def _row(entry: Entry) -> dict[str, Any]:
    return properties_of(entry) | {"what": entry.summary or ""}


def _summarised(entries: Sequence[Entry], zone: str) -> Iterator[Entry]:
    """Each with what it did, in a few words. A run is told by how it differs from the one before."""
    last_run = None
    for entry in entries:
        try:
            summary = _run_summary(entry, last_run) if isinstance(entry, RunEntry) else summary_of(entry, zone)
            last_run = entry if isinstance(entry, RunEntry) and entry.files else last_run
        except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
            summary = DAMAGED
        yield replace(entry, summary=summary)


def summary_of(entry: Entry, zone: str) -> str | None:
    if isinstance(entry, Decision):
        earlier = f", superseding entry {entry.supersedes}" if entry.supersedes else ""
        within = f" with {entry.case}" if entry.case else ""
        verdict, check = entry.verdict + (f" until {entry.due}" if entry.due else ""), CHECKS.get(entry.check or "", "")
        return f"{verdict}{within}, on {counted(len(entry.transfers), 'transfer')}{earlier}{check}"
    if isinstance(entry, Suppression):
        only = f" for {entry.typology}" if entry.typology else ""
        return f"{entry.scope} suppressed{only} until {last_day(entry.until, zone)}{CHECKS.get(entry.check or '', '')}"
    if isinstance(entry, Lift):
        return f"lifted the suppression of entry {', '.join(map(str, entry.lifts))}"
    return entry.summary


def _run_summary(run: RunEntry, before: RunEntry | None) -> str:
    def files(entry: RunEntry | None) -> dict[str, str]:
        return {one["sha256"]: PurePath(one["file"]).name for one in json.loads((entry and entry.files) or "[]")}

    then, now = files(before), files(run if run.files else before)
    parts = [f"queue of {counted(run.queued, 'alert')}"]
    parts += [f"loaded {name}" for mark, name in now.items() if mark not in then]
    parts += [f"took back {name}" for mark, name in then.items() if mark not in now]
    earlier, settings = (json.loads((entry and entry.settings) or "{}") for entry in (before, run))
    return "; ".join(
        parts + [f"{name} = {value}" for name, value in settings.items() if earlier.get(name, value) != value]
    )


def _run_facts(entry: RunEntry) -> dict[str, Any]:
    stored = {"files": entry.files, "settings": entry.settings, "parameters": entry.parameters}
    return {"run": entry.about} | {name: json.loads(text or "null") for name, text in stored.items()}


def _shown(db: Database, entry: RunEntry) -> list[Alert]:
    queue = next((row["queue"] for row in db.read("cases/queue", run=entry.about)), None)
    found = db.read("cases/said", alerts=queue["alerts"], versions=queue["versions"])[0]["said"] if queue else []
    said = {version["number"]: version for version in found}
    if not queue or not said.keys() >= set(queue["versions"]):
        raise ConflictError(f"The queue of entry {entry.number} is gone. See `moneytrail audit --verify`.")
    marks, alerts = json.loads(entry.evidence or "{}"), []
    lapsed, places = set(marks["lapsed"]), zip(queue["alerts"], queue["versions"], queue["scores"], strict=True)
    for rank, (id, number, score) in enumerate(places, 1):
        times = {name: from_microseconds(said[number][name]) for name in ("start", "end", "first_raised")}
        place = {"id": id, "aliases": marks["aliases"].get(id), "rank": rank, "score": score, "version": number}
        alerts.append(record_of(Alert, said[number] | times | place | {"detected": id not in lapsed}))
    return alerts


def _bearing_on(db: Database, typed: str, page: Mapping[str, int]) -> tuple[list[Entry], dict[str, str]]:
    """The entries and, by run, what that run's queue said of the alert."""
    names = list(ids_for(db, typed) | {case_id(typed, bare=False) or typed})
    versions = {version.number: version for version in versions_of(db, names)}
    places = {}
    for row in db.read("cases/places", ids=names) if versions else ():
        version = versions[row["version"]]
        size = counted(len(version.transfers), "transfer")
        places[row["run"]] = f"rank {row['rank']}, score {row['score']}, {size}: {version.reason}"
    accounts = list({account for version in versions.values() for account in version.accounts})
    entries = query_entries(db, "audit/bearing_on", names=names, accounts=accounts, runs=list(places), **page)[::-1]
    if not (entries or page["offset"] or find_account(db, typed)):
        raise NotFoundError(f"There is no alert, case or account {typed!r}.")
    return entries, places
