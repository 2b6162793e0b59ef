"""Loops: new relationships that close a circuit, whichever way each is paid. Chance seldom makes strangers meet twice.

They are the cells of scatter-gather, bipartite and stacked schemes. Under the Poisson model of `rates`, a graph of k
parties and m openings in T days has the odds

    s T prod(pick of each party) prod(c / (T rate of the payer x share of the payee))

where s is the schemes begun in a day, and c the probability of one more link. Loops that share a link form a web, which
is weighed as one graph. So a scheme that takes its time, where no one loop is beyond doubt, still adds up.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, gammaln

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.scores import BOTH, FAINT, Scores, prior, recalibrated
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled

LOOP_SIGNALS = ("scatter_gather", "bipartite", "web")
_SCATTER_GATHER, _BIPARTITE, _WEB = range(3)
_CELL = 4  # links in the smallest scatter-gather or bipartite


class _Links(NamedTuple):
    """The openings."""

    row: Ints
    ends: Ints  # payers, and payees
    picks: Floats  # at either end: log of the probability that a scheme picks this party
    gain: Floats  # log of c / (rate x share), with the pair's own likelihood ratio
    day: Floats


def loops(traffic: Traffic, baseline: Baseline) -> dict[str, Scores]:
    p, rows, sender, receiver = traffic.p, np.flatnonzero(traffic.opens), baseline.sender, baseline.receiver
    if not len(rows):
        return dict.fromkeys(LOOP_SIGNALS, Scores.none())
    crowding = np.zeros(len(traffic))  # among the many partners of a wide fan, some meet by chance
    for end in (sender, receiver):
        beyond = end.line.count(end.line.party, end.line.second, p.horizon) - 2 * p.burst_size
        crowding[end.line.row] += np.log(np.maximum(beyond / (end.rate[end.line.row] * p.episode), 1))
    links = _Links(
        row=rows,
        ends=np.array([traffic.source[rows], traffic.target[rows]]),
        picks=np.array([np.log(end.share[rows]) + end.oddness[rows] for end in (sender, receiver)], float),
        gain=(baseline.link - crowding)[rows]
        + np.log(p.another_link / sender.rate[rows].astype(float) / receiver.share[rows]),
        day=traffic.second[rows] / DAY,
    )
    # s is the openings a day times the prior that one of them begins a scheme.
    daily, start = math.log(len(rows) / max(traffic.days, p.episode)), prior(traffic, len(rows))
    line = traffic.both.where(traffic.opens)
    link, first = (np.cumsum(traffic.opens) - 1)[line.row], np.append(0, np.cumsum(line.totals(traffic.parties)))
    ratio, kind, loop, part = _loops(
        first, links.ends.sum(axis=0)[link] - line.party, link, links.day[link],
        (links.gain + links.picks.mean(axis=0))[link], links.ends[0][link] == line.party,
        p.longest_loop, p.loop_branching, (p.hopeless, p.steeper), FAINT - start - daily, p.in_order,
    )  # fmt: skip

    def calibrated(log_ratio: Floats) -> Floats:
        return start + recalibrated(traffic, log_ratio + daily, links.ends[1, part], len(rows))

    # A loop that is made of triangles may be friends of friends.
    closure = np.minimum.reduceat(baseline.closure[rows[part]], np.flatnonzero(np.diff(loop, prepend=-1)))
    odds = calibrated((ratio - np.maximum(closure, 0))[loop])
    webs = calibrated(_webs(traffic, links, loop, part, odds, discount=start + daily + ratio[loop] - odds))
    # A long detour between two parties of a much stronger loop borrows most of its odds.
    best = np.full(len(rows), -np.inf)
    np.maximum.at(best, part, odds)
    borrowed = np.bincount(loop, best[part] > odds + p.suspect_odds)[loop]
    size = np.bincount(loop)[loop]
    detour = (borrowed > 0) * np.maximum(size - borrowed - 1, 0)
    # A web is made of short loops. A long one that merely touches it must speak for itself.
    stray = np.where(detour, detour, np.maximum(size - _CELL, 0))
    member = expit(np.minimum(odds, np.where(detour, 0, np.inf)) - p.in_web - p.detour * stray)
    alone = (odds >= webs + np.log(member)) & (detour == 0)
    webs = np.maximum(webs, np.where(detour, odds, -np.inf))
    odds, member = np.where(alone, odds, webs), np.where(alone, 1, member)
    kinds = (kind[loop] == number for number in range(len(LOOP_SIGNALS)))
    found = (Scores.of(rows[part[own]], odds[own], BOTH, member[own]) for own in kinds)
    return dict(zip(LOOP_SIGNALS, found, strict=True))


def _webs(traffic: Traffic, links: _Links, loop: Ints, part: Ints, odds: Floats, discount: Floats) -> Floats:
    """For each part of each loop, the log-likelihood ratio of its web. `discount` is what its loop was lowered by."""
    p, result, used = traffic.p, np.full(len(part), -np.inf), np.flatnonzero(odds > traffic.p.in_web)
    if not len(used):
        return result
    own, link = np.unique(part[used], return_inverse=True)
    along = np.flatnonzero(np.diff(loop[used]) == 0)
    count, web = connected_components(coo_array((np.ones(len(along)), (link[along], link[along + 1])), (len(own),) * 2))
    members, member = np.unique(
        np.tile(web, 2).astype(np.int64) << 32 | links.ends[:, own].ravel(), return_inverse=True
    )
    pick = np.bincount(member, links.picks[:, own].ravel()) / np.bincount(member)
    began, ended = np.full(count, np.inf), np.zeros(count)
    np.minimum.at(began, web, links.day[own])
    np.maximum.at(ended, web, links.day[own])
    size, parties = np.bincount(web), np.bincount(members >> 32)
    ratio: Floats = np.bincount(members >> 32, pick).astype(float) + np.bincount(web, links.gain[own])
    ratio -= (size - 1) * np.log(ended - began + 1)
    # The graph's prior: a geometric number of parties, in any order, and each link as likely (Erdős-Rényi).
    possible = parties * (parties - 1)
    density = np.minimum(size / possible, 0.5)
    ratio += gammaln(parties + 1) - parties / p.burst_size + p.symmetries
    ratio += size * np.log(density / p.another_link) + (possible - size) * np.log1p(-density)
    ratio -= (size - parties + 1) * np.bincount(web[link], discount[used]) / np.bincount(web[link])
    result[used] = ratio[web[link]]
    return result


@compiled
def _course(path: Ints, pays: Mask, day: Floats) -> tuple[int, int]:
    """A loop's parties that pay both ways or are paid both ways, and the go-betweens that pay before they are paid."""
    turns = late = 0
    for place in range(len(path)):
        after = (place + 1) % len(path)
        onward = pays[path[place]] != (place == len(path) - 1)  # the last entry is seen from the other end
        if onward != (pays[path[after]] != (after == len(path) - 1)):
            turns += 1
        elif day[path[after]] != day[path[place]] and (day[path[after]] > day[path[place]]) != onward:
            late += 1
    return turns, late


@compiled
def _loops(
    first: Ints, other: Ints, link: Ints, day: Floats, gain: Floats, pays: Mask, longest: int, widest: int,
    hopeless: tuple[float, float],
    least: float, in_order: float,
) -> tuple[Floats, Ints, Ints, Ints]:  # fmt: skip
    """Each loop's log-likelihood ratio and kind, and for each of its links the loop and the link.

    The arrays hold each party's openings in time order, from `first`. A loop is walked from its earliest link, starting
    at that link's quieter end, while the product of the choices on the way is at most `widest`.
    """
    ratios, kinds, loops, parts = [0.0][:0], [0][:0], [0][:0], [0][:0]
    back, on_path = np.full(len(first), -1), np.zeros(len(first), np.bool_)
    path, at, end = np.zeros(longest + 1, np.int64), np.zeros(longest, np.int64), np.zeros(longest, np.int64)
    total, latest, branching = np.zeros(longest), np.zeros(longest), np.ones(longest)
    logs = [math.log(1 + quarter / 4) for quarter in range(int(4 * day.max()) + 1)]  # by quarter of a day
    for goal in range(len(first) - 1):
        degree = first[goal + 1] - first[goal]
        if degree < 2:
            continue
        for entry in range(first[goal], first[goal + 1]):
            if back[other[entry]] < 0 or day[entry] > day[back[other[entry]]] or pays[entry]:
                back[other[entry]] = entry
        on_path[goal] = True
        for seed in range(first[goal], first[goal + 1]):
            if not 2 <= first[other[seed] + 1] - first[other[seed]] <= degree:
                continue
            depth, arrived, began = 0, True, day[seed]
            path[0], total[0], latest[0] = seed, gain[seed], began
            while depth >= 0:
                party = other[path[depth]]
                if arrived:
                    arrived, on_path[party], end[depth] = False, True, first[party + 1]
                    at[depth] = end[depth]
                    room = widest / (branching[depth - 1] if depth else 1)
                    while (
                        at[depth] > first[party] and day[at[depth] - 1] >= began and end[depth] - at[depth] <= room + 1
                    ):
                        at[depth] -= 1
                    branching[depth] = widest / room * max(end[depth] - at[depth] - 1, 1)
                if at[depth] == end[depth] or branching[depth] > widest:
                    on_path[party] = False
                    depth -= 1
                    continue
                entry = at[depth]
                at[depth] += 1
                if on_path[other[entry]]:
                    continue
                reached, last, size = total[depth] + gain[entry], max(latest[depth], day[entry]), depth + 3
                closing = back[other[entry]]
                if closing >= 0 and day[closing] >= began:
                    path[depth + 1], path[depth + 2] = entry, closing
                    ratio = reached + gain[closing] - (size - 1) * math.log(max(last, day[closing]) - began + 1)
                    turns, late = _course(path[:size], pays, day)
                    orderly = size if turns == size else size - turns - late  # as is a layer that only pays another
                    ratio += orderly * math.log(2 * in_order) + late * math.log(2 - 2 * in_order)
                    if ratio > least:
                        for place in range(size):
                            loops.append(len(ratios))
                            parts.append(link[path[place]])
                        ratios.append(ratio)
                        gathered = turns == 2 and size > 3 and not late
                        kinds.append(_BIPARTITE if turns == size else _SCATTER_GATHER if gathered else _WEB)
                bar = hopeless[0] + min(depth, 6) * hopeless[1]
                if size < longest and reached - (depth + 2) * logs[int((last - began) * 4)] > bar:
                    depth, arrived = depth + 1, True
                    path[depth], total[depth], latest[depth] = entry, reached, last
        on_path[goal] = False
        for entry in range(first[goal], first[goal + 1]):
            back[other[entry]] = -1
    return np.array(ratios), np.array(kinds), np.array(loops), np.array(parts)
