"""Customers who are being defrauded."""

import numpy as np
import pandas as pd
from pydantic import Field

from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import ratio, sum_by
from moneytrail.scenarios.book.habits import WELL_KNOWN
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import SMALL, Hits, Limits, hits, incomes, product, ramp, scenario, size
from moneytrail.scenarios.story import Story

ELDERLY = 60


class VictimLimits(Limits):
    least: float = incomes(1.2, "paid away")
    rises: int = Field(default=3, ge=2, description="from {} payments that are each the largest yet")


def _ever_more(story: Story) -> str:
    order = np.arange(len(story.lines))
    first, most = story.money(order == 0), story.money(order == story.lines.value.argmax())
    growth = f"{len(order)} payments that grew from {first} to {most}"
    return f"may be the victim of a scam, and paid {story.sent()} in {growth}."


@scenario("scam victim", VictimLimits, kind="person", explainable=False)
def scam_victim(book: Book, limits: VictimLimits) -> list[Hits]:
    """A person pays ever larger sums to a few new payees, as in a romance or investment scam."""
    least, every = limits.least * book.income, book.lines
    paid = every.debit & every.transfer & ~book.habits.ordinary & (every.value >= least / 30)
    to_payee, repeated = sum_by(every.pair, every.value * paid), sum_by(every.pair, paid) > 1
    # A scam may be paid through a well-known exchange, but then in sums far beyond what its other customers send.
    paid &= to_payee >= np.where(book.habits.reach < WELL_KNOWN, 0.2, 2) * least
    paid &= every.abroad | repeated | ((book.habits.reach == 1) & ~book.is_firm[every.account])
    tally = Tally(book, book.persons & (book.total(paid) >= SMALL * least))
    lines, paid = tally.lines, paid[tally.places]
    largest = pd.Series(lines.value * paid).groupby(tally.owner).cummax().groupby(tally.owner).shift(fill_value=0)
    rises = tally.count(paid & (lines.value > 1.05 * largest.to_numpy()))
    count, total = tally.count(paid), tally.sum(paid)
    # Of n amounts in random order, about ln n + 0.58 are the largest yet (Renyi's theory of records).
    beyond_chance = rises - np.log(np.maximum(count, 1)) - np.euler_gamma
    passed = tally.passed(tally.odd_in, paid, 120)
    funded, funders = ratio(tally.sum(paid, passed), total), tally.parties(lines.credit & (passed >= least / 10))
    score = product(
        97 * size(total, least) * (rises >= limits.rises),
        ramp(beyond_chance, 0.6, 2.8),
        ramp(ratio(rises, count), 0.2, 0.5),
        ramp(ratio(tally.largest(paid), book.income), 0.4, 1.2, 0.3),
        ramp(tally.share(lines.abroad, paid), 0, 0.7, 0.75),
        # A victim pays from savings. A mule pays from others' money, and a builder is paid from a loan.
        ramp(funded, 0.9, 0.4, ramp(funders, 4, 2) / 2),
        ramp(tally.share(tally.habits.reach > 2, paid), 1, 0, 0.65),
        np.where(-tally.who.born >= ELDERLY * 365.25, 1, 0.88),
    )
    return [hits(tally, score, paid, _ever_more)]
