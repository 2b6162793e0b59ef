"""For managers and auditors: the audit log, who looked at whom, and the month's report."""

from flask import Blueprint
from werkzeug import Response

from moneytrail.alerts import listing
from moneytrail.audit.analysts import same_person
from moneytrail.cases.history import entries_on
from moneytrail.customers.reading import holder_of
from moneytrail.desk.paging import Paging
from moneytrail.desk.roles import Right, needs
from moneytrail.desk.visit import (
    argument,
    colleagues,
    desk,
    done,
    of_run,
    open_cases,
    page,
    queue_index,
    reading,
    workspace,
)
from moneytrail.errors import ConflictError
from moneytrail.ledger.accounts import accounts_named
from moneytrail.oversight.monthly import monthly
from moneytrail.oversight.standings import Standings
from moneytrail.reports.oversight import coverage_sections, monthly_sections
from moneytrail.runtime.text import counted
from moneytrail.session import Session

pages = Blueprint("oversight", __name__)
A_PAGE, ACCOUNTS_NAMED = 100, 4


@pages.get("/audit")
@needs(Right.OVERSEE)
def audit() -> str:
    db, zone, paging = workspace().db, workspace().settings.timezone, Paging(A_PAGE)
    entries = reading(lambda: entries_on(db, zone, argument("about"), paging.size + 1, paging.offset))
    return page("audit.html", entries=paging.from_offset(entries[::-1]))


@pages.post("/audit/verification")
@needs(Right.OVERSEE)
def verify() -> Response:
    found = workspace().verify_audit().iloc[0]
    if not found.intact:
        raise ConflictError(f"The log has been tampered with or damaged. {' '.join(found.problems)}")
    return done(f"The log is intact: {counted(found.entries, 'entry', 'entries')}. Its last hash is {found['hash']}.")


@pages.get("/looks")
@needs(Right.OVERSEE)
def looks() -> str:
    db, who, paging = reading(lambda: workspace().db), argument("who"), Paging(A_PAGE)
    holder, person = (holder_of(db, who), desk().people.find(who)) if who else (None, None)
    names = [person.name if person else who, *(holder.accounts if holder else ())] if who else []
    lines = paging.of(desk().journal.looks(db, names, paging.needed))
    accounts = accounts_named(db, (id for line in lines.rows for id in line.accounts[:ACCOUNTS_NAMED]))
    return page("looks.html", lines=lines, accounts=accounts, most=ACCOUNTS_NAMED)


@pages.get("/month")
@needs(Right.OVERSEE)
def month() -> str:
    found = reading(lambda: monthly(workspace().session, argument("month"), of_run(_standings)))
    workload = [] if found.is_over else reading(_workload)
    title = f"Monitoring in {found.name}{', so far' * (not found.is_over)}"
    return page("oversight_report.html", title=title, sections=monthly_sections(found), month=found, workload=workload)


@pages.get("/coverage")
@needs(Right.OVERSEE)
def coverage() -> str:
    from moneytrail.oversight.coverage import coverage  # it imports every detector

    risks = reading(lambda: coverage(workspace().db))
    return page(
        "oversight_report.html", title="Risks covered", sections=coverage_sections(risks), month=None, workload=[]
    )


def _standings(session: Session) -> Standings:
    return Standings(session.db, queue_index())


def _workload() -> list[tuple[str, int, int]]:
    """For each colleague, and for nobody, the alerts to look at and the unfinished cases."""
    db, cases = workspace().db, open_cases()
    return [
        (
            name,
            listing.select(db, listing.Filter(assignee=name), 1, index=queue_index()).total,
            sum(same_person(one.assignee, name) for one in cases),
        )
        for name in (*colleagues(), "")
    ]
