"""The rest of a ring's story: what else its subjects received and paid meanwhile."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from moneytrail.flows.baseline.timeline import DAY, Timeline
from moneytrail.flows.rings import typology
from moneytrail.flows.rings.joining import Ring
from moneytrail.flows.rings.typology import Match
from moneytrail.flows.scope import Scope
from moneytrail.runtime.arrays import Ints

_WITHOUT_A_CENTRE = (typology.CYCLE, typology.BIPARTITE, typology.STACK)


@dataclass(frozen=True)
class Context:
    """Ledger rows."""

    rows: Ints  # all of the finding's
    received: Ints  # all that its first subject received in the period
    paid: Ints  # and paid
    moves: Ints  # between one owner's accounts


class Statements:
    """The transfers of some parties, by party and time."""

    def __init__(self, scope: Scope, parties: Collection[int], left_out: Ints) -> None:
        self.scope, ledger = scope, scope.ledger
        wanted = np.zeros(scope.parties, bool)
        wanted[list(parties)] = True
        by_account = wanted[scope.party]
        rows = np.flatnonzero(by_account[ledger.sender] | by_account[ledger.receiver])
        counts = (ledger.value[rows] > 0) & (ledger.sender[rows] != ledger.receiver[rows]) & ~np.isin(rows, left_out)
        self.rows = rows = rows[counts]
        (source, target), second = scope.ends(rows), scope.seconds(rows)
        self.origin = int(second[0])

        def line(party: Ints, kept: Ints) -> Timeline:
            return Timeline.of(kept, party[kept], second - self.origin)

        between = source != target
        self.received, self.paid = (line(end, np.flatnonzero(wanted[end] & between)) for end in (target, source))
        self.moves = line(source, np.flatnonzero(~between))

    def context(self, ring: Ring, match: Match) -> Context:
        """The period reaches an episode beyond the ring, to where a subject's money came from and where it went."""
        p, (start, end) = self.scope.parameters, self.scope.seconds(ring.row[[0, -1]]).tolist()
        value, reach = self.scope.ledger.value, p.episode * DAY
        edges = [ring.row[[0, -1]]]
        for party in match.centre if match.typology not in _WITHOUT_A_CENTRE else ():
            got, gone = (ring.value[side == party].sum() for side in (ring.target, ring.source))
            for line, span, missing in (
                (self.received, (start - reach, start), gone - got),
                (self.paid, (end, end + reach), got - gone),
            ):
                if missing >= (1 - p.pooled[0]) * max(got, gone):
                    rows = self._between(line, [party], *span)
                    edges.append(rows[value[rows] >= p.token * missing])
        start, end = self.scope.seconds(np.sort(np.concatenate(edges))[[0, -1]]).tolist()
        sides = [
            self._between(line, [party], start, end) for party in match.centre for line in (self.received, self.paid)
        ]
        rows = np.unique(np.concatenate([ring.row, *edges, *map(self._bulk, sides)]))
        moves = self._between(self.moves, sorted(ring.suspects), start - DAY, end + DAY)
        if len(moves):
            accounts = np.concatenate([side[rows] for side in self.scope.ledger.ends])
            moves = moves[np.isin([side[moves] for side in self.scope.ledger.ends], accounts).any(axis=0)]
        return Context(np.union1d(rows, moves), sides[0], sides[1], moves)

    def _between(self, line: Timeline, parties: list[int], start: int, end: int) -> Ints:
        rows = [line.between(party, start - self.origin, end - self.origin) for party in parties]
        return np.asarray(self.rows[np.concatenate(rows)])

    def _bulk(self, rows: Ints) -> Ints:
        """The largest, as far as they hold nearly all of the money. Equal amounts stay together."""
        if len(rows) < 2:
            return rows
        value = self.scope.ledger.value[rows]
        ordered = np.sort(value)[::-1]
        least = float(ordered[np.cumsum(ordered).searchsorted(self.scope.parameters.held * value.sum())])
        return rows[value >= least]
