"""Exchanges, payment firms and the like, which hold many people's money at once."""

import numpy as np

from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.parameters import FlowParameters
from moneytrail.runtime.arrays import Ints, Mask


def recognised(source: Ints, target: Ints, link: Ints, second: Ints, parties: int, p: FlowParameters) -> Mask:
    """By party: whether it has many payers and many payees, week after week, and far more traffic than a busy firm.

    `link` numbers payer and payee.
    """
    one = np.full(link.max(initial=0) + 1, -1)
    one[link] = np.arange(len(link))
    one = one[one >= 0]
    partners = np.array([np.bincount(end[one], minlength=parties) for end in (source, target)])
    wide = (partners.min(axis=0) >= p.intermediary_partners) | (partners.max(axis=0) >= p.one_sided)
    transfers = np.bincount(source, minlength=parties) + np.bincount(target, minlength=parties)
    wide &= transfers >= min(p.intermediary_share * len(source), p.intermediary_transfers)
    candidates = np.flatnonzero(wide)
    weekly = np.zeros((len(candidates), second.max(initial=0) // (7 * DAY) + 1))
    for end in (source, target):
        own = wide[end]
        np.add.at(weekly, (candidates.searchsorted(end[own]), second[own] // (7 * DAY)), 1)
    wide[candidates] = (weekly >= p.burst_size).sum(axis=1) >= p.intermediary_weeks
    return np.asarray(wide)
