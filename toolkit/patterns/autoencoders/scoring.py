"""Labels shapes with the autoencoders. Torch is imported only when a shape is first scored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from moneytrail.errors import SetupError
from moneytrail.patterns.shapes import PATTERNS, Shape
from moneytrail.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from moneytrail.patterns.autoencoders.model import Autoencoders

UNFAMILIAR = "unfamiliar"
LABELS = (*PATTERNS, UNFAMILIAR)
WEIGHTS = "autoencoders.safetensors"
SHIPPED = Path(__file__).parent / "models" / WEIGHTS
DECIMALS = 6  # far coarser than what the order of a sum can change in double precision


@dataclass(frozen=True)
class Score:
    pattern: str  # one of LABELS
    error: float  # the lowest calibrated error; above 1, no model knows the shape


def choose(errors: Floats) -> Ints:
    """For each row of calibrated errors, its place in LABELS."""
    return np.where(errors.min(axis=1) > 1, len(PATTERNS), errors.argmin(axis=1))


class Scorer:
    """Scores with the models that `train` adopted in the folder `models`, or else with the shipped ones."""

    def __init__(self, models: Path, weights: bytes | None = None) -> None:
        """A cluster's worker, which does not have the folder, is given the `weights`."""
        self.path = models / WEIGHTS if (models / WEIGHTS).exists() else SHIPPED
        self.weights = weights or self.path.read_bytes()
        self.version = hashlib.sha256(self.weights).hexdigest()[:16]
        self._known: dict[Shape, Score] = {}
        self._lock = Lock()

    def prepare(self) -> None:
        """Import torch before any thread begins. Other libraries look for it, and fail on meeting half of it."""
        import_module("torch")

    @cached_property
    def autoencoders(self) -> "Autoencoders":
        from safetensors import SafetensorError

        from moneytrail.patterns.autoencoders.model import Autoencoders

        try:
            return Autoencoders.load(self.weights).double()
        except (SafetensorError, RuntimeError) as error:
            raise SetupError(
                f"{self.path} is damaged or holds other models. Delete it to go back to the shipped models."
            ) from error

    def score(self, shapes: Sequence[Shape]) -> list[Score]:
        """A score for each shape, which depends on that shape alone."""
        with self._lock:
            return self._score(shapes)

    def _score(self, shapes: Sequence[Shape]) -> list[Score]:
        if new := [shape for shape in dict.fromkeys(shapes) if shape not in self._known]:
            from moneytrail.patterns.autoencoders.one_thread import one_thread
            from moneytrail.patterns.autoencoders.samples import Samples

            with one_thread():
                errors = self.autoencoders.errors(Samples.of(new)).round(DECIMALS)
            for shape, label, error in zip(new, choose(errors), errors.min(axis=1).tolist(), strict=True):
                self._known[shape] = Score(LABELS[label], error)
        return [self._known[shape] for shape in shapes]
