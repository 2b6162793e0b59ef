"""The pairs that recur, in a ledger's first window.

The first month has no past, so `Traffic` takes a pair that deals again later for an established one. A scheme that is
run again would hide there. So those pairs are searched once more as if they were new, and only against each other.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from moneytrail.flows.baseline import relationships
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Mask


@dataclass(frozen=True)
class Recurring:
    traffic: Traffic  # the same transfers, where only those pairs open
    fixed: Mask  # by transfer: its pair's next payment is of the same amount

    @classmethod
    def of(cls, traffic: Traffic) -> Self:
        p, pair, second, value = traffic.p, traffic.pair, traffic.second, traffic.value
        later, following = relationships.sequels(pair, second, value, p.episode * DAY)
        earlier, link = (
            np.append(traffic.past.pair_money, 0)[traffic.remembered],
            2 * pair + (traffic.source < traffic.target),
        )
        known, opens, answered = relationships.novelty(
            link, second, value, traffic.clean, earlier, np.zeros(len(traffic)), p.episode * DAY, p.outgrown
        )
        week = second // (7 * DAY)
        weeks = np.bincount(pd.unique(week * len(traffic.pairs) + pair) % len(traffic.pairs))
        opens &= (later * p.outgrown >= value) & (weeks[pair] < p.standing)
        opens &= ~(traffic.cash | traffic.intermediary[traffic.source] | traffic.intermediary[traffic.target])
        opens[relationships.superseded(np.flatnonzero(opens), pair, second, value, p.slight)] = False
        for line in (traffic.sent.where(opens), traffic.received.where(opens)):  # wages, pensions and taxes
            opens[line.row[line.count(line.party, line.second, 0.5) >= p.pay_run]] = False
        opened = (np.bincount(pair[opens], minlength=len(traffic.pairs)) > 0)[pair]
        new = opened & (known * p.outgrown < 1)
        clean = traffic.clean & (new | ~opened)  # later rounds are no precedent for the first
        view = replace(
            traffic, new=new, outgrown=new & (known * p.slight > 1), opens=opens, answered=answered, clean=clean
        )
        return cls(view, abs(following / value - 1) < p.same_amount)
