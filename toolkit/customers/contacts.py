"""Addresses, phones and the like, reduced to keys that are equal however people vary them. A filler's key is ""."""

import re

import pandas as pd

from moneytrail.customers.names import Texts, plain, without_umlauts

_STREET_WORDS = {
    "str": "strasse|straat|street|st|strada|saint|sankt",
    "rd": "road",
    "av": "avenue|avenida|avda|ave",
    "bd": "boulevard|blvd|bvd",
    "ln": "lane|laan",
    "dr": "drive",
    "pl": "place|platz|plaza|plein|piazza|pza",
    "sq": "square",
    "ct": "court",
    "c": "calle",
    "ul": "ulica",
    "r": "rue|rua",
    "": "no|nr|number|de|la|du|the",
}
_STREET_ENDINGS = {"str": "strasse|straat", "pl": "platz|plein", "ln": "laan", "g": "gasse|gatan|gata", "v": "vagen"}
_FLAT = (
    r"\b(?:flat|apartment|apt|appt|app|unit|suite|ste|room|whg|wohnung|top|zimmer|piso|lok|bus) (\d+ ?[a-z]?|[a-z])\b"
)
_BRITISH_POSTCODE = r"\b([a-z]{1,2}\d[a-z\d]?) (\d[a-z]{2})\b"
_NO_ADDRESS = r"\b(?:no fixed|unknown|unbekannt|ohne festen|sans domicile|test|dummy)\b"
# ITU-T E.164: calling codes have three digits, except for these.
_CALLING_CODE = r"^([17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})"
_TRUNKS = {"1": "1", "7": "8", "36": "06", "370": "[08]", "375": "80"}  # dialled before a number at home; elsewhere 0
_NO_MAILBOX = r"(?:no|none|na|noemail|nomail|noreply|no-reply|unknown|test|dummy|keine|x+)@.*"
_RUN = "0123456789012345678"


def split(values: Texts, marks: str) -> Texts:
    """Each of the values in a cell as a row of its own, under the cell's index."""
    values = values.dropna()
    several = values.str.contains(f"[{marks}]")
    parts = values[several].str.split(f"[{marks}]", regex=True).explode().astype("str").str.strip()
    return pd.concat([values[~several], parts])


def address_keys(addresses: Texts) -> Texts:
    """As letters|numbers|flat, so that neither spaces nor the place of the house number or postcode matter."""
    words = address_words(addresses)
    has_flat = words.str.contains(_FLAT.replace(r"(\d", r"(?:\d"))
    flat = words.str.replace(f"^.*?{_FLAT}.*$", r"\1", regex=True).str.replace(" ", "").where(has_flat, "")
    words = words.str.replace(_FLAT, " ", regex=True)
    letters = words.str.replace(r"[^a-z]", "", regex=True)
    numbers = words.str.replace(r"\D+", " ", regex=True).str.strip()
    # A town alone, with or without its postcode, is no address.
    is_address = (letters.str.len() >= 4) & numbers.str.contains(r"\b[1-9]\d{0,2}\b|\d \d")
    return (letters + "|" + numbers + "|" + flat).where(is_address & ~words.str.contains(_NO_ADDRESS), "")


def address_words(addresses: Texts) -> Texts:
    """Plain words, with street, road and the like cut short."""
    words = plain(addresses).str.replace(_BRITISH_POSTCODE, r"\1\2", regex=True)
    words = words.str.replace(r"(\d)([a-z])", r"\1 \2", regex=True).str.replace(r"([a-z])(\d)", r"\1 \2", regex=True)
    for short, long in _STREET_WORDS.items():
        words = words.str.replace(rf"\b(?:{long})\b", short, regex=True)
    for short, long in _STREET_ENDINGS.items():
        words = words.str.replace(rf"(?:{long})\b", short, regex=True)
    return without_umlauts(words)


def phone_keys(phones: Texts) -> Texts:
    """The number as it is dialled at home, without the first 0. Home is where most of the numbers are."""
    text = phones.str.replace(r"(?i)\(0\)|(ext|x)\.? ?\d+$|\.0$", "", regex=True).str.replace(r"[^\d+]", "", regex=True)
    is_whole = text.str.contains(r"^(?:\+|00)")
    digits = text.str.replace(r"^00|\+", "", regex=True)
    codes = digits[is_whole].str.replace(_CALLING_CODE + ".*", r"\1", regex=True).mode()
    home = str(codes.iloc[0]) if len(codes) else ""
    at_home = digits.str.startswith(home) & is_whole
    # A spreadsheet drops the plus.
    at_home |= digits.str.startswith(home) & digits.str.len().isin(digits[at_home].str.len().mode())
    national = digits.str.slice(len(home)).where(
        at_home, digits.str.replace(f"^{_TRUNKS.get(home, 0)}", "", regex=True)
    )
    keys = national.str.lstrip("0").where(at_home | ~is_whole, "+" + digits)
    # Excel's 4.91555E+12 has lost its last digits.
    return keys.mask((keys.str.len() < 7) | _is_filler(keys.str.slice(-7)) | phones.str.contains(r"\d[eE]\+\d"), "")


def email_keys(addresses: Texts) -> Texts:
    """Without a +tag, and at Gmail without dots: all of those reach one mailbox."""
    keys = addresses.str.lower().str.replace(r"^.*<|>.*$|^mailto:|\s", "", regex=True)
    keys = keys.str.replace(r"\+[^@]*@", "@", regex=True).str.replace("@googlemail.com", "@gmail.com")
    keys = keys.mask(keys.str.endswith("@gmail.com"), keys.str.replace(".", "").str.replace("@gmailcom", "@gmail.com"))
    return keys.where(keys.str.fullmatch(r"[^@]+@[^@]+\.[^@]+") & ~keys.str.fullmatch(_NO_MAILBOX), "")


def code_keys(codes: Texts) -> Texts:
    """For devices and identity numbers. A word without a digit, as "iPhone" or "pending", identifies nothing."""
    keys = plain(codes).str.replace(" ", "")
    is_model = keys.str.contains(r"^(?:iphone|ipad|samsung|galaxy|pixel|android|windows|ios)[a-z]*\d{0,2}[a-z]*$")
    return keys.where(keys.str.contains(r"\d") & (keys.str.len() >= 3) & ~is_model & ~_is_filler(keys), "")


def _is_filler(keys: Texts) -> "pd.Series[bool]":
    """One digit over and over, or counting up or down."""
    runs = [run[start : start + length] for run in (_RUN, _RUN[::-1]) for start in range(10) for length in range(6, 11)]
    return keys.str.fullmatch("|".join(f"{digit}+" for digit in range(10))) | keys.isin(runs)


def numbers_agree(one: str, other: str) -> bool:
    """Whether two address keys' numbers differ at most in a postcode that one of them lacks."""
    short, long = sorted((key.split("|")[1] for key in (one, other)), key=len)
    return long.startswith(short) and bool(re.fullmatch(r"( \d{4,}| \d\d \d{3}| \d{3} \d\d)?", long[len(short) :]))
