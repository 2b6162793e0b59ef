"""How often a party pays, or is paid, an amount of some size."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.flows.baseline.amounts import BIN
from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled

_REACH = round(0.5 / BIN)  # amounts within a factor of e^0.5 are of one size, so a size is one nat wide


@dataclass(frozen=True)
class Habits:
    """Arrays are by entry of one side's timeline. A precedent is a clean entry of the party before the episode."""

    ranges: Ints  # two runs of entries that are its precedents: from and to, from and to
    count: Floats  # precedents
    alike: Floats  # those of its size
    rate: Floats  # entries a day
    intensity: Floats  # entries a day of its size

    @classmethod
    def of(cls, traffic: Traffic, line: Timeline) -> Self:
        """The density of sizes is the party's own, shrunk to the ledger's by `own_prior` transfers."""
        p, bins = traffic.p, traffic.bin[line.row]
        span = int(traffic.second[0]), int(traffic.second[-1]), traffic.early
        columns = line.party, line.second, bins, traffic.clean[line.row]
        ranges, count, alike, days = _precedents(*columns, *span, p.episode * DAY, p.precedents)
        rate = (count + 1) / (days + p.episode)
        density = (alike + p.own_prior * traffic.amounts.share(bins, _REACH)) / (count + p.own_prior)
        return cls(ranges, count, alike, rate, rate * density)


@compiled
def _precedents(
    party: Ints, second: Ints, bins: Ints, clean: Mask, first: int, last: int, early: int, gap: int, most: int
) -> tuple[Ints, Floats, Floats, Floats]:
    """Only about the `most` nearest are read, and transfers of one instant stay together."""
    ranges = np.zeros((len(party), 4), np.int32)
    count, alike, days = np.zeros(len(party)), np.zeros(len(party)), np.zeros(len(party))
    start = end = oldest = before = after = furthest = 0
    for i in range(len(party)):
        if i == end:
            start = oldest = before = after = furthest = i
            while end < len(party) and party[end] == party[i]:
                end += 1
        while second[before] < second[i] - gap:
            before += 1
        while before - oldest > most or (start < oldest < before and second[oldest] == second[oldest - 1]):
            oldest += 1
        ranges[i, 0], ranges[i, 1] = oldest, before
        days[i] = max(second[i] - gap - (second[oldest - 1] if oldest > start else first), 0) / DAY
        if second[i] < early:
            while after < end and second[after] <= second[i] + gap:
                after += 1
            limit = second[after + most] if after + most < end else last + 1
            furthest = max(furthest, after)
            while furthest < end and second[furthest] < limit:
                furthest += 1
            ranges[i, 2], ranges[i, 3] = after, furthest
            days[i] += max(limit - second[i] - gap, 0) / DAY
        precedents = similar = 0
        for run in (0, 2):
            for j in range(np.uint32(ranges[i, run]), np.uint32(ranges[i, run + 1])):
                precedents += clean[j]
                similar += clean[j] & (abs(bins[j] - bins[i]) <= _REACH)
        count[i], alike[i] = precedents, similar
    return ranges, count, alike, days
