"""The verbs of a case, from its opening to its filing. Those that change one give back its row of `cases`."""

import os
from pathlib import Path

import pandas as pd

from moneytrail.audit import analysts
from moneytrail.audit.log import Record, as_json, given_text, native
from moneytrail.cases import casework
from moneytrail.cases.case import APPROVED, OPEN, STATUSES, SUMMARY, Case, is_overdue, require_case
from moneytrail.errors import InputError
from moneytrail.ledger import search
from moneytrail.loaders import require_whole
from moneytrail.model import time_range as days
from moneytrail.runtime.progress import note as tell
from moneytrail.workspace.decisions import DecisionVerbs, Ids, listed
from moneytrail.workspace.team import TeamVerbs


class CaseVerbs(DecisionVerbs, TeamVerbs):
    def open_case(
        self,
        *ids: Ids,
        transfers: Ids = (),
        trace: pd.DataFrame | None = None,
        since: days.Day | None = None,
        until: days.Day | None = None,
        title: str | None = None,
        subjects: Ids = (),
        assignee: str | None = None,
        due: days.Day | None = None,
        note: str = "",
        by: str | None = None,
    ) -> pd.DataFrame:
        """Open a case from alerts, accounts, owners or full names; from transfers; or from what `trace` returned.

        Of an account or person it takes the transfers from `since` to `until`, and by default they are its subjects.
        """
        facts = {"assignee": assignee and given_text(assignee, "An assignee"), "due": self._day(due)}
        title, note = title and given_text(title, "A title"), note and given_text(note, "A note")
        found = self._gather(ids, transfers, trace, since, until)
        named = {name: held for who in listed(subjects) for name, held in self._subject(who).items()}
        return self._row(casework.open_case(self._log(by), found, named or found.people, title, note, **facts))

    def add_to_case(
        self,
        case: str | int,
        *ids: Ids,
        reason: str,
        transfers: Ids = (),
        trace: pd.DataFrame | None = None,
        since: days.Day | None = None,
        until: days.Day | None = None,
        by: str | None = None,
    ) -> pd.DataFrame:
        """Add what `open_case` takes. An excluded account or transfer comes back when it is named."""
        found = self._gather(ids, transfers, trace, since, until, require_case(self.db, case))
        with casework.working_on(self._log(by), case) as desk:
            casework.add(desk, found, reason)
        return self._row(desk.case)

    def exclude_from_case(
        self, case: str | int, *ids: Ids, reason: str, transfers: Ids = (), by: str | None = None
    ) -> pd.DataFrame:
        """Leave transfers, or all of an account's, out of the totals, the narrative and `learn`."""
        with casework.working_on(self._log(by), case) as desk:
            casework.exclude(desk, listed(*ids), listed(transfers), reason)
        return self._row(desk.case)

    def name_subject(
        self, case: str | int, who: str, *, accounts: Ids = (), remove: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Name an account, owner or person as a subject. With `accounts`, `who` is any name, and holds those."""
        subject = {} if remove else self._subject(who, accounts)
        with casework.working_on(self._log(by), case) as desk:
            if remove:
                casework.remove_subject(desk, who)
            else:
                casework.name_subjects(desk, subject)
        return self._row(desk.case)

    def update_case(
        self,
        case: str | int,
        *,
        title: str | None = None,
        assignee: str | None = None,
        due: days.Day | None = None,
        by: str | None = None,
    ) -> pd.DataFrame:
        """Change a case's title, assignee or due date."""
        given = {"title": title, "assignee": assignee, "due": self._day(due)}
        if not (facts := {name: given_text(text, f"The {name}") for name, text in given.items() if text is not None}):
            raise InputError("Give a title, an assignee or a due date.")
        with casework.working_on(self._log(by), case) as desk:
            desk.record("update", "; ".join(f"{name}: {text}" for name, text in facts.items()), "", **facts)
        return self._row(desk.case)

    def note_case(self, case: str | int, note: str, *, by: str | None = None) -> pd.DataFrame:
        with casework.working_on(self._log(by), case) as desk:
            desk.record("note", "note", given_text(note, "A note"))
        return self._row(desk.case)

    def approve_case(self, case: str | int, *, note: str = "", by: str | None = None) -> pd.DataFrame:
        """Approve a case as it stands. Neither its assignee nor whoever last changed it can."""
        with casework.working_on(self._log(by), case) as desk:
            casework.approve(desk, note and given_text(note, "A note"))
        return self._row(desk.case)

    def file_case(
        self, case: str | int, *, reference: str, on: days.Day = "today", note: str = "", by: str | None = None
    ) -> pd.DataFrame:
        """Record that a person has filed an approved case. Nothing is sent anywhere."""
        if (day := days.day(self.settings, on)) > days.today(self.settings):
            raise InputError(f"{day} is in the future. Record a filing once it has been made.")
        with casework.working_on(self._log(by), case) as desk:
            casework.file(desk, day, reference, note and given_text(note, "A note"))
        return self._row(desk.case)

    def close_case(self, case: str | int, *, reason: str, by: str | None = None) -> pd.DataFrame:
        """Finish a case without a filing."""
        with casework.working_on(self._log(by), case) as desk:
            casework.close(desk, reason)
        return self._row(desk.case)

    def reopen_case(self, case: str | int, *, reason: str, by: str | None = None) -> pd.DataFrame:
        """Take up a filed or closed case again. Its filings stay on record."""
        with casework.working_on(self._log(by), case) as desk:
            casework.reopen(desk, reason)
        return self._row(desk.case)

    def cases(self, *, status: str | None = None, assignee: str | None = None, limit: int = 0) -> pd.DataFrame:
        """The unfinished cases, or those of a `status` (which may be "all"), the first due first."""
        status = status and status.strip().lower()
        if status not in (None, "all", *STATUSES):
            raise InputError(f"There is no status {status!r}. Use {', '.join(STATUSES)} or all.")
        wanted = STATUSES if status == "all" else (status,) if status else (OPEN, APPROVED)
        found = [
            summary
            for summary in (native(row["summary"]) for row in self.db.read("cases/list_cases"))
            if summary["status"] in wanted and (not assignee or analysts.same_person(assignee, summary["assignee"]))
        ]
        found.sort(key=lambda summary: (summary.get("due", "9999"), summary["opened"]))
        return self._summaries(found[: limit or None])

    def case(self, case: str | int) -> Record:
        """A case in full: its row of `cases`, with `subject_accounts`, `notes`, `exclusions` and `evidence`."""
        return require_case(self.db, case).in_full(days.today(self.settings))

    def case_transfers(self, case: str | int, *, excluded: bool = False) -> pd.DataFrame:
        """A case's selection, as it stood when added. With `excluded`, also what is left out, and why."""
        return require_case(self.db, case).transfer_table(excluded)

    def dossier(self, case: str | int, folder: str | os.PathLike[str] | None = None, *, by: str | None = None) -> Path:
        """Draft a case's report into a new folder, by default under dossiers/ in the workspace, and give the folder."""
        from moneytrail.reports.dossier import write_dossier

        found = require_case(self.db, case)
        target, files = write_dossier(found, self.settings, self.folder / "dossiers", Path(folder) if folder else None)
        with casework.working_on(self._log(by), case) as desk:
            summary = f"dossier drafted, as of entry {found.events[-1]['number']}"
            desk.record("dossier", summary, evidence=as_json({"sha256": files}))
        return target

    def _gather(
        self,
        ids: tuple[Ids, ...],
        transfers: Ids,
        trace: pd.DataFrame | None,
        since: days.Day | None,
        until: days.Day | None,
        case: Case | None = None,
    ) -> casework.Material:
        span = days.span(self.settings, since, until)
        require_whole(self.db)
        found = casework.gather(self.db, listed(*ids), listed(transfers), span, case)
        if any(span) and not found.people and trace is None:
            raise InputError("--since and --until narrow an account, a person or a trace. An alert is taken whole.")
        if trace is not None:
            followed = listed(*trace["transfers"]) if "transfers" in trace else listed(trace["id"].tolist())
            found.transfers += casework.require_transfers(self.db, followed)
            found.trace = trace.attrs.get("notes") or ["a trace"]
            found.sources.append(found.trace[0].split(", through ")[0].rstrip(".").replace("Traced", "a trace of", 1))
        return found

    def _subject(self, who: str, accounts: Ids = ()) -> dict[str, list[str]]:
        if accounts:
            held = search.require_accounts(self.db, listed(accounts)).values()
            return {given_text(who, "A name").strip(): sorted(listed(*held))}
        if person := search.accounts_of(self.db, who):
            return dict([person])
        tell(f"The ledger knows no {who!r}, so this subject has no accounts. `case subject --account` gives them some.")
        return {who.strip(): []}

    def _day(self, given: days.Day | None) -> str | None:
        return days.day(self.settings, given).isoformat() if given else None

    def _row(self, case: Case) -> pd.DataFrame:
        return self._summaries([case.summary()])

    def _summaries(self, summaries: list[Record]) -> pd.DataFrame:
        today = days.today(self.settings)
        rows = [summary | {"overdue": is_overdue(summary, today)} for summary in summaries]
        return pd.DataFrame(rows, columns=[*SUMMARY, "overdue"])
