"""`trace`."""

from pathlib import Path
from typing import Annotated

import typer

from moneytrail.cli.options import DEFAULT_LIMIT, Format, FormatOption, Since, Until, open_workspace
from moneytrail.cli.output import cut, print_rows, tell

app = typer.Typer()


@app.command()
def trace(
    context: typer.Context,
    accounts: Annotated[list[str] | None, typer.Argument(metavar="[ACCOUNT]...", help="Whose money to follow.")] = None,
    transfer: Annotated[list[str] | None, typer.Option(metavar="ID", help="Follow this transfer instead.")] = None,
    backward: Annotated[bool, typer.Option("--backward", help="Find where the money came from.")] = False,
    rule: Annotated[
        str, typer.Option("--rule", metavar="RULE", help="pro-rata, fifo, lifo or lowest-intermediate-balance (lib).")
    ] = "pro-rata",
    since: Since = None,
    until: Until = None,
    max_hops: Annotated[int | None, typer.Option(metavar="N", help="Go at most this many transfers away.")] = None,
    min_amount: Annotated[
        float | None, typer.Option(metavar="AMOUNT", help="Follow an account once it has received this; 0 is all.")
    ] = None,
    zero_opening: Annotated[
        bool, typer.Option("--zero-opening", help="Assume that accounts open empty, and get unseen money when short.")
    ] = False,
    by_transfer: Annotated[bool, typer.Option("--by-transfer", help="List the transfers, not the accounts.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The drawing's page.  [default: trace.html in the workspace]")
    ] = None,
    format: FormatOption = Format.TABLE,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help=f"The most rows to print; 0 is all.  [default: {DEFAULT_LIMIT} in a table]"
        ),
    ] = None,
) -> None:
    """Follow money in time order, to the cent. `held` sums to the amount traced.

    \b
    moneytrail trace DE02120300000000202051 --since 2024-03-01
    moneytrail trace --transfer T-1042 --backward --rule fifo
    """
    workspace = open_workspace(context)
    report = report or workspace.folder / "trace.html"
    rows = workspace.trace(
        accounts or (),
        transfer=transfer or (),
        backward=backward,
        rule=rule,
        since=since,
        until=until,
        max_hops=max_hops,
        min_amount=min_amount,
        zero_opening=zero_opening,
        by_transfer=by_transfer,
        report=report,
    )
    columns = ["id", "timestamp", "sender", "receiver", "amount", "currency", "traced"]
    if not by_transfer:
        columns = ["account", "received", "held", "hops", "outcome", *["name"] * int(rows.name.notna().any())]
    print_rows(cut(rows, format, limit, DEFAULT_LIMIT), format, columns)
    tell(f"The flow is drawn in {report}")
