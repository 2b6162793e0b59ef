"""What the queue is made from. Listings import this package too, so heavy imports wait until they are needed."""

import hashlib
from difflib import get_close_matches
from pathlib import Path

from moneytrail.database import Database
from moneytrail.errors import InputError
from moneytrail.runs import read_queue
from moneytrail.settings import Settings

MODEL_FILE = "models/learnt.json"


def signal_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("signals/*.cypher") if not file.name.startswith("."))


def signal_text(file: Path) -> str:
    """As the history keeps it."""
    return f"// {file.name}\n{file.read_text('utf-8-sig', 'replace')}"


def basis(folder: Path) -> str:
    """A digest of the workspace's files that the queue depends on: the user's signals and the learnt model."""
    files = [*signal_files(folder), *folder.glob(MODEL_FILE)]
    return hashlib.sha256(repr([(file.name, file.read_bytes()) for file in files]).encode()).hexdigest()


def check(db: Database, settings: Settings, folder: Path) -> None:
    """Refuse what would make the queue fail, before a run spends any time or remembers a setting."""
    if settings.scenarios:
        from moneytrail import scenarios

        scenarios.check(settings)
    proven = queue.signals if (queue := read_queue(db)) else []
    for file in signal_files(folder):
        if signal_text(file) not in proven:
            from moneytrail.queue.own_signals import run_signal

            run_signal(db, file)
    if settings.our_bank is None:
        return
    banks = [row["bank"] for row in db.read("queue/banks")]
    if not banks:
        raise InputError(
            f"The ledger names no banks, so it cannot tell the customers of {settings.our_bank!r}.",
            "Map sender_bank and receiver_bank, or load a file with the columns account and bank through --accounts.",
        )
    if settings.our_bank not in banks:
        likely = get_close_matches(settings.our_bank, banks, 5) or banks[:5]
        raise InputError(
            f"No account in the ledger is at the bank {settings.our_bank!r}. Its banks include "
            f"{', '.join(map(repr, likely))}.",
            "Give --our-bank one of them.",
        )
