"""What is ordinary: how often each party starts a brief relationship, at the time when it does.

The rate is learnt from the ledger. Parties are grouped by their state at a moment: how many such relationships they
start at other times, and how busy they are with their standing ones, overall and just then. Brief relationships near
that moment are never part of the state, so a scheme cannot excuse itself.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from moneytrail.flows.baseline.acquaintance import affinity
from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints

_SAMPLES = 500_000  # (party, moment) pairs that measure how long parties spend in each state
_TRUST = 5  # transfers that a group must show before its own rate outweighs the wider estimate
_REPEATED = 0.1  # the share of a scheme's links that are paid more than once
_ACQUAINTED = 0.02  # and the share that are made as ordinary ones are, among friends of friends
# A state is one hexadecimal digit for each of: brief ones sent and received at other times; other transfers in all,
# within the horizon and within two days; everything just beyond the horizon; ours. Each mask picks digits to group by.
_GROUPS = (0xF0F000F, 0x0FF000F, 0xFF00000, 0x00FF000, 0x000FF00, 0x000F0F0, 0xF0000F0, 0x0F000F0)


@dataclass(frozen=True)
class End:
    """The senders, or the receivers, of brief relationships. Arrays are by transfer, and set for those on `line`."""

    line: Timeline
    rate: Floats  # relationships a day that this party is expected to start on this side
    share: Floats  # its expected share of the ledger's
    oddness: Floats  # log of how much likelier a scheme is to pick this party than ordinary business is


@dataclass(frozen=True)
class Baseline:
    sender: End
    receiver: End
    link: Floats  # by transfer: log of how much likelier this kind of pair is in a scheme than in the ledger

    @classmethod
    def of(cls, traffic: Traffic) -> Self:
        lines = traffic.sent.where(traffic.fresh), traffic.received.where(traffic.fresh)
        clock = traffic.second[traffic.fresh]
        if not len(clock):
            nothing = _zeros(traffic)
            end = End(lines[0], nothing, nothing, nothing)
            return cls(end, end, nothing)
        states = _States(traffic, lines, clock)
        present = np.flatnonzero(traffic.both.totals(traffic.parties)).astype(np.int32)
        moments = int(np.clip(_SAMPLES // len(present), 4, 256))
        grid = clock[((np.arange(moments) + 0.5) / moments * len(clock)).astype(int)]
        sampled, exposures = states.sampled(present, grid)
        pace, link = _zeros(traffic), _zeros(traffic)
        pace[traffic.fresh] = _pace(traffic, clock)
        repeated = traffic.repeats[traffic.pair[traffic.fresh]] > 1
        link[traffic.fresh] = np.log((1 - _ACQUAINTED) / affinity(traffic) + _ACQUAINTED)
        link[traffic.fresh] += repeated * np.log(_REPEATED / max(repeated.mean(), _REPEATED))
        ends = []
        for side, line in enumerate(lines):
            seen, own_seen = states.at(line.party, line.second)
            # One burst must not teach the fit that its own state is a busy one.
            room = 2 + 2 * own_seen[side] * _within(clock, line.second, traffic.horizon) / len(clock)
            weight = np.minimum(room / line.count(line.party, line.second, traffic.horizon), 1)
            expected = own_seen[side] * _fit(sampled, exposures[side], seen, weight)
            rate, share, oddness = _zeros(traffic), _zeros(traffic), _zeros(traffic)
            rate[line.row], share[line.row] = expected * pace[line.row], expected / len(clock)
            # Half of a scheme's parties are taken to be anyone at all, half to be drawn as business draws them.
            oddness[line.row] = np.log(0.5 + 0.5 * len(clock) / len(present) / expected)
            ends.append(End(line, rate, share, oddness))
        return cls(ends[0], ends[1], link)


class _States:
    def __init__(self, traffic: Traffic, lines: tuple[Timeline, Timeline], clock: Ints) -> None:
        self.traffic, self.lines, self.clock = traffic, lines, clock
        self.other = traffic.both.where(~traffic.fresh)
        self.totals = [line.totals(traffic.parties) for line in (*lines, self.other)]

    def sampled(self, parties: Ints, grid: Ints) -> tuple[Ints, list[Floats]]:
        """The states that the parties are in at these moments, and on either side the first guess summed over each."""
        sums = []
        for some in np.array_split(parties, len(parties) * len(grid) // _SAMPLES + 1):
            state, guesses = self.at(np.repeat(some, len(grid)), np.tile(grid, len(some)))
            sums.append(pd.DataFrame(dict(enumerate(guesses))).groupby(state, sort=False).sum())
        total = pd.concat(sums).groupby(level=0).sum() / len(grid)
        return total.index.to_numpy(), [total[side].to_numpy() for side in (0, 1)]

    def at(self, party: Ints, second: Ints) -> tuple[Ints, list[Floats]]:
        """Each party's state, and a first guess, from its own history, at how many it starts on either side in all."""
        horizon = self.traffic.horizon
        near = [line.count(party, second, horizon) for line in (*self.lines, self.other)]
        elsewhere = 1 - np.minimum(_within(self.clock, second, horizon) / len(self.clock), 0.75)
        sent, received = ((self.totals[side][party] - near[side]) / elsewhere for side in (0, 1))
        around = self.traffic.both.count(party, second, 4 * horizon) - sum(near)
        state = np.zeros(len(party), np.int64)
        for count in (sent, received, self.totals[2][party], near[2], self.other.count(party, second, 2), around):
            state = state << 4 | np.minimum(1.5 * np.log2(count + 1, dtype=np.float32), 15).astype(np.int64)
        return state << 4 | self.traffic.ours[party], [sent + 1, received + 1]


def _zeros(traffic: Traffic) -> Floats:
    """Single precision is plenty for an estimate, and these arrays are a large part of the search's memory."""
    return np.asarray(np.zeros(len(traffic), np.float32))


def _fit(sampled: Ints, exposure: Floats, seen: Ints, weight: Floats) -> Floats:
    """Poisson regression by iterative scaling: for each state seen, the factor that corrects the first guess.

    `weight` is how far each transfer seen is an observation of its own, and not one more of a burst.
    """
    cell, states = pd.factorize(np.concatenate([seen, sampled]))
    observed = np.bincount(cell[: len(seen)], minlength=len(states))
    exposed = np.bincount(cell[len(seen) :], exposure, len(states))
    factor = np.full(len(states), len(seen) / exposed.sum())
    groups = [pd.factorize(states & digits)[0] for digits in _GROUPS]
    counts = [np.bincount(group, observed) for group in groups]
    # A group whose transfers come in a few bursts has shown less than their number.
    separate = np.bincount(cell[: len(seen)], weight, len(states))
    trusts = [_TRUST * (n + 1) / (np.bincount(group, separate) + 1) for group, n in zip(groups, counts, strict=True)]
    effects = np.ones((len(groups), len(states)))
    for _ in range(3):
        for effect, group, count, trust in zip(effects, groups, counts, trusts, strict=True):
            factor /= effect
            effect[:] = ((count + trust) / (np.bincount(group, exposed * factor) + trust))[group]
            factor *= effect
    return factor[cell[: len(seen)]]


def _pace(traffic: Traffic, clock: Ints) -> Floats:
    """The share of the ledger's brief relationships that start in a day, around each of them."""
    day = clock / DAY
    paces = [
        _within(clock, clock, reach)
        / (np.minimum(day + reach, traffic.days) - np.maximum(day - reach, 0) + traffic.tick)
        for reach in (1, max(traffic.horizon, 1))
    ]
    return np.asarray(np.maximum(*paces) / len(clock))


def _within(clock: Ints, second: Ints, days: float) -> Ints:
    """How many of the clock's ticks lie within so many days, to the hour."""
    before = np.concatenate([[0], np.cumsum(np.bincount(clock // 3600))])
    hour, reach = second // 3600, int(days * 24)
    return np.asarray(before.take(hour + reach + 1, mode="clip") - before.take(hour - reach, mode="clip"))
