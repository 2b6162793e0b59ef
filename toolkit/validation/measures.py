"""How well a ranking or a queue finds what is known to be bad. Each measure is a row of one long table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score

from moneytrail.learning.truth import Truth
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats, Mask

CHANCE, NAMED_RIGHT = "chance", "named right"


@dataclass(frozen=True)
class Measure:
    method: str
    measure: str
    value: float
    of: int  # the number of cases behind it
    typology: str = ""
    test: str = ""


def of_ranking(unit: str, bad: Mask, scores: dict[str, Floats], budget: int) -> Iterator[Measure]:
    """Average precision and precision at the budget, for chance and for each way of scoring the same items."""
    if not bad.any():
        return
    budget = min(budget, len(bad))
    measures = f"{unit} average precision", f"{unit} precision at {budget}"
    for method, score in (scores | {CHANCE: np.zeros(len(bad))}).items():
        values = average_precision_score(bad, score), _precision_at(bad, score, budget)
        for measure, value in zip(measures, values, strict=True):
            yield Measure(method, measure, float(value), int(bad.sum()))


def of_flags(method: str, bad: Mask, flagged: Mask) -> Iterator[Measure]:
    if bad.any():
        yield Measure(method, "transfer F1", float(f1_score(bad, flagged)), int(bad.sum()))


def of_queue(method: str, findings: Sequence[Finding], flagged: Mask, truth: Truth, budget: int) -> Iterator[Measure]:
    """The share of the first alerts that are mostly bad: by their flagged transfers, or else by their suspects."""
    if top := findings[:budget]:
        bad = set(np.flatnonzero(truth.accounts).tolist() if truth.transfers is None else truth.transfers.row)
        parts = [
            list(one.suspects or one.accounts) if truth.transfers is None else [row for row in one.rows if flagged[row]]
            for one in top
        ]
        right = np.mean([2 * len(bad.intersection(part)) > len(part) for part in parts])
        yield Measure(method, f"alert precision at {budget}", float(right), len(top))


def by_typology(
    method: str, findings: Sequence[Finding], transfers: pd.DataFrame, budget: int, planted: bool = False
) -> Iterator[Measure]:
    """Recall of schemes. One is found where half of its transfers are evidence. Without schemes, each transfer is one.

    `planted` schemes compete for the budget only with the ledger's own alerts, as each would alone, and have a further
    measure: the share of those found that carry their typology.
    """
    rank = {row: place for place, finding in reversed(list(enumerate(findings))) for row in finding.rows}
    place = transfers.row.map(rank)
    scheme = transfers.scheme.where(transfers.scheme != "", "row " + transfers.row.astype(str))
    names = pd.Series([finding.typology for finding in findings], dtype=object)
    rivals = pd.Series(~(planted & names.index.isin(place)))
    hits = pd.DataFrame(
        {f"recall in {budget} alerts": place.map(rivals.cumsum() - rivals) < budget, "recall": place.notna()}
    )
    hits[NAMED_RIGHT] = place.map(names).eq(transfers.typology)
    shares = hits.groupby([transfers.typology, scheme]).mean()
    found = shares >= 0.5
    found[NAMED_RIGHT] = (2 * shares[NAMED_RIGHT] >= shares.recall).where(found.recall)
    for typology, part in [("all", found), *(group for group in found.groupby(level=0) if group[0])]:
        for measure in part.columns[: 3 if planted else 2]:
            if len(judged := part[measure].dropna()):
                value = float(judged.astype(float).mean())
                yield Measure(method, measure, value, len(judged), str(typology))


def _precision_at(bad: Mask, score: Floats, budget: int) -> float:
    """Items that tie for the last places share them."""
    last = np.partition(score, -budget)[-budget]
    above = score > last
    return float((bad[above].sum() + (budget - above.sum()) * bad[score == last].mean()) / budget)
