"""Options that many commands share."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from moneytrail.workspace import Workspace


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


DEFAULT_LIMIT = 20
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]
LimitOption = Annotated[int, typer.Option("--limit", min=0, metavar="N", help="The most rows to print; 0 is all.")]
By = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Who acts.  [default: the server's user, $MONEYTRAIL_ANALYST or your login]"),
]
Reason = Annotated[str, typer.Option("--reason", "--note", metavar="TEXT", help="Why. It goes into the audit log.")]
Note = Annotated[str, typer.Option(metavar="TEXT", help="A note for the log.", show_default=False)]
Shown = Annotated[
    int | None, typer.Option("--limit", min=0, metavar="N", help="The most rows; 0 is all.  [default: 50 in a table]")
]
Since = Annotated[str | None, typer.Option("--since", "--from", metavar="DAY", help="The first day, or time.")]
Until = Annotated[
    str | None, typer.Option("--until", "--to", metavar="DAY", help="The last day, or the time at which to stop.")
]


def open_workspace(context: typer.Context) -> "Workspace":
    """The workspace that this command line names. It is closed when the command ends."""
    from moneytrail.runtime.terminal import Terminal
    from moneytrail.workspace import Workspace

    folder, uri = context.meta.get("workspace"), context.meta.get("uri")
    return context.with_resource(Workspace(folder, uri=uri, notices=Terminal()))


def workspace_option(context: typer.Context) -> str:
    """What a suggested command needs at its end to reach the same workspace."""
    folder = context.meta.get("workspace")
    return f" --workspace {shlex.quote(str(folder))}" if folder else ""


def add_workspace_options(command: Any) -> None:
    """Let `--workspace` and `--uri` stand before or after any command's name, without each command declaring them."""
    holder = typer.Typer(add_completion=False)
    holder.command()(_workspace_options)
    shared = typer.main.get_command(holder).params
    pending = [command]
    while pending:
        pending[0].params.extend(shared)
        pending = [*pending[1:], *getattr(pending[0], "commands", {}).values()]


def _keep(context: typer.Context, parameter: typer.CallbackParam, value: Any) -> None:
    if value is not None:
        context.meta[str(parameter.name)] = value


def _workspace_options(
    workspace: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The workspace's folder.  [default: $MONEYTRAIL_WORKSPACE or ./moneytrail-workspace]",
            callback=_keep,
            expose_value=False,
        ),
    ] = None,
    uri: Annotated[
        str | None,
        typer.Option(
            "--uri",
            metavar="URI",
            help="Your own Neo4j server, signed in to with NEO4J_USERNAME and NEO4J_PASSWORD. Remembered.",
            callback=_keep,
            expose_value=False,
        ),
    ] = None,
) -> None: ...
