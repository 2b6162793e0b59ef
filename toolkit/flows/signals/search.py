"""Every flow signal, run on one window."""

from dataclasses import dataclass

import numpy as np

from moneytrail.flows.baseline.custom import Custom
from moneytrail.flows.baseline.habits import Habits
from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals import chains, fans
from moneytrail.flows.signals.corridors import corridors
from moneytrail.flows.signals.cycles import cycles
from moneytrail.flows.signals.dormancy import dormancy
from moneytrail.flows.signals.hops import Hops
from moneytrail.flows.signals.loops import loops
from moneytrail.flows.signals.pools import Pools
from moneytrail.flows.signals.scores import Scores
from moneytrail.flows.signals.structuring import structuring
from moneytrail.flows.signals.support import support
from moneytrail.flows.signals.surges import surges
from moneytrail.runtime.arrays import Ints

SIGNALS = (
    "fan_in",
    "fan_out",
    "gather_scatter",
    "relay",
    "trail",
    "cycle",
    "scatter_gather",
    "bipartite",
    "web",
    "surge",
    "structuring",
    "dormancy",
    "corridor",
    "ring",
)


@dataclass(frozen=True)
class Search:
    signals: dict[str, Scores]  # in the order of SIGNALS
    crowded: Ints  # the receipts that were not followed for the whole wait


def search(traffic: Traffic, baseline: Baseline) -> Search:
    if not len(traffic):
        return Search(dict.fromkeys(SIGNALS, Scores.none()), np.empty(0, np.int64))
    paying, custom = Habits.of(traffic, traffic.sent), Custom.of(traffic)
    hops, pools = (
        Hops.of(traffic, baseline, paying, custom),
        Pools.of(traffic, Habits.of(traffic, traffic.received), paying, custom),
    )
    gathered, scattered = fans.fan_in(traffic, baseline), fans.fan_out(traffic, baseline)
    found = {
        "fan_in": gathered,
        "fan_out": scattered,
        "gather_scatter": fans.gather_scatter(traffic, baseline, gathered, scattered),
        "relay": chains.relays(traffic, baseline, hops, pools),
        "trail": chains.trails(traffic, baseline, hops),
        "cycle": cycles(traffic, baseline, hops),
        **loops(traffic, baseline),
        "surge": surges(traffic),
        "structuring": structuring(traffic),
        "dormancy": dormancy(traffic),
        "corridor": corridors(traffic),
    }
    return Search(found | {"ring": support(traffic, baseline, found)}, hops.crowded)
