"""A corridor: a customer deals, in earnest, with a high-risk country. Habit does not excuse it."""

import numpy as np

from moneytrail.flows.baseline.amounts import amount_bin
from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.scores import RECEIVER, SENDER, Scores


def corridors(traffic: Traffic) -> Scores:
    """The odds are those of a payment being smaller than the weeks' sum, lowered where many customers deal there."""
    scope, p, parts = traffic.scope, traffic.p, []
    if scope.listed.max(initial=-1) < 0:
        return Scores.none()
    ends = scope.listed[scope.ledger.sender[traffic.row]], scope.listed[scope.ledger.receiver[traffic.row]]
    for actor, party, near, far in ((SENDER, traffic.source, *ends), (RECEIVER, traffic.target, *ends[::-1])):
        rows = np.flatnonzero((far >= 0) & (near != far) & scope.ours[party])
        line = Timeline.of(rows, party[rows], traffic.second)
        moved, reach = np.append(0, np.cumsum(traffic.value[line.row])), p.horizon * DAY
        moved = (
            moved[line.find(line.party, line.second + reach + 1)] - moved[line.find(line.party, line.second - reach)]
        )
        common = len(np.unique(line.party)) / (traffic.customers + 1 / p.schemers)
        size = traffic.amounts.share(amount_bin(moved))
        odds = np.log(p.schemers / max(common, p.schemers)) + np.log((1 - size + 1e-9) / (size + p.rarest)) - 1
        parts.append(Scores.of(line.row, odds, actor, np.minimum(traffic.value[line.row] / (p.token * moved), 1)))
    return Scores.joined(*parts)
