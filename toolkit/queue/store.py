"""Writing the queue: a run replaces the Alert nodes that have changed, and only adds to the history."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

from moneytrail.audit.log import Writer
from moneytrail.cases.statuses import Standing, with_status
from moneytrail.database import Database
from moneytrail.database.connection import Row, Runner
from moneytrail.model.alerts import SHIFTS, VERDICTS, Activity, Alert
from moneytrail.model.entries import Withdrawal
from moneytrail.model.records import properties_of
from moneytrail.queue.building import NextQueue
from moneytrail.runs import Queue

ALERTS_A_QUERY = 200
_IN_PLACE = ("rank", "change", "added", *(field.name for field in fields(Standing)))


@dataclass(frozen=True)
class StoredQueue:
    alerts: list[Alert]  # in rank order
    withdrawals: list[Withdrawal]  # for the log
    touched: set[str]  # the accounts that are or were in an alert that has changed


def store_queue(
    db: Database, writer: Writer, queue: NextQueue, facts: Queue, revision: str, has_only_grown: bool = False
) -> StoredQueue:
    """`writer` holds the log, so no verdict can come between reading the statuses and storing them."""
    everything = [*queue.alerts, *(lapsed.alert for lapsed in queue.lapsed)]
    everything = with_status(db, everything, writer.now, facts.threshold)
    alerts, withdrawals = everything[: len(queue.alerts)], []
    for alert, lapsed in zip(everything[len(queue.alerts) :], queue.lapsed, strict=True):
        if lapsed.outcome is None or alert.status in VERDICTS:
            alerts.append(alert)
        else:
            summary = f"withdrawn without a verdict: {lapsed.outcome}"
            withdrawals += [Withdrawal(about=id, run=facts.run, summary=summary) for id in alert.names]
    alerts = [replace(alert, rank=rank) for rank, alert in enumerate(alerts, 1)]

    touched = _replace_alerts(writer.run, alerts, queue, has_only_grown)
    writer.run("queue/add_versions", versions=list(map(properties_of, queue.versions)))
    added = {"added": [version.number for version in queue.versions], "revision": revision}
    writer.run("queue/add_queue", queue=properties_of(facts) | _shown(alerts) | added)
    writer.run("cases/settled", at=writer.now)
    return StoredQueue(alerts, withdrawals, touched)


def _replace_alerts(run: Runner, alerts: Sequence[Alert], queue: NextQueue, has_only_grown: bool) -> set[str]:
    during = [*queue.activities, *([Activity()] * len(alert.accounts) for alert in alerts[len(queue.alerts) :])]
    windows = defaultdict(list)
    for place, fingerprint in queue.memberships[["alert", "fingerprint"]].drop_duplicates().itertuples(index=False):
        windows[place].append(fingerprint)
    digests = [_digest(alert, during[place], windows[place]) for place, alert in enumerate(alerts)]
    # An account that was unloaded and loaded again has lost its links.
    stored = {row["id"]: has_only_grown and row["written"] for row in run("queue/stored")}
    same = {alert.id: alert for alert, digest in zip(alerts, digests, strict=True) if stored.get(alert.id) == digest}

    touched = set(run("queue/delete", ids=[id for id in stored if id not in same])[0]["accounts"])
    run("queue/rank", alerts={id: {name: getattr(alert, name) for name in _IN_PLACE} for id, alert in same.items()})
    due = [facts for facts in zip(alerts, during, digests, strict=True) if facts[0].id not in same]
    for first in range(0, len(due), ALERTS_A_QUERY):
        run("queue/create", alerts=[_node(*facts) for facts in due[first : first + ALERTS_A_QUERY]])
    raised = (alert for alert in alerts if alert.detected and alert.detector != SHIFTS)
    run("queue/flag", accounts=sorted({account for alert in raised for account in alert.suspects or alert.accounts}))
    return touched.union(*(alert.accounts for alert, *_ in due))


def _digest(alert: Alert, during: Sequence[Activity], windows: Sequence[str]) -> str:
    """Of all that is stored with an alert, and is not changed in place. `windows` are those of its communities."""
    facts = {name: value for name, value in properties_of(alert).items() if name not in _IN_PLACE}
    text = json.dumps([facts, [[*vars(one).values()] for one in during], windows], default=datetime.timestamp)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _node(alert: Alert, during: Sequence[Activity], digest: str) -> Row:
    members = [
        [account, {name: value for name, value in vars(activity).items() if value is not None} | {"role": role}]
        for account, role, activity in zip(alert.accounts, alert.roles, during, strict=True)
    ]
    return {"facts": properties_of(alert) | {"written": digest}, "members": members}


def _shown(alerts: Sequence[Alert]) -> Row:
    return {
        "alerts": [alert.id for alert in alerts],
        "versions": [alert.version for alert in alerts],
        "scores": [alert.score for alert in alerts],
        "breakdowns": [json.dumps(alert.breakdown) for alert in alerts],
        "statuses": [alert.status for alert in alerts],
        "changes": [alert.change or "" for alert in alerts],
    }
