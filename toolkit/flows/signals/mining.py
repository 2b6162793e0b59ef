"""Every flow signal, run on one ledger."""

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals import chains, fans, layers
from moneytrail.flows.signals.corridors import corridors
from moneytrail.flows.signals.cycles import cycles
from moneytrail.flows.signals.dormancy import dormancy
from moneytrail.flows.signals.evidence import Evidence
from moneytrail.flows.signals.hops import Hops
from moneytrail.flows.signals.overlap import unless_explained
from moneytrail.flows.signals.structuring import structuring
from moneytrail.flows.signals.surges import surges
from moneytrail.ledger import Ledger
from moneytrail.model.thresholds import reporting_threshold
from moneytrail.settings import Settings

SIGNALS = (
    "fan_in",
    "fan_out",
    "gather_scatter",
    "relay",
    "trail",
    "cycle",
    "scatter_gather",
    "bipartite",
    "surge",
    "structuring",
    "dormancy",
    "corridor",
)


def mine(traffic: Traffic, baseline: Baseline, ledger: Ledger, settings: Settings) -> dict[str, Evidence]:
    if not len(traffic):
        return dict.fromkeys(SIGNALS, Evidence.none())
    hops = Hops.of(traffic, baseline)
    gathered, scattered = fans.fan_in(traffic, baseline), fans.fan_out(traffic, baseline)
    found = {
        "fan_in": gathered,
        "fan_out": scattered,
        "gather_scatter": fans.gather_scatter(traffic, baseline, gathered, scattered),
        "relay": chains.relays(traffic, baseline, hops),
        "trail": chains.trails(traffic, baseline, hops),
        "cycle": cycles(traffic, baseline, hops),
        "scatter_gather": layers.scatter_gather(traffic, baseline),
        "bipartite": layers.bipartite(traffic, baseline),
        "surge": surges(traffic),
        "structuring": structuring(traffic, reporting_threshold(settings, ledger.base_currency).value),
        "dormancy": dormancy(traffic),
        "corridor": corridors(traffic, ledger, settings.high_risk_countries),
    }
    doubtful = {name: unless_explained(found[name], found.values(), 0) for name in ("scatter_gather", "bipartite")}
    return found | doubtful | {"trail": unless_explained(found["trail"], found.values())}
