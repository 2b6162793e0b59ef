"""A ring's score, on the scale of `model.scores`: how sure, how grave, and how much money.

    signal's share = gravity x sqrt(trust) x x / (x + conviction), where x = ln(1 + odds of its strongest pattern)
    score = 100 x noisy-or of the shares x how uncommon / (1 + (material sum / money) ^ money_power)

Signals overlap, so all but the strongest count only in part. Each factor rises strictly, so the top keeps its order.
"""

from collections import defaultdict
from itertools import groupby

import numpy as np
from scipy.special import expit

from moneytrail.flows.rings.joining import LOOPS, Ring
from moneytrail.flows.rings.typology import client_account, go_betweens
from moneytrail.flows.scope import Scope
from moneytrail.ledger.findings import money_once
from moneytrail.model.scores import TOP, combined, shared_out
from moneytrail.model.thresholds import default_threshold


def breakdown(scope: Scope, ring: Ring) -> dict[str, float]:
    p, marks, shares = scope.parameters, ring.marks, {}
    nats = np.logaddexp(0, marks.odds.astype(float))
    sure = np.sqrt(marks.trust) * nats / (nats + p.conviction)
    currency, money = scope.ledger.base_currency, money_once(scope.ledger, ring.row)
    known = bool(currency and default_threshold(currency)) or scope.threshold.given
    # A lone triangle is nothing like a web, and a threshold in a unit of unknown worth may be no one's.
    extent = dict.fromkeys(LOOPS, 1 - (1 - p.loop_link) ** max(len(ring.links(ring.by(*LOOPS))) - 2, 1))
    extent |= {"relay": _layering(scope, ring), "structuring": 1 if known else p.unknown_unit}
    for signal, gravity in p.gravity:
        if (own := marks.by(signal)).any():
            shares[signal] = TOP * gravity * float(sure[own].max()) * extent.get(signal, 1)
    if client_account(ring) is not None:  # however often it does so, that is one account passing money on
        shares = {"relay": TOP * dict(p.gravity)["relay"] * float(sure.max()) * p.go_between}
    if not shares:
        return {}
    strongest = max(shares, key=shares.__getitem__)
    shares = {signal: share * (1 if signal == strongest else p.further_signal) for signal, share in shares.items()}
    # Where nothing says what the ledger's unit is worth, its own large payments set the scale.
    material = (
        p.material_share * scope.threshold.value if known else p.material_share * float(marks.large[marks.row.argmin()])
    )
    uncommon = 1 if known and money >= scope.threshold.value else _uncommon(ring)  # no custom excuses such a sum
    return shared_out(combined(shares.values()) * uncommon / (1 + (material / money) ** p.money_power), shares)


def _uncommon(ring: Ring) -> float:
    """Where suspect patterns abound, most are some custom. A ring is not, as far as its parties seldom meet.

    That is a mean over its transfers, since a large ring of ordinary business has some strange corner by chance.
    """
    marks, rarity = ring.marks, float(ring.marks.rarity.max())
    if rarity == 1:
        return 1
    _, pattern = np.unique(marks.odds.round(3) + 1j * marks.signal, return_inverse=True)
    strange = expit(np.bincount(pattern, marks.strangeness) - 1)[pattern] * ((marks.intermediary | marks.busy) == 0)
    return rarity + (1 - rarity) * float(strange.mean())


def _layering(scope: Scope, ring: Ring) -> float:
    """One account that passes money on is a notary, an heir or a house buyer more often than a mule. Several are not.

    Go-betweens count along the longest route, and those beside it by their square root. One that keeps nothing, as
    a client account or a deposit address does, counts for less.
    """
    p, weight, depth = scope.parameters, {}, defaultdict[int, float](float)
    for party in go_betweens(ring):
        whole = ring.value[ring.source == party].sum() >= p.kept[0][0] * ring.value[ring.target == party].sum()
        weight[party] = p.keeps_nothing if whole else 1
    relayed, route = ring.by("relay"), defaultdict[int, frozenset[int]](frozenset)
    ends = list(
        zip(ring.second[relayed].tolist(), ring.source[relayed].tolist(), ring.target[relayed].tolist(), strict=True)
    )
    for _, together in groupby(ends, lambda end: end[0]):
        moment = list(together)
        for _, source, target in moment * min(len(moment), p.longest_cycle):  # order within an instant means nothing
            if source in weight and source not in route[source] and depth[source] + weight[source] > depth[target]:
                depth[target], route[target] = depth[source] + weight[source], route[source] | {source}
    longest = max(depth.values(), default=0)
    beside = max(sum(own == 1 for own in weight.values()) - longest, 0)
    return float(1 - (1 - p.go_between) ** max(longest + beside**0.5, 1))
