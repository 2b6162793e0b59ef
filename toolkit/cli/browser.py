"""`browse`."""

from typing import Annotated

import typer

from moneytrail.cli.options import open_workspace
from moneytrail.cli.output import tell

app = typer.Typer()


@app.command()
def browse(
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(help="An alert, case, community or account to show.")] = None,
    open: Annotated[bool, typer.Option(help="Open the link, and not only print it.")] = True,
) -> None:
    """Open Neo4j Browser with moneytrail's style, tour and saved queries.

    \b
    moneytrail browse
    moneytrail browse DE02120300000000202051
    """
    facts = open_workspace(context).browse(id, open=open)
    if "link" in facts:
        print(facts["link"])
        tell(f"Sign in as {facts['user']}. The password is in {facts['password_file']}")
        if facts["query"]:
            tell("The query is then in the editor: run it with Ctrl+Enter.")
    else:
        tell(
            f"Open your server's Browser, and drop style.grass and queries.zip from {facts['assets']} on it. "
            "Run `:config autoComplete: false` there, or it adds transfers that a query did not ask for."
        )
        if facts["query"]:
            tell("Then run this query:")
            print(facts["query"])
