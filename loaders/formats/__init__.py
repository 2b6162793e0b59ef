"""One reader a format. A file is recognised by its content, whatever it is called."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import pandas as pd

from moneytrail.errors import Advised
from moneytrail.loaders.errors import LoadError, NoLedgerError, quoted
from moneytrail.loaders.formats import columnar, delimited, excel, iso20022, json_lines, patterns, swift
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.loaders.sources.files import File, as_utf8, chunks_of, find_files
from moneytrail.loaders.sources.table import Table


def tables_in(
    source: Input,
    scratch: Path,
    options: LoadOptions,
    passed_over: list[NoLedgerError],
    expected: Collection[str] = (),
    is_wanted: Callable[[File], bool] = lambda _: True,
) -> Iterator[tuple[Table, bool]]:
    """Each table in `source`, and whether the user asked for that very one. `expected` helps to find a header."""
    if isinstance(source, pd.DataFrame):
        yield columnar.read_frame(source), True
        return
    for file in filter(is_wanted, find_files(Path(source).expanduser(), scratch)):
        try:
            tables = _read(file, scratch, options, expected)
        except NoLedgerError as error:
            if file.named:
                raise
            passed_over.append(error)
        else:
            yield from ((table, file.named and len(tables) == 1) for table in tables)


def _read(file: File, scratch: Path, options: LoadOptions, expected: Collection[str]) -> list[Table]:
    head = file.head()
    if head.startswith(b"PAR1"):
        return [columnar.read_parquet(file)]
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return excel.read(file, options.sheet, expected)
    if head.startswith(b"%PDF"):
        raise NoLedgerError(f"{file.name} is a PDF. Ask for the same data as CSV, Excel, camt.053 or MT940.")
    if re.match(rb"[\s\x00\xef\xbb\xbf\xfe\xff]*<\x00?[?!\w]", head):  # XML names its own encoding
        return [iso20022.read(file)]
    file, encoding = as_utf8(file, scratch, options.encoding)
    text = file.head().decode("utf-8-sig", "ignore").lstrip()
    if opening := re.match(r'((?:(?:```|//|#).*\n\s*)*)(\[\s*)?\{\s*"', text):
        if opening[1]:
            raise LoadError(f"{file.name} is JSON below a comment or a code fence, which JSON has not. Remove that.")
        table = json_lines.read(file)
    elif text.startswith(patterns.BEGIN):
        table = patterns.read(file)
    elif re.search(r"(^|[\r\n]|\{4:):20:", text) or text.startswith("{1:"):
        table = swift.read(file)
    elif text.count("\x00") > len(text) / 3:
        raise LoadError(
            f"{file.name} is not text.", "If it is UTF-16 without a byte-order mark, give --encoding utf-16-le."
        )
    else:
        table = delimited.read(file, expected, options.quotes)
    if not encoding.startswith("utf-8"):
        table.format += f", {encoding}"
        if not options.encoding and not encoding.startswith("utf"):
            some = next((chunk for chunk in chunks_of(file) if not chunk.isascii()), "")
            words = dict.fromkeys(word for word in re.findall(r'[^\s,;|"]+', some) if not word.isascii())
            table.notes.append(
                Advised(
                    f"Read as {encoding}: {quoted(' '.join(words))}.",
                    "If that looks wrong, take it back and give --encoding.",
                )
            )
    return [table]
