"""Parquet files and DataFrames. Their typed values become text, so that every table is read by the same rules."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from moneytrail.loaders.errors import UNPACKED_ALLOWANCE, UNPACKED_RATIO, LoadError, past_limit
from moneytrail.loaders.sources.files import File
from moneytrail.loaders.sources.table import Batch, Record, Table, number_text, unique_names

BATCH = 122_880


def read_parquet(file: File) -> Table:
    def batches() -> Iterator[pa.RecordBatch]:
        with _naming_damage(file):
            yield from pq.ParquetFile(file.path).iter_batches(BATCH)

    with _naming_damage(file):
        parquet = pq.ParquetFile(file.path)
    unpacked = sum(parquet.metadata.row_group(group).total_byte_size for group in range(parquet.num_row_groups))
    if unpacked > max(UNPACKED_ALLOWANCE, UNPACKED_RATIO * file.path.stat().st_size):
        raise past_limit(file.name, f"its decompressed size is {unpacked / 2**20:,.0f} MB")
    return _table(file.name, file.sha256, "Parquet", parquet.schema_arrow, batches)


def read_frame(frame: pd.DataFrame) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    # A column of Python objects may mix types, which Arrow refuses.
    columns = [
        column.map(_object_text, na_action="ignore").astype("string") if column.dtype == object else column
        for _, column in frame.items()
    ]
    arrow = pa.table(list(map(_arrow, columns)), [str(name) for name in frame.columns])
    digest = hashlib.sha256(repr(arrow.schema.names).encode())
    for column in columns:
        digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return _table("the DataFrame", digest.hexdigest(), "DataFrame", arrow.schema, lambda: arrow.to_batches(BATCH))


def _arrow(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.DatetimeTZDtype):  # Arrow would reach its values in a way that pandas deprecates
        return pa.array(column.dt.tz_convert(None)).cast(pa.timestamp(column.dtype.unit, "UTC"))
    return pa.array(column, from_pandas=True)


def _object_text(value: object) -> str:
    return number_text(str(value)) if isinstance(value, float | Decimal) else str(value)


@contextmanager
def _naming_damage(file: File) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise LoadError(f"{file.name} is a damaged or incomplete Parquet file ({error}). Export it again.") from None


def _table(
    name: str, sha256: str, kind: str, schema: pa.Schema, batches: Callable[[], Iterable[pa.RecordBatch]]
) -> Table:
    columns = unique_names(_flat(schema.empty_table()).column_names)
    text_schema = pa.schema([(f"c{number}", pa.string()) for number in range(len(columns))])

    def texts() -> Iterator[pa.RecordBatch]:
        for batch in batches():
            flat = _flat(pa.Table.from_batches([batch]))
            yield from pa.table([_text(column) for column in flat.columns], schema=text_schema).to_batches()

    def records() -> Iterator[Record]:
        slices = (batch.slice(start, 1024) for batch in texts() for start in range(0, len(batch), 1024))
        rows = (row for batch in slices for row in zip(*(c.fill_null("").to_pylist() for c in batch), strict=True))
        return enumerate(map(list, rows), 1)

    def cells(places: Collection[int]) -> Iterator[Batch]:
        return (Batch({place: batch[place] for place in places}, pa.repeat(False, len(batch))) for batch in texts())

    return Table(name, sha256, kind, columns, records, cells)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return pa.chunked_array([[None if v is None else str(v) for v in column.to_pylist()]], pa.string())
    if pa.types.is_binary(column.type) or pa.types.is_fixed_size_binary(column.type):
        return pa.chunked_array([[v and v.decode(errors="backslashreplace") for v in column.to_pylist()]], pa.string())
    text = column.cast(pa.string())
    if pa.types.is_floating(column.type):
        # pandas turns whole-number ids into floats when one is missing, and Arrow would write those with an exponent.
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        text = pc.if_else(whole, pc.if_else(whole, column, 0).cast(pa.int64()).cast(pa.string()), text)
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        # As in `number_text`: 1.234 could be a thousand, and 1.2340 cannot.
        text = pc.replace_substring_regex(text, r"\.\d{3}$", r"\00")
    return text
