"""More transfers of some kind in a short time than a party's rate explains: the search that several signals share."""

import math
from itertools import pairwise

import numpy as np

from moneytrail.flows.baseline.timeline import DAY, FOR_EVER, Timeline, spread
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.evidence import FAINT, Evidence, prior, trust_in
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.compiled import compiled

WINDOWS = (0.25, 1, 2, 4, 8, 16, 24)  # days
_USUAL_SIZE = 10  # transfers in a scheme's burst, on average
_SHAPE = 4.0  # a rate is known to about a half
_WEIGHED = 64  # in a larger burst the transfers are counted, not weighed one by one
_WIDEST = 6  # the most that surprise is scaled down by, lest many schemes pass for a custom
_COMMON = 0.02  # what this share of the parties does is a custom, not a crime
_SITTINGS = (1 / 24, 1 / 4)  # days
_HASTY = 0.05  # days: a scheme too pays at once now and then
_HABIT = 4  # bursts that make a habit
_MATERIAL = 0.9  # a burst counts in full if its sum is above this share of single payments


def bursts(
    traffic: Traffic,
    line: Timeline,
    rate: Floats,
    oddness: Floats | None = None,
    weights: Floats | None = None,
    habits_excuse: bool = True,
) -> Evidence:
    """The bursts on a timeline. The arrays are aligned to it.

    `rate`: transfers a day that are expected. `oddness`: nats for a scheme's picking this party.
    `weights`: one row for each kind of scheme, of how much likelier the entry is in such a scheme than otherwise.
    """
    oddness = np.zeros(len(line)) if oddness is None else oddness
    weights = np.ones((1, len(line))) if weights is None else weights
    windows = [days for days in WINDOWS if days >= traffic.tick]
    columns = rate, traffic.value[line.row], _in_one_sitting(line, rate, traffic.tick)
    rates, values, sittings = (np.append(0, np.cumsum(column)) for column in columns)
    first = np.flatnonzero(np.diff(line.key, prepend=-1))
    seconds = line.second
    party, second = line.party[first], seconds[first]
    found, customers = [], int(traffic.ours.sum())
    for days in windows:
        high = line.find(party, second + int(days * DAY))
        several = np.flatnonzero(high - first > 1)
        low, high = first[several], high[several]
        span = (seconds[high - 1] - seconds[low]) / DAY
        lasted = span + np.maximum(span / (high - low - 1), traffic.tick)
        total = np.maximum(rates[high] - rates[low], rate[low])  # a running sum can swallow a small rate
        expected = total / (high - low) * np.clip(lasted, days / 2, days)
        above = np.flatnonzero(high - low - 1 > expected + np.sqrt(expected))
        low, high, expected = low[above], high[above], expected[above]
        excess = high - low - expected
        part = excess / (high - low)
        surprise = _surprise(high - low - 1, expected) + oddness[low] - excess / _USUAL_SIZE
        surprise += (sittings[high] - sittings[low + 1]) * part
        slight = 2 * np.log(np.clip((values[high] - values[low]) / traffic.sizes.quantile(_MATERIAL), 0.01, 1))
        for kind, weight in enumerate(weights):
            nats = _tempered(surprise + _weighed(low, high, part, weight), line.party[low], len(line), customers)
            odds = nats + slight + prior(len(line)) - math.log(_USUAL_SIZE * len(windows))
            kept = np.flatnonzero(odds > FAINT)
            found.append((low[kept], high[kept], odds[kept], part[kept], np.full(len(kept), kind)))
    low, high, odds, part, kinds = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.lexsort((high, low, -odds.round(6)))
    chosen = order[_disjoint(low[order], high[order], len(line))]
    if habits_excuse:
        odds[chosen] -= _habit(line.party[low[chosen]], odds[chosen])
    entry, which = spread(low[chosen], high[chosen])
    which = chosen[which]
    inside = part[which] * weights[kinds[which], entry]
    member = inside / (inside + 1 - part[which])
    return Evidence.of(line.row[entry], odds[which], member, trust_in(line.party[low[chosen]], odds[chosen], customers))


def _in_one_sitting(line: Timeline, rate: Floats, tick: float) -> Floats:
    """Nats to take back from entries that closely follow another, as far as that is usual in this ledger.

    Only the second entry of each run is counted, so that long runs, which may be schemes, do not set the norm.
    """
    gap = np.diff(line.key, prepend=-FOR_EVER) / DAY
    nats, quiet = np.zeros(len(line)), rate < 1
    for start, end in pairwise(np.unique([0, *np.maximum(_SITTINGS, tick)])):
        close, width = (start <= gap) & (gap < end - 1e-9), end - start
        seconds = close & quiet & (np.roll(gap, 1) >= end)
        echo = max(seconds.sum() / width - rate[quiet].sum(), 0) / (quiet.sum() + 1_000)
        nats[close] = np.log(np.minimum(rate[close] * (1 + _HASTY / width) / (rate[close] + echo), 1))
    return nats


def _habit(party: Ints, odds: Floats) -> Floats:
    """A market stall has a burst every Saturday. A party's bursts count only beyond its fourth strongest."""
    order = np.lexsort((-odds, party))
    fourth = np.searchsorted(party[order], party) + _HABIT - 1
    usual = order.take(fourth, mode="clip")
    return np.where((fourth < len(party)) & (party[usual] == party), odds[usual] - FAINT, 0)


def _tempered(nats: Floats, party: Ints, entries: int, customers: int) -> Floats:
    """Discount surprise in a ledger whose ordinary parties are bursty.

    By chance, at most one entry in e^x starts a burst of x nats. Where far more parties than could be laundering have
    stronger ones, such a burst is worth only what its frequency says, and the rest follow the ledger's own slope.
    """
    best = -np.sort(-np.maximum.reduceat(nats, np.flatnonzero(np.diff(party, prepend=-1))))
    many = max(int(customers * _COMMON), 120)
    if len(best) <= many // 4:
        return nats
    chance = math.log(entries / min(many, entries))
    common = max(best[many] if many < len(best) else 0, chance)
    scale = np.clip((best[many // 4] - common) / math.log(4), 1, _WIDEST)
    return np.asarray(np.minimum(nats, chance + np.maximum(nats - common, 0) / scale))


@compiled
def _surprise(counts: Ints, means: Floats) -> Floats:
    """-log P(X >= count) for a negative binomial X, its tail bounded by a geometric series."""
    out = np.empty(len(counts))
    for i in range(len(counts)):
        count, p = counts[i], means[i] / (means[i] + _SHAPE)
        ways = math.lgamma(count + _SHAPE) - math.lgamma(_SHAPE) - math.lgamma(count + 1.0)
        exactly = ways + count * math.log(p) + _SHAPE * math.log1p(-p)
        out[i] = max(0.0, math.log1p(-p * (count + _SHAPE) / (count + 1)) - exactly)
    return out


@compiled
def _weighed(low: Ints, high: Ints, part: Floats, weight: Floats) -> Floats:
    """The log-likelihood ratio of each burst's entries, when `part` of them are a scheme's."""
    out = np.zeros(len(low))
    for i in range(len(low)):
        if high[i] - low[i] <= _WEIGHED:
            for entry in range(low[i], high[i]):
                out[i] += math.log1p(part[i] * (weight[entry] - 1))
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
