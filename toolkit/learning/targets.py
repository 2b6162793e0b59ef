"""What a model is to learn: for each row of the labelled period, bad (1), innocent (0) or unknown."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from moneytrail.alerts.evidence import locate, rows_of
from moneytrail.database import Database
from moneytrail.learning.fitting import UNKNOWN
from moneytrail.ledger import Ledger
from moneytrail.queue.assessment import EVEN
from moneytrail.queue.register import Record
from moneytrail.runtime.arrays import Floats, Ints, Mask

FAINT = 0.05  # the score from which a signal speaks against a transfer at all
TELLING = 5  # times as often as ordinary payments


def rows_before(ledger: Ledger, until: datetime | None) -> int:
    return len(ledger) if until is None else int(np.searchsorted(ledger.at, pd.Timestamp(until).as_unit("us").asm8))


def of_transfers(ledger: Ledger, bad: Ints, until: datetime | None, judged: Ints | None = None) -> Ints:
    """The period runs from the first label to `until`, or to the last. What is not listed within it is innocent."""
    end = rows_before(ledger, until)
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
    part = ledger.take(slice(rows_before(ledger, until)))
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
    db: Database, ledger: Ledger, verdicts: Mapping[str, bool], alerts: Sequence[Record], until: datetime | None
) -> Ints:
    """The evidence of alerts that no one has judged is unknown. What was never alerted is taken to be innocent."""
    pending = [name for alert in alerts if "subject" not in alert for name in alert["transfers"]]
    keys = locate(db, [*verdicts, *pending], [key for alert in alerts for key in alert["keys"]])
    rows = pd.Series(rows_of(ledger, list(keys.values())), list(keys))
    judged = rows[rows.index.isin(verdicts)]
    bad = judged[[verdicts[name] for name in judged.index]]
    target = of_transfers(ledger, bad.to_numpy(int), until, judged.to_numpy(int))
    unjudged = rows[~rows.index.isin(verdicts) & (rows < len(target))]
    target[unjudged.to_numpy(int)] = UNKNOWN
    return target
