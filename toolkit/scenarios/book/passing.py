"""Which credits paid for which debits."""

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled
from moneytrail.scenarios.book.columns import paired, previous, sum_by
from moneytrail.scenarios.book.lines import Lines

# The later lines that a payment is compared with, and matched to, so that a busy account costs no more than its lines.
MOST_COMPARED, MOST_MATCHES = 200, 4


def passed_on(lines: Lines, sources: Mask, sinks: Mask, days: float) -> Floats:
    """By line: how much of a source left by a sink within `days`, and how much of a sink such money paid for.

    The latest money leaves first, so that savings which lie untouched play no part.
    """
    return _last_in_first_out(lines.customer, lines.day, lines.value, sources, sinks, float(days))


def in_step(lines: Lines, first: Mask, then: Mask, days: float, kept: float) -> Mask:
    """The lines of two parties where most of one's payments are followed by one of the other's, less at most `kept`.

    In a busy account single amounts agree by chance, so every possible match is found first, and a pair of parties
    counts only if its matches are most of both parties' money.
    """
    used = np.flatnonzero(first | then)
    part = lines.take(used)
    early, late = _matches(part.customer, part.day, part.value, first[used], float(days), kept)
    route = paired(part.pair[early], part.pair[late])
    total, counts, shares = sum_by(part.pair, part.value), [], []
    for line in (early, late):
        once = previous(paired(route, line)) < 0
        counts.append(sum_by(route, once))
        shares.append(sum_by(route, part.value[line] * once) / total[line])
    count, share = np.minimum(*counts), np.minimum(*shares)
    holds = (count >= 2) & (share >= np.where(count > 3, 0.6, 0.85))
    holds |= (count > 3) & (share >= 0.35) & (np.maximum(*shares) >= 0.9)  # one of the two also trades in earnest
    matched = np.zeros(len(lines), bool)
    matched[used[early[holds]]] = matched[used[late[holds]]] = True
    return matched


@compiled
def _last_in_first_out(customer: Ints, day: Floats, value: Floats, sources: Mask, sinks: Mask, days: float) -> Floats:
    passed, stack, top = np.zeros(len(value)), np.empty(len(value), np.int64), 0
    for line in range(len(value)):
        if sources[line]:
            stack[top] = line
            top += 1
        elif sinks[line]:
            while top and passed[line] < value[line]:
                source = stack[top - 1]
                left = value[source] - passed[source]
                if customer[source] != customer[line] or day[source] < day[line] - days:
                    top = 0
                elif left <= value[line] - passed[line]:
                    passed[source] = value[source]
                    passed[line] += left
                    top -= 1
                else:
                    passed[source] += value[line] - passed[line]
                    passed[line] = value[line]
    return passed


@compiled
def _matches(customer: Ints, day: Floats, value: Floats, is_first: Mask, days: float, kept: float) -> tuple[Ints, Ints]:
    found, count = np.empty((2, MOST_MATCHES * is_first.sum()), np.int64), 0
    for early in range(len(value)):
        most = count + MOST_MATCHES * is_first[early]
        for late in range(early + 1, min(early + MOST_COMPARED, len(value))):
            if count == most or customer[late] != customer[early] or day[late] > day[early] + days:
                break
            if not is_first[late] and -0.005 <= 1 - value[late] / value[early] <= kept:
                found[0, count], found[1, count] = early, late
                count += 1
    return found[0, :count], found[1, :count]
