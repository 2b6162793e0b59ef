"""What is remembered of the transfers before a window: by party, by pair of parties, and of amounts."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from moneytrail.flows.baseline.amounts import BINS
from moneytrail.runtime.arrays import Floats, Ints, Mask

NEVER = -(1 << 62)  # a second before every ledger


def pair_key(one: Ints, other: Ints) -> Ints:
    """One number for two parties, whichever of them pays."""
    return np.asarray(np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other))


def pair_ends(key: Ints) -> tuple[Ints, Ints]:
    return key >> 32, key & 0xFFFFFFFF


@dataclass(frozen=True)
class Summary:
    """Counts and money leave out what was suspect. Counts fade with the half-life `memory`. Times are seconds."""

    # By party
    payees: Floats  # relationships that it opened by paying
    payers: Floats  # and by being paid
    transfers: Floats  # within established relationships, or in cash
    last: Ints  # its last transfer, or NEVER
    largest: Floats
    intermediary: Mask  # it was recognised as one
    # By pair
    pair: Ints  # `pair_key`, ascending
    pair_money: Floats
    pair_last: Ints
    # Of the ledger
    amounts: Floats  # payments by `amount_bin`
    openings: float  # relationships opened
    rows: int
    began: int  # when its traffic got going, or NEVER

    @classmethod
    def empty(cls, parties: int) -> Self:
        counts, none = np.zeros(parties), np.empty(0, np.int64)
        return cls(
            counts,
            counts,
            counts,
            np.full(parties, NEVER),
            counts,
            counts > 0,
            none,
            np.empty(0),
            none,
            np.zeros(BINS),
            0,
            0,
            NEVER,
        )

    def find(self, pair: Ints) -> Ints:
        """Each pair's place, or -1."""
        place = self.pair.searchsorted(pair)
        return np.where(np.append(self.pair, -1)[place] == pair, place, -1)

    def renumbered(self, number: Ints, parties: int) -> Self:
        """`number` is each party's new one."""

        def moved(values: Any, otherwise: int = 0) -> Any:
            result = np.full(parties, otherwise, values.dtype)
            result[number] = values
            return result

        pair = pair_key(*(number[end] for end in pair_ends(self.pair)))
        order = np.argsort(pair, kind="stable")
        return replace(
            self,
            payees=moved(self.payees),
            payers=moved(self.payers),
            transfers=moved(self.transfers),
            last=moved(self.last, NEVER),
            largest=moved(self.largest),
            intermediary=moved(self.intermediary),
            pair=pair[order],
            pair_money=self.pair_money[order],
            pair_last=self.pair_last[order],
        )
