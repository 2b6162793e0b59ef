"""Watchlists in the graph: a Watchlist node for each list, and a Listed node for each person or firm on any."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from moneytrail.database import Database
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.screening.blocking import sought_keys, stored_keys
from moneytrail.screening.matching import Listed, Query, Usage
from moneytrail.screening.parsing import readings
from moneytrail.screening.words import said

KEYS_VERSION = 1  # raise it when `_node` would give other keys; older entries are then always candidates
_BATCH = 10_000


@dataclass(frozen=True)
class Watchlist:
    name: str
    entries: int
    file: str
    sha256: str  # of the file
    loaded_at: datetime  # UTC
    changed_at: datetime  # when a load last changed its entries
    content: str  # a digest of its entries


@dataclass(frozen=True)
class Replacement:
    """What a load did to one list."""

    name: str
    now: Watchlist | None
    before: Watchlist | None
    added: int  # a changed entry counts as one added and one removed
    removed: int


def read_lists(db: Database) -> list[Watchlist]:
    return [Watchlist(**row) for row in db.read("screening/lists")]


def read_watchlist(db: Database) -> list[Listed]:
    """Everyone on any list."""
    return _entries(db.read("screening/entries")[0]["entries"])


def read_candidates(db: Database, queries: Iterable[Query]) -> tuple[list[Listed], Usage]:
    """The entries that may match a few names, and how common those names' words are on the lists."""
    names = [name for query in queries for name in readings(query.name)]
    [found] = db.read(
        "screening/candidates",
        keys=sorted({key for name in names for key in sought_keys(name)}),
        words=sorted({said(word) for name in names for word in name.words}),
        fewest=min([2, *(len(name.telling) for name in names)]),
        version=KEYS_VERSION,
    )
    return _entries(found["entries"]), Usage(dict(found["counts"]), found["total"])


def replace_lists(
    db: Database,
    entries: Iterable[Listed],
    sources: dict[str, tuple[str, str]],
    dropped: Collection[str] = (),
    notices: Notices = SILENT,
) -> list[Replacement]:
    """Make the lists in `sources`, which gives each one's file and SHA-256, hold just these entries.

    New entries are written before old ones go, so a load that is killed leaves no one unscreened.
    """
    names = {*sources, *dropped}
    given: dict[str, Listed] = {}
    for entry in entries:
        other = given.get(digest := entry.digest, entry)
        given[digest] = replace(min(entry, other, key=lambda one: one.name), lists=(*{*entry.lists, *other.lists},))
    [found] = db.read("screening/memberships", version=KEYS_VERSION)
    stored = dict(zip(found["digests"], map(set, found["lists"]), strict=True))
    wanted = {digest: lists - names for digest, lists in stored.items()}
    wanted |= {digest: wanted.get(digest, set()) | set(entry.lists) for digest, entry in given.items()}
    before = {one.name: one for one in read_lists(db)}

    outdated = set(found["outdated"])
    new = [digest for digest in given if digest not in stored or digest in outdated]
    with notices.step("Storing the watchlist", len(new)) as advance:
        for part in _batches(new):
            db.write("screening/add", entries=[_node(digest, given[digest], wanted[digest]) for digest in part])
            advance(len(part))
        for part in _batches([digest for digest, lists in stored.items() if lists != wanted[digest]]):
            db.write("screening/set_lists", digests=part, lists=[sorted(wanted[digest]) for digest in part])

    had, has = _by_list(stored), _by_list(wanted)
    now = datetime.now(UTC)
    lists = {}
    for name, (file, sha256) in sources.items():
        content = _content(has[name])
        changed_at = before[name].changed_at if name in before and before[name].content == content else now
        lists[name] = Watchlist(name, len(has[name]), file, sha256, now, changed_at, content)
    db.write("screening/save_lists", names=sorted(names), lists=[vars(one) for one in lists.values()])
    return [
        Replacement(name, lists.get(name), before.get(name), len(has[name] - had[name]), len(had[name] - has[name]))
        for name in sorted(names)
    ]


def _node(digest: str, entry: Listed, lists: set[str]) -> dict[str, Any]:
    names = [name for written in entry.names for name in readings(written)]
    keys = [stored_keys(name) for name in names]
    return {
        "digest": digest,
        "name": entry.name,
        "lists": sorted(lists),
        "kind": entry.kind,
        "aliases": list(entry.aliases),
        "born": list(entry.born),
        # A key that one name has twice stands for two of its words.
        "keys": [*{key for own in keys for key in own}, *{key for own in keys for key in own if own.count(key) > 1}],
        "words": sorted({said(word) for name in names for word in name.words}),
        "fewest": min([2, *(len(name.telling) for name in names)]),
        "version": KEYS_VERSION,
    }


def _entries(rows: Iterable[Sequence[Any]]) -> list[Listed]:
    return [Listed(name, tuple(lists), kind, tuple(aliases), tuple(born)) for name, lists, kind, aliases, born in rows]


def _by_list(memberships: dict[str, set[Any]]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for digest, lists in memberships.items():
        for name in lists:
            found[name].add(digest)
    return found


def _content(digests: set[str]) -> str:
    return hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()[:16]


def _batches(items: list[str]) -> Iterable[list[str]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
