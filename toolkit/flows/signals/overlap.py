"""A strong shape makes weaker ones as by-products: any stranger who pays into a fan-in starts a trail."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from moneytrail.flows.signals.evidence import Evidence

_LEFT_OVER = 0.3  # the belief that remains in the rest of a by-product


def unless_explained(found: Evidence, others: Iterable[Evidence], below: float = np.inf) -> Evidence:
    """Doubt the rest of each shape that has odds `below` a bar, and lies at least half in stronger ones."""
    inside = np.zeros(len(found.row), bool)
    for other in others:
        shared = other.raised().among(found.row)
        places = found.row.searchsorted(shared.row)
        inside[places] |= shared.odds > found.odds[places]
    _, shape = np.unique(found.odds.round(6), return_inverse=True)  # a shape's transfers share their odds
    on_it = found.member >= 0.5
    explained = 2 * np.bincount(shape, inside & on_it) >= np.maximum(np.bincount(shape, on_it), 1)
    doubted = explained[shape] & ~inside & (found.odds < below)
    return replace(found, member=found.member * np.where(doubted, _LEFT_OVER, 1))
