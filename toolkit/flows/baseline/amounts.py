"""How common an amount is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints

BIN = 0.001  # amounts are binned by their logarithm, 0.1% apart
BINS = 1 << 16
_SMALLEST, _LARGEST = 1e-9, 1e18


def amount_bin(value: Floats) -> Ints:
    return (np.log(np.clip(value, _SMALLEST, _LARGEST) / _SMALLEST) / BIN).astype(np.int32)


@dataclass(frozen=True)
class Amounts:
    """An empirical distribution function."""

    below: Floats  # by bin, the number of payments under it

    @classmethod
    def of(cls, histogram: Floats) -> Self:
        return cls(np.concatenate([[0], np.cumsum(histogram)]))

    def share(self, bins: Ints, reach: int | None = None) -> Floats:
        """The share of payments within `reach` bins of each or, without that, at least as large. Never zero."""
        every = np.arange(BINS)
        low, high = (
            (every, BINS) if reach is None else (np.maximum(every - reach, 0), np.minimum(every + reach + 1, BINS))
        )
        return np.asarray(((self.below[high] - self.below[low] + 1) / (self.below[-1] + 1))[bins])

    def quantile(self, share: float) -> float:
        return float(_SMALLEST * np.exp(BIN * np.searchsorted(self.below, share * self.below[-1])))

    def largeness(self, bins: Ints, rarest: float) -> Floats:
        """The likelihood ratio of an amount, in a scheme whose amounts are log-uniform in their rank from the top.

        With u the share of payments that are as large, the ratio is 1 / ((u + rarest) ln(1 + 1 / rarest)).
        """
        return np.asarray(1 / ((self.share(bins) + rarest) * np.log1p(1 / rarest)))
