"""Checking the audit log against itself, against receipts, and against all that should follow from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from moneytrail.audit.log import LABELS, RECEIPTS, Log, as_json, digest, entry_of, stored_entries
from moneytrail.cases.attachments import stored_content
from moneytrail.cases.decisions import out_of_step
from moneytrail.cases.run_entry import shown_in
from moneytrail.cases.statuses import Rulings, Standing, StoredRecords
from moneytrail.database import Database
from moneytrail.database.connection import Row
from moneytrail.errors import InputError
from moneytrail.model.alerts import SUPPRESSED
from moneytrail.model.cases import add_up
from moneytrail.model.entries import CaseEvent, Entry, RunEntry
from moneytrail.model.records import properties_of
from moneytrail.runs import read_state

SHORTEST_HASH = 12


@dataclass(frozen=True)
class Verification:
    entries: int
    hash: str | None  # the last entry's
    problems: list[str]


def verify(log: Log, kept: Sequence[str] = ()) -> Verification:
    """It reads the nodes as they are stored, because a record would hide a forged property.

    `kept` are hashes that someone noted elsewhere.
    """
    kept = [given.strip().lower() for given in kept]
    if short := [given for given in kept if len(given) < SHORTEST_HASH]:
        raise InputError(f"{short[0]!r} is too short to tell. Give at least {SHORTEST_HASH} characters of a hash.")
    db = log.db
    with db.transaction() as run:  # no one writes meanwhile
        [head] = run("audit/lock_log")
        rows = db.read("audit/whole_log")
        nodes = [
            (set(row["labels"]), entry)
            for row, entry in zip(rows, stored_entries(db, rows, evidence=True), strict=True)
        ]
        entries = sorted((entry_of(one) for _, one in nodes if _is_placed(one)), key=lambda entry: entry.number)
        problems = list(check_chain(nodes, head, log.receipts()))
        problems += [
            f"No entry has the hash {given}: the log was cut short or rewritten."
            for given in kept
            if not any(str(entry.hash).startswith(given) for entry in entries)
        ]
        if not problems:  # only sound entries can be added up
            problems = [
                *_check_runs(db, entries),
                *_check_cases(db, entries),
                *_check_attachments(db, entries),
                *_check_statuses(db, entries, head["now"]),
            ]
    return Verification(len(entries), entries[-1].hash if entries else None, problems)


def check_chain(nodes: Sequence[tuple[set[str], Row]], head: Row, receipts: Iterable[tuple[int, str]]) -> Iterator[str]:
    """`nodes` are labels and properties; `head` has the number and hash at which the database says the log ends."""
    hashes: dict[int, object] = {}
    for labels, entry in nodes:
        if not _is_placed(entry) or entry["number"] in hashes:
            yield f"A {'/'.join(sorted(labels))} node has no place in the log: it was forged, or its number changed."
            continue
        hashes[entry["number"]] = entry.get("hash")
        if entry.get("hash") != digest(entry) or labels != {"Entry", *LABELS.get(entry["kind"], ())}:
            yield f"Entry {entry['number']} was changed."
    for _, entry in nodes:
        before = entry["number"] - 1 if _is_placed(entry) else None
        if before in hashes and entry.get("previous") != hashes[before]:
            yield f"Entry {entry['number']} does not follow from entry {before}: one of them was rewritten."
    receipts = list(receipts)
    last, end = max(hashes, default=0), head["number"] if isinstance(head["number"], int) else 0
    places = sorted({0, *hashes, max(last, end, *(number for number, _ in receipts)) + 1})
    for before, after in pairwise(places):
        if after - before > 1:
            yield (
                f"Entry {before + 1} was deleted."
                if after - before == 2
                else f"Entries {before + 1} to {after - 1} were deleted."
            )
    if end < last or (end == last and head["hash"] != hashes.get(last)):
        yield f"The log's head does not match entry {last}: the end of the log was rewritten or added to."
    if differing := [number for number, noted in receipts if hashes.get(number, noted) != noted]:
        yield f"Entry {min(differing)} is not the one that {RECEIPTS} records: the log was rewritten from there."


def _is_placed(entry: Row) -> bool:
    return type(entry.get("number")) is int and entry["number"] > 0


def _check_runs(db: Database, entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        if isinstance(entry, RunEntry) and entry.shown != shown_in(db.read, entry.about):
            yield f"The run of entry {entry.number}, or the queue that it showed, was changed."


def _check_cases(db: Database, entries: Sequence[Entry]) -> Iterator[str]:
    stored = {as_json(row["summary"]): row["summary"].get("id") for row in db.read("cases/list_cases", statuses=None)}
    cases = add_up(entry for entry in entries if isinstance(entry, CaseEvent))
    due = {as_json(properties_of(case.summary())): case.id for case in cases}
    for name in sorted({str((stored | due)[text]) for text in stored.keys() ^ due.keys()}):
        yield f"The Case node {name} is not what the log's entries add up to."


def _check_attachments(db: Database, entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        if isinstance(entry, CaseEvent) and entry.sha256 and stored_content(db, entry.sha256) is None:
            yield f"The attachment of entry {entry.number} was changed or deleted."


def _check_statuses(db: Database, entries: Sequence[Entry], now: datetime) -> Iterator[str]:
    # What rests on transfers can be told only while the ledger is the one that the alerts came from.
    is_current = read_state(db).is_of_this_ledger
    for alert, due in out_of_step(db, Rulings(entries, now, StoredRecords(db))):
        has_other_verdict = alert.status != due.status and SUPPRESSED not in (alert.status, due.status)
        if is_current or has_other_verdict or alert.assignee != due.assignee:
            yield f"Alert {alert.id} is marked {Standing.of(alert)}, but by the log it is {due}."
