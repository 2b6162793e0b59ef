"""The verbs that answer a request about a person."""

import os
from itertools import chain
from pathlib import Path

import pandas as pd

from moneytrail.cases.case import find_case
from moneytrail.errors import InputError
from moneytrail.ledger import search
from moneytrail.ledger.statement import statement
from moneytrail.loaders import require_whole
from moneytrail.model import time_range as days
from moneytrail.workspace.base import Base
from moneytrail.workspace.decisions import Ids, listed


class SearchVerbs(Base):
    def find(
        self,
        text: str,
        *,
        references: bool = False,
        since: days.Day | None = None,
        until: days.Day | None = None,
        limit: int = 0,
    ) -> pd.DataFrame:
        """Accounts by id, name or owner, the closest first; then transfers by id or reference.

        A large ledger's references are read only if nothing else matches, `references` is set, or a range is given.
        """
        return search.find(self.db, text, days.span(self.settings, since, until), references, limit)

    def statement(
        self,
        *who: Ids,
        since: days.Day | None = None,
        until: days.Day | None = None,
        output: str | os.PathLike[str] | None = None,
    ) -> pd.DataFrame:
        """Every transfer of some accounts, owners, people named in full, or a case's subjects. Both days are included.

        `attrs` has `people` (their accounts), `totals` and `notes`. `output` is a .csv, .xlsx or .parquet file.
        """
        span, db, zone = days.span(self.settings, since, until), self.db, self.settings.timezone
        if output and not Path(output).parent.is_dir():
            raise InputError(f"{output} cannot be written: there is no folder {Path(output).parent}.")
        require_whole(db)
        people: dict[str, list[str]] = {}
        for name in listed(*who):
            case = find_case(db, name, bare=False)
            people |= case.named_subjects() if case else search.require_accounts(db, [name])
        if not (accounts := sorted(set(chain(*people.values())))):
            raise InputError("Name an account, an owner, a person, or a case whose subjects have accounts.")
        table = statement(db, accounts, span, zone)
        table.attrs["people"] = people
        if output:
            from moneytrail.exports import write_table

            write_table(table, output)
        return table
