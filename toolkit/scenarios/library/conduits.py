"""Layering: accounts through which other people's money passes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import components, paired, previous, ratio, sum_by
from moneytrail.scenarios.book.passing import partners
from moneytrail.scenarios.book.tally import Grid, Tally
from moneytrail.scenarios.scenario import SMALL, Hits, Limits, Scenario, hits, hits_of, incomes, period, ramp, size
from moneytrail.scenarios.story import Story

YOUNG, NEW_DAYS = 26, 365  # mules are mostly recruited young, or open an account for the purpose
TRIVIAL = 0.15  # in typical incomes: a payment that does not end a silence


def _receivers(book: Book, among: Mask, least: float) -> Tally:
    odd = book.lines.credit & ~book.habits.ordinary
    return Tally(book, book.who.known & among & (book.total(odd) >= SMALL * least))


def _out_of_sight(tally: Tally, passed: Floats) -> Grid:
    """The share of the money passed on that left as cash or went abroad."""
    return tally.share(tally.lines.cash | tally.lines.abroad, tally.lines.debit, passed)


def _in_and_out(story: Story, within: float) -> str:
    return f"Received {story.received()}, and within {within:g} days passed on {story.sent()}."


class MuleLimits(Limits):
    least: float = incomes(1.2, "passed on")
    days: float = period(3, "within {} days")
    slow_days: float = period(21, "or, for a lower score, within {} days")


def _pass_through(book: Book, limits: MuleLimits) -> list[Hits]:
    least = limits.least * book.income
    tally = _receivers(book, ~book.who.firm, least)
    lines, who = tally.lines, tally.who
    source = tally.odd_in & lines.transfer
    recruit = (lines.day - who.born[tally.owner, 0] < YOUNG * 365.25) | (
        lines.day - who.opened[tally.owner, 0] < NEW_DAYS
    )
    found = []
    for within, top in ((limits.days, 98), (limits.slow_days, 84)):
        passed = tally.passed(source, tally.odd_out, within)
        sent = tally.sum(source, passed)
        score = top * size(sent, least) * ramp(ratio(sent, tally.sum(source)), 0.45, 0.8)
        score *= ramp(tally.rounds(passed, least / 12), 1, 4, 0.3) * ramp(_out_of_sight(tally, passed), 0, 0.6, 0.75)
        score *= ramp(tally.share(recruit, source), 0, 1, 0.92)
        evidence = (passed >= 0.3 * lines.value) & (lines.value >= least / 30)
        found.append(hits(tally, score, evidence, lambda story, within=within: _in_and_out(story, within)))  # type: ignore[misc]
    return found


class SuddenLimits(Limits):
    least: float = incomes(2.5, "passed on")
    days: float = period(14, "within {} days")
    first_days: float = period(90, "in the {} days after the opening or the silence")


class DormantLimits(SuddenLimits):
    silent_days: float = period(90, "after {} days without a material payment")


def _sudden(tally: Tally, fresh: Mask, limits: SuddenLimits) -> tuple[Grid, Mask]:
    lines, least = tally.lines, limits.least * tally.income
    source = tally.odd_in & fresh
    passed = tally.passed(source, tally.odd_out, limits.days)
    sent = tally.sum(source, passed)
    score = 95 * size(sent, least) * ramp(ratio(sent, tally.sum(source)), 0.4, 0.85)
    spread = ramp(tally.parties(lines.debit & (passed >= least / 10)), 1, 4)
    score *= 0.4 + 0.6 * np.maximum(ramp(_out_of_sight(tally, passed), 0, 0.7), 0.6 * spread * ~tally.who.firm)
    # Someone who starts a life or a business here also starts to pay its bills.
    score *= ramp(ratio(tally.sum(lines.debit & tally.habits.ordinary), sent), 0.2, 0.03, 0.3)
    return score, passed >= 0.3 * lines.value


def _new_account(book: Book, limits: SuddenLimits) -> list[Hits]:
    tally = _receivers(book, book.who.opened > -limits.first_days, limits.least * book.income)
    fresh = tally.lines.day <= book.who.opened[tally.lines.customer] + limits.first_days

    def tell(story: Story) -> str:
        age = max(story.lines.day[0] - book.who.opened[story.customer], 0)
        return f"The account had been open for {age:.0f} days. {_in_and_out(story, limits.days)}"

    return [hits(tally, *_sudden(tally, fresh, limits), tell)]


def _dormant(book: Book, limits: DormantLimits) -> list[Hits]:
    material = np.flatnonzero(book.lines.value >= TRIVIAL * book.income)
    customer, day = book.lines.customer[material], book.lines.day[material]
    before = previous(customer)
    silence = day - np.where(before < 0, np.fmax(book.who.opened[customer], 0), day[before])
    # Small spending is a life too, where it adds up.
    spent = np.cumsum(np.minimum(book.lines.value, TRIVIAL * book.income))
    since = np.where(before < 0, book.edges[customer], material[before])
    wakes = (silence >= limits.silent_days) & (spent[material] - spent[since] < book.income * (TRIVIAL + silence / 300))
    woken = np.full(len(book.lines), np.nan)
    woken[material[wakes]] = day[wakes]
    silent = dict(zip(material[wakes].tolist(), silence[wakes].tolist(), strict=True))
    tally = _receivers(book, np.isin(np.arange(len(book.who)), customer[wakes]), limits.least * book.income)
    fresh = (
        tally.lines.day <= pd.Series(woken[tally.places]).groupby(tally.owner).ffill().to_numpy() + limits.first_days
    )

    def tell(story: Story) -> str:
        longest = max(silent.get(place, 0) for place in range(book.edges[story.customer], story.places[-1] + 1))
        return f"The account had been all but unused for {longest:.0f} days or more. {_in_and_out(story, limits.days)}"

    return [hits(tally, *_sudden(tally, fresh, limits), tell)]


class ShellLimits(Limits):
    least: float = incomes(6, "passed on")
    days: float = period(21, "within {} days")
    overheads: float = Field(
        default=0.2, gt=0, le=1, description="while wages, rent, tax and bills are under {} of what it pays"
    )


def _shell(book: Book, limits: ShellLimits) -> list[Hits]:
    least = limits.least * book.income
    tally = _receivers(book, book.who.firm, least)
    lines = tally.lines
    passed = tally.passed(tally.odd_in, tally.odd_out, limits.days)
    sent, trade = tally.sum(lines.credit, passed), tally.odd_in | tally.odd_out
    score = 95 * size(sent, least) * ramp(ratio(sent, tally.sum(lines.credit)), 0.45, 0.85)
    score *= ramp(tally.share(tally.habits.ordinary, lines.debit), limits.overheads, limits.overheads / 4)
    score *= ramp(tally.parties(trade), 18, 7, 0.2) * ramp(tally.rounds(passed, least / 12), 1, 4, 0.15)
    step = 10 ** np.floor(np.log10(book.income / 2)) / 2
    is_round = book.ledger.amount[lines.row] % step == 0
    score *= 0.6 + 0.3 * ramp(_out_of_sight(tally, passed), 0, 0.7) + 0.1 * tally.share(is_round, trade)

    def tell(story: Story) -> str:
        every = slice(*book.edges[story.customer : story.customer + 2])
        paid = book.lines.value[every] * ~book.lines.credit[every]
        share = paid[book.habits.ordinary[every]].sum() / paid.sum()
        return (
            f"The firm shows little sign of a business: wages, rent, tax and bills are {share:.0%} of what it pays. "
            f"It received {story.received()}, and paid {story.sent()}."
        )

    return [hits(tally, score, trade, tell)]


class MatchLimits(Limits):
    least: float = incomes(6, "passed on")
    days: float = period(16, "each within {} days")
    kept: float = Field(default=0.12, gt=0, lt=1, description="less at most {} of it")


def _back_to_back(book: Book, limits: MatchLimits) -> list[Hits]:
    least = limits.least * book.income
    tally = _receivers(book, book.who.firm, least)
    lines = tally.lines
    large = lines.transfer & (lines.value >= least / 6)
    partner = partners(lines, tally.odd_in & large, tally.odd_out & large, limits.days, limits.kept)
    # In a busy account some amounts agree by chance. Most of a payer's payments going to one payee do not.
    route = paired(lines.pair, np.where(partner < 0, -1, lines.pair[partner]))
    repeats = sum_by(route, partner >= 0)
    share = ratio(sum_by(route, lines.value * (partner >= 0)), sum_by(lines.pair, lines.value))
    matched = (partner >= 0) & (repeats >= 2) & (np.maximum(share, share[partner]) >= 0.55)
    matched &= np.minimum(share, share[partner]) >= 0.3
    credits = matched & lines.credit
    score = 92 * size(tally.sum(credits), least) * ramp(tally.count(credits), 1.5, 5)
    score *= ramp(tally.share(lines.abroad, matched), 0, 0.5, 0.7) * ramp(
        tally.share(tally.habits.steady, matched), 1, 0, 0.7
    )

    def tell(story: Story) -> str:
        return (
            f"Received {story.received()} and paid {story.sent()}, payment for payment in nearly the same amounts, "
            f"within {limits.days:g} days."
        )

    return [hits(tally, score, sum_by(lines.pair, matched) * large > 0, tell)]


class ChainLimits(Limits):
    least: float = incomes(5, "passed on by each customer")
    days: float = period(40, "each within {} days")


def _layering(book: Book, limits: ChainLimits) -> list[Hits]:
    """Customers who each pass on payments that are out of their routine, joined where one's payment is the next's."""
    least = limits.least * book.income
    tally = _receivers(book, np.ones(len(book.who), bool), least)
    lines, habits, firm = tally.lines, tally.habits, book.who.firm[tally.lines.customer]
    trade = (tally.odd_in | tally.odd_out) & lines.transfer
    usual = pd.Series(lines.value).where(trade).groupby(tally.owner * 2 + lines.credit).transform("median").to_numpy()
    occasional = habits.pair_months <= max(book.months / 3, 3)
    notable = ~firm | (lines.value >= 3 * usual) | (occasional & (lines.value >= 0.7 * usual))
    notable &= trade & (lines.value >= least / 4)
    # The far side of a link between two customers must find it notable too.
    notable &= (lines.other_customer < 0) | lines.abroad | (sum_by(lines.row, notable) == sum_by(lines.row, trade))
    inside = lines.other_customer >= 0
    near = notable & (inside | lines.abroad | ~firm | (lines.value >= 3 * usual))
    passed = tally.passed(near & lines.credit, near & lines.debit, limits.days)
    moved = passed >= 0.6 * lines.value
    link = moved & lines.debit & (sum_by(lines.row, moved) == 2)
    ties = np.c_[lines.customer[link], lines.other_customer[link]]
    count = len(tally.customers)
    chain = components(count, np.asarray(np.searchsorted(tally.customers, ties)))
    sent = np.bincount(tally.owner, passed * moved * lines.debit, count)
    through = sent >= least
    length = sum_by(chain, through)
    ends = moved & ~inside
    abroad = ratio(
        *(sum_by(chain, np.bincount(tally.owner, lines.value * one, count)) for one in (ends & lines.abroad, ends))
    )
    # What a chain passes on shrinks a little at each step. What firms happen to pay each other does not agree.
    received = np.bincount(tally.owner, lines.value * moved * lines.credit, count)
    paid = np.bincount(tally.owner, lines.value * moved * lines.debit, count)
    agreement = ratio(sum_by(chain, np.minimum(received, paid)), sum_by(chain, np.maximum(received, paid)))
    score = (
        85 * size(sent, least) * ramp(length, 1.4, 3.5) * ramp(abroad, 0, 0.7, 0.45) * ramp(agreement, 0.7, 0.9, 0.2)
    )

    def tell(story: Story) -> str:
        return f"Is a link in a chain of customers. {_in_and_out(story, limits.days)}"

    return [replace(hits_of(tally, score, passed >= 0.3 * lines.value, tell), ties=ties)]


SCENARIOS = (
    Scenario(
        "pass_through",
        "money mule",
        "Money that is not a person's income comes in and goes straight out, again and again.",
        MuleLimits,
        _pass_through,
    ),
    Scenario(
        "new_account",
        "new account",
        "An account passes on large sums soon after it was opened, and pays few bills.",
        SuddenLimits,
        _new_account,
    ),
    Scenario(
        "dormant_account",
        "dormant account",
        "A long-silent account suddenly receives large sums and passes them on.",
        DormantLimits,
        _dormant,
    ),
    Scenario(
        "shell_company",
        "shell company",
        "A firm passes money between a few parties, with hardly any wages, rent, tax or bills.",
        ShellLimits,
        _shell,
    ),
    Scenario(
        "back_to_back",
        "back-to-back invoices",
        "A firm sends one party's payments on to another, each less a small cut, as in false trade or a VAT carousel.",
        MatchLimits,
        _back_to_back,
    ),
    Scenario(
        "layering",
        "layering",
        "A large sum passes through several customers in turn, slowly or split into parts.",
        ChainLimits,
        _layering,
    ),
)
