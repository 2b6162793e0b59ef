"""Dates and amounts as people type them into a customer file.

Each reader takes a column's distinct texts, and gives those that it can read. What it leaves out is unreadable or
ambiguous.
"""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from math import nan

from moneytrail.loaders.parsing.days import read_days

_TIME = re.compile(r"[T ]+\d\d?:\d\d.*")
_EXCEL_DAY = re.compile(r"\d{5}(\.0+)?")
_EXCEL_EPOCH = date(1899, 12, 30)
_NO_DATE = re.compile(r"(?=.*(1900|9999|1899|0001|0000))\D*((1900|9999|1899|0001|0000|0?[01]|00|12|3[01])\D*){3}")

_NUMBER = re.compile(
    r"(\d+(?:[.,'\u2019]\d+|[ \u202f]\d{3}(?!\d))*)(?:[.,]-(?!\s*\d))?\s*(k|tsd|mio|mln|m|million)?(?![^\W\d])"
)
_TIMES = {"k": 1e3, "tsd": 1e3, "m": 1e6, "mio": 1e6, "mln": 1e6, "million": 1e6}
_YEARLY = re.compile(r"\bp\.? ?a\b\.?|year(ly)?|annu[a-z]+|\byr\b|j[aä]hr(lich)?|jaar|\ban\b|año|anual|anno")
_NO_CEILING = re.compile(r"[>≥]|\+\s*$|\b(over|above|more|über|ueber|mehr|ab|meer|boven|plus|más|oltre)\b")
_HARMLESS = set(
    """to up under below less than max about approx ca circa around between and per month monthly pm p m mo bis zu
    unter etwa pro im monat monatlich mtl tot maand a à de par mois moins jusqu entre et y hasta menos al mes da fino
    mese euro euros kr zł""".split()  # noqa: SIM905
)
_SIGNS = {"€": "EUR", "£": "GBP"}


def read_dates(texts: Sequence[str]) -> dict[str, date | None]:
    """Dates in the past. One 25/03 settles every 03/04. A system's stand-in for no date, as 1900-01-01, is None."""
    bare = {text: _TIME.sub("", text) for text in texts}
    spellings = list(set(bare.values()))
    day_first, month_first = (read_days(spellings, order, are_recent=False)[0] for order in ("dmy", "mdy"))
    some_day_first, some_month_first = day_first.keys() - month_first, month_first.keys() - day_first
    dates: dict[str, date | None] = {}
    for text, spelling in bare.items():
        one, other = day_first.get(spelling), month_first.get(spelling)
        if one and other and one != other:
            if bool(some_day_first) != bool(some_month_first):
                one = one if some_day_first else other
            elif "." not in spelling:  # no country that writes dots puts the month first
                continue
        found = one or other
        if _NO_DATE.fullmatch(spelling):
            dates[text] = None
        elif _EXCEL_DAY.fullmatch(spelling):
            dates[text] = _EXCEL_EPOCH + timedelta(days=float(spelling))
        elif found and found > date.today() and not re.search(r"\d{4}", spelling):
            dates[text] = found.replace(year=found.year - 100)
        elif found and 1800 < found.year < 2200:
            dates[text] = found
    return dates


def read_monthly_amounts(texts: Sequence[str], currency: str = "", months: int = 1) -> dict[str, float]:
    """The most that each text declares for a month: a range's top. "Over 10,000" and 0 declare nothing, and are NaN.

    An amount in another currency than `currency` is left out.
    """
    lowered = {text: re.sub(r"(?<=\d)(?=[a-z]{3}\b)", " ", text.lower()) for text in texts}
    figures = {text: _NUMBER.findall(low) for text, low in lowered.items()}
    written = {digits for found in figures.values() for digits, times in found if not times}
    decimal_marks = {found[1] for digits in written if (found := re.search(r"([.,])\d\d?$", digits))}
    # Dinars have three decimals, which 1500.000 gives away.
    three_decimals = {found[1] for digits in written if (found := re.fullmatch(r"\d{4,}([.,])\d{3}", digits))}
    amounts = {}
    for text, low in lowered.items():
        rest = _NUMBER.sub(" ", low)
        words = set(re.findall(r"[^\W\d]+", _NO_CEILING.sub(" ", _YEARLY.sub(" ", rest)))) - _HARMLESS
        named = {word.upper() for word in words} | {code for sign, code in _SIGNS.items() if sign in low}
        is_ours = named <= {currency} if currency else len(named) < 2 and all(len(code) == 3 for code in named)
        if not is_ours or not 1 <= len(figures[text]) <= 2 or low.startswith("-") or re.search(r"\d", rest):
            continue
        digits, times = figures[text][-1]
        number = _number(digits, decimal_marks, three_decimals)
        if number is not None:
            is_open = len(figures[text]) == 1 and _NO_CEILING.search(rest)
            monthly = number * _TIMES.get(times, 1) / (12 if _YEARLY.search(rest) else months)
            amounts[text] = nan if is_open or not monthly else monthly
    return amounts


def _number(digits: str, decimal_marks: set[str], three_decimals: set[str]) -> float | None:
    digits = re.sub(r"[^\d.,]", "", digits)
    if alone := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}", digits):
        if alone[1] in three_decimals:
            return float(digits.replace(",", "."))
        if alone[1] in decimal_marks:
            return None
    for group, mark in (",.", ".,"):
        if re.fullmatch(rf"[1-9]\d{{0,2}}([{group}]\d{{2,3}})*[{group}]\d{{3}}([{mark}]\d+)?", digits):
            return float(digits.replace(group, "").replace(mark, "."))
    return float(digits.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", digits) else None
