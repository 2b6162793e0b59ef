"""Money that fits no named typology, and is not explained by the customer's profile, past or peers."""

import numpy as np
from pydantic import Field

from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import ratio, sum_by
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import SMALL, Hits, Limits, hits, incomes, product, ramp, scenario, size, times
from moneytrail.scenarios.story import Story, roughly

CREDIBLE = 2.5  # times their peers' credits: the most that a person's declaration explains by itself


def _above(story: Story) -> str:
    every = story.meanwhile()
    monthly = every.value[every.credit].sum() / (every.month[-1] - every.month[0] + 1)
    usual = roughly(story.book, story.usual(story.book.usual_credits))
    level = f"about {roughly(story.book, monthly)} a month in that time, against {usual} for {story.peers}."
    source = "" if story.repeats() else f"received {story.received()} beyond any regular income, and "
    return f"{source}had credits of {level} {story.declared}"


class IncomeLimits(Limits):
    least: float = incomes(3, "beyond what is expected")
    multiple: float = Field(
        default=1.2, ge=1, description="from {} times the declared, the wages or the peers' credits"
    )


@scenario("turnover above profile", IncomeLimits, kind="person", is_general=True)
def unexplained_income(book: Book, limits: IncomeLimits) -> list[Hits]:
    """A person keeps receiving more than they declared, than they earn, and than others of their occupation do."""
    least = limits.least * book.income
    tally = Tally.of_receivers(book, book.persons, SMALL * least)
    lines, months, peers = tally.lines, tally.months_open(), tally.norm(book.usual_credits)
    credits, earned = tally.sum(lines.credit), tally.sum(lines.credit & (tally.habits.ordinary | tally.returned))
    # A declared figure is often stale, so wages and peers may explain more than it does.
    declared = np.where(np.isnan(tally.who.declared), 1.2 * peers, np.minimum(tally.who.declared, CREDIBLE * peers))
    expected = np.maximum(np.maximum(declared, peers) * months, earned)
    # Those who work for themselves have no wages, and spend what they earn on living.
    moved_on = ramp(ratio(tally.sum(tally.odd_out), credits - earned), 0.3, 0.7)
    clients = ramp(tally.parties(tally.odd_in & lines.transfer), 6, 15) * (1 - tally.has_wages()) * ~tally.has_peers
    score = product(
        90 * size(credits - expected, least),
        times(ratio(credits, expected), limits.multiple, 2.1 * limits.multiple),
        ramp(tally.year(tally.months_with(tally.odd_in, least / 6)), 1, 4, 0.25),
        0.4 + 0.3 * moved_on + 0.3 * np.maximum(moved_on, tally.has_wages()),
        1 - 0.45 * clients,  # many payers, no wages, and no one of the trade to say what it earns
    )
    return [hits(tally, score, tally.odd_in & (lines.value >= least / 40), _above)]


class TurnoverLimits(Limits):
    least: float = incomes(12, "beyond what is expected")
    multiple: float = Field(default=1.7, ge=1, description="from {} times the declared, its own past or its peers'")


@scenario("turnover above profile", TurnoverLimits, kind="firm", is_general=True)
def business_turnover(book: Book, limits: TurnoverLimits) -> list[Hits]:
    """A firm receives far more than it declared, than it used to, and than its trade does."""
    least = limits.least * book.income
    tally = Tally(book, book.firms & (book.total(book.lines.credit) >= least))
    lines, declared, peers = tally.lines, tally.who.declared, tally.norm(book.usual_credits)
    credits, past = tally.sum(lines.credit), tally.before(lines.credit)
    # Firms of one trade differ much in size, so peers count only where the firm has no past.
    expected = np.fmax(declared, np.where(np.isnan(past), np.where(np.isnan(declared), 3, 1.3) * peers, past))
    expected = expected * tally.months_open()
    score = product(
        75 * size(credits - expected, least),
        times(ratio(credits, expected), limits.multiple, 3 * limits.multiple),
        # A harvest or a season is over in a few months.
        ramp(tally.year(tally.months_with(lines.credit, 1.5 * np.where(declared > 0, declared, peers))), 2, 5, 0.35),
        ramp(tally.share(tally.habits.ordinary, lines.debit), 0.3, 0.1, 0.5),
    )
    return [hits(tally, score, tally.odd_in & (sum_by(lines.pair, lines.value) >= least / 6), _above)]
