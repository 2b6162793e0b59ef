"""Where a command's remarks and progress go. Whoever calls a verb passes this in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[float], None]


class Notices:
    """Drops everything. The terminal and the desk override both methods, which threads may call at once."""

    def note(self, message: str) -> None:
        """Something that the user should know of the result."""

    @contextmanager
    def step(self, description: str, total: float | None = None) -> Iterator[Advance]:
        """Work that may take a while. The block gets a function that advances it towards `total`."""
        yield lambda _: None


class Collected(Notices):
    """Keeps the notes, for a caller who shows them afterwards."""

    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        self.notes.append(message)


SILENT = Notices()
