"""`find` and `statement`."""

from pathlib import Path
from typing import Annotated

import typer

from moneytrail.cli.options import (
    DEFAULT_LIMIT,
    By,
    Format,
    FormatOption,
    LimitOption,
    Shown,
    Since,
    Until,
    open_workspace,
)
from moneytrail.cli.output import cut, print_rows, tell
from moneytrail.runtime.text import counted

app = typer.Typer()


@app.command()
def find(
    context: typer.Context,
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="All or part of a name, owner, id or reference.")],
    references: Annotated[bool, typer.Option("--references", help="Read references even in a large ledger.")] = False,
    since: Since = None,
    until: Until = None,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = DEFAULT_LIMIT,
) -> None:
    """Search accounts and transfers. Case, accents and the order of words do not matter.

    \b
    moneytrail find muller jurgen
    moneytrail find "invoice 4711" --since 2024-03-01 --until 2024-03-31
    """
    workspace = open_workspace(context)
    rows = workspace.find(" ".join(text), references=references, since=since, until=until, limit=limit)
    if format != Format.TABLE:
        print_rows(rows, format)
        return
    for _, part in rows.drop(columns="matched").groupby("kind"):
        filled = [name for name in part.columns if any(map(bool, part[name].dropna()))]
        print_rows(part, format, filled, workspace.settings.timezone)
    if rows.empty:
        tell("Nothing matches. Try fewer words, or part of one.")


@app.command()
def statement(
    context: typer.Context,
    who: Annotated[list[str], typer.Argument(metavar="WHO...", help="Accounts, owners, full names, or a case.")],
    since: Since = None,
    until: Until = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="An .html, .xlsx, .csv or .parquet file.")
    ] = None,
    recipient: Annotated[
        str | None, typer.Option("--for", metavar="TEXT", help="Who asked for it, and their reference.")
    ] = None,
    by: By = None,
    format: FormatOption = Format.TABLE,
    limit: Shown = None,
) -> None:
    """List every transfer into and out of a person's accounts. The audit log records it.

    \b
    moneytrail statement "Jürgen Müller" --since 2024-01-01 --until 2024-06-30 --output mueller.xlsx
    """
    workspace = open_workspace(context)
    rows = workspace.statement(who, since=since, until=until, output=output, recipient=recipient, by=by)
    if output:
        tell(f"Wrote {counted(len(rows), 'transfer')} to {output}")
        return
    given = [name for name in ("counterparty_name", "reference") if rows[name].notna().any()]
    columns = ["timestamp", "account", "direction", "amount", "currency", "counterparty", *given]
    print_rows(cut(rows, format, limit), format, columns, workspace.settings.timezone)
