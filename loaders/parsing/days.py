"""Calendar dates, however they are spelt. A file's spellings are weighed together: one 25/03 settles every 03/04."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache

from moneytrail.loaders.errors import LoadError, quoted
from moneytrail.runtime.text import name_key

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "nb")
_FILLERS = {"of", "de", "st", "nd", "rd", "th", "er", "uhr", "年", "月", "日"}


def read_days(
    spellings: list[str], order: str | None, example: Callable[[str], str] = quoted
) -> tuple[dict[str, date], str]:
    """The date that each spelling means, and how they were read. Those that are no date are left out."""
    readings = {text: options for text in spellings if (options := _readings(text))}
    open_ones = {text: options for text, options in readings.items() if "fixed" not in options}
    if open_ones and not order:
        sure = {next(iter(options)): text for text, options in reversed(open_ones.items()) if len(options) == 1}
        fitting = [name for name in ORDERS if all(name in options for options in open_ones.values())]
        if not fitting:
            both = " and ".join(f"{example(text)} has the {ORDERS[name]}" for name, text in sure.items())
            raise LoadError(
                f"The dates are in more than one order: {both}. Say which holds with --date-format dmy or mdy."
            )
        doubtful = next((text for text, o in open_ones.items() if len({o[name] for name in fitting}) > 1), None)
        # No country that writes dots puts the month first.
        if doubtful and not ("dmy" in fitting and all("." in text for text in open_ones)):
            meanings = " or ".join(f"{open_ones[doubtful][name]:%d %B %Y}".lstrip("0") for name in fitting)
            raise LoadError(
                f"{example(doubtful)} is ambiguous: it could be {meanings}. Give --date-format {' or '.join(fitting)}."
            )
        order = fitting[0]
    days = {text: day for text, options in readings.items() if (day := options.get("fixed") or options.get(str(order)))}
    return days, ORDERS[order] if order and open_ones else "dates"


def _readings(text: str) -> dict[str, date]:
    """What a spelling can mean, by order; under "fixed" where no order is needed."""
    words = [key for word in re.findall(r"[^\W\d_]+", text) if (key := name_key(word)) not in _FILLERS]
    numbers = re.findall(r"\d+", text)
    months = [_months()[word] for word in words if word in _months()]
    if any(word not in _months() and word not in _weekdays() for word in words):
        return {}
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if months and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        options = {"fixed": (year, str(months[-1]), day)}
    elif len(numbers) != 3:
        return {}
    elif len(numbers[0]) == 4:
        options = {"fixed": (numbers[0], numbers[1], numbers[2])}
    else:
        first, second, third = numbers
        options = {"dmy": (third, second, first), "mdy": (third, first, second)}
        if len(third) == 2 and "-" in text:
            options["ymd"] = (first, second, third)
    return {order: found for order, parts in options.items() if (found := _date(*parts))}


def _date(year: str, month: str, day: str) -> date | None:
    century = {2: 2000 if year < "70" else 1900, 4: 0}.get(len(year))
    try:
        return None if century is None else date(century + int(year), int(month), int(day))
    except (ValueError, OverflowError):
        return None


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    names = [get_month_names(width, locale=language) for language in _LANGUAGES for width in ("abbreviated", "wide")]
    return {name_key(name): number for months in names for number, name in months.items()} | {"mrz": 3}


@cache
def _weekdays() -> set[str]:
    from babel.dates import get_day_names

    names = [get_day_names(width, locale=language) for language in _LANGUAGES for width in ("abbreviated", "wide")]
    return {name_key(name) for days in names for name in days.values()}
