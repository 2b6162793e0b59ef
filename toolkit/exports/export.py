"""Which files an export is, and where they go."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from moneytrail.cases import disclosures
from moneytrail.errors import ConflictError, InputError
from moneytrail.exports.selection import Selection, target_named
from moneytrail.exports.tables import Batches, require_excel_room, write_table, write_workbook
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.whole import of_one_ledger
from moneytrail.patterns.listing import list_communities
from moneytrail.runs import read_state
from moneytrail.runtime.files import replacing
from moneytrail.session import Session

SUFFIXES = {"csv": ".csv", "excel": ".xlsx", "parquet": ".parquet", "graphml": ".graphml", "ftm": ".ijson"}
ASSETS = ("bloom", "browser")
TABLES = ("accounts", "transfers", "alerts", "communities")
_OTHER_NAMES = {"xlsx": "excel", "followthemoney": "ftm"}


def export(
    session: Session, format: str, path: Path | None, id: str | None, tables: Sequence[str], overwrite: bool
) -> list[Path]:
    format = _OTHER_NAMES.get(format.strip().lower(), format.strip().lower())
    tables = list(dict.fromkeys(name.strip().lower() for name in tables))
    _check_request(format, id, tables)
    session.require_workspace()
    if format in ASSETS:
        return _write_assets(format, path or session.folder / "exports", overwrite or not path)

    target = None if id is None else target_named(session, id)
    name = re.sub(r"[^\w-]+", "_", target.id)[:80] if target else "workspace"
    place, suffix = path or session.folder / "exports" / name, SUFFIXES[format]
    state, one_a_table = read_state(session.db), format in ("csv", "parquet")
    if not tables:
        tables = list(TABLES[: 2 if not state.shown else 3 if target else 4])
        tables = ["transfers"] if one_a_table and _is_file(place) else tables
    if {"alerts", "communities"} & set(tables):
        state.require_results()
    if format == "excel" and not target:
        for table in {"accounts", "transfers"} & set(tables):
            require_excel_room(table, getattr(read_extent(session.db), table))
    places = _places(place, [part + suffix for part in (tables if one_a_table else [name])], overwrite or not path)
    if (one_a_table or format == "excel") and places[0].suffix.lower() != suffix:
        raise InputError(f"A file in the format {format} ends in {suffix}, and {places[0]} does not.")

    def write() -> list[Path]:  # every table is of the same ledger, and of the same run
        return of_one_ledger(session, lambda: _write_data(Selection(session, target), format, tables, places))

    files = session.reading(write) if state.shown else write()
    parts = f" ({', '.join(tables)})" if one_a_table or format == "excel" else ""
    disclosures.record(
        session,
        f"exported {target.id if target else 'the workspace'} as {format}{parts}",
        target.id if target else "",
        files,
    )
    return files


def _write_assets(format: str, place: Path, overwrite: bool) -> list[Path]:
    from moneytrail.browser import assets, bloom

    contents = bloom.files() if format == "bloom" else assets.portable_files()
    places = _places(place, list(contents), overwrite)
    for file, content in zip(places, contents.values(), strict=True):
        with replacing(file) as draft:
            draft.write_bytes(content)
    return places


def _write_data(selection: Selection, format: str, tables: Sequence[str], places: list[Path]) -> list[Path]:
    readers: dict[str, Callable[[], Batches]] = {
        "accounts": lambda: [selection.accounts()],
        "transfers": selection.transfers,
        "alerts": lambda: [selection.alerts()],
        "communities": lambda: [list_communities(selection.session.db)],
    }
    if format in ("csv", "parquet"):
        return [write_table(readers[table](), place) for table, place in zip(tables, places, strict=True)]
    if format == "excel":
        return [write_workbook({table: readers[table]() for table in tables}, places[0])]
    from moneytrail.exports import ftm, graphml

    write = graphml.write_graphml if format == "graphml" else ftm.write_ftm
    return [write(selection.accounts(), selection.transfers(), places[0])]


def _check_request(format: str, id: str | None, tables: list[str]) -> None:
    if format not in (*SUFFIXES, *ASSETS):
        raise InputError(f"There is no format {format!r}. Use {', '.join([*SUFFIXES, *ASSETS])}.")
    if unknown := [name for name in tables if name not in TABLES]:
        raise InputError(f"There is no table {unknown[0]!r}. Use {', '.join(TABLES)}.")
    if tables and format not in ("csv", "excel", "parquet"):
        raise InputError(f"--table is for csv, excel and parquet, not for {format}.")
    if id is not None and format in ASSETS:
        raise InputError(f"`export {format}` holds no data, so it takes no --id. `moneytrail browse ID` opens one.")
    if id is not None and "communities" in tables:
        raise InputError("The table communities is of the whole workspace. Leave out --id.")


def _is_file(target: Path) -> bool:
    return bool(target.suffix) and not target.is_dir()


def _places(target: Path, names: list[str], overwrite: bool) -> list[Path]:
    """Where the files with these usual names go."""
    if _is_file(target) and len(names) > 1:
        raise InputError(f"This export is {len(names)} files ({', '.join(names)}). Name a folder, not {target}.")
    places = [target] if _is_file(target) else [target / name for name in names]
    if not overwrite and (taken := [place for place in places if place.exists()]):
        raise ConflictError(f"{taken[0]} exists. Name another place, or replace it with --overwrite.")
    places[0].parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return places
