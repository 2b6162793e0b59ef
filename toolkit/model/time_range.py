"""Days and deadlines as people type them. A day that ends a range belongs to it."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from moneytrail.errors import InputError
from moneytrail.settings import Settings

Day = str | date
Span = tuple[datetime | None, datetime | None]  # the end is exclusive
TICK = timedelta(microseconds=1)


def today(settings: Settings) -> date:
    return datetime.now(ZoneInfo(settings.timezone)).date()


def day(settings: Settings, given: Day) -> date:
    """A date, `today`, or a number of days from now such as 30d."""
    return (end_of(settings, given) - TICK).date()


def end_of(settings: Settings, given: Day) -> datetime:
    """The first moment after the day, or the time, that was given."""
    text = str(given).strip().lower()
    if text == "today" or re.fullmatch(r"[0-9]{1,5} ?d(ays?)?", text):
        given = today(settings) + timedelta(days=int(re.sub(r"\D", "", text) or 0))
    length = TICK
    with suppress(ValueError):
        date.fromisoformat(str(given).strip())
        length = timedelta(days=1)
    if (moment := settings.moment(given)).year >= date.max.year:
        raise InputError(f"{given} is too far ahead. Give a real date.")
    return moment + length


def span(settings: Settings, since: Day | None, until: Day | None) -> Span:
    start, end = settings.moment(since) if since else None, end_of(settings, until) if until else None
    if start and end and start >= end:
        raise InputError(f"The range ends ({until}) before it begins ({since}).")
    return start, end


def last_day(end: datetime, zone: str) -> str:
    """An exclusive end as the day, or the time, that a person would call the last."""
    last = (end - TICK).astimezone(ZoneInfo(zone))
    return f"{last:%Y-%m-%d}" if last.time() == datetime.max.time() else f"{last:%Y-%m-%d %H:%M:%S}"
