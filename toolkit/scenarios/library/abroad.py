"""Money that crosses borders: listed countries, unusual corridors and informal remitting."""

import numpy as np
from pydantic import Field

from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import ratio, sum_by
from moneytrail.scenarios.book.habits import WELL_KNOWN
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import (
    SMALL,
    Hits,
    Limits,
    hits,
    hits_of,
    incomes,
    product,
    ramp,
    scenario,
    size,
    times,
)
from moneytrail.scenarios.story import Story, country_name

_NEEDS = ("customers", "countries")


class ListedLimits(Limits):
    least: float = incomes(2, "for a medium score; a tenth of that is raised")


def _with_listed(story: Story) -> str:
    countries = " and ".join(country_name(story.book.countries[code]) for code in np.unique(story.lines.country))
    return f"dealt with {countries}, which the bank lists as high-risk, and {story.dealings()}."


@scenario(
    "high-risk country",
    ListedLimits,
    needs=("listed countries",),
    explainable=False,
    follows_money=False,
    is_policy=True,
)
def listed_country(book: Book, limits: ListedLimits) -> list[Hits]:
    """Any dealings with a country in the setting high_risk_countries, old or new."""
    least, listed = limits.least * book.income, book.with_countries(book.settings.high_risk_countries)
    tally = Tally(book, book.total(listed) >= least / 10)
    lines, listed = tally.lines, listed[tally.places]
    # Sums that fit a wage, such as support for a family, weigh less than the same money in large payments.
    weighed = lines.value * ramp(lines.value / book.income, 0.4, 1.5, 0.12)
    score = 20 + 70 * size(tally.sum(listed, weighed).max(axis=(0, 2), initial=0), least) ** 1.3
    return [hits_of(tally, score, listed, _with_listed)]


class CorridorLimits(Limits):
    least: float = incomes(5, "sent or received")


def _far_more(story: Story) -> str:
    return f"dealt abroad far more than {story.peers} do, and {story.dealings()}."


@scenario("unusual foreign dealings", CorridorLimits, needs=_NEEDS, follows_money=False, is_general=True)
def unusual_corridor(book: Book, limits: CorridorLimits) -> list[Hits]:
    """A customer moves much more abroad than their peers, above all with countries that few customers deal with."""
    least, every = limits.least * book.income, book.lines
    odd = every.abroad & ~book.habits.ordinary & (every.country != book.who.residence[every.customer])
    odd &= book.habits.reach < WELL_KNOWN
    tally = Tally(book, book.who.known & (book.total(odd) >= SMALL * least))
    lines, odd, rarity = tally.lines, odd[tally.places], book.rarity[tally.lines.country]
    moved, usual = tally.sum(odd), tally.norm(book.high_share(every.abroad))
    rare = tally.sum(odd, lines.value * rarity)
    score = product(
        64 * size(0.15 * moved + 0.85 * rare, least),
        times(
            ratio(np.maximum(moved - 1.3 * usual * tally.sum(lines.credit), 0.3 * rare), tally.sum(lines.credit)),
            0.02,
            0.5,
        ),
        ramp(ratio(rare, moved), 0, 1, 0.25),
        ramp(tally.count(odd & (lines.value >= least / 8)), 1, 4, 0.35),
    )
    return [hits(tally, score, odd & (sum_by(lines.pair, lines.value) >= least / 4), _far_more)]


class RemittingLimits(Limits):
    least: float = incomes(3, "gathered and sent on")
    parties: int = Field(default=6, ge=2, description="from {} small payers or payees")


def _gathers(story: Story) -> str:
    return f"gathered {story.received()}, mostly in small sums, and sent on {story.sent()} in bulk."


def _hands_out(story: Story) -> str:
    return f"received {story.received()} in bulk, and handed out {story.sent()} in small sums."


@scenario("unlicensed remitting", RemittingLimits, needs=_NEEDS)
def remitting(book: Book, limits: RemittingLimits) -> list[Hits]:
    """Many small payments are gathered and sent abroad in bulk, or the reverse, as by a hawala or a sham charity."""
    least = limits.least * book.income
    tally = Tally(book, book.who.known & (book.total(book.lines.abroad) >= SMALL * least))
    lines, person = tally.lines, ~book.who.firm[tally.lines.customer]
    small = lines.transfer & ~lines.abroad & (lines.value <= 1.2 * book.income) & (tally.habits.reach < WELL_KNOWN)
    small &= ~tally.habits.ordinary & ~book.is_firm[lines.account]
    found = []
    for side, top, tell in ((lines.credit, 95, _gathers), (lines.debit, 66, _hands_out)):
        retail, bulk = small & side, lines.abroad & ~side
        counter = lines.cash & side & person  # a firm's cash is its takings
        many, abroad = tally.sum(retail | counter), tally.sum(bulk)
        few = abroad + tally.sum(lines.cash & lines.debit & ~side)
        score = product(
            top * size(np.minimum(many, abroad), least),
            ramp(ratio(few, many), 0.42, 0.75),
            ramp(ratio(many, few), 0.15, 0.5),
            times(tally.parties(retail), limits.parties - 1, 3 * limits.parties),
            ramp(tally.months_with(retail, least / 10), 1, 3, 0.2),
            ramp(tally.count(bulk), 1, 3, 0.3),
            np.where(tally.who.firm, tally.youth, 1),
            times(ratio(tally.count(retail), tally.count(bulk)), 1, 3),
        )
        found.append(hits(tally, score, retail | bulk | (counter & lines.credit), tell))
    return found
