"""How well two names, and two dates of birth, agree."""

from collections.abc import Callable, Iterable, Sequence
from math import prod, sqrt
from typing import Literal

from rapidfuzz.distance import OSA

from moneytrail.customers.names import LEGAL_FORMS
from moneytrail.screening.parsing import GENERIC, PARTICLES, TITLES, Name
from moneytrail.screening.words import LEAST, LOOSE, SHORT_FORM, alike

Weight = Callable[[str], float]  # 1 for a rare word, down to a half for the commonest
Words = Sequence[str]
Pairs = list[tuple[str, str, float]]
Birth = Literal["same", "same year", "close", "different", "unknown"]
LONGEST_RUN = 4  # words that another writer closes up into one
_CLOSED_UP = 0.85  # how alike such words must then be
# The share of the score that is kept. A hit needs 0.7, and an alert 0.8.
_MIDDLE_MISSING, _OUTER_MISSING, _MANY_MISSING = 0.96, 0.89, 0.82  # of a person's names
_SURNAME_ALONE, _MAIN_WORD_ALONE, _OTHER_FIRM, _OTHER_PERSON = 0.77, 0.75, 0.72, 0.6
# What a word of a firm's name weighs, against 1 for a rare one.
_FILLER, _GENERIC = 0.05, 0.4
_BIRTH_CLOSES, _BIRTH_KEEPS = {"same": 0.6, "same year": 0.25}, {"close": 0.95, "different": 0.75}


def compare(seen: Name, listed: Name, kind: str | None, weight: Weight) -> float:
    """From 0 to 1: the product of the paired words' likeness, less a share for each word that has no partner."""
    if kind is None:
        is_firm = seen.forms or listed.forms or not GENERIC.isdisjoint((*seen.words, *listed.words))
        kind = "firm" if is_firm else "person"
    if joined(seen.words) in run_together(listed.words)[: 1 + (len(seen.words) == 1)]:
        left = right = list(listed.words)
    elif len(turned := backwards(listed.words)) > 8 and turned == joined(seen.words).lstrip(LOOSE):
        return SHORT_FORM
    else:
        left = _closed_up(seen.words, listed.words)
        right = _closed_up(listed.words, left)
    left, right, shortened = _without_acronyms(left, right)
    pairs, only_seen, only_listed = _paired(left, right)
    # What is left may be the other name's legal form, misspelt.
    only_seen = [word for word in only_seen if not _is_form(word, listed)]
    only_listed = [word for word in only_listed if not _is_form(word, seen)]
    whole = [one for one, other, _ in pairs if min(len(one), len(other)) > 1 and one not in PARTICLES]
    if not whole and not shortened:
        return float(left == right)
    # Who misspells one word is likely to misspell another, so all but the worst count half.
    initials = [found for one, other, found in pairs if min(len(one), len(other)) == 1]
    spelt = [found ** weight(one) for one, other, found in pairs if min(len(one), len(other)) > 1]
    worst, *others = sorted([*spelt, min(initials, default=1.0)])
    likeness = worst * sqrt(prod(others)) * (1 if not shortened else SHORT_FORM if whole else LEAST)
    if kind == "firm":
        other_form = seen.forms - {""} and listed.forms - {""} and not seen.forms & listed.forms - {""}
        return float(
            likeness * _firm(pairs, only_seen, only_listed, weight, shortened) * (_OTHER_FIRM if other_form else 1)
        )
    # Two rare words identify a person, and two common ones nearly do.
    evidence = sum(map(weight, whole)) + 0.5 * (len(pairs) - len(whole)) + shortened
    likeness *= min(1, 0.8 + 0.14 * evidence) * (0.9 if seen.forms - listed.forms else 1)
    return float(likeness * _person(left, right, len(pairs) + shortened, only_seen, only_listed))


def _is_form(word: str, name: Name) -> bool:
    return any(len(form) > 2 and OSA.distance(word, form) <= 1 for form in name.legal_forms)


def _person(left: Words, right: Words, paired: int, only_seen: Words, only_listed: Words) -> float:
    """People leave out middle names, but do not swap one name for another."""
    extra = [
        [word for word in words if word not in PARTICLES and word not in TITLES and not word.isdigit()]
        for words in (only_seen, only_listed)
    ]
    if all(extra):
        # A role before the name or an address after it, where the list has a middle name.
        at = [place for place, word in enumerate(left) if word not in only_seen]
        is_framed = paired > 1 and at and at[-1] - at[0] < paired and {right[0], right[-1]}.isdisjoint(extra[1])
        return _MANY_MISSING if is_framed else _OTHER_PERSON
    whole = [word for word in extra[0] or extra[1] if len(word) > 1]
    longer = [word for word in (left if extra[0] else right) if word not in TITLES and word not in PARTICLES]
    if whole and paired - sum(word in PARTICLES for word in set(left) & set(right)) < 2:
        return _SURNAME_ALONE if longer[-1] not in whole else _OTHER_PERSON
    outer = longer[:1] + longer[-1:]
    return max(_MANY_MISSING, prod(_OUTER_MISSING if word in outer else _MIDDLE_MISSING for word in whole))


def _firm(pairs: Pairs, only_seen: Words, only_listed: Words, weight: Weight, shortened: bool) -> float:
    """A further word often makes another firm. One that the list has and a payment lacks may have been cut off."""

    def total(words: Iterable[str]) -> float:
        return sum(
            _FILLER if word in PARTICLES or word in LEGAL_FORMS else _GENERIC if word in GENERIC else weight(word)
            for word in words
        )

    shared, added, lacking = total(one for one, _, _ in pairs) + 2 * shortened, total(only_seen), total(only_listed)
    share = 1 - (1.05 * added + 0.8 * lacking) / (shared + added + lacking + 1e-9)
    # The main word of a name may be looked up, and a member of its group is worth a look.
    if shared > 0.9 and ((added < 0.2 and lacking < 2.2) or (added < 0.9 and lacking < 0.2)):
        share = max(share, _MAIN_WORD_ALONE)
    if min(added, lacking) > 0.3 or any(word.isdigit() for word in (*only_seen, *only_listed)):
        share *= _OTHER_FIRM
    if (added or lacking) and not shortened and all(one in GENERIC or one in PARTICLES for one, _, _ in pairs):
        share *= _OTHER_FIRM
    # A few letters are another firm's with any of them changed.
    return share * prod(
        found for one, other, found in pairs if max(len(one), len(other)) <= 4 and LOOSE not in one + other
    )


def _closed_up(words: Words, others: Words) -> list[str]:
    """Abdul Aziz as one word, if the other name has Abdulaziz."""
    result, start = [], 0
    unmatched = [other for other in others if other not in words and len(other) > 1]
    while start < len(words):
        length = 1
        for end in range(start + 2, min(start + LONGEST_RUN, len(words)) + 1):
            run = joined(words[start:end])
            for other in unmatched:
                if abs(len(run) - len(other)) <= 3 and (found := alike(run, other)) >= _CLOSED_UP:
                    parts = (joined(words[start : end - 1]), joined(words[start + 1 : end]))
                    length = end - start if all(found > alike(part, other) for part in parts) else length
        result.append(joined(words[start : start + length]))
        start += length
    return result


def joined(words: Words) -> str:
    return words[0] + "".join(words[1:]).replace(LOOSE, "")


def run_together(words: Words) -> tuple[str, str]:
    """A name without spaces: as it is, and with its surname first."""
    return joined(words), joined([words[-1], *words[:-1]])


def backwards(words: Words) -> str:
    """Old systems store right-to-left scripts, and whatever shares their field, in the order of display."""
    return joined(words).lstrip(LOOSE)[::-1]


def _without_acronyms(left: Words, right: Words) -> tuple[list[str], list[str], bool]:
    """Both names without JC and Jean Claude, and whether there were such."""
    for turn, (short, long) in enumerate(((left, right), (right, left))):
        main = [word for word in long if word not in PARTICLES]
        initials = "".join(word[0] for word in main)
        for word in short:
            if len(word) > (len(short) == 1) + 1 and word not in long and (at := initials.find(word)) >= 0:
                spelt = main[at : at + len(word)]
                if set(spelt).isdisjoint(short) and word not in PARTICLES:
                    rest = [one for one in short if one != word], [one for one in long if one not in spelt]
                    return rest[turn], rest[1 - turn], True
    return list(left), list(right), False


def _paired(left: Words, right: Words) -> tuple[Pairs, list[str], list[str]]:
    """The most alike first, and then the words of each name that are left."""
    options = sorted(
        (-found, one, other) for one in set(left) for other in set(right) if (found := alike(one, other)) > 0
    )
    pairs, left, right = [], list(left), list(right)
    for found, one, other in options:
        while one in left and other in right:
            pairs.append((one, other, -found))
            left.remove(one)
            right.remove(other)
    return pairs, left, right


def compare_births(seen: str | None, listed: Sequence[str]) -> Birth:
    """The best agreement with any listed date. Dates are ISO 8601, and may stop after the year or the month."""
    if not seen or not listed:
        return "unknown"
    if len(seen) > 7 and seen in listed:
        return "same"
    if any(one.startswith(seen) or seen.startswith(one) for one in listed):
        return "same year"
    swapped = seen[:4] + seen[7:] + seen[4:7]
    for one in listed:
        is_vague = min(len(one), len(seen)) < 10 or one.endswith("-01-01")  # lists write an unknown day as 1 January
        years = abs(int(one[:4]) - int(seen[:4]))
        if (years <= 1 and is_vague) or one == swapped or (years < 10 and OSA.distance(one, seen) == 1):
            return "close"
    return "different"


def with_birth(score: float, birth: Birth) -> float:
    """Agreement closes a share of the gap to 1. Disagreement takes a share of the score."""
    closes, keeps = _BIRTH_CLOSES.get(birth, 0), _BIRTH_KEEPS.get(birth, 1)
    return (score + (1 - score) * closes) * keeps
