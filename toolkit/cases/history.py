"""Reading the audit log: who did what, what lay behind an alert, and the queue on a past day."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import PurePath

import pandas as pd

from moneytrail.audit.log import CASE, DECISION, LIFT, RUN, SUPPRESSION, Record, native, read_entries
from moneytrail.cases import evidence
from moneytrail.cases.case import case_id
from moneytrail.cases.statuses import standing
from moneytrail.database import Database
from moneytrail.errors import ConflictError, NotFoundError
from moneytrail.model.time_range import last_day
from moneytrail.runtime.text import counted

COLUMNS = ["number", "at", "by", "kind", "about", "what", "note", "verdict", "login", "hash"]
RUN_COLUMNS = ["run", "files", "settings", "version", "models", "learnt_model", "signals"]
QUEUE_COLUMNS = ["rank", "id", "status", "score", "typology", "start", "end", "amount", "accounts", "transfers"]
QUEUE_COLUMNS += ["reason", "currency", "totals", "reopened", "run", "shown_at"]
SUPPRESSION_COLUMNS = ["number", "scope", "about", "typology", "until", "state", "by", "at", "reason"]


def listing(db: Database, zone: str, about: str | None = None, in_full: bool = False) -> pd.DataFrame:
    """The log, the oldest first; or all that bears on one alert, case or account."""
    entries = read_entries(db)
    rows = [
        entry | _run_facts(entry) | {"what": what} for entry, what in zip(entries, _told(entries, zone), strict=True)
    ]
    if about:
        rows = _bearing_on(db, about, rows)
    if in_full:
        copies = read_entries(db, about=list({row["about"] for row in rows}), evidence=True)
        by_number = {entry["number"]: json.loads(entry["evidence"]) for entry in copies if "evidence" in entry}
        rows = [row | {"evidence": by_number.get(row["number"])} for row in rows]
    return pd.DataFrame(rows, columns=[*COLUMNS, *RUN_COLUMNS, *["evidence"] * in_full])


def queue_on(db: Database, moment: datetime) -> pd.DataFrame:
    """The last queue that was shown before `moment`, with the statuses of that moment."""
    runs = [entry for entry in read_entries(db, RUN) if "shown_at" in entry]
    if not (before := [entry for entry in runs if entry["shown_at"] < moment]):
        first = f"The first was made on {runs[0]['shown_at']:%Y-%m-%d}." if runs else "Make one with `moneytrail run`."
        raise NotFoundError(f"There was no queue yet at that time. {first}")
    [entry] = read_entries(db, RUN, about=[before[-1]["about"]], evidence=True)
    marks, (queue, versions) = json.loads(entry["evidence"]), _shown(db, entry)
    raised = {row["id"]: row["at"] for row in db.read("cases/first_raised")}
    alerts = [
        versions[number]
        | {"rank": rank, "id": name, "score": score, "run": entry["about"], "shown_at": entry["shown_at"]}
        | {"aliases": marks["aliases"].get(name), "detected": name not in marks["lapsed"], "first_raised": raised[name]}
        for rank, (name, number, score) in enumerate(
            zip(*(queue[k] for k in ("alerts", "versions", "scores")), strict=True), 1
        )
    ]
    states = standing(db, alerts, at=min(moment, datetime.now(UTC)))
    return pd.DataFrame([alert | state for alert, state in zip(alerts, states, strict=True)], columns=QUEUE_COLUMNS)


def suppressions(db: Database, zone: str) -> pd.DataFrame:
    entries, now = read_entries(db, SUPPRESSION, LIFT), datetime.now(UTC)
    lifted = {number for entry in entries for number in entry.get("lifts", ())}
    rows = [
        entry
        | {"state": "lifted" if entry["number"] in lifted else "in force" if entry["until"] > now else "expired"}
        | {"reason": entry["note"], "until": last_day(entry["until"], zone)}
        for entry in sorted((one for one in entries if one["kind"] == SUPPRESSION), key=lambda one: one["until"])
    ]
    return pd.DataFrame(rows, columns=SUPPRESSION_COLUMNS)


def describe(entry: Record, zone: str) -> str:
    """What an entry did, in a few words."""
    if entry["kind"] == DECISION:
        earlier = f", superseding entry {entry['supersedes']}" if "supersedes" in entry else ""
        within = f" with {entry['case']}" if "case" in entry else ""
        return f"{entry['verdict']}{within}, on {counted(len(entry['transfers']), 'transfer')}{earlier}"
    if entry["kind"] == SUPPRESSION:
        only = f" for {entry['typology']}" if "typology" in entry else ""
        return f"{entry['scope']} suppressed{only} until {last_day(entry['until'], zone)}"
    if entry["kind"] == LIFT:
        return f"lifted the suppression of entry {', '.join(map(str, entry['lifts']))}"
    return str(entry.get("summary", ""))


def _told(entries: Sequence[Record], zone: str) -> Iterator[str]:
    """A run is told by how it differs from the one before."""
    files: dict[str, str] = {}
    settings: Record | None = None
    for entry in entries:
        try:
            if entry["kind"] != RUN:
                yield describe(entry, zone)
                continue
            facts = _run_facts(entry)
            now = (
                files
                if facts["files"] is None
                else {one["sha256"]: PurePath(one["file"]).name for one in facts["files"]}
            )
            parts = [f"queue of {counted(entry['queued'], 'alert')}"]
            parts += [f"loaded {name}" for mark, name in now.items() if mark not in files]
            parts += [f"took back {name}" for mark, name in files.items() if mark not in now]
            parts += [
                f"{name} = {value}"
                for name, value in facts["settings"].items()
                if settings and settings.get(name) != value
            ]
            files, settings = now, facts["settings"]
            yield "; ".join(parts)
        except (KeyError, TypeError, AttributeError):
            yield "damaged: see `moneytrail audit --verify`"


def _run_facts(entry: Record) -> Record:
    if entry.get("kind") != RUN:
        return {}
    return {"run": entry["about"]} | {name: json.loads(entry.get(name, "null")) for name in ("files", "settings")}


def _shown(db: Database, entry: Record) -> tuple[Record, dict[int, Record]]:
    for found in db.read("cases/run", id=entry["about"]):
        versions = {version["number"]: native(version) for version in found["versions"]}
        if found["queue"] and versions.keys() >= set(found["queue"]["versions"]):
            return found["queue"], versions
    raise ConflictError(f"The queue of entry {entry['number']} is gone. See `moneytrail audit --verify`.")


def _bearing_on(db: Database, given: str, rows: Sequence[Record]) -> list[Record]:
    names = evidence.ids_for(db, given) | {case_id(given, bare=False) or given}
    versions = {row["version"]["number"]: row["version"] for row in db.read("cases/versions", ids=list(names))}
    places = {row["run"]: row for row in db.read("cases/places", ids=list(names))}
    accounts = {account for version in versions.values() for account in version["accounts"]}
    cases = {row["about"] for row in rows if row["kind"] == CASE and names.intersection(row.get("alerts", ()))}
    found = []
    for row in rows:
        if row["kind"] == RUN and (place := places.get(row["about"])):
            version = versions[place["version"]]
            what = f"rank {place['rank']}, score {place['score']}, {counted(len(version['transfers']), 'transfer')}"
            found.append(row | {"what": f"{what}: {version['reason']}"})
        elif (
            names.intersection([*evidence.names_of(row), *row.get("accounts", ()), row.get("case")])
            or row["about"] in cases
            or (row["kind"] in (SUPPRESSION, LIFT) and row["about"] in accounts)
        ):
            found.append(row)
    if not found and not evidence.account_named(db, given):
        raise NotFoundError(f"There is no alert, case or account {given!r}.")
    return found
