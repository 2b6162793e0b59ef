"""Pass-through chains: money goes from party to party, each paying on soon after it was paid."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.sizes import largeness
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.evidence import FAINT, Evidence, prior
from moneytrail.flows.signals.hops import GOES_ON, KNOWN, Hops
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled

REACH = 40  # hops that a chain is followed from a transfer, either way
_HOPELESS = -3.0  # nats: a hop this poor is dropped
_UNMATCHED = 0.05  # the share of a relay's hops that split or merge the money


def relays(traffic: Traffic, baseline: Baseline, hops: Hops) -> Evidence:
    """Nearly the same amount is passed on. Values are in the base currency, so a change of currency hides nothing."""
    gain = hops.timing(traffic, usual_wait=1.5) + np.log(_UNMATCHED + hops.match)
    size = np.log(0.25 + 0.75 * largeness(traffic.sizes.share(traffic.rung)))
    return _chains(traffic, baseline, hops, gain, hops.fresh | (hops.match > 0), size).cut(*hops.cuts)


def trails(traffic: Traffic, baseline: Baseline, hops: Hops) -> Evidence:
    """Whatever the amounts, a row of strangers pay each other in turn, and seldom pay strangers otherwise."""
    size = np.zeros(len(traffic))
    timings = (hops.timing(traffic, usual_wait) for usual_wait in (0.5, 2.5))
    return Evidence.joined(*(_chains(traffic, baseline, hops, gain, hops.fresh, size) for gain in timings))


def _chains(traffic: Traffic, baseline: Baseline, hops: Hops, gain: Floats, usable: Mask, size: Floats) -> Evidence:
    gain = gain + baseline.receiver.oddness[hops.then] + baseline.link[hops.then]
    kept = np.flatnonzero(usable & (gain > _HOPELESS))
    linked = np.concatenate([hops.first[kept], hops.then[kept]])
    used = np.zeros(len(traffic), bool)
    used[linked] = True
    rows, (first, then) = np.flatnonzero(used), (np.cumsum(used) - 1)[linked].reshape(2, -1)
    # Tied times allow a loop, round which a path would gain for ever. Loops are for the search for cycles.
    tied, gain = hops.lag[kept] == 0, gain[kept]
    ties = coo_array((np.ones(tied.sum()), (first[tied], then[tied])), (len(rows) + 1,) * 2)
    _, loop = connected_components(ties, connection="strong")
    gain = np.where(loop[first] == loop[then], np.minimum(gain, 0), gain)
    fresh = int(traffic.fresh.sum())
    start = np.where(traffic.fresh[rows], prior(fresh), prior(len(traffic) - fresh) + np.log(KNOWN))
    start += baseline.sender.oddness[rows] + baseline.receiver.oddness[rows] + baseline.link[rows]
    # Beyond an outsider a chain may go on unseen, so it need not begin or end there.
    begins, ends = (
        np.log(1 - GOES_ON) * (traffic.ours | traffic.pseudo)[party[rows]] for party in (traffic.source, traffic.target)
    )
    odds, margin = _best_paths(first, then, gain, start + size[rows] + begins - np.log(1 - GOES_ON), ends)
    return Evidence.of(rows, odds, expit(margin))


@compiled
def _best_paths(first: Ints, then: Ints, gain: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """For each transfer: the best chain that it lies on or beside, and by how much that chain is the better for it.

    Each round reads only the round before, so the order of the hops does not matter.
    """
    before, after = start.copy(), end.copy()
    for _ in range(REACH):
        last_before, last_after, changed = before.copy(), after.copy(), False
        for hop in range(len(first)):
            i, j = first[hop], then[hop]
            if last_before[i] + gain[hop] > before[j]:
                before[j], changed = last_before[i] + gain[hop], True
            if last_after[j] + gain[hop] > after[i]:
                after[i], changed = last_after[j] + gain[hop], True
        if not changed:
            break
    through = before + after
    lively = np.nonzero(before[first] + gain + after[then] > FAINT)[0]
    peak, margin = through.copy(), np.full(len(start), np.inf)
    for _ in range(REACH):
        last_peak = peak.copy()
        for live in lively:
            i, j, step = first[live], then[live], gain[live]
            joined = before[i] + step + after[j] + 1e-6
            if joined >= through[j]:
                peak[j], margin[j] = max(peak[j], last_peak[i]), min(margin[j], step + after[j] - end[i])
            if joined >= through[i]:
                peak[i], margin[i] = max(peak[i], last_peak[j]), min(margin[i], before[i] + step - start[j])
    for i in range(len(start)):
        if margin[i] == np.inf:  # it is better off alone: no chain
            peak[i] = -np.inf
        elif peak[i] > through[i] + 1e-6:
            margin[i] = min(margin[i], through[i] - peak[i])
    return peak, margin
