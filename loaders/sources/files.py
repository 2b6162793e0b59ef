"""From what a user names to plain files: folders are walked, archives unpacked, and text made UTF-8."""

import bz2
import gzip
import hashlib
import io
import lzma
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import chardet
import pyarrow as pa

from moneytrail.loaders.errors import (
    LARGEST_DOCUMENT,
    LONGEST_LINE,
    UNPACKED_ALLOWANCE,
    UNPACKED_RATIO,
    LoadError,
    NoLedgerError,
    past_limit,
)
from moneytrail.settings import FILE_NAME

CHUNK = 2**20
_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(path, compression="zstd"),
}
_DEEPEST_PACKING = 3
_SAMPLE_LINES = 30  # few, so that a damaged byte further on is reported, and does not garble every name
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_DETECTION: dict[str, Any] = {
    # What Windows, Excel and old bank software save in. Among all code pages, a few accented names fit too many.
    "include_encodings": [
        *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp850", "mac-roman", "cp932", "gb18030", "cp949"),
        *(f"cp125{number}" for number in range(8)),
    ],
    "empty_input_encoding": "ascii",
    "compat_names": False,
}


@dataclass(frozen=True)
class File:
    name: str  # as the user knows it
    path: Path  # where its unpacked bytes are
    sha256: str  # of the file as it was given; of the member, for an archive
    named: bool  # by the user, rather than found in a folder or an archive

    def head(self, size: int = 2**16) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)


def find_files(path: Path, scratch: Path, named: bool = True) -> Iterator[File]:
    """Every file at or under `path`, unpacked into `scratch` where it is compressed."""
    if path.is_dir():
        for child in sorted(path.iterdir()):
            is_workspace = (child / FILE_NAME).exists()
            if not (_is_hidden(child.name) or is_workspace or (child.is_symlink() and child.is_dir())):
                yield from find_files(child, scratch, named=False)
        return
    if not path.exists():
        raise LoadError(f"There is no file or folder {path}.")
    try:
        plain = path
        if not path.is_file():  # a pipe can be read only once
            with path.open("rb") as stream:
                plain = _copy(stream, str(path), scratch, float("inf"))
        allowed = max(UNPACKED_ALLOWANCE, UNPACKED_RATIO * plain.stat().st_size)
        yield from _unpack(File(str(path), plain, _sha256(plain), named), scratch, allowed)
    except PermissionError:
        raise LoadError(f"{path} cannot be read: permission is denied.") from None
    except _DAMAGE as error:
        raise LoadError(f"{path} is damaged, cut short or locked with a password ({error}). Export it again.") from None


def as_utf8(file: File, scratch: Path, encoding: str | None) -> tuple[File, str]:
    """The file as UTF-8 text, and the encoding that it had."""
    if not encoding:
        encoding = chardet.detect(b"".join(islice(_lines_past_ascii(file), _SAMPLE_LINES)), **_DETECTION)["encoding"]
        if encoding == "ascii":
            return file, "utf-8"
    if not encoding:
        raise NoLedgerError(
            f"{file.name} is no table or bank message that can be read.", "If it is text, give --encoding."
        )
    target = scratch / uuid4().hex
    try:
        with (
            file.path.open(encoding=encoding, newline="") as text,
            target.open("w", encoding="utf-8", newline="") as out,
        ):
            while chunk := text.read(CHUNK):
                out.write(chunk)
    except LookupError:
        raise LoadError(f"The encoding {encoding} is not known. Use a name such as utf-8, cp1252 or utf-16.") from None
    except UnicodeError:
        raise LoadError(
            f"{file.name} is not {encoding} text throughout.", "Name its encoding with --encoding."
        ) from None
    return replace(file, path=target), encoding


def lines_of(file: File) -> Iterator[str]:
    return (line for chunk in chunks_of(file) for line in io.StringIO(chunk, newline=""))


def chunks_of(file: File, skip: int = 0) -> Iterator[str]:
    """Whole lines, after the first `skip`."""
    with file.path.open(encoding="utf-8-sig", newline="") as text:
        deque(islice(text, skip), maxlen=0)
        while chunk := text.read(CHUNK // 2):
            if len(rest := text.readline(LONGEST_LINE)) == LONGEST_LINE:
                raise past_limit(file.name, f"a line or field is longer than {LONGEST_LINE:,} characters")
            yield chunk + rest


def check_size(file: File, kind: str) -> None:
    """Refuse a file that is too large to be held whole."""
    if file.path.stat().st_size > LARGEST_DOCUMENT:
        raise past_limit(file.name, f"it is {kind} of more than {LARGEST_DOCUMENT // 2**20} MB")


def _lines_past_ascii(file: File) -> Iterator[bytes]:
    """Only these tell encodings apart, wherever in the file they are. The first line shows the language."""
    with file.path.open("rb") as stream:
        for chunk in iter(lambda: stream.read(CHUNK) + stream.readline(CHUNK), b""):
            if not chunk.isascii():
                first, *rest = chunk.splitlines(keepends=True)
                yield from (first, *(line for line in rest if not line.isascii()))


def _unpack(file: File, scratch: Path, allowed: float, depth: int = 0) -> Iterator[File]:
    head = file.head(512)
    decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)), None)
    if depth > _DEEPEST_PACKING:
        raise past_limit(file.name, f"it is packed more than {_DEEPEST_PACKING} times over")
    if head[257:262] == b"ustar":
        raise LoadError(f"{file.name} is a tar archive. Unpack it, and load the folder.")
    if decompress:
        with decompress(file.path) as stream:
            plain = _copy(stream, file.name, scratch, allowed)
        yield from _unpack(replace(file, path=plain), scratch, allowed, depth + 1)
    elif head.startswith(b"PK\x03\x04"):
        yield from _members(file, scratch, allowed, depth)
    else:
        yield file


def _members(file: File, scratch: Path, allowed: float, depth: int) -> Iterator[File]:
    """The files in a zip archive. A workbook is one too, and stays whole."""
    with zipfile.ZipFile(file.path) as archive:
        size = sum(member.file_size for member in archive.infolist())  # zipfile never gives more than is declared
        if size > allowed:
            raise _too_large(file.name, allowed)
        if _WORKBOOK_PARTS & set(archive.namelist()):
            yield file
            return
        members = [m for m in archive.infolist() if not m.is_dir() and not _is_hidden(Path(m.filename).name)]
        for member in members:
            with archive.open(member) as stream:
                path = _copy(stream, file.name, scratch, allowed)
            inner = File(f"{file.name}/{member.filename}", path, _sha256(path), file.named and len(members) == 1)
            yield from _unpack(inner, scratch, allowed * member.file_size / max(size, 1), depth + 1)


def _copy(stream: IO[bytes], name: str, scratch: Path, allowed: float) -> Path:
    target = scratch / uuid4().hex
    with target.open("wb") as out:
        while chunk := stream.read(CHUNK):
            out.write(chunk)
            if out.tell() > allowed:
                raise _too_large(name, allowed)
    return target


def _too_large(name: str, allowed: float) -> LoadError:
    return past_limit(name, f"its decompressed size is more than {allowed / 2**20:,.0f} MB")


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$"))  # the second is Office's lock file
