"""From the ledger to the stored queue."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from moneytrail import flows
from moneytrail.alerts.listing import with_status
from moneytrail.audit.log import native
from moneytrail.cases.statuses import VERDICTS
from moneytrail.database import Database
from moneytrail.learning.model import Model
from moneytrail.ledger import Ledger
from moneytrail.model.findings import Finding
from moneytrail.queue.assessment import assess
from moneytrail.queue.context import add_context
from moneytrail.queue.group_shifts import shift_findings
from moneytrail.queue.inputs import MODEL_FILE, signal_files, signal_text
from moneytrail.queue.merging import Composer, precedence
from moneytrail.queue.own_signals import read_signal
from moneytrail.queue.profiles import profiles
from moneytrail.queue.records import records
from moneytrail.queue.register import Record, Register
from moneytrail.queue.risk import store_risk
from moneytrail.queue.store import add_to_history, store_alerts
from moneytrail.runtime.progress import note, step
from moneytrail.settings import Settings


def publish(
    db: Database, ledger: Ledger, settings: Settings, folder: Path, run_id: str, search: Future[flows.Detection]
) -> None:
    """Replace the alerts and every `risk`, and then add to the history."""
    model, signals = Model.read(folder / MODEL_FILE), signal_files(folder)
    with step("Following the money"):
        own = [read_signal(db, ledger, file) for file in signals]
        found = assess(ledger, settings, own, model, search.result())
    for message in found.notes:
        note(message)
    with step("Writing the queue"), ThreadPoolExecutor(1) as pool:
        risk = pool.submit(store_risk, db, ledger, found)  # the server does this while Python describes the alerts
        [state] = db.read("alerts/revision")
        versions = [native(row["version"]) for row in db.read("queue/register")]
        register = Register(versions, run_id, state["revision"], datetime.now(UTC))
        alerts = with_status(db, register.enter(_described(db, Composer(ledger, settings), found.findings)))
        memberships = add_context(db, settings, alerts)
        alerts += [alert for alert in with_status(db, register.lapsed(alerts)) if alert["status"] in VERDICTS]
        made_with = {
            "notes": found.notes,
            "our_bank": settings.our_bank,
            "model": model and model.digest,
            "signals": [signal_text(file) for file in signals],
        }
        risk.result()
        store_alerts(db, alerts, memberships)
        add_to_history(db, register, alerts, made_with)


def _described(db: Database, composer: Composer, rings: Sequence[Finding]) -> list[Record]:
    """The rings and the shifts of banks and countries, in the queue's order."""
    entries: list[tuple[Finding, Record]] = [*((ring, {}) for ring in rings), *shift_findings(db, composer, rings)]
    entries.sort(key=lambda entry: precedence(entry[0]))
    findings = [finding for finding, _ in entries]
    described = zip(entries, records(db, composer.ledger, findings), profiles(composer, findings), strict=True)
    return [record | more | {"profiles": profile} for (_, more), record, profile in described]
