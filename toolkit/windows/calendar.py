"""Cutting time into windows and periods."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.runtime.arrays import Times
from moneytrail.settings import parse_width

# Windows of several days are counted from a Monday, not from the ledger's first row, so that they stay put when
# earlier rows arrive, and 7d is a week.
_MONDAY = np.datetime64("1970-01-05")
_JANUARY = np.datetime64("1970-01")


@dataclass(frozen=True, order=True)
class Span:
    """From `start` up to, and without, `end`. Both are midnights in the workspace's zone."""

    start: pd.Timestamp
    end: pd.Timestamp

    @property
    def label(self) -> str:
        """For example 2024-03 for a month, 2024-03-04 for a day, 2024-03-04..2024-03-10 for anything else."""
        first, last = self.start.date(), self.end.date() - pd.Timedelta(days=1).to_pytimedelta()
        if first.day == self.end.day == 1 and last.replace(day=1) == first:
            return f"{first:%Y-%m}"
        return f"{first}" if first == last else f"{first}..{last}"


def spans(at: Times, width: str, timezone: str = "UTC") -> list[Span]:
    """The windows of this width that hold any of the sorted UTC times `at`."""
    count, unit = parse_width(width)
    origin = _JANUARY if unit == "M" else _MONDAY
    found: list[Span] = []
    row = 0
    while row < len(at):
        local = pd.Timestamp(at[row], tz="UTC").tz_convert(timezone).tz_localize(None).asm8
        start = origin + (local.astype(origin.dtype) - origin).astype(int) // count * count
        end = start + count
        # Where clocks go back over midnight, a time can follow the next day's first midnight.
        if _midnight(end, timezone).asm8 <= at[row]:
            start, end = end, end + count
        found.append(Span(_midnight(start, timezone), _midnight(end, timezone)))
        row = int(np.searchsorted(at, found[-1].end.asm8))
    return found


def _midnight(day: np.datetime64, timezone: str) -> pd.Timestamp:
    return pd.Timestamp(day).as_unit("us").tz_localize(timezone, ambiguous=True, nonexistent="shift_forward")
