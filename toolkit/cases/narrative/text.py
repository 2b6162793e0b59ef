"""The narrative that a case has now, and what the case still lacks."""

import re
from dataclasses import dataclass
from datetime import datetime

from moneytrail.audit.log import digest
from moneytrail.cases.narrative.draft import draft
from moneytrail.cases.narrative.facts import Facts
from moneytrail.cases.narrative.rows import BLANK, CITATION
from moneytrail.cases.stored import cases_on
from moneytrail.errors import Advised
from moneytrail.ledger.extent import read_extent
from moneytrail.model.alerts import SUSPICIOUS
from moneytrail.model.cases import CONTENT, Case
from moneytrail.model.entries import Wording
from moneytrail.session import Session


@dataclass(frozen=True)
class Narrative:
    text: str
    groups: dict[str, list[int]]  # the rows of each group that it cites by name
    digest: str  # of the text and of all that the case then held
    by: str | None = None  # who last edited it
    at: datetime | None = None
    is_stale: bool = False  # the case's rows or parties have changed since

    @property
    def is_draft(self) -> bool:
        return self.by is None

    @property
    def wording(self) -> Wording:
        return Wording(self.text, self.groups)


def facts_of(session: Session, case: Case) -> Facts:
    own = (id for held in case.named_subjects().values() for id in held)
    filed = [one for one in cases_on(session.db, own) if one.filed_on and one.id != case.id]
    settings = session.settings.changed(our_bank=session.our_bank)
    return Facts(case, settings, read_extent(session.db).base_currency or "", filed)


def narrative_of(session: Session, case: Case, redraft: bool = False) -> Narrative:
    """The text that was approved or filed; or else the analyst's; or else a draft from the case as it stands."""
    edit = None if redraft else case.edit
    kept = None if redraft else case.fixed or (edit.snapshot.narrative if edit else None)
    wording = kept or draft(facts_of(session, case))
    last = next(event.hash for event in reversed(case.events) if event.action in CONTENT)
    mark = digest({"text": wording.text, "case": last})
    if not edit:
        return Narrative(wording.text, wording.groups, mark)
    return Narrative(wording.text, wording.groups, mark, edit.by, edit.at, case.edited_on != case.basis())


def missing(case: Case, narrative: Narrative) -> list[Advised]:
    """What keeps a case from being reported, each with its mend."""
    id, rows = case.id, len(case.selection())
    lacks = {
        Advised("It holds no transfers.", f"Use `moneytrail case add {id}`."): not rows,
        Advised("It names no subject.", f"Use `moneytrail case subject {id} WHO`."): not case.named_subjects(),
        Advised("It has not been judged suspicious.", f"Use `moneytrail decide {id} suspicious --note WHY`."): (
            not case.decision or case.decision.verdict != SUSPICIOUS
        ),
    }
    found = [line for line, is_so in lacks.items() if is_so]
    if found and narrative.is_draft:  # its blanks go when these are mended
        return found
    edit = f"Use `moneytrail case narrative {id} --edit`."
    if narrative.is_stale:
        found.append(
            Advised("Its transfers or parties have changed since the narrative was written. Check and save it.", edit)
        )
    found += [
        Advised(f"The narrative has a blank for {what}.", edit) for what in dict.fromkeys(BLANK.findall(narrative.text))
    ]
    for cited in CITATION.finditer(narrative.text):
        numbers = narrative.groups.get(cited["group"], [0]) if cited["group"] else re.findall(r"\d+", cited["rows"])
        if not all(1 <= int(number) <= rows for number in numbers):
            found.append(Advised(f"The narrative cites {cited[0]}, which the case does not have.", edit))
    return list(dict.fromkeys(found))
