"""Tables whose columns are plain arrays, which are quicker to cut and combine than a DataFrame's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled


@dataclass(frozen=True)
class Columns:
    """A part copies a column out of the whole only when it is read, as most readers need few of them."""

    def __len__(self) -> int:
        return len(getattr(self, next(iter(self.__dataclass_fields__))))

    def take(self, rows: Ints | Mask | slice) -> Self:
        part = object.__new__(type(self))
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)  # a caller may go on to change its mask
        vars(part)["_cut"] = self, rows
        return part

    if not TYPE_CHECKING:  # which would let any misspelt column pass

        def __getattr__(self, name: str) -> Any:
            if name not in self.__dataclass_fields__:
                raise AttributeError(name)
            whole, rows = self._cut
            return vars(self).setdefault(name, getattr(whole, name)[rows])


def sum_by(key: Ints, weights: Floats | Ints | Mask) -> Floats:
    """For each row, the total of the rows with its key. Keys are 0 or more."""
    return np.bincount(key, weights).astype(float, copy=False)[key]


@compiled
def monthly_sums(owner: Ints, month: Ints, values: Floats, chosen: Mask, shape: tuple[int, int]) -> Floats:
    """By owner and month, the total of the chosen rows."""
    sums = np.zeros(shape)
    for row in range(len(owner)):
        if chosen[row]:
            sums[owner[row], month[row]] += values[row]
    return sums


@compiled
def previous(key: Ints) -> Ints:
    """For each row, the last earlier row with its key, or -1. Keys are 0 or more."""
    last, before = np.full(key.max() + 1 if len(key) else 0, -1), np.empty(len(key), np.int64)
    for row in range(len(key)):
        before[row], last[key[row]] = last[key[row]], row
    return before


def paired(left: Ints, right: Ints | Mask) -> Ints:
    """One small number for each distinct pair of numbers, which may be -1."""
    return pd.factorize(left.astype(np.int64) << 32 | (right.astype(np.int64) + 1))[0]


def ratio(part: Any, whole: Any) -> Any:
    """0 where there is no whole."""
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), 0)


def components(count: int, ties: Ints) -> Ints:
    """For each of `count` things, a number that it shares with all that the pairs in `ties` lead to."""
    graph = coo_array((np.ones(len(ties)), (ties[:, 0], ties[:, 1])), (count, count))
    return connected_components(graph, directed=False)[1] if count else np.empty(0, int)
