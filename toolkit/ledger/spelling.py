"""The ways in which one name may be written."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from math import ceil

MOST_PIECES = 6
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\N{LATIN SMALL LETTER DOTLESS I}": "i", "æ": "ae", "œ": "oe"}
)
_PAIRS = {"ae": "äÄæÆ", "oe": "öÖøØœŒ", "ue": "üÜ", "ss": "ßẞ", "aa": "åÅ"}  # as passports and SWIFT spell these
_SPELT_OUT = {ord(letter): pair for pair, letters in _PAIRS.items() for letter in letters}
_MARKS = "[\u0300-\u036f'\N{RIGHT SINGLE QUOTATION MARK}]*"  # accents stored apart, and the apostrophe of O'Brien


def words(text: str) -> list[str]:
    """A text's words, in small letters and without accents."""
    return "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in _bare(text)).split()


def folded(text: str) -> str:
    """One form for all spellings, in which to look for a phrase. Only lines stay apart."""
    return re.sub(r"(?<=[aou])e|(?<=a)a|[^\w\n]+|_", "", _bare(text))


def spellings(word: str) -> str:
    """A pattern, for Lucene and Java alike, of the ways to write one of `words`. Letters need no escaping."""
    return "".join(spellings_in_parts(word))


def spellings_in_parts(word: str) -> list[str]:
    """The pattern of a long word is too much for Lucene to compile, so it gets a few letters at a time."""
    pieces = []
    for piece in re.findall("|".join([*_PAIRS, "."]), word):
        written = "".join(f"[{_forms().get(letter, letter)}]{_MARKS}" for letter in piece)
        if piece in _PAIRS:
            written = f"({written}|[{_PAIRS[piece]}]{_MARKS})"
        pieces.append(f"{written}[eE]?" if piece in "aou" else written)
    count = ceil(len(pieces) / MOST_PIECES)
    return ["".join(pieces[len(pieces) * part // count : len(pieces) * (part + 1) // count]) for part in range(count)]


def is_spelling(text: str, name: object) -> bool:
    """Whether both are one name: Müller is Muller and Mueller, but Michael is not Michal."""

    def readings(written: str) -> set[tuple[str, ...]]:
        whole = re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", unicodedata.normalize("NFC", written))
        return {tuple(sorted(words(one))) for one in (written, whole, whole.translate(_SPELT_OUT))} - {()}

    return bool(name) and not readings(text).isdisjoint(readings(str(name)))


def _bare(text: str) -> str:
    parted = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", parted))


@cache
def _forms() -> dict[str, str]:
    """By plain letter, all of its forms in the Latin, Greek and Cyrillic alphabets."""
    forms: dict[str, str] = defaultdict(str)
    for letter in map(chr, [*range(0x41, 0x590), *range(0x1E00, 0x2000)]):
        if letter.isalpha() and len(plain := "".join(words(letter))) == 1:
            forms[plain] += letter
    return dict(forms)
