"""What a transfer's place beside a suspect pattern adds: the signal `ring`."""

from collections.abc import Mapping

import numpy as np

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.timeline import DAY, Timeline, spread
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.loops import LOOP_SIGNALS
from moneytrail.flows.signals.scores import RECEIVER, SENDER, Scores


def support(traffic: Traffic, baseline: Baseline, signals: Mapping[str, Scores]) -> Scores:
    offshoots = _offshoots(traffic, baseline, Scores.joined(*(signals[name] for name in LOOP_SIGNALS)))
    found, surges = Scores.joined(*signals.values()), signals.get("surge", Scores.none())
    between = _repeats(traffic, found.take(traffic.new[found.row]), traffic.p.token)
    in_cash = _repeats(traffic, surges.take(traffic.cash[surges.row]), 1 / traffic.p.outgrown)
    return Scores.joined(offshoots, between, in_cash)


def _repeats(traffic: Traffic, found: Scores, least: float) -> Scores:
    """Suspect money establishes nothing: what its payer pays its payee next is as suspect, if `least` as large."""
    found = found.take((found.odds > traffic.p.suspect_odds) & (found.belief > 0.5))
    if not len(found):
        return found
    link = 2 * traffic.pair + (traffic.source < traffic.target)
    found = found.take(np.lexsort((found.belief, -traffic.second[found.row])))
    origin = np.full(2 * len(traffic.pairs), -1)
    origin[link[found.row]] = np.arange(len(found))  # the last one written is the earliest
    rows = np.flatnonzero(origin[link] >= 0)
    first = found.take(origin[link[rows]])
    kept = (traffic.second[rows] >= traffic.second[first.row]) & (rows != first.row)
    kept &= traffic.value[rows] >= least * traffic.value[first.row]
    return Scores.of(rows[kept], first.odds[kept], first.actor[kept], first.member[kept], first.trust[kept])


def _offshoots(traffic: Traffic, baseline: Baseline, webs: Scores) -> Scores:
    """Other openings of a web's parties meanwhile. Each has the odds n w / (rate x days), if a scheme has n."""
    p, webs, parts = traffic.p, webs.take(webs.belief > 0.1), []
    for end in (traffic.source, traffic.target):
        line = Timeline.of(np.arange(len(webs)), end[webs.row], traffic.second[webs.row])
        for actor, near, far in (
            (SENDER, baseline.sender, baseline.receiver),
            (RECEIVER, baseline.receiver, baseline.sender),
        ):
            low, high = (near.line.find(line.party, line.second + edge * p.horizon * DAY) for edge in (-1, 1))
            entry, which = spread(low, np.where(high - low > p.weighed, low, high))
            rows, web = near.line.row[entry], webs.take(line.row[which])
            days = 2 * (abs(near.line.second[entry] - line.second[which]) / DAY + p.episode)
            ratio = p.offshoots * np.exp(far.oddness[rows] + baseline.link[rows]) / (near.rate[rows] * days)
            parts.append(Scores.of(rows, web.odds, actor, web.member * ratio / (1 + ratio), web.trust))
    return Scores.joined(*parts)
