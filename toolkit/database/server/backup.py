"""A whole workspace in one file: a zip of Neo4j's own dump and the folder's files. Passwords stay behind."""

import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from moneytrail.database.server.local import DUMP, LocalServer
from moneytrail.database.setup import FORMAT
from moneytrail.errors import ConflictError, InputError, LimitError, NotAllowedError, NotFoundError
from moneytrail.runtime.files import replacing
from moneytrail.runtime.notices import Notices
from moneytrail.settings import read_settings

MANIFEST, FILES = "moneytrail-dump.json", "workspace/"
SERVER, LOCK, RESTORING = "neo4j", "workspace.lock", ".restoring"  # in a workspace's folder
SAFETY_COPIES = "before-upgrade"
_LEFT_BEHIND = (SERVER, LOCK, SAFETY_COPIES, "staging")


def check_dump(server: LocalServer, path: Path) -> None:
    """Refuse what can be refused before the server stops."""
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")
    if path.is_relative_to(server.home):
        raise InputError(f"{server.home} is the server's own folder. Put the dump somewhere else.")
    _require_new(path)
    if not os.access(path.parent, os.W_OK):
        raise NotAllowedError(f"You may not write to {path.parent}. Put the dump somewhere else.")


def dump(folder: Path, server: LocalServer, path: Path, format: int, notices: Notices) -> None:
    """The caller holds the workspace's lock."""
    facts = {"format": format, "version": version("moneytrail"), "made": datetime.now(UTC).isoformat()}
    with server.dumped() as database:
        built = database.with_name("workspace.zip")
        with ZipFile(built, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, json.dumps(facts))
            archive.write(database, DUMP, ZIP_STORED)  # it is compressed already
            for file in _carried_files(folder, notices):
                archive.write(file, FILES + file.relative_to(folder).as_posix())
        built.chmod(0o600)
        with replacing(path) as draft:
            shutil.move(built, draft)
            _flush(draft)
            _require_new(path)


def check_restore(path: Path, folder: Path) -> None:
    """Refuse what can be refused before anything is written."""
    there = {entry.name for entry in folder.iterdir()} - {LOCK} if folder.exists() else set()
    if there and RESTORING not in there:
        raise ConflictError(
            f"{folder} is not empty, and a restore never overwrites anything. Name a new folder with --workspace."
        )
    if not path.is_file():
        raise NotFoundError(f"There is no file {path}.")
    if (format := _format_of(path)) is None:
        raise InputError(f"{path} is not a whole file from `moneytrail db dump`. Was it copied to its end?")
    if format > FORMAT:
        raise InputError(f"{path} has format {format}, and this moneytrail reads up to {FORMAT}. Upgrade moneytrail.")
    with ZipFile(path) as archive:
        for member in _members(archive):
            _place(member, folder / RESTORING)
        needed = sum(member.file_size for member in archive.infolist())
    if needed > (free := shutil.disk_usage(next(one for one in (folder, *folder.parents) if one.exists())).free):
        raise LimitError(f"{path} needs over {needed / 1e6:,.0f} MB, and {folder} has {free / 1e6:,.0f} MB free.")


def restore(path: Path, folder: Path) -> None:
    """Build the workspace in a folder inside `folder`, which marks it as unfinished until all has been moved up."""
    check_restore(path, folder)
    draft = folder / RESTORING
    server = LocalServer(draft / SERVER)
    server.stop()  # ends the tool that a killed restore left running
    draft.mkdir(exist_ok=True)
    for leftover in list(draft.iterdir()):
        _remove(leftover)
    try:
        _unpack(path, draft, server)
    except BaseException:
        if {entry.name for entry in folder.iterdir()} <= {LOCK, RESTORING}:
            shutil.rmtree(draft)
        raise
    for built in list(draft.iterdir()):
        _remove(folder / built.name)  # only a restore that was killed in this loop leaves one
        built.rename(folder / built.name)
    draft.rmdir()


def _unpack(path: Path, draft: Path, server: LocalServer) -> None:
    try:
        with ZipFile(path) as archive:
            for member in _members(archive):
                target = _place(member, draft)
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, replacing(target) as file, file.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            if read_settings(draft).uri:
                raise InputError(f"{path} points to another server, which no file from `db dump` does.")
            with archive.open(DUMP) as database:
                server.load(database)
    except (BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is damaged ({error}). Nothing was restored.") from None


def _carried_files(folder: Path, notices: Notices) -> Iterator[Path]:
    """Links, earlier dumps and hidden files, such as .env, are left out."""
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if _is_carried(Path(root, name).relative_to(folder)))
        for entry in (Path(root, name) for name in [*folders, *sorted(files)]):
            if not _is_carried(entry.relative_to(folder)):
                continue
            if entry.is_symlink():
                notices.note(f"{entry} is a link, and is not in the dump.")
            elif entry.is_file() and _format_of(entry) is None:
                yield entry


def _is_carried(relative: Path) -> bool:
    return relative.parts[0].lower() not in _LEFT_BEHIND and not any(part.startswith(".") for part in relative.parts)


def _members(archive: ZipFile) -> list[ZipInfo]:
    return [member for member in archive.infolist() if member.filename not in (MANIFEST, DUMP) and not member.is_dir()]


def _place(member: ZipInfo, draft: Path) -> Path:
    relative = Path(member.filename.removeprefix(FILES))
    if not member.filename.startswith(FILES) or relative.anchor or not relative.parts or not _is_carried(relative):
        raise InputError(f"The dump holds {member.filename!r}, which has no place in a workspace. It is refused.")
    return draft / relative


def _format_of(path: Path) -> int | None:
    """A dump's format, or None for any other file."""
    with suppress(BadZipFile, KeyError, ValueError, TypeError, zlib.error, RuntimeError), ZipFile(path) as archive:
        archive.getinfo(DUMP)
        with archive.open(MANIFEST) as manifest:
            return int(json.loads(manifest.read(10_000))["format"])
    return None


def _require_new(path: Path) -> None:
    if path.exists():
        raise ConflictError(f"{path} exists, and a dump never overwrites anything. Name a new file.")


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
