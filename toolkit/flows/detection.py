"""The label-free search of a whole ledger."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.rings import joining as rings
from moneytrail.flows.rings.describe import Describer
from moneytrail.flows.signals.mining import mine
from moneytrail.flows.stretches import Stretch, each_once, stretches
from moneytrail.ledger import Ledger
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats
from moneytrail.runtime.progress import step
from moneytrail.settings import Settings

Signals = dict[str, "pd.Series[float]"]  # each signal's nats, for the ledger rows that it speaks against


@dataclass(frozen=True)
class Detection:
    """Scores are in nats: -log of the probability of innocence. Below 0.7 a transfer is more likely innocent."""

    signals: Signals
    score: Floats  # by ledger row: its strongest signal
    account_score: Floats  # by account: its highest row; 0 for pseudo-accounts and for outsiders to `our_bank`
    findings: list[Finding]  # best first
    cuts: list[str]  # where a search stopped at its bound


def detect(ledger: Ledger, settings: Settings) -> Detection:
    """Score every transfer and account, and describe the rings. Time is linear in the ledger."""
    parts = stretches(ledger.at, settings.longest_search)
    with step("Searching the ledger in stretches") if len(parts) > 1 else nullcontext():
        searches = [_search(ledger, settings, stretch) for stretch in parts]
    signals = {name: pd.concat(search.signals[name] for search in searches) for name in searches[0].signals}
    score = np.zeros(len(ledger))
    for nats in signals.values():
        score[nats.index] = np.maximum(score[nats.index], nats)
    account_score, scored = np.zeros(len(ledger.accounts)), np.flatnonzero(score)
    for end in (ledger.sender, ledger.receiver):
        np.maximum.at(account_score, end[scored], score[scored])
    ours = ledger.ours(settings.our_bank)
    findings = [one for one in each_once([search.findings for search in searches]) if ours[list(one.accounts)].any()]
    findings.sort(key=lambda finding: (-finding.score, finding.start, -finding.amount))
    cuts = [cut for search in searches for cut in search.cuts]
    if len(parts) > 1:
        cuts = [
            f"The ledger was searched in {len(parts)} overlapping stretches of {settings.longest_search:,} transfers "
            "(the setting longest_search). An account's history counts only within a stretch.",
            *{cut.split(":")[0]: f"{cut} (The count is of one stretch.)" for cut in cuts}.values(),
        ]
    return Detection(signals, score, account_score * ours, findings, cuts)


class _Search(NamedTuple):
    signals: Signals
    findings: list[Finding]
    cuts: list[str]


def _search(whole: Ledger, settings: Settings, stretch: Stretch) -> _Search:
    """What is found of the stretch's own rows, numbered as in the whole ledger."""
    first, own = stretch.searched.start, stretch.own
    ledger = whole.take(stretch.searched)
    traffic = Traffic.of(ledger, settings)
    mined = mine(traffic, Baseline.of(traffic), ledger, settings)
    found, support = rings.join(traffic, mined)
    signals, score = {}, np.zeros(len(traffic), np.float32)
    for name, evidence in (mined | {"ring": support}).items():
        nats, rows = evidence.nats.astype(np.float32), traffic.row[evidence.row] + np.int64(first)
        score[evidence.row] = np.maximum(score[evidence.row], nats)
        signals[name] = pd.Series(nats, rows)[(rows >= own.start) & (rows < own.stop)]
    findings = []
    if found := [ring for ring in found if any(row + first in own for row in traffic.row[ring].tolist())]:
        describer = Describer(ledger, traffic, settings, mined, score.astype(np.float64))
        findings = [replace(one, rows=tuple(row + first for row in one.rows)) for one in map(describer.finding, found)]
    return _Search(signals, findings, [cut for evidence in mined.values() for cut in evidence.cuts])
