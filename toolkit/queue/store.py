"""Writing the queue: the Alert nodes, which each run replaces, and the history, which it only adds to."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from moneytrail.audit.log import Writer
from moneytrail.cases.statuses import with_status
from moneytrail.database import Database
from moneytrail.database.connection import Row
from moneytrail.model.alerts import SHIFTS, VERDICTS, Activity, Alert
from moneytrail.model.entries import Withdrawal
from moneytrail.model.records import properties_of
from moneytrail.queue.building import NextQueue
from moneytrail.runs import Queue

ALERTS_A_QUERY = 200


@dataclass(frozen=True)
class StoredQueue:
    alerts: list[Alert]  # in rank order
    withdrawals: list[Withdrawal]  # for the log


def store_queue(db: Database, writer: Writer, queue: NextQueue, facts: Queue, revision: str) -> StoredQueue:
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

    writer.run("queue/clear")
    during = [*queue.activities, *([Activity()] * len(alert.accounts) for alert in alerts[len(queue.alerts) :])]
    nodes = list(map(_node, alerts, during))
    for first in range(0, len(nodes), ALERTS_A_QUERY):
        writer.run("queue/create", alerts=nodes[first : first + ALERTS_A_QUERY])
    writer.run("queue/add_versions", versions=list(map(properties_of, queue.versions)))
    writer.run("queue/add_queue", queue=properties_of(facts) | _shown(alerts) | {"revision": revision})
    writer.run("cases/settled", at=writer.now)
    return StoredQueue(alerts, withdrawals)


def _node(alert: Alert, during: Sequence[Activity]) -> Row:
    flagged = set(alert.suspects or alert.accounts) if alert.detected and alert.detector != SHIFTS else set()
    members = [
        {"account": account, "facts": properties_of(activity) | {"role": role}, "flagged": account in flagged}
        for account, role, activity in zip(alert.accounts, alert.roles, during, strict=True)
    ]
    return {"facts": properties_of(alert), "members": members}


def _shown(alerts: Sequence[Alert]) -> Row:
    return {
        "alerts": [alert.id for alert in alerts],
        "versions": [alert.version for alert in alerts],
        "scores": [alert.score for alert in alerts],
        "breakdowns": [json.dumps(alert.breakdown) for alert in alerts],
        "statuses": [alert.status for alert in alerts],
        "changes": [alert.change or "" for alert in alerts],
    }
