"""The results of the last whole run. Reading them never waits for the next."""

from collections.abc import Mapping

import pandas as pd

from moneytrail.alerts import listing, rankings
from moneytrail.customers import link_store
from moneytrail.errors import InputError
from moneytrail.ledger.accounts import find_account
from moneytrail.model.alerts import Alert
from moneytrail.model.time_range import Day, TimeRange, today
from moneytrail.patterns.listing import list_communities
from moneytrail.runs import read_queue
from moneytrail.runtime.files import output_file
from moneytrail.shifts.listing import list_shifts
from moneytrail.shifts.study import Options
from moneytrail.views import rows
from moneytrail.views.customer_ranking import list_customers
from moneytrail.views.lookup import look_up
from moneytrail.workspace.base import Base, File, Ids, listed


class ResultVerbs(Base):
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
        return self._entries([link_store.judge(self.session, id, "confirmed", note, by)])

    def undo_link(self, id: str, note: str, *, by: str | None = None) -> pd.DataFrame:
        """Say that a link means nothing, so that the next run keeps its holders apart."""
        return self._entries([link_store.judge(self.session, id, "undone", note, by)])

    def transfers(self, *, flagged: bool = False, limit: int = 0) -> pd.DataFrame:
        """Every transfer, or only the `flagged`, the riskiest first."""
        return self._results(lambda: rankings.list_transfers(self.db, flagged, limit, self.session.notices))

    def show(self, id: str, *, limit: int | None = None, report: File | None = None) -> pd.DataFrame:
        """One row on an alert, case, community, customer, account or transfer: `kind` says which.

        `limit` bounds its `evidence` (0 is all): by default 50 of a customer or account, and 1,000 of a community.
        `report` is a file to write an alert's page to.
        """

        def read() -> pd.DataFrame:
            named = look_up(self.db, str(id))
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
        options = Options.given(method, top, listed(metrics), detector, min_stability)
        path = output_file(report) if report else None
        settings = self.settings.changed(
            period=period,
            high_risk_countries=listed(high_risk) or None,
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
