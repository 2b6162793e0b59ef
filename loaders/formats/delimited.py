"""CSV and TSV, with any usual separator.

Arrow is the parser. It is lenient and knows no line numbers, so lines are first gathered into well-formed rows, and it
must then give one row for each. That accounts for every line apart from the parser.
"""

import io
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from statistics import median
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from moneytrail.loaders.errors import LONGEST_FIELD, MOST_COLUMNS, Choice, UnclearError, past_limit, quoted, too_long
from moneytrail.loaders.sources.files import CHUNK, File, chunks_of
from moneytrail.loaders.sources.table import HEAD_ROWS, Batch, Record, Table, batches_of, find_header

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_DATE = re.compile(r"\d[-/. ]\w+[-/. ]\d|\d{8}")
_OPENED = '"(?:[^"]++|"")*+'
_ONE_CELL = re.compile(rf'({_OPENED})";*[\r\n]*')
_AS_TEXT = Choice("quotation marks are ordinary text in this file", quotes="text")


class _Row(NamedTuple):
    first: int  # line
    last: int
    text: str
    width: int


def read(file: File, expected: Collection[str], quotes: str | None) -> Table:
    """The separator is that under which the header has the most familiar names, or else the rows have most cells."""
    readings = []
    for separator in SEPARATORS:
        reader, rows = _Reader(file, separator, quotes), list[_Row]()
        with suppress(UnclearError):  # with the wrong separator, quotes stand in odd places
            rows.extend(islice(reader.rows(), HEAD_ROWS))
        if rows:
            readings.append((find_header(file.name, reader.cells(rows), expected), rows, separator))
    if not readings:
        find_header(file.name, [cells for _, cells in _Reader(file, ",", quotes).records()])  # fails, and says why
    header, rows, separator = max(
        readings, key=lambda one: (one[0].known, median(row.width for row in one[1]), sum(row.width for row in one[1]))
    )
    separator = separator if len(header.columns) > 1 else ","
    start = rows[header.skip - 1].last if header.skip else 0

    def body() -> _Reader:
        return _Reader(file, separator, quotes, start, len(header.columns))

    kind = f"text separated by {SEPARATORS[separator]}"
    table = Table(file.name, file.sha256, kind, header.columns, lambda: body().records())
    table.batches, table.has_header, table.title = lambda places: body().batches(places), header.found, header.title
    return table


class _Reader:
    """One pass over a file, after its first `skip` lines. Without the header's `width`, the widest row counts."""

    def __init__(self, file: File, separator: str, quotes: str | None, skip: int = 0, width: int = 0) -> None:
        self._file, self._separator, self._quotes, self._width = file, separator, quotes, width
        self._chunks, self._line, self._widest = chunks_of(file, skip), skip, 0
        edge = re.escape(separator)
        cell = rf'(?: *+{_OPENED}" *+|(?! *")[^\r\n{edge}]*+)'
        self._is_closed = re.compile(rf"{cell}(?:{edge}{cell})*+[\r\n]*").fullmatch
        self._is_open = re.compile(rf"(?:{cell}{edge})*+ *{_OPENED}").fullmatch
        self._enclosed = re.compile(rf'(?<![^{edge}]) *+({_OPENED}")')

    def rows(self) -> Iterator[_Row]:
        return (row for chunk in self._chunks for row in self._gather(chunk))

    def records(self) -> Iterator[Record]:
        rows = self.rows()
        while some := list(islice(rows, 1000)):
            yield from zip((row.first for row in some), self.cells(some), strict=True)

    def batches(self, places: Collection[int]) -> Iterator[Batch]:
        for chunk in self._chunks:
            count = chunk.count("\n") + (not chunk.endswith("\n"))
            if self._has_a_row_a_line(chunk) and (batch := self._batch(chunk, count, places)):
                self._line += count
                yield batch
            elif rows := list(self._gather(chunk)):
                batch = self._batch("".join(row.text for row in rows), len(rows), places)
                yield from [batch] if batch else batches_of(iter(self.cells(rows)), self._width, places)

    def cells(self, rows: Sequence[_Row]) -> list[list[str]]:
        """Arrow takes rows of one width at a time."""
        texts = defaultdict(list)
        for row in rows:
            texts[row.width].append(row.text)
        if max(texts) > MOST_COLUMNS:
            raise past_limit(self._file.name, f"it has more than {MOST_COLUMNS:,} columns")
        tables = {width: self._parse("".join(own), width, range(width)) for width, own in texts.items()}
        parsed = {width: zip(*table.to_pydict().values(), strict=True) for width, table in tables.items()}
        return [list(next(parsed[row.width])) for row in rows]

    def _batch(self, text: str, count: int, places: Collection[int]) -> Batch | None:
        """None unless the text has so many rows, each as wide as the header."""
        with suppress(pa.ArrowInvalid):
            if len(table := self._parse(text, self._width, places)) == count:
                return Batch({place: table[str(place)].combine_chunks() for place in places}, pa.repeat(False, count))
        return None

    def _parse(self, text: str, width: int, places: Collection[int]) -> pa.Table:
        names, data = list(map(str, range(width))), f"\n{text}".encode()  # Arrow would take U+FEFF for a file's start
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + CHUNK),
            pyarrow.csv.ParseOptions(delimiter=self._separator, quote_char=self._quotes != "text" and '"'),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), include_columns=[*map(str, places)], check_utf8=False
            ),
        )

    def _has_a_row_a_line(self, chunk: str) -> bool:
        """Whether every quotation mark encloses a cell or is doubled within one. Most files need no more care."""
        cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{self._separator}]*)'
        rows = rf"\A{cell}(?:[\r\n{self._separator}]{cell})*\z"
        return self._quotes == "text" or '"' not in chunk or pc.match_substring_regex(chunk, rows).as_py()

    def _gather(self, chunk: str) -> Iterator[_Row]:
        """Every line ends up in a row or is blank."""
        lines = deque(io.StringIO(chunk, newline=""))
        while lines:
            first = self._line = self._line + 1
            text = lines.popleft()
            if '"' in text and self._quotes != "text":
                text = self._unwrapped(text)
                text = text if self._is_closed(text) else self._continued(text, lines) or self._mended(text)
                text = self._enclosed.sub(r"\1", text) if ' "' in text else text
            if text[0] not in "\r\n":
                self._widest = max(self._widest, width := self._width_of(text))
                yield _Row(first, self._line, text, width)

    def _unwrapped(self, text: str) -> str:
        """A spreadsheet that expects another separator takes a line for one cell, and saves it so."""
        whole = _ONE_CELL.fullmatch(text)
        inner = whole[1][1:].replace('""', '"') + "\n" if whole else ""
        fits = inner and self._is_closed(inner) and self._width_of(inner) >= max(self._width, 4)
        return inner if fits else text

    def _width_of(self, text: str) -> int:
        has_quoting = '"' in text and self._quotes != "text"
        return (self._enclosed.sub("", text) if has_quoting else text).count(self._separator) + 1

    def _continued(self, line: str, lines: deque[str]) -> str | None:
        """The row whose quoted cell runs on into the next `lines`, which are then taken."""
        taken, rest, size = [line], line, len(line)
        while self._is_open(rest) and size <= LONGEST_FIELD:
            lines.extend(io.StringIO("" if lines else next(self._chunks, ""), newline=""))
            if not lines:
                break
            taken.append(lines.popleft())
            rest, size = f'"{taken[-1]}', size + len(taken[-1])
        if not self._is_closed(rest):
            lines.extendleft(reversed(taken[1:]))
            return None
        # Two stray marks make one cell of the rows between them. But a payer may also write a row into a reference.
        width = self._width_of("".join(taken))
        alike = [one for one in taken if one.count(self._separator) >= width - 1 > 1 and _DATE.search(one)]
        if len(alike) > 1 and not self._quotes:
            raise UnclearError(
                f"{self._file.name}, lines {self._line} to {self._line + len(taken) - 1}: quotation marks make one row "
                f"of these lines, though {len(alike):,} look like rows of their own, such as "
                f"{quoted(alike[1].strip())}.",
                _AS_TEXT,
                Choice("they are one cell", quotes="csv"),
            )
        self._line += len(taken) - 1
        return "".join(taken)

    def _mended(self, line: str) -> str:
        """Some banks do not double the marks within a cell. A reading of such a line counts if it fills the header."""
        if len(line) > LONGEST_FIELD:
            raise too_long(f"{self._file.name}, line {self._line}")
        line, edge = line.strip("\r\n "), re.escape(self._separator)
        # Only marks beside a separator enclose a cell; or only those between two quoted cells; or none.
        inner = (
            rf'(?<=[^{edge}])"(?! *({edge}|$))',
            rf'(?<=.)(?<!"{edge})"(?!{edge}"|$)',
            rf'(?<=[^{edge}])"(?!{edge}\S|{edge}?$)',
        )
        readings = [re.sub(marks, '""', line) for marks in inner]
        readings += [] if line.count('"') % 2 else [re.sub(f"[^{edge}]+", r'"\g<0>"', line.replace('"', '""'))]
        for reading in readings:
            if self._is_closed(reading) and self._width_of(reading) == (self._width or self._widest):
                return f"{reading}\n"
        raise UnclearError(
            f'{self._file.name}, line {self._line}: a quotation mark (") is not closed, or text follows it, so its '
            "cells cannot be told apart. Correct that line.",
            _AS_TEXT,
        )
