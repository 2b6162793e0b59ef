"""Money that fits no named typology, and is not explained by the customer's profile, past or peers."""

import numpy as np
from pydantic import Field

from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import ratio, sum_by
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import SMALL, Hits, Limits, Scenario, hits, incomes, ramp, size, times
from moneytrail.scenarios.story import Story, roughly

CREDIBLE = 3  # times their peers' credits: the most that a person's declaration explains by itself


def _above(story: Story) -> str:
    every = story.meanwhile()
    monthly = every.value[every.credit].sum() / (every.month[-1] - every.month[0] + 1)
    return (
        f"Beyond any regular income, received {story.received()}. In those months about "
        f"{roughly(story.book, monthly)} a month came in, against "
        f"{roughly(story.book, story.usual(story.book.usual_credits))} for {story.peers}. {story.declared}"
    )


class IncomeLimits(Limits):
    least: float = incomes(3, "beyond what is expected")
    multiple: float = Field(
        default=1.3, ge=1, description="from {} times the declared, the wages or the peers' credits"
    )


def _private(book: Book, limits: IncomeLimits) -> list[Hits]:
    least, odd = limits.least * book.income, book.lines.credit & ~book.habits.ordinary
    tally = Tally(book, book.who.known & ~book.who.firm & (book.total(odd) >= SMALL * least))
    lines, months, peers = tally.lines, tally.months_open(), tally.norm(book.usual_credits)
    credits, earned = tally.sum(lines.credit), tally.sum(lines.credit & tally.habits.ordinary)
    # A declared figure is often stale, so wages and peers may explain more than it does.
    declared = np.where(np.isnan(tally.who.declared), 1.3 * peers, np.minimum(tally.who.declared, CREDIBLE * peers))
    expected = np.maximum(np.maximum(declared, peers) * months, earned)
    score = (
        90 * size(credits - expected, least) * times(ratio(credits, expected), limits.multiple, 2.3 * limits.multiple)
    )
    score *= ramp(tally.months_with(tally.odd_in, least / 6), 1, 4, 0.25)
    # Those who work for themselves have no wages, and spend what they earn on living.
    moved_on = ramp(ratio(tally.sum(tally.odd_out), credits - earned), 0.3, 0.7)
    score *= 0.45 + 0.3 * moved_on + 0.25 * np.maximum(moved_on, ramp(ratio(earned, peers * months), 0.2, 0.6))
    return [hits(tally, score, tally.odd_in & (lines.value >= least / 60), _above)]


class TurnoverLimits(Limits):
    least: float = incomes(12, "beyond what is expected")
    multiple: float = Field(default=1.8, ge=1, description="from {} times the declared, its own past or its peers'")


def _business(book: Book, limits: TurnoverLimits) -> list[Hits]:
    least = limits.least * book.income
    tally = Tally(book, book.who.known & book.who.firm & (book.total(book.lines.credit) >= least))
    lines, months, peers = tally.lines, tally.months_open(), tally.norm(book.usual_credits)
    credits, past = tally.sum(lines.credit), tally.before(lines.credit)
    # Firms of one trade differ much in size, so peers count only where nothing better is known.
    expected = np.fmax(tally.who.declared, np.where(np.isnan(past), 1.3 * peers, past))
    expected = np.where(np.isnan(tally.who.declared) & np.isnan(past), 3 * peers, expected) * months
    score = 70 * size(credits - expected, least) * times(ratio(credits, expected), limits.multiple, 3 * limits.multiple)
    score *= ramp(tally.months_with(tally.odd_in, least / 6), 1, 3, 0.4)
    score *= ramp(tally.share(tally.habits.ordinary, lines.debit), 0.3, 0.1, 0.5)
    return [hits(tally, score, tally.odd_in & (sum_by(lines.pair, lines.value) >= least / 6), _above)]


SCENARIOS = (
    Scenario(
        "unexplained_income",
        "turnover above profile",
        "A person keeps receiving more than they declared, earn, or share with others of their occupation.",
        IncomeLimits,
        _private,
        always_told=True,
    ),
    Scenario(
        "business_turnover",
        "turnover above profile",
        "A firm receives far more than it declared, than it used to, and than its trade does.",
        TurnoverLimits,
        _business,
        always_told=True,
    ),
)
