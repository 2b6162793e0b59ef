"""Countries, however they are spelt."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import pandas as pd

from moneytrail.customers.vocabulary import word_key
from moneytrail.runtime.arrays import Ints

_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "nb", "pl")


def read_countries(texts: Iterable[str]) -> dict[str, str]:
    """ISO 3166 codes of two letters. A name that is not known stays as it is."""
    return {
        text: text if re.fullmatch("(?!UK)[A-Z]{2}", text) else _codes().get(word_key(text), text) for text in texts
    }


def places_among(countries: "pd.Series[str] | Sequence[str]", wanted: Sequence[str]) -> Ints:
    """For each of `countries`, the first place in `wanted` that means the same country, or -1."""
    if not wanted:
        return np.full(len(countries), -1)
    which, distinct = pd.factorize(pd.Series(countries, dtype="str"))
    codes = read_countries(name.strip() for name in (*distinct, *wanted))
    places = {codes[name.strip()].casefold(): place for place, name in reversed(list(enumerate(wanted)))}
    return np.array([*(places.get(codes[name.strip()].casefold(), -1) for name in distinct), -1])[which]


@cache
def _codes() -> dict[str, str]:
    import pycountry
    from babel import Locale

    codes = {"uk": "GB"}
    for country in pycountry.countries:
        codes |= dict.fromkeys(map(word_key, (country.alpha_2, country.alpha_3, country.name)), country.alpha_2)
    for language in _LANGUAGES:
        codes = {word_key(name): code for code, name in Locale(language).territories.items() if len(code) == 2} | codes
    return codes
