"""Exchanges, payment firms and the like, which hold many people's money at once."""

import numpy as np

from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.parameters import FlowParameters
from moneytrail.runtime.arrays import Ints, Mask


def recognised(
    source: Ints, target: Ints, link: Ints, second: Ints, clean: Mask, parties: int, began: int, p: FlowParameters
) -> tuple[Mask, Mask]:
    """By party: whether it has many payers and many payees, week after week, and far more traffic than a busy firm.

    `link` numbers payer and payee, and `began` is the second from which the window shows the ledger's usual traffic.
    A scheme must not outgrow the search. So a hub that only collects or only pays out is none while it is new, or most
    of that money is suspect. A new one with two sides is in the second mask instead, and is still searched.
    """
    one = np.full(link.max(initial=0) + 1, -1)
    one[link] = np.arange(len(link))
    one = one[one >= 0]
    partners = np.array([np.bincount(end[one], minlength=parties) for end in (source, target)])

    def count(counted: Mask | slice) -> Ints:
        return np.bincount(source[counted], minlength=parties) + np.bincount(target[counted], minlength=parties)

    transfers, before = count(slice(None)), second < began + p.look_back * DAY
    trusted = 2 * count(before & ~clean) <= count(before)
    old = count(second < began + p.horizon * DAY) >= p.burst_size
    wide = (partners.min(axis=0) >= p.intermediary_partners) | ((partners.max(axis=0) >= p.one_sided) & old & trusted)
    wide &= transfers >= min(p.intermediary_share * len(source), p.intermediary_transfers)
    candidates = np.flatnonzero(wide)
    weekly = np.zeros((len(candidates), second.max(initial=0) // (7 * DAY) + 1))
    for end in (source, target):
        own = wide[end]
        np.add.at(weekly, (candidates.searchsorted(end[own]), second[own] // (7 * DAY)), 1)
    wide[candidates] = (weekly >= p.burst_size).sum(axis=1) >= p.intermediary_weeks
    return wide & old, wide & ~old
