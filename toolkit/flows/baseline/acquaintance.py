"""How far a new relationship is explained by the counterparties that its two parties have in common.

People deal with the friends of their friends, in some ledgers much more than in others. A scheme's parties are
strangers to each other's circles.
"""

import numpy as np

from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled

_WIDEST = 300  # counterparties; two parties that both have more are not compared


def affinity(traffic: Traffic) -> Floats:
    """For each fresh transfer, how much likelier its pair is than the two parties' popularity alone makes it."""
    sample, once = np.zeros(len(traffic.repeats), np.int64), np.zeros(len(traffic), bool)
    sample[traffic.pair] = np.arange(len(traffic))
    once[sample] = True  # any one transfer of each pair
    line = traffic.both.where(once & ~traffic.cash)
    other = traffic.source[line.row] + traffic.target[line.row] - line.party
    start = np.concatenate([[0], np.cumsum(line.totals(traffic.parties))])
    ratio = _through_others(start, other, traffic.pair[line.row], traffic.brief[sample])[traffic.pair[traffic.fresh]]
    introduced = 0.1  # the share of the ledger's pairs that met through a third party, fitted by EM
    for _ in range(12):
        introduced = float(np.mean(introduced * ratio / (introduced * ratio + 1 - introduced))) * 0.99
    return 1 - introduced + introduced * ratio


@compiled
def _through_others(start: Ints, other: Ints, pair: Ints, brief: Mask) -> Floats:
    """The chance of reaching one party from the other in two random steps, over the chance of picking it at random."""
    ratio, known_to = np.ones(len(brief)), np.full(len(start), -1)
    for party in range(len(start) - 1):
        degree = start[party + 1] - start[party]
        for entry in range(start[party], start[party + 1]):
            known_to[other[entry]] = party
        for entry in range(start[party], start[party + 1]):
            low, high = start[other[entry]], start[other[entry] + 1]
            if brief[pair[entry]] and high - low <= min(degree, _WIDEST):
                shared = 0.0
                for far in range(low, high):
                    if known_to[other[far]] == party:
                        shared += 1 / (start[other[far] + 1] - start[other[far]] - 1)
                ratio[pair[entry]] = shared * len(other) / (degree * (high - low))
    return ratio
