"""Layouts that users save: a header, and the options with which every table that has it is read."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit

from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.mapping.columns import Reading
from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.sources.table import Table
from moneytrail.runtime.files import replacing
from moneytrail.runtime.text import name_key

FOLDER = "layouts"  # in the workspace
_OPTIONS = (
    *("currency", "date_format", "decimal", "scale", "negative", "positive", "debit_words", "credit_words"),
    *("booked_words", "skip", "keep_one_sided", "map"),
)


@dataclass(frozen=True)
class SavedLayout:
    path: Path
    header: list[str]
    options: LoadOptions

    def fits(self, table: Table) -> bool:
        return not table.own_fields and set(map(name_key, self.header)) <= set(map(name_key, table.columns))


def saved_layouts(workspace: Path | None, options: LoadOptions) -> list[SavedLayout]:
    """The one that --layout names, or else the workspace's, longest header first."""
    if options.layout is not None:
        path = Path(options.layout).expanduser()
        return [_read(path if path.exists() or not workspace else workspace / FOLDER / f"{path.name}.toml")]
    found = map(_read, sorted((workspace / FOLDER).glob("*.toml"))) if workspace else ()
    return sorted(found, key=lambda layout: -len(layout.header))


def options_for(table: Table, options: LoadOptions, layouts: Sequence[SavedLayout]) -> LoadOptions:
    """The layout's options, overruled by those of the load, and then by its user's answers."""
    # Numbers in place of a header are no mark to know a file by.
    if layout := next((one for one in layouts if one.fits(table) and (table.has_header or options.layout)), None):
        options = layout.options.adding(**options.given)
        table.notes.append(f"Read with the layout {layout.path}.")
    elif options.layout is not None:
        table.notes.append(
            f"Warning: {table.name} lacks columns of the layout {options.layout}, and is read without it."
        )
    for header, choice in options.answers:
        options = options.adding(**choice.options) if header == tuple(table.columns) else options
    return options


def layout_path(workspace: Path, name: str, tables: Sequence[Table]) -> Path:
    if not re.fullmatch(r"\w[\w .-]*", name):
        raise LoadError(f"A layout takes a plain name, such as my-bank, not {name!r}.", "See --save-layout.")
    if len({tuple(table.columns) for table in tables if not table.own_fields}) != 1:
        raise LoadError(
            "A layout needs tables that all have one header, and bank messages need none.", "See --save-layout."
        )
    return workspace / FOLDER / f"{name.removesuffix('.toml')}.toml"


def save_layout(path: Path, table: Table, reading: Reading) -> None:
    left_out = {name: "" for name, column in reading.options.columns.items() if not column}
    columns = {name: table.columns[place] for name, place in reading.columns.items()}
    given = replace(reading.options, map=columns | left_out, currency=reading.currency).given
    for folder in (path.parent.parent, path.parent):  # a dry run may come before the workspace
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as draft:
        kept = {name: given[name] for name in _OPTIONS if name in given}
        draft.write_text(tomlkit.dumps({"header": table.columns} | kept), "utf-8")


def _read(path: Path) -> SavedLayout:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
        header = content.pop("header", None)
        if not (header and isinstance(header, list) and all(isinstance(name, str) for name in header)):
            raise ValueError("it needs `header`, a list of column names")
        if unknown := content.keys() - _OPTIONS:
            raise ValueError(f"it may have {', '.join(_OPTIONS)}, but not {min(unknown)}")
        if wrong := [name for name in _OPTIONS[:3] if not isinstance(content.get(name, ""), str)]:
            raise ValueError(f"{wrong[0]} must be text")
        return SavedLayout(path, header, LoadOptions().adding(**content))
    except (OSError, ValueError, TypeError, LoadError) as error:
        raise LoadError(f"The layout {path} cannot be used: {error}") from None
