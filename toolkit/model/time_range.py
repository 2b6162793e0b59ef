"""Days, deadlines and ranges of time as people type them. This is the one reading of --since and --until."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from moneytrail.errors import InputError
from moneytrail.settings import Settings

Day = str | date  # a day or a time; without a zone, in the workspace's
TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class TimeRange:
    """From `start` up to, and without, `end`. Either may be open."""

    start: datetime | None = None
    end: datetime | None = None

    @classmethod
    def given(cls, settings: Settings, since: Day | None = None, until: Day | None = None) -> Self:
        """A day that ends the range belongs to it, whole. A time is the moment at which the range ends."""
        start, end = settings.moment(since) if since else None, end_of(settings, until) if until else None
        if start and end and start >= end:
            raise InputError(f"The range ends ({until}) before it begins ({since}).")
        return cls(start, end)

    def __contains__(self, at: datetime) -> bool:
        return (self.start is None or self.start <= at) and (self.end is None or at < self.end)

    @property
    def is_bounded(self) -> bool:
        return bool(self.start or self.end)


ALL_TIME = TimeRange()


def today(settings: Settings) -> date:
    return datetime.now(ZoneInfo(settings.timezone)).date()


def day(settings: Settings, given: Day) -> date:
    """A date, `today`, or a number of days from now such as 30d."""
    return _start_of(settings, _absolute(settings, given)).date()


def end_of(settings: Settings, given: Day) -> datetime:
    """The midnight that ends a day, which is given as for `day`; or the very time that is given."""
    given = _absolute(settings, given)
    start = _start_of(settings, given)
    with suppress(ValueError):
        date.fromisoformat(str(given).strip())
        return start + timedelta(days=1)
    return start


def last_day(end: datetime, zone: str) -> str:
    """The end of a range as it was given: a day, or a time."""
    last = (end - TICK).astimezone(ZoneInfo(zone))
    return f"{last:%Y-%m-%d}" if last.time() == datetime.max.time() else f"{last + TICK:%Y-%m-%d %H:%M:%S}"


def _absolute(settings: Settings, given: Day) -> Day:
    text = str(given).strip().lower()
    if text == "today" or re.fullmatch(r"[0-9]{1,5} ?d(ays?)?", text):
        return today(settings) + timedelta(days=int(re.sub(r"\D", "", text) or 0))
    return given


def _start_of(settings: Settings, given: Day) -> datetime:
    if (moment := settings.moment(given)).year >= date.max.year:
        raise InputError(f"{given} is too far ahead. Give a real date.")
    return moment
