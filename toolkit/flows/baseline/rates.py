"""What is ordinary: how often each party opens a relationship, at the time when it does.

Openings are taken for a Poisson process whose rate is a log-linear function of the party's state: what it opened at
other times, and how busy it is in ordinary ways. The function is fitted anew at each step. A scheme's worth of
openings with quiet strangers is no part of the state, and nor is what was suspect, so a scheme cannot excuse itself.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from moneytrail.flows.baseline.acquaintance import affinity
from moneytrail.flows.baseline.leagues import lift
from moneytrail.flows.baseline.summary import NEVER
from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled

_SAMPLES = 200_000  # (party, moment) pairs that measure how long parties spend in each state
_LEVELS = 16  # of each count in a state, on a logarithmic scale: one hexadecimal digit
_LEVEL = np.minimum(1.5 * np.log2(np.arange(1, 1_100)), _LEVELS - 1).astype(np.int64)  # by count
_ROUNDS = 3  # of iterative proportional fitting
# A state: openings as payer and as payee at other times; those with popular parties just then; other transfers just
# then and in all; whether the party is ours, and known from before. The model has an effect for each of these pairs.
_OUT, _IN, _OUT_NOW, _IN_NOW, _OTHER_NOW, _OTHER, _KIND = range(7)
_INTERACTIONS = np.array(
    [(_OUT, _IN), (_OUT, _OUT_NOW), (_IN, _IN_NOW), (_OUT_NOW, _IN_NOW), (_OTHER_NOW, _OTHER), (_OUT, _OTHER_NOW),
     (_IN, _OTHER_NOW), (_OUT, _KIND), (_IN, _KIND), (_OTHER, _KIND)]
)  # fmt: skip


@dataclass(frozen=True)
class End:
    """The payers, or the payees, of openings. Arrays are by transfer, and set for those on `line`."""

    line: Timeline
    rate: Floats  # openings a day that this party is expected to have on this side
    share: Floats  # its expected share of the ledger's
    oddness: Floats  # log of how much likelier a scheme is to pick this party than ordinary business is


@dataclass(frozen=True)
class Baseline:
    sender: End
    receiver: End
    link: Floats  # by transfer: log of how much likelier this kind of pair is in a scheme than in the ledger
    closure: Floats  # by transfer: log of how much likelier the triangles that it closes make it, by chance

    @classmethod
    def of(cls, traffic: Traffic, whole: Traffic | None = None) -> Self:
        """`whole` is given where `traffic` is only its view of the pairs that recur."""
        p, opens = traffic.p, traffic.opens
        lines = traffic.sent.where(opens), traffic.received.where(opens)
        clock, link, closure, pace = traffic.second[opens], _zeros(traffic), _zeros(traffic), _zeros(traffic)
        if not len(clock):
            end = End(lines[0], link, link, link)
            return cls(end, end, link, link)
        outside, anyone = affinity(traffic)
        link[opens], closure[opens] = np.log((1 - p.acquainted) / outside + p.acquainted), np.log(anyone)
        link[opens] += np.log((1 - p.in_league) / lift(traffic, lines, whole or traffic) + p.in_league)
        answered = traffic.answered[opens]
        usual = max(answered.sum() / (len(answered) + p.prior_rows / 100), p.answered)
        link[opens] += np.log(np.where(answered, p.answered / usual, (1 - p.answered) / (1 - usual)))
        link[opens] += np.log(p.reopened) * traffic.outgrown[opens]
        pace[opens] = _pace(traffic, lines, clock)

        remembered = traffic.past.last > traffic.start - p.forgetting * DAY
        known = np.flatnonzero((traffic.activity > 0) | (remembered & ~traffic.intermediary))
        known = known[known > 0].astype(np.int32)
        moments = int(np.clip(_SAMPLES // len(known), 2, 12))
        grid = clock[((np.arange(moments) + 0.5) / moments * len(clock)).astype(int)]
        states = _States(traffic, lines, clock)
        sampled, exposures = states.at(np.repeat(known, moments), np.tile(grid, len(known)), np.full(1, -1), 0)
        active, ends = int((traffic.activity > 0).sum()), []
        in_use = (traffic.activity > 1) & traffic.scope.ours  # an outsider that is seen again is a popular one
        for side, line in enumerate(lines):
            party, second = line.party, line.second
            seen, guesses = states.at(party, second, line.row, side)
            near, nearby = _within(clock, second, p.horizon) / len(clock), line.count(party, second, p.horizon)
            # One burst must not teach the fit that its own state is a busy one.
            room = 2 + 2 * guesses[side] * near
            weight = np.minimum([(room + p.burst_size) / nearby, room / nearby], 1)
            factor = _fit(sampled, exposures[side] / moments, seen, weight, p.state_prior)
            # A party that is seen only now was at no risk before, which leaves its state without a bound on its rate.
            expected = np.minimum(guesses[side] * factor, np.maximum((nearby + 2) / near, 2 * guesses[side]))
            rate, share, oddness = _zeros(traffic), _zeros(traffic), _zeros(traffic)
            rate[line.row], share[line.row] = expected * pace[line.row], expected / len(clock)
            anyone = p.recruits_anyone / len(known) + p.recruits_active * in_use[party] / active
            oddness[line.row] = np.log(1 - p.recruits_anyone - p.recruits_active + anyone * len(clock) / expected)
            ends.append(End(line, rate, share, oddness))
        return cls(ends[0], ends[1], link, closure)


class _States:
    def __init__(self, traffic: Traffic, lines: tuple[Timeline, Timeline], clock: Ints) -> None:
        self.traffic, self.clock, both, past = traffic, clock, traffic.both, traffic.past
        pays = traffic.source[both.row] == both.party
        # Dealing with a popular party is ordinary, whatever else goes on.
        self.popular = []
        for line, far, before in zip(
            lines[::-1], (traffic.target, traffic.source), (past.payers, past.payees), strict=True
        ):
            count = line.totals(traffic.parties) + before
            popular = count[far] > max(traffic.p.popular, np.quantile(count[line.party], traffic.p.popular_quantile))
            self.popular.append(traffic.opens & popular)
        clean, opens = traffic.clean[both.row], traffic.opens[both.row]
        # What follows an opening between the same parties may be the same scheme going on.
        opened = np.full(len(traffic.pairs), -NEVER)
        np.minimum.at(opened, traffic.pair[traffic.opens], clock)
        columns = (
            opens & pays,
            opens & ~pays,
            self.popular[0][both.row] & pays,
            self.popular[1][both.row] & ~pays,
            (~traffic.new & (traffic.second < opened[traffic.pair]))[both.row],
        )
        self.before = _running(np.array(columns), clean)
        self.first = np.append(0, np.cumsum(traffic.activity))
        self.past = np.column_stack([past.payees, past.payers, past.transfers])

    def at(self, party: Ints, second: Ints, row: Ints, side: int) -> tuple[Ints, Floats]:
        """Each party's state without the opening `row`, and by side a first guess at its openings in the window."""
        traffic, horizon = self.traffic, self.traffic.p.horizon
        low, high = (traffic.both.find(party, second + edge) for edge in (-horizon * DAY, horizon * DAY + 1))
        own = np.broadcast_to((self.popular[side][row] & (row >= 0)) * traffic.clean[row], len(party)).copy()
        elsewhere = 1 - _within(self.clock, second, horizon) / len(self.clock) + traffic.past.openings / len(self.clock)
        later = 1 - self.clock.searchsorted(second + horizon * DAY) / len(self.clock)
        growth = traffic.p.outgrown * later / np.maximum(elsewhere - later, 1e-9)
        known = (traffic.past.last[party] > NEVER) | (low > self.first[party])
        kind = 2 * traffic.scope.ours[party] + known
        return _states(
            party,
            low,
            high,
            self.first,
            self.before,
            self.past,
            own,
            side,
            elsewhere,
            growth,
            kind,
            traffic.p.slow_scheme,
        )


@compiled
def _running(columns: Mask, counted: Mask) -> Ints:
    """For each entry and column, how many earlier entries are marked."""
    before = np.zeros((len(counted) + 1, len(columns)), np.int32)
    for entry in range(len(counted)):
        for column in range(len(columns)):
            before[entry + 1, column] = before[entry, column] + (columns[column, entry] & counted[entry])
    return before


@compiled
def _states(
    party: Ints, low: Ints, high: Ints, first: Ints, before: Ints, past: Floats, own: Mask, side: int,
    elsewhere: Floats, growth: Floats, kind: Ints, slack: float,
) -> tuple[Ints, Floats]:  # fmt: skip
    state, guess, counts = np.zeros(len(party), np.int64), np.zeros((2, len(party))), np.zeros(_KIND)
    for i in range(len(party)):
        start, end = first[party[i]], first[party[i] + 1]
        for way in range(2):
            # Later openings count only up to some growth on the earlier, or a long fan would set its own rate.
            apart, later = before[low[i], way] - before[start, way], before[end, way] - before[high[i], way]
            apart += min(later, growth[i] * (apart + past[party[i], way] + slack))
            popular = before[end, 2 + way] - before[high[i], 2 + way] + before[low[i], 2 + way] - before[start, 2 + way]
            apart = max(popular, apart - slack)
            counts[_OUT + way] = (apart + past[party[i], way]) / max(elsewhere[i], 0.25)
            counts[_OUT_NOW + way] = before[high[i], 2 + way] - before[low[i], 2 + way] - own[i] * (way == side)
            guess[way, i] = 1 + counts[_OUT + way] + counts[_OUT_NOW + way]
        counts[_OTHER_NOW] = before[high[i], 4] - before[low[i], 4]
        counts[_OTHER] = before[end, 4] - before[start, 4] + past[party[i], 2]
        state[i] = kind[i] << 4 * _KIND
        for digit in range(_KIND):
            state[i] += _LEVEL[min(int(counts[digit] + 0.499), len(_LEVEL) - 1)] << 4 * digit
    return state, guess


def _fit(sampled: Ints, exposure: Floats, seen: Ints, weight: Floats, prior: float) -> Floats:
    """Poisson regression by iterative proportional fitting: for each opening, the factor that corrects the first guess.

    Each effect is (observed + k) / (expected + k), the mean under a gamma prior of k openings. `weight` says how far
    each opening counts, and how far it is an observation of its own: a group whose openings come in a few bursts has
    shown less than their number.
    """
    cells, overall = _LEVELS * _LEVELS, weight[0].sum() / exposure.sum()
    (sampled, state), (seen, own) = _distinct(sampled), _distinct(seen)
    fitted, counts = np.bincount(state, exposure) * overall, [np.bincount(own, column) for column in weight]
    groups = []
    for one, other in _INTERACTIONS:
        cell = _LEVELS * seen[one] + seen[other]
        observed, separate = (np.bincount(cell, count, cells) for count in counts)
        strength = prior * (observed + 1) / (separate + 1)
        groups.append((_LEVELS * sampled[one] + sampled[other], cell, observed, strength, np.ones(cells)))
    for exposed, _, observed, strength, effect in groups * _ROUNDS:
        change = (observed + strength) / (np.bincount(exposed, fitted, cells) + strength * effect)
        effect *= change
        fitted *= change[exposed]
    return np.asarray(overall * np.prod([effect[cell] for _, cell, _, _, effect in groups], axis=0)[own])


def _distinct(states: Ints) -> tuple[Ints, Ints]:
    """The digits of each distinct state, and each state's place among those."""
    place, distinct = pd.factorize(states)
    return distinct // _LEVELS ** np.arange(_KIND + 1)[:, None] % _LEVELS, place


def _zeros(traffic: Traffic) -> Floats:
    """Single precision is plenty for an estimate, and these arrays are a large part of the search's memory."""
    return np.asarray(np.zeros(len(traffic), np.float32))


def _pace(traffic: Traffic, lines: tuple[Timeline, Timeline], clock: Ints) -> Floats:
    """The share of the window's openings that fall on a day, around each of them. One party's rush does not set it."""
    weight = np.ones(len(traffic))
    for line in lines:
        weight[line.row] *= np.minimum(traffic.p.burst_size / line.count(line.party, line.second, 1), 1)
    weight, day, first = weight[traffic.opens], clock / DAY, traffic.second[0] / DAY
    paces = [
        _within(clock, clock, reach, weight)
        / (np.minimum(day + reach, first + traffic.days) - np.maximum(day - reach, first) + traffic.tick)
        for reach in (1, traffic.p.horizon)
    ]
    return np.asarray(np.maximum(*paces) / weight.sum())


def _within(clock: Ints, second: Ints, days: float, weight: Floats | None = None) -> Floats:
    """How many of the clock's ticks lie within so many days, to the hour."""
    before, reach = np.append(0, np.cumsum(np.bincount(clock // 3600, weight))), int(days * 24)
    hour = np.arange(len(before))
    return np.asarray(before.take(hour + reach + 1, mode="clip") - before.take(hour - reach, mode="clip"))[
        second // 3600
    ]
