"""Which of a million names are worth comparing with which listed ones.

Alike words are found once, between the two vocabularies. A sparse product then counts the words that each pair of
names has in common, and only pairs in which nearly all of the shorter name is matched go on.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from moneytrail.screening.comparing import LONGEST_RUN, backwards, joined, run_together
from moneytrail.screening.parsing import PARTICLES, Name
from moneytrail.screening.words import LOOSE, alike, bones, given_names, sounds

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NAMES_AT_ONCE = 2_000
_WORD, _ALL = 2, 100  # what a shared word counts, and what the whole name does


class Index:
    """Listed names, by their words."""

    def __init__(self, names: Sequence[Name]) -> None:
        self._numbers: dict[str, int] = {}
        self._by_key: dict[str, list[str]] = defaultdict(list)
        self._known: dict[str, list[int]] = {}
        rows = []
        for name in names:
            for word in name.telling:
                if word not in self._numbers:
                    self._numbers[word] = len(self._numbers)
                    for key in _keys(word, is_listed=True):
                        self._by_key[key].append(word)
            row = {self._numbers.setdefault(key, len(self._numbers)): count for key, count in _closed_keys(name)}
            row |= {self._numbers[word]: _WORD for word in name.telling}
            if len(name.telling) == 3:  # a first name and a surname do without the middle one
                row |= {self._numbers[word]: _WORD + 1 for word in name.telling[::2]}
            rows.append(row)
        self._names = _matrix(rows, len(self._numbers)).T.tocsr()
        self._sizes = np.array([len(name.telling) for name in names], int)
        self._initials = np.array([name.has_initials for name in names], bool)

    def candidates(self, names: Sequence[Name], partial: bool) -> Iterator[tuple[int, int]]:
        """Places in `names` and among the listed. Only if `partial` does one word alone find a longer name."""
        for start in range(0, len(names), NAMES_AT_ONCE):
            part = names[start : start + NAMES_AT_ONCE]
            shared = (_matrix([self._row(name) for name in part], len(self._numbers)) @ self._names).tocoo()
            sizes = np.array([len(name.telling) for name in part])[shared.row], self._sizes[shared.col]
            shorter = np.minimum(*sizes)
            enough = shared.data >= _WORD * (shorter - (shorter > 3))
            if not partial:
                initials = np.array([name.has_initials for name in part])[shared.row] | self._initials[shared.col]
                enough &= (shared.data > _WORD + 1) | (np.maximum(*sizes) == 1) | initials
            yield from zip((shared.row[enough] + start).tolist(), shared.col[enough].tolist(), strict=True)

    def _row(self, name: Name) -> dict[int, int]:
        row = {number: 1 for word in name.telling for number in self._like(word)}
        return row | {self._numbers[key]: 1 for key in _seen_closed_keys(name) if key in self._numbers}

    def _like(self, word: str) -> list[int]:
        if word not in self._known:
            near = {other for key in _keys(word, is_listed=False) for other in self._by_key.get(key, ())}
            self._known[word] = [self._numbers[other] for other in near if alike.__wrapped__(word, other)]
        return self._known[word]


def _keys(word: str, is_listed: bool) -> set[str]:
    """Two words that are alike share a key. A key that begins with < or > is asked for by the other side."""
    keys = {
        word,
        word[0] + "".join(sorted(word)),
        word[:5] + "-",
        "-" + word[-5:],
        *_shortened(word, 4),
        *(f"#{line}" for line in given_names(word)),
    }
    for sound in sounds(word):
        keys |= {sound.broad, *_shortened(sound.broad, 5), "." + sound.consonants}
        keys.update("." + one for one in _shortened(sound.consonants, 6))
    mine, theirs = "<>" if is_listed else "><"
    keys |= {mine + word, *(theirs + word[:end] for end in range(3, len(word) - 2))}
    keys |= {mine + word[:3]} if len(word) < 7 and word.endswith(("y", "ie")) else set()
    return keys | {(mine if LOOSE in word else theirs) + LOOSE + kept for kept in bones(word)}


def _shortened(word: str, least: int) -> Iterable[str]:
    return (word[:at] + word[at + 1 :] for at in range(len(word) if len(word) >= least else 0))


def _closed_keys(name: Name) -> Iterator[tuple[str, int]]:
    """What finds a listed name whose words are parted otherwise, and how many words each counts for."""
    yield from (("=" + key, _ALL) for key in _spoken(_whole(name)))
    yield from (("word " + key, _WORD) for key in _spoken(name.telling))
    yield from (("bones " + kept, _WORD) for word in name.telling for kept in bones(word) if len(kept) > 3)
    yield from (("run " + key, _WORD) for key in _spoken(_runs(name)))


def _seen_closed_keys(name: Name) -> Iterator[str]:
    runs = _runs(name)
    yield from ("=" + key for key in _spoken([joined(name.words)]))
    yield from ("bones " + kept for run in runs if LOOSE in run for kept in bones(run))
    yield from ("run " + key for key in _spoken(name.telling))
    yield from ("word " + key for key in _spoken(runs))


def _whole(name: Name) -> list[str]:
    return [*run_together(name.words), backwards(name.words)]


def _runs(name: Name) -> list[str]:
    """Neighbouring words closed up, and the name's initials."""
    words = name.words
    ranges = ((start, end) for start in range(len(words)) for end in range(start + 2, start + LONGEST_RUN + 1))
    initials = "".join(word[0] for word in words if word not in PARTICLES)
    return [joined(words[start:end]) for start, end in ranges if end <= len(words)] + [initials] * (len(initials) > 2)


def _spoken(words: Iterable[str]) -> set[str]:
    """Long words by their consonants, and short ones with their vowels."""
    said = (sound for word in words for sound in sounds(word))
    return {sound.consonants if len(sound.consonants) > 4 else sound.broad for sound in said}


def _matrix(rows: list[dict[int, int]], width: int) -> "csr_array":
    from scipy.sparse import csr_array  # too slow an import for the listings

    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter((column for row in rows for column in row), np.int64, starts[-1])
    counts = np.fromiter((count for row in rows for count in row.values()), np.int16, starts[-1])
    return csr_array((counts, columns, starts), (len(rows), width))


def stored_keys(name: Name) -> list[str]:
    """Coarse keys, for the database. Each word of a listed name that may match has one among the `sought_keys`."""
    keys = [kept for word in [*name.telling, *_runs(name), *_whole(name)] for kept in sorted(bones(word))]
    return keys + [f"#{line}" for word in name.telling for line in given_names(word)]


def sought_keys(name: Name) -> set[str]:
    """With each word's keys as one slip would change them."""
    keys = set(stored_keys(name))
    for kept in {kept for word in name.telling for kept in bones(word)}:
        if len(kept) > 1:
            splits = [(kept[:at], kept[at:]) for at in range(len(kept) + 1)]
            keys |= {
                left + letter + right[skip:]
                for left, right in splits
                for letter in ("", *"klmnprst")
                for skip in (0, 1)
            }
            keys |= {left + right[1::-1] + right[2:] for left, right in splits}
    return keys
