"""Fan-in and fan-out: a party deals with many strangers at once, more than it and its peers usually do."""

import numpy as np

from moneytrail.flows.baseline.rates import Baseline, End
from moneytrail.flows.baseline.timeline import DAY, Timeline, spread
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.bursts import bursts
from moneytrail.flows.signals.scores import RECEIVER, SENDER, Scores, prior
from moneytrail.runtime.arrays import Floats, Ints


def fan_in(traffic: Traffic, baseline: Baseline) -> Scores:
    return _fans(traffic, RECEIVER, baseline.receiver, baseline.sender, baseline.link)


def fan_out(traffic: Traffic, baseline: Baseline) -> Scores:
    return _fans(traffic, SENDER, baseline.sender, baseline.receiver, baseline.link)


def gather_scatter(traffic: Traffic, baseline: Baseline, gathered: Scores, scattered: Scores) -> Scores:
    """A fan-in and then a fan-out at the same party. Their likelihood ratios multiply, under one prior."""
    p, halves = traffic.p, []
    for fan, hub, other, other_hub, days in (
        (gathered, traffic.target, scattered, traffic.source, (0, p.horizon)),
        (scattered, traffic.source, gathered, traffic.target, (-p.horizon, 0)),
    ):
        line = Timeline.of(np.arange(len(other)), other_hub[other.row], traffic.second[other.row])
        low, high = (line.find(hub[fan.row], traffic.second[fan.row] + day * DAY + end) for end, day in enumerate(days))
        partner = _highest(other.odds[line.row], low, np.minimum(high, low + p.weighed))
        odds = fan.odds + partner - prior(traffic, len(baseline.sender.line)) + np.log(p.two_sided)
        halves.append(Scores.of(fan.row, odds, fan.actor, fan.member, fan.trust))
    return Scores.joined(*halves)


def _highest(values: Floats, low: Ints, high: Ints) -> Floats:
    places, which = spread(low, high)
    highest = np.full(len(low), -np.inf)
    np.maximum.at(highest, which, values[places])
    return highest


def _fans(traffic: Traffic, actor: int, hub: End, far: End, link: Floats) -> Scores:
    p, line, rows = traffic.p, hub.line, hub.line.row
    popularity = np.ones(len(traffic))
    popularity[far.line.row] = far.line.totals(traffic.parties)[far.line.party]
    weight = np.exp(far.oddness[rows] + link[rows], dtype=float) * np.minimum(p.shop / popularity[rows], 1)
    # A party whose counterparties, or amounts, are always unusual has a trade in which they are not.
    side = traffic.sent if actor == SENDER else traffic.received
    weight /= _usual(traffic, line, line, weight)
    own, anyone = (traffic.amounts.largeness(traffic.bin[one.row], p.rarest) for one in (line, side))
    weights = np.array([weight, weight * own / _usual(traffic, side, line, anyone)])
    # A short ledger shows little of a party beyond the burst itself, so its rate is that much less certain.
    beyond = (traffic.start + traffic.second[-1] - traffic.began) / DAY - 2 * p.horizon
    shape = p.rate_shape * float(np.clip(beyond / p.month, p.least_known, 1))
    return bursts(traffic, line, actor, hub.rate[rows].astype(float), hub.oddness[rows].astype(float), weights, shape)


def _usual(traffic: Traffic, side: Timeline, line: Timeline, ratio: Floats) -> Floats:
    """For each entry of `line`, the mean likelihood ratio of its party's precedents on `side`; at least 1."""
    total, count = (traffic.precedents(side, line, traffic.p.horizon, weight)[0] for weight in (ratio, 1))
    return np.asarray(np.maximum((total + traffic.p.habit) / (count + traffic.p.habit), 1))
