"""The calendar steps in which a ledger is judged. Each sees a bounded time ahead, so its scores settle for good."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.parameters import FlowParameters
from moneytrail.runtime.arrays import Times

_MONDAY = 4 * DAY  # steps are counted from 5 January 1970
_MARGIN = 0.3  # of `longest_search`: the most rows that a window holds before a step, and after it


class Position(NamedTuple):
    """Where a search goes on. Times are seconds since 1970."""

    origin: int  # the ledger's first transfer
    start: int  # of the next window
    judged_until: int


@dataclass(frozen=True)
class Step:
    """Times are seconds since 1970, and no end is included."""

    window: slice  # the ledger rows that are searched: the step's own, with the weeks before and after
    own: slice  # the rows that get their scores from this search
    start: int  # of the window
    end: int  # of the own rows
    horizon: int  # the end of the window
    next_start: int  # of the next window: rows before it are summarised, and never read again
    settled: bool  # the ledger goes on beyond the window, so later rows change nothing
    shortened: bool  # to keep within `longest_search`


def steps(at: Times, dated: range, resume: Position, most: int, p: FlowParameters) -> Iterator[Step]:
    """The steps that hold the `dated` rows."""

    def second(row: int) -> int:
        return int(at[row].astype("datetime64[s]").astype(np.int64))

    def place(moment: int) -> int:
        return int(np.clip(at.searchsorted(np.datetime64(moment, "s").astype(at.dtype)), dated.start, dated.stop))

    def capped(moment: int, row: int) -> int:
        return min(moment, second(row)) if row < dated.stop else moment

    def began(moment: int) -> int:
        return moment - (moment - _MONDAY) % length

    if not dated:
        return
    length, margin = p.step * DAY, int(most * _MARGIN)
    start, first = resume.start, place(resume.judged_until)
    # The first weeks have no past. They wait until the ledger shows which of their payments recur.
    earliest_horizon = resume.origin + p.first_settling * DAY
    while first < dated.stop:
        planned = max(began(second(first)) + length, began(earliest_horizon - p.look_ahead * DAY))
        end = max(capped(planned, first + most - 2 * margin), second(first) + 1)
        last, wanted = place(end), max(end + p.look_ahead * DAY, earliest_horizon)
        horizon = capped(wanted, last + margin)
        next_start = start
        if place(horizon) == dated.stop:  # what is still settling is judged in one window
            last = dated.stop
        if last < dated.stop:
            next_start = began(second(last)) - p.look_back * DAY
            next_start = min(max(next_start, start, second(last - margin) if last > margin else start), end)
        window = slice(place(start), place(horizon))
        shortened = end < planned or horizon < wanted
        yield Step(window, slice(first, last), start, end, horizon, next_start, window.stop < dated.stop, shortened)
        start, first = next_start, last
