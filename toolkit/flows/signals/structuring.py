"""Structuring: a run of payments just under the reporting threshold.

A party that always does this is not excused by its habit. It is excused by paying many other sizeable amounts too,
since some of those must fall just under the threshold.
"""

import numpy as np

from moneytrail.flows.baseline.traffic import BRIEF, Traffic
from moneytrail.flows.signals.bursts import bursts
from moneytrail.flows.signals.evidence import Evidence
from moneytrail.flows.signals.surges import among_peers, pace

JUST_UNDER = (0.7, 0.9)  # shares of the threshold from which an amount counts; each is tried
_SIZEABLE = 0.25  # share of the threshold


def structuring(traffic: Traffic, threshold: float) -> Evidence:
    parts = []
    sizeable = (traffic.value >= _SIZEABLE * threshold) & ~traffic.regular
    for side in (traffic.sent, traffic.received):
        pool, activity = side.where(sizeable), side.totals(traffic.parties)
        for share in JUST_UNDER:
            under = (traffic.value >= share * threshold) & (traffic.value < threshold)
            line, others = pool.where(under), pool.where(~under)
            per_other = (len(line) + 1) / (len(others) + 10)
            own = np.maximum(
                others.totals(traffic.parties)[line.party] / traffic.days,
                others.count(line.party, line.second, BRIEF / 2) / BRIEF,
            )
            usual = among_peers(line.totals(traffic.parties), activity)[line.party] / traffic.days
            rate = np.maximum(own * min(per_other, 1), usual * pace(traffic, line))
            parts.append(bursts(traffic, line, rate, habits_excuse=False))
    return Evidence.joined(*parts)
