"""The sentence that explains a row: its figures, and the counterparties that made the change."""

from dataclasses import dataclass
from decimal import Decimal
from math import fsum

import numpy as np

from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.text import counted
from moneytrail.shifts.levels import Level
from moneytrail.shifts.metrics import IN, METRICS, OUT, contributions
from moneytrail.shifts.pair import Pair

NAMED = 3  # counterparties a side
NOTABLE = 0.2  # a node's other side is told too if it changed by this share of itself, and of the first side's change
# What each metric ranks by, in an investigator's words.
RANKED_BY = {
    "in_degree": "number of payers",
    "out_degree": "number of payees",
    "in_strength": "money received",
    "out_strength": "money sent",
    "pagerank": "money that reaches it, also through others",
    "weighted_hub": "money sent to the main receivers",
    "weighted_authority": "money received from the main payers",
    "hub": "links to the main receivers",
    "authority": "links from the main payers",
}


@dataclass(frozen=True)
class _Dealings:
    """One node's transfers on one side in one period."""

    other: Ints
    amount: Floats
    currency: Ints
    currencies: tuple[str, ...]

    def money(self, other: int | None = None) -> str:
        """The sum in each original currency: of all, or of those with one counterparty."""
        rows = slice(None) if other is None else self.other == other
        amount, currency = self.amount[rows], self.currency[rows]
        sums = (
            _written(fsum(amount[currency == code].tolist()), self.currencies[code]) for code in np.unique(currency)
        )
        return " + ".join(sums)


class Narrator:
    """Explains some nodes of a pair. It gathers their links and transfers once, as a period may have millions."""

    def __init__(
        self,
        level: Level,
        pair: Pair,
        values: dict[str, Floats],
        transfers: tuple[Ledger, Ledger],
        periods: tuple[str, str],
        nodes: Ints,
    ) -> None:
        self._level, self._pair, self._values, self._periods = level, pair, values, periods
        self._links = [_rows_of(ends, nodes, len(pair)) for ends in (pair.target, pair.source)]
        self._dealings = [self._gather(part, pair.nodes[nodes]) for part in transfers]

    def explain(self, node: int, metric: str, ranks: tuple[int, int], gained: bool) -> tuple[str, list[str]]:
        """A node's sentence, and the counterparties that it names."""
        _, side = METRICS[metric]
        text, named = self._side(node, side, metric, gained)
        place = f"{ranks[1]:,} of {len(self._pair):,} by {RANKED_BY[metric]}"
        if ranks[0] == ranks[1]:  # among a few banks or countries, much can change before a rank does
            text = f"It {text} That leaves it at rank {place}."
        else:
            text = f"{'Rose' if ranks[1] < ranks[0] else 'Fell'} from rank {ranks[0]:,} to {place}. It {text}"

        own, strength = ("in_strength", "out_strength") if side == IN else ("out_strength", "in_strength")
        before, after = self._values[strength][:, node]
        if abs(after - before) > NOTABLE * max(min(before, after), np.ptp(self._values[own][:, node])):
            also, others = self._side(node, 1 - side, strength, after > before)
            text, named = f"{text} It also {also}", list(dict.fromkeys(named + others))
        return text, named

    def _side(self, node: int, side: int, metric: str, gained: bool) -> tuple[str, list[str]]:
        pair, links = self._pair, self._links[side][node]
        weight = pair.weight[:, links]
        others = pair.nodes[(pair.source if side == IN else pair.target)[links]]
        before, after = (period[side][int(pair.nodes[node])] for period in self._dealings)
        verb, joint = ("received", "from") if side == IN else ("sent", "to")
        then, now = (
            f"{dealings.money()} {joint} {counted(count, 'counterparty', 'counterparties')}" if count else "nothing"
            for dealings, count in zip((before, after), np.count_nonzero(weight, axis=1).tolist(), strict=True)
        )
        text = f"{verb} {now} in {self._periods[1]}, against {then} in {self._periods[0]}."

        given = contributions(pair, links, metric, self._values)
        effect = (given[1] - given[0]) * (1 if gained else -1)
        moved = np.abs(weight[1] - weight[0])
        causes = np.flatnonzero(effect > 0 if (effect > 0).any() else moved > 0)
        if not len(causes):
            causes, opening = np.argsort(-weight[1], kind="stable"), "Only the ranks around it moved; it deals with"
        else:
            causes, opening = causes[np.lexsort((-moved[causes], -effect[causes]))], "The change came through"
        names = [str(self._level.nodes[other]) for other in others[causes[:NAMED]]]
        told = [
            f"{name} ({_change(before.money(other), after.money(other))})"
            for name, other in zip(names, others[causes], strict=False)
        ]
        rest = f" and {len(causes) - NAMED:,} more" if len(causes) > NAMED else ""
        if ((effect > 0) & (moved == 0))[causes[:NAMED]].any():
            rest += "; where the money stayed the same, the counterparty's own standing moved"
        return f"{text} {opening} {', '.join(told)}{rest}." if told else text, names

    def _gather(self, transfers: Ledger, nodes: Ints) -> dict[int, dict[int, _Dealings]]:
        sender, receiver = self._level.node_of[transfers.sender], self._level.node_of[transfers.receiver]
        linked = (sender != receiver) & (sender >= 0) & (receiver >= 0) & (transfers.value != 0)
        return {
            side: {
                node: _Dealings(
                    other[rows], abs(transfers.amount[rows]), transfers.currency[rows], transfers.currencies
                )
                for node, rows in _rows_of(np.where(linked, own, -1), nodes, len(self._level.nodes)).items()
            }
            for side, own, other in ((IN, receiver, sender), (OUT, sender, receiver))
        }


def _rows_of(ends: Ints, nodes: Ints, size: int) -> dict[int, Ints]:
    """For each of the nodes, where it occurs in `ends`. An end is below `size`, or -1."""
    wanted = np.zeros(size + 1, bool)
    wanted[nodes] = True
    rows = np.flatnonzero(wanted[ends])
    rows = rows[np.argsort(ends[rows])]
    starts, stops = np.searchsorted(ends[rows], [nodes, nodes + 1])
    return {node: rows[start:stop] for node, start, stop in zip(nodes.tolist(), starts, stops, strict=True)}


def _change(before: str, after: str) -> str:
    if before == after:
        return f"{after} both times"
    if before and after:
        return f"{before} to {after}"
    return f"new: {after}" if after else f"stopped: was {before}"


def _written(amount: float, currency: str) -> str:
    exact = Decimal(f"{amount:.15g}")  # the digits that a float keeps of a decimal sum
    return f"{exact:,{'.2' if exact == round(exact, 2) else ''}f} {currency}".strip()
