"""The learnt model: LightGBM's boosted trees in its text format, within a JSON file. Nothing in it runs as code."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypedDict

import numpy as np
import pandas as pd
from scipy.special import expit

from moneytrail import flows
from moneytrail.errors import SetupError
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats
from moneytrail.runtime.files import replacing
from moneytrail.settings import Settings

LEARNT = "learnt"
HINDSIGHT = "days_of_hindsight"
SETTLED = 21  # days after which more hindsight adds little
RECENT = 7  # days: so fresh a transfer may be half of a scheme, and has a threshold of its own
ROWS_AT_ONCE = 100_000
ROWS_EXPLAINED = 500  # the SHAP values of one row cost as much as a hundred predictions
FEATURES_NAMED = 3
_MEND = "Repeat `moneytrail learn`, or drop the model with `moneytrail learn --forget`."


class Card(TypedDict, total=False):
    """What a model was fitted on, and how it did on the later slice of the labels. `learn` gives it as a row."""

    adopted: bool  # whether it beat the label-free ranking
    average_precision: float
    label_free_average_precision: float
    chance: float
    f1: float
    precision: float
    recall: float
    past_only_f1: float | None
    fitted_on: int  # bad transfers, as is the next
    judged_on: int
    judged_from: str
    features: dict[str, float]  # those that it leans on, with their mean log-odds on the bad transfers
    labels: str
    until: str
    fitted_at: str


def features_of(ledger: Ledger, settings: Settings) -> pd.DataFrame:
    """The signals, and for how long the ledger goes on after each transfer, which says how much they could see."""
    return pd.concat(_features_by_step(ledger, settings), ignore_index=True)


def _features_by_step(
    ledger: Ledger, settings: Settings, earlier: flows.History | None = None
) -> Iterator[pd.DataFrame]:
    for table in flows.features_by_step(ledger, settings, earlier):
        days = (ledger.at[-1] - ledger.at[table.index]) / np.timedelta64(1, "D")
        yield table.fillna(0).assign(**{HINDSIGHT: np.minimum(days, SETTLED).astype(np.float32)})


def lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise SetupError(
            f"A learnt model needs OpenMP: install libgomp1 on Linux, or libomp on macOS ({error})."
        ) from error
    return lightgbm


@dataclass(frozen=True)
class Model:
    trees: str
    threshold: float  # the log-odds from which a transfer is flagged
    recent_threshold: float
    card: Card

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """LightGBM's parser trusts its input, so it gets only what has the digest that it was written with."""
        if not path.exists():
            return None
        try:
            stored = json.loads(path.read_text("utf-8"))
            digest, model = stored.pop("digest"), cls(**stored)
        except (ValueError, TypeError, KeyError, AttributeError):
            model = None
        if model is None or model.digest != digest:
            raise SetupError(f"The learnt model in {path} is damaged. {_MEND}")
        return model

    def write(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(asdict(self) | {"digest": self.digest}), "utf-8")

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:16]

    @property
    def features(self) -> list[str]:
        return list(self._booster.feature_name())

    @property
    def tree_count(self) -> int:
        return int(self._booster.num_trees())

    def odds(self, table: pd.DataFrame) -> Floats:
        parts = (self._matrix(table.iloc[first : first + ROWS_AT_ONCE]) for first in range(0, len(table), ROWS_AT_ONCE))
        return np.concatenate([np.empty(0), *(self._booster.predict(part, raw_score=True) for part in parts)])

    def risk(self, table: pd.DataFrame) -> Floats:
        """From 0 to 1, with the threshold at a half."""
        threshold = np.where(table[HINDSIGHT] < RECENT, self.recent_threshold, self.threshold)
        return np.asarray(expit(self.odds(table) - threshold))

    def judge(
        self, ledger: Ledger, settings: Settings, earlier: flows.History | None = None
    ) -> tuple[Floats, pd.DataFrame]:
        """Each transfer's risk, and the features of those that it flags. What had settled `earlier` is left at 0."""
        risk, flagged = np.zeros(len(ledger)), []
        for table in _features_by_step(ledger, settings, earlier):  # all at once would not fit in memory
            risk[table.index] = self.risk(table)
            flagged.append(table[risk[table.index] >= 0.5])
        return risk, pd.concat(flagged)

    def contributions(self, table: pd.DataFrame) -> "pd.Series[float]":
        """By feature, its mean SHAP value on these transfers, in log-odds, the highest first."""
        sample = self._matrix(table.iloc[:: len(table) // ROWS_EXPLAINED + 1])
        credit = self._booster.predict(sample, pred_contrib=True, num_threads=1)[:, :-1].mean(axis=0)
        return pd.Series(credit, self.features).sort_values(ascending=False, kind="stable")

    def why(self, table: pd.DataFrame) -> str:
        credit = self.contributions(table).drop(HINDSIGHT)
        names = [str(name).replace("_", " ") for name in credit.index[credit > 0][:FEATURES_NAMED]]
        return f", mainly for these features: {', '.join(names)}" if names else ""

    @cached_property
    def _booster(self) -> Any:
        return lightgbm().Booster(model_str=self.trees)

    def _matrix(self, table: pd.DataFrame) -> Any:
        if missing := [name for name in self.features if name not in table]:
            raise SetupError(f"The learnt model reads the signal {missing[0]}, which this version lacks. {_MEND}")
        return np.ascontiguousarray(table[self.features].to_numpy(np.float32))
