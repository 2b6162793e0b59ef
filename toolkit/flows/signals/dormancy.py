"""A dormant party wakes: after a long silence it moves far more than it ever did at once.

Only our own customers can be dormant. An outsider's silence says only that it did not deal with us.
"""

import numpy as np

from moneytrail.flows.baseline.amounts import amount_bin
from moneytrail.flows.baseline.summary import NEVER
from moneytrail.flows.baseline.timeline import DAY, spread
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.scores import RECEIVER, SENDER, Scores, slight
from moneytrail.runtime.arrays import Ints


def dormancy(traffic: Traffic) -> Scores:
    """The odds set a log-uniform sum against a Pareto tail through the 90th and 99th percentiles of ordinary ones."""
    p, line, gap = traffic.p, traffic.both, silences(traffic)
    woke = np.flatnonzero((gap >= p.silence * DAY) & traffic.scope.ours[line.party])
    if not len(woke):
        return Scores.none()
    party = line.party[woke]
    entry, which = spread(woke, line.find(party, line.second[woke] + p.episode * DAY))
    row = line.row[entry]
    incoming = traffic.target[row] == party[which]
    moved = np.maximum(*(np.bincount(which, traffic.value[row] * side) for side in (incoming, ~incoming)))
    running = np.maximum.accumulate(line.party.astype(np.int64) << 32 | traffic.bin[line.row])[woke - 1]
    largest = np.where((woke > 0) & (running >> 32 == party), running & 0xFFFFFFFF, 0)
    largest = np.maximum(largest, amount_bin(traffic.past.largest[party]))
    high, higher = (
        np.quantile(moved, share) if len(woke) >= p.many_wakings else traffic.amounts.quantile(share)
        for share in (0.9, 0.99)
    )
    power = np.log(10) / np.log(max(higher / high, 2))
    size = power * np.log(moved / higher) - np.log(0.01 * power * p.amount_range)
    odds = np.log(p.schemes / (len(woke) + p.prior_rows / 100)) + size + np.log(gap[woke] / (p.silence * DAY))
    odds += slight(traffic, moved, p.waking_money)
    odds[amount_bin(moved / p.outgrown) < largest] = -np.inf
    member = np.minimum(traffic.value[row] / (p.token * moved[which]), 1)
    return Scores.of(row, odds[which], np.where(incoming, RECEIVER, SENDER), member)


def silences(traffic: Traffic) -> Ints:
    """For each entry of `traffic.both`, the seconds since its party's last transfer; 0 for a party's first ever."""
    line = traffic.both
    gap, first = np.diff(line.key, prepend=0), np.flatnonzero(np.diff(line.party, prepend=-1))
    last = traffic.past.last[line.party[first]]
    gap[first] = np.where(last > NEVER, traffic.start + line.second[first] - last, 0)
    return gap
