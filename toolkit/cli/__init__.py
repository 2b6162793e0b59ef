"""The command line: a thin layer over `moneytrail.Workspace`."""

import atexit
import gc
import os
import sys
from typing import Any

import typer

from moneytrail.cli import (
    alerts,
    analysis,
    browser,
    cases,
    customers,
    database,
    decisions,
    desk,
    evaluate,
    exports,
    learning,
    loading,
    options,
    oversight,
    screening,
    search,
    shifts,
    tracing,
    training,
)
from moneytrail.errors import MoneytrailError
from moneytrail.runtime.text import printable
from moneytrail.runtime.threads import leave_unfinished

INTERRUPTED = 130  # the exit status that Typer gives Ctrl-C

app = typer.Typer(
    help="Anti-money-laundering investigation on Neo4j. Try `moneytrail demo`, then `moneytrail run LEDGER.csv`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # a pretty traceback can print the ledger's values
)
_DAILY_WORK = (
    analysis,
    desk,
    loading,
    alerts,
    customers,
    search,
    screening,
    shifts,
    tracing,
    decisions,
    cases,
    oversight,
)
for area in (*_DAILY_WORK, learning, training, evaluate, exports, browser, database):
    app.add_typer(area.app)


def command() -> Any:
    """The whole command line. Every command in it takes the options that name a workspace."""
    root = typer.main.get_command(app)
    options.add_workspace_options(root)
    return root


def console() -> None:
    """The `moneytrail` program."""
    for stream in (sys.stdout, sys.stderr):  # on Windows a redirected one would use the ANSI code page
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    # Imports and queries make millions of objects, among which Python would search for cycles again and again.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)  # and once more on its way out
    try:
        main()
    except SystemExit as stop:
        if stop.code and isinstance(stop.code, int):
            leave_unfinished(stop.code)
        raise


def main(arguments: list[str] | None = None) -> None:
    try:
        command()(arguments, prog_name="moneytrail")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            print("Interrupted. What was done before stays, and the same command finishes the rest.", file=sys.stderr)
        raise
    except BrokenPipeError:  # as in `moneytrail communities | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (MoneytrailError, OSError) as error:
        print(f"Error: {printable(str(error), keep_lines=True)}", file=sys.stderr)
        sys.exit(1)
