"""The audit log: one chain of entries that is only ever added to. Each entry's hash covers the one before it."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from moneytrail.database import Database
from moneytrail.database.connection import Row, Runner, native
from moneytrail.errors import ConflictError
from moneytrail.model.entries import KINDS, Actor, CaseEvent, Decision, Disclosure, Entry, Suppression
from moneytrail.model.records import properties_of, record_of
from moneytrail.runtime.files import private
from moneytrail.runtime.values import plain

Kind = TypeVar("Kind", bound=Entry)
LABELS = {Decision.kind: ["Decision"], Suppression.kind: ["Suppression"], CaseEvent.kind: ["CaseEvent"]}  # and Entry
RECEIPTS = "audit-receipts.txt"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass
class Writer:
    """One transaction that holds the log. Its entries and whatever else it runs take effect together."""

    run: Runner
    actor: Actor
    now: datetime
    number: int
    hash: str
    written: list[Entry] = field(default_factory=list)

    def append(self, entry: Kind) -> Kind:
        """Give the entry its place, its author and its hash, and store it."""
        author = self.actor
        if author.saw and not _is_aside(entry):
            self._refuse_if_changed(entry, author.saw.entry)
        entry = replace(
            entry, number=self.number + 1, at=self.now, by=author.name, login=author.login, previous=self.hash
        )
        stored = {name: _in_utc(value) for name, value in properties_of(entry).items()}
        entry = replace(entry, hash=digest(stored))
        self.run("audit/append", labels=["Entry", *LABELS.get(entry.kind, ())], entry=stored | {"hash": entry.hash})
        self.number, self.hash = entry.number, entry.hash
        self.written.append(entry)
        return entry

    def _refuse_if_changed(self, entry: Entry, seen: int) -> None:
        for row in self.run("audit/entries_since", number=seen, about=entry.names):
            later = entry_of(_properties(row))
            if later.number <= self.number - len(self.written) and not _is_aside(later):
                what = later.summary or getattr(later, "verdict", None) or later.kind
                raise ConflictError(
                    f"{later.by} changed {entry.about} after you opened it ({what}). Look at it again first."
                )


@dataclass(frozen=True)
class Log:
    """The log as one person writes to it. Their folder keeps a receipt of each entry, out of the database's reach."""

    db: Database
    folder: Path
    place: str  # which database the receipts are of, because a folder can be pointed at another
    actor: Actor

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self.db.transaction() as run:
            [head] = run("audit/lock_log")
            # The head outranks the entries: a gap that someone cut must stay a gap.
            last = max([head, *run("audit/last_entry")], key=lambda end: end["number"] or 0)
            writer = Writer(run, self.actor, head["now"], last["number"] or 0, last["hash"] or "")
            yield writer
        if writer.written:
            with open(self.folder / RECEIPTS, "a", encoding="utf-8", opener=private) as receipts:
                receipts.write("".join(f"{one.number} {one.hash} {self.place}\n" for one in writer.written))

    def receipts(self) -> list[tuple[int, str]]:
        path = self.folder / RECEIPTS
        text = path.read_text("utf-8", "replace") if path.exists() else ""
        lines = (line.split(" ", 2) for line in text.split("\n"))
        return [(int(line[0]), line[1]) for line in lines if line[2:] == [self.place] and line[0].isdecimal()]


def read_entries(
    db: Database, kind: type[Kind], about: Sequence[str] | None = None, evidence: bool = False
) -> list[Kind]:
    """The entries of one kind, the oldest first."""
    return [record_of(kind, stored) for stored in _read(db, [kind.kind], about, evidence)]


def read_log(
    db: Database, *kinds: type[Entry], about: Sequence[str] | None = None, evidence: bool = False
) -> list[Entry]:
    """The entries of these kinds, or of all, the oldest first."""
    return list(map(entry_of, _read(db, [kind.kind for kind in kinds] or None, about, evidence)))


def query_entries(db: Database, query: str, **parameters: Any) -> list[Entry]:
    """The entries that a query finds, in its order and without their evidence."""
    return list(map(entry_of, stored_entries(db, db.read(query, **parameters), evidence=False)))


def head(db: Database) -> int:
    """The number of the last entry."""
    return next((row["number"] for row in db.read("audit/last_entry")), 0)


def entry_of(stored: Mapping[str, Any]) -> Entry:
    return record_of(KINDS.get(str(stored.get("kind")), Entry), stored)


def stored_entries(db: Database, rows: Sequence[Row], evidence: bool) -> list[Row]:
    """The properties of the entries in a query's rows, which have `node` and `entry`."""
    found = db.read("audit/evidence", nodes=[row["node"] for row in rows]) if evidence else []
    copies = {row.pop("node"): row for row in found}
    return [_properties(row) | copies.get(row["node"], {}) for row in rows]


def from_microseconds(count: int) -> datetime:
    return _EPOCH + timedelta(microseconds=count)


def digest(record: Mapping[str, Any]) -> str:
    """The SHA-256 of everything in a record but its own hash."""
    covered = {name: value for name, value in record.items() if name != "hash"}
    return hashlib.sha256(as_json(covered).encode()).hexdigest()


def as_json(value: Any) -> str:
    return json.dumps(plain(value), sort_keys=True, separators=(",", ":"))


def _read(db: Database, kinds: list[str] | None, about: Sequence[str] | None, evidence: bool) -> list[Row]:
    rows = db.read("audit/entries", kinds=kinds, about=None if about is None else list(about))
    return stored_entries(db, rows, evidence)


def _properties(row: Row) -> Row:
    properties = {name: native(value) for name, value in row["entry"]}
    return properties if row.get("at") is None else properties | {"at": from_microseconds(row["at"])}


def _is_aside(entry: Entry) -> bool:
    """Whether it changes nothing that another person's step could rest on."""
    if isinstance(entry, CaseEvent):
        return entry.action in ("note", "dossier", "goaml")
    return isinstance(entry, Disclosure) or type(entry) is Entry


def _in_utc(value: Any) -> Any:
    return value.astimezone(UTC) if isinstance(value, datetime) else value
