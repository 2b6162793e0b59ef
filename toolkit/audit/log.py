"""The audit log: one chain of entries that is only ever added to. Each entry's hash covers the one before it."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from neo4j.time import DateTime

from moneytrail.audit.analysts import analyst
from moneytrail.database import Database
from moneytrail.errors import InputError, LimitError
from moneytrail.runtime.values import plain

Record = dict[str, Any]
DECISION, SUPPRESSION, LIFT, CASE, RUN = "decision", "suppression", "lift", "case", "run"
LABELS = {DECISION: ["Decision"], SUPPRESSION: ["Suppression"], CASE: ["CaseEvent"]}  # beside Entry
RECEIPTS = "audit-receipts.txt"
LONGEST_TEXT = 100_000


@dataclass
class Writer:
    """One transaction that holds the log. Its entries and whatever else it runs take effect together."""

    run: Callable[..., list[Record]]
    by: str
    login: str
    now: datetime
    number: int
    hash: str
    written: list[Record] = field(default_factory=list)

    def append(self, kind: str, about: str, note: str = "", **facts: Any) -> Record:
        entry = {name: _in_utc(value) for name, value in facts.items() if value is not None}
        entry |= {"number": self.number + 1, "kind": kind, "about": about, "note": note, "previous": self.hash}
        entry |= {"by": self.by, "login": self.login, "at": self.now}
        entry["hash"] = digest(entry)
        self.run("audit/append", labels=["Entry", *LABELS.get(kind, ())], entry=entry)
        self.number, self.hash = entry["number"], entry["hash"]
        self.written.append(entry)
        return entry


@dataclass(frozen=True)
class Log:
    """The log as one analyst writes to it. Their folder keeps a receipt of each entry, out of the database's reach."""

    db: Database
    folder: Path
    place: str  # which database the receipts are of, because a folder can be pointed at another
    by: str | None = None

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        by = analyst(self.db, self.by and given_text(self.by, "A name"))
        with self.db.transaction() as run:
            [head] = run("audit/lock_log")
            # The head outranks the entries: a gap that someone cut must stay a gap.
            last = max([head, *run("audit/last_entry")], key=lambda end: end["number"] or 0)
            writer = Writer(run, by, self.db.user, head["now"], last["number"] or 0, last["hash"] or "")
            yield writer
        if writer.written:
            with (self.folder / RECEIPTS).open("a", encoding="utf-8") as receipts:
                receipts.write("".join(f"{one['number']} {one['hash']} {self.place}\n" for one in writer.written))

    def receipts(self) -> list[tuple[int, str]]:
        path = self.folder / RECEIPTS
        lines = (
            line.split(" ", 2) for line in (path.read_text("utf-8", "replace") if path.exists() else "").split("\n")
        )
        return [(int(line[0]), line[1]) for line in lines if line[2:] == [self.place] and line[0].isdecimal()]


def read_entries(db: Database, *kinds: str, about: Sequence[str] | None = None, evidence: bool = False) -> list[Record]:
    """The entries of these kinds, or of all, the oldest first."""
    rows = db.read("audit/entries", kinds=list(kinds) or None, about=about and list(about))
    return with_evidence(db, rows) if evidence else [native(dict(row["entry"])) for row in rows]


def with_evidence(db: Database, rows: Sequence[Record]) -> list[Record]:
    """The whole entries of a query's rows, which have `node` and `entry`."""
    found = {row.pop("node"): row for row in db.read("audit/evidence", nodes=[row["node"] for row in rows])}
    return [native(dict(row["entry"])) | found.get(row["node"], {}) for row in rows]


def digest(record: Mapping[str, Any]) -> str:
    """The SHA-256 of everything in a record but its own hash."""
    covered = {name: value for name, value in record.items() if name != "hash"}
    return hashlib.sha256(as_json(covered).encode()).hexdigest()


def as_json(value: Any) -> str:
    return json.dumps(plain(value), sort_keys=True, separators=(",", ":"))


def native(stored: Mapping[str, Any]) -> Record:
    """A node's properties, with Python's own times."""
    return {name: value.to_native() if isinstance(value, DateTime) else value for name, value in stored.items()}


def given_text(text: str | None, what: str) -> str:
    """A person's words, as they typed them. The log cannot be corrected, so it takes nothing empty or broken."""
    if not text or not text.strip():
        raise InputError(f"{what} is needed, and cannot be empty.")
    if len(text) > LONGEST_TEXT:
        raise LimitError(f"{what} can have {LONGEST_TEXT:,} characters at most, not {len(text):,}.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} holds bytes that are not UTF-8. Set your terminal to UTF-8.") from None
    return text


def _in_utc(value: Any) -> Any:
    return value.astimezone(UTC) if isinstance(value, datetime) else value
