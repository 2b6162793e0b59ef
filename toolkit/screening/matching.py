"""Names against a watchlist."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.screening.blocking import Index
from moneytrail.screening.comparing import Birth, compare, compare_births, with_birth
from moneytrail.screening.parsing import readings
from moneytrail.screening.words import said

LEAST_SCORE = 70.0  # of a hit
ALERT_SCORE = 80.0  # of a hit that a run raises
_LEAST_NAME = 0.65  # no date of birth makes up for names that agree less
_QUERIES_AT_ONCE = 20_000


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

    def weight(self, word: str) -> float:
        """1, falling to a half for a word that one entry in a hundred has."""
        others = max(self.counts.get(said(word), 0) - 1, 0)
        return 1 - 0.5 * min(1, others / (20 + 0.01 * self.entries))


def match(
    queries: Sequence[Query],
    watchlist: Sequence[Listed],
    *,
    partial: bool = True,
    usage: Usage | None = None,
    notices: Notices = SILENT,
) -> list[Hit]:
    """Every hit, by query and then the best first.

    With `partial`, a surname or an acronym alone is a weak hit. `usage` is that of the whole list, where
    `watchlist` is only the part that may match.
    """
    names = [(entry, written, name) for entry in watchlist for written in entry.names for name in readings(written)]
    index = Index([name for _, _, name in names])
    if usage is None:
        used = {(id(entry), said(word)) for entry, _, name in names for word in name.words}
        usage = Usage(Counter(word for _, word in used), len(watchlist))
    weight = cache(usage.weight)
    best: dict[tuple[int, Listed], Hit] = {}
    with notices.step("Screening names", len(queries)) as advance:
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            part = queries[start : start + _QUERIES_AT_ONCE]
            seen = [(number, name) for number, query in enumerate(part, start) for name in readings(query.name)]
            for left, right in index.candidates([name for _, name in seen], partial):
                (number, name), (entry, written, other) = seen[left], names[right]
                query = queries[number]
                score = compare(name, other, entry.kind or query.kind, weight)
                if score < _LEAST_NAME:
                    continue
                score *= 0.9 if entry.kind and query.kind and entry.kind != query.kind else 1
                birth = compare_births(query.born, entry.born)
                hit = Hit(number, entry, written, round(100 * with_birth(score, birth), 1), birth)
                if hit.score >= LEAST_SCORE:
                    best[number, entry] = min(hit, best.get((number, entry), hit), key=_order)
            advance(len(part))
    return sorted(best.values(), key=_order)


def _order(hit: Hit) -> tuple[int, float, str, bool, str, str]:
    return hit.query, -hit.score, hit.listed.name, hit.matched != hit.listed.name, hit.matched, hit.listed.digest
