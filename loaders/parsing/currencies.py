"""Currencies by code, name or sign."""

import re
from functools import cache, lru_cache

from moneytrail.loaders.errors import LoadError
from moneytrail.runtime.text import name_key

UNNAMED = ""  # the one currency of a ledger that names none
_PAIRS = (
    "$=USD US$=USD €=EUR £=GBP ₹=INR ₽=RUB ₩=KRW ₪=ILS ₺=TRY ₦=NGN ₴=UAH ₿=BTC ฿=THB ₫=VND ₱=PHP R$=BRL ZŁ=PLN"
    " KČ=CZK A$=AUD AU$=AUD C$=CAD CA$=CAD NZ$=NZD HK$=HKD S$=SGD MX$=MXN JP¥=JPY CN¥=CNY FT=HUF SFR=CHF TL=TRY"
    " РУБ=RUB 人民币=CNY 円=JPY"
)
_SIGNS = dict(pair.split("=") for pair in _PAIRS.split())
SHARED_SIGNS = {"¥", "KR", "FR", "RS", "R"}  # these settle nothing: a column or --currency must
_WITHDRAWN = {"191": "HRK", "975": "BGN"}  # ISO numbers that pycountry has dropped
# The currencies that have not two decimals.
MINOR_DIGITS = dict.fromkeys("BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF".split(), 0)  # noqa: SIM905
MINOR_DIGITS |= dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3) | {"BTC": 8, "ETH": 18}
# Short names, as people and the public data sets use them. The full names come from the Unicode CLDR.
_SHORT_NAMES = {
    "USD": "dollar americandollar unitedstatesdollar",
    "GBP": "pound ukpound sterling poundsterling poundssterling",
    "JPY": "yen",
    "CNY": "yuan renminbi rmb",
    "INR": "rupee",
    "RUB": "ruble rouble",
    "ILS": "shekel",
    "AED": "dirham uaedirham",
    "NGN": "naira",
    "BRL": "brazilreal",
    "PLN": "zloty",
    "ZAR": "rand",
    "BTC": "bitcoin xbt",
    "ETH": "ether ethereum",
}


@lru_cache(maxsize=4096)
def known_currency(text: str) -> str | None:
    """The ISO 4217 code of a currency that is certainly one."""
    if text in ("GBp", "GBX"):
        return "GBX"  # pence
    if sign := _SIGNS.get(text.strip(" .").upper()):
        return sign
    key = name_key(text)
    is_ticker = len(key) == 4 and text.isupper()  # USDS is a token, and no plural
    return _codes().get(key) or (None if is_ticker else _codes().get(key.removesuffix("s")))


def currency_code(text: str) -> str | None:
    """As `known_currency`, for a column of currencies: there an ISO number or a ticker, such as USDT, counts too."""
    if re.fullmatch(r"[0-9]{1,3}", text):
        from pycountry import currencies

        return getattr(currencies.get(numeric=text.zfill(3)), "alpha_3", _WITHDRAWN.get(text))
    is_ticker = re.fullmatch(r"(?i)(?!null$|none$|nan$)[a-z][a-z0-9]{2,5}", text, re.ASCII)
    return known_currency(text) or (text.upper() if is_ticker else None)


def given_currency(text: str | None, option: str) -> str | None:
    code = None if text is None else currency_code(text.strip())
    if text is not None and code is None:
        raise LoadError(f"{option} {text!r} is not a currency. Use its code, such as EUR.")
    return code


@cache
def _codes() -> dict[str, str]:
    from babel import Locale

    names = Locale("en").currencies
    return {
        **{name_key(name): code for code, name in names.items()},
        **{name: code for code, short in _SHORT_NAMES.items() for name in short.split()},
        **{code.lower(): code for code in [*names, *_SHORT_NAMES]},
    }
