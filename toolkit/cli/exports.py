"""`export`."""

from pathlib import Path
from typing import Annotated

import typer

from moneytrail.cli.options import open_workspace
from moneytrail.runtime.text import printable

app = typer.Typer()


@app.command()
def export(
    context: typer.Context,
    format: Annotated[
        str, typer.Argument(help="csv, excel, parquet, graphml, ftm (FollowTheMoney), bloom or browser.")
    ],
    path: Annotated[
        Path | None, typer.Argument(help="A file or a folder.  [default: exports/ in the workspace]")
    ] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="Only this alert, case, community, customer or account.")
    ] = None,
    table: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only accounts, transfers, alerts or communities.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that are at PATH.")] = False,
) -> None:
    """Write files for other tools, and print their paths.

    \b
    moneytrail export excel ring.xlsx --id CASE-1
    moneytrail export parquet tables/
    moneytrail export bloom
    """
    for file in open_workspace(context).export(format, path, id=id, tables=table or (), overwrite=overwrite).file:
        print(printable(file))
