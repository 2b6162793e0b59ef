"""Structuring: a run of payments just under the reporting threshold.

A party that always does this is not excused by its habit. It is excused by many other sizeable amounts, before or just
then, since some of those must fall just under the threshold.
"""

import numpy as np

from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.bursts import bursts
from moneytrail.flows.signals.scores import RECEIVER, SENDER, Scores
from moneytrail.flows.signals.surges import pace, peers_rate
from moneytrail.runtime.arrays import Mask


def structuring(traffic: Traffic) -> Scores:
    p, parts = traffic.p, []
    share, just_under = traffic.scope.against_threshold(traffic.row)
    routine = _routine(traffic, just_under)
    for actor, side in ((SENDER, traffic.sent), (RECEIVER, traffic.received)):
        pool = side.where(share >= p.sizeable)
        for under in (just_under, just_under & (share >= p.closely_under)):
            line, others = pool.where(under & ~routine), pool.where(~under)
            per_other = (len(line) + 1) / (len(others) + p.own_prior)
            before = others.find(line.party, line.second) - others.find(line.party, np.zeros_like(line.second))
            own = np.maximum(
                before / np.maximum((line.second - traffic.second[0]) / DAY, p.episode),
                others.count(line.party, line.second, p.episode / 2) / p.episode,
            )
            rate = np.maximum(own * min(per_other, 1), peers_rate(traffic, side, line) * pace(traffic, line))
            parts.append(bursts(traffic, line, actor, rate, habits_excuse=False))
    return Scores.joined(*parts)


def _routine(traffic: Traffic, just_under: Mask) -> Mask:
    """Payments to an established partner who gets no other such within days, as with a high wage or rent."""
    rows = np.flatnonzero(just_under & ~traffic.new & ~traffic.cash)
    line = Timeline.of(rows, np.unique(traffic.pair[rows], return_inverse=True)[1], traffic.second)
    routine = ~just_under
    routine[line.row] = line.count(line.party, line.second, traffic.p.episode - 1) == 1
    return routine
