"""Fan-in and fan-out: a party deals with many strangers at once, more than it and its peers usually do."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from moneytrail.flows.baseline.rates import Baseline, End
from moneytrail.flows.baseline.recurring import Recurring
from moneytrail.flows.baseline.timeline import DAY, Timeline, spread
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.bursts import bursts
from moneytrail.flows.signals.scores import FAINT, RECEIVER, SENDER, Scores, plausible, prior, recalibrated, slight
from moneytrail.runtime.arrays import Floats, Ints


def fan_in(traffic: Traffic, baseline: Baseline) -> Scores:
    return _fans(traffic, RECEIVER, baseline.receiver, baseline.sender, baseline.link)


def fan_out(traffic: Traffic, baseline: Baseline) -> Scores:
    return _fans(traffic, SENDER, baseline.sender, baseline.receiver, baseline.link)


def recurring(pairs: Recurring, baseline: Baseline) -> tuple[Scores, Scores]:
    """Fans in, and out, among the pairs that recur. Most such fans are wages, rents or dues, and those are left out.

    They fall due on one day, or more parties have their like than can be laundering.
    """
    traffic, p, found, ends = pairs.traffic, pairs.traffic.p, [], (baseline.receiver, baseline.sender)
    for actor, (hub, far) in ((RECEIVER, ends), (SENDER, ends[::-1])):
        line = hub.line
        that_day, meanwhile = (line.count(line.party, line.second, days) for days in (0.5, p.horizon))
        usual = that_day >= p.due_day * meanwhile
        fixed, every = (one.totals(traffic.parties) for one in (line.where(pairs.fixed), line))
        if ((fixed >= p.least_fan) & (2 * fixed > every)).sum() > 1 + plausible(traffic):
            usual |= pairs.fixed[line.row]
        scores = _fans(traffic, actor, replace(hub, line=line.take(np.flatnonzero(~usual))), far, baseline.link)
        found.append(scores.take(scores.trust > 0.5))
    return found[0], found[1]


def slow(traffic: Traffic, baseline: Baseline, actor: int, quick: Scores) -> Scores:
    """Fans that take too long to be bursts: nearly all that a party opens in the window is with unlikely strangers.

        odds = (plausible centres) x P(n openings | scheme) / (parties with about n) x prod(1 - q + q w)

    w is an opening's likelihood ratio, and q the share that would be the scheme's: less if it opened many before.
    A party with a clear burst among `quick` is left out, or that would make all of its other openings suspect.
    """
    p, pays = traffic.p, actor == SENDER
    line, far = (baseline.sender.line, baseline.receiver) if pays else (baseline.receiver.line, baseline.sender)
    count, before = line.totals(traffic.parties), traffic.past.payees if pays else traffic.past.payers
    tried = (p.least_fan <= count) & (count <= p.weighed)
    tried[(traffic.source if pays else traffic.target)[quick.row[quick.odds > p.suspect_odds]]] = False
    wide = np.flatnonzero(tried[line.party])
    rows, (hubs, hub) = line.row[wide], np.unique(line.party[wide], return_inverse=True)
    n, fewer = count[hubs], np.cumsum(np.bincount(count, minlength=2 * p.weighed))
    alike = (fewer[n + n // 4] - fewer[n - n // 4 - 1]) / (2 * (n // 4) + 1)
    part = (p.slow_part * n / (n + before[hubs]))[hub]
    inside = part * _strangers(traffic, rows, far, baseline.link)
    odds = recalibrated(traffic, np.bincount(hub, np.log(1 - part + inside)).astype(float), hubs, len(hubs), tail=True)
    odds = odds + np.log(p.slow * plausible(traffic) / (alike + 1) / p.burst_size) - n / p.burst_size
    odds += slight(traffic, np.bincount(hub, traffic.value[rows]).astype(float), p.burst_money)
    # If more parties have such fans than can be laundering, they share a trade.
    trade = np.maximum((expit(odds).sum() - expit(odds)) / plausible(traffic) - 1, 0)
    odds -= np.log1p(trade * (1 + np.exp(np.minimum(odds, -FAINT))))
    return Scores.of(rows, odds[hub], actor, inside / (1 - part + inside))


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


def _strangers(traffic: Traffic, rows: Ints, far: End, link: Floats) -> Floats:
    """The likelihood ratio of each opening's far party, and of the pair."""
    popularity = np.ones(len(traffic))
    popularity[far.line.row] = far.line.totals(traffic.parties)[far.line.party]
    return np.asarray(
        np.exp(far.oddness[rows] + link[rows], dtype=float) * np.minimum(traffic.p.shop / popularity[rows], 1)
    )


def _fans(traffic: Traffic, actor: int, hub: End, far: End, link: Floats) -> Scores:
    p, line, rows = traffic.p, hub.line, hub.line.row
    weight = _strangers(traffic, rows, far, link)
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
    count, total, _ = traffic.precedents(side, line, traffic.p.horizon, ratio)
    return np.asarray(np.maximum((total + traffic.p.habit) / (count + traffic.p.habit), 1))
