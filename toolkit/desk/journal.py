"""Who looked at whom, and who changed a sign-in.

A page only adds a line to a file, so that it never waits for the audit log's lock. The lines are sealed into the log's
chain in batches, and a batch that a crash left behind goes in with the next.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from moneytrail.audit.log import as_json, head
from moneytrail.database import Database
from moneytrail.model.entries import Entry
from moneytrail.runtime.files import private
from moneytrail.runtime.text import counted, few
from moneytrail.session import Session

LOOKS, SIGN_IN = "looks", "sign-in"  # kinds of entry
BATCHES_A_READ = 20


@dataclass(frozen=True)
class Line:
    at: str  # ISO 8601, UTC
    by: str
    what: str  # the kind of page, such as "alert"; or what was done to a sign-in
    about: str
    accounts: list[str] = field(default_factory=list)  # that the page showed
    kind: str = LOOKS

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.at)


class Journal:
    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / "journal"

    def note_look(self, by: str, what: str, about: str, accounts: Iterable[str] = ()) -> None:
        self._add(Line(datetime.now(UTC).isoformat(), by, what, about, sorted(accounts)))

    def note_change(self, by: str, name: str, what: str) -> None:
        self._add(Line(datetime.now(UTC).isoformat(), by, what, name, kind=SIGN_IN))

    def seal(self, session: Session, people: Sequence[Mapping[str, object]]) -> None:
        """Move the waiting lines into the audit log, and store `people` in the same transaction."""
        with self._lock("sealing"):
            with self._lock("adding"):
                if (current := self._folder / "current.jsonl").exists():
                    current.replace(self._folder / f"batch-{uuid4().hex}.jsonl")
            if not (batches := list(self._folder.glob("batch-*.jsonl"))):
                return
            lines = _read(batches)
            with session.log().writing() as writer:
                writer.run("desk/save_sign_ins", people=list(people))
                for one in (line for line in lines if line.kind == SIGN_IN):
                    summary = f"{one.what}, by {one.by} at {one.time:%Y-%m-%d %H:%M} UTC"
                    writer.append(Entry(kind=SIGN_IN, about=one.about, summary=summary))
                if looks := [line for line in lines if line.kind == LOOKS]:
                    summary = f"{counted(len(looks), 'look')}, by {few(sorted({one.by for one in looks}))}"
                    evidence = as_json({LOOKS: [asdict(one) for one in looks]})
                    writer.append(Entry(kind=LOOKS, about="desk", summary=summary, evidence=evidence))
            with self._lock("adding"):
                for batch in batches:
                    batch.unlink()

    def looks(self, db: Database, names: Sequence[str], most: int) -> list[Line]:
        """The latest first: all, or those by or about any of `names`."""
        with self._lock("adding"):
            lines = [line for line in _read(self._folder.glob("*.jsonl")) if line.kind == LOOKS]
        found: dict[tuple[str, str], Line] = {}
        for batch in chain([lines], _sealed(db, names)):
            wanted = (one for one in batch if not names or not {one.by, one.about, *one.accounts}.isdisjoint(names))
            found |= {(one.at, one.by): one for one in wanted}  # a batch that is being sealed comes twice
            if len(found) >= most:
                break
        return [found[key] for key in sorted(found, reverse=True)[:most]]

    def _add(self, line: Line) -> None:
        with self._lock("adding"), open(self._folder / "current.jsonl", "a", encoding="utf-8", opener=private) as file:
            file.write(f"\n{as_json(asdict(line))}")  # a line that a crash tore must not spoil the next

    def _lock(self, name: str) -> FileLock:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self._folder / f".{name}.lock")


def _sealed(db: Database, names: Sequence[str]) -> Iterator[list[Line]]:
    """The batches that may hold any of `names`, the latest first."""
    texts, before = [as_json(name) for name in names], head(db) + 1
    while rows := db.read("desk/looks", texts=texts, before=before, most=BATCHES_A_READ):
        yield from ([Line(**one) for one in json.loads(row["evidence"])[LOOKS]] for row in rows)
        before = rows[-1]["number"]


def _read(files: Iterable[Path]) -> list[Line]:
    texts = (text for file in files for text in file.read_text("utf-8").splitlines())
    return sorted((Line(**json.loads(text)) for text in texts if _is_whole(text)), key=lambda line: line.at)


def _is_whole(text: str) -> bool:
    try:
        return bool(json.loads(text))
    except ValueError:
        return False
