"""`desk`, and its sign-ins."""

import signal
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moneytrail.cli.options import Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import print_rows, tell
from moneytrail.desk.roles import Role

if TYPE_CHECKING:
    from moneytrail.desk.people import People

app, desk_app = typer.Typer(), typer.Typer(rich_markup_mode=None)
app.add_typer(desk_app, name="desk")
Name = Annotated[str, typer.Argument(help="As the audit log should call them.")]
FIRST_PASSWORD = "That is {}'s first password. It is shown only now, and they replace it when they sign in."


@desk_app.callback(invoke_without_command=True)
def desk(
    context: typer.Context,
    open: Annotated[bool, typer.Option(help="Open the link, and not only print it.")] = True,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="[default: 8474, or any free one]")] = None,
    listen: Annotated[str, typer.Option(metavar="ADDRESS", help="Any other needs --certificate.")] = "127.0.0.1",
    name: Annotated[list[str] | None, typer.Option(metavar="HOST", help="A host name that colleagues type.")] = None,
    certificate: Annotated[Path | None, typer.Option(metavar="FILE", help="For TLS, as PEM.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's private key.")] = None,
) -> None:
    """Work in the browser: the queue, customers, the graph, cases and loads. It serves until Ctrl+C.

    \b
    moneytrail desk
    moneytrail desk add "Jo Doe" --role approver
    moneytrail desk --listen 0.0.0.0 --name desk.bank.lan --certificate desk.pem --key desk.key
    """
    if context.invoked_subcommand:
        return
    from moneytrail.desk.serving import Listening, serving

    listening = Listening(listen, port, name or (), certificate, key)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(open_workspace(context), listening) as served, suppress(KeyboardInterrupt):
        print(served.link(), flush=True)
        entry = "People sign in by name" if served.desk.people.exist else "Whoever has this link gets in, as you"
        tell(f"{entry}. Ctrl+C ends the desk.")
        if open:
            webbrowser.open(served.link(once=True))
        while served.thread.is_alive():
            served.thread.join(1)  # on Windows, an endless wait would not see Ctrl+C


@desk_app.command()
def people(context: typer.Context, format: FormatOption = Format.TABLE, limit: LimitOption = 0) -> None:
    """List the named sign-ins."""
    import pandas as pd

    from moneytrail.desk.people import People

    rows = [(one.name, one.role.value, one.disabled) for one in People(open_workspace(context).session).all()]
    print_rows(pd.DataFrame(rows[: limit or None], columns=["name", "role", "disabled"]), format)


@desk_app.command()
def add(context: typer.Context, name: Name, role: Annotated[Role, typer.Option()] = Role.ANALYST) -> None:
    """Give a person a sign-in, and print its first password. From then on the link lets nobody in."""
    with _changing(context) as (people, by):
        print(people.add(name, role, by))
        tell(FIRST_PASSWORD.format(name))


@desk_app.command()
def role(context: typer.Context, name: Name, role: Role) -> None:
    """Change a person's role. This also enables a disabled sign-in."""
    with _changing(context) as (people, by):
        people.change(name, by, role, disabled=False)


@desk_app.command()
def reset(context: typer.Context, name: Name) -> None:
    """Sign a person out everywhere, and print a new first password."""
    with _changing(context) as (people, by):
        print(people.reset(name, by))
        tell(FIRST_PASSWORD.format(name))


@desk_app.command()
def disable(context: typer.Context, name: Name) -> None:
    """Sign a person out, and keep them out. Their name stays theirs."""
    with _changing(context) as (people, by):
        people.change(name, by, disabled=True)


@contextmanager
def _changing(context: typer.Context) -> Iterator[tuple["People", str]]:
    from moneytrail.desk.people import People, publish

    session = open_workspace(context).session
    session.create()
    yield People(session), str(session.actor)
    publish(session)
