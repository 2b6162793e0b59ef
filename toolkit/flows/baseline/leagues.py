"""How far a new relationship is explained by the sums that its two parties usually deal in.

Firms trade with firms. Among the few parties that move large sums, strangers meet again and again by chance.
"""

import numpy as np

from moneytrail.flows.baseline.timeline import Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints

_EDGES = np.array([0.7, 1.4, 2.1, 2.8])  # a party's mean of -ln(share of payments as large): each league twice as rare
_LEAGUES = len(_EDGES) + 2  # and one for parties with no precedent


def lift(traffic: Traffic, lines: tuple[Timeline, Timeline], whole: Traffic) -> Floats:
    """For each opening, how much likelier its pair of leagues is than their popularity alone makes it; at least 1.

    That is observed over expected openings, as in a degree-corrected block model (Karrer and Newman, 2011). `lines`
    are the openings by payer and by payee, and `whole` says which transfers are precedents.
    """
    size = -np.log(traffic.amounts.share(traffic.bin[traffic.both.row]))
    payer, payee = (_leagues(whole, line, size)[traffic.opens] for line in lines)
    cell = _LEAGUES * payer + payee
    observed = np.bincount(cell, traffic.clean[traffic.opens], _LEAGUES**2).reshape(_LEAGUES, _LEAGUES)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / max(observed.sum(), 1)
    prior = traffic.p.burst_size  # one scheme's links make no league
    ratio = np.maximum((observed - prior) / (expected + 1), 1)
    ratio[0] = ratio[:, 0] = 1
    return np.asarray(ratio.ravel()[cell])


def _leagues(traffic: Traffic, line: Timeline, size: Floats) -> Ints:
    count, total, _ = traffic.precedents(traffic.both, line, traffic.p.horizon, size)
    league = np.zeros(len(traffic), np.int8)
    league[line.row] = (count > 0) * (1 + _EDGES.searchsorted(total / np.maximum(count, 1)))
    return league
