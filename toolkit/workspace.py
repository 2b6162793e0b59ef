"""The Python interface. Each verb reads its arguments, calls the part that does the work, and gives a table."""

import getpass
import os
import webbrowser
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self, TypeVar

import pandas as pd

from moneytrail import backup, status, training, updating
from moneytrail.alerts import listing, rankings
from moneytrail.audit import analysts
from moneytrail.browser.queries import browser_link, query_for
from moneytrail.cases import (
    approvals,
    assignments,
    attachments,
    casework,
    decisions,
    disclosures,
    finishing,
    history,
    material,
    stored,
    verification,
)
from moneytrail.cases.narrative.text import Narrative, missing, narrative_of
from moneytrail.customers import link_store
from moneytrail.customers.reading import accounts_with
from moneytrail.database import Database
from moneytrail.database.server.home import USER
from moneytrail.database.server.local import LocalServer
from moneytrail.errors import InputError, QueryError
from moneytrail.exports import export, selection
from moneytrail.ledger import imports, search
from moneytrail.ledger.accounts import find_account
from moneytrail.ledger.statement import read_statement
from moneytrail.ledger.whole import of_one_ledger
from moneytrail.model.alerts import Alert
from moneytrail.model.cases import Case, case_id
from moneytrail.model.entries import Actor, CaseEvent, Entry
from moneytrail.model.records import properties_of
from moneytrail.model.time_range import Day, TimeRange, day, end_of, today
from moneytrail.oversight import sampling
from moneytrail.oversight.monthly import monthly
from moneytrail.patterns.listing import list_communities
from moneytrail.queue import inputs
from moneytrail.runs import read_queue, read_state
from moneytrail.runtime.files import output_file
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted, given_text
from moneytrail.screening import verbs as screening
from moneytrail.session import Session
from moneytrail.settings import Settings
from moneytrail.shifts.listing import list_shifts
from moneytrail.shifts.study import Options
from moneytrail.tracing.request import Request
from moneytrail.tracing.result import Trace, trail_of
from moneytrail.tracing.rules import Rule
from moneytrail.views import rows
from moneytrail.views.customer_ranking import list_customers
from moneytrail.views.lookup import kind_of, look_up_with_customers

if TYPE_CHECKING:
    from moneytrail.loaders.options import Input

Ids = str | Sequence[str]
File = str | os.PathLike[str]
Result = TypeVar("Result")
DEFAULT_FOLDER = "moneytrail-workspace"


class Workspace:
    """A folder with settings, a database and results. It has the verbs of the command line, and gives DataFrames.

    >>> workspace = Workspace("case-2024")
    >>> workspace.run("ledger.csv", window="month")
    >>> workspace.alerts(limit=10)

    Where a verb takes `by`, that names who acts. Under a named sign-in it can be no one else.
    """

    def __init__(
        self,
        folder: File | None = None,
        *,
        uri: str | None = None,
        actor: Actor | str | None = None,
        notices: Notices = SILENT,
        **settings: Any,
    ) -> None:
        """Open the workspace in `folder`; by default MONEYTRAIL_WORKSPACE, or ./moneytrail-workspace.

        `uri` and any other setting given here are remembered. Nothing is made or started until a verb needs it.
        `actor` is who acts: by default MONEYTRAIL_ANALYST or the system's user. `notices` gets remarks and progress.
        """
        path = Path(folder or os.environ.get("MONEYTRAIL_WORKSPACE") or DEFAULT_FOLDER).expanduser().resolve()
        memory_gb = settings.get("memory_gb")
        self.session = Session(path, actor or _system_user(), notices, _browser_files, _upgrade, memory_gb)
        self.session.remember(uri=uri, **settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        return self.session.folder

    @property
    def settings(self) -> Settings:
        return self.session.settings

    @property
    def db(self) -> Database:
        return self.session.db

    @property
    def server(self) -> LocalServer | None:
        """The local server, or None where the workspace uses someone's own."""
        return self.session.server

    def remember(self, **settings: Any) -> None:
        """Change settings, for this and every later command. None leaves a setting as it is."""
        self.session.remember(**settings)

    def close(self) -> None:
        """Close the connection. The local server runs on."""
        self.session.close()

    # The ledger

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
        `watchlist`, which is one source or several. The three
        settings are remembered if the load succeeds. Unless every source can be read, nothing changes.
        Without `recheck`, a file that is loaded whole is not read and reconciled again.
        A dry run changes nothing, and adds how each column was understood (`columns`), the first rows (`sample`)
        and what would stop the load (`problem`). With no source at all, only the setting `pseudo_accounts` is applied.
        """
        from moneytrail.loading import load

        options |= {"timezone": timezone, "base_currency": base_currency, "pseudo_accounts": _listed(pseudo_accounts)}
        return load(self.session, sources, dry_run=dry_run, recheck=recheck, **options)

    def imports(self) -> pd.DataFrame:
        """Every import, oldest first, with its reconciliation."""
        return imports.list_imports(self.db)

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
        return screening.screen(self.session, _listed(*names), None if born is None else str(born), kind, limit)

    def watchlists(self) -> pd.DataFrame:
        """The loaded lists. `load(watchlist=...)` adds or replaces one."""
        return screening.list_watchlists(self.session)

    def remove_watchlist(self, *names: Ids, by: str | None = None) -> None:
        self.session.require_workspace()
        screening.remove_watchlists(self.session, _listed(*names), by)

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
        people, actor = material.people_named(self.db, _listed(*who)), self.session.log(by).actor
        recipient = recipient and given_text(recipient, "A recipient")
        found = of_one_ledger(self.session, lambda: read_statement(self.db, people, during, self.settings.timezone))
        if path:
            from moneytrail.reports.statement import write_statement

            write_statement(self.session, found, path, recipient, actor.name)
        disclosures.record_statement(self.session, found, path, recipient, by)
        for line in found.remarks:
            self.session.notices.note(line)
        table = found.table()
        table.attrs = {"people": people, "period": found.period, "totals": found.totals, "notes": found.notes}
        return table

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
        db, path, during = (
            self.db,
            output_file(report) if report else None,
            TimeRange.given(self.settings, since, until),
        )
        ids = _listed([found.id if (found := find_account(db, typed)) else typed for typed in _listed(*accounts)])
        limits = max_hops, min_amount, zero_opening
        request = Request(tuple(ids), tuple(_listed(transfer)), backward, Rule.named(rule), during, *limits)
        bank = self.settings.our_bank or (queue.our_bank if (queue := read_queue(db)) else None)
        with self.session.notices.step("Following the money"):
            trace = of_one_ledger(self.session, lambda: Trace.of(db, request, bank))
        if path:
            from moneytrail.reports.trace import write_trace

            write_trace(db, trace, path, self.settings.timezone)
        for line in trace.notes():
            self.session.notices.note(line.replace("\n", "\\n"))
        return trace.table(db, by_transfer)

    # Running

    def run(
        self,
        *sources: "Input | Sequence[Input]",
        window: str | None = None,
        period: str | None = None,
        our_bank: str | None = None,
        scheduler: str | None = None,
        on_loaded: Callable[[pd.DataFrame], None] | None = None,
        **loading: Any,
    ) -> pd.DataFrame:
        """Load the sources, if any; analyse what is new; write the results to the graph; write the report.

        `loading` takes the options of `load`, and `on_loaded` gets its reconciliation before the analysis begins.
        `scheduler` is the address of a Dask cluster to spread the windows over. Settings that are given are remembered.
        The one row that comes back is `status` and what this run did.
        """
        began, changes = perf_counter(), {"window": window, "period": period, "our_bank": our_bank}
        self.settings.changed(**changes)  # a mistake here must not wait for the load
        if loading.get("dry_run"):
            return self.load(*sources, **loading)
        if not sources:
            self.session.require_workspace()
        with self.session.exclusive():
            options: dict[str, Any] = {"recheck": False} | loading
            loaded = self.load(*sources, **options) if sources or loading else pd.DataFrame()
            if on_loaded and len(loaded):
                on_loaded(loaded)
            inputs.check(self.db, self.settings.changed(**changes), self.folder)
            self.remember(**changes)
            analysed = updating.bring_up_to_date(self.session, scheduler)
            if analysed is not None or status.report_is_behind(self.session):
                self.report()
            files = loaded[loaded.kind == imports.TRANSFERS] if len(loaded) else loaded
            counts = {name: int(sum(files.get(name, ()))) for name in ("written", "already_there", "rejected")}
            return self.status().assign(
                **counts, windows_analysed=analysed or 0, seconds=round(perf_counter() - began, 1)
            )

    def demo(self) -> pd.DataFrame:
        """Invent a ledger with planted schemes, in the workspace's folder `demo`, and run it."""
        from moneytrail import demo

        with self.session.exclusive():
            transfers, accounts = demo.write(self.folder / demo.FOLDER)
            return self.run(transfers, accounts=accounts, watchlist=transfers.with_name(demo.WATCHLIST))

    def status(self) -> pd.DataFrame:
        """One row: what is loaded and analysed, the exact totals by currency, and where the server is."""
        return pd.DataFrame([vars(status.read_status(self.session))])

    def report(self, path: File | None = None) -> Path:
        """Write the report of the stored results, by default to report.html in the workspace."""
        from moneytrail.reports.overview import write_report

        self.session.require_workspace()
        target = output_file(path or self.folder / status.REPORT)
        with self.session.notices.step("Writing the report"):
            return self._results(lambda: write_report(self.db, self.settings, target))

    # Results. These are of the last whole run, and never wait for the next.

    def alerts(
        self,
        *,
        status: str | None = None,
        since: Day | None = None,
        min_amount: float = 0,
        typology: str | None = None,
        account: str | None = None,
        new: bool = False,
        assignee: str | None = None,
        waiting: bool = False,
        overdue: bool = False,
        limit: int = 0,
        offset: int = 0,
    ) -> pd.DataFrame:
        """The queue, best first: the open and the reopened alerts, or those of a `status` (which may be "all").

        `since` keeps alerts with evidence from that time on, and `new` those raised or grown by the latest data.
        `attrs["notes"]` says where a search was cut short, and `attrs["total"]` counts them before the limit.
        """
        start = TimeRange.given(self.settings, since).start
        account = account and (found.id if (found := find_account(self.db, account)) else account)
        wanted = listing.Filter(
            status,
            start,
            min_amount,
            typology,
            account,
            new=new,
            assignee=assignee,
            waiting=waiting,
            due_before=today(self.settings) if overdue else None,
        )
        page, queue = self._results(lambda: (listing.select(self.db, wanted, limit, offset), read_queue(self.db)))
        for line in page.left_out:
            self.session.notices.note(line)
        table = listing.as_table(page.alerts)
        table.attrs = {"notes": queue.notes if queue else [], "total": page.total}
        return table

    def accounts(self, *, limit: int = 0) -> pd.DataFrame:
        """Every account but the pseudo-accounts, the riskiest first. With `our_bank`, only its customers."""
        return self._results(lambda: rankings.list_accounts(self.db, limit, self.session.notices))

    def customers(self, *, limit: int = 0) -> pd.DataFrame:
        """Every customer, the riskiest first. Without a customer file, an account is its own customer."""
        return self._results(lambda: list_customers(self.db, limit, self.session.notices))

    def links(
        self, who: str | None = None, *, kind: str | None = None, status: str | None = None, limit: int = 0
    ) -> pd.DataFrame:
        """What several holders have in common, the suggestions first: all, or those of a customer or an account."""
        return self._results(lambda: link_store.list_links(self.session, who, kind, status, limit))

    def confirm_link(self, id: str, note: str, *, by: str | None = None) -> pd.DataFrame:
        """Say that a link is real, so that the next run joins its holders. The log's new entry comes back."""
        return history.as_table([link_store.judge(self.session, id, "confirmed", note, by)], self.settings.timezone)

    def undo_link(self, id: str, note: str, *, by: str | None = None) -> pd.DataFrame:
        """Say that a link means nothing, so that the next run keeps its holders apart."""
        return history.as_table([link_store.judge(self.session, id, "undone", note, by)], self.settings.timezone)

    def transfers(self, *, flagged: bool = False, limit: int = 0) -> pd.DataFrame:
        """Every transfer, or only the `flagged`, the riskiest first."""
        return self._results(lambda: rankings.list_transfers(self.db, flagged, limit, self.session.notices))

    def show(self, id: str, *, limit: int | None = None, report: File | None = None) -> pd.DataFrame:
        """One row on an alert, case, community, customer, account or transfer: `kind` says which.

        `limit` bounds its `evidence` (0 is all): by default 50 of a customer or account, and 1,000 of a community.
        `report` is a file to write an alert's page to.
        """

        def read() -> pd.DataFrame:
            named = look_up_with_customers(self.db, str(id))
            if report:
                from moneytrail.reports.alerts import write_alert

                if not isinstance(named, Alert):
                    raise InputError(f"Only an alert has a page of its own, and {id!r} is no alert.")
                self.session.notices.note(f"Wrote {write_alert(self.db, self.settings, named, output_file(report))}")
            return pd.DataFrame([rows.show(self.session, named, limit)])

        return self._results(read)

    def communities(
        self,
        *,
        pattern: str | None = None,
        gae_pattern: str | None = None,
        on: str | None = None,
        account: str | None = None,
        min_size: int = 0,
        flows: str = "all",
        limit: int = 0,
    ) -> pd.DataFrame:
        """The communities of every window, those to look at first on top. `on` is a day in the wanted window.

        They are those of all `flows`, as published, or of the "unusual" ones alone.
        """
        filters = pattern, gae_pattern, self.settings.moment(on) if on else None, account, min_size
        table = self._results(lambda: list_communities(self.db, *filters, limit and limit + 1, flows=flows))
        if 0 < limit < len(table):
            self.session.notices.note(f"The first {limit:,}. --limit 0 lists all.")
        return table.iloc[: limit or None]

    def shifts(
        self,
        by: str = "account",
        *,
        period: str | None = None,
        before: str | None = None,
        after: str | None = None,
        method: str | None = None,
        top: int | None = None,
        metrics: Ids = (),
        detector: str | None = None,
        min_stability: float | None = None,
        high_risk: Ids = (),
        thresholds: Mapping[str, float] | None = None,
        risk_class: str | None = None,
        report: File | None = None,
        limit: int = 0,
    ) -> pd.DataFrame:
        """The nodes whose place in the network changed most between periods, each with its reason.

        The arguments are the options of `moneytrail shifts`, and hold for this call alone. What the reader should be
        told, such as which metrics were left out, is in the table's `attrs["notes"]`.
        """
        options, path = (
            Options.given(method, top, _listed(metrics), detector, min_stability),
            output_file(report) if report else None,
        )
        settings = self.settings.changed(
            period=period,
            high_risk_countries=_listed(high_risk) or None,
            strength_thresholds=thresholds or None,
            risk_class_property=risk_class,
        )
        results = list_shifts(self.session, settings, by, options, before, after, charts=bool(path))
        for message in results.notes:
            self.session.notices.note(message)
        if path:
            from moneytrail.reports.shifts import write_page

            write_page(results, path)
            self.session.notices.note(f"Wrote {path}")
        table = self._first(results.table, limit)
        table.attrs["notes"] = results.notes
        return table

    # Verdicts and the audit log

    def decide(
        self, id: Ids, verdict: str, note: str, *, due: Day | None = None, by: str | None = None
    ) -> pd.DataFrame:
        """Judge alerts, or a case, suspicious, dismissed or inconclusive. The log's new entries come back.

        An inconclusive alert returns after the day `due`, by default in 30 days. In a team, dismissing an alert of
        the top band takes effect once a second person has approved it.
        """
        ids, decision = _listed(id), decisions.decision_of(self.settings, verdict, note, due)
        if _is_case(ids):
            return self._case_entries(ids[0], by, casework.decide, decision)
        read_state(self.db).require_results()
        return self._entries(decisions.decide(self.session, ids, decision, by))

    def assign(
        self, id: Ids, to: str | None = None, *, due: Day | None = None, note: str = "", by: str | None = None
    ) -> pd.DataFrame:
        """Give alerts to someone ("" is nobody), or a due date. Without either, to whoever acts, due in 30 days."""
        return self._entries(assignments.assign(self.session, _listed(id), to, due, note, by))

    def wait(self, id: Ids, question: str, *, due: Day = "14d", by: str | None = None) -> pd.DataFrame:
        """Mark alerts as waiting for the answer to a question. They stay in the queue."""
        return self._entries(assignments.wait(self.session, _listed(id), question, due, by))

    def resume(self, id: Ids, answer: str, *, by: str | None = None) -> pd.DataFrame:
        """End the wait of alerts."""
        return self._entries(assignments.resume(self.session, _listed(id), answer, by))

    def approvals(self, *, limit: int = 0) -> pd.DataFrame:
        """The verdicts, suppressions and cases that await a second person, the oldest first."""
        return self._first(_table(approvals.Awaited, approvals.awaited(self.session)), limit)

    def approve(self, id: Ids, *, note: str = "", by: str | None = None) -> pd.DataFrame:
        """Approve what a colleague has proposed for alerts or accounts, or approve one case."""
        ids, note = _listed(id), note and given_text(note, "A note")
        if _is_case(ids):
            return self._case_entries(ids[0], by, finishing.approve, note, None)
        return self._entries(approvals.review(self.session.log(by), ids, True, note).entries)

    def reject(self, id: Ids, reason: str, *, by: str | None = None) -> pd.DataFrame:
        """Turn down what is proposed for alerts or accounts, or send one case back."""
        ids, reason = _listed(id), given_text(reason, "A reason")
        if _is_case(ids):
            return self._case_entries(ids[0], by, finishing.reject, reason)
        return self._entries(approvals.review(self.session.log(by), ids, False, reason).entries)

    def suppress(
        self, id: Ids, reason: str, until: Day, *, typology: str | None = None, by: str | None = None
    ) -> pd.DataFrame:
        """Keep alerts out of the queue up to and including a day, or for a time such as "90d".

        An account's suppression takes the alerts in which it sends or receives every transfer; with `typology`, only
        of that kind. `attrs["alerts"]` has the ids of the alerts that left the queue.
        """
        end = end_of(self.settings, until)
        decisions.expire_suppressions(self.session)
        outcome = decisions.suppress(self.session.log(by), _listed(id), reason, end, typology)
        none = "No alert left the queue. An account's suppression leaves those that also run between other accounts."
        taken = f"This took {counted(len(outcome.changed), 'alert')} out of the queue."
        is_proposed = decisions.tell_of_checks(self.session.notices, outcome.entries)
        return self._outcome(outcome, None if is_proposed else taken if outcome.changed else none)

    def unsuppress(self, id: str, reason: str, *, by: str | None = None) -> pd.DataFrame:
        """End the suppression of an alert or account now."""
        decisions.expire_suppressions(self.session)
        outcome = decisions.lift(self.session.log(by), id, reason)
        return self._outcome(outcome, f"This brought back {counted(len(outcome.changed), 'alert')}.")

    def suppressions(self, *, all: bool = False, limit: int = 0) -> pd.DataFrame:
        """The suppressions in force or awaiting approval, the first to expire first; or `all` that were ever made."""
        table = history.suppressions(self.db, self.settings.timezone)
        return self._first(table if all else table[table["state"].isin((history.IN_FORCE, history.AWAITING))], limit)

    def audit(
        self, id: str | None = None, *, on: Day | None = None, evidence: bool = False, limit: int = 0
    ) -> pd.DataFrame:
        """The log, the oldest first; or what bears on one alert, case or account. `limit` keeps the latest entries.

        A run's entry has its files, settings and versions. With `on`, this gives the queue as it stood at the end of
        that day, or the alert's row in it.
        """
        if on:
            return self._first(history.queue_on(self.db, end_of(self.settings, on), id), limit)
        return history.listing(self.db, self.settings.timezone, id, evidence).iloc[-limit:].reset_index(drop=True)

    def verify_audit(self, *hashes: str) -> pd.DataFrame:
        """One row: `intact`, the number of `entries`, the last one's `hash`, and the `problems` found.

        Each of `hashes`, noted earlier and kept elsewhere, must still be in the log.
        """
        decisions.expire_suppressions(self.session)
        found = verification.verify(self.session.log(), hashes)
        return pd.DataFrame([{"intact": not found.problems} | vars(found)])

    # Cases. A verb that changes one gives back its row of `cases`.

    def open_case(
        self,
        *ids: Ids,
        transfers: Ids = (),
        trace: pd.DataFrame | None = None,
        since: Day | None = None,
        until: Day | None = None,
        title: str | None = None,
        subjects: Ids = (),
        assignee: str | None = None,
        due: Day | None = None,
        note: str = "",
        by: str | None = None,
    ) -> pd.DataFrame:
        """Open a case from alerts, accounts, owners or full names; from transfers; or from what `trace` returned.

        Of an account or person it takes the transfers from `since` to `until`, and they are its subjects, as are
        the alerts' suspects, unless `subjects` are given.
        """
        facts = self._case_facts(title, assignee, due, note)
        found = material.gather(self.session, self._wanted(ids, transfers, trace, since, until))
        named = material.subjects_named(self.session, _listed(subjects))
        return self._case_row(casework.open_case(self.session, found, named, facts, by))

    def add_to_case(
        self,
        case: str | int,
        *ids: Ids,
        reason: str,
        transfers: Ids = (),
        trace: pd.DataFrame | None = None,
        since: Day | None = None,
        until: Day | None = None,
        by: str | None = None,
    ) -> pd.DataFrame:
        """Add what `open_case` takes. An excluded account or transfer comes back when it is named."""
        wanted = self._wanted(ids, transfers, trace, since, until)
        found = material.gather(self.session, wanted, stored.require_case(self.db, case))
        return self._edit(case, by, casework.add, found, reason)

    def exclude_from_case(
        self, case: str | int, *ids: Ids, reason: str, transfers: Ids = (), by: str | None = None
    ) -> pd.DataFrame:
        """Leave transfers, or all of an account's, out of the totals, the narrative and `learn`."""
        return self._edit(case, by, casework.exclude, _listed(*ids), _listed(transfers), reason)

    def name_subject(
        self, case: str | int, who: Ids, *, accounts: Ids = (), remove: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Name accounts, owners or people as subjects. With `accounts`, `who` is any one name, and holds those."""
        if remove:
            return self._edit(case, by, casework.remove_subjects, _listed(who))
        subjects = material.subjects_named(self.session, _listed(who), _listed(accounts))
        return self._edit(case, by, casework.name_subjects, subjects)

    def name_victim(
        self, case: str | int, who: Ids = (), *, payers: bool = False, remove: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Name parties of a case who appear to have lost money; with `payers`, all who only paid its subjects."""
        return self._edit(case, by, casework.name_victims, _listed(who), payers, remove)

    def update_case(
        self,
        case: str | int,
        *,
        title: str | None = None,
        assignee: str | None = None,
        due: Day | None = None,
        by: str | None = None,
    ) -> pd.DataFrame:
        """Change a case's title, assignee or due date."""
        return self._edit(case, by, casework.update, self._case_facts(title, assignee, due))

    def note_case(self, case: str | int, note: str, *, by: str | None = None) -> pd.DataFrame:
        return self._edit(case, by, casework.add_note, note)

    def narrative(self, case: str | int, *, redraft: bool = False) -> Narrative:
        """The `text` that will be filed. Until someone writes it, or with `redraft`, it is a draft from the case."""
        return narrative_of(self.session, stored.require_case(self.db, case), redraft)

    def write_narrative(
        self, case: str | int, text: str, *, seen: str | None = None, by: str | None = None
    ) -> pd.DataFrame:
        """Store a case's narrative. With `seen`, the `digest` of the one that was read, no later change is lost."""
        return self._edit(case, by, finishing.write_narrative, text, seen)

    def attach(
        self, case: str | int, file: File | bytes, *, name: str | None = None, note: str = "", by: str | None = None
    ) -> pd.DataFrame:
        """Keep a file with a case. Bytes need a `name`."""
        read = attachments.read_file(file if isinstance(file, bytes) else Path(file).expanduser(), name)
        return self._edit(case, by, casework.attach, *read, note and given_text(note, "A note"))

    def detach(self, case: str | int, name: str, *, reason: str, by: str | None = None) -> pd.DataFrame:
        return self._edit(case, by, casework.detach, name, reason)

    def attachment(self, case: str | int, name: str) -> bytes:
        """The content of an attachment, by its name or its SHA-256."""
        return attachments.content_of(self.db, attachments.attachment_named(stored.require_case(self.db, case), name))

    def check_case(self, case: str | int) -> list[str]:
        """What a case lacks before it can be approved and filed."""
        found = stored.require_case(self.db, case)
        return list(missing(found, narrative_of(self.session, found)))

    def approve_case(
        self, case: str | int, *, note: str = "", seen: str | None = None, by: str | None = None
    ) -> pd.DataFrame:
        """Approve a complete case with its narrative, whose `digest` may be given as `seen`.

        Nobody can who had a hand in it. Where people have sign-ins of their own, it takes one of those.
        """
        return self._edit(case, by, finishing.approve, note and given_text(note, "A note"), seen)

    def file_case(
        self,
        case: str | int,
        *,
        reference: str,
        on: Day = "today",
        note: str = "",
        alone: bool = False,
        by: str | None = None,
    ) -> pd.DataFrame:
        """Record that a person has filed an approved case. Nothing is sent anywhere.

        Where nobody could approve it, `alone` files it on the record that nobody else checked it.
        """
        if (filed := day(self.settings, on)) > today(self.settings):
            raise InputError(f"{filed} is in the future. Record a filing once it has been made.")
        return self._edit(case, by, finishing.file, filed, reference, note and given_text(note, "A note"), alone)

    def close_case(self, case: str | int, *, reason: str, alone: bool = False, by: str | None = None) -> pd.DataFrame:
        """Finish a case without a filing. In a team, a second person closes one that was judged suspicious."""
        return self._edit(case, by, finishing.close, reason, alone)

    def reopen_case(self, case: str | int, *, reason: str, by: str | None = None) -> pd.DataFrame:
        """Take up a filed or closed case again. Its filings stay on record."""
        return self._edit(case, by, finishing.reopen, reason)

    def cases(self, *, status: str | None = None, assignee: str | None = None, limit: int = 0) -> pd.DataFrame:
        """The unfinished cases, or those of a `status` (which may be "all"), the first due first."""
        return self._first(stored.as_table(stored.select_cases(self.db, status, assignee), today(self.settings)), limit)

    def case(self, case: str | int) -> dict[str, Any]:
        """A case in full: its row of `cases`, with `subject_accounts`, `notes`, `exclusions` and `evidence`."""
        return rows.case_in_full(stored.require_case(self.db, case), today(self.settings))

    def case_transfers(self, case: str | int, *, excluded: bool = False) -> pd.DataFrame:
        """A case's selection, as it stood when added. With `excluded`, also what is left out, and why."""
        return rows.case_transfers(stored.require_case(self.db, case), excluded)

    def dossier(self, case: str | int, folder: File | None = None, *, by: str | None = None) -> Path:
        """Draft a case's report into a new folder, by default under dossiers/ in the workspace, and give the folder."""
        from moneytrail.reports.dossier import write_dossier

        found = stored.require_case(self.db, case)
        target, files = write_dossier(self.session, found, Path(folder).expanduser() if folder else None)
        self._edit(case, by, casework.note_files, "dossier", found.events[-1].number, files)
        return target

    def goaml(
        self,
        case: str | int,
        output: File,
        *,
        schema: File | None = None,
        indicators: Ids = (),
        values: Mapping[str, Any] | None = None,
        by: str | None = None,
    ) -> Path:
        """Write a complete case as goAML XML that your unit's `schema` accepts, or raise with all that is missing.

        `indicators` are the unit's codes for this report, and `values` come before those of the setting `goaml`.
        """
        from moneytrail.filing.goaml import write_goaml

        found, path, rules = (
            stored.require_case(self.db, case),
            output_file(output),
            Path(schema).expanduser() if schema else None,
        )
        self.session.log(by)  # refuses a false name before anything is written
        files = write_goaml(self.session, found, path, rules, _listed(indicators), values or {})
        digests = {file.name: disclosures.sha256_of(file) for file in files}
        self._edit(case, by, casework.note_files, "goaml", found.events[-1].number, digests)
        return path

    # Oversight

    def monthly_report(self, month: str | None = None, *, report: File | None = None) -> pd.DataFrame:
        """A row for each figure of a month's work, such as "2027-01"; by default this one. `report` is a page."""
        from moneytrail.reports.oversight import monthly_rows, write_monthly

        found = self._results(lambda: monthly(self.session, month))
        if report:
            self.session.notices.note(f"Wrote {write_monthly(output_file(report), found, self.settings.institution)}")
        return monthly_rows(found)

    def coverage(self, *, report: File | None = None, limit: int = 0) -> pd.DataFrame:
        """The risks that the last run looked for, with their thresholds, then those that it did not, with why."""
        from moneytrail.oversight.coverage import coverage
        from moneytrail.reports.oversight import coverage_table, write_coverage

        risks = self._results(lambda: coverage(self.db))
        if report:
            self.session.notices.note(f"Wrote {write_coverage(output_file(report), risks, self.settings.institution)}")
        return self._first(coverage_table(risks), limit)

    def sample(self, size: int = 25, *, seed: int = 0, by: str | None = None) -> pd.DataFrame:
        """Customers without an alert, to review: half from just below the cut, and half from all the rest."""
        return _table(sampling.Drawn, sampling.sample(self.session, size, seed, by))

    # Learning and validation

    def learn(self, labels: File | pd.DataFrame | None = None, *, until: Day | None = None) -> pd.DataFrame:
        """Fit a model to `labels` (transfers or accounts known to be bad), or else to the analysts' verdicts.

        No label after `until` is read. If the model beats the label-free ranking on the later part of the labelled
        period, it is `adopted`: it sets `risk` and `flagged` now and in every later run. One row says how it did.
        """
        from moneytrail.learning.learn import learn

        end = TimeRange.given(self.settings, until=until).end
        self.session.require_workspace()
        with self.session.exclusive():
            model = learn(self.session, labels, end)
            if model.card["adopted"]:
                model.write(self.folder / inputs.MODEL_FILE)
                self.run()
        return pd.DataFrame([model.card | {"model": model.digest}])

    def forget(self) -> bool:
        """Go back to the label-free ranking. Says whether there was a learnt model."""
        self.session.require_workspace()
        with self.session.exclusive():
            if had := (self.folder / inputs.MODEL_FILE).exists():
                (self.folder / inputs.MODEL_FILE).unlink()
                self.run()
        return had

    def evaluate(
        self,
        truth: File | pd.DataFrame | None = None,
        *,
        budget: int = 100,
        replay: int = 8,
        plant: bool = True,
        report: File | None = None,
    ) -> pd.DataFrame:
        """Measure the ranking and the queue, and write the validation report, by default to validation.html.

        `truth` lists what is known to be bad; by default it is the labels that the ledger's files had, if any.
        `budget` is the number of alerts that analysts have time for, and `replay` that of the windows to score from
        their past alone. `plant` adds schemes to a copy of the ledger, which needs no truth. Nothing stored changes.
        """
        from moneytrail.reports.validation import write_validation
        from moneytrail.validation.evaluate import evaluate

        path = output_file(report) if report else self.folder / "validation.html"
        found = evaluate(self.session, truth, budget, replay, plant)
        self.session.notices.note(f"Wrote {write_validation(path, found.tests, found.measures, found.truth)}")
        return found.measures

    def evaluate_shifts(
        self, verdicts: File | pd.DataFrame, by: str = "account", *, k: Sequence[int] = (), **options: Any
    ) -> pd.DataFrame:
        """P@K, average P@K and r* of the list that `shifts(by, **options)` gives."""
        from moneytrail.validation.evaluate import evaluate_shifts

        settings = self.settings.changed(period=options.get("period"))
        return evaluate_shifts(verdicts, lambda: self.shifts(by, **options), by, k, settings, self.session.notices)

    def train(
        self, *, paper: bool = True, samples: int = 10_000, epochs: int = 100, force: bool = False
    ) -> pd.DataFrame:
        """Run the paper's experiment on this ledger, refit the default models, and write training.html.

        The refitted models are adopted only if they are better, or if `force`. Returns balanced accuracies, or
        without `paper` the refitted models' marks; `attrs` has the other tables, `findings`, `adopted` and `report`.
        """
        return training.train(self.session, paper, samples, epochs, force)

    def correct(self, community: str, label: str, *, note: str = "", by: str | None = None) -> pd.DataFrame:
        """Record what a community really is: a pattern, or "unfamiliar". The next `train` learns from it."""
        training.correct(self.session, community, label, note, by)
        return training.list_corrections(self.session).head(1)

    def corrections(self, limit: int = 0) -> pd.DataFrame:
        """Every correction, newest first."""
        return self._first(training.list_corrections(self.session), limit)

    def windows(self, widths: Ids = ()) -> pd.DataFrame:
        """Compare the communities that these window widths give. Nothing is stored.

        `covered` is the share of active accounts in a community of four or more, `familiar` that of communities which
        an autoencoder knows, and `agreement` that on which indicators and autoencoders agree.
        """
        return training.compare_widths(self.session, _listed(widths))

    # Other tools

    def export(
        self, format: str, path: File | None = None, *, id: str | None = None, tables: Ids = (), overwrite: bool = False
    ) -> pd.DataFrame:
        """Write the workspace, or the alert, case, community, customer or account `id`, and list the files.

        `format` is csv, excel, parquet, graphml or ftm; or bloom or browser for those tools' assets. `path` is a file
        if it has a suffix and is no folder; by default, files go to `exports` in the workspace. A file elsewhere is
        replaced only with `overwrite`. The audit log records each export of data.
        """
        place = Path(path).expanduser() if path else None
        files = export.export(self.session, format, place, id, _listed(tables), overwrite)
        return pd.DataFrame({"file": [str(file) for file in files], "bytes": [file.stat().st_size for file in files]})

    def subgraph(self, id: str) -> Any:
        """An alert, case, community or account as a py2neo `Subgraph`. It needs the extra `py2neo`."""
        from moneytrail.exports.notebook import subgraph

        return subgraph(selection.Selection(self.session, selection.target_named(self.session, id)))

    def browse(self, id: str | None = None, *, open: bool = True) -> dict[str, str | None]:
        """Open Browser, with the query for an alert, case, community or account in its editor.

        The answer has that `query`, and the `link`, `user` and `password_file`. With someone's own server it has
        `assets` in their place: a folder with the style, guide and saved queries.
        """
        self.session.require_workspace()
        target = None if id is None else selection.target_named(self.session, id)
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
                imports.new_revision(db)
        return table

    # The server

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

    def _results(self, read: Callable[[], Result]) -> Result:
        decisions.expire_suppressions(self.session)
        return self.session.reading(read)

    def _first(self, table: pd.DataFrame, limit: int) -> pd.DataFrame:
        if 0 < limit < len(table):
            self.session.notices.note(f"The first {limit:,} of {len(table):,}. --limit 0 lists all.")
        return table.iloc[: limit or None].reset_index(drop=True)

    def _entries(self, entries: Sequence[Entry]) -> pd.DataFrame:
        return history.as_table(entries, self.settings.timezone)

    def _case_entries(self, case: str, by: str | None, step: Callable[..., None], *arguments: Any) -> pd.DataFrame:
        with casework.editing(self.session, case, by) as editor:
            step(editor, *arguments)
        return self._entries(editor.writer.written)

    def _outcome(self, outcome: decisions.Outcome, remark: str | None) -> pd.DataFrame:
        if remark:
            self.session.notices.note(remark)
        table = self._entries(outcome.entries)
        table.attrs["alerts"] = outcome.changed
        return table

    def _wanted(
        self, ids: Sequence[Ids], transfers: Ids, trace: pd.DataFrame | None, since: Day | None, until: Day | None
    ) -> material.Wanted:
        during, trail = TimeRange.given(self.settings, since, until), None if trace is None else trail_of(trace)
        return material.Wanted(_listed(*ids), _listed(transfers), during, trail)

    def _case_facts(self, title: str | None, assignee: str | None, due: Day | None, note: str = "") -> CaseEvent:
        return CaseEvent(
            title=None if title is None else given_text(title, "A title"),
            assignee=None if assignee is None else given_text(assignee, "An assignee"),
            due=day(self.settings, due).isoformat() if due else None,
            note=note and given_text(note, "A note"),
        )

    def _edit(self, case: str | int, by: str | None, step: Callable[..., None], *arguments: Any) -> pd.DataFrame:
        with casework.editing(self.session, case, by) as editor:
            step(editor, *arguments)
        return self._case_row(editor.case)

    def _case_row(self, case: Case) -> pd.DataFrame:
        return stored.as_table([case.summary()], today(self.settings))


def _listed(*given: Ids | None) -> list[str]:
    """Ids, given one by one or as lists."""
    each = (one for part in given if part is not None for one in (part if pd.api.types.is_list_like(part) else [part]))
    return list(dict.fromkeys(map(str, each)))


def _is_case(ids: Sequence[str]) -> bool:
    return len(ids) == 1 and case_id(ids[0], bare=False) is not None


def _table(kind: type, records: Sequence[object]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, records), columns=[field.name for field in fields(kind)])


def _system_user() -> str:
    try:
        return " ".join((os.environ.get("MONEYTRAIL_ANALYST", "").strip() or getpass.getuser()).split())
    except (KeyError, OSError):  # a container's user may have no name
        return USER


def _browser_files() -> dict[str, bytes]:
    from moneytrail.browser.assets import served_files  # only a server's start needs Jinja

    return served_files()


def _upgrade(session: Session) -> None:
    from moneytrail.migrations.runner import upgrade

    upgrade(session)
