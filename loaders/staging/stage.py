"""The scratch DuckDB in which files are checked and prepared. It spills to disk, so a file may be of any size."""

import glob
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from moneytrail.loaders.errors import LoadError

MEMORY = "2500MB"


class Stage:
    def __init__(self, folder: Path) -> None:
        import duckdb

        self.folder = folder
        settings: dict[str, Any] = {
            "memory_limit": MEMORY,
            "temp_directory": str(folder / "spill"),
            "autoinstall_known_extensions": False,
        }
        self._connection = duckdb.connect(config=settings)
        self._connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")

    def close(self) -> None:
        self._connection.close()

    def run(self, sql: str) -> None:
        self._connection.execute(sql)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def values(self, sql: str) -> list[Any]:
        return [row[0] for row in self.rows(sql)]

    def value(self, sql: str) -> Any:
        return next(iter(self.values(sql)), None)

    def frame(self, sql: str) -> pd.DataFrame:
        return self._connection.execute(sql).df()

    def batches(self, sql: str, size: int) -> Iterator[dict[str, list[Any]]]:
        """The result, a list for each column, `size` rows at a time. Other statements may run in between."""
        with self._connection.cursor() as cursor:
            for batch in cursor.sql(sql).to_arrow_reader(size):
                if len(batch):
                    yield batch.to_pydict()

    def offer(self, name: str, data: Any) -> str:
        """Let statements read Arrow data under `name`."""
        self._connection.register(name, data)
        return name

    def create(self, table: str, columns: str) -> None:
        self.run(f"CREATE OR REPLACE TABLE {table} ({columns})")

    def insert(self, table: str, columns: Mapping[str, Any]) -> None:
        """Add rows, given as a list for each column."""
        self.run(f"INSERT INTO {table} BY NAME FROM {self.offer('offered', pa.table(dict(columns)))}")


@contextmanager
def staging(folder: Path) -> Iterator[Stage]:
    import duckdb

    stage = Stage(folder)
    try:
        yield stage
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise LoadError(f"The files cannot be prepared in {folder}. See that its disk has room. ({error})") from None
    finally:
        stage.close()


def literal(text: str | None) -> str:
    """Text as an SQL constant. Columns never need quoting: no name from a file is ever used as one."""
    return "NULL::VARCHAR" if text is None else "'" + text.replace("'", "''").replace("\0", "") + "'"


def file_literal(path: Path) -> str:
    """A path that DuckDB will not take for a pattern or an address."""
    return literal(glob.escape(str(path.absolute())))


def lookup(expression: str, answers: Mapping[str, str]) -> str:
    """SQL that gives the answer, itself SQL, for the expression's text; null where there is none."""
    cases = " ".join(f"WHEN {literal(text)} THEN {answer}" for text, answer in answers.items())
    return f"CASE {expression} {cases} END" if answers else "NULL"
