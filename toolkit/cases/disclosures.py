"""Ledger data that is handed out leaves an entry in the audit log."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from moneytrail.ledger.statement import Statement
from moneytrail.model.entries import Disclosure
from moneytrail.runtime.text import counted, few, given_text
from moneytrail.session import Session


def record(
    session: Session,
    summary: str,
    about: str = "",
    files: Sequence[Path] = (),
    accounts: Sequence[str] = (),
    recipient: str | None = None,
    by: str | None = None,
) -> Disclosure:
    entry = Disclosure(
        about=about,
        summary=summary + (f", for {given_text(recipient, 'A recipient')}" if recipient else ""),
        accounts=list(accounts),
        recipient=recipient or None,
        files=[file.name.encode(errors="replace").decode() for file in files],
        digests=list(map(sha256_of, files)),
    )
    with session.log(by).writing() as writer:
        return writer.append(entry)


def record_statement(
    session: Session, statement: Statement, file: Path | None, recipient: str | None, by: str | None
) -> None:
    size = counted(len(statement.lines), "transfer")
    summary = f"statement of {few(list(statement.people))}, {statement.period}: {size}"
    record(session, summary, statement.accounts[0], [file] if file else [], statement.accounts, recipient, by)


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
