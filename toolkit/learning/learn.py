"""From labels or verdicts to the workspace's learnt model."""

from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd

from moneytrail.alerts.listing import read_alerts
from moneytrail.cases.labels import verdict_labels
from moneytrail.customers.own_bank import with_our_bank
from moneytrail.customers.profiles import profiles_of
from moneytrail.customers.reading import read_particulars
from moneytrail.errors import ConflictError
from moneytrail.learning import fitting, targets
from moneytrail.learning.model import Card, Model, features_of
from moneytrail.learning.truth import Source, name_of, read_truth
from moneytrail.ledger.whole import whole_ledger
from moneytrail.runtime.memo import Memo
from moneytrail.session import Session


def learn(session: Session, labels: Source | None, end: datetime | None) -> Model:
    """No label from `end` on is read. The model is not stored. The caller holds the workspace's lock."""
    db, ledger, table = session.db, whole_ledger(session, to_learn=True), None
    profiles = profiles_of(ledger, read_particulars(db, ledger.base_currency, Memo()), session.settings.our_bank)
    settings = with_our_bank(session.settings, ledger, profiles)  # as a run has them
    if labels is None:
        if not (verdicts := verdict_labels(db)):
            raise ConflictError(_no_labels(session))
        target = targets.of_verdicts(db, ledger, verdicts, read_alerts(db), end)
    elif (truth := read_truth(session, ledger, labels)).transfers is not None:
        target = targets.of_transfers(ledger, truth.transfers.row.to_numpy(int), end)
    else:
        table = features_of(ledger, settings)
        target = targets.of_accounts(ledger, truth.accounts, end, table)
    model = fitting.fit(ledger, settings, target, table, session.notices)
    end = end or pd.Timestamp(ledger.at[len(target) - 1], tz="UTC") + pd.Timedelta(microseconds=1)
    origin: Card = {
        "labels": name_of(labels, "verdicts"),
        "until": end.isoformat(),
        "fitted_at": datetime.now(UTC).isoformat(),
    }
    return replace(model, card=model.card | origin)


def _no_labels(session: Session) -> str:
    kept = session.folder / "labels"
    hint = f" The ledger's own are kept apart: use --labels {kept}" if any(kept.glob("*.csv")) else ""
    return f"There are no labels to learn from. Give --labels FILE, or decide on some alerts first.{hint}"
