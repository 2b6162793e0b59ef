"""Fan-in and fan-out: a party deals with many strangers at once, more than it and its peers usually do."""

import numpy as np

from moneytrail.flows.baseline.rates import Baseline, End
from moneytrail.flows.baseline.sizes import largeness
from moneytrail.flows.baseline.timeline import DAY, FOR_EVER, Timeline, spread
from moneytrail.flows.baseline.traffic import BRIEF, Traffic
from moneytrail.flows.signals.bursts import bursts
from moneytrail.flows.signals.evidence import Evidence, prior
from moneytrail.runtime.arrays import Floats, Ints

_TRUST = 10  # transfers that a party must show before its own habits outweigh the ledger's
_SHOP = 50  # brief relationships, beyond which a counterparty is ever likelier to be in a fan by chance
_BOTH = 0.3  # the share of a scheme's fans that have a fan on their other side


def fan_in(traffic: Traffic, baseline: Baseline) -> Evidence:
    return _fans(traffic, baseline.receiver, baseline.sender, baseline.link)


def fan_out(traffic: Traffic, baseline: Baseline) -> Evidence:
    return _fans(traffic, baseline.sender, baseline.receiver, baseline.link)


def gather_scatter(traffic: Traffic, baseline: Baseline, gathered: Evidence, scattered: Evidence) -> Evidence:
    """A fan-in and then, within days, a fan-out at the same party: each makes the other more credible."""
    halves, trust = [], gathered.trust.max(initial=0) * scattered.trust.max(initial=0)
    for fan, hub, other, other_hub, days in (
        (gathered, traffic.target, scattered, traffic.source, (0, BRIEF)),
        (scattered, traffic.source, gathered, traffic.target, (-BRIEF, 0)),
    ):
        places = np.arange(len(other.row))
        line = Timeline.of(places, other_hub[other.row], traffic.second[other.row])
        low, high = (line.find(hub[fan.row], traffic.second[fan.row] + day * DAY + end) for end, day in enumerate(days))
        partner = _highest(other.odds[line.row], low, high)
        twice = prior(len(baseline.sender.line))  # counted in both halves
        halves.append(Evidence.of(fan.row, fan.odds + partner - twice + np.log(_BOTH), fan.member, trust))
    return Evidence.joined(*halves)


def _highest(values: Floats, low: Ints, high: Ints) -> Floats:
    """The highest value near the start of each range; a fan's transfers share theirs."""
    places, which = spread(low, np.minimum(high, low + 64))
    highest = np.full(len(low), -np.inf)
    np.maximum.at(highest, which, values[places])
    return highest


def _fans(traffic: Traffic, hub: End, far: End, link: Floats) -> Evidence:
    rows = hub.line.row
    popularity = np.ones(len(traffic))
    popularity[far.line.row] = far.line.totals(traffic.parties)[far.line.party]
    weight = np.exp(far.oddness[rows] + link[rows], dtype=float) * np.minimum(_SHOP / popularity[rows], 1)
    large = weight * largeness(traffic.sizes.share(traffic.rung[rows]))
    # A party whose counterparties or amounts are always unusual has a trade in which they are not.
    weights, party, second = np.array([weight, large]), hub.line.party, hub.line.second
    reach = int(traffic.horizon * DAY)
    first, low, high, last = (hub.line.find(party, second + edge) for edge in (-FOR_EVER, -reach, reach + 1, FOR_EVER))
    for kind in weights:
        before = np.append(0, np.cumsum(kind))
        elsewhere = before[last] - before[high] + before[low] - before[first]
        kind /= np.maximum((elsewhere + _TRUST) / (last - high + low - first + _TRUST), 1)
    return bursts(traffic, hub.line, hub.rate[rows].astype(float), hub.oddness[rows].astype(float), weights)
