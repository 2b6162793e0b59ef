"""`oversight ...`."""

from pathlib import Path
from typing import Annotated

import typer

from moneytrail.cli.options import By, Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import print_rows, tell

app = typer.Typer()
oversight = typer.Typer(help="Reports for the manager and the auditor.", no_args_is_help=True)
app.add_typer(oversight, name="oversight")

Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write it as a page.")]


@oversight.command()
def month(
    context: typer.Context,
    month: Annotated[
        str | None, typer.Argument(metavar="[MONTH]", help="Such as 2027-01.  [default: this one]")
    ] = None,
    report: Report = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Report a month's work: raised, closed, the backlog by age, hit rates, time to decide and filings."""
    rows = open_workspace(context).monthly_report(month, report=report)
    if format != Format.TABLE:
        print_rows(rows, format)
        return
    print(f"Monitoring in {rows.month[0]}")
    for title, part in rows.groupby("section", sort=False):
        part = part.assign(row=part.groupby("measure").cumcount())
        table = part.pivot(index=["row", "name"], columns="measure", values="value")[part.measure.unique()]
        print()
        print_rows(table.reset_index().drop(columns="row").rename(columns={"name": title}))


@oversight.command()
def coverage(
    context: typer.Context, report: Report = None, format: FormatOption = Format.TABLE, limit: LimitOption = 0
) -> None:
    """List the risks that the last run looked for, with their thresholds, and those that it did not."""
    rows = open_workspace(context).coverage(report=report, limit=limit)
    if format != Format.TABLE:
        print_rows(rows, format)
        return
    print("Covered")
    print_rows(rows[rows.covered], format, ["detector", "name", "risk", "thresholds"])
    print("\nNot covered")
    print_rows(rows[~rows.covered], format, ["detector", "name", "risk", "why_not"])


@oversight.command()
def sample(
    context: typer.Context,
    size: Annotated[int, typer.Option(min=1, metavar="N", help="How many customers.")] = 25,
    seed: Annotated[
        int, typer.Option(metavar="N", help="The same seed draws the same sample from the same results.")
    ] = 0,
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Draw customers without an alert, to review: half from just below the cut, and half from all the rest."""
    print_rows(
        open_workspace(context).sample(size, seed=seed, by=by),
        format,
        ["stratum", "of", "customer", "name", "risk", "reason"],
    )
    tell("Review each with `moneytrail show CUSTOMER`. `moneytrail case open CUSTOMER` takes one up.")
