"""CSV and TSV, with any usual separator."""

import csv
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from statistics import median

import numpy as np

from moneytrail.loaders.errors import LONGEST_FIELD, LONGEST_LINE, LoadError, past_limit
from moneytrail.loaders.formats.text import lines_of
from moneytrail.loaders.sources.files import CHUNK, File
from moneytrail.loaders.sources.table import HEAD_ROWS, Header, Record, Table, find_header
from moneytrail.loaders.staging.stage import file_literal, literal

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
WORTH_A_SCAN = 2**20  # bytes


def read(file: File, expected: Collection[str]) -> Table:
    separator, head, header = _dialect(file, expected)
    table = Table(
        file.name,
        file.sha256,
        f"text separated by {SEPARATORS[separator]}",
        header.columns,
        lambda: islice(_records(file, separator), header.skip, None),
        has_header=header.found,
        title=header.title,
    )
    # DuckDB reads a regular file many times as fast. It is strict, so at the first odd row it leaves the file to us.
    if file.path.stat().st_size >= WORTH_A_SCAN and len(head) > header.skip and len(header.columns) > 1:
        columns = {f"c{number}": "VARCHAR" for number in range(len(header.columns))}
        scan = (
            f"read_csv({file_literal(file.path)}, auto_detect = false, header = false, columns = {columns}, "
            f"skip = {head[header.skip][0] - 1}, delim = {literal(separator)}, quote = '\"', escape = '\"', "
            f"strict_mode = true, max_line_size = {LONGEST_FIELD}, compression = 'none', "
            "buffer_size = 8000000, hive_partitioning = false)"
        )
        table.scan, table.is_tidy = lambda _: scan, _is_tidy(file, separator)
    return table


def _is_tidy(file: File, separator: str) -> bool:
    """Looking at the bytes of a machine's export costs far less than tidying each of its cells."""
    edges = np.zeros(256, bool)
    edges[list(f"{separator}\r\n".encode())] = True
    odd = set(b'"(\\\0\t\f') - {ord(separator)}
    with file.path.open("rb") as stream:
        while chunk := stream.read(CHUNK) + stream.readline(LONGEST_LINE):
            if not chunk.isascii() or any(byte in chunk for byte in odd):
                return False
            text = np.frombuffer(b"\n" + chunk + b"\n", np.uint8)
            spaces = np.flatnonzero(text == ord(" "))
            if edges[text[spaces - 1]].any() or edges[text[spaces + 1]].any():
                return False
    return True


def _dialect(file: File, expected: Collection[str]) -> tuple[str, list[Record], Header]:
    """The separator under which the header has the most familiar names, or else the rows have the most cells."""
    readings = []
    for separator in SEPARATORS:
        head: list[Record] = []
        with suppress(_QuoteError):  # with the wrong separator, quotes stand in odd places
            head.extend(islice(_records(file, separator), HEAD_ROWS))
        if head:
            readings.append((separator, head, find_header(file.name, [cells for _, cells in head], expected)))
    if not readings:
        find_header(file.name, [cells for _, cells in _records(file, ",")])  # fails, and says why
    separator, head, header = max(
        readings, key=lambda reading: (reading[2].known, median(len(cells) for _, cells in reading[1]), len(reading[1]))
    )
    return separator if len(header.columns) > 1 else ",", head, header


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
