"""CSV and TSV, with any usual separator. Python's `csv` is the parser."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from moneytrail.loaders.errors import LONGEST_FIELD, LONGEST_LINE, Choice, UnclearError, past_limit, quoted
from moneytrail.loaders.sources.files import CHUNK, File, lines_of
from moneytrail.loaders.sources.table import HEAD_ROWS, Batch, Header, Record, Table, batches_of, find_header

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_DATE = re.compile(r"\d[-/. ]\w+[-/. ]\d|\d{8}")
_AS_TEXT = Choice("quotation marks are ordinary text in this file", quotes="text")


def read(file: File, expected: Collection[str], quotes: str | None) -> Table:
    separator, header = _dialect(file, expected, quotes)
    table = Table(
        file.name,
        file.sha256,
        f"text separated by {SEPARATORS[separator]}",
        header.columns,
        lambda: islice(_records(file, separator, quotes), header.skip, None),
        has_header=header.found,
        title=header.title,
    )
    if table.head and _is_regular(file, separator, quotes != "text"):
        first = next(table.records())[0]
        table.batches = lambda places: _cut(file, first, separator, quotes != "text", len(header.columns), places)
    return table


def _chunks(file: File, size: int, skip: int = 0) -> Iterator[bytes]:
    """Whole lines after the first `skip`, unless one is too long."""
    start = len(BOM_UTF8) * file.head().startswith(BOM_UTF8) + len("".join(islice(lines_of(file), skip)).encode())
    with file.path.open("rb") as stream:
        stream.seek(start)
        yield from iter(lambda: stream.read(size) + stream.readline(LONGEST_LINE - CHUNK), b"")


def _is_regular(file: File, separator: str, has_quoting: bool) -> bool:
    """Whether each line is a row, and every quotation mark encloses a cell or is doubled within one."""
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{separator}]*)'
    rows = rf"\A{cell}(?:[\r\n{separator}]{cell})*\z"
    return all(
        len(chunk) < LONGEST_LINE
        and (not has_quoting or b'"' not in chunk or pc.match_substring_regex(pa.scalar(chunk), rows).as_py())
        for chunk in _chunks(file, CHUNK)
    )


def _cut(
    file: File, first: int, separator: str, has_quoting: bool, width: int, places: Collection[int]
) -> Iterator[Batch]:
    """A regular file, from its line `first`, leaves nothing to decide. Arrow cuts it ten times as fast."""
    names = list(map(str, range(width)))
    options = (
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=32 * CHUNK),
        arrow_csv.ParseOptions(delimiter=separator, quote_char=has_quoting and '"'),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), include_columns=[*map(str, places)], check_utf8=False
        ),
    )
    for chunk in _chunks(file, 16 * CHUNK, first - 1):
        try:
            rows = arrow_csv.read_csv(pa.BufferReader(chunk), *options)
            cells = {place: rows[str(place)].combine_chunks() for place in places}
            yield Batch(cells, pa.repeat(False, len(rows)))
        except pa.ArrowInvalid:  # some row is longer or shorter than the header
            text = io.StringIO(chunk.decode(), newline="")
            yield from batches_of(filter(None, _parser(text, separator, has_quoting)), width, places)


def _dialect(file: File, expected: Collection[str], quotes: str | None) -> tuple[str, Header]:
    """The separator under which the header has the most familiar names, or else the rows have the most cells."""
    readings = []
    for separator in SEPARATORS:
        head: list[list[str]] = []
        with suppress(UnclearError):  # with the wrong separator, quotes stand in odd places
            head.extend(cells for _, cells in islice(_records(file, separator, quotes), HEAD_ROWS))
        if head:
            readings.append((separator, head, find_header(file.name, head, expected)))
    if not readings:
        find_header(file.name, [cells for _, cells in _records(file, ",", quotes)])  # fails, and says why
    separator, _, header = max(readings, key=lambda one: (one[2].known, median(map(len, one[1])), len(one[1])))
    return separator if len(header.columns) > 1 else ",", header


def _records(file: File, separator: str, quotes: str | None) -> Iterator[Record]:
    """Every line ends up in a record or is blank, and none that looks like a row is taken into another's cell."""
    unread: Iterator[str] = lines_of(file)
    taken: list[str] = []  # the lines of the record that is being parsed
    again: list[str] = []  # lines to parse once more, last first

    def lines() -> Iterator[str]:
        while line := again.pop() if again else next(unread, ""):
            taken.append(line)
            yield line

    number, widths = 1, set()
    while True:
        try:
            for cells in _parser(lines(), separator, quotes != "text"):
                if len(taken) > 1 and not quotes:
                    _refuse_swallowed_rows(file, number, taken, separator, len(cells))
                if cells:
                    widths.add(len(cells))
                    yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            if len(taken[0]) > LONGEST_FIELD:
                raise past_limit(
                    file.name, f"a field on line {number} is longer than {LONGEST_FIELD:,} characters"
                ) from None
            repaired = _with_inner_quotes(taken[0], separator, max(widths, default=0))
            if repaired is None:
                raise UnclearError(
                    f'{file.name}, line {number}: a quotation mark (") is not closed, or text follows it, so its '
                    "cells cannot be told apart. Correct that line.",
                    _AS_TEXT,
                ) from None
        yield number, repaired
        number += 1
        again += reversed(taken[1:])
        taken.clear()


def _parser(lines: Iterable[str], separator: str, has_quoting: bool = True) -> Iterator[list[str]]:
    quote = '"' if has_quoting else None
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)


def _with_inner_quotes(line: str, separator: str, width: int) -> list[str] | None:
    """Some banks do not double the marks within a cell. A reading of such a line counts if it fills the header."""
    line, edge = line.strip("\r\n "), re.escape(separator)
    readings = (
        # Only marks beside a separator enclose a cell; or only those between two quoted cells; or none.
        _parser([re.sub(rf'(?<=[^{edge}])"(?! *({edge}|$))', '""', line)], separator),
        _parser([re.sub(rf'(?<=.)(?<!"{edge})"(?!{edge}"|$)', '""', line)], separator),
        _parser([re.sub(rf'(?<=[^{edge}])"(?!{edge}\S|{edge}?$)', '""', line)], separator),
        _parser([line] if line.count('"') % 2 == 0 else [], separator, has_quoting=False),
    )
    for reading in readings:
        with suppress(csv.Error):
            if len(cells := next(reading, [])) == width:
                return cells
    return None


def _refuse_swallowed_rows(file: File, number: int, lines: list[str], separator: str, width: int) -> None:
    """Two stray marks make one cell of the rows between them. But a payer may also write a row into a reference."""
    rows = [line for line in lines if line.count(separator) >= width - 1 > 1 and _DATE.search(line)]
    if len(rows) > 1:
        raise UnclearError(
            f"{file.name}, lines {number} to {number + len(lines) - 1}: quotation marks make one row of these lines, "
            f"though {len(rows):,} look like rows of their own, such as {quoted(rows[1].strip())}.",
            _AS_TEXT,
            Choice("they are one cell", quotes="csv"),
        )
