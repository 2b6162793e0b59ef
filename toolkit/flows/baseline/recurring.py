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
    fixed: Mask  # by transfer: its pair pays the same amount again a month later
    standing: Mask  # by transfer: its pair deals week after week

    @classmethod
    def of(cls, traffic: Traffic) -> Self:
        p, pair, second, value = traffic.p, traffic.pair, traffic.second, traffic.value
        later, following, days = relationships.sequels(pair, second, value, p.episode * DAY)
        earlier, link = (
            np.append(traffic.past.pair_money, 0)[traffic.remembered],
            2 * pair + (traffic.source < traffic.target),
        )
        known, opens, answered = relationships.novelty(
            link, second, value, traffic.clean, earlier, np.zeros(len(traffic)), p.episode * DAY, p.outgrown
        )
        opens &= later * p.outgrown >= value
        opens &= ~(traffic.cash | traffic.intermediary[traffic.source] | traffic.intermediary[traffic.target])
        opens[relationships.superseded(np.flatnonzero(opens), pair, second, value, p.slight)] = False
        for line in (traffic.sent.where(opens), traffic.received.where(opens)):  # wages, pensions and taxes
            opens[line.row[line.count(line.party, line.second, 0.5) >= p.pay_run]] = False
        opened = (np.bincount(pair[opens], minlength=len(traffic.pairs)) > 0)[pair]
        new = opened & (known * p.outgrown < 1)
        clean = traffic.clean & (new | ~opened)  # later rounds are no precedent for the first
        large = traffic.cash & (traffic.amounts.share(traffic.bin) <= p.large)
        clean &= ~large | _standing(traffic, large)
        view = replace(
            traffic, new=new, outgrown=new & (known * p.slight > 1), opens=opens, answered=answered, clean=clean
        )
        due = (p.due_after[0] <= days) & (days <= p.due_after[1])
        return cls(view, due & (abs(following / value - 1) < p.same_amount), _standing(traffic, ~traffic.cash))


def _standing(traffic: Traffic, counted: Mask) -> Mask:
    """By transfer: whether its pair has `counted` ones in so many weeks that this looks like trade, and not rounds."""
    pairs = len(traffic.pairs)
    in_weeks = pd.unique(traffic.second[counted] // (7 * DAY) * pairs + traffic.pair[counted])
    return np.asarray(np.bincount(in_weeks % pairs, minlength=pairs)[traffic.pair] >= traffic.p.standing)
