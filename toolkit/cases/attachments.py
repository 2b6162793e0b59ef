"""Files that a case holds. They are in the database, which colleagues share, under their SHA-256."""

import hashlib
from pathlib import Path

from moneytrail.database import Database
from moneytrail.errors import ConflictError, InputError, LimitError, NotFoundError
from moneytrail.model.cases import Attachment, Case
from moneytrail.runtime.text import few, given_text, printable

LARGEST = 20_000_000  # bytes
LONGEST_NAME = 200  # bytes


def read_file(given: Path | bytes, name: str | None) -> tuple[Attachment, bytes]:
    if isinstance(given, Path):
        if not given.is_file():
            raise InputError(f"There is no file {given}.")
        with given.open("rb") as file:
            name, given = name or given.name, file.read(LARGEST + 1)
    # The name is used again, for a file in the dossier.
    name = printable(given_text(name, "A file name").replace("\\", "/").rpartition("/")[2]).replace("\\", "_")
    if not (name := name.strip(" .")) or len(name.encode()) > LONGEST_NAME:
        raise InputError(f"Give the attachment a name of 1 to {LONGEST_NAME} bytes.")
    if not given:
        raise InputError(f"{name} is empty.")
    if len(given) > LARGEST:
        raise LimitError(f"An attachment can have {LARGEST // 10**6} MB at most, and {name} has more. Split it.")
    return Attachment(name, hashlib.sha256(given).hexdigest(), len(given)), given


def attachment_named(case: Case, typed: str) -> Attachment:
    """By its name, or the start of its hash."""
    held = list(case.attachments.values())
    found = [one for one in held if one.name == typed] or [one for one in held if one.sha256.startswith(typed or "-")]
    if len(found) != 1:
        raise NotFoundError(
            f"{case.id} has no attachment {typed!r}. It has: {few([one.name for one in held], 10) or 'none'}."
        )
    return found[0]


def content_of(db: Database, attachment: Attachment) -> bytes:
    if (content := stored_content(db, attachment.sha256)) is None:
        raise ConflictError(f"{attachment.name} is no longer what was attached.", "See `moneytrail audit --verify`.")
    return content


def stored_content(db: Database, sha256: str) -> bytes | None:
    """None if it is gone or has changed."""
    contents = (row["content"] for row in db.read("cases/attachment", sha256=sha256))
    return next((one for one in contents if isinstance(one, bytes) and hashlib.sha256(one).hexdigest() == sha256), None)
