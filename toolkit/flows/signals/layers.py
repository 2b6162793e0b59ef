"""Layers: two parties share several go-betweens. This is the cell of scatter-gather, bipartite and stacked schemes.

A wedge is two brief relationships that meet at a go-between. Chance seldom gives two wedges the same two ends.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from moneytrail.flows.baseline.rates import Baseline, End
from moneytrail.flows.baseline.timeline import DAY, spread
from moneytrail.flows.baseline.traffic import HORIZON, Traffic
from moneytrail.flows.signals.evidence import Evidence, prior, trust_in
from moneytrail.runtime.text import counted

CROWD = 24  # a party with more brief relationships than this on one side within the horizon is no go-between
_ANOTHER = 0.6  # the probability that a scheme has one more go-between


def scatter_gather(traffic: Traffic, baseline: Baseline) -> Evidence:
    """One party pays several, and these then pay one other."""
    return _layers(traffic, baseline, baseline.receiver, baseline.sender, "Scatter-gather")


def bipartite(traffic: Traffic, baseline: Baseline) -> Evidence:
    """The same payers pay the same payees."""
    payees = _layers(traffic, baseline, baseline.receiver, baseline.receiver, "Shared payees")
    return Evidence.joined(payees, _layers(traffic, baseline, baseline.sender, baseline.sender, "Shared payers"))


def _layers(traffic: Traffic, baseline: Baseline, near: End, far: End, name: str) -> Evidence:
    """`near` and `far` are the go-between's sides of a wedge's earlier and later transfer."""
    party, second = near.line.party, near.line.second
    low = np.arange(1, len(party) + 1) if near is far else far.line.find(party, second)
    high = far.line.find(party, second + HORIZON * DAY + 1)
    crowded = (high > low) & (far.line.count(party, second, HORIZON) > CROWD)
    later, earlier = spread(low, np.where(crowded, low, high))
    one, two = near.line.row[earlier], far.line.row[later]
    (left, left_party), (right, right_party) = (
        (baseline.sender, traffic.source) if side is baseline.receiver else (baseline.receiver, traffic.target)
        for side in (near, far)
    )
    apart = left_party[one] != right_party[two]
    one, two = one[apart], two[apart]
    if near is far:  # a wedge has no direction: name its ends in one order
        swap = left_party[one] > right_party[two]
        one, two = np.where(swap, two, one), np.where(swap, one, two)
    ends = left_party[one].astype(np.int64) << 32 | right_party[two]
    ordered = np.sort(ends)
    group = pd.Index(np.unique(ordered[1:][ordered[1:] == ordered[:-1]])).get_indexer(ends)
    one, two, group = one[group >= 0], two[group >= 0], group[group >= 0]
    count = np.bincount(group)
    # In a ledger of cliques wedges meet often. Pairs measure that; larger groups may be the schemes themselves.
    closure = (count == 2).sum() / (len(ends) - len(group) + 1_000)
    began, ended = np.full(len(count), np.inf), np.zeros(len(count))
    np.minimum.at(began, group, np.minimum(traffic.second[one], traffic.second[two]) / DAY)
    np.maximum.at(ended, group, np.maximum(traffic.second[one], traffic.second[two]) / DAY)
    days = (ended - began + 1)[group]

    # Either end can be taken as the one that finds the go-between; the other is then found against the odds.
    first = (left.oddness[one] + right.oddness[two]) / 2
    between = (near.oddness[one] + far.oddness[two] - np.log(near.rate[one] * far.rate[two] * days**2)) / 2
    reached = -np.log(left.rate[one] * right.rate[two] * days**2) / 2
    met = -np.log(np.sqrt(left.share[one] * right.share[two]) + closure)
    gain = between + reached + met + baseline.link[one] + baseline.link[two] + np.log(_ANOTHER)
    opening = np.bincount(group, 2 * first - reached - met) / count  # the first wedge meets nothing
    odds = prior(len(party)) + np.log(1 - _ANOTHER) + opening + np.bincount(group, gain)
    odds[np.bincount(group, gain > 0) < 2] = -np.inf
    cut = (
        f"{name}: the search left out {counted(len(np.unique(party[crowded])), 'account')} with over "
        f"{CROWD} one-off counterparties within {HORIZON} days, as go-betweens."
    )
    centres, odds = np.concatenate([left_party[one], right_party[two]]), np.tile(odds[group], 2)
    trust = trust_in(centres, odds, int(traffic.ours.sum()))
    found = Evidence.of(np.concatenate([one, two]), odds, np.tile(expit(gain), 2), trust)
    return found.cut(cut) if crowded.any() else found
