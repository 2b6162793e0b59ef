"""`train`, `correct`, `corrections` and `windows`."""

from typing import Annotated

import typer

from moneytrail.cli.options import DEFAULT_LIMIT, By, Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import cut, print_rows

app = typer.Typer()


@app.command()
def train(
    context: typer.Context,
    paper: Annotated[bool, typer.Option(help="Also train the paper's 18 models, which takes most of the time.")] = True,
    samples: Annotated[int, typer.Option(metavar="N", help="Training samples a pattern.")] = 10_000,
    epochs: Annotated[int, typer.Option(metavar="N", help="The most epochs for each of the paper's models.")] = 100,
    force: Annotated[bool, typer.Option("--force", help="Adopt the refitted models even if they are worse.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Refit the autoencoders to this ledger and your corrections, and rerun the paper's experiment on it.

    `run` needs no training. Refitted models replace those in use only if they are better. The tables and heat maps
    go to training.html in the workspace.

    \b
    moneytrail train
    moneytrail train --no-paper
    """
    print_rows(open_workspace(context).train(paper=paper, samples=samples, epochs=epochs, force=force), format)


@app.command()
def correct(
    context: typer.Context,
    community: Annotated[str, typer.Argument(help="An id from `moneytrail communities`.")],
    label: Annotated[
        str,
        typer.Argument(help="collector, sink, collusion, branching, scatter_gather, gather_scatter or unfamiliar."),
    ],
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why.")] = "",
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Record what a community really is, for `train` to learn from.

    \b
    moneytrail correct ID gather_scatter --note "passes on what it collects"
    moneytrail train --no-paper && moneytrail run
    """
    print_rows(open_workspace(context).correct(community, label, note=note, by=by), format)


@app.command()
def corrections(
    context: typer.Context, format: FormatOption = Format.TABLE, limit: LimitOption = DEFAULT_LIMIT
) -> None:
    """List the corrections made to communities' labels, newest first."""
    print_rows(open_workspace(context).corrections(limit), format)


@app.command()
def windows(
    context: typer.Context,
    widths: Annotated[
        list[str] | None, typer.Argument(help="By default day, week, 2w, month and the workspace's own.")
    ] = None,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = DEFAULT_LIMIT,
) -> None:
    """Compare window widths on this ledger. Nothing is stored.

    Look for the narrowest width with a high `covered` (active accounts in a community of four or more) and a high
    `familiar` (communities that an autoencoder knows), and give it to `run --window`.

    \b
    moneytrail windows 3d week month
    """
    print_rows(cut(open_workspace(context).windows(widths or ()), format, limit), format)
