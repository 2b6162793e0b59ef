"""Screening: how many matches and near misses are found, and how long many names take.

python benchmarks/screening.py pairs PAIRS.csv      columns seen, listed, kind and match (1 or 0)
python benchmarks/screening.py speed NAMES LISTED   invented names, whose words are as unevenly common as real ones
"""

import argparse
import time

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, utils

from moneytrail.runtime.memo import Memo
from moneytrail.screening.matching import Hit, Listed, Query, match
from moneytrail.screening.words import alike, sounds


def pairs(path: str, show: bool) -> None:
    table = pd.read_csv(path, keep_default_na=False)
    watchlist = {pair: Listed(pair[0], kind=pair[1]) for pair in zip(table.listed, table.kind, strict=True)}
    hits = match([Query(name) for name in table.seen], list(watchlist.values()))
    scores = {(hit.query, hit.listed.name): hit.score for hit in hits}
    table["score"] = [scores.get(pair, 0) for pair in enumerate(table.listed)]
    sorted_words = table.apply(
        lambda row: fuzz.token_sort_ratio(row.seen, row.listed, processor=utils.default_process), axis=1
    )
    for method, found in {
        "screen": table.score > 0,
        "alerts": table.score >= 80,
        "sorted words": sorted_words >= 80,
    }.items():
        shares = found.groupby(table.match).mean()
        print(f"{method:13} {shares[1]:.0%} of matches, {shares[0]:.0%} of near misses")
    if show:
        print(table[(table.score >= 80) != table.match].to_string())


def invented(rng: np.random.Generator, count: int, given: np.ndarray, family: np.ndarray) -> list[str]:
    def some(words: np.ndarray, offset: int) -> np.ndarray:
        shares = 1 / (np.arange(len(words)) + offset)  # Zipf's law: the commonest has 2% or 0.6%
        return rng.choice(words, count, p=shares / shares.sum())

    trades = rng.choice(["Trading Ltd", "Holding AG", "Bau GmbH", "Logistics LLC", "Foods SA", "Marine Inc"], count)
    shapes = rng.choice(["{0} {2}", "{0} {1} {2}", "{2} {3}", "{2} {4} {3}"], count, p=[0.55, 0.25, 0.1, 0.1])
    words = zip(some(given, 7), some(given, 7), some(family, 20), trades, some(family, 20), strict=True)
    return [shape.format(*parts) for shape, parts in zip(shapes, words, strict=True)]


def speed(names: int, listed: int) -> None:
    rng = np.random.default_rng(0)
    starts = ["", *"bdfghjklmnprstvwz", "ch", "sh", "st", "br", "tr", "kr"]
    syllables = [start + vowel + end for start in starts for vowel in "aeiou" for end in ["", "", "", *"nrlsmk"]]
    given, family = (
        np.array(["".join(parts[: 2 + n % 2]).title() for n, parts in enumerate(rng.choice(syllables, (size, 3)))])
        for size in (10_000, 300_000)
    )
    watchlist = [Listed(name) for name in invented(rng, listed, given, family)]
    queries = [Query(name) for name in invented(rng, names, given, family)]
    memo = Memo()

    def timed(what: str) -> list[Hit]:
        for function in (sounds, alike):  # as in a new process
            function.cache_clear()
        began = time.process_time(), time.perf_counter()
        hits = match(queries, watchlist, partial=False, memo=memo)
        processor, wall = time.process_time() - began[0], time.perf_counter() - began[1]
        print(f"{what}: {processor:.1f} s of processor time, {wall:.1f} s in all", flush=True)
        return hits

    hits, same = timed(f"{names:,} names against {listed:,}"), {entry.name for entry in watchlist}
    print(f"{len({hit.query for hit in hits if hit.score >= 80}):,} names have a hit of 80 or more")
    print(f"{sum(query.name in same for query in queries):,} are on the list letter for letter")
    queries += [Query(name) for name in invented(rng, names // 300, given, family)]
    watchlist += [Listed(name) for name in invented(rng, listed // 300, given, family)]
    timed("A day later, with 1 in 300 new on each side")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["pairs", "speed"])
    parser.add_argument("arguments", nargs="+")
    parser.add_argument("--show", action="store_true", help="list the pairs that alerts would get wrong")
    given = parser.parse_args()
    pairs(given.arguments[0], given.show) if given.what == "pairs" else speed(*map(int, given.arguments))
