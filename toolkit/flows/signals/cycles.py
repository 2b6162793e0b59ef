"""Cycles: money that comes back, in time order, through strangers to the party that it left.

The log-odds are those of the trail, plus -ln of the chance that its last payment picks the first payer. A
scheme that takes its time does so at every hop, so each cycle is also weighed with exponential waits of weeks.
"""

import numpy as np

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.hops import Hops, waiting
from moneytrail.flows.signals.scores import BOTH, Scores, prior, recalibrated
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.compiled import compiled


def cycles(traffic: Traffic, baseline: Baseline, hops: Hops) -> Scores:
    p, own, openings = traffic.p, np.flatnonzero(hops.trail > traffic.p.hopeless), len(baseline.sender.line)
    gain = np.logaddexp(hops.trail[own] + np.log(1 - p.matched_cycles), hops.relay[own] + np.log(p.matched_cycles))
    first, then = hops.first[own], hops.then[own]
    seeds = np.flatnonzero(np.diff(first, prepend=-1))
    onward = np.zeros((len(traffic), 2), np.int32)
    onward[first[seeds]] = np.column_stack([seeds, np.append(seeds[1:], len(first))[: len(seeds)]])
    start = baseline.link + baseline.receiver.oddness + np.log(1 - p.goes_on)
    closing = -np.log(baseline.receiver.share + 1e-12) - baseline.receiver.oddness
    lag = (traffic.second[then] - traffic.second[first]) / DAY
    slowly = -lag / p.slow_wait - np.log(p.slow_wait * waiting(traffic, lag))
    brisk, slow = (
        _walk(
            first[seeds], onward, then, gains, traffic.source, traffic.target, starts, closing,
            p.longest_cycle, p.cycle_branching, p.hopeless,
        )
        for gains, starts in ((gain, start), (gain + slowly, start + np.log(p.slow)))
    )  # fmt: skip
    ratio = np.maximum(brisk, slow)
    ratio = np.maximum(ratio[0] - baseline.closure, ratio[1])  # friends of friends close triangles
    rows = np.flatnonzero(ratio > -np.inf)
    calibrated = recalibrated(traffic, ratio[rows], traffic.target[rows], openings)
    return Scores.of(rows, prior(traffic, openings) + calibrated, BOTH)


@compiled
def _walk(
    seeds: Ints, onward: Ints, then: Ints, gain: Floats, source: Ints, target: Ints, start: Floats, closing: Floats,
    longest: int, widest: int, hopeless: float,
) -> Floats:  # fmt: skip
    """Each transfer's best triangle, and its best longer cycle.

    Depth first from each seed, while the product of the choices on the way is at most `widest`.
    """
    best = np.full((2, len(source)), -np.inf)
    path, hop = np.zeros(longest, np.int64), np.zeros(longest, np.int64)
    total, branching = np.zeros(longest), np.ones(longest)
    for seed in seeds:
        depth, path[0], hop[0], branching[0] = 0, seed, onward[seed, 0], onward[seed, 1] - onward[seed, 0]
        while depth >= 0:
            if hop[depth] == onward[path[depth], 1]:
                depth -= 1
                continue
            row, reached = then[hop[depth]], total[depth] + gain[hop[depth]]
            hop[depth] += 1
            if target[row] == source[seed]:
                path[depth + 1] = row
                for place in range(depth + 2):
                    own = best[int(depth > 1)]
                    own[path[place]] = max(own[path[place]], start[seed] + reached + closing[row])
                continue
            if reached <= hopeless or depth + 2 >= longest:
                continue
            choices = branching[depth] * (onward[row, 1] - onward[row, 0])
            new = 0 < choices <= widest
            for place in range(depth + 1):
                new = new and target[path[place]] != target[row]
            if new:
                depth += 1
                path[depth], hop[depth], total[depth], branching[depth] = row, onward[row, 0], reached, choices
    return best
