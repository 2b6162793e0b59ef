"""Which of a million names are worth comparing with which listed ones.

Alike words are found once, between the two vocabularies. A sparse product then counts the words that each pair of
names has in common, and only pairs in which nearly all of the shorter name is matched go on.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.notices import Notices
from moneytrail.screening.comparing import LONGEST_RUN, backwards, joined, run_together
from moneytrail.screening.parsing import PARTICLES, Name, readings
from moneytrail.screening.words import LOOSE, alike, bones, given_names, said, sounds

if TYPE_CHECKING:
    from scipy.sparse import csr_array

AT_ONCE = 5_000  # names or words
_WORD, _ALL = 2, 100  # what a shared word counts, and what the whole name does
_TEXTS = pa.large_list(pa.string())
_SEEN = {"words": _TEXTS, "closed": _TEXTS, "initials": pa.bool_()}
_LISTED = _SEEN | {"counts": pa.large_list(pa.int16()), "said": _TEXTS}


@dataclass(frozen=True)
class Side:
    """Distinct names, from the ledger or from the lists, with the terms by which they are looked up."""

    names: pa.Array
    terms: pa.Table  # a row for each reading of each name
    name: Ints  # by row: its place in `names`
    reading: Ints  # by row: its place among that name's readings
    words: pa.Array  # the distinct ones
    keys: pa.Array  # by word

    @classmethod
    def of(cls, names: pa.Array, is_listed: bool, memo: Memo, notices: Notices) -> Self:
        side, fields, terms_of = ("listed", _LISTED, _listed_terms) if is_listed else ("seen", _SEEN, _seen_terms)

        def each(what: str, texts: pa.Array, kind: pa.DataType, function: Callable[[str], Any]) -> pa.Array:
            def compute(places: Ints) -> pa.Table:
                parts = []
                with notices.step(f"Reading the {side} {what}", len(places)) as advance:
                    for part in _parts(len(places)):
                        parts.append(pa.array(map(function, texts.take(places[part]).to_pylist()), kind))
                        advance(len(parts[-1]))
                return pa.table({what: pa.chunked_array(parts, kind)})

            return memo.each(f"{side}-{what}", texts, compute)[what].combine_chunks()

        by_name = each("names", names, pa.large_list(pa.struct(fields)), lambda one: [*map(terms_of, readings(one))])
        terms, name = pa.Table.from_struct_array(by_name.flatten()), np.asarray(by_name.value_parent_indices())
        words = pc.unique(pc.list_flatten(terms["words"]))
        keys = each("words", words, _TEXTS, lambda word: list(_keys(word, is_listed)))
        return cls(names, terms, name, np.arange(len(name)) - np.searchsorted(name, name), words, keys)


def _seen_terms(name: Name) -> dict[str, Any]:
    return {"words": name.telling, "closed": list(set(_seen_closed_keys(name))), "initials": name.has_initials}


def _listed_terms(name: Name) -> dict[str, Any]:
    closed = dict(_closed_keys(name))
    terms = {"words": name.telling, "closed": list(closed), "counts": list(closed.values())}
    return terms | {"initials": name.has_initials, "said": list(map(said, name.words))}


def candidates(seen: Side, listed: Side, partial: bool, memo: Memo, notices: Notices) -> tuple[Ints, Ints]:
    """Pairs of rows of the two sides. Only if `partial` does one word alone find a longer name.

    The memo's table has the pairs, and a row for each name of either side that has been searched for.
    """
    sides, table = {"seen": seen, "listed": listed}, f"candidates-{partial}"
    is_new = [np.ones(len(side.names), bool) for side in sides.values()]
    found = [np.empty((2, 0), int)]
    if (stored := memo.get(table)) is not None:
        places = [pc.index_in(stored[own], side.names).fill_null(-1).to_numpy() for own, side in sides.items()]
        kept, rows = (places[0] >= 0) & (places[1] >= 0), []
        for (own, side), place, new in zip(sides.items(), places, is_new, strict=True):
            new[place[place >= 0]] = False
            rows.append(np.searchsorted(side.name, place[kept]) + stored[f"{own}_reading"].filter(kept).to_numpy())
        found.append(np.array(rows))
        if not any(new.any() for new in is_new) and len(stored) == kept.sum() + sum(map(len, is_new)):
            return rows[0], rows[1]
    new_seen, new_listed = is_new[0][seen.name], is_new[1][listed.name]
    for left, right in ((new_seen, np.ones_like(new_listed)), (~new_seen, new_listed)):
        if left.any() and right.any():
            found += _search(seen, left, listed, right, partial, notices)
    pairs = np.concatenate(found, axis=1)
    columns: dict[str, Any] = {}
    for (own, side), row in zip(sides.items(), pairs, strict=True):
        columns |= {own: side.names.take(side.name[row]), f"{own}_reading": side.reading[row]}
    searched = [pa.table({own: side.names}) for own, side in sides.items()]
    memo.changed[table] = pa.concat_tables([pa.table(columns), *searched], promote_options="default")
    return pairs[0], pairs[1]


def _search(seen: Side, left: Mask, listed: Side, right: Mask, partial: bool, notices: Notices) -> Iterator[Ints]:
    """Among the chosen rows of each side."""
    from scipy.sparse import hstack

    ours, theirs = seen.terms.filter(left), listed.terms.filter(right)
    rows, columns = np.flatnonzero(left), np.flatnonzero(right)
    our_words, their_words = _matrix(ours["words"], seen.words), _matrix(theirs["words"], listed.words)
    similar = _alike(seen, np.unique(our_words.indices), listed, np.unique(their_words.indices), notices)
    our_size, their_size = np.diff(our_words.indptr), np.diff(their_words.indptr)
    our_initials, their_initials = ours["initials"].to_numpy(), theirs["initials"].to_numpy()
    their_words.data[:] = _WORD
    first = their_words.indptr[:-1][their_size == 3]
    their_words.data[np.r_[first, first + 2]] += 1  # a first name and a surname do without the middle one
    closed = pc.unique(pc.list_flatten(min(ours, theirs, key=len)["closed"]))
    their_closed = _matrix(theirs["closed"], closed, pc.list_flatten(theirs["counts"]).to_numpy())
    our_closed, by_term = _matrix(ours["closed"], closed), hstack([their_words, their_closed]).T.tocsr()
    with notices.step("Screening names", len(rows)) as advance:
        for part in _parts(len(rows)):
            shared = (hstack([(our_words[part] @ similar).sign(), our_closed[part]], "csr") @ by_term).tocoo()
            row, column = shared.row + part.start, shared.col
            sizes = our_size[row], their_size[column]
            shorter = np.minimum(*sizes)
            enough = shared.data >= _WORD * (shorter - (shorter > 3))
            if not partial:
                initials = our_initials[row] | their_initials[column]
                enough &= (shared.data > _WORD + 1) | (np.maximum(*sizes) == 1) | initials
            yield np.array([rows[row[enough]], columns[column[enough]]])
            advance(part.stop - part.start)


def _alike(seen: Side, left: Ints, listed: Side, right: Ints, notices: Notices) -> "csr_array":
    """By word of each side, 1 where two of the chosen ones are alike."""
    from scipy.sparse import csr_array

    ours, theirs = seen.keys.take(left), listed.keys.take(right)
    keys = pc.unique(min(ours, theirs, key=len).flatten())
    our_keys, by_key = _matrix(ours, keys), _matrix(theirs, keys).T.tocsr()
    words = [side.words.take(chosen).to_numpy(zero_copy_only=False) for side, chosen in ((seen, left), (listed, right))]
    found = []
    with notices.step("Comparing words", len(left)) as advance:
        for part in _parts(len(left)):
            near = (our_keys[part] @ by_key).tocoo()
            row, column = near.row + part.start, near.col
            is_alike = np.fromiter(map(alike.__wrapped__, words[0][row], words[1][column]), float) > 0
            found.append([left[row[is_alike]], right[column[is_alike]]])
            advance(part.stop - part.start)
    row, column = np.concatenate(found, axis=1)
    return csr_array((np.ones(len(row), np.int16), (row, column)), (len(seen.words), len(listed.words)))


def _matrix(lists: pa.Array, terms: pa.Array, counts: Ints | None = None) -> "csr_array":
    """A row for each list and a column for each term, in the lists' order. Other items are left out."""
    from scipy.sparse import csr_array  # too slow an import for the listings

    column = np.asarray(pc.index_in(pc.list_flatten(lists), terms).fill_null(-1))
    known = column >= 0
    ends = np.cumsum(np.r_[0, np.asarray(pc.list_value_length(lists))])
    values = np.ones(known.sum(), np.int16) if counts is None else counts[known]
    return csr_array((values, column[known], np.cumsum(np.r_[0, known])[ends]), (len(lists), len(terms)))


def _parts(count: int) -> Iterator[slice]:
    return (slice(start, min(start + AT_ONCE, count)) for start in range(0, count, AT_ONCE))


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
