"""Dates and amounts that cannot be meant. They are left out of the search, so that they change nothing else."""

import numpy as np

from moneytrail.flows.parameters import FlowParameters
from moneytrail.runtime.arrays import Floats, Mask, Times

_BODY = 100  # rows beside a gap that show how closely this ledger's transfers follow each other
_TOP = 0.99  # the quantile that stands for a large amount


def credibly_dated(at: Times, p: FlowParameters) -> range:
    """The rows that remain without the few at either end that a long silence parts from all others."""
    if len(at) <= _BODY + p.stray_rows:
        return range(len(at))

    def strays(times: Times) -> int:
        days = abs(times[: p.stray_rows + _BODY + 1] - times[0]) / np.timedelta64(1, "D")
        gap, body = np.diff(days[: p.stray_rows + 1]), days[_BODY + 1 :] - days[1 : p.stray_rows + 1]
        return int(np.flatnonzero(gap > np.maximum(body, p.stray_gap)).max(initial=-1) + 1)

    return range(strays(at), len(at) - strays(at[::-1]))


def absurd(value: Floats, p: FlowParameters) -> Mask:
    """Values far beyond the ledger's large ones, as when an account number lands in the column of amounts."""
    paid = value[value > 0]
    return value > (p.absurd_multiple * np.quantile(paid, _TOP, method="lower") if len(paid) else np.inf)
