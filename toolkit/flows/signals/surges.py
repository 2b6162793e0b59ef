"""Surges: a party takes in or pays out a run of large amounts, in cash or with strangers, as it seldom does."""

import numpy as np

from moneytrail.flows.baseline.timeline import Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.bursts import bursts
from moneytrail.flows.signals.evidence import Evidence
from moneytrail.runtime.arrays import Floats, Ints

LARGE = 0.05  # the top share of the ledger's amounts


def surges(traffic: Traffic) -> Evidence:
    large = (traffic.sizes.share(traffic.rung) <= LARGE) & (traffic.fresh | traffic.cash)
    parts = []
    for side in (traffic.sent, traffic.received):
        line = side.where(large)
        totals = line.totals(traffic.parties)
        elsewhere = totals[line.party] - line.count(line.party, line.second, traffic.horizon)
        usual = among_peers(totals, side.totals(traffic.parties))[line.party]
        # A gamma-Poisson estimate: peers say what to expect, and the party's own history soon outweighs them.
        rate = (elsewhere + 1) / (1 / usual + 1 - 2 * traffic.horizon / traffic.days) / traffic.days
        rate *= pace(traffic, line)
        parts.append(bursts(traffic, line, rate))
    return Evidence.joined(*parts)


def among_peers(count: Ints, activity: Ints) -> Floats:
    """By party, the mean of `count` among the parties that are about as active."""
    band = np.log2(activity + 1).astype(np.int64)
    return np.asarray(((np.bincount(band, count) + 1) / (np.bincount(band) + 1))[band])


def pace(traffic: Traffic, line: Timeline) -> Floats:
    """How much busier than on average the ledger is around each entry; at least 1."""
    day = traffic.second // 86_400
    near = np.convolve(np.bincount(day), np.ones(7) / 7)[3:]
    return np.asarray(np.maximum(near[day[line.row]] * traffic.days / len(traffic), 1))
