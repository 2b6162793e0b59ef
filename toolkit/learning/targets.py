"""What a model is to learn: for each row of the labelled period, bad (1), innocent (0) or unknown."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from moneytrail.alerts.stored import evidence_of
from moneytrail.database import Database
from moneytrail.learning.fitting import UNKNOWN
from moneytrail.ledger import Ledger
from moneytrail.ledger.transfers import transfers_named
from moneytrail.model.alerts import Alert
from moneytrail.model.scores import EVEN
from moneytrail.model.transfers import Transfer
from moneytrail.runtime.arrays import Floats, Ints, Mask

FAINT = 0.05  # the score from which a signal speaks against a transfer at all
TELLING = 5  # times as often as ordinary payments


def of_transfers(ledger: Ledger, bad: Ints, until: datetime | None, judged: Ints | None = None) -> Ints:
    """The period runs from the first label to `until`, or to the last. What is not listed within it is innocent."""
    end = ledger.rows_before(until)
    judged = bad if judged is None else judged
    if not len(judged := judged[judged < end]):
        return np.zeros(end, np.int8)
    if until is None:
        end = int(np.searchsorted(ledger.at, ledger.at[judged.max()], "right"))
    target = np.zeros(end, np.int8)
    target[: np.searchsorted(ledger.at, ledger.at[judged.min()])] = UNKNOWN
    target[bad[bad < end]] = 1
    return target


def of_accounts(ledger: Ledger, bad: Mask, until: datetime | None, table: pd.DataFrame) -> Ints:
    """A bad account mostly pays its rent like anyone, so only its likeliest transfers count as bad.

    Those are transfers with another bad account, or in cash, of a kind that lies among bad accounts far more often than
    ordinary payments do; and for an account with none such, its most suspect. Its other transfers are unknown.
    """
    part = ledger.take(slice(ledger.rows_before(until)))
    score: Floats = table["score"].to_numpy(float)[: len(part)]
    pseudo = ledger.accounts.pseudo.to_numpy(bool)
    touched = bad[part.sender] | bad[part.receiver]
    inside = touched & (bad | pseudo)[part.sender] & (bad | pseudo)[part.receiver] & (part.sender != part.receiver)
    # The kinds: 0 is ordinary, 1 a one-off, 2 faintly suspect, 3 suspect; and 4 to 7 the same in cash.
    level = np.select([score > EVEN, score > FAINT, table["brief_pair"].to_numpy()[: len(part)] > 0], [3, 2, 1])
    kind = level + 4 * (pseudo[part.sender] | pseudo[part.receiver])
    share = np.bincount(kind, inside, 8) / np.maximum(np.bincount(kind, minlength=8), 1)
    likely = inside & (level > 0) & ((level == 3) | (share[kind] >= TELLING * share[kind - level]))
    target = np.where(likely, 1, np.where(touched, UNKNOWN, 0)).astype(np.int8)

    rows = np.flatnonzero(touched & (score > FAINT))
    legs = pd.DataFrame({"account": np.r_[part.sender[rows], part.receiver[rows]], "row": np.tile(rows, 2)})
    covered = np.r_[part.sender[likely], part.receiver[likely]]
    legs = legs[bad[legs.account] & ~legs.account.isin(covered)]
    target[legs.iloc[np.argsort(-score[legs.row], kind="stable")].drop_duplicates("account").row] = 1
    return target


def of_verdicts(
    db: Database, ledger: Ledger, verdicts: Mapping[Transfer, bool], alerts: Sequence[Alert], until: datetime | None
) -> Ints:
    """The evidence of alerts that no one has judged is unknown. What was never alerted is taken to be innocent."""
    # A verdict is of the payment that its author saw, and not of a later one under the same id.
    labels = {(seen.id, seen.digest): is_bad for seen, is_bad in verdicts.items()}
    judged = [one for one in transfers_named(db, (seen.id for seen in verdicts)) if (one.id, one.digest) in labels]
    rows = ledger.rows_of([one.key for one in judged])
    target = of_transfers(ledger, rows[np.array([labels[one.id, one.digest] for one in judged], bool)], until, rows)
    raised = evidence_of(db, [alert for alert in alerts if not alert.subject])
    pending = np.setdiff1d(ledger.rows_of(list({one.key for part in raised for one in part})), rows)
    target[pending[pending < len(target)]] = UNKNOWN
    return target
