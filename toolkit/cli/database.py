"""`query` and `db`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moneytrail.cli.options import Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import cut, print_facts, print_rows, tell
from moneytrail.errors import ConflictError

if TYPE_CHECKING:
    from moneytrail.database.server.local import LocalServer
    from moneytrail.workspace import Workspace

app = typer.Typer()
db = typer.Typer(help="The workspace's local Neo4j server.", no_args_is_help=True)
app.add_typer(db, name="db")


@app.command()
def query(
    context: typer.Context,
    cypher: Annotated[str, typer.Argument(help="One Cypher statement.")],
    write: Annotated[bool, typer.Option("--write", help="Allow it to change the database.")] = False,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = 0,
) -> None:
    """Run Cypher. It is read-only unless --write is given.

    \b
    moneytrail query "MATCH (c:Community) RETURN c.pattern, count(*)"
    """
    print_rows(cut(open_workspace(context).query(cypher, write=write), format, limit), format)


@db.command()
def start(context: typer.Context) -> None:
    """Start the server, fetching it first if this machine has none."""
    workspace = open_workspace(context)
    _local(workspace)
    workspace.start()
    print_facts((name, value) for name, value in workspace.server_status().items() if value is not None)


@db.command()
def stop(context: typer.Context) -> None:
    """Stop the server. The data stays."""
    stopped = _local(open_workspace(context)).stop()
    tell("Neo4j has stopped." if stopped else "Neo4j was not running.")


@db.command()
def status(context: typer.Context, format: FormatOption = Format.TABLE) -> None:
    """Say whether the server runs, and how to sign in. This starts nothing."""
    import pandas as pd

    facts = open_workspace(context).server_status()
    if format == Format.TABLE:
        print_facts((name, value) for name, value in facts.items() if value is not None)
    else:
        print_rows(pd.DataFrame([facts]), format)


@db.command()
def dump(context: typer.Context, file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Write the whole workspace, without passwords, to one file. The server stops meanwhile."""
    path = open_workspace(context).dump(file)
    tell(f"The workspace is in {path} ({path.stat().st_size / 1e6:,.1f} MB).")


@db.command()
def restore(context: typer.Context, file: Annotated[Path, typer.Argument(help="What `db dump` wrote.")]) -> None:
    """Make a workspace from a dump, in a new or empty folder. It never overwrites one.

    \b
    moneytrail db restore march.dump --workspace march
    """
    tell(f"The workspace is restored in {open_workspace(context).restore(file)}.")


@db.command()
def analysts(context: typer.Context, format: FormatOption = Format.TABLE, limit: LimitOption = 0) -> None:
    """List the people who have a sign-in of their own."""
    print_rows(cut(open_workspace(context).analysts(), format, limit), format)


@db.command()
def add_analyst(context: typer.Context, name: Annotated[str, typer.Argument(help="Such as j.doe.")]) -> None:
    """Give a person a sign-in of their own, and print its password."""
    workspace = open_workspace(context)
    print(workspace.add_analyst(name))
    tell(f"That is {name}'s password, and it is not shown again.")
    tell(f"With it in NEO4J_PASSWORD, and NEO4J_USERNAME={name}, they begin in a folder of their own:")
    tell(f"  moneytrail alerts --uri {workspace.db.uri}")


@db.command()
def remove_analyst(
    context: typer.Context, name: Annotated[str, typer.Argument(help="As `db analysts` lists it.")]
) -> None:
    """Take a person's sign-in away. What they decided stays."""
    open_workspace(context).remove_analyst(name)
    tell(f"{name} can no longer sign in.")


def _local(workspace: "Workspace") -> "LocalServer":
    if workspace.server is None:
        raise ConflictError(
            f"This workspace uses {workspace.settings.uri}, which moneytrail neither starts nor stops. "
            "For a local server, take `uri` out of moneytrail.toml."
        )
    return workspace.server
