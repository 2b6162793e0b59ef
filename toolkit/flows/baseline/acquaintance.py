"""How far a new relationship is explained by the partners that its two parties have in common.

People deal with the friends of their friends (triadic closure), in some ledgers much more than in others. A scheme's
parties are strangers to each other's circles.
"""

import numpy as np

from moneytrail.flows.baseline.summary import pair_ends
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.scope import CASH
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled

_ROUNDS = 12  # of expectation-maximisation


def affinity(traffic: Traffic) -> tuple[Floats, Floats]:
    """For each opening, how much likelier its pair is than the two parties' popularity alone makes it.

    That is 1 - a + a r. r is the chance of reaching one party from the other in two random steps, over the chance of
    picking it by its degree. a, the share of pairs that met through a third party, is fitted by EM.
    """
    p, past = traffic.p, traffic.past
    opened = np.bincount(traffic.pair[traffic.opens], minlength=len(traffic.pairs)) > 0
    gone = past.pair_last >= traffic.start - p.memory * DAY  # partners of the past, who do not deal in the window
    gone[traffic.remembered[traffic.remembered >= 0]] = False
    one, other = pair_ends(np.concatenate([traffic.pairs, past.pair[gone]]))
    apart = traffic.intermediary | (np.arange(traffic.parties) == CASH)
    usable, asked = ~apart[one] & ~apart[other], np.append(opened, np.zeros(gone.sum(), bool))
    ratios = _through_others(one, other, usable, asked, traffic.parties, p.widest_circle, p.introducer)
    return _mixed(ratios[0, traffic.pair[traffic.opens]]), _mixed(ratios[1, traffic.pair[traffic.opens]])


def _mixed(ratio: Floats) -> Floats:
    some = ratio[ratio > 0]
    introduced = 0.1
    for _ in range(_ROUNDS):
        introduced = float(np.sum(introduced * some / (introduced * some + 1 - introduced))) / (len(ratio) + 1)
    return 1 - introduced + introduced * ratio


@compiled
def _through_others(
    one: Ints, other: Ints, usable: Mask, asked: Mask, parties: int, widest: int, popular: int
) -> Floats:
    """r for the pairs that are asked about. Two pairs that are both in question introduce nobody."""
    start = np.zeros(parties + 2, np.int64)
    for pair in np.nonzero(usable)[0]:
        start[one[pair] + 2] += 1
        start[other[pair] + 2] += 1
    start = np.cumsum(start)
    partner, pair_of, old = np.empty(start[-1], np.int32), np.empty(start[-1], np.int32), np.empty(start[-1], np.int8)
    for pair in np.nonzero(usable)[0]:
        for near, far in ((one[pair], other[pair]), (other[pair], one[pair])):
            entry = start[near + 1]
            partner[entry], pair_of[entry], old[entry] = far, pair, not asked[pair]
            start[near + 1] += 1
    ratio, known = np.zeros((2, len(one))), np.full(parties, -2, np.int8)
    for party in range(parties):
        degree = start[party + 1] - start[party]
        for entry in range(start[party], start[party + 1]):
            known[partner[entry]] = old[entry]
        for entry in range(start[party], start[party + 1]):
            low, high = start[partner[entry]], start[partner[entry] + 1]
            if not old[entry] and high - low <= min(degree, widest):
                outside = anyone = 0.0
                for far in range(low, high):
                    if known[partner[far]] >= 0:
                        circle = start[partner[far] + 1] - start[partner[far]]
                        anyone += 1 / (circle - 1)
                        outside += (known[partner[far]] or old[far] or circle > popular) / (circle - 1)
                scale = len(partner) / (degree * (high - low))
                ratio[0, pair_of[entry]], ratio[1, pair_of[entry]] = outside * scale, anyone * scale
        for entry in range(start[party], start[party + 1]):
            known[partner[entry]] = -2
    return ratio
