"""The report's communities: the first few drawn, and how the labels fall over the whole ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from moneytrail.database import Database
from moneytrail.ledger.accounts import accounts_named
from moneytrail.model.accounts import Account
from moneytrail.model.money import Money
from moneytrail.patterns.autoencoders.scoring import LABELS
from moneytrail.patterns.listing import current_windows, payments, read_communities
from moneytrail.patterns.records import Community, Flows, Window
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.reports.charts import chart
from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.reports.html import render
from moneytrail.runtime.text import pattern_name
from moneytrail.settings import Settings
from moneytrail.windows.calendar import Span

DRAWN = 6  # of each kind of flows
MOST_ARROWS, LARGEST = 18, 4
NO_PATTERN = "no pattern"
CARD_WIDTH = 680  # pixels, which shrink to fit half a page
TWO_STEPS = ("scatter_gather", "branching", "collusion")
Pair = tuple[str, str]


@dataclass(frozen=True)
class Card:
    community: Community
    days: str
    moved: Money
    drawing: Markup
    drawn: Money
    left_out: int  # pairs that are not drawn


def section(db: Database, settings: Settings) -> Markup:
    windows = current_windows(db)
    return render(
        "communities.html",
        unusual=_cards(db, settings, Flows.UNUSUAL),
        unusual_total=sum(window.communities for window in current_windows(db, Flows.UNUSUAL)),
        cards=(cards := _cards(db, settings, Flows.ALL)),
        total=sum(window.communities for window in windows),
        window=settings.window,
        charts=[_labels_chart(windows), _time_chart(windows)] if cards else [],
    )


def _cards(db: Database, settings: Settings, flows: Flows) -> list[Card]:
    shown: list[Community] = []
    for community in read_communities(db, limit=DRAWN * 4, flows=flows):
        # A group that lasts is a community in window after window. Once is enough.
        if len(shown) < DRAWN and not any(_mostly_within(community, other) for other in shown):
            shown.append(community)
    # The top of a large ledger can be all one pattern, so the first of each other pattern is shown too.
    found = {pattern for window in current_windows(db, flows) for pattern, count in window.patterns.items() if count}
    for pattern in sorted(found - {community.pattern for community in shown}, key=PATTERNS.index):
        firsts = read_communities(db, pattern, limit=1, flows=flows)
        shown += [first for first in firsts if not any(_mostly_within(first, other) for other in shown)]
    return [_card(db, settings, community) for community in shown]


def _mostly_within(community: Community, other: Community) -> bool:
    return 2 * len(set(community.accounts).intersection(other.accounts)) > community.size


def _card(db: Database, settings: Settings, community: Community) -> Card:
    by_pair: dict[Pair, list[tuple[float, str]]] = defaultdict(list)
    weight: dict[Pair, float] = defaultdict(float)
    for payment in payments(db, community):
        by_pair[payment.sender, payment.receiver].append((payment.amount, payment.currency))
        weight[payment.sender, payment.receiver] += payment.value
    pairs = _telling(weight, community.lead, community.pattern)
    accounts = accounts_named(db, ids := [id for pair in pairs for id in pair])
    boxes = {id: Box.of_account(id, accounts.get(id, Account(id)).name, marked=id == community.lead) for id in ids}
    arrows = [Arrow(*pair, str(Money.sum(by_pair[pair])), weight[pair]) for pair in pairs]
    start, end = (
        pd.Timestamp(edge).tz_convert(settings.timezone) for edge in (community.window_start, community.window_end)
    )
    return Card(
        community,
        days=Span(start, end).label,
        moved=Money.sum(payment for paid in by_pair.values() for payment in paid),
        drawing=draw(community.reason, boxes, arrows, CARD_WIDTH) if pairs else Markup(),
        drawn=Money.sum(payment for pair in pairs for payment in by_pair[pair]),
        left_out=len(weight) - len(pairs),
    )


def _telling(weight: Mapping[Pair, float], lead: str | None, pattern: str | None) -> list[Pair]:
    """The pairs to draw. A large community keeps its largest flows, and those that make its pattern."""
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
    return list(dict.fromkeys([*pairs[:LARGEST], *paid[: len(used)], *second, *in_turn]))[: MOST_ARROWS + LARGEST]


def _labels_chart(windows: list[Window]) -> Markup:
    by_indicators = sum((Counter(window.patterns) for window in windows), Counter[str]())
    by_indicators[NO_PATTERN] = sum(window.communities for window in windows) - by_indicators.total()
    labels = (*LABELS, NO_PATTERN)
    by_autoencoders = sum((Counter(window.gae_patterns) for window in windows), Counter[str]())

    def bars(figure: Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(labels))
        for offset, name, totals in ((-0.2, "indicators", by_indicators), (0.2, "autoencoders", by_autoencoders)):
            drawn = axes.barh(places + offset, [totals[label] for label in labels], 0.4, label=name)
            axes.bar_label(drawn, fmt="{:,.0f}", padding=2, fontsize=8)
        axes.set_yticks(places, map(pattern_name, labels))
        axes.set(title="Communities by label", xticks=[], xmargin=0.12)
        axes.spines.bottom.set_visible(False)
        axes.invert_yaxis()
        figure.legend(loc="outside lower center", ncols=2)

    return chart("Communities by label", bars, 6.5, 3.2)


def _time_chart(windows: list[Window]) -> Markup:
    def stacks(figure: Figure) -> None:
        axes = figure.subplots()
        edges = np.array([[window.start.timestamp(), window.end.timestamp()] for window in windows]).astype(
            "datetime64[s]"
        )
        # Each window is a step from its start to its end, with nothing in the gaps between windows.
        heights = np.array([[window.patterns[pattern] for window in windows] for pattern in PATTERNS])[:, :, None] * [
            1,
            0,
        ]
        axes.stackplot(
            edges.ravel(), heights.reshape(len(PATTERNS), -1), step="post", labels=[*map(pattern_name, PATTERNS)]
        )
        axes.set_title("Communities in each window, by the indicators' label")
        figure.legend(loc="outside lower center", ncols=3)

    return chart("Communities in each window", stacks, 6.5, 3.2)
