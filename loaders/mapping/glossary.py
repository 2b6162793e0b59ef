"""A column's name, word by word: "Cuenta origen", "TRN_DT" and "对方账号" are usual names in other words."""

import re
from functools import cache, lru_cache
from itertools import permutations

from moneytrail.loaders.mapping.vocabulary import WORDS, is_known
from moneytrail.loaders.mapping.words import words_in
from moneytrail.runtime.text import name_key


@lru_cache(maxsize=4096)
def usual_key(column: str) -> str:
    """The usual name that a column's words amount to, or else its own key. A remark in brackets need not count."""
    if is_known(key := name_key(column)):
        return key
    for name in () if "aside" in words_of(column) else (column, re.sub(r"(?<=\w) *\(.*\)", "", column)):
        words = set(_translated(name) or ())
        if {"sender", "receiver"} <= words:  # as in "Payer/Payee"
            words = words - {"sender", "receiver"} | {"counterparty", "account" if "account" in words else "name"}
        if "created" in words:
            words = words - {"date"} | {"at"}
        joined = map("".join, permutations(sorted(words))) if len(words) <= 3 else ()
        if found := next(filter(is_known, joined), None):
            return found
    return key


@lru_cache(maxsize=4096)
def words_of(column: str) -> frozenset[str]:
    """A name's words: each in the glossary's terms if it has one, and also those at the ends of a compound."""
    if (whole := _translated(column)) is not None:
        return frozenset(whole)
    found = set[str]()
    for word in words_in(re.sub(r"\d+", " ", column[:200])):
        least = 5 if word < "\u1100" else 2  # letters; East Asian words are shorter
        ends = (part for size in range(least, len(word)) for part in (word[:size], word[-size:]))
        own = _translated(word)
        found.update([word, *filter(None, map(_glossary().get, ends))] if own is None else own)
    return frozenset(found)


def _translated(name: str) -> tuple[str, ...] | None:
    """The fewest words that spell the whole name, since many languages write them as one."""
    glossary, key = _glossary(), name_key(name)
    found: dict[int, tuple[str, ...]] = {0: ()}  # by the length that they spell
    for end in range(1, min(len(key), 60) + 1):
        ways = [(*words, glossary[key[start:end]]) for start, words in found.items() if key[start:end] in glossary]
        found |= {end: min(ways, key=len)} if ways else {}
    words = found.get(len(key))
    # Enough scraps such as "ac", "la" and "s" spell anything.
    if words is None or (key.isascii() and len(words) > max(len(words_in(name)), len(key) / 2)):
        return None
    return tuple(filter(None, words))


@cache
def _glossary() -> dict[str, str]:
    return {name_key(word): usual for usual, words in WORDS["glossary"].items() for word in words.split()}
