"""The queue as a small table, so that filtering, sorting, counting and searching read no alert."""

import threading
import time
from typing import Any

import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger.spelling import folded

STANDING = ["status", "reopened", "assignee", "due", "waiting", "proposed"]  # what people's steps change
COLUMNS = ["id", "score", "amount", "typology", "listed", "change", "end", "first_raised", *STANDING]
LONGEST_COMMIT = 10  # seconds


class Index:
    """It is good until the next run, and threads may share it."""

    def __init__(self, db: Database) -> None:
        [found] = db.read("alerts/index")
        self._table, self._edits = _table(found["rows"], COLUMNS), found["edits"]
        self._edited: list[list[Any]] = []
        self._noticed, self._is_whole = time.monotonic(), False  # of the last edit
        self._texts: dict[str, tuple[str, str]] = {}  # as written, and folded
        self._updating, self._reading_texts = threading.Lock(), threading.Lock()

    def table(self, db: Database) -> pd.DataFrame:
        """By id, in rank order, with the standings of now."""
        with self._updating:
            # Neo4j shows a commit piece by piece, so the last edit is read again until it must have been whole.
            began = time.monotonic()
            [found] = db.read("alerts/edited", since=self._edits + self._is_whole)
            if found["edits"] != self._edits:
                self._noticed = time.monotonic()
            self._is_whole = began > self._noticed + LONGEST_COMMIT
            if found["rows"] and found["rows"] != self._edited:
                edited, table = _table(found["rows"], ["id", *STANDING]), self._table.copy()
                ids = edited.index.intersection(table.index)
                for name in STANDING if len(ids) else ():
                    table.loc[ids, name] = edited[name][ids]
                self._table = table
            self._edits, self._edited = found["edits"], found["rows"]
            return self._table

    def search(self, db: Database, phrase: str) -> list[str]:
        """The ids of the alerts that have its words in a row, in any spelling and however they are parted."""
        with self._reading_texts:
            if not self._texts:
                [found] = db.read("alerts/texts")
                self._texts = {id: (text, folded(text)) for id, text in zip(found["ids"], found["texts"], strict=True)}
        wanted = _wanted(phrase)
        return [id for id, (_, plain) in self._texts.items() if wanted in plain] if wanted else []

    def match(self, id: str, phrase: str) -> str | None:
        """The name, id or reason by which `search` found an alert."""
        lines = zip(*(text.split("\n") for text in self._texts.get(id, ("", ""))), strict=True)
        wanted = _wanted(phrase)
        return min((line for line, plain in lines if wanted and wanted in plain), key=len, default=None)


def _wanted(phrase: str) -> str:
    return folded(" ".join(phrase.split()))


def _table(rows: list[list[Any]], columns: list[str]) -> pd.DataFrame:
    flags = dict.fromkeys(("reopened", "waiting", "proposed"), bool)
    return pd.DataFrame(rows, columns=columns).astype({"due": "str", **flags}).set_index("id")
