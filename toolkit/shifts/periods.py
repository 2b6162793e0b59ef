"""Which periods are compared, and over which days where the ledger covers one only in part."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from moneytrail.errors import InputError
from moneytrail.ledger import Ledger
from moneytrail.ledger.strays import credibly_dated
from moneytrail.settings import Settings
from moneytrail.windows.calendar import Span, spans

# An empty stretch at either end of the ledger is missing data if it is longer than any lull within, with some slack
# for months of unequal length. So weekends, and books that are posted once a month, leave a period whole.
LULL_SLACK = 1.15
LEAST_MISSING = 0.02  # of a period
_INSTANT = pd.Timedelta(microseconds=1)


@dataclass(frozen=True)
class Comparison:
    before: Span
    after: Span
    stretches: tuple[Span, Span]  # the like parts of the two that are compared

    @property
    def partial(self) -> bool:
        return self.stretches != (self.before, self.after)

    @property
    def coverage(self) -> float:
        """The share of a period that is compared."""
        periods = zip(self.stretches, (self.before, self.after), strict=True)
        return min((part.end - part.start) / (whole.end - whole.start) for part, whole in periods)

    @property
    def names(self) -> tuple[str, str]:
        """What a sentence calls the two stretches."""
        if not self.partial:
            return self.before.label, self.after.label
        first, second = (f"{part.start:%Y-%m-%d}..{part.end - _INSTANT:%Y-%m-%d}" for part in self.stretches)
        return first, second


def comparisons(
    ledger: Ledger, settings: Settings, before: str | None = None, after: str | None = None
) -> list[Comparison]:
    """The two named periods, or each period with the last one before it that has transfers."""
    dated = credibly_dated(ledger.at)
    ledger = ledger.take(slice(dated.start, dated.stop))
    periods = spans(ledger.at, settings.period, settings.timezone)
    first, second = (_named(name, ledger, settings) if name else None for name in (before, after))
    if first and second and first.end > second.start:
        raise InputError(f"The period before ({first.label}) must end before the one after ({second.label}).")
    chosen = [(first, second)] if first and second else pairwise(periods)
    found = [_like_for_like(ledger, a, b) for a, b in chosen if _meets(a, first) and _meets(b, second)]
    found = [c for c in found if all(len(ledger.between(part.start, part.end)) for part in c.stretches)]
    if not found and (named := second or first):
        other = "before" if second else "after"
        raise InputError(f"There are no like days {other} {named.label} to compare. {extent(ledger, settings)}")
    return found


def named_period(name: str, settings: Settings) -> Span:
    """2024 is a year, 2024-03 a month, 2024-03-04..2024-03-10 those days, and a date the period that holds it."""
    first, dots, last = name.strip().partition("..")
    try:
        if not all(re.fullmatch(r"\d{4}(-\d\d?){0,2}", part) for part in (first, last or first)):
            raise ValueError(name)
        start, end = pd.Period(first).start_time, pd.Period(last or first).end_time
    except ValueError:
        raise InputError(
            f"{name!r} does not name a period. Write 2024-03, a date in the period, or 2024-03-04..2024-03-10."
        ) from None
    if end < start:
        raise InputError(f"The period {name} ends before it begins.")
    times = np.array([_zoned(edge, settings.timezone).asm8 for edge in (start, end.floor("D"))], "datetime64[us]")
    found = spans(times, settings.period if first.count("-") == 2 and not dots else "day", settings.timezone)
    return Span(found[0].start, found[-1].end)


def extent(ledger: Ledger, settings: Settings) -> str:
    """A sentence on the days that the ledger covers."""
    if not len(ledger):
        return "The ledger has no transfers."
    first, last = (pd.Timestamp(at, tz="UTC").tz_convert(settings.timezone) for at in ledger.at[[0, -1]])
    return f"The ledger runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}."


def _named(name: str, ledger: Ledger, settings: Settings) -> Span:
    span = named_period(name, settings)
    if not len(ledger.between(span.start, span.end)):
        raise InputError(f"There are no transfers in {span.label}. {extent(ledger, settings)}")
    return span


def _meets(span: Span, wanted: Span | None) -> bool:
    return wanted is None or (span.start < wanted.end and wanted.start < span.end)


def _like_for_like(ledger: Ledger, before: Span, after: Span) -> Comparison:
    """Cut from each period the days that the ledger lacks of the other."""
    zone = str(before.start.tz)
    first, last = (pd.Timestamp(at, tz="UTC").tz_convert(zone) for at in ledger.at[[0, -1]])
    if first < before.start and last >= after.end:
        return Comparison(before, after, (before, after))
    lull = pd.Timedelta(np.diff(ledger.between(before.start, after.end).at).max())
    missing = max(lull * LULL_SLACK, (after.end - after.start) * LEAST_MISSING)

    def same_moment(time: pd.Timestamp, within: Span, other: Span) -> pd.Timestamp:
        offset = time.tz_localize(None) - within.start.tz_localize(None)
        return min(_zoned(other.start.tz_localize(None) + offset, zone), other.end)

    starts, ends = (before.start, after.start), (before.end, after.end)
    if first - before.start > missing:
        starts = first, same_moment(first, before, after)
    if after.end - last > missing:
        ends = same_moment(last + _INSTANT, after, before), last + _INSTANT
    return Comparison(before, after, (Span(starts[0], ends[0]), Span(starts[1], ends[1])))


def _zoned(time: pd.Timestamp, zone: str) -> pd.Timestamp:
    return time.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
