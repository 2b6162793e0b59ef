"""A learnt model's risks settle with the flow signals, so a run scores only the transfers that had not settled."""

from datetime import timedelta

import pandas as pd

from moneytrail.flows.history import History
from moneytrail.learning.model import SETTLED, Model
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats
from moneytrail.runtime.memo import Memo
from moneytrail.settings import Settings

_RISKS, _FLAGGED = "learnt-risks", "learnt-flagged"


def judge(
    model: Model, ledger: Ledger, settings: Settings, memo: Memo, earlier: History | None, later: History | None
) -> tuple[Floats, pd.DataFrame]:
    """What `Model.judge` gives for the whole ledger. The flow signals have gone from `earlier` to `later`."""
    risks, flagged = (memo.made_from(name, _basis(model, earlier)) if earlier else None for name in (_RISKS, _FLAGGED))
    if risks is None or flagged is None:
        earlier = None
        risk, table = model.judge(ledger, settings)
    else:
        risk, table = model.judge(ledger, settings, earlier)
        risk[: len(risks)], table = risks["risk"].to_numpy(), pd.concat([flagged.to_pandas(), table])
    if later and later is not earlier:
        settled = ledger.rows_before(later.settled_until)
        # After a step that was cut short, the hindsight of settled transfers may still grow.
        is_final = ledger.rows_before(later.settled_until + timedelta(days=SETTLED)) < len(ledger)
        basis = _basis(model, later) if is_final else ""
        memo.keep(_RISKS, basis, pd.DataFrame({"risk": risk[:settled]}))
        memo.keep(_FLAGGED, basis, table[table.index < settled])
    return risk, table


def _basis(model: Model, history: History) -> str:
    return f"{model.digest} {history.basis} {history.position} {history.rows} {history.checksum}"
