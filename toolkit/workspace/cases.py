"""Cases. A verb that changes one gives back its row of `cases`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail.cases import attachments, casework, disclosures, finishing, material, stored
from moneytrail.cases.casework import Editor, Given
from moneytrail.cases.narrative.text import Narrative, missing, narrative_of
from moneytrail.cases.subjects import subjects_named
from moneytrail.model.cases import Case
from moneytrail.model.entries import CaseEvent
from moneytrail.model.time_range import Day, TimeRange, day, today
from moneytrail.runtime.files import output_file
from moneytrail.runtime.text import given_text
from moneytrail.tracing.result import trail_of
from moneytrail.views import rows
from moneytrail.workspace.base import Base, File, Ids, listed


class CaseVerbs(Base):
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
        named = subjects_named(self.session, listed(subjects))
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
        return self._edit(case, by, casework.exclude, listed(*ids), listed(transfers), reason)

    def name_subject(
        self, case: str | int, who: Ids, *, accounts: Ids = (), remove: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Name accounts, owners or people as subjects. With `accounts`, `who` is any one name, and holds those."""
        if remove:
            return self._edit(case, by, casework.remove_subjects, listed(who))
        subjects = subjects_named(self.session, listed(who), listed(accounts))
        return self._edit(case, by, casework.name_subjects, subjects)

    def name_victim(
        self, case: str | int, who: Ids = (), *, payers: bool = False, remove: bool = False, by: str | None = None
    ) -> pd.DataFrame:
        """Name parties of a case who appear to have lost money; with `payers`, all who only paid its subjects."""
        return self._edit(case, by, casework.name_victims, listed(who), payers, remove)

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
        filed = day(self.settings, on)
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
        self.session.log(by)  # refuses a false name before anything is written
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

        found, path = stored.require_case(self.db, case), output_file(output)
        rules = Path(schema).expanduser() if schema else None
        self.session.log(by)  # refuses a false name before anything is written
        files = write_goaml(self.session, found, path, rules, listed(indicators), values or {})
        digests = {file.name: disclosures.sha256_of(file) for file in files}
        self._edit(case, by, casework.note_files, "goaml", found.events[-1].number, digests)
        return path

    def _wanted(
        self, ids: Sequence[Ids], transfers: Ids, trace: pd.DataFrame | None, since: Day | None, until: Day | None
    ) -> material.Wanted:
        during, trail = TimeRange.given(self.settings, since, until), None if trace is None else trail_of(trace)
        return material.Wanted(listed(*ids), listed(transfers), during, trail)

    def _case_facts(self, title: str | None, assignee: str | None, due: Day | None, note: str = "") -> CaseEvent:
        return CaseEvent(
            title=None if title is None else given_text(title, "A title"),
            assignee=None if assignee is None else given_text(assignee, "An assignee"),
            due=day(self.settings, due).isoformat() if due else None,
            note=note and given_text(note, "A note"),
        )

    def _edit(
        self, case: str | int, by: str | None, step: Callable[[Editor, *Given], None], *given: *Given
    ) -> pd.DataFrame:
        return self._case_row(casework.edit(self.session, case, by, step, *given).case)

    def _case_row(self, case: Case) -> pd.DataFrame:
        return stored.as_table([case.summary()], today(self.settings)).assign(account_count=case.count_accounts())
