"""Amounts that cannot be meant. They are left out of the search, so that they change nothing else."""

import numpy as np

from moneytrail.flows.parameters import FlowParameters
from moneytrail.runtime.arrays import Floats, Mask

_TOP = 0.99  # the quantile that stands for a large amount


def absurd(value: Floats, p: FlowParameters) -> Mask:
    """Values far beyond the ledger's large ones, as when an account number lands in the column of amounts."""
    paid = value[value > 0]
    return value > (p.absurd_multiple * np.quantile(paid, _TOP, method="lower") if len(paid) else np.inf)
