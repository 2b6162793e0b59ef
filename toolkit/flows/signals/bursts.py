"""More transfers of some kind in a short time than a party's rate explains: a scan statistic that signals share.

For each window of time that starts at a transfer, with n transfers where m are expected:

    log-odds = -ln P(X >= n - 1) + max(sum of ln(1 + q (w - 1)), ln b) - (n - m) / size + prior

X is negative binomial with mean m: a Poisson count whose rate is uncertain. q = (n - m) / n is the share that would be
the scheme's, and w a transfer's likelihood ratio. b is the share of schemes whose transfers look ordinary one by one.
The third term is a geometric prior on the size of a scheme.
"""

import math
from itertools import pairwise

import numpy as np
from scipy.special import expit

from moneytrail.flows.baseline.timeline import DAY, FOR_EVER, Timeline, spread
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.scores import FAINT, Scores, plausible, prior, recalibrated, slight
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled


def bursts(
    traffic: Traffic,
    line: Timeline,
    actor: int,
    rate: Floats,
    oddness: Floats | None = None,
    weights: Floats | None = None,
    shape: float | None = None,
    habits_excuse: bool = True,
) -> Scores:
    """The bursts on a timeline. The arrays are aligned to it.

    `rate`: transfers a day that are expected. `oddness`: nats for a scheme's picking this party.
    `weights`: one row for each kind of scheme, of each entry's likelihood ratio. `shape`: of the rate's gamma prior.
    """
    p = traffic.p
    oddness = np.zeros(len(line)) if oddness is None else oddness
    weights = np.ones((1, len(line))) if weights is None else weights
    windows = np.array([days for days in p.burst_windows if days >= traffic.tick])
    rates, sittings = (np.append(0, np.cumsum(column)) for column in (rate, _in_one_sitting(traffic, line, rate)))
    material = p.burst_money * traffic.amounts.quantile(p.material)
    values = np.append(0, np.cumsum(np.minimum(traffic.value[line.row], material)))
    start = prior(traffic, len(line)) - math.log(p.burst_size * len(windows))
    low, high, expected, surprise = _scan(
        line.key, rates, (windows * DAY).astype(int), traffic.tick * DAY, shape or p.rate_shape
    )
    # Most ranges stay faint whatever their entries' weights.
    bound = np.append(0, np.cumsum(np.log(np.maximum(weights.max(axis=0), 1))))
    lively = surprise + oddness[low] + bound[high] - bound[low] + start > FAINT
    low, high, expected, surprise = low[lively], high[lively], expected[lively], surprise[lively]
    excess = high - low - expected
    part = excess / (high - low)
    surprise += oddness[low] - excess / p.burst_size + (sittings[high] - sittings[low + 1]) * part
    small = slight(traffic, values[high] - values[low], p.burst_money)
    found = []
    for kind, weight in enumerate(weights):
        strangeness = _weighed(low, high, part, weight, p.weighed)
        nats = surprise + np.maximum(strangeness, math.log(p.plain_bursts))
        odds = recalibrated(traffic, nats, line.party[low], len(line) * len(windows), tail=True) + small + start
        kept = np.flatnonzero(odds > FAINT)
        found.append((low[kept], high[kept], odds[kept], part[kept], strangeness[kept], np.full(len(kept), kind)))
    low, high, odds, part, strangeness, kinds = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.lexsort((high, low, -odds.round(6)))
    chosen = order[_disjoint(low[order], high[order], len(line))]
    chosen = chosen[np.argsort(low[chosen])]
    if habits_excuse:
        first, cleans = low[chosen], np.append(0, np.cumsum(traffic.clean[line.row]))
        clean = (cleans[high[chosen]] - cleans[first]) / (high[chosen] - first) > 0.5
        without_past = traffic.without_past(line.second[first])
        odds[chosen] -= _habit(line.party[first], odds[chosen], clean, without_past, p.habit)
    entry, which = spread(low[chosen], high[chosen])
    trust, money = np.zeros(len(odds)), np.bincount(which, traffic.value[line.row[entry]]).astype(float)
    trust[chosen] = _trust(traffic, line.party[low[chosen]], odds[chosen], strangeness[chosen], money)
    which = chosen[which]
    inside = part[which] * weights[kinds[which], entry]
    member = inside / (inside + 1 - part[which])
    return Scores.of(line.row[entry], odds[which], actor, member, trust[which])


def _trust(traffic: Traffic, centres: Ints, odds: Floats, strangeness: Floats, money: Floats) -> Floats:
    """The more parties have bursts of nearly as much money, the likelier it is that they share a trade and not a crime.

    A trade's bursts have ordinary counterparties and amounts. `strangeness` is the log-likelihood ratio against that.
    """
    p, (highest, largest) = traffic.p, np.zeros((2, centres.max(initial=0) + 1))
    ratio = p.plain_bursts + (1 - p.plain_bursts) * np.exp(np.minimum(strangeness, -FAINT))
    np.maximum.at(highest, centres, expit(odds) / np.maximum(ratio, 1))
    np.maximum.at(largest, centres, money)
    parties = np.unique(centres)
    parties = parties[np.argsort(-largest[parties])]
    alike = np.searchsorted(-largest[parties], -money / p.outgrown, "right")
    others = np.maximum(np.append(0, np.cumsum(highest[parties]))[alike] - highest[centres], 1e-9)
    return np.asarray(np.minimum(plausible(traffic) * ratio / others, 1))


@compiled
def _scan(key: Ints, rates: Floats, windows: Ints, tick: float, shape: float) -> tuple[Ints, Ints, Floats, Floats]:
    """The ranges of entries that exceed their expectation by a standard deviation: low, high, m and -ln P(X >= n - 1).

    The tail of the negative binomial is bounded by a geometric series. `rates` are running sums.
    """
    lows, highs, means, surprises = [0][:0], [0][:0], [0.0][:0], [0.0][:0]
    ends = np.zeros(len(windows), np.int64)
    for low in range(len(key)):
        if low and key[low] == key[low - 1]:
            continue
        shorter = low + 1
        for place, window in enumerate(windows):
            high = max(ends[place], low)
            while high < len(key) and key[high] < key[low] + window:
                high += 1
            ends[place] = high
            if high == shorter:
                continue
            count, shorter, span = high - low - 1, high, key[high - 1] - key[low]
            days = min(max(span + max(span / count, tick), window / 2), window) / DAY
            mean = max((rates[high] - rates[low]) / (count + 1) * days, 1e-9)
            if count > mean + math.sqrt(mean):
                p = mean / (mean + shape)
                ways = math.lgamma(count + shape) - math.lgamma(shape) - math.lgamma(count + 1.0)
                exactly = ways + count * math.log(p) + shape * math.log1p(-p)
                lows.append(low)
                highs.append(high)
                means.append(mean)
                surprises.append(max(0.0, math.log1p(-p * (count + shape) / (count + 1)) - exactly))
    return np.array(lows), np.array(highs), np.array(means), np.array(surprises)


def _in_one_sitting(traffic: Traffic, line: Timeline, rate: Floats) -> Floats:
    """Nats to take back from entries that closely follow another, as far as that is usual in this ledger.

    Only the second entry of each run is counted, so that long runs, which may be schemes, do not set the norm.
    """
    p, gap = traffic.p, np.diff(line.key, prepend=-FOR_EVER) / DAY
    nats, quiet = np.zeros(len(line)), rate < 1
    for start, end in pairwise(np.unique([0, *np.maximum(p.sittings, traffic.tick)])):
        close, width = (start <= gap) & (gap < end - 1e-9), end - start
        seconds = close & quiet & (np.roll(gap, 1) >= end)
        echo = max(seconds.sum() / width - rate[quiet].sum(), 0) / (quiet.sum() + p.prior_rows / 10)
        nats[close] = np.log(np.minimum(rate[close] * (1 + p.hasty / width) / (rate[close] + echo), 1))
    return nats


@compiled
def _habit(party: Ints, odds: Floats, clean: Mask, without_past: Mask, habit: int) -> Floats:
    """A market stall has a burst every Saturday. A burst counts only beyond the third strongest of its precedents.

    Bursts come in order of party and time. Those that were suspect are no precedent.
    """
    excuse, strongest, first, last = np.zeros(len(party)), np.zeros(habit), 0, 0
    for i in range(len(party)):
        if i == last:
            first = i
            while last < len(party) and party[last] == party[i]:
                last += 1
        for place in range(habit):
            strongest[place] = FAINT
        for j in range(first, last if without_past[i] else i):
            other = odds[j] if j != i and clean[j] else FAINT
            for place in range(habit):
                strongest[place], other = max(strongest[place], other), min(strongest[place], other)
        excuse[i] = strongest[habit - 1] - FAINT
    return excuse


@compiled
def _weighed(low: Ints, high: Ints, part: Floats, weight: Floats, most: int) -> Floats:
    """The log-likelihood ratio of each burst's entries, when `part` of them are a scheme's.

    One of over `most` entries gets a lower bound by Jensen's inequality, and no gain.
    """
    out, logs = np.zeros(len(low)), np.zeros(len(weight) + 1)
    for entry in range(len(weight)):
        logs[entry + 1] = logs[entry] + math.log(weight[entry])
    for i in range(len(low)):
        if high[i] - low[i] <= most:
            for entry in range(low[i], high[i]):
                out[i] += math.log1p(part[i] * (weight[entry] - 1))
        else:
            out[i] = min(part[i] * (logs[high[i]] - logs[low[i]]), 0)
    return out


@compiled
def _disjoint(low: Ints, high: Ints, entries: int) -> Ints:
    """Of ranges given best first, those that overlap no better one."""
    taken, chosen, count = np.zeros(entries, np.bool_), np.empty(len(low), np.int64), 0
    for i in range(len(low)):
        entry = low[i] if not taken[high[i] - 1] else high[i] - 1
        while entry < high[i] and not taken[entry]:
            entry += 1
        if entry == high[i]:
            for entry in range(low[i], high[i]):
                taken[entry] = True
            chosen[count] = i
            count += 1
    return chosen[:count]
