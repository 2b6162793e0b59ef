"""The report's communities: the first few drawn, and how the labels fall over the whole ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from moneytrail.database import Database
from moneytrail.model.money import Money
from moneytrail.patterns.autoencoders.scoring import LABELS
from moneytrail.patterns.listing import list_communities
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.reports.charts import chart
from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.reports.html import render
from moneytrail.runtime.text import pattern_name
from moneytrail.settings import Settings
from moneytrail.windows.calendar import Span

DRAWN = 12
MOST_ARROWS = 18
TWO_STEPS = ("scatter_gather", "branching", "collusion")
Pair = tuple[str, str]


def section(db: Database, settings: Settings, windows: pd.DataFrame) -> Markup:
    """`windows` has a row for each Window node."""
    top = list_communities(db, limit=DRAWN)
    # The top of a large ledger can be all one pattern, so the first of each other pattern is shown too.
    counts = windows.reindex(columns=[*PATTERNS, *(f"gae_{label}" for label in LABELS)]).fillna(0)
    others = [
        list_communities(db, pattern, limit=1)
        for pattern in PATTERNS
        if counts[pattern].any() and pattern not in set(top.pattern)
    ]
    return render(
        "communities.html",
        cards=[_card(db, settings, row) for rows in (top, *others) for row in rows.to_dict("records")],
        total=int(sum(windows.get("communities", ()))),
        window=settings.window,
        unconverged=sum(not converged for converged in windows.get("hits_converged", ())),
        charts=[_labels_chart(counts.sum()), _time_chart(windows, counts)] if len(top) else [],
    )


def _card(db: Database, settings: Settings, community: Mapping[Any, Any]) -> dict[str, Any]:
    start, end = community["window_start"], community["window_end"]
    by_pair: dict[Pair, list[tuple[float, str]]] = defaultdict(list)
    weight: dict[Pair, float] = defaultdict(float)
    [flows] = db.read("patterns/flows", accounts=community["accounts"], start=start, end=end)
    for sender, receiver, amount, currency, value in zip(*flows.values(), strict=True):
        by_pair[sender, receiver].append((amount, currency))
        weight[sender, receiver] += value
    lead = community["lead"] if isinstance(community["lead"], str) else None
    pairs = _telling(weight, lead, community["pattern"])
    boxes = {account: Box(account, marked=account == lead) for pair in pairs for account in pair}
    arrows = [Arrow(*pair, str(Money.sum(by_pair[pair])), weight[pair]) for pair in pairs]
    return {
        **community,
        "span": Span(start.tz_convert(settings.timezone), end.tz_convert(settings.timezone)).label,
        "moved": str(Money.sum(payment for payments in by_pair.values() for payment in payments)),
        "drawing": draw(community["reason"], boxes, arrows) if pairs else "",
        "left_out": len(weight) - len(pairs),
    }


def _telling(weight: Mapping[Pair, float], lead: str | None, pattern: str) -> list[Pair]:
    """The pairs to draw. A large community is cut down to the flows that give its lead account the pattern."""
    pairs = sorted(weight, key=lambda pair: (-weight[pair], pair))
    if len(pairs) <= MOST_ARROWS or lead is None:
        return pairs[:MOST_ARROWS]
    payees = {receiver for sender, receiver in pairs if sender == lead}
    # The second step of a pattern: who else pays these payees, or whom they pay.
    near, far = (1, 0) if pattern == "collusion" else (0, 1)
    second = [pair for pair in pairs if pair[near] in payees and pair[far] != lead and pattern in TWO_STEPS]
    meetings = Counter(pair[far] for pair in second)
    second = sorted(second, key=lambda pair: (-meetings[pair[far]], pair[far]))[: MOST_ARROWS // 2]
    used = {pair[near] for pair in second}
    paid = sorted((pair for pair in pairs if pair[0] == lead), key=lambda pair: pair[1] not in used)
    received = [pair for pair in pairs if pair[1] == lead]
    in_turn = [pair for both in zip_longest(paid, received) for pair in both if pair]
    return list(dict.fromkeys([*paid[: len(used)], *second, *in_turn]))[:MOST_ARROWS]


def _labels_chart(totals: "pd.Series[float]") -> Markup:
    def bars(figure: Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(LABELS))
        for offset, name, prefix in ((-0.2, "indicators", ""), (0.2, "autoencoders", "gae_")):
            drawn = axes.barh(places + offset, [totals.get(prefix + label, 0) for label in LABELS], 0.4, label=name)
            axes.bar_label(drawn, fmt="{:,.0f}", padding=2, fontsize=8)
        axes.set_yticks(places, map(pattern_name, LABELS))
        axes.set(title="Communities by label", xticks=[], xmargin=0.12)
        axes.spines.bottom.set_visible(False)
        axes.invert_yaxis()
        figure.legend(loc="outside lower center", ncols=2)

    return chart("Communities by label", bars, 6.5, 3.2)


def _time_chart(windows: pd.DataFrame, counts: pd.DataFrame) -> Markup:
    def stacks(figure: Figure) -> None:
        axes = figure.subplots()
        edges = np.column_stack([windows.start.to_numpy("datetime64[s]"), windows.end.to_numpy("datetime64[s]")])
        # Each window is a step from its start to its end, with nothing in the gaps between windows.
        heights = counts[list(PATTERNS)].to_numpy().T[:, :, None] * [1, 0]
        axes.stackplot(
            edges.ravel(), heights.reshape(len(PATTERNS), -1), step="post", labels=[*map(pattern_name, PATTERNS)]
        )
        axes.set_title("Communities in each window, by the indicators' label")
        figure.legend(loc="outside lower center", ncols=3)

    return chart("Communities in each window", stacks, 6.5, 3.2)
