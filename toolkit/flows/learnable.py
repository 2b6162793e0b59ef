"""What a supervised model may know about a transfer: the signals, and the context that they are judged in."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from moneytrail.flows.history import History
from moneytrail.flows.parameters import FlowParameters
from moneytrail.flows.scope import Scope
from moneytrail.flows.signals.scores import FAINT
from moneytrail.flows.signals.search import SIGNALS
from moneytrail.flows.walk import Judged, searched_rows, walk
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.settings import Settings

_OF_EACH_END = (
    "rate",
    "oddness",
    "transfers_a_day",
    "new_receivers_that_week",
    "new_senders_that_week",
    "other_evidence_that_week",
)
_CONTEXT = (
    *("score", "larger_than", "cash", "brief_pair", "pair_transfers"),
    *(f"{end}_{name}" for end in ("sender", "receiver") for name in _OF_EACH_END),
)


def features(ledger: Ledger, settings: Settings) -> pd.DataFrame:
    """One float32 row for each of the ledger's. No feature reads an id, a label or the date.

    They look as far ahead as the scores do, and settle with them. For monitoring, pass only the ledger so far.
    """
    return pd.concat(features_by_step(ledger, settings), ignore_index=True)


def features_by_step(ledger: Ledger, settings: Settings, earlier: History | None = None) -> Iterator[pd.DataFrame]:
    """The same, some weeks at a time, from where an `earlier` search had settled. The index is the ledger's rows."""

    def table(start: int, end: int, judged: Judged | None = None) -> pd.DataFrame:
        columns = {name: np.full(end - start, FAINT * (name in SIGNALS), np.float32) for name in (*SIGNALS, *_CONTEXT)}
        if judged and len(judged.traffic):
            for name, values in _columns(judged):
                columns[name][judged.traffic.row[judged.own] - start] = values[judged.own]
        return pd.DataFrame(columns, pd.RangeIndex(start, end), copy=False)

    scope = Scope.of(ledger, settings, FlowParameters(), earlier.names if earlier else None)
    done = ledger.rows_before(earlier.settled_until) if earlier else 0
    for judged in walk(scope, searched_rows(scope, earlier), earlier.resume(scope) if earlier else None):
        yield table(done, done := judged.step.own.stop, judged)
        del judged  # or two windows would be in memory
    yield table(done, len(ledger))


def _columns(judged: Judged) -> Iterator[tuple[str, Floats | Ints | Mask]]:
    traffic, baseline, week = judged.traffic, judged.baseline, judged.traffic.p.episode
    score = np.zeros(len(traffic))
    for name, scores in judged.search.signals.items():
        odds = np.full(len(traffic), FAINT)
        odds[scores.row] = np.maximum(scores.odds + np.log(scores.member + 1e-9), FAINT)
        score[scores.row] -= np.log1p(-scores.belief)
        yield name, odds
    yield "score", score
    yield "larger_than", 1 - traffic.amounts.share(traffic.bin)
    yield "cash", traffic.cash
    transfers, new = (np.bincount(traffic.pair, weights)[traffic.pair] for weights in (None, traffic.new))
    yield "brief_pair", new == transfers
    yield "pair_transfers", transfers
    before = np.append(0, np.cumsum(score[traffic.both.row]))
    for name, line, end in (
        ("sender", traffic.sent, baseline.sender),
        ("receiver", traffic.received, baseline.receiver),
    ):
        party, second = line.party, line.second
        low, high = traffic.both.around(party, second, week)
        yield f"{name}_rate", end.rate
        yield f"{name}_oddness", end.oddness
        for column, by_entry in (
            ("transfers_a_day", traffic.activity[party] / traffic.days),
            ("new_receivers_that_week", baseline.sender.line.count(party, second, week)),
            ("new_senders_that_week", baseline.receiver.line.count(party, second, week)),
            ("other_evidence_that_week", np.maximum(before[high] - before[low] - score[line.row], 0).round(4)),
        ):
            values = np.zeros(len(traffic))
            values[line.row] = by_entry
            yield f"{name}_{column}", values
