"""Names against a watchlist."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.memo import Memo, text_array
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.screening.blocking import Side, candidates
from moneytrail.screening.comparing import Birth, compare, compare_births, with_birth
from moneytrail.screening.parsing import readings
from moneytrail.screening.words import said

LEAST_SCORE = 70.0  # of a hit
ALERT_SCORE = 80.0  # of a hit that a run raises
_LEAST_NAME = 0.65  # no date of birth makes up for names that agree less
_STEPS = 20  # of a word's weight, so that a list can change a little without every pair being compared again


@dataclass(frozen=True, slots=True)
class Listed:
    """A person or a firm on one or more lists."""

    name: str
    lists: tuple[str, ...] = ()
    kind: str | None = None  # person or firm; a vessel or an organisation is named as a firm is
    aliases: tuple[str, ...] = ()
    born: tuple[str, ...] = ()  # ISO 8601, to the day, the month or the year

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    @property
    def digest(self) -> str:
        """Changes with what is said of it, and not with the lists that say so, nor with the order of its names."""
        facts = json.dumps([sorted(set(self.names)), self.kind, sorted(self.born)])
        return hashlib.sha256(facts.encode()).hexdigest()[:20]


class Query(NamedTuple):
    name: str
    kind: str | None = None
    born: str | None = None  # ISO 8601


class Hit(NamedTuple):
    query: int  # its place among the queries
    listed: Listed
    matched: str  # the listed name or alias that agrees best
    score: float  # to 100
    birth: Birth


class Usage(NamedTuple):
    """How common words are in a list."""

    counts: Mapping[str, int]  # by `said` word: the entries that have it
    entries: int

    @classmethod
    def of(cls, listed: Side, names: pd.DataFrame, entries: int) -> Self:
        """`names` has each entry's names, by their places."""
        words = pc.list_flatten(listed.terms["said"]).combine_chunks().dictionary_encode()
        name = listed.name[pc.list_parent_indices(listed.terms["said"]).to_numpy()]
        used = pd.DataFrame({"name": name, "word": np.asarray(words.indices)}).merge(names[["name", "entry"]])
        counts = np.bincount(used.drop_duplicates(["entry", "word"]).word, minlength=len(words.dictionary))
        return cls(dict(zip(words.dictionary.to_pylist(), counts.tolist(), strict=True)), entries)

    def weight(self, word: str) -> float:
        """Of a `said` word: 1, falling to a half if one entry in a hundred has it."""
        others = max(self.counts.get(word, 0) - 1, 0)
        return 1 - 0.5 * min(1, round(_STEPS * others / (20 + 0.01 * self.entries)) / _STEPS)


def match(
    queries: Sequence[Query],
    watchlist: Sequence[Listed],
    *,
    partial: bool = True,
    usage: Usage | None = None,
    memo: Memo | None = None,
    notices: Notices = SILENT,
) -> list[Hit]:
    """Every hit, by query and then the best first.

    With `partial`, a surname or an acronym alone is a weak hit. `usage` is that of the whole list, where
    `watchlist` is only the part that may match. With the `memo` of an earlier call, only new names are searched for.
    """
    if not queries or not watchlist:
        return []
    memo = memo or Memo()
    asked = text_array([query.name for query in queries]).dictionary_encode()
    written = [(number, name) for number, entry in enumerate(watchlist) for name in entry.names]
    given = text_array([name for _, name in written]).dictionary_encode()
    seen, listed = Side.of(asked.dictionary, False, memo, notices), Side.of(given.dictionary, True, memo, notices)
    left, right = candidates(seen, listed, partial, memo, notices)

    ours = pd.DataFrame({"query": np.arange(len(queries)), "seen": np.asarray(asked.indices)})
    theirs = pd.DataFrame({"entry": [number for number, _ in written], "name": np.asarray(given.indices)})
    pairs = pd.DataFrame({"left": left, "right": right, "seen": seen.name[left], "name": listed.name[right]})
    pairs = pairs.merge(ours).merge(theirs)
    both = zip(pairs["query"].tolist(), pairs.entry.tolist(), strict=True)
    pairs["kind"] = pd.array([watchlist[entry].kind or queries[query].kind or "" for query, entry in both], "str")
    pairs["score"] = _scores(pairs, seen, listed, usage or Usage.of(listed, theirs, len(watchlist)), memo, notices)

    best: dict[tuple[int, Listed], Hit] = {}
    pairs, names = pairs[pairs.score >= _LEAST_NAME], listed.names.to_pylist()
    for number, place, name, score in pairs[["query", "entry", "name", "score"]].itertuples(index=False):
        query, entry = queries[number], watchlist[place]
        score *= 0.9 if entry.kind and query.kind and entry.kind != query.kind else 1
        birth = compare_births(query.born, entry.born)
        hit = Hit(number, entry, names[name], round(100 * with_birth(score, birth), 1), birth)
        if hit.score >= LEAST_SCORE and (other := best.setdefault((number, entry), hit)) is not hit:
            best[number, entry] = min(hit, other, key=_order)
    return sorted(best.values(), key=_order)


def _scores(pairs: pd.DataFrame, seen: Side, listed: Side, usage: Usage, memo: Memo, notices: Notices) -> Floats:
    """How well each pair's names agree. A remembered score holds while the words that it weighed weigh the same."""
    left, right = pairs.left.to_numpy(), pairs.right.to_numpy()
    ours, theirs = seen.names.take(seen.name[left]), listed.names.take(listed.name[right])
    columns = [ours, pa.array(seen.reading[left]), text_array(pairs.kind), theirs, pa.array(listed.reading[right])]
    weight, read = cache(usage.weight), lru_cache(2**17)(readings)

    def compute(places: Ints) -> pa.Table:
        scores, words, weights = [], list[list[str]](), []

        def weigh(word: str) -> float:
            words[-1].append(word := said(word))
            return weight(word)

        places_of = (column.take(places).to_pylist() for column in columns)
        with notices.step("Comparing names", len(places)) as advance:
            for one, reading, kind, other, its_reading in zip(*places_of, strict=True):
                words.append([])
                scores.append(compare(read(one)[reading], read(other)[its_reading], kind or None, weigh))
                weights.append(list(map(weight, words[-1])))
                if len(scores) % 1000 == 0:
                    advance(1000)
        kinds = {"score": pa.float64(), "words": pa.large_list(pa.string()), "weights": pa.large_list(pa.float64())}
        return pa.table([scores, words, weights], schema=pa.schema(kinds))

    def is_stale(stored: pa.Table) -> Mask:
        words = pc.list_flatten(stored["words"]).combine_chunks().dictionary_encode()
        now = np.array([weight(word) for word in words.dictionary.to_pylist()])[np.asarray(words.indices)]
        changed = now != pc.list_flatten(stored["weights"]).to_numpy()
        return np.bincount(pc.list_parent_indices(stored["words"]).to_numpy()[changed], minlength=len(stored)) > 0

    parts = (column.cast(pa.large_string()) for column in columns)
    keys = pc.binary_join_element_wise(*parts, pa.scalar("\0", pa.large_string()))
    return np.asarray(memo.each("scores", keys, compute, is_stale)["score"])


def _order(hit: Hit) -> tuple[int, float, str, bool, str, str]:
    return hit.query, -hit.score, hit.listed.name, hit.matched != hit.listed.name, hit.matched, hit.listed.digest
