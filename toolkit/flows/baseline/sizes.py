"""How common an amount is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints

STEP = 0.001  # amounts are compared on a ladder whose rungs are 0.1% apart
_SMALLEST, _LARGEST = 1e-9, 1e18
RUNGS = 1 << 16
_RAREST = 0.002  # the share of payments beyond which "larger" adds little


def rung(value: Floats) -> Ints:
    return (np.log(np.clip(value, _SMALLEST, _LARGEST) / _SMALLEST) / STEP).astype(np.int32)


@dataclass(frozen=True)
class Sizes:
    below: Ints  # by rung, the number of payments under it

    @classmethod
    def of(cls, rungs: Ints) -> Self:
        return cls(np.concatenate([[0], np.cumsum(np.bincount(rungs, minlength=RUNGS))]))

    def share(self, low: Ints, high: Ints | int = RUNGS) -> Floats:
        """The share of payments from rung `low` to rung `high`, both included. Never zero."""
        count = self.below[np.minimum(high + 1, RUNGS)] - self.below[np.maximum(low, 0)]
        return np.asarray((count + 1) / (self.below[-1] + 1))

    def quantile(self, share: float) -> float:
        return float(_SMALLEST * np.exp(STEP * np.searchsorted(self.below, share * self.below[-1])))


def largeness(share_as_large: Floats) -> Floats:
    """How much likelier an amount is in a scheme that moves large sums: the top 1% is as likely as the next 9%."""
    return np.asarray(1 / ((share_as_large + _RAREST) * np.log1p(1 / _RAREST)))
