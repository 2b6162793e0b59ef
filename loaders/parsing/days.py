"""Calendar dates, however they are spelt. A file's spellings are weighed together: one 25/03 settles every 03/04."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import date
from functools import cache

from moneytrail.loaders.errors import Choice, UnclearError, quoted
from moneytrail.runtime.text import name_key

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_MANY_TO_ONE, _FAR, _YEAR = 5, 30, 360
_LANGUAGES = "en de fr es it nl pt sv da nb pl cs ro hu tr id ru uk".split()  # noqa: SIM905
_FILLERS = {"of", "de", "st", "nd", "rd", "th", "er", "uhr", "年", "月", "日"}


def read_days(
    spellings: list[str], order: str | None, example: Callable[[str], str] = quoted, are_recent: bool = True
) -> tuple[dict[str, date], str | None]:
    """The date that each spelling means, and the order if that mattered. Those that are no date are left out."""
    # A payment's year 67 is Thailand's 2567. A birthday's is 1967.
    is_thai = are_recent and all(re.fullmatch(r"\d\d?[-/.]\d\d[-/.][67]\d|\D*", text) for text in spellings)
    whole = {text: f"{text[:-2]}25{text[-2:]}" if is_thai else text for text in spellings}
    readings = {text: options for text in spellings if (options := _readings(_in_common_era(whole[text])))}
    open_ones = {text: options for text, options in readings.items() if "fixed" not in options}
    order = (order or _order(open_ones, example)) if open_ones else None
    days = {text: day for text, options in readings.items() if (day := options.get("fixed") or options.get(str(order)))}
    return days, order


def order_shown(own: str, others: str, are_sorted: bool) -> str | None:
    """Where none of the dates in `own` shows its order: that of the file's `others`, or the one that sorts them."""
    mine, theirs = (
        [_readings(one) for one in re.findall(r"\b\d\d?[-/]\d\d?[-/]\d{4}", text)] for text in (own, others)
    )
    if not mine or any(len(one) < 2 for one in mine):
        return None
    shown = {name for one in theirs if len(one) == 1 for name in one}
    for name in ("dmy", "mdy") if are_sorted and not shown and len({one["dmy"] for one in mine}) > 3 else ():
        days = [one[name] for one in mine]
        shown |= {name} if sorted(days) in (days, days[::-1]) else set()
    return shown.pop() if len(shown) == 1 else None


def _in_common_era(text: str) -> str:
    """Taiwan's 113 and Thailand's 2567 are 2024."""
    text = re.sub(r"^1[01]\d(?=[-/.年])", lambda year: str(int(year[0]) + 1911), text)
    return re.sub(r"\b25[4-9]\d\b", lambda year: str(int(year[0]) - 543), text)


def _order(readings: dict[str, dict[str, date]], example: Callable[[str], str]) -> str:
    def unclear(evidence: str, orders: Iterable[str]) -> UnclearError:
        return UnclearError(evidence, *(Choice(f"dates have the {ORDERS[name]}", date_format=name) for name in orders))

    readings = _place_the_year(readings)
    sure = {next(iter(options)): text for text, options in reversed(readings.items()) if len(options) == 1}
    fitting = [name for name in ORDERS if all(name in options for options in readings.values())]
    if not fitting:
        both = " and ".join(f"{example(text)} has the {ORDERS[name]}" for name, text in sure.items())
        raise unclear(f"The dates are in more than one order: {both}.", ["dmy", "mdy"])
    # No country that writes dots puts the month first.
    if "dmy" in fitting and "ymd" not in fitting and all("." in text for text in readings):
        return "dmy"
    if doubtful := next((text for text, own in readings.items() if len({own[name] for name in fitting}) > 1), None):
        meanings = " or ".join(f"{readings[doubtful][name]:%d %B %Y}".lstrip("0") for name in fitting)
        raise unclear(f"{example(doubtful)} is ambiguous: it could be {meanings}.", fitting)
    # One mistyped date must not scatter a fortnight's rows over the year.
    order, other = fitting[0], "mdy" if fitting[0] == "dmy" else "dmy"
    odd = [text for text, own in readings.items() if other not in own]
    rest = [own for own in readings.values() if other in own]
    if 0 < _MANY_TO_ONE * len(odd) <= len(rest):
        spans = [_span(rest, name) for name in (order, other)]
        if spans[0] > 2 * spans[1]:
            raise unclear(
                f"{example(odd[0])} has the {ORDERS[order]}. Read like it, the {len(rest):,} dates that could be "
                f"either lie within {spans[0]:,} days, and with the {ORDERS[other]} within {spans[1]:,}.",
                [order, other],
            )
    return order


def _span(readings: Collection[dict[str, date]], order: str) -> int:
    return (max(own[order] for own in readings) - min(own[order] for own in readings)).days + 1


def _place_the_year(readings: dict[str, dict[str, date]]) -> dict[str, dict[str, date]]:
    """24.03.14 has its year first or last. Read wrongly, a few days' dates lie years apart."""
    every = readings.values()
    spans = {name: _span(every, name) for name in ORDERS if all(name in own for own in every)}
    first, last = spans.pop("ymd", None), min(spans.values(), default=None)
    kept = {"dmy", "mdy"}
    if first and not last:
        kept = {"ymd"}
    elif first and last and last > max(_YEAR, _MANY_TO_ONE * first):
        # A standing order can look a little like that, and so can the years of Japan's era.
        is_sure = last > _FAR * first and len(every) > 2 and min(own["ymd"] for own in every).year > 2015
        kept = {"ymd"} if is_sure else set(ORDERS)
    elif first and last and "-" in "".join(readings) and not (first > max(_YEAR, _FAR * last) and len(every) > 1):
        kept = set(ORDERS)  # with dashes, the year first is usual too
    return {text: {name: own[name] for name in own if name in kept} or own for text, own in readings.items()}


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
        if len(first) == len(third) == 2:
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
