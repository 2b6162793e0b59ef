"""Names a ring: the typology that accounts for most of its links."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.dormancy import silence
from moneytrail.runtime.arrays import Ints, Mask

FAN_IN, FAN_OUT, CHAIN, CYCLE = "fan-in", "fan-out", "pass-through chain", "cycle"
SCATTER_GATHER, GATHER_SCATTER, BIPARTITE, STACK = "scatter-gather", "gather-scatter", "bipartite", "stack"
STRUCTURING, DORMANT, CORRIDOR, SURGE = "structuring", "dormant account", "high-risk corridor", "surge"
_CONDUCT = {"structuring": STRUCTURING, "corridor": CORRIDOR, "dormancy": DORMANT}

Link = tuple[int, int]


@dataclass(frozen=True)
class Shape:
    typology: str
    centre: tuple[int, ...]  # the parties that the typology is about, if any
    rows: Ints  # the transfers that make it so


def name(traffic: Traffic, rows: Ints, raised: Mapping[str, Ints], high_risk: Mask) -> Shape:
    """`raised` gives, by signal, the ring's transfers that it speaks against; `high_risk` is by party."""
    direct = rows[~traffic.cash[rows]]
    links = _links(traffic, direct)
    # Parties are tried in order of their money, so that a tie does not depend on their numbers.
    money = Counter[int]()
    for link, value in zip(_ends(traffic, rows), traffic.value[rows].tolist(), strict=True):
        money.update({party: value for party in link if not traffic.pseudo[party]})
    parties = [party for party, _ in money.most_common()]
    typology, centre, covered = max(_shapes(traffic, parties, links, raised), key=_fit)
    for signal, conduct in _CONDUCT.items():
        own = raised[signal]
        if len(own) and (len(covered) < 3 or (signal != "dormancy" and len(own) >= len(covered))):
            return Shape(conduct, (_subject(traffic, conduct, own, parties, high_risk),), own)
    if len(covered) < 2:
        hub = _busiest(traffic, rows, parties)
        passes_on = hub in traffic.source[rows] and hub in traffic.target[rows]
        return Shape(CHAIN, (), rows) if passes_on else Shape(SURGE, (hub,), rows)
    if typology == CHAIN:
        return Shape(CHAIN, (), rows)
    return Shape(typology, centre, direct[[link in covered for link in _ends(traffic, direct)]])


def _shapes(
    traffic: Traffic, parties: list[int], links: set[Link], raised: Mapping[str, Ints]
) -> list[tuple[str, tuple[int, ...], set[Link]]]:
    """Each typology's best fit, the more specific first."""
    payers, payees = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    for source, target in links:
        payers[target].add(source)
        payees[source].add(target)

    def into(party: int) -> set[Link]:
        return {(payer, party) for payer in payers[party]}

    def out_of(party: int) -> set[Link]:
        return {(party, payee) for payee in payees[party]}

    shapes: list[tuple[str, tuple[int, ...], set[Link]]] = []
    for first in (party for party in parties if len(payees[party]) > 1):
        for last in (party for party in parties if len(payers[party]) > 1):
            if len(between := payees[first] & payers[last]) > 1 and first != last:
                cell = {(first, party) for party in between} | {(party, last) for party in between}
                shapes.append((SCATTER_GATHER, (first, last), cell))
    cycle = _links(traffic, raised["cycle"])
    stops = {source for source, _ in cycle}
    if stops == {target for _, target in cycle} and len(cycle) <= 1.5 * len(stops):  # a dense knot is no one cycle
        shapes.append((CYCLE, (), cycle))
    shared = _links(traffic, raised["bipartite"])
    if len(shared) >= 4:
        one_layer = {source for source, _ in shared}.isdisjoint(target for _, target in shared)
        shapes.append((BIPARTITE if one_layer else STACK, (), shared))
    for party in parties:
        if len(payers[party]) > 1 and len(payees[party]) > 1:
            shapes.append((GATHER_SCATTER, (party,), into(party) | out_of(party)))
    relays = [
        party for party in parties if payers[party] and payees[party] and len(payers[party]) + len(payees[party]) < 4
    ]
    shapes.append((CHAIN, (), {link for party in relays for link in into(party) | out_of(party)}))
    shapes += [(FAN_IN, (party,), into(party)) for party in parties]
    return shapes + [(FAN_OUT, (party,), out_of(party)) for party in parties]


def _fit(shape: tuple[str, tuple[int, ...], set[Link]]) -> float:
    """Cycles and layers are made of chains too, so a chain must account for clearly more."""
    return len(shape[2]) * (0.6 if shape[0] == CHAIN else 1)


def _ends(traffic: Traffic, rows: Ints) -> list[Link]:
    return list(zip(traffic.source[rows].tolist(), traffic.target[rows].tolist(), strict=True))


def _links(traffic: Traffic, rows: Ints) -> set[Link]:
    return set(_ends(traffic, rows))


def _subject(traffic: Traffic, conduct: str, rows: Ints, parties: list[int], high_risk: Mask) -> int:
    """Whose conduct it is: a transfer has two ends."""
    involved = [party for party in parties if party in traffic.source[rows] or party in traffic.target[rows]]
    if conduct == DORMANT:
        return max(involved, key=lambda party: (traffic.ours[party], silence(traffic, party, rows)))
    if conduct == CORRIDOR:
        involved = [party for party in involved if not high_risk[party]] or involved
    return _busiest(traffic, rows, involved)


def _busiest(traffic: Traffic, rows: Ints, parties: list[int]) -> int:
    count = Counter(np.concatenate([traffic.source[rows], traffic.target[rows]]).tolist())
    return max(parties, key=lambda party: (count[party], traffic.ours[party]))
