"""A dormant party wakes: after a long silence it moves far more than it ever did at once.

Only our own customers can be dormant. An outsider's silence says only that it did not deal with us.
"""

import numpy as np

from moneytrail.flows.baseline.sizes import rung
from moneytrail.flows.baseline.timeline import DAY, spread
from moneytrail.flows.baseline.traffic import BRIEF, Traffic
from moneytrail.flows.signals.evidence import SCHEMES, Evidence
from moneytrail.runtime.arrays import Ints

SILENCE = 60  # days; longer than the gap between any two monthly payments
TIMES_LARGER = 3  # than anything before
_MANY = 1_000  # wakings, from which their own sizes say what is ordinary
_RANGE = 5  # a scheme's amount may lie anywhere in so many powers of e


def dormancy(traffic: Traffic) -> Evidence:
    line = traffic.both
    gap = np.diff(line.key, prepend=0)
    woke = np.flatnonzero(gap >= SILENCE * DAY)
    woke = woke[(woke > 0) & (line.party[woke] == line.party[woke - 1]) & traffic.ours[line.party[woke]]]
    if not len(woke):
        return Evidence.none()
    party = line.party[woke]
    entry, which = spread(woke, line.find(party, traffic.second[line.row[woke]] + BRIEF * DAY))
    row = line.row[entry]
    incoming = traffic.target[row] == party[which]
    moved = np.maximum(*(np.bincount(which, traffic.value[row] * side) for side in (incoming, ~incoming)))
    largest = np.maximum.accumulate(line.party.astype(np.int64) << 32 | traffic.rung[line.row])[woke - 1] & 0xFFFFFFFF

    # Sizes have a power-law tail through the 90th and 99th percentiles: of wakings where many, else of payments.
    high, higher = (
        np.quantile(moved, share) if len(woke) >= _MANY else traffic.sizes.quantile(share) for share in (0.9, 0.99)
    )
    power = np.log(10) / np.log(max(higher / high, 2))
    size = power * np.log(moved / higher) - np.log(0.01 * power * _RANGE)
    odds = np.log(SCHEMES / (len(woke) + 100)) + size + np.log(gap[woke] / (SILENCE * DAY))
    odds[rung(moved / TIMES_LARGER) < largest] = -np.inf
    return Evidence.of(row, odds[which], np.minimum(traffic.value[row] / (0.05 * moved[which]), 1))


def silence(traffic: Traffic, party: int, rows: Ints) -> int:
    """The longest gap in the party's transfers, in whole days, that one of `rows` ends."""
    line = traffic.both
    second = traffic.second[rows[(traffic.source[rows] == party) | (traffic.target[rows] == party)]]
    before = np.maximum(line.find(np.full(len(second), party), second) - 1, 0)
    return int(((second - traffic.second[line.row[before]]) * (line.party[before] == party)).max(initial=0) // DAY)
