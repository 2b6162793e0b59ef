"""Transfers in order of party and time, so that "what did it do that week?" is two look-ups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.runtime.compiled import compiled

DAY = 86_400  # seconds
_TIME_BITS = 39  # 17,000 years of seconds
MOST_PARTIES = (1 << 63 - _TIME_BITS) - 1
FOR_EVER = (1 << _TIME_BITS) - 1


@dataclass(frozen=True)
class Timeline:
    """Each entry is one end of one transfer."""

    row: Ints  # the transfer, as `Traffic` numbers it
    key: Ints  # party and second in one ascending number

    @classmethod
    def of(cls, row: Ints, party: Ints, second: Ints) -> Self:
        """`row` ascends; `party` is aligned to it; `second` is every transfer's."""
        packed = np.sort(party.astype(np.int64) << 32 | row)
        row = packed.astype(np.int32)
        return cls(row, packed >> 32 << _TIME_BITS | second[row])

    @classmethod
    def in_order(cls, row: Ints, party: Ints, second: Ints) -> Self:
        """Of entries that are sorted already."""
        return cls(row, party.astype(np.int64) << _TIME_BITS | second)

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def party(self) -> Ints:
        return (self.key >> _TIME_BITS).astype(np.int32)

    @cached_property
    def second(self) -> Ints:
        return self.key & FOR_EVER

    def where(self, mask: Mask) -> Self:
        """The entries of the transfers that `mask` marks."""
        return self.take(np.flatnonzero(mask[self.row]))

    def take(self, places: Ints) -> Self:
        return type(self)(self.row[places], self.key[places])

    def merged(self, other: Self) -> Self:
        key = np.concatenate([self.key, other.key])
        order = np.argsort(key, kind="stable")
        return type(self)(np.concatenate([self.row, other.row])[order], key[order])

    def totals(self, parties: int) -> Ints:
        return np.bincount(self.party, minlength=parties)

    def find(self, party: Ints, second: Ints) -> Ints:
        """Where the party's entries from this second on begin. Quickest when the questions ascend."""
        return _find(self.key, party.astype(np.int32, copy=False), second)

    def between(self, party: int, first: int, last: int) -> Ints:
        """The transfers of one party from one second to another, both included."""
        own = party << _TIME_BITS
        return self.row[self.key.searchsorted(own + max(first, 0)) : self.key.searchsorted(own + last + 1)]

    def count(self, party: Ints, second: Ints, days: float) -> Ints:
        """The party's entries within so many days, before or after."""
        low, high = self.around(party, second, days)
        return high - low

    def around(self, party: Ints, second: Ints, days: float) -> tuple[Ints, Ints]:
        """Where those entries begin and end."""
        reach = int(days * DAY)
        return self.find(party, second - reach), self.find(party, second + (reach + 1))


@compiled
def _find(keys: Ints, party: Ints, second: Ints) -> Ints:
    """A search that gallops from its last answer: constant time for each of a run of ascending questions."""
    found, low = np.empty(len(party), np.int32), 0
    for question in range(len(party)):
        wanted = np.int64(party[question]) << _TIME_BITS | min(max(second[question], 0), FOR_EVER)
        high, stride = low, 1
        while low and keys[low - 1] >= wanted:
            low, high, stride = max(low - stride, 0), low - 1, stride * 2
        while high < len(keys) and keys[high] < wanted:
            low, high, stride = high + 1, min(high + stride, len(keys)), stride * 2
        while low < high:
            middle = (low + high) // 2
            if keys[middle] < wanted:
                low = middle + 1
            else:
                high = middle
        found[question] = low
    return found


def spread(low: Ints, high: Ints) -> tuple[Ints, Ints]:
    """Every position of the ranges low..high, and the range that each came from."""
    length = high - low
    which = np.repeat(np.arange(len(low)), length)
    return np.arange(len(which)) + (low - (np.cumsum(length) - length))[which], which
