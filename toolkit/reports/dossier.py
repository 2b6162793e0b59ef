"""A case's dossier: the draft narrative as a page and as text, and its transfers as CSV and Excel."""

import hashlib
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import lxml.html
import pandas as pd

from moneytrail.errors import ConflictError
from moneytrail.exports import write_table
from moneytrail.model.cases import Case
from moneytrail.model.money import Money
from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.reports.html import Section, render, write_page
from moneytrail.reports.narrative import Group, Table, facts_of, table_of
from moneytrail.runtime.files import replacing
from moneytrail.runtime.text import printable
from moneytrail.settings import Settings

SIDES, OF_SIDES = ("sender", "receiver"), ("name", "bank", "country")
COLUMNS = ["row", "id", "timestamp", "sender", "receiver", "amount", "currency", "type", "reference", "payments"]
COLUMNS += [*(f"{side}_{fact}" for side in SIDES for fact in OF_SIDES), "marked"]
ON_THE_PAGE = ("row", "timestamp", "sender", "receiver", "amount", "type", "reference", "marked", "id")
MOST_ROWS, MOST_ARROWS = 2_000, 30  # on the page


def write_dossier(
    case: Case, settings: Settings, base_currency: str, home: Path, folder: Path | None
) -> tuple[Path, dict[str, str]]:
    """Write all of it or nothing, by default into a new folder in `home`. Gives the folder and each file's SHA-256."""
    table = table_of(case, settings.timezone)
    if not table.rows:
        raise ConflictError(f"{case.id} has no transfers to report. Add some with `moneytrail case add`.")
    drafts = (home / f"{case.id}-draft-{number}" for number in range(1, 10**6))
    folder = (folder or next(path for path in drafts if not path.exists())).resolve()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):  # someone may have filled in its blanks
        raise ConflictError(f"{folder} is not empty, and a dossier never overwrites anything. Name a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".dossier-", dir=folder.parent) as scratch:
        draft = Path(scratch, "dossier")
        draft.mkdir(mode=0o700)
        _write(case, table, settings, base_currency, draft)
        digests = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in draft.iterdir()}
        draft.replace(folder)
    return folder, digests


def _write(case: Case, table: Table, settings: Settings, base_currency: str, folder: Path) -> None:
    narrative = render("narrative.html", **facts_of(case, table, settings, base_currency), inert=_inert)
    page, title = lxml.html.fragment_fromstring(narrative, create_parent=True), f"Draft report on {case.id}"
    blocks = (" ".join(block.text_content().split()) for block in page)
    lines = (text.upper() if block.tag == "h3" else text for block, text in zip(page, blocks, strict=True))
    with replacing(folder / "narrative.txt") as draft:
        draft.write_text("\n\n".join([title, *lines]) + "\n", "utf-8")

    rows = _attachment(case, table)
    for name in ("transfers.csv", "transfers.xlsx"):
        write_table(pd.DataFrame(rows, columns=COLUMNS), folder / name)

    shown = [_readable(row, table.has_times) for row in rows[:MOST_ROWS]]
    columns = [name for name in ON_THE_PAGE if any(row[name] for row in shown)]
    parts: dict[str, dict[str, Any]] = {
        "narrative": {"narrative": narrative, "blanks": len(page.findall(".//mark"))},
        "flow": _flow(case, Group(table, table.rows)),
        "transfers": {"rows": shown, "count": len(rows), "columns": columns, "numbers": ("row", "timestamp", "amount")},
    }
    sections = [Section(part, part.capitalize(), render("dossier.html", part=part, **parts[part])) for part in parts]
    write_page(folder / "dossier.html", title, _state(case), sections)


def _attachment(case: Case, table: Table) -> list[dict[str, Any]]:
    """Call it after the narrative is rendered, which names the groups."""
    marks = defaultdict(list)
    for numbers, name in table.groups.items():
        for number in numbers:
            marks[number].append(name)
    return [
        row.recorded()
        | {
            f"{side}_{fact}": getattr(case.accounts.get(getattr(row, side)), fact, None)
            for side in SIDES
            for fact in OF_SIDES
        }
        | {"row": row.row, "marked": " ".join(marks[row.row]) or None}
        for row in table.rows
    ]


def _readable(row: dict[str, Any], has_times: bool) -> dict[str, Any]:
    when = row["timestamp"].strftime("%Y-%m-%d %H:%M:%S" if has_times else "%Y-%m-%d")
    return {name: _inert(row[name] or "") for name in ON_THE_PAGE} | {
        "timestamp": when,
        "amount": Money.of(row["amount"], row["currency"]),
    }


def _flow(case: Case, whole: Group) -> dict[str, Any]:
    pairs = whole.by(lambda row: (row.sender, row.receiver))
    subjects = {account for held in case.named_subjects().values() for account in held}
    drawn = sorted(pairs[:MOST_ARROWS], key=lambda pair: pair[1].rows[0].row)
    boxes = {
        name: Box(_inert(name), _inert(getattr(case.accounts.get(name), "name", None) or "")[:24], name in subjects)
        for pair, _ in drawn
        for name in pair
    }
    arrows = [Arrow(*pair, group.total, group.value) for pair, group in drawn]
    part = f" These are the {len(drawn)} largest of {len(pairs):,} pairs." if len(drawn) < len(pairs) else ""
    caption = (
        f"Each arrow sums the transfers from one account to another.{part}{' Subjects are marked.' * bool(subjects)}"
    )
    return {"drawing": draw(f"The flow of money in {case.id}", boxes, arrows), "caption": caption}


def _state(case: Case) -> str:
    approval = f"Approved by {case.approval.by} on {case.approval.at:%Y-%m-%d}" if case.approval else "Not approved yet"
    filings = "".join(f" Filed on {filing.on} as {filing.reference}." for filing in case.filings)
    last = case.events[-1]
    return _inert(
        f"Prepared by {case.assignee}. {approval}.{filings} As of audit entry {last.number} ({last.hash[:16]})."
    )


def _inert(value: object) -> str:
    """A line break or a mark of direction in a name must not pass for part of the report."""
    return printable(str(value))
