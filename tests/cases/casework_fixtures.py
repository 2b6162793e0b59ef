"""A small ledger with hostile text in it, and queues whose content the test chooses."""

from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

import pandas as pd
from records import alert_of

from moneytrail import runs
from moneytrail.alerts.stored import as_versions
from moneytrail.cases.run_entry import enter_run
from moneytrail.ledger.transfers import transfers_named
from moneytrail.model.alerts import Activity
from moneytrail.model.records import properties_of
from moneytrail.queue.building import NextQueue
from moneytrail.queue.register import Register
from moneytrail.queue.store import store_queue

HOSTILE = "=cmd|'/C calc'!A0 <script>alert(1)</script> \"}) DETACH DELETE n // \x1b[31m[bold]{{7*7}} \u202e"
ACCOUNTS = pd.DataFrame(
    [
        ("a", "Jürgen Müller", "K-1", "North", "DE", "1970-02-01"),
        ("a2", "Jürgen Müller", "K-1", "South", "FR", None),
        ("b", "Will O'Brien-Østergård", "K-2", "North", "DE", None),
        ("c", HOSTILE, "K-3", "South", "FR", None),
        ("d", "John Smith", "K-4", None, None, None),
        ("e", "SMITH, John", "K-5", "North", "DE", None),
        ("f", "王小明", None, "North", "DE", None),
    ],
    columns=["account", "name", "owner", "bank", "country", "date_of_birth"],
)
TRANSFERS = pd.DataFrame(
    [
        ("t1", "a", "b", "2024-03-01 09:00", 9500.10, "Invoice 4711"),
        ("t2", "a", "c", "2024-03-01 10:00", 9400.20, HOSTILE),
        ("t3", "b", "d", "2024-03-02 09:00", 9300, "rent"),
        ("t4", "c", "d", "2024-03-02 11:00", 9200, "rent"),
        ("t5", "e", "f", "2024-03-10 12:00", 50, "gift"),
        ("t6", "a", "b", "2024-03-20 12:00", 10, "coffee"),
        ("t7", "a", "b", "2024-03-31 23:59", 20000, "loan"),
        ("t8", "a", "a2", "2024-03-15 08:00", 100, "savings"),
        ("t9", "f", "a2", "2024-04-01 00:00", 7.5, "refund"),
    ],
    columns=["id", "sender", "receiver", "timestamp", "amount", "reference"],
).assign(currency="EUR")
RING, GIFT = "A-0000000001", "A-0000000002"
QUEUE = {RING: ["t1", "t2", "t3", "t4"], GIFT: ["t5"]}


def show_queue(workspace, queue, **facts_of_each):
    """Store a queue as a run does, with these alerts: ids, or tuples of an id and its aliases, with their transfers."""
    db, now = workspace.db, datetime.now(UTC)
    facts = {"settings": workspace.settings.model_dump_json(exclude={"uri"}), "basis": "", "version": "1", "models": ""}
    run = runs.Run(id=uuid4().hex, started=now, revision=runs.read_state(db).revision, **facts)
    db.write("runs/begin", run=properties_of(run))
    register, alerts = Register(as_versions(db.read("queue/register")), run.id, run.revision, now), []
    for rank, (names, ids) in enumerate(queue.items(), 1):
        id, *aliases = [names] if isinstance(names, str) else names
        alerts.append(
            replace(
                register.enter(alert_of(transfers_named(db, ids), **{"score": 1 / rank} | facts_of_each), []),
                id=id,
                aliases=aliases,
            )
        )
        register.added[-1] = replace(register.added[-1], alert=id)
    nowhere = pd.DataFrame(columns=["alert", "fingerprint"])
    following = NextQueue(
        alerts, [[Activity()] * len(one.accounts) for one in alerts], [], register.added, nowhere, now
    )
    with runs.switching(workspace.session.log(), run.id) as writer:
        stored = store_queue(db, writer, following, runs.Queue(run=run.id, at=now), run.revision)
        enter_run(db, writer, run.id, stored.alerts)


def stored_states(workspace):
    rows = workspace.query("MATCH (a:Alert) RETURN a.id, a.status, a.reopened")
    return {name: status + " reopened" * reopened for name, status, reopened in rows.itertuples(index=False)}


def fill(workspace):

    workspace.load(TRANSFERS, accounts=ACCOUNTS)
    show_queue(workspace, QUEUE)
    return workspace
