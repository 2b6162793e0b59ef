"""Names a ring: the typology that accounts for most of its links."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.rings.joining import Ring
from moneytrail.flows.scope import CASH
from moneytrail.flows.signals.loops import LOOP_SIGNALS
from moneytrail.flows.signals.scores import RECEIVER, SENDER
from moneytrail.runtime.arrays import Mask

FAN_IN, FAN_OUT, CHAIN, CYCLE = "fan-in", "fan-out", "pass-through chain", "cycle"
SCATTER_GATHER, GATHER_SCATTER, BIPARTITE, STACK = "scatter-gather", "gather-scatter", "bipartite", "stack"
STRUCTURING, DORMANT, CORRIDOR, SURGE = "structuring", "dormant account", "high-risk corridor", "surge"
_CONDUCT = {"structuring": STRUCTURING, "corridor": CORRIDOR, "dormancy": DORMANT}
# Cycles and layers are made of chains too, and a web holds any shape, so these two must account for clearly more.
_CHAIN_WEIGHT, _WEB_WEIGHT = 0.6, 0.7
_NEARLY_ALL, _CLIENTS_APART = 0.7, 7 * DAY  # of a client account's transfers; seconds between its sums, on average

Link = tuple[int, int]
Fit = tuple[str, tuple[int, ...], set[Link], float]  # typology, centre, the links that it accounts for, weight


@dataclass(frozen=True)
class Match:
    typology: str
    centre: tuple[int, ...]  # the parties that the finding is about: at least one
    transfers: Mask  # those of the ring that make it so


def match(ring: Ring) -> Match | None:
    """None for a fragment that shows no pattern."""
    # Parties are tried in order of their money, so that a tie does not depend on their numbers.
    money = defaultdict[int, float](float)
    for party, value in zip([*ring.source.tolist(), *ring.target.tolist()], ring.value.tolist() * 2, strict=True):
        money[party] += value
    suspects = sorted(ring.suspects, key=lambda party: -money[party])
    typology, centre, covered, _ = max(_fits(ring, suspects), key=lambda fit: len(fit[2]) * fit[3])
    passing = go_betweens(ring)
    if client_account(ring) is not None:
        typology = CHAIN
    for signal, conduct in _CONDUCT.items():
        own = ring.by(signal)
        if own.any() and (len(covered) < 3 or (signal != "dormancy" and own.sum() >= len(covered))):
            return Match(conduct, (_actor(ring, signal, suspects),), own)
    if passing and (typology == CHAIN or len(covered) < 3):
        return Match(CHAIN, (max(passing, key=lambda party: money[party]),), np.ones(len(ring.row), bool))
    if len(covered) < 3 and ring.by("surge").any():
        subject = _actor(ring, "surge", suspects)
        return Match(SURGE, (subject,), ring.at(subject))
    if len(covered) < 2:
        return None
    links = zip(ring.source.tolist(), ring.target.tolist(), strict=True)
    inside = {party for link in covered for party in link}
    return Match(
        typology,
        centre or (max(suspects, key=inside.__contains__),),
        np.array([link in covered for link in links]),
    )


def go_betweens(ring: Ring) -> set[int]:
    """The suspects that both receive and pay."""
    return {*ring.source.tolist()} & {*ring.target.tolist()} & ring.suspects - {CASH}


def client_account(ring: Ring) -> int | None:
    """The party that the ring turns on, if it passes each sum on whole, for other people each time, weeks apart."""
    transfers = Counter([*ring.source.tolist(), *ring.target.tolist()])
    for party in (one for one in go_betweens(ring) if transfers[one] >= _NEARLY_ALL * len(ring.row)):
        got, paid = ring.target == party, ring.source == party
        sums = Counter(ring.value[got].tolist()) & Counter(ring.value[paid].tolist())
        clients = {*ring.source[got].tolist(), *ring.target[paid].tolist()} - {CASH}
        if (
            len(sums) > 1
            and 2 * sums.total() >= _NEARLY_ALL * (got | paid).sum()
            and len(clients) >= _NEARLY_ALL * (got | paid).sum()
            and np.ptp(ring.second[got]) >= _CLIENTS_APART * (got.sum() - 1)
        ):
            return party
    return None


def _fits(ring: Ring, suspects: list[int]) -> list[Fit]:
    """Each typology's best fit, the more specific first."""
    payers, payees = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    for source, target in ring.links(~ring.cash):
        payers[target].add(source)
        payees[source].add(target)

    def into(party: int) -> set[Link]:
        return {(payer, party) for payer in payers[party]}

    def out_of(party: int) -> set[Link]:
        return {(party, payee) for payee in payees[party]}

    fits: list[Fit] = []
    rank = {party: place for place, party in enumerate(suspects)}
    for first in suspects:
        reached = Counter(
            last for between in payees[first] for last in payees[between] if last != first and last in rank
        )
        if reached and reached[last := max(reached, key=lambda party: (reached[party], -rank[party]))] > 1:
            cell = {link for party in payees[first] & payers[last] for link in ((first, party), (party, last))}
            fits.append((SCATTER_GATHER, (first, last), cell, 1))
    for closing in (ring.by("cycle"), ring.by("cycle", "web"), ring.by("relay")):
        cycle = ring.links(closing & ~ring.cash)
        stops = {source for source, _ in cycle}
        if stops == {target for _, target in cycle} and 2 < len(cycle) <= 1.5 * len(stops):  # a dense knot is no cycle
            fits.append((CYCLE, (), cycle, 1))
    for signals, weight in ((("bipartite",), 1), (LOOP_SIGNALS, _WEB_WEIGHT)):
        if len(shared := ring.links(ring.by(*signals))) >= 4:
            one_layer = {source for source, _ in shared}.isdisjoint(target for _, target in shared)
            fits.append((BIPARTITE if one_layer else STACK, (), shared, weight))
    two_sided = (party for party in suspects if len(payers[party]) > 1 and len(payees[party]) > 1)
    fits += [(GATHER_SCATTER, (party,), into(party) | out_of(party), 1) for party in two_sided]
    relays = (party for party in go_betweens(ring) if len(payers[party]) + len(payees[party]) < 4)
    fits.append((CHAIN, (), {link for party in relays for link in into(party) | out_of(party)}, _CHAIN_WEIGHT))
    fits += [(FAN_IN, (party,), into(party), 1) for party in suspects]
    return fits + [(FAN_OUT, (party,), out_of(party), 1) for party in suspects]


def _actor(ring: Ring, signal: str, suspects: list[int]) -> int:
    """The suspect whose conduct a signal speaks against most often."""
    marks = ring.marks.take(ring.marks.by(signal))
    place = ring.row.searchsorted(marks.row)
    count = Counter(
        [
            *ring.source[place][marks.actor & SENDER > 0].tolist(),
            *ring.target[place][marks.actor & RECEIVER > 0].tolist(),
        ]
    )
    return max(suspects, key=count.__getitem__)
