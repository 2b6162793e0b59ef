"""The report's communities: the first few drawn, and how the labels fall over the whole ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest

import pandas as pd
from markupsafe import Markup

from moneytrail.database import Database
from moneytrail.ledger.accounts import accounts_named
from moneytrail.model.accounts import Account
from moneytrail.model.money import Money
from moneytrail.patterns.autoencoders.scoring import LABELS
from moneytrail.patterns.listing import current_windows, payments, read_communities
from moneytrail.patterns.records import Community, Flows, Window
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.reports.helpers import by_names
from moneytrail.reports.html import Href, render, window_bars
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
    reason: str
    days: str
    moved: Money
    drawing: Markup
    drawn: Money
    left_out: int  # pairs that are not drawn


def section(db: Database, settings: Settings, href: Href | None = None) -> Markup:
    """`href` is the desk's. A written page has no links, and names commands."""
    windows, unusual = current_windows(db), current_windows(db, Flows.UNUSUAL)
    by_pattern = {pattern_name(pattern): [window.patterns[pattern] for window in windows] for pattern in PATTERNS}
    return render(
        "communities.html",
        unusual=_cards(db, settings, Flows.UNUSUAL, unusual),
        unusual_total=sum(window.communities for window in unusual),
        cards=_cards(db, settings, Flows.ALL, windows),
        total=sum(window.communities for window in windows),
        window=settings.window,
        labels=_labels(windows),
        over_time=window_bars("Communities in each window, by pattern", windows, by_pattern),
        href=href,
    )


def _cards(db: Database, settings: Settings, flows: Flows, windows: list[Window]) -> list[Card]:
    shown: list[Community] = []
    for community in read_communities(db, limit=DRAWN * 4, flows=flows):
        # A group that lasts is a community in window after window. Once is enough.
        if len(shown) < DRAWN and not any(_mostly_within(community, other) for other in shown):
            shown.append(community)
    # The top of a large ledger can be all one pattern, so the first of each other pattern is shown too.
    found = {pattern for window in windows for pattern, count in window.patterns.items() if count}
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
    span = Span(
        *(pd.Timestamp(at).tz_convert(settings.timezone) for at in (community.window_start, community.window_end))
    )
    return Card(
        community,
        reason=by_names(community.reason, accounts),
        days=span.label.replace("..", " to "),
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
    return list(dict.fromkeys([*pairs[:LARGEST], *paid[: len(used)], *second, *in_turn, *pairs]))[:MOST_ARROWS]


def _labels(windows: list[Window]) -> list[tuple[str, int, int]]:
    """How many communities have each label, by the indicators and by the autoencoders. Both sum to the total."""
    by_indicators = sum((Counter(window.patterns) for window in windows), Counter[str]())
    by_indicators[NO_PATTERN] = sum(window.communities for window in windows) - by_indicators.total()
    by_autoencoders = sum((Counter(window.gae_patterns) for window in windows), Counter[str]())
    return [(label, by_indicators[label], by_autoencoders[label]) for label in (*LABELS, NO_PATTERN)]
