"""The server, and the ways from it into other tools."""

import webbrowser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail import backup, status
from moneytrail.audit import analysts
from moneytrail.browser.queries import browser_link, query_for
from moneytrail.database.server.home import USER
from moneytrail.errors import InputError, QueryError
from moneytrail.exports import export, selection
from moneytrail.ledger.revisions import new_revision
from moneytrail.model.accounts import Account
from moneytrail.model.customers import Customer
from moneytrail.model.records import properties_of
from moneytrail.runtime.text import few
from moneytrail.views.lookup import kind_of
from moneytrail.workspace.base import Base, File, Ids, listed


class ServerVerbs(Base):
    def start(self) -> None:
        """Make the workspace if need be, and start its local server."""
        self.session.create()
        self.db.read("database/identify")

    def stop(self) -> bool:
        """Stop the local server, and say whether one ran. The data stays."""
        self.close()
        return bool(self.server and self.server.stop())

    def server_status(self) -> dict[str, Any]:
        """Where the server is and how to sign in. Asking starts nothing."""
        return properties_of(status.server_status(self.session))

    def dump(self, file: File) -> Path:
        """Write the database, settings, models, labels and other files to a new file. No password is in it."""
        backup.dump(self.session, path := Path(file).expanduser().resolve())
        return path

    def restore(self, file: File) -> Path:
        """Make this workspace, whose folder must be new or empty, from a dump."""
        backup.restore(self.session, Path(file).expanduser())
        return self.folder

    def analysts(self) -> pd.DataFrame:
        """The server's named users."""
        return pd.DataFrame({"analyst": analysts.analysts(self.db)})

    def add_analyst(self, name: str) -> str:
        """Give a person a sign-in of their own on the server, and return its password, which is stored nowhere."""
        return analysts.add_analyst(self.db, name)

    def remove_analyst(self, name: str) -> None:
        analysts.remove_analyst(self.db, name)

    def export(
        self, format: str, path: File | None = None, *, id: str | None = None, tables: Ids = (), overwrite: bool = False
    ) -> pd.DataFrame:
        """Write the workspace, or the alert, case, community, customer or account `id`, and list the files.

        `format` is csv, excel, parquet, graphml or ftm; or bloom or browser for those tools' assets. `path` is a file
        if it has a suffix and is no folder; by default, files go to `exports` in the workspace. A file elsewhere is
        replaced only with `overwrite`. The audit log records each export of data.
        """
        place = Path(path).expanduser() if path else None
        files = export.export(self.session, format, place, id, listed(tables), overwrite)
        return pd.DataFrame({"file": [str(file) for file in files], "bytes": [file.stat().st_size for file in files]})

    def subgraph(self, id: str) -> Any:
        """An alert, case, community, customer or account as a py2neo `Subgraph`. It needs the extra `py2neo`."""
        from moneytrail.exports.notebook import subgraph

        return subgraph(selection.Selection(self.session, selection.target_named(self.session, id)))

    def browse(self, id: str | None = None, *, open: bool = True) -> dict[str, str | None]:
        """Open Browser, with the query for an alert, case, community or account in its editor.

        The answer has that `query`, and the `link`, `user` and `password_file`. With someone's own server it has
        `assets` in their place: a folder with the style, guide and saved queries.
        """
        self.session.require_workspace()
        target = None if id is None else selection.target_named(self.session, id)
        if isinstance(target, Customer):
            if len(target.accounts) != 1:
                raise InputError(
                    f"Browser opens one account, and {target.id} has: {few(target.accounts, 10) or 'none'}."
                )
            target = Account(target.accounts[0])
        query = query_for(kind_of(target), target.id) if target else None
        if self.server is None:
            self.export("browser")
            return {"query": query, "assets": str(self.folder / "exports")}
        self.start()
        link = browser_link(self.server.start(), query)
        if open:
            webbrowser.open(link)
        return {"query": query, "link": link, "user": USER, "password_file": str(self.server.home / "password")}

    def query(self, cypher: str, parameters: dict[str, Any] | None = None, *, write: bool = False) -> pd.DataFrame:
        """Run Cypher. Unless `write` is set, the server refuses any change."""
        db = self.db
        with self.session.exclusive() if write else nullcontext():
            try:
                table = db.query(cypher, parameters, write)
            except QueryError as error:
                if error.code.endswith("AccessMode"):
                    raise InputError("This query would change the database. If you mean it to, add --write.") from error
                raise
            if write:  # it may have touched the ledger
                new_revision(db)
        return table
