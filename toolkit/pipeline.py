"""A run, top to bottom: from the stored ledger to the results that everyone sees."""

from contextlib import nullcontext
from dataclasses import asdict

from moneytrail import runs, shifts
from moneytrail.audit.log import as_json
from moneytrail.cases.run_entry import enter_run
from moneytrail.customers.link_store import store_links
from moneytrail.customers.scope import store_scope
from moneytrail.errors import Advised
from moneytrail.flows.history import History
from moneytrail.flows.parameters import FlowParameters
from moneytrail.learning.model import Model
from moneytrail.ledger import Ledger
from moneytrail.ledger.footprint import require_memory
from moneytrail.ledger.kept import current_ledger
from moneytrail.ledger.revisions import added_since
from moneytrail.model.records import properties_of
from moneytrail.model.thresholds import reporting_threshold
from moneytrail.patterns import communities
from moneytrail.patterns.autoencoders.scoring import Scorer
from moneytrail.queue import inputs
from moneytrail.queue.building import build_queue
from moneytrail.queue.corroboration import corroborated
from moneytrail.queue.group_shifts import shift_findings
from moneytrail.queue.risk import store_risk
from moneytrail.queue.search import begin_search
from moneytrail.queue.store import StoredQueue, store_queue
from moneytrail.queue.summaries import read_history, store_history
from moneytrail.runtime.cluster import Cluster
from moneytrail.runtime.memory import give_memory_back
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.summaries import Summaries
from moneytrail.runtime.text import counted, few
from moneytrail.runtime.threads import in_background
from moneytrail.session import Session


def analyse(session: Session, run: runs.Run, last_run: runs.Run | None, scorer: Scorer, scheduler: str | None) -> int:
    """Gives the number of windows that had to be analysed. Until step 5 commits, readers see `last_run`."""
    db, settings, notices = session.db, session.settings, session.notices
    model, signals = Model.read(session.folder / inputs.MODEL_FILE), inputs.signal_files(session.folder)
    summaries = Summaries(session.folder)
    has_only_grown = last_run is not None and added_since(db, last_run.revision) is not None

    with Cluster(scheduler) if scheduler else nullcontext() as cluster:
        # 1. The ledger as arrays, and what the flow signals know of its past.
        private = cluster and _if_private(session, cluster)
        db.write("runs/begin", run=properties_of(run))
        reading = in_background(lambda: _read(session, summaries, run.revision))
        if cluster is None:
            scorer.prepare()
        ledger, history = reading.result()

        # 2. The detectors. Python follows the money while the server works on the windows, if there is room for both.
        search = begin_search(session, ledger, history, model, private)
        if len(ledger) > settings.longest_search and not private:
            search.result()
            give_memory_back()
        rank_shifts = shifts.stage(db, ledger, settings, notices, private)
        windows = communities.stage(session, ledger, scorer, cluster, lambda: search.result().suspicion, has_only_grown)
    give_memory_back()

    with notices.step("Writing the queue"):
        # 3. One finding a customer or ring, and a risk for each account and transfer.
        searched = search.result()
        risks, our_bank = searched.risks, searched.scope.bank
        of_groups = shift_findings(rank_shifts, ledger, settings.changed(our_bank=our_bank), searched.findings)
        of_accounts = results.shifts if (results := rank_shifts.results()) else []
        if not model:
            risks = corroborated(risks, ledger, windows, of_accounts, our_bank)

        # 4. Alerts, under the ids that they had in the last queue.
        findings = [*searched.findings, *of_groups]
        queue = build_queue(
            session, ledger, searched.ours, findings, windows, of_accounts, run, last_run, has_only_grown
        )
        facts = runs.Queue(
            run=run.id,
            at=queue.at,
            notes=searched.notes,
            our_bank=our_bank,
            threshold=reporting_threshold(settings, ledger.base_currency).value,
            model=model.digest if model else None,
            signals=[inputs.signal_text(file) for file in signals],
            checks=as_json([asdict(check) for check in searched.checks]),
        )

        store_links(db, searched.links)

        # 5. The switch: these results take the place of the last run's, and the audit log says so.
        with runs.switching(session.log(), run.id) as writer:
            store_risk(db, writer.run, ledger, risks, has_only_grown)
            store_scope(writer.run, searched.scope)
            stored = store_queue(db, writer, queue, facts, run.revision, has_only_grown)
            windows.publish(writer.run, queue.memberships, stored.touched)
            rank_shifts.publish(writer.run)
            enter_run(db, writer, run.id, stored.alerts, as_json(FlowParameters().recorded()))
            for withdrawal in stored.withdrawals:
                writer.append(withdrawal)

    # 6. What no reader has to wait for.
    windows.finish(db, notices)
    searched.memo.write(summaries)  # first, since a history vouches for the learnt model's part of it
    if searched.history:
        store_history(summaries, ledger, searched.history)
    if our_bank and not settings.our_bank:
        notices.note(f"This is read as an export of the bank {our_bank}, so only its customers are ranked.")
    _tell(notices, facts, stored)
    return windows.analysed


def _if_private(session: Session, cluster: Cluster) -> Cluster | None:
    if cluster.is_private:
        return cluster
    require_memory(session)
    kept = "Flow signals, scenarios, screening and rank shifts read names, so they stay on this machine."
    session.notices.note(Advised(kept, "A cluster with TLS would take them too."))
    return None


def _read(session: Session, summaries: Summaries, revision: str) -> tuple[Ledger, History | None]:
    ledger = current_ledger(session.db, summaries, revision, session.notices)
    return ledger, read_history(summaries, ledger)


def _tell(notices: Notices, facts: runs.Queue, stored: StoredQueue) -> None:
    for message in facts.notes:
        notices.note(message)
    for summary in dict.fromkeys(entry.summary for entry in stored.withdrawals):
        ids = [entry.about for entry in stored.withdrawals if entry.summary == summary]
        notices.note(Advised(f"{counted(len(ids), 'alert')} {summary} ({few(ids)}).", "`moneytrail audit` has each."))
