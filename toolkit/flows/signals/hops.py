"""Hops: a transfer into a party, and one out of it soon after. Chains and cycles are made of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.sizes import RUNGS, STEP
from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled
from moneytrail.runtime.text import counted

WAIT = 14  # days that money may rest
ONWARD = 64  # payments followed from one receipt; at a busier party the wait is halved until no more are left
FEW = 12  # among more brief relationships than this, time alone singles out none
GOES_ON = 0.8  # the probability that a chain has a further hop
KNOWN = 0.15  # the share of a scheme's transfers that are cash, or go to a party that was paid before
# Money is passed on whole, less a small or a large fee, or less a cut: (least, most) as log(out / in), and how often.
_KEPT = (((-0.001, 0.001), 0.25), ((-0.03, 0.001), 0.25), ((-0.08, 0.001), 0.25), ((-0.22, 0.03), 0.25))
_BANDS = np.array([[round(edge / STEP) for edge in band] for band, _ in _KEPT])
_LAGS = np.array([0.25, 1, 4, WAIT])  # days
_TRUST = 20  # payments of its own that weigh as much as the ledger's amounts


@dataclass(frozen=True)
class Hops:
    """Grouped by `first`. Hops within tied times run both ways, since order there means nothing."""

    first: Ints
    then: Ints
    lag: Floats  # days
    rate: Floats  # of such payments a day, by chance, at that lag
    match: Floats  # how much likelier the second amount is if it passes the first on
    fresh: Mask  # both are brief relationships, among few
    cuts: tuple[str, ...]

    @classmethod
    def of(cls, traffic: Traffic, baseline: Baseline) -> Self:
        receipts, sent = traffic.received, traffic.sent
        party, second = receipts.party, receipts.second
        low, high = sent.find(party, second), sent.find(party, second + WAIT * DAY + 1)
        crowded = busy = np.flatnonzero(high - low > ONWARD)
        for halvings in range(1, 22):
            high[busy] = sent.find(party[busy], second[busy] + (WAIT * DAY >> halvings) + (halvings < 21))
            busy = busy[high[busy] - low[busy] > ONWARD]
        fresh_before = np.concatenate([[0], np.cumsum(traffic.fresh[sent.row])])
        few = traffic.fresh[receipts.row] & (fresh_before[high] - fresh_before[low] <= FEW)
        standing = ~traffic.brief & ~traffic.cash
        arguments = (
            (low, high, few, traffic.rung[receipts.row], standing[receipts.row]),
            (traffic.fresh[sent.row], traffic.rung[sent.row], standing[sent.row]),
        )
        count = _pair(*arguments, np.empty((2, 0), np.int32))
        entries = np.empty((2, count), np.int32)
        _pair(*arguments, entries)
        first, then = receipts.row[entries[0]], sent.row[entries[1]]
        kept = (traffic.source[first] != traffic.target[then]) | traffic.cash[first]  # a refund goes nowhere
        (arrival, departure), first, then = entries[:, kept], first[kept], then[kept]
        lag = (traffic.second[then] - traffic.second[first]) / DAY
        rate = baseline.sender.rate[then] + _echo(traffic, baseline)[np.searchsorted(_LAGS, lag)]
        known = np.flatnonzero(~traffic.fresh[then])
        rate[known] = _known_rate(traffic, sent, departure[known]) / KNOWN
        cuts = (
            f"Chains and cycles: at {counted(len(np.unique(party[crowded])), 'busy account')}, money was followed "
            f"into at most the next {ONWARD} payments, not for the full {WAIT} days.",
        )
        fresh = few[arrival] & traffic.fresh[then]
        return cls(first, then, lag, rate, _match(traffic, first, then), fresh, cuts if len(crowded) else ())

    def timing(self, traffic: Traffic, usual_wait: float) -> Floats:
        """The log-likelihood ratio of each hop's coming when it does, in a scheme that waits so many days."""
        scale = 2 * usual_wait
        density = 3 / scale / (1 + np.maximum(self.lag, traffic.tick / 4) / scale) ** 4  # Lomax: some waits are long
        return np.asarray(np.log(GOES_ON * density / self.rate))


@compiled
def _pair(receipts: tuple[Ints, Ints, Mask, Ints, Mask], payments: tuple[Mask, Ints, Mask], out: Ints) -> int:
    """Count the hops worth weighing, and write them down if `out` has room."""
    (low, high, few, rung_in, standing_in), (fresh, rung_out, standing_out) = receipts, payments
    count = 0
    for i in range(len(low)):
        for j in range(low[i], high[i]):
            band = 1 if standing_in[i] and standing_out[j] else -1  # between old partners only a close match is news
            if (few[i] and fresh[j]) or _BANDS[band, 0] <= rung_out[j] - rung_in[i] <= _BANDS[band, 1]:
                if count < out.shape[1]:
                    out[0, count], out[1, count] = i, j
                count += 1
    return count


def _echo(traffic: Traffic, baseline: Baseline) -> Floats:
    """By lag: the payments a day that, in this ledger, follow a receipt beyond what rates explain."""
    receipts, sent = baseline.receiver.line, baseline.sender.line
    party, second = receipts.party, receipts.second

    def followed(start: float, end: float) -> float:
        low, high = (sent.find(party, second + int(days * DAY)) for days in (start, end))
        return float((high > low).sum() / (len(receipts) + 100))

    edges = np.concatenate([[0], _LAGS + 1 / DAY])
    rates = np.array([followed(edges[i], edges[i + 1]) for i in range(len(_LAGS))])
    usual = np.array([followed(WAIT, WAIT + width) for width in np.maximum(np.diff(edges), traffic.tick)])
    return np.asarray(np.maximum(rates - usual, 0) / np.maximum(np.diff(edges), traffic.tick))


def _known_rate(traffic: Traffic, sent: Timeline, entry: Ints) -> Floats:
    """A party's payments a day in cash or to known parties: its average, or more if it is busier just then."""
    known, party, second = sent.where(~traffic.fresh), sent.party[entry], sent.second[entry]
    average = known.totals(traffic.parties)[party] / traffic.days
    return np.asarray(np.maximum(average, (known.count(party, second, 3) - 1) / 6))


def _match(traffic: Traffic, first: Ints, then: Ints) -> Floats:
    """A match means little if the party, or everyone, often pays that amount."""
    sent = traffic.sent
    own = Timeline.of(np.arange(len(sent)), sent.party, traffic.rung[sent.row]).key
    by_size = Timeline(sent.row, np.sort(own))
    others = sent.totals(traffic.parties) - 1
    arrived, change = traffic.rung[first].astype(np.int64), traffic.rung[then] - traffic.rung[first]
    match = np.zeros(len(first))
    for (least, most), (_, weight) in zip(_BANDS, _KEPT, strict=True):
        hop = np.flatnonzero((least <= change) & (change <= most))
        party, low, high = traffic.source[then[hop]], arrived[hop] + least, np.minimum(arrived[hop] + most, RUNGS)
        alike = by_size.find(party, high + 1) - by_size.find(party, low) - 1
        match[hop] += weight * (others[party] + _TRUST) / (alike + _TRUST * traffic.sizes.share(low, high))
    return match
