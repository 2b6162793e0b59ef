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

_LEVELS = 8  # of a party's number of partners, each twice the last
_ROUNDS = 12  # of expectation-maximisation


def affinity(traffic: Traffic) -> tuple[Floats, Floats]:
    """For each opening, how much likelier its pair is than the two parties' popularity alone makes it.

    That is 1 - a + a r. r is the chance of reaching one party from the other in two random steps, over the chance of
    picking it by its degree. a, the share of pairs that met through a third party, is fitted by EM for each
    size of the two parties.

    Where there are common partners, the first result counts only those that are old or popular, and so no part of the
    same scheme. The second counts all.
    """
    p, past = traffic.p, traffic.past
    opened = np.bincount(traffic.pair[traffic.opens], minlength=len(traffic.pairs)) > 0
    gone = past.pair_last >= traffic.start - p.memory * DAY  # partners of the past, who do not deal in the window
    gone[traffic.remembered[traffic.remembered >= 0]] = False
    one, other = pair_ends(np.concatenate([traffic.pairs, past.pair[gone]]))
    apart = traffic.intermediary | (np.arange(traffic.parties) == CASH)
    usable, asked = ~apart[one] & ~apart[other], np.append(opened, np.zeros(gone.sum(), bool))
    ratios, pair = np.zeros((2, len(one))), np.flatnonzero(usable)
    near, pair = np.append(one[pair], other[pair]), np.tile(pair, 2)
    order = np.sort(near << 32 | np.arange(len(near))).astype(np.int32)
    start, pair = np.append(0, np.cumsum(np.bincount(near, minlength=traffic.parties))), pair[order]
    partner = (one[pair] + other[pair] - near[order]).astype(np.int32)
    _through_others(start, partner, pair, ~asked[pair], p.widest_circle, p.introducer, ratios)
    pair, level = (
        traffic.pair[traffic.opens],
        np.log2(np.maximum(np.diff(start), 1)).astype(np.int64).clip(0, _LEVELS - 1),
    )
    ends = level[one[pair]], level[other[pair]]
    kind = _LEVELS * np.minimum(*ends) + np.maximum(*ends)
    outside, anyone = (_mixed(ratio[pair], kind, p.circles) for ratio in ratios)
    return np.where(ratios[1, pair] > 0, outside, anyone), anyone


def _mixed(ratio: Floats, kind: Ints, prior: float) -> Floats:
    some, count = np.flatnonzero(ratio), np.bincount(kind)
    own, introduced = kind[some], np.full(len(count), 0.1)
    for _ in range(_ROUNDS):
        share = introduced[own]
        met = np.bincount(own, share * ratio[some] / (share * ratio[some] + 1 - share), len(count))
        introduced = (met + prior * met.sum() / (len(ratio) + 1)) / (count + prior)
    return np.asarray(1 + introduced[kind] * (ratio - 1))


@compiled
def _through_others(
    start: Ints, partner: Ints, pair: Ints, old: Mask, widest: int, popular: int, ratio: Floats
) -> None:
    """Writes both kinds of r for each pair that opens. The arrays hold each party's partners, from `start`."""
    known = np.zeros(len(start), np.int8)  # 1 for the party's new partners, and 2 for its old ones
    for party in range(len(start) - 1):
        degree = start[party + 1] - start[party]
        for entry in range(start[party], start[party + 1]):
            known[partner[entry]] = 1 + old[entry]
        for entry in range(start[party], start[party + 1]):
            low, high = start[partner[entry]], start[partner[entry] + 1]
            if not old[entry] and high - low <= min(degree, widest):
                outside = anyone = 0.0
                for far in range(low, high):
                    if known[partner[far]]:
                        circle = start[partner[far] + 1] - start[partner[far]]
                        anyone += 1 / (circle - 1)
                        outside += (known[partner[far]] == 2 or old[far] or circle > popular) / (circle - 1)
                scale = len(partner) / (degree * (high - low))
                ratio[0, pair[entry]], ratio[1, pair[entry]] = outside * scale, anyone * scale
        for entry in range(start[party], start[party + 1]):
            known[partner[entry]] = 0
