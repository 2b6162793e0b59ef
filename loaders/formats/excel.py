"""Excel and OpenDocument workbooks. Each visible sheet is a table."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import date, time
from functools import partial, reduce
from itertools import islice
from typing import Any

from lxml import etree
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from moneytrail.loaders.errors import MOST_CELLS, LoadError, NoLedgerError, past_limit
from moneytrail.loaders.sources.files import CHUNK, File, check_size
from moneytrail.loaders.sources.table import HEAD_ROWS, Record, Table, find_header, number_text

_EXACT_DIGITS = 1e15  # a spreadsheet keeps fifteen


def read(file: File, only: str | None, expected: Collection[str]) -> list[Table]:
    check_size(file, "a workbook")
    try:
        _check_area(file)
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if only is not None and only not in book.sheet_names:
            raise LoadError(f"{file.name} has no sheet {only!r}. It has: {', '.join(book.sheet_names)}.")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in ([only] if only else visible)]
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise LoadError(f"{file.name} is damaged or locked with a password ({error}). Save it again.") from None
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise NoLedgerError(f"{file.name} is empty.")
    tables = []
    for sheet in sheets:
        name = f"{file.name} [{sheet.name}]" if len(sheets) > 1 or only else file.name
        header = find_header(name, [cells for _, cells in islice(_records(sheet), HEAD_ROWS)], expected)
        records = partial(_records, sheet, header.skip, _padded_cells(file, sheet.name))
        table = Table(name, file.sha256, "workbook", header.columns, records, part=sheet.name)
        table.has_header, table.title = header.found, header.title
        tables.append(table)
    return tables


def _check_area(file: File) -> None:
    """A sheet is held as one rectangle, so a single stray cell far away could take all memory."""
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as archive:
        for part in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)):
            with archive.open(part) as sheet:
                chunk = sheet.read(CHUNK)
                declared = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', chunk)
                if declared and _column(declared[1]) * int(declared[2]) <= MOST_CELLS:
                    continue
                width = height = 0
                while chunk:  # the declared area also counts cells that only have a colour
                    filled = re.findall(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', chunk)
                    width = max([width, *map(_column, {letters for letters, _ in filled})])
                    height = max([height, *(int(row) for _, row in filled)])
                    chunk = sheet.read(CHUNK)
                if width * height > MOST_CELLS:
                    raise past_limit(file.name, f"a sheet spans {height:,} rows by {width:,} columns")


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)


def _padded_cells(file: File, sheet: str) -> dict[int, list[tuple[int, int]]]:
    """By line, the column and digits of each number with a format such as 000000. Its zeros belong to an id."""
    if not zipfile.is_zipfile(file.path):
        return {}
    padded = defaultdict(list)
    with zipfile.ZipFile(file.path) as archive, suppress(KeyError, StopIteration, etree.XMLSyntaxError):

        def part(name: str) -> Any:
            return etree.fromstring(archive.read(f"xl/{name}"), etree.XMLParser(resolve_entities=False))

        styles = part("styles.xml")
        codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind(".//{*}numFmt")}
        formats = (codes.get(one.get("numFmtId"), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
        digits = {str(style): len(code) for style, code in enumerate(formats) if re.fullmatch("0{2,40}", code)}
        if digits:
            entry = next(one for one in part("workbook.xml").iterfind(".//{*}sheet") if one.get("name") == sheet)
            link = next(value for name, value in entry.items() if name.endswith("}id"))
            target = next(one.get("Target") for one in part("_rels/workbook.xml.rels") if one.get("Id") == link)
            with archive.open("xl/" + target.removeprefix("/xl/")) as stream:
                for _, row in etree.iterparse(stream, tag="{*}row", resolve_entities=False):
                    for cell in (cell for cell in row if cell.get("s") in digits):
                        if place := re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", "")):
                            padded[int(place[2])].append((_column(place[1].encode()) - 1, digits[cell.get("s")]))
                    row.clear()
    return padded


def _records(sheet: CalamineSheet, skip: int = 0, padded: Mapping[int, list[tuple[int, int]]] = {}) -> Iterator[Record]:
    first = (sheet.start or (0, 0))[1]  # rows come without the empty columns at their left
    for line, cells in islice(enumerate(sheet.iter_rows(), 1), skip, None):
        texts = [cell if isinstance(cell, str) else _text(cell) for cell in cells]
        for column, digits in padded.get(line, ()):
            if 0 <= (place := column - first) < len(texts) and texts[place].isdigit() and texts[place] != cells[place]:
                texts[place] = texts[place].zfill(digits)
        yield line, texts


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # The digits past the fifteenth are noise from formulas, or lost from a long account number.
        return number_text(f"{cell:.15g}") if abs(cell) < _EXACT_DIGITS else f"{cell:.14E}"
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
