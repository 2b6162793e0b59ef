"""Pools: money that a party splits or merges on its way through, whoever its partners are.

A pool is a run of receipts and payments, each of a size that is rare for the party, in which the payments come to
nearly all of the receipts. For k receipts and m payments in T days, given the first receipt, the likelihood ratio is

    (k - 1)! m! (m - 1)! prod(x) a^(k + m - 2) / (w r^(k - 1) prod(T rate x density of the size))

The payments' fractions x of the whole are uniform (a flat Dirichlet), the logarithm of the share passed on is uniform
over w, and those of the other receipts over r. a is the probability of one more part. T rate is at least half of the
parts on that side, since a mere burst is for other signals to weigh.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.flows.baseline.custom import Custom
from moneytrail.flows.baseline.habits import Habits
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled


@dataclass(frozen=True)
class Pools:
    gain: Floats  # by pool: its log-likelihood ratio
    # By part
    pool: Ints
    row: Ints
    paid: Mask

    @classmethod
    def of(cls, traffic: Traffic, receiving: Habits, paying: Habits, custom: Custom) -> Self:
        p, received, sent = traffic.p, traffic.received, traffic.sent
        intensity = np.append(receiving.intensity, paying.intensity)
        rare = np.flatnonzero(intensity * p.month < p.rare_size)
        key, row = np.append(received.key, sent.key)[rare], np.append(received.row, sent.row)[rare]
        intensity, rate, paid = intensity[rare], np.append(receiving.rate, paying.rate)[rare], rare >= len(received)
        order = np.argsort(key, kind="stable")
        # Within one instant receipts come first, and then the larger.
        same = np.diff(key[order]) == 0
        tied = np.flatnonzero(np.append(same, False) | np.append(False, same)) if len(key) else order
        own = order[tied]
        order[tied] = own[np.lexsort((-traffic.value[row[own]], paid[own], key[own]))]
        key, row, paid = key[order], row[order], paid[order]
        gain, pool, entry = _pools(
            key, traffic.value[row], paid, traffic.pair[row], rate[order], np.log(intensity / rate)[order],
            p.wait * DAY, p.pooled, p.parts_ratio, p.most_parts, math.log(p.another_part),
            math.log(p.pooling),
        )  # fmt: skip
        first = row[entry[np.diff(pool, prepend=-1) > 0]]
        gain = np.log(custom.beyond(np.exp(np.minimum(gain, p.strongest_pool)), first))
        return cls(gain, pool, row[entry], paid[entry])


@compiled
def _pools(
    key: Ints, value: Floats, paid: Mask, pair: Ints, rate: Floats, density: Floats, wait: int,
    passed: tuple[float, float], ratio: float, most: int, another: float, start: float,
) -> tuple[Floats, Ints, Ints]:  # fmt: skip
    """From each receipt, the best pool that it begins. `density`, `another` and `start` are logarithms."""
    gains, pools, entries = [0.0][:0], [0][:0], [0][:0]
    parts, start = np.zeros(most, np.int64), start - math.log(math.log(passed[1] / passed[0]))
    for first in range(len(key)):
        if paid[first]:
            continue
        got, gone, receipts, payments, last = value[first], 0.0, 1, 0, key[first]
        logs, best, size, parts[0], usual = 0.0, 0.0, 0, first, 0.0
        for entry in range(first + 1, min(first + 4 * most, len(key))):
            if key[entry] > last + wait or receipts + payments == most:
                break
            if paid[entry] and got / (ratio * (most // 4)) <= value[entry] <= got * passed[1] - gone:
                gone, payments = gone + value[entry], payments + 1
                logs, usual, own = logs + math.log(value[entry]), rate[entry], density[entry]
            elif not paid[entry] and value[first] / ratio <= value[entry] <= value[first] * ratio:
                got, receipts, last = got + value[entry], receipts + 1, key[entry]
                logs, own = logs - math.log(2 * math.log(ratio)), density[entry]
            else:
                continue
            count = receipts + payments
            parts[count - 1] = entry
            for part in parts[: count - 1]:  # the same partner pays, or is paid, the same amount again
                if (
                    pair[part] == pair[entry]
                    and paid[part] == paid[entry]
                    and abs(value[part] / value[entry] - 1) < 0.01
                ):
                    own = max(own, 1.0)
            logs -= own
            if paid[entry] and count > 2 and gone >= got * passed[0]:
                days = (key[entry] - key[first]) / DAY * count / (count - 1) + 1
                orders = math.lgamma(receipts) + math.lgamma(payments + 1) + math.lgamma(payments)
                gain = start + logs - payments * math.log(gone) + orders + (count - 2) * another
                gain -= payments * math.log(max(usual * days, payments / 2))
                gain -= (receipts - 1) * math.log(max(rate[first] * days, receipts / 2))
                if gain > best:
                    best, size = gain, count
        if size:
            for entry in parts[:size]:
                pools.append(len(gains))
                entries.append(entry)
            gains.append(best)
    return np.array(gains), np.array(pools), np.array(entries)
