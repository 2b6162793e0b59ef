"""What a supervised model may know about a transfer: the signals, and the context that they are judged in."""

import numpy as np
import pandas as pd

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.traffic import BRIEF, Traffic
from moneytrail.flows.rings import joining as rings
from moneytrail.flows.signals.evidence import FAINT
from moneytrail.flows.signals.mining import mine
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.settings import Settings


def features(ledger: Ledger, settings: Settings) -> pd.DataFrame:
    """One float32 row for each of the ledger's. No feature reads an id, a label or the date.

    They look both ways in time, as a look-back review may. For monitoring, pass only the ledger so far.
    """
    traffic = Traffic.of(ledger, settings)
    baseline = Baseline.of(traffic)
    mined = mine(traffic, baseline, ledger, settings)
    columns = {}

    def add(name: str, values: Floats | Ints | Mask, otherwise: float = 0) -> None:
        columns[name] = np.full(len(ledger), otherwise, np.float32)
        columns[name][traffic.row] = values

    score = np.zeros(len(traffic))
    for name, evidence in (mined | {"ring": rings.join(traffic, mined)[1]}).items():
        odds = np.full(len(traffic), FAINT)
        odds[evidence.row] = np.maximum(evidence.odds + np.log(evidence.member + 1e-9), FAINT)
        add(name, odds, FAINT)
        score[evidence.row] += evidence.nats
    add("score", score)
    add("larger_than", 1 - traffic.sizes.share(traffic.rung))
    add("cash", traffic.cash)
    add("brief_pair", traffic.brief)
    add("pair_transfers", traffic.repeats[traffic.pair])
    for name, line, end in (
        ("sender", traffic.sent, baseline.sender),
        ("receiver", traffic.received, baseline.receiver),
    ):
        add(f"{name}_rate", end.rate)
        add(f"{name}_oddness", end.oddness)
        party, second, values = line.party, line.second, np.zeros(len(traffic))
        values[line.row] = traffic.both.totals(traffic.parties)[party] / traffic.days
        add(f"{name}_transfers_a_day", values)
        for side, other in (("new_receivers", baseline.sender.line), ("new_senders", baseline.receiver.line)):
            values[line.row] = other.count(party, second, BRIEF)
            add(f"{name}_{side}_that_week", values)
        low, high = (traffic.both.find(party, second + edge * 86_400) for edge in (-BRIEF, BRIEF))
        before = np.concatenate([[0], np.cumsum(score[traffic.both.row])])
        values[line.row] = np.maximum(before[high] - before[low] - score[line.row], 0).round(4)
        add(f"{name}_other_evidence_that_week", values)
    return pd.DataFrame(columns, copy=False)
