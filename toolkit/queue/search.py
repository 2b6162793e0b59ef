"""All of a run that needs no database, as one call: in a thread beside the windows, or on a cluster's worker."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace

from moneytrail.customers.links import Links
from moneytrail.customers.scope import Scope, scope_of
from moneytrail.errors import Advised
from moneytrail.flows.history import History
from moneytrail.learning.model import Model
from moneytrail.ledger import Ledger
from moneytrail.model.scores import BANDS, EVEN
from moneytrail.queue import inputs
from moneytrail.queue.assessment import Assessment, assess
from moneytrail.queue.background import read_background
from moneytrail.queue.detectors import Background, Detected, detect
from moneytrail.queue.marks import Marks
from moneytrail.queue.own_signals import read_signal
from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.runtime.cluster import Cluster
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.threads import in_background
from moneytrail.scenarios import Check
from moneytrail.session import Session
from moneytrail.settings import Settings


@dataclass(frozen=True)
class Searched:
    assessment: Assessment
    suspicion: Floats  # by ledger row, in nats: what makes a flow unusual
    ours: Mask
    scope: Scope
    checks: list[Check]
    links: Links
    history: History | None  # of the flow signals, where more has settled
    memo: Memo


def begin_search(
    session: Session, ledger: Ledger, history: History | None, model: Model | None, cluster: Cluster | None
) -> Future[Searched]:
    if cluster and not cluster.is_private:
        kept = "Flow signals, scenarios and screening read names, so they stay on this machine."
        session.notices.note(Advised(kept, "A cluster with TLS would take them too."))
        cluster = None
    own = [read_signal(session.db, ledger, file) for file in inputs.signal_files(session.folder)]
    arguments = (
        ledger,
        session.settings,
        replace(read_background(session, ledger, cluster), history=history),
        own,
        model,
    )

    def search_anywhere() -> Searched:
        if cluster is None:
            return search(*arguments, session.notices)
        with session.notices.step("Searching the flows on the cluster"):
            return cluster.call(search, *arguments)

    return in_background(search_anywhere)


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
    return Searched(
        assess(ledger, settings, found, own, model, background.memo),
        _suspicion(found),
        found.ours,
        scope_of(ledger, found.profiles, found.our_bank, found.scenarios.gaps),
        found.scenarios.checks,
        found.links,
        history,
        background.memo,
    )


def _suspicion(found: Detected) -> Floats:
    """A scenario's evidence counts as even odds. Its score moves daily, and would have old windows analysed again."""
    score = found.flows.score.copy()
    rows = [row for finding in found.scenarios.findings if finding.score >= BANDS["medium"] for row in finding.rows]
    score[rows] = score[rows].clip(EVEN)
    return score
