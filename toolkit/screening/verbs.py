"""Loading, listing and removing watchlists, and screening names against them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import pandas as pd

from moneytrail.customers.values import read_dates
from moneytrail.customers.vocabulary import KINDS, word_key
from moneytrail.database import Database
from moneytrail.errors import ConflictError, InputError, LimitError, NotFoundError
from moneytrail.ledger.imports import COMPLETE
from moneytrail.model.entries import Entry
from moneytrail.runtime.text import counted, few, given_text
from moneytrail.screening import store
from moneytrail.screening.files import ListFile
from moneytrail.screening.matching import ALERT_SCORE, Listed, Query, match
from moneytrail.screening.store import Replacement
from moneytrail.session import Session

HIT_COLUMNS = ["query", "name", "list", "score", "matched", "kind", "date_of_birth", "birth", "would_alert"]
LIST_COLUMNS = ["list", "entries", "file", "loaded_at", "sha256"]
LONGEST_NAME = 1_000
_FEW_NAMES = 50  # for more, reading the whole list is quicker than asking for candidates


def load_watchlists(session: Session, files: Sequence[ListFile]) -> list[Replacement]:
    """Each list that these files hold takes the place of the stored one of its name.

    A list that an earlier table of the same file name held, and that this one lacks, is removed.
    """
    sources = {name: (file.name, file.sha256) for file in files for entry in file.entries for name in entry.lists}
    tables = {file.name for file in files if not file.is_opensanctions and file.name != "watchlist"}
    with session.exclusive():
        dropped = [one.name for one in store.read_lists(session.db) if one.file in tables]
        return _replace(session, [entry for file in files for entry in file.entries], sources, dropped)


def remove_watchlists(session: Session, names: Sequence[str], by: str | None = None) -> list[Replacement]:
    with session.exclusive():
        known = [one.name for one in store.read_lists(session.db)]
        if unknown := [name for name in names if name not in known]:
            raise NotFoundError(
                f"There is no list {unknown[0]!r}. `moneytrail watchlists` shows those that are loaded."
            )
        return _replace(session, [], {}, names, by)


def _replace(
    session: Session,
    entries: Iterable[Listed],
    sources: dict[str, tuple[str, str]],
    dropped: Sequence[str],
    by: str | None = None,
) -> list[Replacement]:
    log = session.log(by)
    done = store.replace_lists(session.db, entries, sources, dropped, session.notices)
    with log.writing() as writer:
        for one in done:
            session.notices.note(f"Watchlist {one.name}: {_summary(one)}.")
            if one.added or one.removed or not one.before:
                note = f"SHA-256 {one.now.sha256}" if one.now else ""
                writer.append(Entry(kind="watchlist", about=one.name, summary=_summary(one), note=note))
    return done


def _summary(done: Replacement) -> str:
    if done.now is None:
        return f"removed, with its {counted(done.removed, 'entry', 'entries')}"
    size = f"{counted(done.now.entries, 'entry', 'entries')} from {done.now.file}"
    if done.before is None:
        return size
    changes = f"{done.added:,} added, {done.removed:,} removed" if done.added or done.removed else "unchanged"
    return f"{size}, in place of {done.before.entries:,} from {done.before.file}: {changes}"


def list_watchlists(session: Session) -> pd.DataFrame:
    rows = [asdict(one) | {"list": one.name} for one in store.read_lists(session.db)]
    return pd.DataFrame(rows, columns=LIST_COLUMNS)


def with_watchlists(db: Database, imports: pd.DataFrame) -> pd.DataFrame:
    """The table of imports, with a row for each list."""
    rows = [
        {"kind": "watchlist", "file": one.file, "status": COMPLETE, "loaded_at": pd.Timestamp(one.loaded_at).floor("s")}
        | {"rows": one.entries, "written": one.entries, "totals": [], "rates": [], "sha256": one.sha256}
        for one in store.read_lists(db)
    ]
    counts = imports.select_dtypes("Int64").dtypes
    return (
        pd.DataFrame([*imports.to_dict("records"), *rows], columns=imports.columns).astype(counts) if rows else imports
    )


def screen(
    session: Session, names: Sequence[str], born: str | None = None, kind: str | None = None, limit: int = 0
) -> pd.DataFrame:
    """A row for each hit and each list that it is on, by query and then the best first."""
    facts = _kind(kind), _born(born)
    queries = [Query(given_text(name, "A name"), *facts) for name in names]
    if longest := [name for name in names if len(name) > LONGEST_NAME]:
        raise LimitError(f"A name can have {LONGEST_NAME:,} characters at most, not {len(longest[0]):,}.")
    db = session.db
    if not store.read_lists(db):
        raise ConflictError("No watchlist is loaded. Load one with `moneytrail load --watchlist FILE`.")
    is_few = len(names) <= _FEW_NAMES
    entries, usage = store.read_candidates(db, queries) if is_few else (store.read_watchlist(db), None)
    hits = match(queries, entries, usage=usage, notices=session.notices)
    rows = [
        (
            names[hit.query],
            hit.listed.name,
            on,
            hit.score,
            hit.matched,
            hit.listed.kind,
            "; ".join(hit.listed.born) or None,
            hit.birth,
            hit.score >= ALERT_SCORE,
        )
        for hit in hits
        for on in hit.listed.lists
    ]
    found = {hit.query for hit in hits}
    if clear := [name for place, name in enumerate(names) if place not in found]:
        session.notices.note(f"No hit for {few(clear)}.")
    if limit and len(rows) > limit:
        session.notices.note(f"The first {limit:,} of {len(rows):,} hits. --limit 0 lists all.")
    return pd.DataFrame(rows[: limit or None], columns=HIT_COLUMNS)


def _kind(given: str | None) -> str | None:
    if given is not None and word_key(given) not in KINDS:
        raise InputError(f"The kind is person or firm, not {given!r}.")
    return given and KINDS[word_key(given)]


def _born(given: str | None) -> str | None:
    if given is None or re.fullmatch(r"[12][0-9]{3}", given := given.strip()):
        return given
    if not (day := read_dates([given]).get(given)):
        raise InputError(f"{given!r} is no date, or could be two. Write it as 1980-03-31, or give the year alone.")
    return day.isoformat()
