"""Which credits paid for which debits."""

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled
from moneytrail.scenarios.book.lines import Lines

MOST_COMPARED = 200  # later lines that a credit is compared with, so that a busy account costs no more than its lines


def passed_on(lines: Lines, sources: Mask, sinks: Mask, days: float) -> Floats:
    """By line: how much of a source left by a sink within `days`, and how much of a sink such money paid for.

    The latest money leaves first, so that savings which lie untouched play no part.
    """
    return _last_in_first_out(lines.customer, lines.day, lines.value, sources, sinks, float(days))


def partners(lines: Lines, sources: Mask, sinks: Mask, days: float, kept: float) -> Ints:
    """By line: the one sink that sent a source on within `days`, less at most the share `kept`, and back. Else -1."""
    used = np.flatnonzero(sources | sinks)
    found = _one_to_one(lines.customer[used], lines.day[used], lines.value[used], sources[used], float(days), kept)
    partner = np.full(len(lines), -1)
    partner[used] = np.where(found < 0, -1, used[found])
    return partner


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
def _one_to_one(customer: Ints, day: Floats, value: Floats, is_source: Mask, days: float, kept: float) -> Ints:
    partner = np.full(len(value), -1)
    for source in range(len(value)):
        if not is_source[source]:
            continue
        best, nearest = -1, np.inf
        for sink in range(source + 1, min(source + MOST_COMPARED, len(value))):
            if customer[sink] != customer[source] or day[sink] > day[source] + days:
                break
            lost = 1 - value[sink] / value[source]
            distance = abs(lost) / kept + (day[sink] - day[source]) / days
            if not is_source[sink] and partner[sink] < 0 and -0.005 <= lost <= kept and distance < nearest:
                best, nearest = sink, distance
        if best >= 0:
            partner[source], partner[best] = best, source
    return partner
