"""Notices on standard error, with progress bars where that is a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from time import perf_counter

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from moneytrail.runtime.notices import Advance, Notices
from moneytrail.runtime.text import printable

WORTH_A_LINE = 1.0  # seconds; quicker steps leave no trace


class Terminal(Notices):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        self._bars = Progress(
            *columns, console=self._console, transient=True, redirect_stdout=False, refresh_per_second=4
        )
        self._lock = Lock()

    def note(self, message: str) -> None:
        self._console.print(printable(message, keep_lines=True), soft_wrap=True)

    @contextmanager
    def step(self, description: str, total: float | None = None) -> Iterator[Advance]:
        began, bars = perf_counter(), self._bars
        with self._lock:
            task = bars.add_task(printable(description), total=total)
            if self._console.is_terminal:
                bars.start()
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            with self._lock:
                bars.remove_task(task)
                if not bars.tasks and bars.live.is_started:
                    bars.stop()
        if (seconds := perf_counter() - began) >= WORTH_A_LINE:
            self.note(f"{description}: {seconds:.1f} s")
