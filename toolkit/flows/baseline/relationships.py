"""Which transfers go beyond what their two parties have established.

A relationship is as established as the money that was in it more than an episode ago. So a token payment beforehand
establishes nothing, and neither does money that was itself suspect.
"""

import numpy as np

from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.parameters import FlowParameters
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled


@compiled
def novelty(
    link: Ints,
    second: Ints,
    value: Floats,
    clean: Mask,
    earlier: Floats,
    presumed: Floats,
    episode: int,
    times: float,
) -> tuple[Floats, Mask, Mask]:
    """For each transfer: the established money as a share of the recent, whether it opens an episode of new
    transfers, and whether the other party pays back within that.

    `link` is twice the pair's number, plus one for one of its directions. `earlier` is each pair's money before the
    window. A transfer is new if its link's money in the last `episode` seconds is over `times` the established money.
    That includes what is `presumed` for the transfer, where the ledger has no past.
    """
    known_share, opens, answered = np.ones(len(link)), np.zeros(len(link), np.bool_), np.zeros(len(link), np.bool_)
    established = earlier.copy()
    recent, last_new = np.zeros(2 * len(earlier)), np.full(2 * len(earlier), -1, np.int32)
    tail = 0
    for i in range(len(link)):
        own, pair = link[i], link[i] >> 1
        while second[tail] < second[i] - episode:
            recent[link[tail]] -= value[tail]
            established[link[tail] >> 1] += value[tail] * clean[tail]
            tail += 1
        known = established[pair] + presumed[i]
        recent[own] += value[i]
        known_share[i] = known / max(recent[own], value[i]) * (1 + 1e-9)
        if known_share[i] * times < 1:
            same, other = last_new[own], last_new[own ^ 1]
            last_new[own] = i
            opens[i] = same < 0 or second[i] - second[same] > episode
            if other >= 0 and second[i] - second[other] <= episode:
                answered[i] = answered[other] = True
    return known_share, opens, answered


@compiled
def sequels(pair: Ints, second: Ints, value: Floats, episode: int) -> tuple[Floats, Floats, Floats]:
    """For each transfer: its pair's money more than an episode later, the first such payment, and the days to it."""
    money, following, days = np.zeros(len(pair)), np.zeros(len(pair)), np.zeros(len(pair))
    total, amount, when = np.zeros(len(pair)), np.zeros(len(pair)), np.full(len(pair), -1)
    head = len(pair) - 1
    for i in range(len(pair) - 1, -1, -1):
        while second[head] > second[i] + episode:
            own = pair[head]
            total[own] += value[head]
            amount[own] = max(value[head], amount[own] * (when[own] == second[head]))
            when[own] = second[head]
            head -= 1
        money[i], following[i], days[i] = total[pair[i]], amount[pair[i]], (when[pair[i]] - second[i]) / DAY
    return money, following, days


def superseded(openings: Ints, pair: Ints, second: Ints, value: Floats, times: float) -> Ints:
    """The openings that are mere tokens beside a later one of their pair. They say nothing of their parties' habits."""
    openings = openings[np.bincount(pair[openings])[pair[openings]] > 1]
    pairs, own = np.unique(pair[openings], return_inverse=True)
    largest, when = np.zeros(len(pairs)), np.zeros(len(pairs), np.int64)
    np.maximum.at(largest, own, value[openings])
    np.maximum.at(when, own, second[openings] * (value[openings] == largest[own]))
    return np.asarray(openings[(value[openings] * times < largest[own]) & (second[openings] < when[own])])


def in_a_pay_run(line: Timeline, opens: Mask, established: Mask, days: float, p: FlowParameters) -> Ints:
    """The openings on a party's pay day that its established partners outnumber, as a newcomer's first wage is."""
    usual = line.where(established)
    totals = usual.totals(line.party.max(initial=0) + 1)
    new = line.take(np.flatnonzero(opens[line.row] & (totals[line.party] >= p.pay_run)))
    party, second = new.party, new.second
    least = np.maximum(p.pay_day_peak * totals[party] / days, new.count(party, second, 0.5))
    return new.row[usual.count(party, second, 0.5) >= np.maximum(least, p.pay_run)]


def in_a_first_batch(sent: Timeline, opens: Mask, unseen_until: int, last: int, p: FlowParameters) -> Ints:
    """Batches of payments in a ledger too short to show whether they recur in the month before or after."""
    new = sent.where(opens)
    party, second = new.party, new.second
    alone = (second < unseen_until) & (second > last - p.month * DAY)
    return new.row[alone & (new.count(party, second, p.batch_hours / 24) >= p.batch)]
