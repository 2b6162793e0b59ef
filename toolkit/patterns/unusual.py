"""Choosing each window's unusual flows.

Among all flows, a scheme drowns in its members' everyday dealings. Among the transfers that the flow signals and the
scenarios doubt, it tends to stand alone.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.ledger import Ledger
from moneytrail.patterns.shapes import SMALLEST_COMMUNITY
from moneytrail.runtime.arrays import Floats
from moneytrail.windows.calendar import Span
from moneytrail.windows.graph import Graph, between_accounts, pair_numbers

LEAST_SCORE = 0.2  # of a transfer, in nats: nearly one chance in five that it is laundering
# A scheme takes weeks, and one week of a scatter-gather is only a fan. So earlier flows that join on are added.
LOOK_BACK = pd.Timedelta(days=28)


@dataclass(frozen=True)
class UnusualFlows:
    windows: Sequence[Span]  # those that the transfers may lie in; the last is the one that they belong to
    transfers: Ledger
    scores: Floats
    among: Ledger  # all transfers of the last window


def unusual_flows(ledger: Ledger, scores: Floats, windows: Sequence[Span]) -> Iterator[UnusualFlows]:
    """For each window that has any: all transfers of the unusual pairs in it, and of those connected to them.

    A pair is unusual if one of its transfers scores LEAST_SCORE. Groups too small for a pattern are left out.
    """
    pairs, unusual = pair_numbers(*ledger.ends), (scores >= LEAST_SCORE) & between_accounts(ledger)
    candidates = np.flatnonzero(pd.Series(pairs).isin(pairs[unusual]))
    times, ends = ledger.at[candidates], [window.end for window in windows]
    for last, window in enumerate(windows):
        reach = windows[bisect_right(ends, window.start - LOOK_BACK) : last + 1]
        rows = candidates[slice(*np.searchsorted(times, [reach[0].start.asm8, window.end.asm8]))]
        rows = rows[np.isin(pairs[rows], pairs[rows[unusual[rows]]])]
        if not (is_new := unusual[rows] & (ledger.at[rows] >= window.start.asm8)).any():
            continue
        graph = Graph.of(ledger.sender[rows], ledger.receiver[rows], ledger.value[rows])
        component = graph.components()
        group = component[np.searchsorted(graph.nodes, ledger.sender[rows])]
        rows = rows[np.isin(group, group[is_new]) & (np.bincount(component)[group] >= SMALLEST_COMMUNITY)]
        if len(rows):
            yield UnusualFlows(reach, ledger.take(rows), scores[rows], ledger.between(window.start, window.end))
