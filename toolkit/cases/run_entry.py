"""A run in the audit log: what it read, what it was made with, and a digest of all that it showed."""

from collections.abc import Sequence

from moneytrail.audit.log import Writer, as_json, digest
from moneytrail.database import Database
from moneytrail.database.connection import Runner
from moneytrail.ledger.imports import stored_imports
from moneytrail.model.alerts import Alert
from moneytrail.model.entries import RunEntry
from moneytrail.model.records import record_of
from moneytrail.runs import Queue, Run

FILE_FACTS = ("file", "kind", "sha256", "loaded_at", "rows", "written", "rejected", "columns", "timezone", "rates")


def enter_run(db: Database, writer: Writer, id: str, alerts: Sequence[Alert], parameters: str | None = None) -> None:
    [found] = writer.run("cases/run", id=id)
    run, queue = record_of(Run, found["run"]), record_of(Queue, found["queue"])
    # An import that is taken back leaves no node, so the files are copied here.
    imports = (record.recorded() for record in stored_imports(db))
    files = [{name: stored[name] for name in FILE_FACTS if name in stored} for stored in imports]
    marks = {
        "aliases": {alert.id: alert.aliases for alert in alerts if alert.aliases},
        "lapsed": [alert.id for alert in alerts if not alert.detected],
    }
    entry = RunEntry(
        about=id,
        shown=shown_in(writer.run, id),
        shown_at=queue.at,
        queued=len(alerts),
        files=as_json(files) if found["same_ledger"] else None,
        settings=run.settings,
        parameters=parameters,
        version=run.version,
        models=run.models,
        learnt_model=queue.model,
        signals=queue.signals or None,
        evidence=as_json(marks),
    )
    writer.append(entry)


def shown_in(read: Runner, run: str) -> str | None:
    """A digest of a run and of all that it showed."""
    found = read("cases/run", id=run)
    return digest({part: found[0][part] for part in ("run", "queue", "versions")}) if found else None
