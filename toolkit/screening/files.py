"""Reading a watchlist: a table, or OpenSanctions' targets.simple.csv, entities.ftm.json or names.txt."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import pandas as pd

from moneytrail.customers.values import read_dates
from moneytrail.customers.vocabulary import COLUMNS, KINDS, word_key
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.options import Input
from moneytrail.loaders.sources.files import File, as_utf8, find_files, lines_of
from moneytrail.loaders.sources.small_tables import find_column, read_small_tables
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted
from moneytrail.screening.matching import Listed

_COLUMNS = {
    "name": ["name", "wholename", "primaryname", "entityname", "sdnname", "listedname", "caption", *COLUMNS["name"]],
    "first_name": COLUMNS["first_name"],
    "last_name": COLUMNS["last_name"],
    "list": ["list", "listname", "watchlist", "sourcelist", "dataset", "datasets", "liste", "lijst", "lista"],
    "kind": ["kind", "schema", "type", "entitytype", "subjecttype", "sdntype", "typ"],
    "date_of_birth": [*COLUMNS["date_of_birth"], "datesofbirth", "birthdates", "yearofbirth", "birthyear"],
    "aliases": ["aliases", "alias", "aka", "akas", "alsoknownas", "othernames", "alternativenames", "aliasnames"],
}
# FollowTheMoney's schemata that have a name to screen. A LegalEntity may be either.
_SCHEMATA = dict.fromkeys(("company", "organization", "publicbody", "vessel", "airplane"), "firm")
_SCHEMATA |= {"person": "person", "legalentity": ""}
_KINDS = KINDS | _SCHEMATA | {"aircraft": "firm", "ship": "firm"}
_DAY_IN_NAME = r"[ _.-]*((19|20)\d\d[_.-]?\d\d([_.-]?\d\d)?|\(\d+\))$"


@dataclass(frozen=True)
class ListFile:
    name: str
    sha256: str
    entries: list[Listed]
    is_opensanctions: bool = False  # whose files have the same names, whichever lists they hold


def read_watchlist_files(source: Input, encoding: str | None = None, notices: Notices = SILENT) -> list[ListFile]:
    """One for each file in `source`, which may be a folder or an archive."""
    if isinstance(source, pd.DataFrame):
        return [_table(source, "watchlist", encoding, notices)]
    with tempfile.TemporaryDirectory(prefix="moneytrail-") as scratch:
        files = find_files(Path(source).expanduser(), Path(scratch))
        found = [_read(file, Path(scratch), encoding, notices) for file in files]
    if empty := [file.name for file in found if not file.entries] if found else [str(source)]:
        raise LoadError(f"{empty[0]} lists no one.", "To take a list away, use `moneytrail watchlists --remove LIST`.")
    return found


def _read(file: File, scratch: Path, encoding: str | None, notices: Notices) -> ListFile:
    first = file.head().decode("utf-8-sig", "ignore").replace("\0", "").lstrip().partition("\n")[0]
    if first.startswith("{") and '"schema"' in first and '"properties"' in first:
        try:
            return ListFile(file.name, file.sha256, list(_entities(file)), is_opensanctions=True)
        except UnicodeError:
            raise LoadError(f"{file.name} is not UTF-8 throughout. It may be cut short, or saved anew.") from None
    headings = {word_key(cell) for cell in re.split(r"[,;|\t]", first)}
    if re.search(r"(?i)\.txt(\.\w+)?$", file.name) and headings.isdisjoint(_COLUMNS["name"] + _COLUMNS["last_name"]):
        lines = map(str.strip, lines_of(as_utf8(file, scratch, encoding)[0]))
        lists = (_default_list(file.name),)
        return ListFile(file.name, file.sha256, [Listed(line, lists) for line in lines if line], is_opensanctions=True)
    return _table(file.path, file.name, encoding, notices)


def _table(source: Input, name: str, encoding: str | None, notices: Notices) -> ListFile:
    """A workbook may have people on one sheet and firms on the next."""
    sheets = read_small_tables(source, list(_COLUMNS), encoding)
    frames = [sheet.rows for sheet in sheets if _columns(sheet.rows).keys() & {"name", "last_name"}]
    if not frames:
        begins = ", ".join(map(repr, sheets[0].rows.columns[:40]))
        raise LoadError(f"{name} needs a column named name, in a first row of headings. Its columns are {begins}.")
    entries = [entry for frame in frames for entry in _entries(frame, name, notices)]
    is_opensanctions = {"schema", "dataset"} <= set(map(word_key, _columns(frames[0]).values()))
    return ListFile(name, sheets[0].sha256, entries, is_opensanctions)


def _columns(frame: pd.DataFrame) -> dict[str, str]:
    return {field: column for field, names in _COLUMNS.items() if (column := find_column(frame, names))}


def _entries(frame: pd.DataFrame, name: str, notices: Notices) -> list[Listed]:
    found = _columns(frame)
    table = pd.DataFrame({field: frame[found[field]] if field in found else "" for field in _COLUMNS}, frame.index)
    dates = _Births(table.date_of_birth)
    default, entries = _default_list(name), []
    for line, whole, first, last, lists, kind, born, aliases in table.itertuples(name=None):
        written = f"{first} {last}" if last and not whole else whole if first in whole else f"{first} {whole}"
        if not (written := written.strip()):
            raise LoadError(f"{name}, line {line}: the name is missing.")
        on = _parts(lists) or (default,)
        entries.append(Listed(written, on, _KINDS.get(word_key(kind)) or None, _parts(aliases), dates.of(born)))
    if dates.unread:
        notices.note(
            f"{name}: {counted(len(dates.unread), 'date of birth is', 'dates of birth are')} unreadable or ambiguous, "
            f"as {min(dates.unread)[:60]!r}. Only the year is used, where there is one. Write dates as 1980-03-31."
        )
    return entries


class _Births:
    """A list's dates of birth, which may be several, or only a year, a month or a range of years."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._dates = read_dates([part for cell in set(cells) for part in _parts(cell)])
        self.unread: set[str] = set()

    def of(self, cell: str) -> tuple[str, ...]:
        return tuple(sorted({date for part in _parts(cell) for date in self._read(part)}))

    def _read(self, text: str) -> list[str]:
        if re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", text):
            return [text]
        if text in self._dates:
            return [day.isoformat()] if (day := self._dates[text]) else []
        years = [int(year) for year in re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)]
        if len(years) != len(re.findall(r"\d+", text)):
            self.unread.add(text)
        return [str(year) for year in range(min(years), max(years) + 1)] if years else []


def _entities(file: File) -> Iterator[Listed]:
    for number, line in enumerate(lines_of(file), 1):
        try:
            if line.strip() and (listed := _entity(line, file.name)):
                yield listed
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise LoadError(
                f"{file.name}, line {number}: this is no FollowTheMoney entity. The file may be cut short."
            ) from None


def _entity(line: str, file_name: str) -> Listed | None:
    """The file also has addresses, passports and those who are only related to a target."""
    entity = json.loads(line)
    kind, facts = _SCHEMATA.get(entity["schema"].lower()), entity["properties"]

    def texts(*keys: str) -> list[str]:
        given = (facts.get(key, []) for key in keys)
        values = (value for one in given for value in ([one] if isinstance(one, str) else one))
        return sorted({value.encode(errors="replace").decode() for value in values})

    if kind is None or entity.get("target") is False or not (names := texts("name") or texts("alias")):
        return None
    name = entity["caption"] if entity.get("caption") in names else names[0]
    topics = texts("topics")
    suffix = " (PEP)" if topics and all(topic.startswith("role.") for topic in topics) else ""
    lists = tuple(sorted(one + suffix for one in entity.get("datasets") or [_default_list(file_name)]))
    born = tuple(found[0] for text in texts("birthDate") if (found := re.match(r"\d{4}(-\d\d){0,2}", text)))
    aliases = tuple(one for one in texts("name", "alias", "previousName") if one != name)
    return Listed(name, lists, kind or None, aliases, born)


def _parts(cell: str) -> tuple[str, ...]:
    return tuple(sorted({part.strip() for part in re.split(r"[;|\n]", cell)} - {""}))


def _default_list(file_name: str) -> str:
    """Without the date, so that next month's file replaces this month's."""
    stem = re.sub(r"(\.[A-Za-z]\w{1,6})+$", "", PurePath(file_name).name)
    return re.sub(_DAY_IN_NAME, "", stem).encode(errors="replace").decode() or "watchlist"
