"""Joins suspect transfers that meet at a party into rings."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import expit

from moneytrail.flows.baseline.timeline import DAY, Timeline, spread
from moneytrail.flows.baseline.traffic import BRIEF, Traffic
from moneytrail.flows.signals.evidence import SCHEMES, Evidence
from moneytrail.flows.signals.hops import WAIT
from moneytrail.model.findings import MOST_ACCOUNTS
from moneytrail.runtime.arrays import Floats, Ints, Mask

GAP = 31  # days between two transfers of one ring at one party: a monthly scheme stays whole
LARGEST = 250  # parties; beyond this, schemes that touch are kept apart
_BESIDE = 0.8  # how far a doubtful shape is believed beside a sure one
_BEYOND_DOUBT = 10.0  # log-odds
_CHAINS = ("relay", "trail")
_WEBS = (*_CHAINS, "cycle", "scatter_gather", "bipartite")  # their shapes overlap, and have no one hub
_HUB = 6  # suspect transfers within GAP days that make a party a hub
_BUSY = 50  # transfers beyond the ring's own that make a party a shop, which its other members may pay by chance
_TRIVIAL = 0.01  # of the ring's usual transfer


def join(traffic: Traffic, signals: Mapping[str, Evidence]) -> tuple[list[Ints], Evidence]:
    """The transfers of each ring, and what a transfer's place in a ring adds to the evidence against it."""
    raised = {name: evidence.raised() for name, evidence in signals.items()}
    strongest = Evidence.joined(*raised.values())
    odds = np.full(len(traffic), -np.inf)
    for evidence in raised.values():
        odds[evidence.row] = np.maximum(odds[evidence.row], evidence.odds)
    suspect = np.isfinite(odds)
    rings, support = [], [np.empty((4, 0))]
    found = [(rows, odds[rows].max()) for rows in _components(traffic, raised, odds)]
    # A ring must be likelier than not. Where many are beyond doubt, schemes are commoner than the prior says.
    bar = -np.log(max(sum(strength > _BEYOND_DOUBT for _, strength in found) / SCHEMES, 1))
    for rows, strength in (ring for ring in found if ring[1] > bar):
        own, others = strongest.among(rows), _between(traffic, rows, suspect)
        trust = _BESIDE * (own.trust * expit(own.odds)).max() / expit(strength)
        rows, member = np.append(rows, others), np.append(own.member, np.full(len(others), 0.5))
        support.append(np.array(np.broadcast_arrays(rows, strength, member, trust)))
        rows = np.sort(rows)
        rings.append(rows[traffic.value[rows] >= _TRIVIAL * np.median(traffic.value[rows])])
    row, *belief = np.concatenate(support, axis=1)
    return rings, Evidence.of(row.astype(np.int64), *belief)


def _links(traffic: Traffic, signals: Mapping[str, Evidence], best: Floats) -> tuple[Ints, Ints, Mask]:
    """Pairs of transfers that belong in one ring, and whether they lie in one burst.

    Two shapes that merely share a minor party stay apart. They are joined if money could have gone from one to the
    other, or if the party is a hub.
    """
    line = traffic.both.where(np.isfinite(best))
    order = np.lexsort((traffic.value[line.row], traffic.source[line.row] == line.party, line.key))
    line = Timeline(line.row[order], line.key)  # within a tie: receipts first, then by size
    incoming, gap = traffic.target[line.row] == line.party, np.diff(line.key) / DAY
    left, right, whole = [], [], []
    for name, evidence in signals.items():
        own = np.flatnonzero(np.isin(line.row, evidence.row))
        odds = evidence.odds[evidence.row.searchsorted(line.row[own])]
        shape = odds.round(6) * (name not in _WEBS)  # a burst's transfers share their odds
        order = np.lexsort((shape, line.party[own]))
        own = own[order]
        same = (abs(np.diff(line.key[own])) <= GAP * DAY) & (np.diff(shape[order]) == 0)
        if name in _CHAINS:  # a go-between that later serves another chain does not make the two one
            same &= incoming[own[:-1]] | ~incoming[own[1:]]
        left.append(line.row[own[:-1][same]])
        right.append(line.row[own[1:][same]])
        whole.append(np.full(same.sum(), name not in _WEBS))
    hub = line.count(line.party, line.second, GAP) >= _HUB
    # A doubtful fan has many leaves, so that one of them lies in a ring by chance.
    leaf = (best[line.row] < 0) & (np.bincount(line.row, hub)[line.row] > hub)
    linked = (incoming[:-1] & ~incoming[1:] & (gap <= WAIT)) | (hub[1:] & (gap <= GAP))
    linked &= ~leaf[:-1] & ~leaf[1:]
    ones, others = np.concatenate([*left, line.row[:-1][linked]]), np.concatenate([*right, line.row[1:][linked]])
    return ones, others, np.concatenate([*whole, np.zeros(linked.sum(), bool)])


def _components(traffic: Traffic, signals: Mapping[str, Evidence], odds: Floats) -> Iterator[Ints]:
    """Bursts stay whole. Otherwise the strongest links come first, so that the limit cuts only the weakest."""
    left, right, within = _links(traffic, signals, odds)
    strength = np.minimum(odds[left], odds[right]).round(6)
    order = np.lexsort((traffic.value[right], traffic.value[left], -strength, ~within))
    rows = np.flatnonzero(np.isfinite(odds)).tolist()
    groups = DisjointSet(rows)
    parties = {row: {traffic.source[row], traffic.target[row]} for row in rows}
    for one, other, whole in zip(left[order].tolist(), right[order].tolist(), within[order], strict=True):
        one, other = groups[one], groups[other]
        small, large = sorted((parties[one], parties[other]), key=len)
        if one != other and (whole or len(small) + len(large) <= LARGEST):
            large |= small
            groups.merge(one, other)
            parties[groups[one]] = large
    return (np.array(sorted(group)) for group in groups.subsets())


def _between(traffic: Traffic, rows: Ints, suspect: Mask) -> Ints:
    """Whatever else the ring's parties paid each other meanwhile, unless they are old partners or one is a shop."""
    parties = np.union1d(traffic.source[rows], traffic.target[rows])
    if len(parties) > MOST_ACCOUNTS:  # among so many, some meet by chance
        return rows[:0]
    start, end = traffic.second[rows[0]] - BRIEF * DAY, traffic.second[rows[-1]] + BRIEF * DAY + 1
    low, high = (traffic.both.find(parties, np.full(len(parties), edge)) for edge in (start, end))
    quiet = ~traffic.pseudo[parties] & (high - low <= len(rows) + _BUSY)
    found, ends = np.unique(traffic.both.row[spread(low[quiet], high[quiet])[0]], return_counts=True)
    found = found[(ends == 2) & ~suspect[found]]
    return np.asarray(found[traffic.began[traffic.pair[found]] >= start])


def core(traffic: Traffic, rows: Ints, ends: Ints, score: Floats, most: int) -> Mask:
    """A connected part of a ring with at most so many accounts, grown from its busiest party by strongest transfer.

    `ends` holds the sending and the receiving account of each row.
    """
    at = defaultdict(list)
    for place, row in enumerate(rows.tolist()):
        for party in (traffic.source[row], traffic.target[row]):
            if not traffic.pseudo[party]:
                at[party].append((-round(score[row], 4), -traffic.value[row], traffic.second[row], place))
    frontier = at.pop(min(at, key=lambda party: (-len(at[party]), sorted(at[party]))))
    heapq.heapify(frontier)
    kept, accounts = np.zeros(len(rows), bool), set[int]()
    while frontier:
        place = heapq.heappop(frontier)[-1]
        joining = {account for account in ends[:, place].tolist() if not traffic.pseudo[traffic.party[account]]}
        if len(accounts | joining) <= most:
            kept[place] = True
            accounts |= joining
            for account in joining:
                for link in at.pop(traffic.party[account], ()):
                    heapq.heappush(frontier, link)
    return kept
