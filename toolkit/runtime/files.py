"""Files that survive a crash and a second command: whole or absent, and locked."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock, Timeout

from moneytrail.errors import InputError
from moneytrail.runtime.notices import Notices


def output_file(given: str | os.PathLike[str]) -> Path:
    """The path of a file to write. A mistake in it is refused before any work is done."""
    path = Path(given).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a new file, readable by its owner alone, that takes the place of `path` when the block succeeds."""
    draft = path.with_name(f".{uuid4().hex[:8]}-{path.name}")
    draft.touch(mode=0o600)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def waiting_for(lock: BaseFileLock, message: str, notices: Notices) -> Iterator[None]:
    """Hold `lock`, and show `message` while someone else has it."""
    try:
        lock.acquire(timeout=0.2)
    except Timeout:
        with notices.step(message):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def private(path: str, flags: int) -> int:
    """An opener that makes a file readable by its owner alone."""
    return os.open(path, flags, 0o600)
