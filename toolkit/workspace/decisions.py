"""The verbs that record verdicts, and read the audit log."""

from collections.abc import Sequence

import pandas as pd

from moneytrail.audit.log import Log, Record
from moneytrail.cases import casework, decisions
from moneytrail.cases import history as audit
from moneytrail.cases.case import case_id
from moneytrail.cases.evidence import ids_for
from moneytrail.cases.verification import verify
from moneytrail.errors import NotFoundError
from moneytrail.model import time_range as days
from moneytrail.workspace.base import Base

Ids = str | Sequence[str]


class DecisionVerbs(Base):
    """`by` names who acts. By default that is the server's named user, MONEYTRAIL_ANALYST or the system's user."""

    def decide(self, id: Ids, verdict: str, note: str, *, by: str | None = None) -> pd.DataFrame:
        """Judge alerts, or a case, suspicious, dismissed or inconclusive. The log's new entries come back."""
        ids, verdict = listed(id), decisions.verdict_named(verdict)
        if len(ids) == 1 and case_id(ids[0], bare=False):
            with casework.working_on(self._log(by), ids[0]) as desk:
                casework.decide(desk, verdict, note)
            return self._entries(desk.writer.written)
        self.require_results()
        return self._entries(decisions.decide(self._log(by), ids, verdict, note))

    def suppress(
        self, id: Ids, reason: str, until: days.Day, *, typology: str | None = None, by: str | None = None
    ) -> pd.DataFrame:
        """Keep alerts out of the queue up to and including a day, or for a time such as "90d".

        An account's suppression takes the alerts in which it sends or receives every transfer; with `typology`, only
        of that kind. `attrs["alerts"]` has the ids of the alerts that left the queue.
        """
        end = days.end_of(self.settings, until)
        self._catch_up()
        return self._entries(decisions.suppress(self._log(by), listed(id), reason, end, typology))

    def unsuppress(self, id: str, reason: str, *, by: str | None = None) -> pd.DataFrame:
        """End the suppression of an alert or account now."""
        self._catch_up()
        return self._entries([decisions.lift(self._log(by), id, reason)])

    def suppressions(self, *, all: bool = False, limit: int = 0) -> pd.DataFrame:
        """The suppressions in force, the first to expire first; or `all` that were ever made."""
        rows = audit.suppressions(self.db, self.settings.timezone)
        return (rows if all else rows[rows["state"] == "in force"]).iloc[: limit or None].reset_index(drop=True)

    def audit(
        self, id: str | None = None, *, on: days.Day | None = None, evidence: bool = False, limit: int = 0
    ) -> pd.DataFrame:
        """The log, the oldest first; or what bears on one alert, case or account. `limit` keeps the latest entries.

        A run's entry has its files, settings and versions. With `on`, this gives the queue as it stood at the end of
        that day, or the alert's row in it.
        """
        self._catch_up()
        if not on:
            rows = audit.listing(self.db, self.settings.timezone, id, evidence)
            return rows.iloc[-limit:].reset_index(drop=True)
        queue = audit.queue_on(self.db, days.end_of(self.settings, on))
        if id:
            queue = queue[queue["id"].isin(ids_for(self.db, id))]
            if queue.empty:
                raise NotFoundError(f"No alert {id!r} was in the queue on {on}.")
        return queue.iloc[: limit or None].reset_index(drop=True)

    def verify_audit(self, *hashes: str) -> pd.DataFrame:
        """One row: `intact`, the number of `entries`, the last one's `hash`, and the `problems` found.

        Each of `hashes`, noted earlier and kept elsewhere, must still be in the log.
        """
        self._catch_up()
        entries, problems = verify(self._log(), hashes)
        last = entries[-1].get("hash") if entries else None
        return pd.DataFrame([{"intact": not problems, "entries": len(entries), "hash": last, "problems": problems}])

    def require_results(self) -> None:
        super().require_results()
        self._catch_up()

    def _catch_up(self) -> None:
        decisions.keep_up(self._log())

    def _log(self, by: str | None = None) -> Log:
        return Log(self.db, self.folder, self.settings.uri or "local", by)

    def _entries(self, entries: Sequence[Record]) -> pd.DataFrame:
        rows = [entry | {"what": audit.describe(entry, self.settings.timezone)} for entry in entries]
        table = pd.DataFrame(rows, columns=audit.COLUMNS)
        table.attrs["alerts"] = entries[-1].get("alerts", []) if entries else []
        return table


def listed(*given: Ids) -> list[str]:
    """Ids, given one by one or as lists."""
    each = (one for part in given for one in (part if pd.api.types.is_list_like(part) else [part]))
    return list(dict.fromkeys(map(str, each)))
