"""The scratch DuckDB in which files are checked and prepared. It spills to disk, so a file may be of any size."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.staging.tables import TABLES
from moneytrail.runtime.memory import machine_memory_gb

MEMORY_SHARE = 0.2  # of the machine; what needs more spills to disk


class Stage:
    """Values reach SQL only as parameters: `$name` with a keyword, or through `bind` where SQL is built in parts."""

    def __init__(self, folder: Path) -> None:
        import duckdb

        self.folder = folder
        settings: dict[str, Any] = {
            "memory_limit": f"{max(MEMORY_SHARE * machine_memory_gb(), 2.5):.1f}GB",
            "temp_directory": str(folder / "spill"),
            "autoinstall_known_extensions": False,
        }
        self._connection = duckdb.connect(config=settings)
        self._connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
        self._bound: list[Any] = []

    def close(self) -> None:
        self._connection.close()

    def bind(self, value: Any) -> str:
        """A parameter that stands for `value` in any later query."""
        self._bound.append(value)
        return "NULL::VARCHAR" if value is None else f"$v{len(self._bound) - 1}"

    def lookup(self, expression: str, answers: Mapping[str, Any]) -> str:
        """SQL for the answer to the expression's text; null where there is none."""
        cases = " ".join(f"WHEN {self.bind(text)} THEN {self.bind(answer)}" for text, answer in answers.items())
        return f"CASE {expression} {cases} END" if answers else "NULL"

    def run(self, sql: str, **values: Any) -> None:
        self._connection.execute(sql, self._parameters(sql, values))

    def rows(self, sql: str, **values: Any) -> list[tuple[Any, ...]]:
        return list(self._connection.execute(sql, self._parameters(sql, values)).fetchall())

    def values(self, sql: str, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, **values)]

    def value(self, sql: str, **values: Any) -> Any:
        return next(iter(self.values(sql, **values)), None)

    def frame(self, sql: str, **values: Any) -> pd.DataFrame:
        frame: pd.DataFrame = self._connection.execute(sql, self._parameters(sql, values)).df()
        return frame

    def batches(self, sql: str, size: int, **values: Any) -> Iterator[dict[str, list[Any]]]:
        """The result, a list for each column, `size` rows at a time. Other queries may run in between."""
        with self._connection.cursor() as cursor:
            for batch in cursor.sql(sql, params=self._parameters(sql, values)).to_arrow_reader(size):
                if len(batch):
                    yield batch.to_pydict()

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        """The rows of a result that may be too large to hold."""
        return (row for batch in self.batches(sql, 100_000) for row in zip(*batch.values(), strict=True))

    def offer(self, data: Any) -> str:
        """Let the next queries read Arrow data, under the name that this gives."""
        self._connection.register("offered", data)
        return "offered"

    def offer_rows(self, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
        return self.offer(pa.table(dict(zip(names, zip(*rows, strict=True), strict=True))))

    def create(self, table: str, columns: str | None = None) -> None:
        """Make an empty table: one of `TABLES`, or a step's own with these columns."""
        self.run(f"CREATE OR REPLACE TABLE {table} ({columns or TABLES[table]})")

    def fill(self, table: str, query: str, **values: Any) -> None:
        """Make one of `TABLES` from a query."""
        self.create(table)
        self.run(f"INSERT INTO {table} BY NAME ({query})", **values)

    def insert(self, table: str, columns: Mapping[str, Any]) -> None:
        """Add rows, given as a list for each column."""
        self.run(f"INSERT INTO {table} BY NAME FROM {self.offer(pa.table(dict(columns)))}")

    def _parameters(self, sql: str, values: dict[str, Any]) -> dict[str, Any] | None:
        bound = {f"v{number}": self._bound[int(number)] for number in re.findall(r"\$v(\d+)", sql)}
        return bound | values or None


def query(name: str) -> str:
    """One of the longer queries, from sql/."""
    return (files("moneytrail.loaders.staging") / "sql" / f"{name}.sql").read_text("utf-8")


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
