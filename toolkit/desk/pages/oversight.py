"""For managers and auditors: the audit log, who looked at whom, and the month's report."""

from flask import Blueprint
from werkzeug import Response

from moneytrail.customers.reading import holder_of
from moneytrail.desk.roles import Right, needs
from moneytrail.desk.visit import argument, desk, done, page, page_number, reading, workspace
from moneytrail.errors import ConflictError
from moneytrail.oversight.monthly import monthly
from moneytrail.reports.oversight import coverage_sections, monthly_sections
from moneytrail.runtime.text import counted

pages = Blueprint("oversight", __name__)
A_PAGE = 100


@pages.get("/audit")
@needs(Right.OVERSEE)
def audit() -> str:
    entries, last = reading(lambda: workspace().audit(argument("about"))).iloc[::-1], page_number() * A_PAGE
    rows = entries.iloc[last - A_PAGE : last].to_dict("records")
    return page("audit.html", rows=rows, number=page_number(), has_more=len(entries) > last)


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
    db, who, last = reading(lambda: workspace().db), argument("who"), page_number() * A_PAGE
    holder, person = (holder_of(db, who), desk().people.find(who)) if who else (None, None)
    names = [person.name if person else who, *(holder.accounts if holder else ())] if who else []
    lines = desk().journal.looks(db, names, last + 1)
    return page("looks.html", lines=lines[last - A_PAGE : last], number=page_number(), has_more=len(lines) > last)


@pages.get("/month")
@needs(Right.OVERSEE)
def month() -> str:
    found = reading(lambda: monthly(workspace().session, argument("month")))
    title = f"Monitoring in {found.name}{', so far' * (not found.is_over)}"
    return page("oversight_report.html", title=title, sections=monthly_sections(found))


@pages.get("/coverage")
@needs(Right.OVERSEE)
def coverage() -> str:
    from moneytrail.oversight.coverage import coverage  # it imports every detector

    risks = reading(lambda: coverage(workspace().db))
    return page("oversight_report.html", title="Risks covered", sections=coverage_sections(risks))
