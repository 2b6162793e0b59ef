"""A case's dossier: its narrative as a page and as text, its transfers as CSV and Excel, and its attachments."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd
from markupsafe import Markup, escape

from moneytrail.cases.attachments import content_of
from moneytrail.cases.disclosures import sha256_of
from moneytrail.cases.narrative.rows import BLANK, CITATION, Group, Table, marks_of, table_of
from moneytrail.cases.narrative.text import Narrative, missing, narrative_of
from moneytrail.errors import ConflictError
from moneytrail.exports import write_table
from moneytrail.model.accounts import Account
from moneytrail.model.cases import Case
from moneytrail.model.money import Money
from moneytrail.model.transfers import named_in
from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.reports.html import Section, render, write_page
from moneytrail.runtime.files import replacing
from moneytrail.runtime.text import printable
from moneytrail.session import Session

SIDES, OF_SIDES = ("sender", "receiver"), ("name", "bank", "country")
COLUMNS = ["row", "id", "timestamp", "sender", "receiver", "amount", "currency", "type", "reference", "payments"]
COLUMNS += [*(f"{side}_{fact}" for side in SIDES for fact in OF_SIDES), "marked"]
MOST_ROWS, MOST_ARROWS = 2_000, 30  # on the page


def write_dossier(session: Session, case: Case, folder: Path | None) -> tuple[Path, dict[str, str]]:
    """Write all of it or nothing, by default into a new folder under dossiers/. Gives that and each file's SHA-256."""
    table = table_of(case, session.settings.timezone)
    if not table.rows:
        raise ConflictError(f"{case.id} has no transfers to report.", "Add some with `moneytrail case add`.")
    drafts = (session.folder / "dossiers" / f"{case.id}-draft-{number}" for number in range(1, 10**6))
    folder = (folder or next(path for path in drafts if not path.exists())).resolve()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ConflictError(f"{folder} is not empty, and a dossier never overwrites anything. Name a new folder.")
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".dossier-", dir=folder.parent) as scratch:
        draft = Path(scratch, "dossier")
        draft.mkdir(mode=0o700)
        _write(case, table, narrative_of(session, case), session.settings.timezone, draft)
        for attachment in case.attachments.values():
            (draft / "attachments").mkdir(mode=0o700, exist_ok=True)
            with replacing(draft / "attachments" / attachment.name) as file:
                file.write_bytes(content_of(session.db, attachment))
        digests = {file.relative_to(draft).as_posix(): sha256_of(file) for file in draft.rglob("*") if file.is_file()}
        draft.replace(folder)
    return folder, digests


def narrative_html(text: str, groups: Mapping[str, list[int]] | None = None) -> Markup:
    """A narrative's text with its headings, its blanks marked, and each citation a link to `#row-N`."""

    def link(cited: re.Match[str]) -> str:
        rows = (groups or {}).get(cited["group"], [1]) if cited["group"] else re.findall(r"\d+", cited["rows"])
        return f'<a class="cite" href="#row-{rows[0]}">{cited[0]}</a>'

    def block(paragraph: str) -> str:
        if re.fullmatch(r"[A-Z][A-Z ]{1,60}", paragraph):
            return f"<h3>{paragraph.capitalize()}</h3>"
        marked = BLANK.sub(r"<mark>\g<0></mark>", CITATION.sub(link, str(escape(paragraph))))
        return "<p>" + marked.replace("\n", "<br>") + "</p>"

    return Markup("\n".join(map(block, re.split(r"\n{2,}", printable(text, keep_lines=True)))))


def _write(case: Case, table: Table, narrative: Narrative, zone: str, folder: Path) -> None:
    with replacing(folder / "narrative.txt") as draft:
        draft.write_text(narrative.text + "\n", "utf-8")
    rows = _attachment(case, table, narrative)
    for name in ("transfers.csv", "transfers.xlsx"):
        write_table(pd.DataFrame(rows, columns=[*COLUMNS, *named_in(table.rows)]), folder / name)

    text, lacks = narrative_html(narrative.text, narrative.groups), missing(case, narrative)
    parts: dict[str, dict[str, Any]] = {
        "narrative": {"narrative": text, "lacks": [] if case.fixed else lacks, "is_final": bool(case.fixed)},
        "flow": flow_of(case, table),
        "transfers": {"rows": [_readable(row, table.has_times) for row in rows[:MOST_ROWS]], "count": len(rows)},
    }
    parts |= {"attachments": {"files": case.attachments.values()}} if case.attachments else {}
    sections = [Section(part, part.capitalize(), render("dossier.html", part=part, **parts[part])) for part in parts]
    title = f"{'Report' if case.fixed else 'Draft report'} on {case.id}"
    write_page(folder / "dossier.html", title, _state(case, narrative, zone), sections)


def _attachment(case: Case, table: Table, narrative: Narrative) -> list[dict[str, Any]]:
    marks = marks_of(narrative.groups)
    return [
        row.recorded()
        | {
            f"{side}_{fact}": getattr(case.accounts.get(getattr(row, side)), fact, None)
            for side in SIDES
            for fact in OF_SIDES
        }
        | {"row": row.row, "marked": " ".join(marks.get(row.row, ())) or None, "named": row.named}
        for row in table.rows
    ]


def _readable(row: dict[str, Any], has_times: bool) -> dict[str, Any]:
    return {name: _inert(row[name] or "") for name in (*COLUMNS, "named")} | {
        "day": f"{row['timestamp']:%Y-%m-%d}",
        "time": f"{row['timestamp']:%H:%M:%S}" if has_times else "",
        "amount": _inert(Money.of(row["amount"], row["currency"])),
    }


def flow_of(case: Case, table: Table) -> dict[str, Any]:
    """The drawing and its caption."""
    pairs = Group(table, table.rows).by(lambda row: (row.sender, row.receiver))
    subjects = {account for held in case.named_subjects().values() for account in held}
    drawn = sorted(pairs[:MOST_ARROWS], key=lambda pair: pair[1].rows[0].row)
    boxes = {}

    def key_of(id: str, way: str) -> str:
        account = case.accounts.get(id, Account(id))
        key = f"{way if account.pseudo else 'account'} {id}"  # cash that is paid in is not the cash that is paid out
        boxes[key] = Box.of_account(_inert(id), _inert(account.name or ""), marked=id in subjects)
        return key

    arrows = [Arrow(key_of(payer, "from"), key_of(payee, "to"), one.total, one.value) for (payer, payee), one in drawn]
    part = f" These are the {len(drawn)} largest of {len(pairs):,} pairs." if len(drawn) < len(pairs) else ""
    caption = (
        f"Each arrow sums the transfers from one account to another.{part}{' Subjects are marked.' * bool(subjects)}"
    )
    return {"drawing": draw(f"The flow of money in {case.id}", boxes, arrows), "caption": caption}


def _state(case: Case, narrative: Narrative, zone: str) -> str:
    when = f" (on {case.approval.at.astimezone(ZoneInfo(zone)):%Y-%m-%d})" if case.approval else ""
    filings = "".join(f" Filed on {filing.on} as {filing.reference}." for filing in case.filings)
    last = case.events[-1]
    return _inert(
        f"Prepared by {case.assignee}. {case.summary().checked or 'Not approved yet'}{when}.{filings} "
        f"Narrative {narrative.digest[:12]}, as of audit entry {last.number} ({last.hash[:16]}). Times are in {zone}."
    )


def _inert(value: object) -> str:
    """A line break or a mark of direction in a name must not pass for part of the report."""
    return printable(str(value))
