"""One-off transfers that are part of a routine, such as the only wage of someone who left."""

import numpy as np

from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.runtime.arrays import Ints, Mask

_RUN = 10  # payments to regular partners within a day that make a payment run
_PEAK = 5  # times the party's daily average
_BATCH, _MONTH = 15, 32  # first payments within an hour that look like wages, and the days in which wages recur


def in_a_run(line: Timeline, fresh: Mask, regular: Mask, days: float) -> Ints:
    """The fresh transfers made on a party's pay day, and outnumbered there by those with its regular partners."""
    new, usual = line.where(fresh), line.where(regular)
    party, second = new.party, new.second
    least = np.maximum(_PEAK * usual.count(party, second, days) / days, new.count(party, second, 0.5))
    return new.row[usual.count(party, second, 0.5) >= np.maximum(least, _RUN)]


def in_a_lone_batch(sent: Timeline, fresh: Mask, days: float) -> Ints:
    """Batches of payments in a ledger too short to show whether they recur in the month before or after."""
    new = sent.where(fresh)
    party, second = new.party, new.second
    alone = (second < _MONTH * DAY) & (second > (days - _MONTH) * DAY)
    return new.row[alone & (new.count(party, second, 1 / 24) >= _BATCH)]
