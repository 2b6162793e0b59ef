"""The ledger's revision, which changes whenever the ledger does, and what was added from one to the next."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from uuid import uuid4

from moneytrail.database import Database

REMEMBERED = 200  # steps; after more between two runs, the ledger is read whole


class Addition(NamedTuple):
    """A change that leaves every stored transfer and account where it is, under the same id."""

    spans: Sequence[tuple[int, int]] = ()  # the first and last epoch second of the new transfers, file by file
    describes: bool = False  # whether it may create or describe other accounts than those of the new transfers


@contextmanager
def changing_ledger(db: Database, addition: Addition | None = None) -> Iterator[None]:
    """Whatever was derived from the ledger before this block, or while it ran, is out of date."""
    new_revision(db, addition)
    yield
    new_revision(db, addition)


def new_revision(db: Database, addition: Addition | None = None) -> None:
    """Without an `addition`, anything may have changed."""
    revision, steps = _read(db)
    steps = [*steps[-REMEMBERED:], (revision, following := uuid4().hex, addition)]
    db.write("ledger/update_workspace", properties={"revision": following, "revisions": json.dumps(steps)})


def added_since(db: Database, revision: str) -> Addition | None:
    """All that was added since a revision; or None if more than that has changed, or may have."""
    present, steps = _read(db)
    spans, describes = set[tuple[int, int]](), False
    for before, after, addition in steps:
        if before == revision and addition:
            revision, describes = after, describes or addition.describes
            spans.update((first, last) for first, last in addition.spans)
    return Addition(sorted(spans), describes) if revision and revision == present else None


def joined(spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The seconds of these spans as stretches that do not touch, each from its start up to, and without, its end."""
    stretches: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        start, end = stretches.pop() if stretches and first <= stretches[-1][1] else (first, first)
        stretches.append((start, max(end, last + 1)))
    return stretches


def _read(db: Database) -> tuple[str, list[tuple[str, str, Addition | None]]]:
    workspace = db.read("ledger/workspace")[0]["properties"]
    steps = json.loads(workspace.get("revisions", "[]"))
    return workspace.get("revision", ""), [(*ends, added and Addition(*added)) for *ends, added in steps]  # type: ignore[misc]
