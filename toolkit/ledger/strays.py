"""Dates that cannot be meant. Every detector leaves their rows out, so that they change nothing else."""

import numpy as np

from moneytrail.runtime.arrays import Times

STRAY_ROWS, STRAY_GAP = 10, 30  # the most at either end, and the least days that part them from the rest
_BODY = 100  # rows beside a gap that show how closely this ledger's transfers follow each other


def credibly_dated(at: Times, most: int = STRAY_ROWS, least_gap: int = STRAY_GAP) -> range:
    """The rows that remain without the few at either end that a long silence parts from all others."""
    if len(at) <= _BODY + most:
        return range(len(at))

    def strays(times: Times) -> int:
        days = abs(times[: most + _BODY + 1] - times[0]) / np.timedelta64(1, "D")
        gap, body = np.diff(days[: most + 1]), days[_BODY + 1 :] - days[1 : most + 1]
        return int(np.flatnonzero(gap > np.maximum(body, least_gap)).max(initial=-1) + 1)

    return range(strays(at), len(at) - strays(at[::-1]))
