"""Loading the ledger, and what can be asked of it without a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from moneytrail.cases import disclosures
from moneytrail.cases.subjects import people_named
from moneytrail.customers.reading import accounts_with
from moneytrail.ledger import imports, search
from moneytrail.ledger.accounts import find_account
from moneytrail.ledger.statement import read_statement
from moneytrail.ledger.whole import of_one_ledger
from moneytrail.model.time_range import Day, TimeRange
from moneytrail.runtime.files import output_file
from moneytrail.runtime.text import given_text
from moneytrail.screening import verbs as screening
from moneytrail.tracing.request import Request
from moneytrail.tracing.result import Trace
from moneytrail.tracing.rules import Rule
from moneytrail.workspace.base import Base, File, Ids, listed

if TYPE_CHECKING:
    from moneytrail.loaders.options import Input


class LedgerVerbs(Base):
    def load(
        self,
        *sources: "Input | Sequence[Input]",
        dry_run: bool = False,
        recheck: bool = True,
        timezone: str | None = None,
        base_currency: str | None = None,
        pseudo_accounts: Ids | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Load files, folders or DataFrames, and give each one's reconciliation as a row.

        `options` are those of `LoadOptions`, such as `map={"sender": "payer"}`, `accounts` and `rates`, and
        `watchlist`, which is one source or several. The three settings are remembered if the load succeeds.
        Unless every source can be read, nothing changes.
        Without `recheck`, a file that is loaded whole is not read and reconciled again.
        A dry run changes nothing, and adds how each column was understood (`columns`), the first rows (`sample`)
        and what would stop the load (`problem`). With no source at all, only the setting `pseudo_accounts` is applied.
        """
        from moneytrail.loading import load

        options |= {"timezone": timezone, "base_currency": base_currency, "pseudo_accounts": listed(pseudo_accounts)}
        return load(self.session, sources, dry_run=dry_run, recheck=recheck, **options)

    def imports(self) -> pd.DataFrame:
        """Every import, oldest first, with its reconciliation; and then the watchlists, which have no id."""
        return screening.with_watchlists(self.db, imports.list_imports(self.db))

    def unload(self, which: int | str | Path) -> pd.DataFrame:
        """Take back an import, named by its id or its file. Transfers that other imports hold stay."""
        from moneytrail.loading import unload

        return unload(self.session, which)

    def find(
        self, text: str, *, references: bool = False, since: Day | None = None, until: Day | None = None, limit: int = 0
    ) -> pd.DataFrame:
        """Accounts by id, name, owner, address, phone, e-mail or device; then transfers by id or reference.

        A large ledger's references are read only if nothing else matches, `references` is set, or a range is given.
        """
        during = TimeRange.given(self.settings, since, until)
        return search.find(self.session, text, during, references, limit, accounts_with)

    def screen(self, *names: Ids, born: Day | None = None, kind: str | None = None, limit: int = 0) -> pd.DataFrame:
        """The watchlists' hits for some names, of people `born` on a day or in a year, or of the `kind` firm."""
        return screening.screen(self.session, listed(*names), None if born is None else str(born), kind, limit)

    def watchlists(self) -> pd.DataFrame:
        """The loaded lists. `load(watchlist=...)` adds or replaces one."""
        return screening.list_watchlists(self.session)

    def remove_watchlist(self, *names: Ids, by: str | None = None) -> None:
        self.session.require_workspace()
        screening.remove_watchlists(self.session, listed(*names), by)

    def statement(
        self,
        *who: Ids,
        since: Day | None = None,
        until: Day | None = None,
        output: File | None = None,
        recipient: str | None = None,
        by: str | None = None,
    ) -> pd.DataFrame:
        """Every transfer of some accounts, owners, people named in full, or a case's subjects. Both days are included.

        `attrs` has `people` (their accounts), `period`, `totals` and `notes`. `output` is an .html, .xlsx, .csv or
        .parquet file. The audit log records the statement, and its `recipient`.
        """
        during, path = TimeRange.given(self.settings, since, until), output_file(output) if output else None
        people, actor = people_named(self.db, listed(*who)), self.session.log(by).actor
        recipient = recipient and given_text(recipient, "A recipient")
        found = of_one_ledger(self.session, lambda: read_statement(self.db, people, during, self.settings.timezone))
        if path:
            from moneytrail.reports.statement import write_statement

            write_statement(self.session, found, path, recipient, actor.name)
        disclosures.record_statement(self.session, found, path, recipient, by)
        for line in found.remarks:
            self.session.notices.note(line)
        return found.table()

    def trace(
        self,
        *accounts: Ids,
        transfer: Ids = (),
        backward: bool = False,
        rule: str = Rule.PRO_RATA,
        since: Day | None = None,
        until: Day | None = None,
        max_hops: int | None = None,
        min_amount: float | None = None,
        zero_opening: bool = False,
        by_transfer: bool = False,
        report: File | None = None,
    ) -> pd.DataFrame:
        """Follow what the accounts paid out (or, backward, were paid), or one or more transfers.

        A row is an account: `held` sums to the amount traced, and `transfers` has the ids of those that brought it
        traced money. With `by_transfer`, a row is such a transfer. The table's `attrs` have `traced` (a Decimal),
        `currency`, `rule`, and `notes`: where the money is, and what was assumed. `report` is a page to draw it on.
        """
        db, during = self.db, TimeRange.given(self.settings, since, until)
        path = output_file(report) if report else None
        ids = listed([found.id if (found := find_account(db, typed)) else typed for typed in listed(*accounts)])
        limits = max_hops, min_amount, zero_opening
        request = Request(tuple(ids), tuple(listed(transfer)), backward, Rule.named(rule), during, *limits)
        with self.session.notices.step("Following the money"):
            trace = of_one_ledger(self.session, lambda: Trace.of(db, request, self.session.our_bank))
        if path:
            from moneytrail.reports.trace import write_trace

            write_trace(db, trace, path, self.settings.timezone)
        for line in trace.notes:
            self.session.notices.note(line.replace("\n", "\\n"))
        return trace.table(db, by_transfer)
