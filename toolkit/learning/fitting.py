"""Fitting the model to labels: on the earlier part of their period, with the later part to judge it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, precision_recall_curve

from moneytrail.errors import ConflictError, InputError
from moneytrail.learning.model import HINDSIGHT, RECENT, SETTLED, Card, Model, features_of, lightgbm
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings

UNKNOWN = -1  # beside 1 for known to be bad, and 0 for taken to be innocent
LATER_SHARE = 0.25  # of the bad transfers
FEWEST_EARLIER, FEWEST_LATER = 20, 10
REPLAYS, ROWS_REPLAYED = 10, 20_000_000  # the most of each
QUIET_KEPT = 40_000  # of the innocent transfers that no signal speaks against; the others are all kept
QUIET = 0.02  # the score below which that is so
FEATURES_TOLD = 10
TREES = 200
BOOSTING = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 20,
    "lambda_l2": 10,
    "feature_fraction_bynode": 0.4,
    "seed": 0,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,  # more would spin while Neo4j has the other cores
    "verbosity": -1,
}


@dataclass(frozen=True)
class Examples:
    table: pd.DataFrame
    row: Ints
    weight: Floats  # how many transfers each stands for


def fit(
    ledger: Ledger, settings: Settings, target: Ints, whole: pd.DataFrame | None = None, notices: Notices = SILENT
) -> Model:
    """`target` has a label for each row up to the end of the labelled period. `whole` is the ledger's features.

    The model's card says whether it beat the label-free ranking.
    """
    split = _split(ledger, target)
    whole = features_of(ledger, settings) if whole is None else whole
    replayed = list(_replays(ledger, settings, target, notices))
    earlier = _sample(whole, np.arange(split), target, QUIET_KEPT)
    parts = [earlier, *(_within(part, 0, split) for part in replayed)]
    with notices.step("Fitting the model"):
        model = _trees(_joined(parts), target)

    rows = split + np.flatnonzero(target[split:] != UNKNOWN)
    later, truth = whole.iloc[rows], target[rows]
    odds = model.odds(later)
    threshold, measures = _best_threshold(truth, odds)
    recent = _joined([_within(part, split, len(target)) for part in replayed])
    fresh = (recent.table[HINDSIGHT] < RECENT).to_numpy()
    recent_threshold, past_only = threshold, dict[str, Any]()
    if target[recent.row[fresh]].sum() >= FEWEST_LATER:
        recent_odds = model.odds(recent.table[fresh])
        recent_threshold, past_only = _best_threshold(target[recent.row[fresh]], recent_odds, recent.weight[fresh])

    learnt, label_free = (round(float(average_precision_score(truth, s)), 4) for s in (odds, later["score"]))
    credit = model.contributions(later[truth == 1]).drop(HINDSIGHT).head(FEATURES_TOLD)
    card: Card = {
        "adopted": learnt > label_free,
        "average_precision": learnt,
        "label_free_average_precision": label_free,
        "chance": round(float(truth.mean()), 5),
        **measures,  # type: ignore[typeddict-item]
        "past_only_f1": past_only.get("f1"),
        "fitted_on": int((target[:split] == 1).sum()),
        "judged_on": int(truth.sum()),
        "judged_from": pd.Timestamp(ledger.at[split], tz="UTC").isoformat(),
        "features": {str(name): round(odds, 2) for name, odds in credit.items() if odds > 0},
    }
    return replace(model, threshold=threshold, recent_threshold=recent_threshold, card=card)


def _split(ledger: Ledger, target: Ints) -> int:
    """The first row of the later slice. Transfers of one instant stay on one side."""
    bad = np.flatnonzero(target == 1)
    if len(bad) < FEWEST_EARLIER + FEWEST_LATER:
        raise ConflictError(
            f"Too few labels to learn from: {counted(len(bad), 'transfer')} known to be bad, and it takes at least "
            f"{FEWEST_EARLIER + FEWEST_LATER}. The ranking stays as it is."
        )
    first_later = bad[-max(int(LATER_SHARE * len(bad)), FEWEST_LATER)]
    split = int(np.searchsorted(ledger.at, ledger.at[first_later]))
    if (bad < split).sum() < FEWEST_EARLIER:
        raise ConflictError(
            f"Too few labels lie before {ledger.at[split].astype('datetime64[D]')}: it takes {FEWEST_EARLIER} earlier "
            f"ones to fit on, and {FEWEST_LATER} later ones to judge by. The ranking stays as it is."
        )
    if not ((target[:split] == 0).any() and (target[split:] == 0).any()):
        raise InputError("The labels leave no innocent transfers to compare with. List only those that are bad.")
    return split


def _replays(ledger: Ledger, settings: Settings, target: Ints, notices: Notices) -> Iterator[Examples]:
    """The last weeks of the ledger as it stood at earlier times.

    The newest transfers are judged before their schemes are complete. A model that has only looked back misses them.
    """
    count = int(np.clip(ROWS_REPLAYED // len(target), 2, REPLAYS))
    last_rows = np.linspace(0, len(target) - 1, count + 1).astype(int)[1:]
    ends = np.unique(np.searchsorted(ledger.at, ledger.at[last_rows], "right"))
    with notices.step("Replaying the labelled period", total=len(ends)) as advance:
        for end in ends.tolist():
            table = features_of(ledger.take(slice(end)), settings)
            yield _sample(table, np.flatnonzero(table[HINDSIGHT] < SETTLED), target, QUIET_KEPT // count)
            advance(1)


def _sample(table: pd.DataFrame, rows: Ints, target: Ints, most: int) -> Examples:
    rows = rows[target[rows] != UNKNOWN]
    quiet = (target[rows] == 0) & (table["score"].to_numpy()[rows] < QUIET)
    share = min(most / max(quiet.sum(), 1), 1)
    kept = ~quiet | (np.random.default_rng(0).random(len(rows)) < share)
    return Examples(table.iloc[rows[kept]], rows[kept], np.where(quiet[kept], 1 / share, 1))


def _within(examples: Examples, first: int, end: int) -> Examples:
    kept = (examples.row >= first) & (examples.row < end)
    return Examples(examples.table[kept], examples.row[kept], examples.weight[kept])


def _joined(parts: list[Examples]) -> Examples:
    table = pd.concat([part.table for part in parts], ignore_index=True)
    return Examples(table, np.concatenate([p.row for p in parts]), np.concatenate([p.weight for p in parts]))


def _trees(examples: Examples, target: Ints) -> Model:
    library = lightgbm()
    data = library.Dataset(examples.table.astype(np.float32), target[examples.row], weight=np.sqrt(examples.weight))
    return Model(library.train(BOOSTING, data, TREES).model_to_string(), threshold=0, recent_threshold=0, card={})


def _best_threshold(truth: Ints, odds: Floats, weight: Floats | None = None) -> tuple[float, dict[str, Any]]:
    """The middle of the thresholds whose F1 is about the best, which holds better than the very best."""
    precision, recall, thresholds = precision_recall_curve(truth, odds, sample_weight=weight)
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-12))[:-1]
    good = np.flatnonzero(f1 >= 0.98 * f1.max())
    # Where a gap parts the bad from the innocent, the threshold belongs in its middle and not at its upper edge.
    threshold = float((thresholds[max(good[0] - 1, 0)] + thresholds[good[-1]]) / 2)
    place = np.searchsorted(thresholds, threshold)
    measures = {"f1": f1[place], "precision": precision[place], "recall": recall[place]}
    return threshold, {name: round(float(value), 3) for name, value in measures.items()}
