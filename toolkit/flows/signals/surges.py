"""Surges: a party takes in or pays out a run of large amounts, in cash or with strangers, as it seldom does."""

import numpy as np

from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.bursts import bursts
from moneytrail.flows.signals.scores import RECEIVER, SENDER, Scores
from moneytrail.runtime.arrays import Floats


def surges(traffic: Traffic) -> Scores:
    large, parts = traffic.amounts.share(traffic.bin) <= traffic.p.large, []
    for actor, side in ((SENDER, traffic.sent), (RECEIVER, traffic.received)):
        line = side.where(large & (traffic.opens | traffic.cash))
        count, _, days = traffic.precedents(side.where(large), line, traffic.p.episode)
        # The mean of a gamma-Poisson model: peers say what to expect, and the party's own past soon outweighs them.
        usual = peers_rate(traffic, side, line)
        rate = np.maximum((count + 1) / (days + 1 / usual), count / np.maximum(days + traffic.p.month, 1))
        parts.append(bursts(traffic, line, actor, rate * pace(traffic, line)))
    return Scores.joined(*parts)


def peers_rate(traffic: Traffic, side: Timeline, line: Timeline) -> Floats:
    """For each entry of `line`, the entries a day of other parties that are otherwise about as active on `side`.

    Few peers show little, so the gamma prior has its mean at the whole ledger's entries for so many transfers.
    """
    own = line.totals(traffic.parties)
    others = side.totals(traffic.parties) - own + 1
    band, party = np.log2(others).astype(np.int64), line.party
    entries, parties = (np.bincount(band, column)[band[party]] for column in (own, traffic.activity > 0))
    mean = (len(line) - own[party] + 1) / (len(side) + 1) * others[party]
    return np.asarray((entries - own[party] + 1) / (parties + 1 / mean) / max(traffic.days, traffic.p.episode))


def pace(traffic: Traffic, line: Timeline) -> Floats:
    """How much busier than on average the window is in the week around each entry; at least 1."""
    day = (traffic.second - traffic.second[0]) // DAY
    near = np.convolve(np.bincount(day), np.ones(7) / 7)[3:]
    return np.asarray(np.maximum(near[day[line.row]] * traffic.days / len(traffic), 1))
