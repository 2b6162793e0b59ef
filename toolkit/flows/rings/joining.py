"""Joins suspect transfers into rings. Only a party whose own conduct is suspect joins two of them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.marks import Marks
from moneytrail.flows.scope import CASH, Scope
from moneytrail.flows.signals.loops import LOOP_SIGNALS
from moneytrail.flows.signals.scores import BOTH, RECEIVER, SENDER
from moneytrail.runtime.arrays import Floats, Ints, Mask

CHAINS, LOOPS = ("relay", "trail"), ("cycle", *LOOP_SIGNALS)


@dataclass(frozen=True)
class Ring:
    """Arrays are by transfer, in time order."""

    marks: Marks
    suspects: frozenset[int]  # parties
    row: Ints  # in the ledger
    source: Ints
    target: Ints
    value: Floats
    second: Ints

    @cached_property
    def cash(self) -> Mask:
        return np.asarray((self.source == CASH) | (self.target == CASH))

    def by(self, *signals: str) -> Mask:
        """The transfers that any of these signals speaks against."""
        marked = np.zeros(len(self.row), bool)
        marked[self.row.searchsorted(self.marks.row[self.marks.by(*signals)])] = True
        return marked

    def links(self, which: Mask) -> set[tuple[int, int]]:
        return set(zip(self.source[which].tolist(), self.target[which].tolist(), strict=True))

    def at(self, party: int) -> Mask:
        return np.asarray((self.source == party) | (self.target == party))


def rings(scope: Scope, marks: Marks) -> Iterator[Ring]:
    """Those with a pattern that is likelier than not."""
    p = scope.parameters
    bar = np.where(marks.by(*CHAINS, *LOOPS), p.suspect_member, 0.5)  # a chance link would bring in an innocent suspect
    marks = marks.take((marks.odds > p.raised) & (marks.member >= bar))
    # Doubtful patterns abound among busy firms, and would chain them all to a scheme. So one stays with the clear
    # patterns only at their own suspects, and is otherwise judged apart, if it touches none.
    clear, loop, ends = marks.odds > p.suspect_odds, marks.by(*LOOPS, "ring"), np.array(scope.ends(marks.row))
    acts = np.array([marks.actor & SENDER, marks.actor & RECEIVER]) > 0
    known = np.isin(ends, ends[acts & clear])
    beside = (acts & known).any(axis=0) | np.isin(marks.row, marks.row[clear])
    apart = ~np.isin(marks.odds, marks.odds[beside]) & ((marks.odds > 0) | (marks.scores & ~loop))
    for tier in (clear | (beside & ~(acts & ~known).any(axis=0)), apart):
        if tier.any():
            yield from _joined(scope, marks.take(tier))


def _joined(scope: Scope, marks: Marks) -> Iterator[Ring]:
    p = scope.parameters
    rows, which = np.unique(marks.row, return_inverse=True)
    (source, target), value, second = scope.ends(rows), scope.ledger.value[rows], scope.seconds(rows)
    odds = np.full(len(rows), -np.inf)
    np.maximum.at(odds, which, marks.odds)
    within, between, suspect = _links(scope, marks, rows, which, odds)
    _, pattern = connected_components(coo_array((np.ones(within.shape[1]), tuple(within)), (len(rows),) * 2))
    # Patterns of quite different sums are two stories, though they meet.
    size = pd.Series(value).groupby(pattern).transform("median").to_numpy()[between]
    between = between[:, size.min(axis=0) >= p.token * size.max(axis=0)]
    order = np.lexsort((*value[between], -odds[between].min(axis=0).round(3)))
    members = np.array([np.tile(pattern, 2), np.concatenate([source, target])])[:, suspect.ravel()]
    proven = np.bincount(pattern, odds > p.beyond_doubt) > 0
    ring = _merged(pattern[between[:, order]], members, proven, p.most_suspects)[pattern]
    groups = (np.split(np.argsort(of, kind="stable"), np.cumsum(np.bincount(of))[:-1]) for of in (ring, ring[which]))
    believed = np.bincount(ring[which], (marks.odds > 0) & ~marks.by("ring")) > 0
    least = np.where(np.bincount(which, (marks.member > p.certain) & ~marks.by("trail")) > 0, p.token, p.small)
    # Whatever it joins, a clear pattern keeps the transfers that are no tokens within it.
    clear = np.flatnonzero((marks.odds > 2 * p.suspect_odds) & (marks.member > p.certain) & ~marks.by("trail", "ring"))
    usual = pd.Series(value[which[clear]]).groupby(marks.odds[clear]).transform("median").to_numpy()
    least[which[clear[value[which[clear]] >= p.small * usual]]] = 0
    for own, marked, sure in zip(*groups, believed, strict=True):
        if sure:
            # A token payment is no part of the story, and nor is a small one that may be a member's everyday business.
            typical = np.median(value[own][value[own] >= np.median(value[own])])
            own = own[value[own] >= least[own] * typical]
            marked = marked[np.isin(which[marked], own)]
            suspects = frozenset([*source[own][suspect[0, own]].tolist(), *target[own][suspect[1, own]].tolist()])
            yield Ring(marks.take(marked), suspects, rows[own], source[own], target[own], value[own], second[own])


def _merged(links: Ints, members: Ints, proven: Mask, most: int) -> Ints:
    """Each pattern's ring. Links come strongest first, and none is followed to more than `most` suspects.

    What is not `proven` itself joins a ring that is only if at least half of its suspects are that ring's already.
    """
    groups, suspects, sure = DisjointSet(range(len(proven))), defaultdict[int, set[int]](set), proven.tolist()
    for pattern, party in members.T.tolist():
        suspects[pattern].add(party)
    for link in links[:, links[0] != links[1]].T.tolist():
        weak, strong = sorted((groups[pattern] for pattern in link), key=sure.__getitem__)
        small, large = sorted((suspects[weak], suspects[strong]), key=len)
        if weak == strong or len(large) + len(small - large) > max(most, len(large)):
            continue
        if sure[weak] == sure[strong] or 2 * len(small & large) >= len(suspects[weak]):
            large |= small
            groups.merge(weak, strong)
            suspects[groups[weak]], sure[groups[weak]] = large, sure[strong]
    return np.unique([groups[pattern] for pattern in range(len(proven))], return_inverse=True)[1]


def _links(scope: Scope, marks: Marks, rows: Ints, which: Ints, odds: Floats) -> tuple[Ints, Ints, Mask]:
    """Pairs of transfers within one pattern, pairs that join patterns, and for each end whether it is a suspect."""
    p, ends, second = scope.parameters, np.array(scope.ends(rows)), scope.seconds(rows)
    second -= second[0]
    # An entry is one end of one transfer. Within an instant receipts come first, and then the smaller.
    paid, place = np.divmod(np.arange(ends.size), len(rows))
    order = np.lexsort((scope.ledger.value[rows][place], 1 - paid, second[place], ends.ravel()))
    paid, place, party = paid[order].astype(bool), place[order], ends.ravel()[order]
    line = Timeline.in_order(place, party, second[place])

    def any_mark(sides: Ints) -> Mask:
        return np.concatenate([np.bincount(which, sides & side) > 0 for side in (SENDER, RECEIVER)])[order]

    def near(entries: Mask, days: int) -> Ints:
        return line.take(np.flatnonzero(entries)).count(party, line.second, days)

    def neighbours(entries: Mask, days: int, flowing: bool = False) -> Ints:
        own = np.flatnonzero(entries)
        linked = np.diff(line.key[own]) <= days * DAY
        if flowing:  # a go-between that later serves another chain does not make the two one
            linked &= paid[own[:-1]] | ~paid[own[1:]]
        return np.array([place[own[:-1][linked]], place[own[1:][linked]]])

    real, in_chain, in_loop = (party != CASH) & ~any_mark(marks.intermediary), marks.by(*CHAINS), marks.by(*LOOPS)
    acts, quiet = real & any_mark(marks.actor), ~any_mark(marks.busy)
    # Patterns meet at the centre of a burst, where several chains start or end, and at a habitual go-between.
    central = real & any_mark(marks.actor * ~(in_chain | in_loop | marks.by("ring")))
    outermost = real & ~acts & quiet & any_mark(BOTH * in_chain)
    central |= outermost & (near(outermost, p.ring_gap) >= p.origin_chains)
    passing = real & quiet & any_mark(marks.actor * in_chain)
    central |= passing & (near(passing, p.round_gap) >= p.habitual_passes)
    sure = acts & quiet & (odds[place] > p.suspect_odds)
    between = (
        neighbours(real & (near(central, p.ring_gap) > 0), p.ring_gap),
        neighbours(sure, p.wait, flowing=True),
        neighbours(sure & any_mark(BOTH * (in_loop | marks.by("ring"))), p.ring_gap),
        _in_turn(np.arange(len(rows)), ends[0].astype(np.int64) << 32 | ends[1], second, p.round_gap),  # a later round
    )
    # A pattern's transfers share their odds. Each belongs to its strongest, or overlaps would chain without bound.
    shared = np.unique(marks.odds.round(3), return_inverse=True)[1].astype(np.int64) << 32
    side, mark = np.nonzero([marks.actor & SENDER, marks.actor & RECEIVER])
    own, group = which[mark], shared[mark] | ends[side, which[mark]]
    within, overlapping = (
        _in_turn(own[kept], group[kept], second, p.round_gap) for kept in (marks.odds[mark] == odds[own], slice(None))
    )
    suspect = np.zeros(ends.size, bool)
    suspect[order] = acts | central
    return within, np.concatenate([overlapping, *between], axis=1), suspect.reshape(2, -1)


def _in_turn(place: Ints, group: Ints, second: Ints, days: int) -> Ints:
    """Pairs of transfers that follow each other in one group, within so many days."""
    order = np.lexsort((place, group))
    place, linked = place[order], np.diff(group[order]) == 0
    return np.array([place[:-1], place[1:]])[:, linked & (np.diff(second[place]) <= days * DAY)]
