"""`screen` and `watchlists`."""

from typing import Annotated

import typer

from moneytrail.cli.options import By, Format, FormatOption, Shown, open_workspace
from moneytrail.cli.output import cut, print_rows

app = typer.Typer()


@app.command()
def screen(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="People or firms, each in quotation marks.")],
    born: Annotated[str | None, typer.Option("--born", "--date-of-birth", metavar="DAY", help="Or a year.")] = None,
    kind: Annotated[str | None, typer.Option(metavar="person|firm", help="What the names are of.")] = None,
    format: FormatOption = Format.TABLE,
    limit: Shown = None,
) -> None:
    """Look names up on the watchlists, in any spelling, script or order of words.

    \b
    moneytrail screen "Yousef Al Kharrouby" "Orient Pearl Shipping"
    moneytrail screen "Viktor Zhelezniakov" --born 1961-03-04
    """
    rows = open_workspace(context).screen(names, born=born, kind=kind)
    columns = ["query", "name", "list", "score", *["matched"] * bool(rows.matched.ne(rows.name).any())]
    columns += ["date_of_birth", *["birth"] * bool(born)] * bool(rows.date_of_birth.notna().any())
    print_rows(cut(rows, format, limit), format, columns)


@app.command()
def watchlists(
    context: typer.Context,
    remove: Annotated[list[str] | None, typer.Option(metavar="LIST", help="Take this list away.")] = None,
    by: By = None,
    format: FormatOption = Format.TABLE,
    limit: Shown = None,
) -> None:
    """List the loaded watchlists. `load --watchlist FILE` adds or replaces one."""
    workspace = open_workspace(context)
    if remove:
        workspace.remove_watchlist(remove, by=by)
    rows = cut(workspace.watchlists(), format, limit)
    print_rows(rows, format, ["list", "entries", "file", "loaded_at"], workspace.settings.timezone)
