"""Progress bars and messages on standard error. Silent until `show()` is called, as the command line does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from time import perf_counter

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from moneytrail.runtime.text import printable

_console = Console(stderr=True, quiet=True, markup=False, highlight=False, emoji=False)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    console=_console,
    transient=True,
    redirect_stdout=False,
    refresh_per_second=4,
)
_bars_lock = Lock()
WORTH_A_LINE = 1.0  # seconds; quicker steps leave no trace


def show(visible: bool = True) -> None:
    _console.quiet = not visible


def note(message: str) -> None:
    _console.print(printable(message, keep_lines=True), soft_wrap=True)


@contextmanager
def step(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs. The block gets a function that advances the bar."""
    began = perf_counter()
    with _bars_lock:
        task = _bars.add_task(printable(description), total=total)
        if _console.is_terminal and not _console.quiet:
            _bars.start()
    try:
        yield lambda amount: _bars.advance(task, amount)
    finally:
        with _bars_lock:
            _bars.remove_task(task)
            if not _bars.tasks and _bars.live.is_started:
                _bars.stop()
    if (seconds := perf_counter() - began) >= WORTH_A_LINE:
        note(f"{description}: {seconds:.1f} s")
