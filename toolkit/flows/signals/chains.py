"""Pass-through chains: money goes from party to party, each paying on soon after it was paid.

A chain's log-odds are a prior for its first transfer plus the log-likelihood ratios of its hops and pools. The best
chain through each transfer is found by dynamic programming, forwards and backwards (max-product).
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.timeline import Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.hops import Hops
from moneytrail.flows.signals.pools import Pools
from moneytrail.flows.signals.scores import FAINT, RECEIVER, SENDER, Scores, prior, recalibrated
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.compiled import compiled

_PRIOR_ROUNDS = 5  # of expectation-maximisation
_ROUNDS = 200  # far more than ties and pools make necessary


def relays(traffic: Traffic, baseline: Baseline, hops: Hops, pools: Pools) -> Scores:
    """Nearly the same money is passed on. Values are in the base currency, so a change of currency hides nothing."""
    p, node = traffic.p, len(traffic) + pools.pool  # a pool is a node between its receipts and its payments
    first = np.concatenate([hops.first, np.where(pools.paid, node, pools.row)])
    then = np.concatenate([hops.then, np.where(pools.paid, pools.row, node)])
    pooled = pools.gain[pools.pool]
    gain = np.concatenate([hops.relay, pooled * ~pools.paid])
    rows, odds, margin, actor = _chains(traffic, baseline, first, then, gain, large=p.large_relays)
    odds += _prevalence(traffic, odds[(actor == RECEIVER) & (margin > 0) & (rows < len(traffic))])
    real, of_pool = rows < len(traffic), np.full(len(pools.gain), -np.inf)
    of_pool[rows[~real] - len(traffic)] = (odds + np.minimum(margin, 0))[~real]
    return Scores.joined(
        Scores.of(rows[real], odds[real], actor[real], expit(margin[real])),
        Scores.of(pools.row, of_pool[pools.pool], np.where(pools.paid, SENDER, RECEIVER), expit(pooled)),
    )


def trails(traffic: Traffic, baseline: Baseline, hops: Hops) -> Scores:
    """Whatever the amounts, a row of strangers pay each other in turn, and seldom pay strangers otherwise."""
    rows, odds, margin, actor = _chains(traffic, baseline, hops.first, hops.then, hops.trail, large=0)
    odds[odds > -np.inf] = _calibrated(traffic, rows[odds > -np.inf], odds[odds > -np.inf])
    return Scores.of(rows, odds, actor, expit(margin))


def _prevalence(traffic: Traffic, odds: Floats) -> float:
    """Empirical Bayes: nats by which chains are commoner here than the prior says. `odds` has one for each chain."""
    gain, odds = 0.0, odds[odds > traffic.p.raised]
    for _ in range(_PRIOR_ROUNDS):
        gain = float(np.clip(np.log((expit(odds + gain).sum() + 1) / traffic.p.schemes), 0, traffic.p.prevalence))
    return gain


def _calibrated(traffic: Traffic, rows: Ints, odds: Floats) -> Floats:
    start = prior(traffic, openings := int(traffic.opens.sum()))
    return start + recalibrated(traffic, odds - start, traffic.target[rows], openings)


def _chains(
    traffic: Traffic, baseline: Baseline, first: Ints, then: Ints, gain: Floats, large: float
) -> tuple[Ints, Floats, Floats, Ints]:
    """The nodes on hops, each with its best chain's odds, by how much that chain is the better for it, and who acts.

    `large` is the share of such schemes that move large amounts.
    """
    p, kept = traffic.p, np.flatnonzero(gain > traffic.p.hopeless)
    kept = kept[np.sort(first[kept].astype(np.int64) << 32 | np.arange(len(kept))).astype(np.int32)]
    linked, gain = np.concatenate([first[kept], then[kept]]), gain[kept]
    used = np.bincount(linked, minlength=1) > 0
    nodes, (first, then) = np.flatnonzero(used), (np.cumsum(used) - 1)[linked].reshape(2, -1)
    # Tied times and pools allow a loop, round which a path would gain for ever. Loops are for the search for cycles.
    _, loop = connected_components(
        coo_array((np.ones(len(gain)), (first, then)), (len(nodes) + 1,) * 2), connection="strong"
    )
    gain = np.where(loop[first] == loop[then], np.minimum(gain, 0), gain)
    rows, openings = nodes[nodes < len(traffic)], int(traffic.opens.sum())
    start, end = np.full((2, len(nodes)), -np.inf)
    others = prior(traffic, len(traffic) - openings) + np.log(p.known_partner)
    start[: len(rows)] = np.where(traffic.new[rows], prior(traffic, openings), others)
    start[: len(rows)] += baseline.sender.oddness[rows] + baseline.receiver.oddness[rows] + baseline.link[rows]
    start[: len(rows)] += np.log(1 - large + large * traffic.amounts.largeness(traffic.bin[rows], p.rarest))
    # Beyond an outsider or an intermediary a chain may go on unseen, so it need not begin or end there.
    seen = traffic.scope.ours & ~traffic.intermediary
    seen[0] = True
    start[: len(rows)] -= np.log(1 - p.goes_on) * ~seen[traffic.source[rows]]
    end[: len(rows)] = np.log(1 - p.goes_on) * seen[traffic.target[rows]]
    if large:
        before, after = _forward_backward(first, then, gain, start, end)
        alone = prior(traffic, openings)
        for line, edge, ratio in ((traffic.sent, start, after - end), (traffic.received, end, before - start)):
            edge[: len(rows)] += np.logaddexp(0, _siblings(traffic, line, rows, ratio[: len(rows)], alone) - alone)
    odds, margin, actor = _best_paths(first, then, gain, *_forward_backward(first, then, gain, start, end), start, end)
    # A chain that branches off a stronger one is weighed again without it.
    beside = (odds > 0) & (margin < 0)
    rest = np.flatnonzero(beside[first] & beside[then])
    hops = first[rest], then[rest], gain[rest]
    again = _best_paths(*hops, *_forward_backward(*hops, start, end), start, end)
    better = expit(again[0]) * expit(again[1]) > expit(odds) * expit(margin)
    odds[better], margin[better], actor[better] = (column[better] for column in again)
    return nodes, odds, margin, actor


def _siblings(traffic: Traffic, line: Timeline, rows: Ints, ratio: Floats, alone: float) -> Floats:
    """The log-prior that each row begins (or ends) a chain, given the chains that its party begins (or ends) meanwhile.

    A party that does so with a share q of its transfers has the likelihood ratio prod(1 - q + q L). Each factor is
    capped, so that it takes several other chains.
    """
    p, term, result = traffic.p, np.zeros(len(traffic)), np.full(len(traffic), -np.inf)
    term[rows] = np.minimum(
        np.logaddexp(np.log(1 - p.sibling), np.log(p.sibling) + ratio) - p.sibling_cost, p.sibling_cap
    )
    own = line.where(term > 0)
    total, (low, high) = np.append(0, np.cumsum(term[own.row])), own.around(own.party, own.second, p.wait)
    others = line.count(own.party, own.second, p.wait) - (high - low)
    odds = alone + total[high] - total[low] - term[own.row] + others * np.log(1 - p.sibling)
    result[own.row] = np.log(p.sibling) - np.logaddexp(0, -odds)
    return result[rows]


@compiled
def _forward_backward(first: Ints, then: Ints, gain: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Hops are in order of time, so that a few rounds reach the fixed point."""
    before, after = start.copy(), end.copy()
    for _ in range(_ROUNDS):
        changed = False
        for hop in range(len(first)):
            if before[first[hop]] + gain[hop] > before[then[hop]]:
                before[then[hop]], changed = before[first[hop]] + gain[hop], True
        for hop in range(len(first) - 1, -1, -1):
            if after[then[hop]] + gain[hop] > after[first[hop]]:
                after[first[hop]], changed = after[then[hop]] + gain[hop], True
        if not changed:
            break
    return before, after


def _best_paths(
    first: Ints, then: Ints, gain: Floats, before: Floats, after: Floats, start: Floats, end: Floats
) -> tuple[Floats, Floats, Ints]:
    """For each node: the best chain that it lies on or beside, the margin for it there, and who acts."""
    through, joined = before + after, before[first] + gain + after[then] + 1e-6
    # A node leans on the neighbour that its own best chain goes through.
    back, forth = (np.flatnonzero((joined > FAINT) & (joined >= through[node])) for node in (then, first))
    margin = np.full(len(start), np.inf)
    np.minimum.at(margin, then[back], gain[back] + after[then[back]] - end[first[back]])
    np.minimum.at(margin, first[forth], before[first[forth]] + gain[forth] - start[then[forth]])
    peak = _highest_reached(
        np.append(first[back], then[forth][::-1]), np.append(then[back], first[forth][::-1]), through
    )
    beside = np.flatnonzero(peak > through + 1e-6)
    margin[beside] = np.minimum(margin[beside], through[beside] - peak[beside])
    peak[(margin == np.inf) & (start > -np.inf)] = -np.inf  # it is better off alone: no chain
    return peak, margin, SENDER * (before > start) + RECEIVER * (after > end)


@compiled
def _highest_reached(source: Ints, target: Ints, value: Floats) -> Floats:
    highest, changed = value.copy(), True
    while changed:
        changed = False
        for link in range(len(source)):
            if highest[source[link]] > highest[target[link]]:
                highest[target[link]], changed = highest[source[link]], True
    return highest
