"""What earlier runs computed, kept with what it was computed from, so that only new inputs cost time."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.runtime.summaries import Summaries

_PREFIX = "memo-"
_USERS = ("moneytrail.customers", "moneytrail.screening")


class Memo:
    """Tables by name. Each stands alone, and any may be lost: results are the same with an empty memo."""

    def __init__(self, tables: Mapping[str, pa.Table] | None = None) -> None:
        self._tables = dict(tables or {})
        self.changed: dict[str, pa.Table] = {}

    @classmethod
    def read(cls, summaries: Summaries) -> Self:
        found = {file.stem.removeprefix(_prefix()): summaries.table(file.name) for file in summaries.named(_prefix())}
        return cls({name: table for name, table in found.items() if table is not None})

    def write(self, summaries: Summaries) -> None:
        names = {name: f"{_prefix()}{name}.arrow" for name in self._tables | self.changed}
        summaries.keep_only(_PREFIX, names.values())
        for name, table in self.changed.items():
            summaries.write_table(names[name], table.combine_chunks())

    def get(self, name: str) -> pa.Table | None:
        return self.changed.get(name, self._tables.get(name))

    def result(self, name: str, basis: str, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """`basis` must change whenever the result would."""
        if (table := self.made_from(name, basis)) is None:
            table = self.keep(name, basis, compute())
        return pd.DataFrame(table.to_pandas())

    def made_from(self, name: str, basis: str) -> pa.Table | None:
        table = self.get(name)
        return table if table is not None and table.schema.metadata[b"basis"] == basis.encode() else None

    def keep(self, name: str, basis: str, frame: pd.DataFrame) -> pa.Table:
        table = pa.Table.from_pandas(frame)
        self.changed[name] = table.replace_schema_metadata(table.schema.metadata | {b"basis": basis})
        return self.changed[name]

    def each(
        self,
        name: str,
        keys: pa.Array,
        compute: Callable[[Ints], pa.Table],
        is_stale: Callable[[pa.Table], Mask] | None = None,
    ) -> pa.Table:
        """A row for each key. `compute` gives the rows for some places among the keys. Other keys are forgotten."""
        encoded = keys.dictionary_encode()
        distinct, code = encoded.dictionary, np.asarray(encoded.indices)
        stored, place = self.get(name), np.full(len(distinct), -1)
        parts = []
        if stored is not None:
            code_of = np.asarray(pc.index_in(stored["key"], distinct).fill_null(-1))
            kept = (code_of >= 0) & ~is_stale(stored) if is_stale else code_of >= 0
            place[code_of[kept]] = np.arange(kept.sum())
            parts.append(stored if kept.all() else stored.filter(kept))
        new = np.flatnonzero(place < 0)
        if len(new) or stored is None:
            example = np.empty(len(distinct), int)
            example[code] = np.arange(len(code))
            place[new] = sum(map(len, parts)) + np.arange(len(new))
            parts.append(compute(example[new]).append_column("key", distinct.take(new)))
        table = pa.concat_tables(parts)
        if stored is None or len(new) or len(table) != len(stored):
            self.changed[name] = table
        return table.drop_columns("key").take(place[code])


def digest_of(frame: pd.DataFrame) -> str:
    """Of a table's values, for `Memo.result`."""
    digest = hashlib.sha256()
    for batch in pa.Table.from_pandas(frame, preserve_index=False).combine_chunks().to_batches():
        digest.update(batch.serialize())
    return digest.hexdigest()


def text_array(texts: "pd.Series[str] | list[str]") -> pa.Array:
    """Texts in one piece, as `Memo.each` takes its keys."""
    array = pa.array(texts, pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


@cache
def _prefix() -> str:
    """What other code computed is of no use."""
    sources = sorted(
        (file.name, file.read_bytes()) for user in _USERS for file in files(user).iterdir() if file.is_file()
    )
    return f"{_PREFIX}{hashlib.sha256(b''.join(text for _, text in sources)).hexdigest()[:12]}-"
