"""Writing the queue: the Alert nodes, which each run replaces, and the history, which it only adds to."""

import json
from collections.abc import Sequence

from moneytrail.database import Database
from moneytrail.queue.register import Record, Register

ALERTS_A_WRITE, COMMUNITIES_A_WRITE = 200, 1_000


def store_alerts(db: Database, alerts: Sequence[Record], memberships: Sequence[Record]) -> None:
    """`alerts` are in rank order. Listings refuse a run that has not finished, so this need not be one transaction."""
    db.auto("queue/clear")
    nodes = [_node(alert | {"rank": rank}) for rank, alert in enumerate(alerts, 1)]
    for first in range(0, len(nodes), ALERTS_A_WRITE):
        db.write("queue/create", alerts=nodes[first : first + ALERTS_A_WRITE])
    for first in range(0, len(memberships), COMMUNITIES_A_WRITE):
        db.write("queue/add_memberships", communities=memberships[first : first + COMMUNITIES_A_WRITE])


def add_to_history(db: Database, register: Register, alerts: Sequence[Record], made_with: Record) -> None:
    shown = {
        "alerts": [alert["id"] for alert in alerts],
        "versions": [alert["version"] for alert in alerts],
        "scores": [alert["score"] for alert in alerts],
        "breakdowns": [json.dumps(dict(zip(alert["signals"], alert["parts"], strict=True))) for alert in alerts],
        "statuses": [alert["status"] for alert in alerts],
        "changes": [alert.get("change") or "" for alert in alerts],
    }
    with db.transaction() as run:
        run("queue/add_versions", versions=register.added, **register.stamp)
        run("queue/add_queue", facts=made_with | shown, **register.stamp)


def _node(alert: Record) -> Record:
    profiles = alert.pop("profiles", None) or [{}] * len(alert["accounts"])
    members = zip(alert["accounts"], alert["roles"], profiles, strict=True)
    return {
        "facts": alert,
        "members": [{"account": account, "facts": profile | {"role": role}} for account, role, profile in members],
    }
