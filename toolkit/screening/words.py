"""How alike two words of a name are, allowing for transliteration, short forms and slips of the keyboard."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel

LEAST = 0.76  # words that are less alike are different words
SAME_SOUND, SAME_NAME, SAME_CONSONANTS, SHORT_FORM, BEGINNING, INITIAL = 0.98, 0.96, 0.93, 0.9, 0.86, 0.84
LOOSE = "~"  # before a word from a script that leaves out vowels, or whose letters map only roughly onto ours


def _rules(text: str) -> dict[str, str]:
    pairs = (rule.split(">") for rule in text.split())
    return {spelling: sound for spellings, sound in pairs for spelling in spellings.split(",")}


# S stands for sh and ch, and J for zh and English j. Some letters sound otherwise in English than on the Continent.
_EVERYWHERE = _rules("shch,schtsch,tsch,tch,sch,sh,sz,cz>S dzh,dsch,dj,zh>J kh>h gh>g ph>f th>t dh>d ck,q,c>k w>v")
_EVERYWHERE |= _rules("ce>se ci,cy>si ou,oo,ue>u ee,y>i ae>a oe>o")
_ENGLISH = _EVERYWHERE | _rules("ch>S j>J x>ks chr>kr")
_CONTINENTAL = _EVERYWHERE | _rules("q>g kh>k ch>h j>i x,hs>S z,tz,ts>s eu>u eo>o oua>va gue>ge gui>gi")
_READINGS = [
    (re.compile(f"({'|'.join(sorted(rules, key=len, reverse=True))})"), rules) for rules in (_ENGLISH, _CONTINENTAL)
]
_TIDY = re.compile(r"(.)(?=\1)|(?<=[aeiou])h$|i(?=e)")
_DOUBLE = re.compile(r"(.)(?=\1)")
# What other scripts write for sounds that they lack.
_STAND_INS = (
    ("j", "g"),
    ("r", "l"),
    ("ru$", "l"),
    ("l(?=[aeiou])", "r"),
    ("chi", "ti"),
    ("ji", "di"),
    ("m(?=[^aeioubp])", "n"),
    ("ngg", "ng"),
)
_PET_NAME = re.compile(r"(\w{2,3}?(\w))\2?(?:y|ie)")
_VOWELS = frozenset("aeiouy")
_BROAD = str.maketrans("oebdgzvJ", "uiptksfS")
_CONSONANTS = str.maketrans("", "", "aeiou")
_BONES = str.maketrans("bdgzSJ", "ptksss", "aeiouvfh")


class Sound(NamedTuple):
    narrow: str
    broad: str  # with o as u, e as i, and voiced consonants as voiceless
    consonants: str  # of `broad`


@lru_cache(maxsize=2**19)
def sounds(word: str) -> tuple[Sound, ...]:
    """A word as English and as Continental spelling would say it."""
    letters, found = word.lstrip(LOOSE), set[str]()
    if letters.endswith("ff"):
        letters = letters[:-2] + "v"
    for spellings, rules in _READINGS:
        parts = spellings.split(letters)
        parts[1::2] = map(rules.__getitem__, parts[1::2])
        found.add("".join(parts))
    narrow = sorted({_TIDY.sub("", one) for one in found})
    return tuple([Sound(one, broad := one.translate(_BROAD), broad.translate(_CONSONANTS)) for one in narrow])


def said(word: str) -> str:
    return sounds(word)[0].broad


def bones(word: str) -> set[str]:
    """The consonants that every script keeps, with voiced and voiceless as one."""
    spellings = {word}
    for written, meant in _STAND_INS if LOOSE in word else ():
        spellings |= {re.sub(written, meant, spelling) for spelling in spellings}
    narrow = {sound.narrow for spelling in spellings for sound in sounds(spelling)}
    found = {_DOUBLE.sub("", one.translate(_BONES)) for one in narrow}
    # Arabic writes its article as part of the word.
    return found | {one[1:] for one in found if word.startswith(LOOSE + "l")}


def is_abbreviation(word: str) -> bool:
    return len(word) < 5 and word.isalpha() and _VOWELS.isdisjoint(word)


def given_names(word: str) -> dict[int, bool]:
    """The lines of given_names.txt that have this word, and whether as a short form."""
    return _given_names().get(word, {})


@lru_cache(maxsize=2**20)
def alike(one: str, other: str) -> float:
    """From LEAST to 1, or else 0."""
    short, long = one.lstrip(LOOSE), other.lstrip(LOOSE)
    if short == long:
        return 1.0
    if len(short) > len(long):
        short, long = long, short
    if short.isdigit() or long.isdigit():
        return 0.0
    if len(short) == 1 and LOOSE not in one + other:
        return INITIAL if long.startswith(short) else 0.0
    best = _by_sound(one, other)
    if short[:1] == long[:1]:
        best = max(best, _as_short_form(short, long))
    if len(short) > 4 and len(long) - len(short) > 2 and long.endswith(short):
        best = max(best, LEAST)
    for line, is_short in given_names(one).items():
        if line in given_names(other):
            best = max(best, (SAME_NAME, SHORT_FORM, 0.0)[is_short + given_names(other)[line]])
    if (LOOSE in one) != (LOOSE in other):
        shared = bones(one) & bones(other)
        best = max(
            [best, *(SAME_CONSONANTS if len(kept) > 1 else SHORT_FORM for kept in shared if kept or len(long) < 5)]
        )
    return best if best >= LEAST else 0.0


def _as_short_form(short: str, long: str) -> float:
    if len(short) > 3 and len(long) - len(short) > 2 and long.startswith(short):
        return BEGINNING
    if is_abbreviation(short) and len(short) > 2 and re.fullmatch(".*".join(short), long):  # Mgmt
        return BEGINNING
    if long.startswith(short) and (is_abbreviation(short) or (len(short) == 3 and len(long) > 5)):  # Chr., Tom
        return LEAST
    pet = short.endswith(("y", "ie")) and _PET_NAME.fullmatch(short)  # Robbie, Stevie
    return LEAST if pet and long.startswith(pet[1]) else 0.0


def _by_sound(one: str, other: str) -> float:
    """1 - edits / length. A consonant is a whole edit, a vowel half of one, and o for u or t for d a third."""
    best = 0.0
    for narrow, broad, consonants in sounds(one):
        for its_narrow, its_broad, its_consonants in sounds(other):
            length = max(len(narrow), len(its_narrow), 1)
            edits = 0.35 * OSA.distance(narrow, its_narrow)
            edits += 0.4 * (broad[:1] != its_broad[:1])  # people seldom get the first sound wrong
            if SAME_SOUND - edits / length >= LEAST:
                edits += 0.15 * OSA.distance(broad, its_broad) + 0.5 * OSA.distance(consonants, its_consonants)
                best = max(best, SAME_SOUND - edits / length)
    length, is_slip = max(len(one), len(other)), OSA.distance(one, other) == 1
    if is_slip and length > 4:
        best = max(best, LEAST, SAME_SOUND - (1 + 0.4 * (one[0] != other[0])) / length)
    elif one[0] == other[0] and length > 3:
        is_garbled = length > 5 and (sorted(one) == sorted(other) or Indel.normalized_similarity(one, other) >= 0.8)
        best = max(best, LEAST * (is_slip or is_garbled))
    # Ivanov and Ivanova, or Daniel and Daniela, are two people more often than one.
    return best - 0.1 * (one + "a" == other or other + "a" == one)


@cache
def _given_names() -> dict[str, dict[int, bool]]:
    found: dict[str, dict[int, bool]] = defaultdict(dict)
    lines = files(__package__).joinpath("given_names.txt").read_text("utf-8").splitlines()
    for number, line in enumerate(lines[1:]):
        for is_short, forms in enumerate(line.split(":")):
            for form in forms.split():
                found[form][number] = bool(is_short)
    return dict(found)
