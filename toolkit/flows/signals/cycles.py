"""Cycles: money that comes back, in time order, through strangers to the party that it left."""

import numpy as np

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.evidence import Evidence, prior
from moneytrail.flows.signals.hops import GOES_ON, Hops
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.compiled import compiled
from moneytrail.runtime.text import counted

LONGEST = 14  # transfers
STEPS = 2_000  # tried from one first transfer
_HOPELESS = -4.0  # nats: a path that has fallen this far is given up


def cycles(traffic: Traffic, baseline: Baseline, hops: Hops) -> Evidence:
    timing = np.logaddexp(hops.timing(traffic, 0.5), hops.timing(traffic, 3)) - np.log(2)
    gain = (timing + np.log(0.7 + 0.3 * hops.match) + (baseline.receiver.oddness + baseline.link)[hops.then])[
        hops.fresh
    ]
    first, then = hops.first[hops.fresh], hops.then[hops.fresh]
    seeds = np.flatnonzero(np.diff(first, prepend=-1))
    onward = np.zeros((2, len(traffic)), np.int64)
    onward[:, first[seeds]] = seeds, np.append(seeds[1:], len(first))[: len(seeds)]
    # Friends of friends meet more often than their shares of the traffic say. Triangles measure by how much.
    start = prior(len(baseline.sender.line)) + baseline.link + baseline.receiver.oddness + np.log(1 - GOES_ON)
    arguments = first[seeds], onward, then, gain, traffic.source, traffic.target
    _, closed, walked, _ = _walk(*arguments, start, start, 3)
    closing = -np.log(baseline.receiver.share + (closed + 1) / (walked + 100_000)) - baseline.receiver.oddness
    odds, _, _, abandoned = _walk(*arguments, start, closing, LONGEST)
    found = Evidence.of(np.arange(len(traffic)), odds)
    cut = f"Cycles: the search from {counted(abandoned, 'transfer')} was given up after {STEPS:,} steps."
    return found.cut(cut) if abandoned else found


@compiled
def _walk(
    seeds: Ints, onward: Ints, then: Ints, gain: Floats, source: Ints, target: Ints, start: Floats, closing: Floats,
    longest: int,
) -> tuple[Floats, int, int, int]:  # fmt: skip
    """Depth first from each seed. Gives each transfer's best cycle, and counts cycles, paths and abandoned seeds.

    A seed is walked once to count its steps and again to record, so that a cut does not depend on the order of hops.
    """
    odds = np.full(len(source), -np.inf)
    path, hop, total = np.zeros(longest, np.int64), np.zeros(longest, np.int64), np.zeros(longest)
    closed = walked = abandoned = 0
    for seed in seeds:
        for recording in range(2):
            depth = steps = found = 0
            path[0], hop[0] = seed, onward[0, seed]
            while depth >= 0 and steps <= STEPS:
                if hop[depth] == onward[1, path[depth]]:
                    depth -= 1
                    continue
                row, reached = then[hop[depth]], total[depth] + gain[hop[depth]]
                hop[depth] += 1
                steps += 1
                walked += depth > 0 and not recording
                if target[row] == source[seed]:
                    found += 1
                    if recording:
                        path[depth + 1] = row
                        for place in range(depth + 2):
                            odds[path[place]] = max(odds[path[place]], start[seed] + reached + closing[row])
                    continue
                new = reached > _HOPELESS and depth + 2 < longest
                for place in range(depth + 1):
                    new = new and target[path[place]] != target[row]
                if new:
                    depth += 1
                    path[depth], hop[depth], total[depth] = row, onward[0, row], reached
            abandoned += steps > STEPS
            if steps > STEPS or not found:
                break
            closed += found * recording
    return odds, closed, walked, abandoned
