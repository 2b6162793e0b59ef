"""The next queue, built while readers still see the last one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from moneytrail.alerts.listing import read_alerts
from moneytrail.alerts.stored import as_versions
from moneytrail.ledger import Ledger
from moneytrail.model.alerts import Activity, Alert, AlertVersion
from moneytrail.model.findings import Finding
from moneytrail.patterns.communities import Staged
from moneytrail.queue.activity import activities
from moneytrail.queue.context import add_context, memberships_of
from moneytrail.queue.continuity import Lapsed, LastQueue
from moneytrail.queue.merging import precedence
from moneytrail.queue.records import alerts_of
from moneytrail.queue.register import Register
from moneytrail.runs import Run
from moneytrail.runtime.arrays import Mask
from moneytrail.runtime.text import few
from moneytrail.runtime.threads import in_background
from moneytrail.session import Session
from moneytrail.shifts.records import Shift


@dataclass(frozen=True)
class NextQueue:
    alerts: list[Alert]  # the strongest first, and without their statuses
    activities: list[list[Activity]]  # by alert and account
    lapsed: list[Lapsed]
    versions: list[AlertVersion]  # those to add to the register
    memberships: pd.DataFrame  # see `memberships_of`
    at: datetime


def build_queue(
    session: Session,
    ledger: Ledger,
    ours: Mask,
    findings: Sequence[Finding],
    windows: Staged,
    shifts: Sequence[Shift],
    run: Run,
    last_run: Run | None,
    has_only_grown: bool,
) -> NextQueue:
    """`has_only_grown` says that every transfer is where it was at the last run."""
    db, now = session.db, datetime.now(UTC)
    versions = in_background(lambda: as_versions(db.read("queue/register")))
    last = LastQueue({alert.id: alert for alert in read_alerts(db)}, _changed_settings(last_run, run), has_only_grown)
    register = Register(versions.result(), run.id, run.revision, now)

    findings = sorted(findings, key=precedence)
    alerts = alerts_of(db, ledger, findings, last.alerts.values() if has_only_grown else ())
    claims, raised = register.claims(alerts), {id for alert in alerts for id in alert.conduct}
    whole = [last.with_earlier_evidence(db, ledger, *pair, raised) for pair in zip(findings, claims, strict=True)]
    during = in_background(lambda: activities(ledger, ours, whole))
    grown = [place for place, finding in enumerate(whole) if finding is not findings[place]]
    for place, alert in zip(grown, alerts_of(db, ledger, [whole[place] for place in grown]), strict=True):
        alerts[place] = alert

    alerts = [register.enter(*pair) for pair in zip(alerts, claims, strict=True)]
    taken = {id for alert in alerts for id in alert.names}
    memberships = memberships_of(alerts, windows)
    alerts = add_context([last.continued(alert, taken) for alert in alerts], memberships, shifts, session.settings)
    return NextQueue(alerts, during.result(), last.lapsed(db, taken), register.added, memberships, now)


def _changed_settings(last: Run | None, run: Run) -> str | None:
    if last is None or (last.revision, last.version) != (run.revision, run.version) or last.basis == run.basis:
        return None
    before, now = json.loads(last.settings), json.loads(run.settings)
    if names := [name for name, value in now.items() if before.get(name) != value]:
        return f"the setting {names[0]} was changed" if len(names) == 1 else f"the settings {few(names)} were changed"
    return "a signal of your own, a model or a watchlist was changed"
