"""The learnt model: boosted trees as plain lists in a JSON file, which can be read, compared, and not run as code."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from moneytrail import flows
from moneytrail.errors import SetupError
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats
from moneytrail.runtime.compiled import compiled
from moneytrail.runtime.files import replacing
from moneytrail.settings import Settings

LEARNT = "learnt"
HINDSIGHT = "days_of_hindsight"
SETTLED = 21  # days after which more hindsight adds little
RECENT = 7  # days: so fresh a transfer may be half of a scheme, and has a threshold of its own
ROWS_AT_ONCE = 100_000
FEATURES_NAMED = 3
_MEND = "Repeat `moneytrail learn`, or drop the model with `moneytrail learn --forget`."


def features_of(ledger: Ledger, settings: Settings) -> pd.DataFrame:
    """The signals, and for how long the ledger goes on after each transfer, which says how much they could see."""
    hindsight = np.minimum((ledger.at[-1] - ledger.at) / np.timedelta64(1, "D"), SETTLED).astype(np.float32)
    return flows.features(ledger, settings).fillna(0).assign(**{HINDSIGHT: hindsight})


@dataclass(frozen=True)
class Model:
    """All trees' nodes in one run of lists. A node sends a transfer left if its feature is at most its `split`."""

    features: list[str]
    roots: list[int]
    feature: list[int]  # -1 in a leaf
    split: list[float]
    left: list[int]
    right: list[int]
    value: list[float]  # log-odds; above the leaves, the mean of the examples that came by
    threshold: float  # the sum of the leaves from which a transfer is flagged
    recent_threshold: float
    card: dict[str, Any]  # what it was fitted on, and how it did

    @classmethod
    def read(cls, path: Path) -> Self | None:
        if not path.exists():
            return None
        try:
            model = cls(**json.loads(path.read_text("utf-8")))
            model._check()
        except (ValueError, TypeError, OverflowError) as error:
            raise SetupError(f"The learnt model in {path} is damaged. {_MEND}") from error
        return model

    def write(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(asdict(self)), "utf-8")

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:16]

    def odds(self, table: pd.DataFrame) -> Floats:
        parts = (table.iloc[first : first + ROWS_AT_ONCE] for first in range(0, len(table), ROWS_AT_ONCE))
        return np.concatenate([np.empty(0), *(_walk(self._matrix(part), *self._arrays) for part in parts)])

    def risk(self, table: pd.DataFrame) -> Floats:
        """From 0 to 1, with the threshold at a half."""
        threshold = np.where(table[HINDSIGHT] < RECENT, self.recent_threshold, self.threshold)
        return np.asarray(expit(self.odds(table) - threshold))

    def contributions(self, table: pd.DataFrame) -> "pd.Series[float]":
        """By feature, the mean log-odds that its splits gave these transfers, the highest first."""
        credit = _credit(self._matrix(table), *self._arrays) / max(len(table), 1)
        return pd.Series(credit, self.features).sort_values(ascending=False, kind="stable")

    def why(self, table: pd.DataFrame) -> str:
        credit = self.contributions(table).drop(HINDSIGHT)
        names = [str(name).replace("_", " ") for name in credit.index[credit > 0][:FEATURES_NAMED]]
        return f", mainly for these features: {', '.join(names)}" if names else ""

    @cached_property
    def _arrays(self) -> tuple[Any, ...]:
        whole = (np.array(part, np.int32) for part in (self.roots, self.feature, self.left, self.right))
        return *whole, np.array(self.split, float), np.array(self.value, float)

    def _matrix(self, table: pd.DataFrame) -> Any:
        if missing := [name for name in self.features if name not in table]:
            raise SetupError(f"The learnt model reads the signal {missing[0]}, which this version lacks. {_MEND}")
        return np.ascontiguousarray(table[self.features].to_numpy(np.float32))

    def _check(self) -> None:
        """The compiled walk trusts its indices, so every step must lead onwards and stay inside."""
        roots, feature, left, right, split, value = self._arrays
        size, forks = len(value), np.flatnonzero(feature >= 0)
        sound = (
            {feature.shape, left.shape, right.shape, split.shape, value.shape} == {(size,)}
            and roots.ndim == 1
            and ((roots >= 0) & (roots < size)).all()
            and (feature < len(self.features)).all()
            and all(((child[forks] > forks) & (child[forks] < size)).all() for child in (left, right))
            and np.isfinite([*value, self.threshold, self.recent_threshold]).all()
        )
        if not sound:
            raise ValueError("its trees do not hold together")


@compiled
def _walk(rows: Any, roots: Any, feature: Any, left: Any, right: Any, split: Any, value: Any) -> Any:
    odds = np.zeros(len(rows))
    for place, row in enumerate(rows):
        for node in roots:
            while feature[node] >= 0:
                node = left[node] if row[feature[node]] <= split[node] else right[node]
            odds[place] += value[node]
    return odds


@compiled
def _credit(rows: Any, roots: Any, feature: Any, left: Any, right: Any, split: Any, value: Any) -> Any:
    credit = np.zeros(rows.shape[1])
    for row in rows:
        for node in roots:
            while feature[node] >= 0:
                child = left[node] if row[feature[node]] <= split[node] else right[node]
                credit[feature[node]] += value[child] - value[node]
                node = child
    return credit
