"""How far passing money on is this ledger's custom, as it is where deposit addresses forward all that they get."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.flows.baseline.summary import NEVER
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.parameters import FlowParameters
from moneytrail.runtime.arrays import Floats, Ints

_ROUNDS = 8  # of expectation-maximisation
_KINDS, _MANNERS = 6, 4


@dataclass(frozen=True)
class Custom:
    """It is fitted apart for receivers with a past and without, and by whether the payer is new or an intermediary."""

    p: FlowParameters
    kind: Ints  # by transfer, as a receipt
    receipts: Ints  # by kind

    @classmethod
    def of(cls, traffic: Traffic) -> Self:
        first = np.where(traffic.past.last > NEVER, NEVER, -NEVER)
        for end in (traffic.source, traffic.target):
            np.minimum.at(first, end, traffic.second)
        old = first[traffic.target] < traffic.second - traffic.p.episode * DAY
        kind = 3 * old + np.where(traffic.intermediary[traffic.source], 2, traffic.opens)
        return cls(traffic.p, kind, np.bincount(kind[traffic.received.row], minlength=_KINDS))

    def beyond(self, ratio: Floats, receipt: Ints, manner: Ints | int = 0) -> Floats:
        """Likelihood ratios L against chance become L / (1 + e L) against chance and custom.

        e is the share of such receipts that ordinary business passes on in that manner. It is the weight of a mixture,
        fitted by EM, less what schemes may account for.
        """
        cells, cell = np.unique(_MANNERS * receipt + manner, return_inverse=True)
        total, group = np.bincount(cell, ratio), _MANNERS * self.kind[cells // _MANNERS] + cells % _MANNERS
        receipts = np.repeat(self.receipts, _MANNERS) + 1
        share = np.full(len(receipts), 0.02)
        for _ in range(_ROUNDS):
            odds = share[group] * total
            share = np.bincount(group, odds / (odds + 1), len(share)) / receipts
        custom = np.maximum(share - self.p.relayers - self.p.custom_parties / receipts, 0)
        return np.asarray(ratio / (1 + custom[group[cell]] * ratio))
