"""CSV and TSV, with any usual separator. Python's `csv` is the parser."""

import csv
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from moneytrail.loaders.errors import LONGEST_FIELD, LONGEST_LINE, LoadError, past_limit
from moneytrail.loaders.formats.text import lines_of, too_long
from moneytrail.loaders.sources.files import CHUNK, File
from moneytrail.loaders.sources.table import HEAD_ROWS, Batch, Header, Record, Table, find_header

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}


def read(file: File, expected: Collection[str]) -> Table:
    separator, header = _dialect(file, expected)
    table = Table(
        file.name,
        file.sha256,
        f"text separated by {SEPARATORS[separator]}",
        header.columns,
        lambda: islice(_records(file, separator), header.skip, None),
        has_header=header.found,
        title=header.title,
    )
    if not _has_quotes(file):
        table.batches = lambda places: _split(file, separator, header, places)
    return table


def _has_quotes(file: File) -> bool:
    with file.path.open("rb") as stream:
        return any(b'"' in chunk for chunk in iter(lambda: stream.read(CHUNK), b""))


def _split(file: File, separator: str, header: Header, places: Collection[int]) -> Iterator[Batch]:
    """Text without a quotation mark needs no parsing: a line is a row. Arrow cuts it several times as fast."""
    width, skip = len(header.columns), header.skip
    with file.path.open(encoding="utf-8-sig") as text:
        while chunk := text.read(16 * CHUNK) + text.readline(LONGEST_LINE):
            lines = pc.split_pattern(pa.array([chunk]), "\n").values
            lengths = pc.utf8_length(lines).to_numpy()
            if lengths.max() >= LONGEST_LINE:
                raise too_long(file)
            rows = pc.split_pattern(lines.filter(lengths > 0)[skip:], separator)
            skip = max(skip - int((lengths > 0).sum()), 0)
            starts, counts = rows.offsets.to_numpy()[:-1], rows.value_lengths().to_numpy()
            ragged = counts > width
            if ragged.any():
                ragged[ragged] = [any(map(str.strip, cells[width:])) for cells in rows.filter(ragged).to_pylist()]
            cells = {place: rows.values.take(pa.array(starts + place, mask=counts <= place)) for place in places}
            yield Batch(cells, pa.array(ragged))


def _dialect(file: File, expected: Collection[str]) -> tuple[str, Header]:
    """The separator under which the header has the most familiar names, or else the rows have the most cells."""
    readings = []
    for separator in SEPARATORS:
        head: list[list[str]] = []
        with suppress(_QuoteError):  # with the wrong separator, quotes stand in odd places
            head.extend(cells for _, cells in islice(_records(file, separator), HEAD_ROWS))
        if head:
            readings.append((separator, head, find_header(file.name, head, expected)))
    if not readings:
        find_header(file.name, [cells for _, cells in _records(file, ",")])  # fails, and says why
    separator, _, header = max(readings, key=lambda one: (one[2].known, median(map(len, one[1])), len(one[1])))
    return separator if len(header.columns) > 1 else ",", header


class _QuoteError(LoadError):
    pass


def _records(file: File, separator: str) -> Iterator[Record]:
    reader = csv.reader(lines_of(file), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error) and reader.line_num == line:
            raise past_limit(file.name, f"a field on line {line} is longer than {LONGEST_FIELD:,} characters") from None
        raise _QuoteError(
            f'{file.name}, line {line}: a quotation mark (") is not closed, or text follows it, so the rows after it '
            "cannot be told apart. Mend that line."
        ) from None
