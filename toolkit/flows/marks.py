"""What outlasts a step's search: its signals' scores, and the facts that findings need of the rows that they name."""

from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, Self

import numpy as np

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.signals.dormancy import silences
from moneytrail.flows.signals.loops import LOOP_SIGNALS
from moneytrail.flows.signals.scores import RECEIVER, SENDER, Scores, belief
from moneytrail.flows.signals.search import SIGNALS, Search
from moneytrail.runtime.arrays import Floats, Ints, Mask

ESTABLISHED, NEW, FIRST = range(3)  # how well the two parties knew each other
# The most that is taken from a belief to order the transfers that are all but certain: by odds, and then by money.
_FOR_ODDS, _FOR_MONEY = 3e-3, 2e-5


@dataclass(frozen=True)
class Marks:
    """One entry for each row and each signal that speaks against it. The first six columns are those of `Scores`."""

    row: Ints  # in the ledger
    signal: Ints  # its place in SIGNALS
    odds: Floats
    member: Floats
    trust: Floats
    actor: Ints
    novelty: Ints  # ESTABLISHED, NEW or FIRST
    intermediary: Ints  # which ends are: SENDER, RECEIVER, both or 0
    busy: Ints  # and which deal so widely that strangers meet there
    silence: Ints  # for dormancy: the days without a transfer that this one ends
    strangeness: Floats  # log of how much likelier its two parties are in a scheme than in ordinary business
    rarity: Floats  # under 1 where more parties had suspect patterns at the time than can be laundering
    large: Floats  # what counted as a large payment at the time
    weight: Floats  # under 1 for a payment that is small beside that
    scores: Mask  # the row is the step's own; any other is evidence in a finding, and has its score from its own step

    @classmethod
    def of(cls, traffic: Traffic, baseline: Baseline, search: Search, own: slice) -> Self:
        """`own` are the transfers that are being judged."""
        parts = [_kept(scores, own, traffic.p.raised) for scores in search.signals.values()]
        signal = np.repeat(np.arange(len(parts), dtype=np.int8), [len(part) for part in parts])
        row, odds, member, trust, actor = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("row", "odds", "member", "trust", "actor")
        )

        def ends(marked: Mask) -> Ints:
            return np.asarray(SENDER * marked[traffic.source[row]] + RECEIVER * marked[traffic.target[row]], np.int8)

        met = np.where(traffic.remembered < 0, np.iinfo(np.int64).max, -1)
        np.minimum.at(met, traffic.pair, traffic.second)
        novelty = np.where(met[traffic.pair[row]] == traffic.second[row], FIRST, NEW)
        novelty *= traffic.new[row] & ~traffic.without_past(traffic.second[row])
        silence, woken = np.zeros(len(row), np.int32), np.flatnonzero(signal == SIGNALS.index("dormancy"))
        if len(woken):
            waker = np.where(actor[woken] & RECEIVER, traffic.target[row[woken]], traffic.source[row[woken]])
            silence[woken] = silences(traffic)[traffic.both.find(waker, traffic.second[row[woken]])] // DAY
        large = traffic.amounts.quantile(traffic.p.material)
        size = traffic.value[row] / large
        weight = np.minimum(size / traffic.p.small, 1) ** traffic.p.small_power * (1 - _FOR_MONEY / (1 + size))
        return cls(
            row=traffic.row[row],
            signal=signal,
            odds=odds.astype(np.float32),
            member=member.astype(np.float32),
            trust=trust.astype(np.float32),
            actor=actor,
            novelty=novelty.astype(np.int8),
            intermediary=ends(traffic.intermediary),
            busy=ends(traffic.activity >= traffic.p.busy),
            silence=silence,
            strangeness=(baseline.sender.oddness + baseline.receiver.oddness + baseline.link)[row],
            rarity=np.full(len(row), _rarity(traffic, search), np.float32),
            large=np.full(len(row), large, np.float32),
            weight=weight.astype(np.float32),
            scores=(own.start <= row) & (row < own.stop),
        )

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        kinds = {"row": np.int64, "scores": np.bool_}
        nothing: dict[str, Any] = {name: np.empty(0, kinds.get(name, np.int8)) for name in cls.columns()}
        columns: dict[str, Any] = {
            name: np.concatenate([none, *(getattr(part, name) for part in parts)]) for name, none in nothing.items()
        }
        return cls(**columns)

    @classmethod
    def columns(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    def __len__(self) -> int:
        return len(self.row)

    def take(self, places: Ints | Mask | slice) -> Self:
        return type(self)(**{name: column[places] for name, column in vars(self).items()})

    def without_paths_through(self, hubs: Ints) -> Self:
        """`hubs` says which ends proved to be intermediaries, perhaps only later. Their own bursts still count."""
        hubs = (hubs * self.by("relay", "trail", "cycle", *LOOP_SIGNALS, "ring")).astype(np.int8)
        marks = replace(self, actor=self.actor & ~hubs, intermediary=self.intermediary | hubs)
        return marks.take((marks.actor > 0) | (self.actor == 0))

    def by(self, *signals: str) -> Mask:
        return _among(signals)[self.signal]

    @property
    def belief(self) -> Floats:
        """The probability that the row is part of a scheme that matters."""
        proof = 1 - _FOR_ODDS / (1 + np.maximum(self.odds.astype(float), 0) / 10)
        return np.asarray(belief(self.odds, self.member, self.trust) * self.weight * proof)


@cache
def _among(signals: tuple[str, ...]) -> Mask:
    return np.isin(SIGNALS, signals)


def _kept(scores: Scores, own: slice, least: float) -> Scores:
    """The `own` transfers, and the rest of their patterns from the `least` odds on. A pattern's share their odds."""
    inside = (own.start <= scores.row) & (scores.row < own.stop)
    return scores.take(inside | np.isin(scores.odds, scores.odds[inside & (scores.odds > least)]))


def _rarity(traffic: Traffic, search: Search) -> float:
    acts = np.zeros(traffic.parties, bool)
    for scores in search.signals.values():
        for side, end in ((SENDER, traffic.source), (RECEIVER, traffic.target)):
            acts[end[scores.row[(scores.odds > 0) & (scores.member > 0.5) & (scores.actor & side > 0)]]] = True
    plausible = traffic.p.custom_parties / 2 + traffic.p.relayers * traffic.customers
    return min(plausible / max(int(acts.sum()), 1), 1)
