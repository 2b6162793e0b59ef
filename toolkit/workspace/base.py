"""What all verbs share: the session, and the forms of arguments and tables."""

import getpass
import os
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from moneytrail.cases import decisions, history
from moneytrail.database import Database
from moneytrail.database.server.home import USER
from moneytrail.database.server.local import LocalServer
from moneytrail.errors import Advised
from moneytrail.model.entries import Actor, Entry
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.session import Session
from moneytrail.settings import Settings

Ids = str | Sequence[str]
File = str | os.PathLike[str]
Result = TypeVar("Result")
DEFAULT_FOLDER = "moneytrail-workspace"


class Base:
    def __init__(
        self,
        folder: File | None = None,
        *,
        uri: str | None = None,
        actor: Actor | str | None = None,
        notices: Notices = SILENT,
        **settings: Any,
    ) -> None:
        """Open the workspace in `folder`; by default MONEYTRAIL_WORKSPACE, or ./moneytrail-workspace.

        `uri` and any other setting given here are remembered. Nothing is made or started until a verb needs it.
        `actor` is who acts: by default MONEYTRAIL_ANALYST or the system's user. `notices` gets remarks and progress.
        """
        path = Path(folder or os.environ.get("MONEYTRAIL_WORKSPACE") or DEFAULT_FOLDER).expanduser().resolve()
        memory_gb = settings.get("memory_gb")
        self.session = Session(path, actor or _system_user(), notices, _browser_files, _upgrade, memory_gb)
        self.session.remember(uri=uri, **settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        return self.session.folder

    @property
    def settings(self) -> Settings:
        return self.session.settings

    @property
    def db(self) -> Database:
        return self.session.db

    @property
    def server(self) -> LocalServer | None:
        """The local server, or None where the workspace uses someone's own."""
        return self.session.server

    def remember(self, **settings: Any) -> None:
        """Change settings, for this and every later command. None leaves a setting as it is."""
        self.session.remember(**settings)

    def close(self) -> None:
        """Close the connection. The local server runs on."""
        self.session.close()

    def _results(self, read: Callable[[], Result]) -> Result:
        return decisions.read_results(self.session, read)

    def _first(self, table: pd.DataFrame, limit: int) -> pd.DataFrame:
        if 0 < limit < len(table):
            self.session.notices.note(Advised(f"The first {limit:,} of {len(table):,}.", "--limit 0 lists all."))
        return table.iloc[: limit or None].reset_index(drop=True)

    def _entries(self, entries: Sequence[Entry]) -> pd.DataFrame:
        return history.as_table(entries, self.settings.timezone)


def listed(*given: Ids | None) -> list[str]:
    """Ids, given one by one or as lists."""
    each = (one for part in given if part is not None for one in (part if pd.api.types.is_list_like(part) else [part]))
    return list(dict.fromkeys(map(str, each)))


def table_of(kind: type, records: Sequence[object]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, records), columns=[field.name for field in fields(kind)])


def _system_user() -> str:
    try:
        return " ".join((os.environ.get("MONEYTRAIL_ANALYST", "").strip() or getpass.getuser()).split())
    except (KeyError, OSError):  # a container's user may have no name
        return USER


def _browser_files() -> dict[str, bytes]:
    from moneytrail.browser.assets import served_files  # only a server's start needs Jinja

    return served_files()


def _upgrade(session: Session) -> None:
    from moneytrail.migrations.runner import upgrade

    upgrade(session)
