"""`browse`."""

from typing import Annotated

import typer

from moneytrail.cli.options import open_workspace

app = typer.Typer()


@app.command()
def browse(
    id: Annotated[str | None, typer.Argument(help="An alert, case, community or account to show.")] = None,
    open: Annotated[bool, typer.Option(help="Open the link, and not only print it.")] = True,
) -> None:
    """Open Neo4j Browser with moneytrail's style, tour and saved queries.

    \b
    moneytrail browse
    moneytrail browse DE02120300000000202051
    """
    from moneytrail.runtime.progress import note

    facts = open_workspace().browse(id, open=open)
    if "link" in facts:
        print(facts["link"])
        note(f"Sign in as {facts['user']}. The password is in {facts['password_file']}")
        if facts["query"]:
            note("The query is then in the editor: run it with Ctrl+Enter.")
    else:
        note(
            f"Open your server's Browser, and drop style.grass and queries.zip from {facts['assets']} on it. "
            "Run `:config autoComplete: false` there, or it adds transfers that a query did not ask for."
        )
        if facts["query"]:
            note("Then run this query:")
            print(facts["query"])
