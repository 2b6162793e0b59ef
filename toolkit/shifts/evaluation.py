"""How good a list is by an analyst's verdicts: the paper's P@K, average P@K and r*."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.errors import InputError
from moneytrail.loaders.sources.small_tables import find_column
from moneytrail.settings import Settings
from moneytrail.shifts.periods import named_period

DEPTHS = (5, 10, 30)
NODES = ("node", "account", "account_id", "id", "name")
VERDICTS = ("verdict", "label", "relevant", "is_relevant", "suspicious", "decision", "is_laundering")
_WORDS = {
    **dict.fromkeys(("relevant", "suspicious", "true_positive", "tp", "true", "yes", "y", "1", "1_0"), True),
    **dict.fromkeys(("not_relevant", "irrelevant", "dismissed", "false_positive", "fp"), False),
    **dict.fromkeys(("not_suspicious", "false", "no", "n", "0", "0_0"), False),
    **dict.fromkeys(("inconclusive", ""), None),
}


@dataclass(frozen=True)
class Verdicts:
    relevant: dict[tuple[str, str], bool]  # by node and period; the period is "" where the verdicts name none
    by_period: bool
    notes: list[str]  # on how the table was read


def read_verdicts(table: pd.DataFrame, level: str, settings: Settings, has_header: bool = True) -> Verdicts:
    """From a column of nodes and, if there are any, of verdicts and periods. With no verdicts, all are relevant."""
    table = table.astype("str").fillna("").rename(columns=str)
    node, verdict, dated = (find_column(table, names) for names in ((level, *NODES), VERDICTS, ["period"]))
    if node is None and (len(table.columns) == 1 or not has_header):
        node = table.columns[0]
    if node is None:
        found = ", ".join(table.columns)
        raise InputError(f"The verdicts need a column named node or {level}. Their columns are: {found}.")
    notes = []
    if verdict is None:  # verdicts under another heading must not be taken for a list of relevant nodes
        others = {name: table[name].map(_plain) for name in table.columns if name not in (node, dated)}
        verdict = next((name for name, cells in others.items() if cells.isin(_WORDS).all() and any(cells)), None)
        if verdict and has_header:
            notes.append(f"The column {verdict!r} was taken for verdicts. If it holds something else, leave it out.")
    words = table[verdict] if verdict else ["relevant"] * len(table)
    periods = table[dated] if dated else [""] * len(table)

    relevant: dict[tuple[str, str], bool] = {}
    for name, period, word in zip(table[node], periods, words, strict=True):
        if _plain(word) not in _WORDS:
            raise InputError(
                f"The verdict {word!r} on {name!r} is unknown. Use relevant or not relevant, "
                "suspicious, dismissed or inconclusive, yes or no, 1 or 0."
            )
        if (judged := _WORDS[_plain(word)]) is not None and name:
            key = name, named_period(period, settings).label if dated else ""
            if relevant.setdefault(key, judged) != judged:
                raise InputError(f"{name!r} has two verdicts that disagree. Keep one, or add a column period.")
    if not any(relevant.values()):
        raise InputError("No verdict says relevant, so there is nothing for the list to find.")
    return Verdicts(relevant, bool(dated), notes)


def evaluate(shifts: pd.DataFrame, verdicts: Verdicts, depths: Sequence[int] = DEPTHS) -> pd.DataFrame:
    """The measures of the whole list at each depth and at its end, and of each metric's own list at its end.

    A row without a verdict counts as not relevant. Where the verdicts name no period, a node counts once.
    """
    if min(depths, default=1) < 1:
        raise InputError(f"K must be at least 1, not {min(depths)}.")
    keys = list(zip(shifts.node, shifts.period if verdicts.by_period else [""] * len(shifts), strict=True))
    positions = shifts.positions if "positions" in shifts else [{metric: 0} for metric in shifts.metric]
    by_metric: dict[str, list[tuple[int, tuple[str, str]]]] = {}
    for key, places in zip(keys, positions, strict=True):
        for metric, position in places.items():
            by_metric.setdefault(metric, []).append((position, key))

    def measures(ranking: str, listed: Sequence[tuple[str, str]], depth: int | None) -> dict[str, object]:
        judged = [verdicts.relevant.get(key) for key in dict.fromkeys(listed)][:depth]
        places = np.flatnonzero([bool(verdict) for verdict in judged]) + 1
        return {
            "ranking": ranking,
            "k": depth or len(judged),
            "listed": len(judged),
            "true_positives": len(places),
            "unjudged": judged.count(None),
            "precision": len(places) / max(len(judged), 1),
            "average_precision": float(np.mean(np.arange(1, len(places) + 1) / places)) if len(places) else 0.0,
            "r_star": len(places) / sum(verdicts.relevant.values()),
        }

    rows = [measures("all", keys, depth) for depth in sorted({*depths, len(set(keys))} - {0})]
    for metric, entries in sorted(by_metric.items()):
        rows.append(measures(metric, [key for _, key in sorted(entries, key=lambda entry: entry[0])], None))
    return pd.DataFrame(rows)


def _plain(text: object) -> str:
    return re.sub(r"[\s_.]+|(?<=\w)-", "_", str(text).strip().lower())
