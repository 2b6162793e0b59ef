"""Changing the ledger: a load or an unload, and what has to follow either."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail import demo
from moneytrail.customers.refreshing import refresh
from moneytrail.ledger.imports import TRANSFERS, stored_imports
from moneytrail.ledger.search import index_names
from moneytrail.loaders import pipeline
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.loaders.parsing.currencies import given_currency
from moneytrail.loaders.writing.unload import take_back
from moneytrail.runtime.text import counted
from moneytrail.screening.files import read_watchlist_files
from moneytrail.screening.store import read_lists
from moneytrail.screening.verbs import load_watchlists
from moneytrail.session import Session


def load(
    session: Session,
    sources: Sequence[Input | Sequence[Input]],
    *,
    dry_run: bool,
    recheck: bool,
    timezone: str | None,
    base_currency: str | None,
    pseudo_accounts: Sequence[str],
    watchlist: Input | Sequence[Input] | None = None,
    **options: Any,
) -> pd.DataFrame:
    inputs = _each(sources)
    watchlists = [] if watchlist is None else _each([watchlist])
    if wrong := [one for one in [*inputs, *watchlists] if not isinstance(one, str | os.PathLike | pd.DataFrame)]:
        raise LoadError(f"A source is a path or a pandas DataFrame, not a {type(wrong[0]).__name__}.")
    named = tuple(dict.fromkeys([*session.settings.pseudo_accounts, *pseudo_accounts]))
    changes = {
        "timezone": timezone,
        "base_currency": given_currency(base_currency, "--base-currency"),
        "pseudo_accounts": named if pseudo_accounts else None,
    }
    settings, chosen = session.settings.changed(**changes), LoadOptions(**options)
    lists = [file for one in watchlists for file in read_watchlist_files(one, chosen.encoding, session.notices)]
    if dry_run:
        for file in lists:
            session.notices.note(f"{file.name} is a watchlist of {counted(len(file.entries), 'entry', 'entries')}.")
        db = session.db if session.has_database else None
        return pipeline.preview(db, inputs, chosen, settings, workspace=session.folder, notices=session.notices)
    with session.exclusive():
        _keep_apart_from_demo(session, inputs)
        _take_back_an_earlier_demo(session, inputs)
        outcome = pipeline.load(session, inputs, chosen, settings, recheck, notices=session.notices)
        session.remember(**changes)
        if lists:
            load_watchlists(session, lists)
        refresh(session.db, session.notices)
        index_names(session.db, wait=False)
    return outcome


def unload(session: Session, which: int | str | Path) -> pd.DataFrame:
    session.require_workspace()
    with session.exclusive():
        _refuse_a_watchlist(session, str(which))
        taken = take_back(session.db, session.folder, which, session.notices)
        refresh(session.db, session.notices)
    return pd.DataFrame([vars(taken)])


def _refuse_a_watchlist(session: Session, file: str) -> None:
    names = [one.name for one in read_lists(session.db) if Path(one.file).name == Path(file).name]
    if names and not any(Path(one.file).name == Path(file).name for one in stored_imports(session.db)):
        raise LoadError(f"{file} is a watchlist.", f"Remove it with `moneytrail watchlists --remove {names[0]}`.")


def _each(sources: Sequence[Input | Sequence[Input]]) -> list[Any]:
    return [one for part in sources for one in (part if isinstance(part, list | tuple) else [part])]


def _keep_apart_from_demo(session: Session, inputs: Sequence[Input]) -> None:
    """Invented transfers among real ones would falsify every result, whichever came first."""
    if not inputs or not (session.folder / demo.FOLDER).exists() or not session.has_database:
        return
    stored = [record.file for record in stored_imports(session.db) if record.kind == TRANSFERS]
    files: list[Input] = [*stored, *inputs]
    if len({not isinstance(file, pd.DataFrame) and Path(file).name == demo.TRANSFERS for file in files}) > 1:
        raise LoadError(
            f"The demo's invented ledger must not mix with another, as it would in {session.folder}.",
            "Give each a folder of its own with --workspace.",
        )


def _take_back_an_earlier_demo(session: Session, inputs: Sequence[Input]) -> None:
    """Another version invents other transfers under the same ids."""
    file = session.folder / demo.FOLDER / demo.TRANSFERS
    if session.has_database and any(isinstance(one, Path) and one == file for one in inputs):
        stored, digest = stored_imports(session.db), hashlib.sha256(file.read_bytes()).hexdigest()
        if any(record.kind == TRANSFERS and record.sha256 != digest for record in stored):
            for record in reversed(stored):
                take_back(session.db, session.folder, record.id, session.notices)
