"""Files that survive a crash and a second command: whole or absent, and locked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock, Timeout

from moneytrail.runtime.progress import step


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
def waiting_for(lock: BaseFileLock, message: str) -> Iterator[None]:
    """Hold `lock`, and show `message` while someone else has it."""
    try:
        lock.acquire(timeout=0.2)
    except Timeout:
        with step(message):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
