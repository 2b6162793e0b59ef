"""Verdicts, suppressions, approvals and the audit log."""

from collections.abc import Sequence

import pandas as pd

from moneytrail.cases import approvals, assignments, casework, decisions, finishing, history, verification
from moneytrail.model.cases import case_id
from moneytrail.model.time_range import Day, end_of
from moneytrail.runs import read_state
from moneytrail.runtime.text import given_text
from moneytrail.workspace.base import Base, Ids, listed, table_of


class VerdictVerbs(Base):
    def decide(
        self, id: Ids, verdict: str, note: str, *, due: Day | None = None, by: str | None = None
    ) -> pd.DataFrame:
        """Judge alerts, or a case, suspicious, dismissed or inconclusive. The log's new entries come back.

        An inconclusive alert returns after the day `due`, by default in 30 days. In a team, dismissing an alert of
        the top band takes effect once a second person has approved it.
        """
        ids, decision = listed(id), decisions.decision_of(self.settings, verdict, note, due)
        if _is_case(ids):
            return self._entries(casework.edit(self.session, ids[0], by, casework.decide, decision).writer.written)
        read_state(self.db).require_results()
        return self._entries(decisions.decide(self.session, ids, decision, by))

    def assign(
        self, id: Ids, to: str | None = None, *, due: Day | None = None, note: str = "", by: str | None = None
    ) -> pd.DataFrame:
        """Give alerts to someone ("" is nobody), or a due date. Without either, to whoever acts, due in 30 days."""
        return self._entries(assignments.assign(self.session, listed(id), to, due, note, by))

    def wait(self, id: Ids, question: str, *, due: Day = "14d", by: str | None = None) -> pd.DataFrame:
        """Mark alerts as waiting for the answer to a question. They stay in the queue."""
        return self._entries(assignments.wait(self.session, listed(id), question, due, by))

    def resume(self, id: Ids, answer: str, *, by: str | None = None) -> pd.DataFrame:
        """End the wait of alerts."""
        return self._entries(assignments.resume(self.session, listed(id), answer, by))

    def approvals(self, *, limit: int = 0) -> pd.DataFrame:
        """The verdicts, suppressions and cases that await a second person, the oldest first."""
        return self._first(table_of(approvals.Awaited, approvals.awaited(self.session)), limit)

    def approve(self, id: Ids, *, note: str = "", by: str | None = None) -> pd.DataFrame:
        """Approve what a colleague has proposed for alerts or accounts, or approve one case."""
        ids, note = listed(id), note and given_text(note, "A note")
        if _is_case(ids):
            return self._entries(casework.edit(self.session, ids[0], by, finishing.approve, note, None).writer.written)
        return self._entries(approvals.review(self.session.log(by), ids, True, note))

    def reject(self, id: Ids, reason: str, *, by: str | None = None) -> pd.DataFrame:
        """Turn down what is proposed for alerts or accounts, or send one case back."""
        ids, reason = listed(id), given_text(reason, "A reason")
        if _is_case(ids):
            return self._entries(casework.edit(self.session, ids[0], by, finishing.reject, reason).writer.written)
        return self._entries(approvals.review(self.session.log(by), ids, False, reason))

    def suppress(
        self, id: Ids, reason: str, until: Day, *, typology: str | None = None, by: str | None = None
    ) -> pd.DataFrame:
        """Keep alerts out of the queue up to and including a day, or for a time such as "90d".

        An account's suppression takes the alerts in which it sends or receives every transfer; with `typology`, only
        of that kind. `attrs["alerts"]` has the ids of the alerts that left the queue.
        """
        return self._outcome(decisions.suppress(self.session, listed(id), reason, until, typology, by))

    def unsuppress(self, id: str, reason: str, *, by: str | None = None) -> pd.DataFrame:
        """End the suppression of an alert or account now."""
        return self._outcome(decisions.lift(self.session, id, reason, by))

    def suppressions(self, *, all: bool = False, limit: int = 0) -> pd.DataFrame:
        """The suppressions in force or awaiting approval, the first to expire first; or `all` that were ever made."""
        return self._first(history.suppressions(self.db, self.settings.timezone, also_past=all), limit)

    def audit(
        self, id: str | None = None, *, on: Day | None = None, evidence: bool = False, limit: int = 0
    ) -> pd.DataFrame:
        """The log, the oldest first; or what bears on one alert, case or account. `limit` keeps the latest entries.

        A run's entry has its files, settings and versions. With `on`, this gives the queue as it stood at the end of
        that day, or the alert's row in it.
        """
        if on:
            return self._first(history.queue_on(self.db, end_of(self.settings, on), id), limit)
        return history.listing(self.db, self.settings.timezone, id, evidence, limit)

    def verify_audit(self, *hashes: str) -> pd.DataFrame:
        """One row: `intact`, the number of `entries`, the last one's `hash`, and the `problems` found.

        Each of `hashes`, noted earlier and kept elsewhere, must still be in the log.
        """
        decisions.expire_suppressions(self.session)
        found = verification.verify(self.session.log(), hashes)
        return pd.DataFrame([{"intact": not found.problems} | vars(found)])

    def _outcome(self, outcome: decisions.Outcome) -> pd.DataFrame:
        table = self._entries(outcome.entries)
        table.attrs["alerts"] = outcome.changed
        return table


def _is_case(ids: Sequence[str]) -> bool:
    return len(ids) == 1 and case_id(ids[0], bare=False) is not None
