"""JSON Lines, or one JSON array of objects. Nested objects become columns such as sender.iban."""

import json
import re
from collections.abc import Iterator
from typing import Any

from moneytrail.loaders.errors import DEEPEST_NESTING, MOST_COLUMNS, LoadError, NoLedgerError, past_limit, too_deep
from moneytrail.loaders.sources.files import File, check_size, lines_of
from moneytrail.loaders.sources.table import Record, Table, number_text, title_of

# The fields beside the list of rows, and the numbered rows.
_Contents = tuple[dict[str, str], Iterator[tuple[int, dict[str, str] | str]]]
# Numbers keep their digits: an id may be longer, and an amount finer, than a float.
_DECODER = json.JSONDecoder(parse_float=number_text, parse_int=str, parse_constant=str, strict=False)
# A wrapper's fields that are about its rows: meta.currency and account.currency are, and fx.currency is not.
_ABOUT_ROWS = re.compile(r"(?i)(?:(?:meta|metadata|header|info|summary|statement)\.)*((?:account\.)?[^.]+)")


def read(file: File) -> Table:
    first, *rest = file.head().decode("utf-8-sig", "ignore").strip().replace("\r", "\n").split("\n")
    objects = _lines if rest and isinstance(_line(file, first.strip()), dict) else _document
    wrapper, rows = objects(file)
    keys: dict[str, None] = {}
    for _, row in rows:
        if isinstance(row, dict) and not row.keys() <= keys.keys():
            keys |= dict.fromkeys(row)
            if len(keys) > MOST_COLUMNS:
                raise past_limit(file.name, f"it has more than {MOST_COLUMNS:,} different keys")
    columns = list(keys)

    def records() -> Iterator[Record]:
        _, rows = objects(file)
        for line, row in rows:
            # A line that is no object has a cell too many, and is rejected like any ragged row.
            yield line, [row.get(key, "") for key in columns] if isinstance(row, dict) else [""] * len(columns) + [row]

    # Like the lines above a table's header, a wrapper may give the account, currency, unit or zone of every row.
    said = [(f"{own[1]}:", text) for key, text in wrapper.items() if text and (own := _ABOUT_ROWS.fullmatch(key))]
    return Table(file.name, file.sha256, "JSON", columns, records, title=title_of(said))


def _lines(file: File) -> _Contents:
    return {}, ((number, _line(file, text)) for number, line in enumerate(lines_of(file), 1) if (text := line.strip()))


def _line(file: File, text: str) -> dict[str, str] | str:
    """Its object's cells, or the text if it is none."""
    try:
        value = _parse(file, text.removesuffix(","))
    except json.JSONDecodeError:
        return text
    return _flat(file, value) if isinstance(value, dict) else text


def _document(file: File) -> _Contents:
    check_size(file, "one JSON document (JSON Lines may be of any size)")
    try:
        value = _parse(file, file.path.read_text("utf-8-sig").strip())
    except json.JSONDecodeError as error:
        raise LoadError(f"{file.name}, line {error.lineno}: this is not valid JSON ({error.msg}).") from None
    wrapper = {}
    if isinstance(value, dict):  # one transfer, or a wrapper such as {"transactions": [...]}
        lists = [inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
        if len(lists) > 1:
            raise NoLedgerError(f"{file.name} holds several lists. Save the transfers alone, as an array or as lines.")
        if lists:
            wrapper = _flat(file, {key: inner for key, inner in value.items() if inner is not lists[0]})
        value = lists[0] if lists else [value]
    return wrapper, enumerate((_flat(file, row) if isinstance(row, dict) else json.dumps(row) for row in value), 1)


def _parse(file: File, text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise too_deep(file.name) from None


def _flat(file: File, value: dict[str, Any], prefix: str = "", depth: int = 1) -> dict[str, str]:
    if depth > DEEPEST_NESTING:
        raise too_deep(file.name)
    flat = {}
    for key, inner in value.items():
        if isinstance(inner, str):
            # JSON can spell half a character, which no database takes.
            flat[prefix + key] = inner if inner.isascii() else inner.encode(errors="replace").decode()
        elif isinstance(inner, dict):
            flat |= _flat(file, inner, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = "" if inner is None else json.dumps(inner, ensure_ascii=False)
    return flat
