"""Hops: a transfer into a party, and one out of it within weeks. Chains and cycles are made of them.

A hop's likelihood ratio is g f(lag) / rate, times P(amount | passed on) / P(amount | the party's habits) for a relay.
g is the probability that a chain goes on, f the density of a scheme's waits, and rate the party's payments a day.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.flows.baseline.amounts import BIN
from moneytrail.flows.baseline.custom import Custom
from moneytrail.flows.baseline.habits import Habits
from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled

_HOUR = 3_600


@dataclass(frozen=True)
class Hops:
    """Grouped by `first`. Hops within tied times run both ways, since order there means nothing."""

    first: Ints
    then: Ints
    relay: Floats  # log-likelihood ratio, with the amounts
    trail: Floats  # and without them; -inf unless both transfers open relationships
    crowded: Ints  # the receipts that were not followed for the whole wait

    @classmethod
    def of(cls, traffic: Traffic, baseline: Baseline, habits: Habits, custom: Custom) -> Self:
        p, receipts, sent = traffic.p, traffic.received, traffic.sent
        low, high = (sent.find(receipts.party, receipts.second + edge) for edge in (0, p.wait * DAY + 1))
        crowded = np.flatnonzero(high - low > p.onward)
        high[crowded] = sent.key.searchsorted(sent.key[low[crowded] + p.onward])

        opens, known = traffic.opens[sent.row], sent.where(~traffic.opens)
        just_then = (known.count(sent.party, sent.second, p.episode / 2) - 1) / p.episode
        rate = np.where(opens, baseline.sender.rate[sent.row], np.maximum(habits.rate, just_then) / p.known_partner)
        weight = np.exp(baseline.receiver.oddness + baseline.link)[sent.row] / rate
        timing = p.goes_on * waiting(traffic, np.arange(p.wait * 24 + 1) / 24)
        bands = np.array([[round(np.log(edge) / BIN) for edge in band] for band in p.kept])
        of_payments = sent.second, traffic.bin[sent.row], opens, traffic.target[sent.row], traffic.clean[sent.row]
        arrival, then, time, match = _hops(
            (receipts.row, low, high), (sent.row, weight, habits.ranges, habits.count, habits.alike),
            (traffic.second, traffic.bin, traffic.opens, traffic.source), of_payments,
            timing, bands, traffic.amounts.below, p.own_prior, np.exp(p.hopeless),
        )  # fmt: skip

        first, strangers = receipts.row[arrival], traffic.opens[receipts.row[arrival]] & traffic.opens[then]
        whole = traffic.bin[then] - traffic.bin[first] >= bands[0, 0]
        trail = custom.beyond(time * strangers, first)
        relay = custom.beyond(time * match, first, 2 * whole + traffic.opens[then])
        unmatched = p.unmatched * (abs(traffic.bin[then] - traffic.bin[first]) * BIN <= np.log(p.parts_ratio))
        with np.errstate(divide="ignore"):
            return cls(first, then, np.log(relay + unmatched * trail), np.log(trail), receipts.row[crowded])


def waiting(traffic: Traffic, days: Floats) -> Floats:
    """The density of a scheme's waits: a mixture of Lomax densities, 3 / s (1 + lag / s)^-4, whose mean is s / 2."""
    lag = np.maximum(days, traffic.tick / 4)
    return np.asarray(sum(share * 1.5 / mean / (1 + lag / (2 * mean)) ** 4 for mean, share in traffic.p.waits))


@compiled
def _hops(
    receipts: tuple[Ints, Ints, Ints], payments: tuple[Ints, Floats, Ints, Floats, Floats],
    of_receipts: tuple[Ints, Ints, Mask, Ints], of_payments: tuple[Ints, Ints, Mask, Ints, Mask],
    timing: Floats, bands: Ints, below: Floats, own_prior: float,
    hopeless: float,
) -> tuple[Ints, Ints, Floats, Floats]:  # fmt: skip
    """The hops worth weighing: the receipt's entry, the payment, and the ratios of the time and of the amount."""
    (received, low, high), (paid, weight, ranges, count, alike) = receipts, payments
    (second, bins, opens, source), (paid_at, paid_bin, paid_opens, payee, paid_clean) = of_receipts, of_payments
    arrivals, thens, times, matches = [0][:0], [0][:0], [0.0][:0], [0.0][:0]
    least = most = 0
    for band in range(len(bands)):
        least, most = min(least, bands[band, 0]), max(most, bands[band, 1])
    bottom, top, usual = np.zeros(len(bands), np.int64), np.zeros(len(bands), np.int64), np.zeros(len(bands))
    for entry, i in enumerate(received):
        for band in range(len(bands) if low[entry] < high[entry] else 0):
            bottom[band], top[band] = (
                max(bins[i] + bands[band, 0], 0),
                min(bins[i] + bands[band, 1] + 1, len(below) - 1),
            )
            usual[band] = own_prior * (below[top[band]] - below[bottom[band]] + 1) / (below[-1] + 1)
        for j in range(low[entry], high[entry]):
            change, strangers = paid_bin[j] - bins[i], opens[i] and paid_opens[j]
            if not (strangers or least <= change <= most) or (payee[j] == source[i] and source[i] > 0):  # a refund
                continue
            time, match = timing[(paid_at[j] - second[i]) // _HOUR] * weight[j], 0.0
            for read in range(2):  # most hops are hopeless before the party's precedents are even read
                match = 0.0
                for band in range(len(bands)):
                    if bands[band, 0] <= change <= bands[band, 1]:
                        same = 0
                        for earlier in range(np.uint32(ranges[j, 0]), np.uint32(ranges[j, read])):
                            same += (
                                paid_clean[earlier]
                                & (bottom[band] <= paid_bin[earlier])
                                & (paid_bin[earlier] < top[band])
                            )
                        own = same + alike[j] * (top[band] - bottom[band]) * BIN
                        match += (count[j] + own_prior) / (own + usual[band]) / len(bands)
                if time * (match + strangers) <= hopeless:
                    break
            else:
                arrivals.append(entry)
                thens.append(paid[j])
                times.append(time)
                matches.append(match)
    return np.array(arrivals), np.array(thens), np.array(times), np.array(matches)
