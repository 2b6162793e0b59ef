"""Turns a ring into a finding."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC

import numpy as np

from moneytrail.flows.baseline.timeline import DAY, Timeline, spread
from moneytrail.flows.baseline.traffic import BRIEF, Traffic
from moneytrail.flows.rings import typology
from moneytrail.flows.rings.joining import core
from moneytrail.flows.rings.reasons import Teller
from moneytrail.flows.signals.corridors import listed
from moneytrail.flows.signals.evidence import Evidence
from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import money_once
from moneytrail.model.findings import MOST_ACCOUNTS, Finding
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings

_CENTRAL_ROLES = {
    typology.FAN_IN: ("collector",),
    typology.FAN_OUT: ("distributor",),
    typology.GATHER_SCATTER: ("hub",),
    typology.SCATTER_GATHER: ("distributor", "collector"),
}


class Describer:
    def __init__(
        self, ledger: Ledger, traffic: Traffic, settings: Settings, signals: Mapping[str, Evidence], score: Floats
    ) -> None:
        self.ledger, self.traffic, self.score = ledger, traffic, score
        self.signals = {name: evidence.raised() for name, evidence in signals.items()}
        self.high_risk = np.bincount(traffic.party, listed(ledger, settings.high_risk_countries) >= 0) > 0
        self.teller = Teller(ledger, traffic, settings)
        owner = traffic.party[ledger.sender]
        own = np.flatnonzero(owner == traffic.party[ledger.receiver])
        self.own_rows = own = own[(ledger.sender[own] != ledger.receiver[own]) & (ledger.value[own] > 0)]
        seconds = (ledger.at[own] - ledger.at[traffic.row[0]]) // np.timedelta64(1, "s")
        self.own_moves = Timeline.of(np.arange(len(own)), owner[own], np.maximum(seconds, 0))

    def finding(self, ring: Ints) -> Finding:
        ledger, traffic = self.ledger, self.traffic
        within = {name: evidence.among(ring) for name, evidence in self.signals.items()}
        breakdown = {name: _strength(evidence) for name, evidence in within.items() if len(evidence.row)}
        raised = {name: evidence.row for name, evidence in within.items()}
        ends = self._ends(traffic.row[ring])
        rows = ring
        if len(self._real(ends)) > MOST_ACCOUNTS:
            rows = ring[core(traffic, ring, ends, self.score, MOST_ACCOUNTS)]
            raised = {name: np.intersect1d(own, rows) for name, own in raised.items()}
        shape = typology.name(traffic, rows, raised, self.high_risk)
        moves = self._moves(rows) if len(self.own_rows) else self.own_rows
        evidence = np.union1d(traffic.row[rows], moves)
        roles = self._roles(shape, rows, evidence)
        reason = self.teller.reason(shape, rows, raised, np.setdiff1d(ring, rows, assume_unique=True))
        if len(moves):
            reason += f" The evidence also shows {counted(len(moves), 'move')} between one owner's own accounts."
        start, end = (ledger.at[row].item().replace(tzinfo=UTC) for row in evidence[[0, -1]])
        return Finding(
            detector="flows",
            typology=shape.typology,
            accounts=roles,
            rows=tuple(evidence.tolist()),
            start=start,
            end=end,
            breakdown={name: part for name, part in sorted(breakdown.items(), key=lambda item: -item[1]) if part},
            amount=money_once(ledger, evidence.tolist()),
            turnover=float(ledger.value[evidence].sum()),
            reason=reason,
        )

    def _ends(self, stored: Ints) -> Ints:
        return np.array([self.ledger.sender[stored], self.ledger.receiver[stored]])

    def _real(self, ends: Ints) -> Ints:
        accounts = np.unique(ends)
        return accounts[~self.traffic.pseudo[self.traffic.party[accounts]]]

    def _moves(self, rows: Ints) -> Ints:
        """Ledger rows in which an owner moved money between the ring's accounts, so that the trail has no gap."""
        accounts = self._real(self._ends(self.traffic.row[rows]))
        parties = np.unique(self.traffic.party[accounts])
        edges = self.traffic.second[rows[[0, -1]]] + np.array([-DAY, BRIEF * DAY])
        entries, _ = spread(*(self.own_moves.find(parties, np.full(len(parties), edge)) for edge in edges))
        moves = self.own_rows[self.own_moves.row[entries]]
        touching = moves[np.isin(self._ends(moves), accounts).any(axis=0)]
        if len(np.union1d(accounts, self._ends(touching))) <= MOST_ACCOUNTS:
            return np.asarray(touching)
        return np.asarray(moves[np.isin(self._ends(moves), accounts).all(axis=0)])

    def _roles(self, shape: typology.Shape, rows: Ints, evidence: Ints) -> dict[int, str]:
        traffic = self.traffic
        central = dict(zip(shape.centre, _CENTRAL_ROLES.get(shape.typology, ("subject",)), strict=False))
        pays, gets = set(traffic.source[rows].tolist()), set(traffic.target[rows].tolist())
        money = Counter[int]()
        for ends, value in zip(self._ends(evidence).T.tolist(), self.ledger.value[evidence].tolist(), strict=True):
            money.update(dict.fromkeys(ends, value))
        roles = {}
        for account in sorted(money, key=lambda account: (traffic.party[account] not in central, -money[account])):
            if not traffic.pseudo[party := traffic.party[account]]:
                flow = "destination" if party not in pays else "intermediary" if party in gets else "source"
                roles[account] = central.get(party, flow)
        return roles


def _strength(evidence: Evidence) -> float:
    """The nats of a signal's shapes. Shapes overlap, so they add as the sides of a right angle do."""
    _, shapes = np.unique(evidence.odds.round(3), return_index=True)
    return round(float(np.linalg.norm(np.logaddexp(0, evidence.odds[shapes]) * evidence.trust[shapes])), 3)
