"""Files that spare a run the work of earlier runs. The database has all that they hold, so any of them may be lost."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from moneytrail.runtime.files import private, replacing

FOLDER = ".summaries"  # hidden, so that a dump leaves it out
_BLOCK = 2**20  # bytes


class Summaries:
    """A file's name says what it was made from. Only the holder of the workspace's lock writes."""

    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / FOLDER

    def named(self, prefix: str) -> list[Path]:
        return sorted(self._folder.glob(f"{prefix}*"))

    def table(self, name: str) -> pa.Table | None:
        """Mapped into memory, and read as far as it is used. Windows would not let a mapped file be replaced."""
        try:
            with (pa.OSFile if os.name == "nt" else pa.memory_map)(str(self._folder / name)) as file:
                return pa.ipc.open_file(file).read_all()
        except (FileNotFoundError, pa.ArrowInvalid):
            return None

    def write_table(self, name: str, table: pa.Table) -> None:
        with self.writing(name) as draft, pa.ipc.new_file(str(draft), table.schema) as file:
            file.write_table(table)

    def array(self, name: str, kind: DTypeLike, rows: int) -> NDArray[Any] | None:
        """Mapped into memory. None if the file is missing or cut short."""
        try:
            return np.asarray(np.memmap(self._folder / name, kind, "c", shape=rows))
        except (FileNotFoundError, ValueError):
            return None

    def new_array(self, name: str, kind: DTypeLike, rows: int) -> NDArray[Any]:
        """What is written to it goes to the file. `settle` that before anything names it."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with open(self._folder / name, "wb", opener=private) as file:
            # A full disk is an error here. Met through the mapping, it would kill the process.
            file.writelines(bytes(_BLOCK) for _ in range(rows * np.dtype(kind).itemsize // _BLOCK + 1))
        return np.asarray(np.memmap(self._folder / name, kind, "r+", shape=rows))

    def settle(self, name: str) -> None:
        """See that a file survives a power cut."""
        with (self._folder / name).open("r+b") as file:
            os.fsync(file.fileno())

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """The file is whole or absent, even after a power cut."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with replacing(self._folder / name) as draft:
            yield draft
            self.settle(draft.name)

    def keep_only(self, prefix: str, names: Collection[str]) -> None:
        """Delete the other files of this kind, and the drafts that a killed run left."""
        for file in self.named(prefix) + self.named(f".*-{prefix}"):
            if file.name not in names:
                with suppress(PermissionError):  # Windows keeps a mapped file, which then goes the next time
                    file.unlink()
