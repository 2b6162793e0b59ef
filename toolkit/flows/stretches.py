"""A ledger too long to search at once is searched in overlapping stretches of time, which bounds the memory."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Times

MARGIN = 0.2  # of a stretch, at least, lies before and after the rows that it judges, as their history


class Stretch(NamedTuple):
    searched: slice
    own: range  # the rows that it judges; each row is one stretch's own


def stretches(at: Times, most: int) -> list[Stretch]:
    """Each has about `most` rows: transfers of one instant stay together."""
    if len(at) <= most:
        return [Stretch(slice(0, len(at)), range(len(at)))]
    count = ceil((len(at) - most) / (most * (1 - 2 * MARGIN))) + 1
    starts = np.linspace(0, len(at) - most, count).astype(int)
    lows, highs = at.searchsorted(at[starts]), at.searchsorted(at[starts + most - 1], "right")
    borders = [0, *at.searchsorted(at[(starts[1:] + starts[:-1] + most) // 2]).tolist(), len(at)]
    edges = zip(lows.tolist(), highs.tolist(), pairwise(borders), strict=True)
    return [Stretch(slice(low, high), range(first, end)) for low, high, (first, end) in edges if end > first]


def each_once(by_stretch: Sequence[Sequence[Finding]]) -> list[Finding]:
    """A ring on a border is found from both sides. The view with more of it stays."""
    if len(by_stretch) == 1:
        return list(by_stretch[0])
    found = [(finding, place) for place, findings in enumerate(by_stretch) for finding in findings]
    kept, holder = [], dict[int, int]()
    for finding, place in sorted(found, key=lambda entry: (-len(entry[0].rows), -entry[0].score)):
        if 2 * sum(holder.get(row, place) != place for row in finding.rows) <= len(finding.rows):
            kept.append(finding)
            holder |= dict.fromkeys(finding.rows, place)
    return kept
