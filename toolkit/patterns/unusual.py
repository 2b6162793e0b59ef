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


def unusual_flows(ledger: Ledger, scores: "pd.Series[float]", windows: Sequence[Span]) -> Iterator[UnusualFlows]:
    """For each window that has any: all transfers of the unusual pairs in it, and of those connected to them.

    `scores` are of the rows that have one. A pair is unusual if one of its transfers scores LEAST_SCORE. Groups too
    small for a pattern are left out.
    """
    doubted = ledger.take(scores.index[scores >= LEAST_SCORE].to_numpy())
    ever = pd.Index(np.unique(pair_numbers(*doubted.ends)[between_accounts(doubted)]))
    candidates = ledger.rows_where(lambda part: ever.get_indexer(pd.Index(pair_numbers(*part.ends))) >= 0)
    flows, own_scores = ledger.take(candidates), np.asarray(scores.reindex(candidates, fill_value=0), np.float64)
    pairs, unusual, ends = pair_numbers(*flows.ends), own_scores >= LEAST_SCORE, [window.end for window in windows]
    for last, window in enumerate(windows):
        reach = windows[bisect_right(ends, window.start - LOOK_BACK) : last + 1]
        rows = np.arange(flows.rows_before(reach[0].start), flows.rows_before(window.end))
        rows = rows[np.isin(pairs[rows], pairs[rows[unusual[rows]]])]
        if not (is_new := unusual[rows] & (flows.at[rows] >= window.start.asm8)).any():
            continue
        graph = Graph.of(flows.sender[rows], flows.receiver[rows], flows.value[rows])
        component = graph.components()
        group = component[np.searchsorted(graph.nodes, flows.sender[rows])]
        rows = rows[np.isin(group, group[is_new]) & (np.bincount(component)[group] >= SMALLEST_COMMUNITY)]
        if len(rows):
            yield UnusualFlows(reach, flows.take(rows), own_scores[rows], ledger.between(window.start, window.end))
