"""No material money is ever hidden by a decision that did not see it.

Loads, unloads, the queue and the log are the real ones. Only the detector is a small one, so that a run is quick.
"""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from random import Random
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from moneytrail import runs
from moneytrail.alerts.listing import read_alerts
from moneytrail.alerts.stored import evidence_of
from moneytrail.cases.run_entry import enter_run
from moneytrail.ledger.findings import finding_of
from moneytrail.ledger.reading import read_ledger
from moneytrail.model.records import properties_of
from moneytrail.queue.building import build_queue
from moneytrail.queue.store import store_queue
from moneytrail.runtime.notices import SILENT

NO_COMMUNITIES = SimpleNamespace(windows=[])
THRESHOLD, FIFTH = 10_000, 0.2


def run(workspace):
    """Raises an alert on each account that was paid twice, with all of its transfers. Gives those accounts."""
    db, ledger = workspace.db, read_ledger(workspace.db, SILENT)
    facts = {"settings": "{}", "basis": "", "version": "1", "models": ""}
    this = runs.Run(id=uuid4().hex, started=datetime.now(UTC), revision=runs.read_state(db).revision, **facts)
    db.write("runs/begin", run=properties_of(this))
    findings = []
    for hub in np.flatnonzero(np.bincount(ledger.receiver) > 1).tolist():
        rows = np.flatnonzero((ledger.receiver == hub) | (ledger.sender == hub)).tolist()
        findings.append(finding_of(ledger, "flows", "fan-in", rows, {"fan_in": 50.0}, "Odd.", {hub: "hub"}, [hub]))
    ours = np.ones(len(ledger.accounts), bool)
    queue = build_queue(workspace.session, ledger, ours, findings, NO_COMMUNITIES, [], this, None, has_only_grown=False)
    with runs.switching(workspace.session.log(), this.id) as writer:
        stored = store_queue(db, writer, queue, runs.Queue(run=this.id, at=queue.at), this.revision)
        enter_run(db, writer, this.id, stored.alerts)
        for withdrawal in stored.withdrawals:
            writer.append(withdrawal)
    return sorted(ledger.accounts.id.iloc[[finding.suspects[0] for finding in findings]])


def export(hub, amount, month=1, payers="abc", ids="", pays=False):
    """Each file numbers its rows from 1, as some banks' do."""
    rows = [
        (
            f"{ids}{place}",
            *((hub, payer) if pays else (payer, hub)),
            f"2024-{month:02}-{place:02} 10:00",
            amount + place,
        )
        for place, payer in enumerate(payers, 1)
    ]
    return pd.DataFrame(rows, columns=["id", "sender", "receiver", "timestamp", "amount"]).assign(currency="EUR")


def unload_all(workspace):
    for number in workspace.imports().id[::-1]:
        workspace.unload(int(number))


@pytest.mark.parametrize(
    ("later", "reopened"),
    [(export("SHELLCO", 400_000, month=3, payers="xyz"), False), (export("CLUB", 195_000), True)],
    ids=["another ring", "a corrected file"],
)
def test_a_dismissal_does_not_pass_to_other_money_under_the_same_ids(workspace, cli, later, reopened):
    workspace.load(export("CLUB", 195))
    run(workspace)
    workspace.decide(club := workspace.alerts().id[0], "dismissed", "Club fees")
    assert "1 dismissed" in cli(workspace, "alerts").err
    unload_all(workspace)
    workspace.load(later)
    run(workspace)
    [alert] = workspace.alerts().itertuples()
    assert (alert.id == club, alert.reopened, alert.turnover) == (reopened, reopened, later.amount.sum())
    # The pages of a decided alert whose transfers have left the ledger are still drawn.
    assert workspace.show(club, report=workspace.folder / "alert.html").id[0] == club


def test_a_suppression_or_a_dismissal_does_not_cover_what_comes_later(workspace):
    workspace.load([export(hub, 5_000, payers=[hub + one for one in "abc"], ids=hub) for hub in "PQR"])
    run(workspace)
    ids = {alert.who: alert.id for alert in workspace.alerts().itertuples()}
    workspace.suppress(["P", ids["Q"]], "Payroll", "90d")
    workspace.decide(ids["R"], "dismissed", "Known")
    grown = [export(hub, 300_000, 2, [hub + one for one in "xyz"], f"more {hub}") for hub in "PQ"]
    workspace.load([*grown, export("R", 14_000, 2, "z", "onward", pays=True)])
    run(workspace)
    news = {alert.who: alert.news for alert in workspace.alerts().itertuples()}
    assert "3 transfers of 900,006 EUR, with 3 new accounts" in news["P"]
    assert "900,006 EUR" in news["Q"]
    assert news["R"] == "Not seen before: 1 transfer of 14,001 EUR, with 1 new account (z)."


class History:
    """Takes random steps, and keeps its own record of what the analyst was shown."""

    def __init__(self, workspace, seed):
        self.workspace, self.random = workspace, Random(seed)
        self.files = {}  # by what its ids begin with, an import's number and its rows
        self.seen = defaultdict(Counter)  # by hub, the payments that any ruling on it saw
        self.quiet, self.raised, self.met = set(), set(), Counter()

    def load(self):
        pick, ids = self.random.choice, self.random.choice("123")
        amount, month, payers = pick([20, 900, 900, 40_000]), pick([1, 1, 3]), pick(["ab", "ab", "abc", "xy"])
        self.put(ids, export(pick("HHJ"), amount, month, payers, ids))

    def correct(self):
        """A file comes again with the same ids and times, and with other amounts or other payers."""
        _, frame = self.files[ids := self.random.choice(sorted(self.files))]
        changes = [{"amount": frame.amount * 30}, {"amount": frame.amount * 30}, {"sender": frame.sender + "2"}]
        self.put(ids, frame.assign(**self.random.choice(changes)))

    def unload(self):
        if len(self.files) > 1:
            self.workspace.unload(self.files.pop(self.random.choice(sorted(self.files)))[0])

    def put(self, ids, frame):
        if ids in self.files:  # a load allows the ids again once the earlier file is taken back
            self.workspace.unload(self.files.pop(ids)[0])
        self.workspace.load(frame)
        self.files[ids] = int(self.workspace.imports().id.max()), frame

    def rule(self):
        if not (shown := [pair for pair in self.shown() if pair[0].needs_a_look]):
            return
        alert, payments = self.random.choice(shown)
        step, hub = (
            self.random.choice(["dismissed", "dismissed", "suspicious", "inconclusive", "alert", "account"]),
            alert.who,
        )
        if step == "account" and self.workspace.find(hub).id.eq(hub).any():
            self.workspace.suppress(hub, "Known", "30d")
            self.quiet.add(hub)
            payments = sum((its for one, its in self.shown() if one.who == hub), Counter())
        elif step in ("alert", "account"):
            self.workspace.suppress(alert.id, "Known", "30d")
        else:
            self.workspace.decide(alert.id, step, "Known")
        self.seen[hub] |= payments

    def run(self):
        hubs, shown = run(self.workspace), self.shown()
        assert sorted(alert.who for alert, _ in shown if alert.detected) == hubs
        for alert, payments in shown:
            seen = self.seen[alert.who]
            new, material = payments - seen, min(FIFTH * value(seen), THRESHOLD)
            self.met[("reopened" if alert.reopened else "open") if alert.needs_a_look else "hidden"] += 1
            if alert.needs_a_look or not new or value(new) < material:
                continue
            # An account's suppression is meant to cover more of the same: the same payers, and no more in a month.
            assert alert.who in self.quiet, alert
            strangers = {payer for _, payer, _ in new} - {payer for _, payer, _ in seen}
            assert value(new, lambda _, payer, strangers=strangers: payer in strangers) < material, alert
            for month in (1, 3):
                assert value(payments, lambda at, _, month=month: at.month == month) <= (1 + FIFTH) * value(seen), alert
        present = {name for alert, _ in shown for name in alert.names}
        withdrawn = set(self.workspace.audit().query("kind == 'withdrawal'").about)
        assert self.raised <= present | withdrawn
        self.raised |= present

    def shown(self):
        alerts = read_alerts(self.workspace.db)
        held = evidence_of(self.workspace.db, alerts)
        return list(zip(alerts, (Counter((t.timestamp, t.sender, t.amount) for t in its) for its in held), strict=True))


def value(payments, chosen=lambda *_: True):
    return sum(amount * count for (at, payer, amount), count in payments.items() if chosen(at, payer))


@pytest.mark.parametrize("seed", [1])
def test_no_history_of_loads_runs_and_rulings_hides_material_money(workspace, seed):
    history = History(workspace, seed)
    for _ in range(12):
        history.random.choice(
            [history.load] * 3 + [history.unload, history.correct, history.correct] * bool(history.files)
        )()
        if history.random.random() < 0.25 and history.raised:
            history.rule()  # on results that the ledger has left behind
        history.run()
        history.rule()
    assert min(history.met["hidden"], history.met["reopened"]) > 1
    assert workspace.verify_audit().problems[0] == []
