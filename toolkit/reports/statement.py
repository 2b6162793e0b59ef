"""A statement as a document that can be handed over: it says whose it is, for which period, and its totals."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd

from moneytrail.cases.holders import holders_of
from moneytrail.cases.narrative.draft import PARTICULARS
from moneytrail.errors import InputError
from moneytrail.exports.tables import write_table, write_workbook
from moneytrail.ledger.accounts import accounts_named
from moneytrail.ledger.statement import Statement
from moneytrail.reports.html import Section, render, write_page
from moneytrail.runtime.text import printable
from moneytrail.session import Session


def write_statement(session: Session, statement: Statement, path: Path, recipient: str | None, by: str) -> None:
    """CSV and Parquet stay plain tables, whose rows name their holder."""
    suffix, facts = path.suffix.lower(), _heading(session, statement, recipient, by)
    if suffix == ".xlsx":
        about = pd.DataFrame(facts, columns=["Statement", "of account"])
        write_workbook({"transfers": [statement.table()], "statement": [about]}, path)
    elif suffix == ".html":
        values = {"facts": facts, "lines": statement.lines, "zone": ZoneInfo(statement.zone), "inert": printable}
        sections = [
            Section(part, part.capitalize(), render("statement.html", part=part, **values))
            for part in ("summary", "transfers")
        ]
        write_page(
            path, "Statement of account", printable(f"{'; '.join(statement.people)}, {statement.period}"), sections
        )
    elif suffix in (".csv", ".parquet"):
        write_table(statement.table(), path)
    else:
        raise InputError(f"{path} names no kind of statement. End it in .html, .xlsx, .csv or .parquet.")


def _heading(session: Session, statement: Statement, recipient: str | None, by: str) -> list[tuple[str, str]]:
    accounts = accounts_named(session.db, statement.accounts)
    holders = holders_of(accounts.values(), "")
    facts = [("Institution", session.settings.institution), ("Prepared for", recipient)]
    for name, held in statement.people.items():
        facts.append(("Account holder", name))
        for key in ("date_of_birth", "address", "id_number"):
            known = dict.fromkeys(str(value) for id in held if id in holders and (value := getattr(holders[id], key)))
            facts.append((PARTICULARS[key].capitalize(), " or ".join(known)))
        facts.append(("Accounts", ", ".join(held)))
    facts += [("Period", statement.period), ("Transfers", f"{len(statement.lines):,}"), *statement.totals.items()]
    facts += [("Note", note) for note in statement.notes]
    facts += [("Times", statement.zone), ("Prepared", f"by {by} on {datetime.now(ZoneInfo(statement.zone)):%Y-%m-%d}")]
    return [(name, printable(text)) for name, text in facts if text]
