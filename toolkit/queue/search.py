"""All of a run that needs no database, as one call: in a thread beside the windows, or on a cluster's worker."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from moneytrail.customers.links import Links
from moneytrail.customers.scope import Scope, scope_of
from moneytrail.database.server.scratch import scratch_memory_gb
from moneytrail.flows.history import History
from moneytrail.learning.model import Model
from moneytrail.ledger import Ledger
from moneytrail.ledger.footprint import Footprint, read_footprint
from moneytrail.ledger.lending import Lent
from moneytrail.model.findings import Finding
from moneytrail.model.scores import BANDS, EVEN
from moneytrail.queue import inputs
from moneytrail.queue.assessment import assess
from moneytrail.queue.background import read_background
from moneytrail.queue.detectors import Background, Detected, detect
from moneytrail.queue.marks import Marks
from moneytrail.queue.own_signals import read_signal
from moneytrail.queue.risk import Risks
from moneytrail.runtime.arrays import Mask
from moneytrail.runtime.cluster import Cluster
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.threads import in_background
from moneytrail.scenarios import Check
from moneytrail.session import Session
from moneytrail.settings import Settings


@dataclass(frozen=True)
class Searched:
    """Nothing here has an item for each of the ledger's rows, so a machine that could not search them can hold it."""

    findings: list[Finding]  # best first
    notes: list[str]
    risks: Risks
    suspicion: "pd.Series[float]"  # of the rows that have any, in nats: what makes a flow unusual
    ours: Mask
    scope: Scope
    checks: list[Check]
    links: Links
    history: History | None  # of the flow signals, where more has settled
    memo: Memo


def begin_search(
    session: Session, ledger: Ledger, history: History | None, model: Model | None, cluster: Cluster | None
) -> Future[Searched]:
    """A `cluster` gets to see names."""
    own = [read_signal(session.db, ledger, file) for file in inputs.signal_files(session.folder)]
    background = replace(read_background(session, ledger, cluster), history=history)
    arguments = session.settings, background, own, model
    if cluster is None:
        return in_background(lambda: search(ledger, *arguments, session.notices))
    lent, footprint = Lent.of(ledger, cluster), read_footprint(session)

    def search_there() -> Searched:
        with session.notices.step("Searching the flows on the cluster"):
            return cluster.call(_search_here, lent, footprint, *arguments)

    return in_background(search_there)


def _search_here(lent: Lent, footprint: Footprint, *arguments: Any) -> Searched:
    footprint.check(scratch_memory_gb(), "the worker")
    return search(lent.fetched(), *arguments)


def search(
    ledger: Ledger,
    settings: Settings,
    background: Background,
    own: Sequence[Marks],
    model: Model | None,
    notices: Notices = SILENT,
) -> Searched:
    found = detect(ledger, settings, background, notices)
    history = None if found.flows.history is background.history else found.flows.history
    assessment = assess(ledger, settings, found, own, model, background.memo)
    return Searched(
        assessment.findings,
        assessment.notes,
        Risks.of(ledger, assessment),
        _suspicion(found),
        found.ours,
        scope_of(ledger, found.profiles, found.our_bank, found.scenarios.gaps),
        found.scenarios.checks,
        replace(found.links, ledger=ledger.take(slice(0))),
        history,
        background.memo,
    )


def _suspicion(found: Detected) -> "pd.Series[float]":
    """A scenario's evidence counts as even odds. Its score moves daily, and would have old windows analysed again."""
    score = found.flows.score.copy()
    rows = [row for finding in found.scenarios.findings if finding.score >= BANDS["medium"] for row in finding.rows]
    score[rows] = score[rows].clip(EVEN)
    suspect = np.flatnonzero(score)
    return pd.Series(score[suspect], suspect)
