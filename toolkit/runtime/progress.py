"""The process's own notices, for code that is not yet given any."""

from moneytrail.runtime.terminal import Terminal

TERMINAL = Terminal(quiet=True)
note, step = TERMINAL.note, TERMINAL.step


def show(visible: bool = True) -> None:
    TERMINAL.console.quiet = not visible
