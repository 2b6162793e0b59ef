"""What the columns of a table without a header look like. This only words a question: nothing is loaded on it."""

import re
from collections.abc import Sequence
from itertools import combinations

from moneytrail.loaders.parsing.currencies import known_currency

_DATE = re.compile(r"\d{1,4}([-/. ])\w{1,9}\1\d{2,4}\b.*|1\d{9}(\d{3}|\.\d+)?")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d\b.*")
_AMOUNT = re.compile(r"[-(]?\W?\d[\d\s.,']*\W?")


def likely_columns(rows: Sequence[Sequence[str]]) -> dict[str, int]:
    """By field, its likeliest place, with the sender first. Nothing, unless all that a ledger needs is found."""
    width = min(map(len, rows), default=0)
    free = {place: [row[place].strip()[:100] for row in rows] for place in range(width)}
    found = {}

    def take(name: str, fitting: list[int]) -> None:
        for place in fitting[:1]:
            found[name] = place
            del free[place]

    def matching(pattern: re.Pattern[str]) -> list[int]:
        return [place for place, cells in free.items() if all(map(pattern.fullmatch, cells))]

    take("timestamp", sorted(matching(_DATE), key=lambda place: free[place][0].isdigit()))
    take("time", matching(_TIME_OF_DAY))
    take("currency", [place for place, cells in free.items() if all(map(known_currency, cells))])
    # The two accounts' columns share the most values.
    pairs = sorted(combinations(free, 2), key=lambda pair: -len({*free[pair[0]]} & {*free[pair[1]]}))
    for name, place in zip(("sender", "receiver"), pairs[0] if pairs else (), strict=False):
        take(name, [place])
    take("amount", sorted(matching(_AMOUNT), key=lambda place: "".join(free[place]).isdigit()))
    is_whole = {"sender", "receiver", "timestamp", "amount"} <= found.keys()
    return dict(sorted(found.items(), key=lambda item: item[1])) if is_whole else {}
