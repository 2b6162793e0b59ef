"""Money that crosses borders: listed countries, unusual corridors, round trips and informal remitting."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from moneytrail.customers.values import read_countries
from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import paired, previous, ratio, sum_by
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import SMALL, Hits, Limits, Need, Scenario, hits, hits_of, incomes, ramp, size, times
from moneytrail.scenarios.story import Story, country_name

MOST_RETURNS = 8  # a customer's largest payers, each of which is compared with all payees


def with_countries(book: Book, wanted: tuple[str, ...] | list[str]) -> Mask:
    """By line: whether the far side is abroad, in one of these countries, however each is spelt."""
    codes = read_countries([*book.countries, *(name.strip() for name in wanted)])
    listed = {codes[name.strip()].casefold() for name in wanted}
    return np.array([*(codes[name].casefold() in listed for name in book.countries), False])[book.lines.country]


def _dealings(story: Story) -> str:
    lines = story.lines
    parts = [f"received {story.received()}"] * bool(lines.credit.any()) + [f"sent {story.sent()}"] * bool(
        lines.debit.any()
    )
    return ", and ".join(parts)


def _countries(story: Story) -> str:
    return ", ".join(country_name(story.book.countries[code]) for code in np.unique(story.lines.country))


class ListedLimits(Limits):
    least: float = incomes(2, "for a medium score; a tenth of that is raised")


def _listed(book: Book, limits: ListedLimits) -> list[Hits]:
    least, listed = limits.least * book.income, with_countries(book, book.settings.high_risk_countries)
    tally = Tally(book, book.total(listed) >= least / 10)
    listed = listed[tally.places]
    # Steady support for a family weighs less than the same sum in a few payments.
    weighed = tally.lines.value * np.where(tally.habits.ordinary, 0.15, 1)
    score = 20 + 68 * size(tally.sum(listed, weighed).max(axis=(0, 2), initial=0), least) ** 1.3

    def tell(story: Story) -> str:
        return f"Dealt with {_countries(story)}, which the bank lists as high-risk: {_dealings(story)}."

    return [hits_of(tally, score, listed, tell)]


def _rarity(book: Book) -> Floats:
    """By line, from 0 to 1: how few of the bank's customers move much money to or from its country."""
    lines = book.lines
    rows = np.flatnonzero(lines.abroad & (lines.value >= book.income / 2))
    first = rows[previous(paired(lines.customer[rows], lines.country[rows])) < 0]
    users = np.bincount(lines.country[first], minlength=len(book.countries))
    rarity = np.maximum(times(users / max(users.max(initial=0), 1), 0.6, 0.15), times(users, 12, 4))
    return np.append(rarity, 0)[lines.country]


class CorridorLimits(Limits):
    least: float = incomes(5, "sent or received")


def _corridor(book: Book, limits: CorridorLimits) -> list[Hits]:
    least, odd = limits.least * book.income, book.lines.abroad & ~book.habits.ordinary
    tally = Tally(book, book.who.known & (book.total(odd) >= SMALL * least))
    lines, odd, rarity = tally.lines, odd[tally.places], _rarity(book)[tally.places]
    moved, credits = tally.sum(odd), tally.sum(lines.credit)
    usual = tally.norm(book.usual_share(book.lines.abroad))
    score = 62 * size(tally.sum(odd, lines.value * (0.15 + 0.85 * rarity)), least)
    score *= ramp(ratio(moved, credits) - 2 * usual, 0, 0.4) * ramp(
        ratio(tally.sum(odd, lines.value * rarity), moved), 0, 1, 0.3
    )
    score *= ramp(tally.count(odd & (lines.value >= least / 10)), 1, 4, 0.35)

    def tell(story: Story) -> str:
        return f"Dealt abroad far more than {story.peers} do: {_dealings(story)}."

    return [hits(tally, score, odd & (sum_by(lines.pair, lines.value) >= least / 4), tell)]


class RoundTripLimits(Limits):
    least: float = incomes(5, "that come back")
    lost: float = Field(default=0.15, gt=0, lt=1, description="less at most {} of what left")


def _round_trip(book: Book, limits: RoundTripLimits) -> list[Hits]:
    """Money leaves a customer for an outsider, and as much comes back to them or to someone linked to them."""
    least, every = limits.least * book.income, book.lines
    outside = every.transfer & (every.other_customer < 0) & ~book.habits.ordinary & (every.value >= least / 10)
    outside &= sum_by(every.pair, every.value) >= least
    tally = Tally(book, book.who.known & (book.total(outside) > 0))
    lines, outside = tally.lines, outside[tally.places]
    group = book.who.group[lines.customer]
    table = pd.DataFrame(
        {name: getattr(lines, name) for name in ("pair", "customer", "other", "account", "day", "value")}
    )
    table = table.assign(circle=np.where(group < 0, -1 - lines.customer, group), abroad=lines.abroad)
    table = table.assign(rarity=_rarity(book)[tally.places])
    same = {name: (name, "first") for name in ("circle", "customer", "other", "account", "abroad", "rarity")}
    payers = table[outside & lines.credit].groupby("pair", as_index=False)
    back = payers.agg(**same, start=("day", "min"), end=("day", "max"), total=("value", "sum"), count=("value", "size"))
    back = back.sort_values("total", ascending=False, kind="stable").groupby("circle").head(MOST_RETURNS)
    both = table[outside & lines.debit].merge(back, on="circle", suffixes=("", "_back"))
    both = both[(both.day <= both.end) & ((both.other == both.other_back) | (both.abroad & both.abroad_back))]
    rest = {name: (name, "first") for name in both.columns.difference(["pair", "pair_back", "day", "value"])}
    routes = both.groupby(["pair", "pair_back"], as_index=False)
    trips = routes.agg(**rest, left=("day", "min"), sent=("value", "sum"), legs=("value", "size"))

    returned, one_party = trips.total / trips.sent, trips.other == trips.other_back
    close = returned.between(1 - limits.lost, 1.03)
    abroad, to_another = trips.abroad | trips.abroad_back, trips.customer != trips.customer_back
    disguised = to_another | (trips.account != trips.account_back)
    in_step = (trips.legs == trips["count"]) & (trips.legs > 1)
    rare = ramp(trips.rarity + trips.rarity_back, 0.3, 1.4)
    strength = np.select(
        [
            one_party & abroad & returned.between(0.5, 1.2) & (disguised | close),
            one_party & close & (disguised | in_step),
            close & (to_another | in_step),
            close,
        ],
        [np.where(disguised | in_step, 1, 0.6), 0.55, 0.5 + 0.45 * rare, 0.55 * rare * ~one_party],
    )
    trips["score"] = 95 * strength * size(np.minimum(trips.total, trips.sent), least) * (trips.left < trips.start)
    trips = trips[trips.score >= 20]
    score, ties = np.zeros(len(tally.customers)), trips[["customer", "customer_back"]].to_numpy(int)
    for end in ties.T:
        np.maximum.at(score, np.searchsorted(tally.customers, end), trips.score)

    def tell(story: Story) -> str:
        if story.lines.credit.all():
            return f"Received {story.received()}, after a linked customer had sent about as much away."
        after = (
            f"{story.received()} came back" if story.lines.credit.any() else "about as much came to a linked customer"
        )
        return f"Sent {story.sent()}, and afterwards {after}."

    evidence = np.isin(lines.pair, trips[["pair", "pair_back"]].to_numpy())
    return [replace(hits_of(tally, score, evidence, tell), ties=ties)]


class RemittingLimits(Limits):
    least: float = incomes(3, "gathered and sent on")
    parties: int = Field(default=6, ge=2, description="from {} small payers or payees")


def _remitting(book: Book, limits: RemittingLimits) -> list[Hits]:
    least = limits.least * book.income
    tally = Tally(book, book.who.known & (book.total(book.lines.abroad) >= SMALL * least))
    lines, habits = tally.lines, tally.habits
    small = lines.transfer & ~lines.abroad & (lines.value <= 1.2 * book.income) & (habits.reach < 12)

    def gathers(story: Story) -> str:
        return f"Gathered {story.received()}, mostly in small sums, and sent on {story.sent()} in bulk."

    def hands_out(story: Story) -> str:
        return f"Received {story.received()} in bulk, and handed out {story.sent()} in small sums."

    found = []
    for side, tell in ((lines.credit, gathers), (lines.debit, hands_out)):
        retail, bulk = small & side & (lines.credit | ~habits.ordinary), lines.abroad & ~side
        cash = lines.cash & (~side | ~book.who.firm[lines.customer])
        many, few = tally.sum(retail | (cash & side)), tally.sum(bulk | (cash & lines.debit & ~side))
        score = 95 * size(np.minimum(many, tally.sum(bulk)), least) * ramp(ratio(few, many), 0.45, 0.8)
        score *= ramp(ratio(many, few), 0.2, 0.6) * times(tally.parties(retail), limits.parties - 1, 3 * limits.parties)
        score *= ramp(tally.months_with(retail, least / 10), 1, 3, 0.2) * ramp(tally.count(bulk), 1, 3, 0.3)
        score *= times(ratio(tally.count(retail), tally.count(bulk)), 1, 3)
        found.append(
            hits(tally, score * (1 if tell is gathers else 0.7), retail | bulk | (cash & lines.credit & side), tell)
        )
    return found


_NEEDS: tuple[Need, ...] = ("customers", "countries")
SCENARIOS = (
    Scenario(
        "listed_country",
        "high-risk country",
        "Any dealings with a country in high_risk_countries, old or new.",
        ListedLimits,
        _listed,
        ("listed countries",),
        is_policy=True,
        always_told=True,
        explainable=False,
        follows_money=False,
    ),
    Scenario(
        "unusual_corridor",
        "unusual foreign dealings",
        "A customer moves much more abroad than their peers, above all with countries that few customers deal with.",
        CorridorLimits,
        _corridor,
        _NEEDS,
        follows_money=False,
    ),
    Scenario(
        "round_trip",
        "round trip",
        "Money goes to an outsider and comes back, to the customer or to someone linked, as in a loan-back.",
        RoundTripLimits,
        _round_trip,
        explainable=False,
    ),
    Scenario(
        "remitting",
        "unlicensed remitting",
        "Many small payments are gathered and sent abroad in bulk, or the reverse, as by a hawala or a sham charity.",
        RemittingLimits,
        _remitting,
        _NEEDS,
    ),
)
