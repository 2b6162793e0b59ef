"""Whether a run is needed. Telling that must not wait for the detectors' libraries."""

import hashlib
from datetime import UTC, datetime
from importlib.metadata import version
from uuid import uuid4

from moneytrail import runs
from moneytrail.customers.link_store import read_judged
from moneytrail.errors import ConflictError
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.imports import require_whole
from moneytrail.ledger.whole import NO_TRANSFERS, require_memory
from moneytrail.patterns.autoencoders.scoring import Scorer
from moneytrail.patterns.communities import is_finished
from moneytrail.queue import inputs
from moneytrail.runs import Run
from moneytrail.screening.store import read_lists
from moneytrail.session import Session


def bring_up_to_date(session: Session, scheduler: str | None = None) -> int | None:
    """Run the analysis, and give the number of windows that it took; or None where the last run's results still hold.

    The caller holds the workspace's lock.
    """
    db, scorer = session.db, Scorer(session.folder / "models")
    require_whole(db)
    state = runs.read_state(db)
    if not read_extent(db).transfers and state.latest is None:
        raise ConflictError(NO_TRANSFERS)
    settings, own_version = session.settings.model_dump_json(exclude={"uri", "memory_gb"}), version("moneytrail")
    known = [read_judged(db), [(one.name, one.content) for one in read_lists(db)]]
    basis = hashlib.sha256(repr([settings, own_version, scorer.version, inputs.basis(session.folder), known]).encode())
    run = Run(
        id=uuid4().hex,
        started=datetime.now(UTC),
        revision=state.revision,
        basis=basis.hexdigest(),
        settings=settings,
        version=own_version,
        models=scorer.version,
    )
    if state.name == "current" and state.shown and state.shown.basis == run.basis and is_finished(db):
        return None
    require_memory(session, with_model=(session.folder / inputs.MODEL_FILE).exists())
    from moneytrail.pipeline import analyse  # its libraries take seconds to import

    return analyse(session, run, state.shown, scorer, scheduler)
