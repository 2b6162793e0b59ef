"""Every flow signal, run on one window."""

from dataclasses import dataclass, replace

import numpy as np

from moneytrail.flows.baseline.custom import Custom
from moneytrail.flows.baseline.habits import Habits
from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.recurring import Recurring
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals import chains, fans
from moneytrail.flows.signals.corridors import corridors
from moneytrail.flows.signals.cycles import cycles
from moneytrail.flows.signals.dormancy import dormancy
from moneytrail.flows.signals.hops import Hops
from moneytrail.flows.signals.loops import loops
from moneytrail.flows.signals.pools import Pools
from moneytrail.flows.signals.scores import RECEIVER, SENDER, Scores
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


def search(traffic: Traffic, baseline: Baseline, own: slice) -> Search:
    """`own` are the transfers that are being judged."""
    if not len(traffic):
        return Search(dict.fromkeys(SIGNALS, Scores.none()), np.empty(0, np.int64))
    found, crowded = _shapes(traffic, baseline, fans.fan_in(traffic, baseline), fans.fan_out(traffic, baseline))
    found |= {
        "surge": surges(traffic),
        "structuring": structuring(traffic),
        "dormancy": dormancy(traffic),
        "corridor": corridors(traffic),
    }
    for name, actor in (("fan_in", RECEIVER), ("fan_out", SENDER)):
        found[name] = Scores.joined(found[name], fans.slow(traffic, baseline, actor, found[name]))
    found["ring"] = support(traffic, baseline, found)
    if traffic.without_past(traffic.second[own][:1]).any():
        found |= {name: Scores.joined(found[name], scores) for name, scores in _repeated(traffic).items()}
    return Search(found, crowded)


def _repeated(whole: Traffic) -> dict[str, Scores]:
    """Schemes that begin in the ledger's first month and are run again, sought among the pairs that recur."""
    recurring = Recurring.of(whole)
    traffic, baseline = recurring.traffic, Baseline.of(recurring.traffic, whole)
    found, _ = _shapes(traffic, baseline, *fans.recurring(recurring, baseline))
    for name in found.keys() - {"relay", "cycle"}:  # weekly trade has every shape, but passes no sum on or round
        found[name] = found[name].take(~recurring.standing[found[name].row])
    found["surge"] = surges(replace(traffic, opens=np.zeros_like(traffic.opens)))  # in cash alone
    found = {name: replace(scores, odds=scores.odds + np.log(whole.p.recurs)) for name, scores in found.items()}
    return found | {"ring": support(traffic, baseline, found)}


def _shapes(
    traffic: Traffic, baseline: Baseline, gathered: Scores, scattered: Scores
) -> tuple[dict[str, Scores], Ints]:
    """The signals that read who pays whom, given the fans, and the receipts that were crowded."""
    paying, custom = Habits.of(traffic, traffic.sent), Custom.of(traffic)
    hops, pools = (
        Hops.of(traffic, baseline, paying, custom),
        Pools.of(traffic, Habits.of(traffic, traffic.received), paying, custom),
    )
    found = {
        "fan_in": gathered,
        "fan_out": scattered,
        "gather_scatter": fans.gather_scatter(traffic, baseline, gathered, scattered),
        "relay": chains.relays(traffic, baseline, hops, pools),
        "trail": chains.trails(traffic, baseline, hops),
        "cycle": cycles(traffic, baseline, hops),
        **loops(traffic, baseline),
    }
    return found, hops.crowded
