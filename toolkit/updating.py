"""Whether a run is needed. Telling that must not wait for the detectors' libraries."""

import hashlib
from datetime import UTC, datetime
from importlib.metadata import version
from uuid import uuid4

from moneytrail import runs
from moneytrail.customers.link_store import read_judged
from moneytrail.errors import ConflictError
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.footprint import require_memory
from moneytrail.ledger.imports import require_whole
from moneytrail.ledger.whole import NO_TRANSFERS
from moneytrail.patterns.autoencoders.scoring import Scorer
from moneytrail.patterns.communities import is_finished
from moneytrail.queue import inputs
from moneytrail.runs import Run
from moneytrail.screening.store import read_lists
from moneytrail.session import Session

OF_THE_FOLDER = {"uri", "memory_gb"}  # settings that a run does not record
OF_FILINGS = {"institution", "goaml"}  # and those that no result depends on


def bring_up_to_date(session: Session, scheduler: str | None = None) -> int | None:
    """Run the analysis, and give the number of windows that it took; or None where the last run's results still hold.

    The caller holds the workspace's lock.
    """
    db, scorer = session.db, Scorer(session.folder / "models")
    require_whole(db)
    state = runs.read_state(db)
    if not read_extent(db).transfers and state.latest is None:
        raise ConflictError(*NO_TRANSFERS)
    run = Run(
        id=uuid4().hex,
        started=datetime.now(UTC),
        revision=state.revision,
        basis=_basis(session, scorer),
        settings=session.settings.model_dump_json(exclude=OF_THE_FOLDER),
        version=version("moneytrail"),
        models=scorer.version,
    )
    if state.name == "current" and state.shown and state.shown.basis == run.basis and is_finished(db):
        return None
    if scheduler is None:
        require_memory(session)
    from moneytrail.pipeline import analyse  # its libraries take seconds to import

    return analyse(session, run, state.shown, scorer, scheduler)


def _basis(session: Session, scorer: Scorer) -> str:
    """A digest of all that a run's results depend on, beside the ledger."""
    settings = session.settings.model_dump_json(exclude=OF_THE_FOLDER | OF_FILINGS)
    known = read_judged(session.db), [(one.name, one.content) for one in read_lists(session.db)]
    facts = settings, version("moneytrail"), scorer.version, inputs.basis(session.folder), known
    return hashlib.sha256(repr(facts).encode()).hexdigest()
