"""`run`, `demo`, `status`, `communities` and `report`."""

from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moneytrail.cli.alerts import print_alerts
from moneytrail.cli.loading import LoadingCommand, loading_keywords, print_load
from moneytrail.cli.options import DEFAULT_LIMIT, Format, FormatOption, LimitOption, open_workspace, workspace_option
from moneytrail.cli.output import print_facts, print_rows
from moneytrail.runtime.text import counted, printable

if TYPE_CHECKING:
    import pandas as pd

    from moneytrail.workspace import Workspace

app = typer.Typer()
SHOWN_AFTER_A_RUN = 5
_ANALYSIS = {
    "none": "not yet; `moneytrail run` does it",
    "unfinished": "running, or interrupted; `moneytrail run` finishes it",
    "outdated": "the ledger has changed since; `moneytrail run` brings it up to date",
    "current": "up to date",
}


@app.command(cls=LoadingCommand)
def run(
    context: typer.Context,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help="Files or folders to load.")] = None,
    window: Annotated[
        str | None,
        typer.Option(metavar="WIDTH", help="week (Monday to Sunday; the default), day, month, 10d, ... Remembered."),
    ] = None,
    period: Annotated[
        str | None, typer.Option(metavar="WIDTH", help="The periods of rank shifts; month by default. Remembered.")
    ] = None,
    our_bank: Annotated[
        str | None, typer.Option(metavar="BANK", help="Rank only this bank's customers. Remembered.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Spread the analysis over this Dask cluster.")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Load, analyse what is new, and write the report.

    \b
    moneytrail run ledger.csv
    moneytrail run ledger.csv --map sender=Payer --map receiver=Payee --window month
    """
    workspace, loading = open_workspace(context), loading_keywords(context)
    outcome = workspace.run(
        *files or [],
        window=window,
        period=period,
        our_bank=our_bank,
        scheduler=scheduler,
        on_loaded=print_load if format == Format.TABLE else None,
        **loading,
    )
    if loading.get("dry_run"):
        print_load(outcome, format)
    else:
        _print_outcome(context, workspace, outcome, format)


@app.command()
def demo(context: typer.Context, format: FormatOption = Format.TABLE) -> None:
    """Invent a ledger with planted schemes, and run it."""
    workspace = open_workspace(context)
    _print_outcome(context, workspace, workspace.demo(), format)


@app.command()
def status(context: typer.Context, format: FormatOption = Format.TABLE, limit: LimitOption = 0) -> None:
    """Say what is loaded and analysed, and where the server is."""
    rows = open_workspace(context).status()
    if format != Format.TABLE:
        print_rows(rows, format)
        return
    from decimal import Decimal

    facts = rows.iloc[0]
    lines = [("workspace", facts.workspace), ("ledger", _ledger(facts))]
    for total in facts.totals:
        amount = f"{Decimal(total['total']):,f} {total['currency']}".strip()
        lines.append(("total", f"{amount} in {counted(total['transfers'], 'transfer')}"))
    lines += [("analysis", _ANALYSIS[facts.analysis]), ("windows", _windows(facts))]
    print_facts(lines + [(name, facts[name]) for name in ("report", "uri", "browser") if isinstance(facts[name], str)])


@app.command()
def communities(
    context: typer.Context,
    pattern: Annotated[str | None, typer.Option(metavar="NAME", help="Only this label of the indicators.")] = None,
    gae_pattern: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this label of the autoencoders, or unfamiliar.")
    ] = None,
    on: Annotated[str | None, typer.Option(metavar="DAY", help="Only the window that holds this day.")] = None,
    account: Annotated[str | None, typer.Option(metavar="ID", help="Only communities with this account.")] = None,
    min_size: Annotated[int, typer.Option(metavar="N", min=0, help="Only those with at least N accounts.")] = 0,
    flows: Annotated[str, typer.Option(metavar="all|unusual", help="Of all flows, or of the unusual ones.")] = "all",
    format: FormatOption = Format.TABLE,
    limit: LimitOption = DEFAULT_LIMIT,
) -> None:
    """List communities with their patterns.

    Those that pass money on or share it come first, and among them the ones that moved most for their size.

    \b
    moneytrail communities --pattern scatter_gather --on 2024-03-12
    moneytrail communities --limit 0 --format csv > communities.csv
    """
    rows = open_workspace(context).communities(
        pattern=pattern, gae_pattern=gae_pattern, on=on, account=account, min_size=min_size, flows=flows, limit=limit
    )
    print_rows(rows, format, ("id", "size", "amount", "pattern", "gae_pattern", "gae_error", "lead"))


@app.command()
def report(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(help="Where to write; by default report.html in the workspace.")
    ] = None,
) -> None:
    """Write the report again, from the stored results."""
    print(printable(str(open_workspace(context).report(file))))


def _print_outcome(context: typer.Context, workspace: "Workspace", outcome: "pd.DataFrame", format: Format) -> None:
    from moneytrail.alerts.listing import Filter, as_table, select

    if format != Format.TABLE:
        print_rows(outcome, format)
        return
    facts = outcome.iloc[0]
    print(f"\n{_ledger(facts)}. {_windows(facts)}; {facts.windows_analysed:,} analysed now.")
    queue = workspace.session.reading(lambda: select(workspace.db, Filter(), SHOWN_AFTER_A_RUN))
    settled = ", ".join(f"{count:,} {name}" for name, count in queue.others.most_common())
    next_steps = []
    if queue.alerts:
        fresh = f"{queue.changes.total():,} new or grown{settled and '; beside them '}{settled}"
        print(f"\nLook at these first, of {counted(queue.total, 'open alert')} ({fresh})")
        print_alerts(as_table(queue.alerts))
        next_steps = [f"show {queue.alerts[0].id}", "alerts"]
    elif settled:
        print(f"\nNo open alerts; {settled}.")
    else:
        print("\nNo flow of money is unusual enough for an alert.")
        print("\nThe first communities")
        print_rows(workspace.communities(limit=SHOWN_AFTER_A_RUN), table_columns=("id", "amount", "reason"))
    print()
    steps = [
        f"moneytrail {step}{workspace_option(context)}"
        for step in ["desk", *next_steps, "communities", "shifts", "browse"]
    ]
    print_facts([("Report", facts.report), *zip_longest(["Next"], steps, fillvalue="")])


def _ledger(facts: "pd.Series[Any]") -> str:
    if not facts.transfers:
        return "No transfers"
    extent = f"{counted(facts.transfers, 'transfer')} among {counted(facts.accounts, 'account')}"
    return f"{extent}, from {facts['first']:%Y-%m-%d} to {facts['last']:%Y-%m-%d}"


def _windows(facts: "pd.Series[Any]") -> str:
    found = counted(facts.communities, "community", "communities")
    return f"{found} in {counted(facts.windows, 'window')} ({facts.window})"
