"""Accounts that are lent, sold or taken over, so that other people's money can pass through them."""

from functools import partial

import numpy as np
import pandas as pd

from moneytrail.runtime.arrays import Mask
from moneytrail.runtime.text import counted
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import previous, ratio
from moneytrail.scenarios.book.habits import WELL_KNOWN
from moneytrail.scenarios.book.tally import Grid, Tally
from moneytrail.scenarios.scenario import SMALL, Hits, Limits, hits, incomes, period, product, ramp, scenario, size
from moneytrail.scenarios.story import Story

YOUNG, NEW_DAYS = 26, 365  # mules are mostly recruited young, or open an account for the purpose
TRIVIAL = 0.15  # in typical incomes: a payment that does not end a silence, and a silent month's total


class MuleLimits(Limits):
    least: float = incomes(0.85, "passed on")
    days: float = period(3, "within {} days")
    slow_days: float = period(25, "or, for a lower score, within {} days")


@scenario("money mule", MuleLimits)
def pass_through(book: Book, limits: MuleLimits) -> list[Hits]:
    """Money that is not the customer's income comes in and goes straight out, again and again.

    Every firm pays out what comes in, so of a firm only strangers' money counts, and only as cash or abroad.
    """
    least = limits.least * book.income
    tally = Tally.of_receivers(book, book.who.known, SMALL * least)
    lines, firm = tally.lines, book.who.firm[tally.lines.customer]
    source = tally.odd_in & lines.transfer & (~firm | (tally.habits.months_so_far <= 2))
    sink = tally.odd_out & ~tally.returned & (~firm | lines.cash | lines.abroad)
    age, account_age = (lines.day - day[lines.customer] for day in (book.who.born, book.who.opened))
    recruit = ramp(tally.share((age < YOUNG * 365.25) | (account_age < NEW_DAYS), source), 0, 1, 0.95)
    own_side = tally.sum(tally.odd_out)
    # Within weeks everyone buys something, so in the slow form a purchase from a well-known payee passes nothing on.
    bought = (tally.habits.reach >= WELL_KNOWN) & ~lines.abroad & (lines.value <= book.income)
    wages = tally.sum(lines.credit & tally.habits.ordinary) * ~tally.who.firm
    found = []
    # Who lives on clients' fees also spends them within weeks, so the slow form counts far less for them.
    clients = tally.share(tally.settled | (tally.habits.months_so_far > 1), source) * (1 - tally.has_wages())
    forms = (limits.days, sink, 98, 0.7, 0.85), (limits.slow_days, sink & ~bought, 86, 0, 0.5)
    for within, onward, top, of_firms, of_clients in forms:
        passed = tally.passed(source, onward, within)
        sent, large = tally.sum(source, passed), passed >= 0.4 * least
        again = ramp(tally.rounds(passed, least / 12), 1, 4, 0.3)
        at_once = ramp(tally.parties(large), 2, 7) * ramp(tally.parties(large & lines.debit), 0, 3)
        score = product(
            top * size(sent, least) * recruit,
            ramp(ratio(sent, tally.sum(source)), 0.42, 0.78),
            ramp(clients, 0.7, 0, of_clients),
            np.maximum(again, 0.8 * at_once),
            ramp(tally.out_of_sight(passed), 0, 0.6, 0.78),
            ramp(ratio(sent, own_side), 0.1, 0.4, 0.4),  # else it would have been spent anyway
            ramp(ratio(wages, sent), 15, 5, 0.3),  # or been paid for by wages
            np.where(tally.who.firm, of_firms * ramp(tally.rounds(passed, least), 1, 4), 1),
        )
        evidence = (passed >= 0.3 * lines.value) & (lines.value >= least / 25)
        found.append(hits(tally, score, evidence, partial(Story.passed_on, days=within)))
    return found


class SuddenLimits(Limits):
    least: float = incomes(2, "passed on")
    days: float = period(21, "within {} days")
    first_days: float = period(90, "in the {} days after the opening or the silence")


class DormantLimits(SuddenLimits):
    silent_days: float = period(90, "after {} days without a material payment")


def _sudden(tally: Tally, fresh: Mask, limits: SuddenLimits, top: float) -> tuple[Grid, Mask]:
    lines, least = tally.lines, limits.least * tally.income
    source = tally.odd_in & fresh
    passed = tally.passed(source, tally.odd_out, limits.days)
    sent = tally.sum(source, passed)
    spread = ramp(tally.parties(passed >= least / 10), 2, 5) * ~tally.who.firm
    score = product(
        top * size(sent, least),
        ramp(ratio(sent, tally.sum(source)), 0.4, 0.85),
        0.4 + 0.6 * np.maximum(ramp(tally.out_of_sight(passed), 0, 0.7), 0.7 * spread),
        # Someone who starts a life or a business here also starts to pay its bills.
        ramp(ratio(tally.sum(lines.debit & tally.habits.ordinary & fresh), sent), 0.2, 0.04, 0.25),
        np.where(tally.who.firm, ramp(tally.rounds(passed, least), 1, 3, 0.6), 1),
    )
    return score, passed >= 0.3 * lines.value


@scenario("new account", SuddenLimits, needs=("customers", "opening dates"))
def new_account(book: Book, limits: SuddenLimits) -> list[Hits]:
    """An account passes on large sums soon after it was opened, and pays few bills."""
    tally = Tally.of_receivers(book, book.who.opened > -limits.first_days, SMALL * limits.least * book.income)
    fresh = tally.lines.day <= book.who.opened[tally.lines.customer] + limits.first_days

    def tell(story: Story) -> str:
        age = max(story.lines.day[0] - book.who.opened[story.customer], 0)
        return f"had been a customer for {counted(round(age), 'day')}, and then {story.passed_on(limits.days)}"

    return [hits(tally, *_sudden(tally, fresh, limits, 85), tell)]


@scenario("dormant account", DormantLimits)
def dormant_account(book: Book, limits: DormantLimits) -> list[Hits]:
    """A long-silent account suddenly receives large sums and passes them on."""
    material = np.flatnonzero(book.lines.value >= TRIVIAL * book.income)
    customer, day = book.lines.customer[material], book.lines.day[material]
    before = previous(customer)
    silence = day - np.where(before < 0, np.fmax(book.who.opened[customer], 0), day[before])
    small = np.cumsum(np.minimum(book.lines.value / book.income, TRIVIAL))
    since = np.where(before < 0, book.edges[customer], material[before])
    wakes = (silence >= limits.silent_days) & (small[material] - small[since] < TRIVIAL * (1 + silence / 30))
    silent = np.full(len(book.lines), np.nan)  # at each line that ends a silence, its length
    silent[material[wakes]] = silence[wakes]

    woke = np.bincount(customer[wakes], minlength=len(book.who)) > 0
    tally = Tally.of_receivers(book, woke & book.who.known, SMALL * limits.least * book.income)
    woken = pd.Series(tally.lines.day).where(silent[tally.places] > 0).groupby(tally.owner).ffill()
    fresh = tally.lines.day <= woken.to_numpy() + limits.first_days

    def tell(story: Story) -> str:
        longest = np.nanmax(silent[book.edges[story.customer] : story.places[-1] + 1])
        return f"had hardly used the account for at least {longest:.0f} days, and then {story.passed_on(limits.days)}"

    return [hits(tally, *_sudden(tally, fresh, limits, 97), tell)]
