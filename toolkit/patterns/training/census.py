"""A ledger's communities at one window width, counted by shape and weak label. Nothing is written."""

from collections import Counter
from dataclasses import dataclass, field
from threading import Lock

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.patterns.autoencoders.scoring import LABELS, UNFAMILIAR, Scorer
from moneytrail.patterns.indicators import indicators
from moneytrail.patterns.shapes import PATTERNS, SMALLEST_COMMUNITY, Shape, partition
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.threads import for_each
from moneytrail.windows.algorithms import louvain
from moneytrail.windows.calendar import Span, spans
from moneytrail.windows.graph import between_accounts
from moneytrail.windows.projection import project_window, threads_for


@dataclass
class Census:
    width: str
    windows: int = 0
    sizes: Counter[int] = field(default_factory=Counter)  # of all communities, also those too small for a pattern
    labelled: Counter[tuple[Shape, str | None]] = field(default_factory=Counter)  # by shape and weak label

    def of_pattern(self, pattern: str) -> dict[Shape, int]:
        return {shape: count for (shape, label), count in self.labelled.items() if label == pattern}


def take_census(db: Database, ledger: Ledger, width: str, timezone: str, notices: Notices = SILENT) -> Census:
    """The caller keeps the stored transfers from changing between reading `ledger` and the end of this call."""
    windows = {span: ledger.between(span.start, span.end) for span in spans(ledger.at, width, timezone)}
    census, counting = Census(width, len(windows)), Lock()
    found: dict[Span, Counter[tuple[Shape, str | None]]] = {}
    known: dict[Shape, Shape] = {}  # so that a shape is held once, not once a window

    def count(window: Span) -> None:
        with project_window(db, window, windows[window]) as projection:
            community = louvain(projection)
            parts = partition(projection.graph.source, projection.graph.target, community)
            labels = [(*PATTERNS, None)[label] for label in indicators(projection, parts).label]
        with counting:
            census.sizes.update(np.unique(community, return_counts=True)[1].tolist())
            shapes = [known.setdefault(shape, shape) for shape in parts.shapes]
            found[window] = Counter(zip((shapes[shape] for shape in parts.shape_of), labels, strict=True))

    linked = [span for span, transfers in windows.items() if between_accounts(transfers).any()]
    for_each(f"Finding communities by {width}", count, linked, threads_for(db, windows.values()), notices)
    for window in sorted(found):  # in a fixed order, on which the split depends
        census.labelled.update(found[window])
    return census


def summarise(census: Census, scorer: Scorer) -> dict[str, object]:
    """One row of the comparison of window widths."""
    scores = scorer.score([shape for shape, _ in census.labelled])
    named: Counter[str] = Counter()
    agreed = 0
    for ((_, weak), count), score in zip(census.labelled.items(), scores, strict=True):
        named[score.pattern] += count
        agreed += count * (score.pattern == weak)
    accounts = pd.Series({size: size * count for size, count in census.sizes.items()}, dtype=float)
    kept = np.repeat([shape.size for shape, _ in census.labelled], list(census.labelled.values()))
    return {
        "window": census.width,
        "windows": census.windows,
        "communities": len(kept),
        "median_size": float(np.median(kept)) if len(kept) else None,
        "largest": max(census.sizes, default=0),
        "covered": _share(accounts[accounts.index >= SMALLEST_COMMUNITY].sum(), accounts.sum()),
        "familiar": _share(len(kept) - named[UNFAMILIAR], len(kept)),
        "agreement": _share(agreed, len(kept)),
    } | {label: named[label] for label in LABELS}


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 3) if whole else None
