"""The verbs that change the ledger."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail import demo
from moneytrail.ledger import imports
from moneytrail.ledger.search import index_names
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.options import Input, LoadOptions
from moneytrail.loaders.parsing.currencies import given_currency
from moneytrail.workspace.base import Base


class LoadVerbs(Base):
    def load(
        self,
        *sources: Input | Sequence[Input],
        dry_run: bool = False,
        recheck: bool = True,
        timezone: str | None = None,
        base_currency: str | None = None,
        pseudo_accounts: Sequence[str] | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Load files, folders or DataFrames, and give each one's reconciliation as a row.

        `options` are those of `LoadOptions`, such as `map={"sender": "payer"}`, `accounts` and `rates`. The three
        settings are remembered if the load succeeds. Unless every source can be read, nothing changes.
        Without `recheck`, a file that is loaded whole is not read and reconciled again.
        A dry run changes nothing, and adds how each column was understood (`columns`), the first rows (`sample`)
        and what would stop the load (`problem`). With no source at all, only the setting `pseudo_accounts` is applied.
        """
        from moneytrail.loaders import pipeline

        inputs: list[Any] = [
            one for source in sources for one in (source if isinstance(source, list | tuple) else [source])
        ]
        if wrong := [one for one in inputs if not isinstance(one, str | os.PathLike | pd.DataFrame)]:
            raise LoadError(f"A source is a path or a pandas DataFrame, not a {type(wrong[0]).__name__}.")
        named = [pseudo_accounts] if isinstance(pseudo_accounts, str) else pseudo_accounts
        changes = {
            "timezone": timezone,
            "base_currency": given_currency(base_currency, "--base-currency"),
            "pseudo_accounts": tuple(dict.fromkeys([*self.settings.pseudo_accounts, *named])) if named else None,
        }
        settings, chosen = self.settings.changed(**changes), LoadOptions(**options)
        if dry_run:
            has_database = not (self.server and self.server.is_new)
            return pipeline.preview(self.db if has_database else None, inputs, chosen, settings)
        with self.exclusive():
            self._keep_apart_from_demo(inputs)
            outcome = pipeline.load(self, inputs, chosen, settings, recheck)
            self.remember(**changes)
            index_names(self.db, wait=False)
        return outcome

    def imports(self) -> pd.DataFrame:
        """Every import, oldest first, with its reconciliation."""
        return imports.list_imports(self.db)

    def unload(self, which: int | str | Path) -> pd.DataFrame:
        """Take back an import, named by its id or its file. Transfers that other imports hold stay."""
        from moneytrail.loaders.writing import side_files, unload

        self.require_workspace()
        with self.exclusive():
            record = unload.find_import(self.db, which)
            counts = unload.unload(self.db, record)
            side_files.remove(self.folder, record["file"], record["sha256"])
        return pd.DataFrame([{"id": record["id"], "file": record["file"], **counts}])

    def _keep_apart_from_demo(self, inputs: Sequence[Input]) -> None:
        """Invented transfers among real ones would falsify every result, whichever came first."""
        if not inputs or not (self.folder / demo.FOLDER).exists() or (self.server and self.server.is_new):
            return
        stored = [record["file"] for record in imports.read_imports(self.db) if record["kind"] == imports.TRANSFERS]
        is_demo = {
            not isinstance(file, pd.DataFrame) and Path(file).name == demo.TRANSFERS for file in [*stored, *inputs]
        }
        if len(is_demo) > 1:
            raise LoadError(
                f"The demo's invented ledger must not mix with another, as it would in {self.folder}. "
                "Give each a folder of its own with --workspace."
            )
