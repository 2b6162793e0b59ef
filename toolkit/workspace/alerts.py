"""The verbs that list the queue, and show what is in it."""

import os
from datetime import date
from pathlib import Path

import pandas as pd

from moneytrail.alerts import listing, rankings, showing
from moneytrail.errors import InputError
from moneytrail.runtime.progress import note
from moneytrail.workspace.base import Base


class AlertVerbs(Base):
    def alerts(
        self,
        *,
        status: str | None = None,
        since: str | date | None = None,
        min_amount: float = 0,
        typology: str | None = None,
        account: str | None = None,
        new: bool = False,
        limit: int = 0,
    ) -> pd.DataFrame:
        """The queue, best first: the open and the reopened alerts, or those of a `status` (which may be "all").

        `since` keeps alerts with evidence from that time on, and `new` those raised or grown by the latest data.
        `attrs["notes"]` says where a search was cut short.
        """
        start = self.settings.moment(since) if since else None
        self.require_results()
        chosen = listing.select(self.db, status, start, min_amount, typology, account, new=new, limit=limit)
        table = listing.as_table(chosen.alerts)
        table.attrs["notes"] = [line for queue in self.db.read("alerts/latest_queue") for line in queue["notes"]]
        table.attrs["total"] = chosen.total
        return table

    def accounts(self, *, limit: int = 0) -> pd.DataFrame:
        """Every account but the pseudo-accounts, the riskiest first. With `our_bank`, only its customers."""
        self.require_results()
        return rankings.list_accounts(self.db, limit)

    def transfers(self, *, flagged: bool = False, limit: int = 0) -> pd.DataFrame:
        """Every transfer, or only the `flagged`, the riskiest first."""
        self.require_results()
        return rankings.list_transfers(self.db, flagged, limit)

    def show(self, id: str, *, limit: int | None = None, report: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """One row on an alert, case, community, account or transfer. `kind` says which, and `evidence` has transfers.

        `limit` bounds those (0 is all): by default an account shows 50, a community 1,000, and anything else all.
        `report` is a file to write an alert's page to.
        """
        self.require_results()
        found = showing.show(self.db, str(id), limit)
        if report:
            from moneytrail.reports.alerts import write_alert

            if found["kind"] != "alert":
                raise InputError(f"Only an alert has a page of its own, and {id!r} is no alert.")
            note(f"Wrote {write_alert(self.db, self.settings, found['id'], Path(report))}")
        return pd.DataFrame([found])
