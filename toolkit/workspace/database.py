"""The verbs of the database itself."""

from contextlib import nullcontext
from typing import Any

import pandas as pd

from moneytrail.database.server.home import USER
from moneytrail.errors import QueryError
from moneytrail.ledger.imports import new_revision
from moneytrail.workspace.base import Base


class DatabaseVerbs(Base):
    def start(self) -> None:
        """Make the workspace if need be, and start its local server."""
        self.create()
        self.db.read("database/identify")

    def stop(self) -> bool:
        """Stop the local server, and say whether one ran. The data stays."""
        self.close()
        return bool(self.server and self.server.stop())

    def server_status(self) -> dict[str, Any]:
        """Where the server is and how to sign in. Asking starts nothing."""
        if self.server is None:
            return {"state": "external", "uri": self.settings.uri}
        if (address := self.server.address()) is None:
            return {"state": "stopped", "folder": str(self.server.home)}
        return {
            "state": "running",
            "uri": address.uri,
            "browser": address.browser,
            "user": USER,
            "password_file": str(self.server.home / "password"),
            "pid": address.pid,
            "folder": str(self.server.home),
        }

    def query(self, cypher: str, parameters: dict[str, Any] | None = None, *, write: bool = False) -> pd.DataFrame:
        """Run Cypher. Unless `write` is set, the server refuses any change."""
        db = self.db
        with self.exclusive() if write else nullcontext():
            try:
                rows = db.query(cypher, parameters, write)
            except QueryError as error:
                if error.code.endswith("AccessMode"):
                    raise QueryError("This query would change the database. If you mean it to, add --write.") from error
                raise
            if write:  # it may have touched the ledger
                new_revision(db)
        return rows
