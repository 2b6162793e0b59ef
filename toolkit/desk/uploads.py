"""Files that were dropped on the desk, and how their owner says they are to be read."""

import hashlib
import re
import secrets
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, Self

import pandas as pd
from werkzeug.datastructures import FileStorage

from moneytrail.errors import InputError, NotFoundError
from moneytrail.loaders.errors import Choice, UnclearError
from moneytrail.runtime.text import counted
from moneytrail.workspace import Workspace

FOLDER = ".uploads"  # hidden, and so in no dump
KINDS = TRANSFERS, ACCOUNTS, RATES, WATCHLIST = "transfers", "accounts", "rates", "watchlist"
KEPT = 24 * 3600  # seconds, for files that were never loaded
_COUNTS = ("written", "already_there", "rejected")


@dataclass(frozen=True)
class Upload:
    folder: Path

    @classmethod
    def receive(cls, workspace: Path, files: Mapping[str, Sequence[FileStorage]]) -> Self:
        """`files` are by kind."""
        if not any(files.values()):
            raise InputError("Choose a file first.")
        for old in (workspace / FOLDER).glob("*"):
            if time.time() - old.stat().st_mtime > KEPT:
                shutil.rmtree(old, ignore_errors=True)
        upload = cls(workspace / FOLDER / secrets.token_hex(8))
        upload.folder.mkdir(mode=0o700, parents=True)
        for kind, given in files.items():
            for number, file in enumerate(given):  # two may have one name
                (place := upload.folder / kind / f"{number:04}").mkdir(parents=True)
                file.save(place / _plain_name(file.filename or ""))
        return upload

    @classmethod
    def named(cls, workspace: Path, id: str) -> Self:
        if not re.fullmatch("[0-9a-f]{16}", id) or not (workspace / FOLDER / id).is_dir():
            raise NotFoundError("These files have been loaded, or were removed after a day. Drop them again.")
        return cls(workspace / FOLDER / id)

    def files(self, kind: str = "*") -> list[Path]:
        return sorted(self.folder.glob(f"{kind}/*/*"))

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@dataclass
class Reading:
    """Called with a workspace, it loads the files and runs."""

    upload: Upload
    options: dict[str, Any]  # of `Workspace.load`
    answers: Sequence[str]  # the keys of the choices that were made
    question: UnclearError | None = field(default=None, init=False)  # the first that has no answer

    def preview(self, workspace: Workspace) -> pd.DataFrame:
        return workspace.load(self.upload.files(TRANSFERS), dry_run=True, **self._keywords())

    def __call__(self, workspace: Workspace) -> None:
        def tell(loaded: pd.DataFrame) -> None:
            for row in loaded.to_dict("records"):
                counts = (f"{row[name]:,.0f} {name.replace('_', ' ')}" for name in _COUNTS if pd.notna(row[name]))
                said = f"{Path(row['file']).name}: {', '.join([counted(row['rows'], 'row'), *counts])}."
                for line in (said, *row["notes"]):
                    workspace.session.notices.note(line)

        tell(workspace.load(self.upload.files(TRANSFERS), **self._keywords()))
        self.upload.remove()
        workspace.run()

    def _keywords(self) -> dict[str, Any]:
        others = {kind: next(iter(self.upload.files(kind)), None) for kind in (ACCOUNTS, RATES)}
        return self.options | others | {WATCHLIST: self.upload.files(WATCHLIST) or None, "ask": self._answer}

    def _answer(self, question: UnclearError) -> Choice | None:
        chosen = next((one for one in question.choices if key_of(question, one) in self.answers), None)
        if chosen is None:
            self.question = self.question or question
        return chosen


def by_name(workspace: Path, message: str) -> str:
    """With dropped files called as their owner calls them."""
    return re.sub(re.escape(str(workspace / FOLDER)) + r"[/\\]\w+[/\\][a-z]+[/\\]\d+[/\\]", "", message)


def key_of(question: UnclearError, choice: Choice) -> str:
    return hashlib.sha256(repr((question.header, choice.flags)).encode()).hexdigest()[:12]


def _plain_name(given: str) -> str:
    """Its suffix tells its format, and the rest is how people know it."""
    return re.sub(r"[^\w .()+-]", "_", PureWindowsPath(given).name)[-60:].strip(". ") or "file"
