"""Files for other tools."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail.errors import ConflictError, InputError
from moneytrail.exports.selection import Selection, Subject
from moneytrail.exports.tables import Batches, require_excel_room, write_table, write_workbook
from moneytrail.loaders import require_whole
from moneytrail.patterns.listing import list_communities
from moneytrail.runtime.files import replacing
from moneytrail.workspace.base import Base

SUFFIXES = {"csv": ".csv", "excel": ".xlsx", "parquet": ".parquet", "graphml": ".graphml", "ftm": ".ijson"}
ASSETS = ("bloom", "browser")
TABLES = ("accounts", "transfers", "alerts", "communities")
_OTHER_NAMES = {"xlsx": "excel", "followthemoney": "ftm"}


class ExportVerbs(Base):
    def export(
        self,
        format: str,
        path: str | os.PathLike[str] | None = None,
        *,
        id: str | None = None,
        tables: str | Sequence[str] = (),
        overwrite: bool = False,
    ) -> pd.DataFrame:
        """Write the workspace, or the alert, case, community or account `id`, and list the files.

        `format` is csv, excel, parquet, graphml or ftm; or bloom or browser for those tools' assets. `path` is a file
        if it has a suffix and is no folder; by default, files go to `exports` in the workspace. A file elsewhere is
        replaced only with `overwrite`.
        """
        format = _OTHER_NAMES.get(format.strip().lower(), format.strip().lower())
        tables = list(dict.fromkeys(name.strip().lower() for name in ([tables] if isinstance(tables, str) else tables)))
        _check_request(format, id, tables)
        db = self.db
        subject = None if id is None else Subject.named(db, id)
        name = re.sub(r"[^\w-]+", "_", subject.id)[:80] if subject else "workspace"
        target = Path(path).expanduser() if path else self.folder / "exports" / ("" if format in ASSETS else name)
        if format in ASSETS:
            files = self._export_assets(format, target, overwrite or not path)
        else:
            with self.exclusive():  # every table is of the same ledger
                files = self._export_data(format, target, name, subject, tables, overwrite or not path)
        return pd.DataFrame({"file": [str(file) for file in files], "bytes": [file.stat().st_size for file in files]})

    def subgraph(self, id: str) -> Any:
        """An alert, case, community or account as a py2neo `Subgraph`. It needs the extra `py2neo`."""
        from moneytrail.exports.notebook import subgraph

        return subgraph(Selection(self.db, Subject.named(self.db, id)))

    def _export_assets(self, format: str, target: Path, overwrite: bool) -> list[Path]:
        from moneytrail.browser import assets as browser
        from moneytrail.browser import bloom

        contents = bloom.files() if format == "bloom" else browser.portable_files()
        places = _places(target, list(contents), overwrite)
        for place, content in zip(places, contents.values(), strict=True):
            with replacing(place) as draft:
                draft.write_bytes(content)
        return places

    def _export_data(
        self, format: str, target: Path, name: str, subject: Subject | None, tables: list[str], overwrite: bool
    ) -> list[Path]:
        db, suffix = self.db, SUFFIXES[format]
        require_whole(db)
        one_a_table = format in ("csv", "parquet")
        analysed = self.analysis_state() != "none"
        if not tables:
            tables = list(TABLES[: 2 if not analysed else 3 if subject else 4])
            tables = ["transfers"] if one_a_table and _is_file(target) else tables
        if {"alerts", "communities"} & set(tables):
            self.require_results()
        if format == "excel" and not subject:
            for table in {"accounts", "transfers"} & set(tables):
                require_excel_room(table, db.read("ledger/extent")[0][table])
        places = _places(target, [part + suffix for part in (tables if one_a_table else [name])], overwrite)
        if (one_a_table or format == "excel") and places[0].suffix.lower() != suffix:
            raise InputError(f"A file in the format {format} ends in {suffix}, and {places[0]} does not.")

        selection = Selection(db, subject)
        readers: dict[str, Callable[[], Batches]] = {
            "accounts": lambda: [selection.accounts()],
            "transfers": selection.transfers,
            "alerts": lambda: [selection.alerts()],
            "communities": lambda: [list_communities(db)],
        }
        if one_a_table:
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
