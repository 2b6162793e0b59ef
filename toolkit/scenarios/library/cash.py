"""Placement: cash that a customer's work does not explain."""

from typing import Any

import numpy as np
from pydantic import Field

from moneytrail.model.money import Money
from moneytrail.runtime.arrays import Mask
from moneytrail.scenarios.book.book import FEWEST_PEERS, Book
from moneytrail.scenarios.book.columns import ratio
from moneytrail.scenarios.book.lines import Lines
from moneytrail.scenarios.book.tally import Grid, Tally
from moneytrail.scenarios.scenario import (
    SMALL,
    Hits,
    Limits,
    hits,
    incomes,
    period,
    product,
    ramp,
    scenario,
    size,
    times,
)
from moneytrail.scenarios.story import Story

CASH_TRADE = 0.12  # the share of its credits from which a trade is one that takes cash
UNKNOWN_TRADE = 0.5  # the share that a firm is allowed when it has no peers to show what is usual
ANY_TRADE = 0.06  # cash for each unit of other takings that is never remarkable
_NEEDS = ("customers", "cash")


def _depositors(book: Book, among: Mask, least: float) -> tuple[Tally, Mask]:
    tally = Tally(book, among & (book.total(book.lines.deposit) >= SMALL * least))
    return tally, tally.lines.deposit


def _deposits(story: Story) -> str:
    return f"paid in {story.payments(story.lines.deposit, 'cash deposit')}"


def _against_peers(story: Story) -> str:
    share = story.share_of_credits(story.lines.credit)
    told = f"{_deposits(story)}, which is {share:.0%} of all that came in."
    if story.book.who.firm[story.customer] and not story.has_peers:
        why = "The bank has too few firms of this trade" if story.trade else "No trade is on file"
        return f"{told} {why} to say what is usual."
    return f"{told} {story.against_peers(story.book.high_cash_in)}"


def _against_past(story: Story) -> str:
    every = story.book.lines.take(story.book.statement(story.customer))
    before = every.take(every.credit & (every.month < story.lines.month[0]))
    told = f"{_deposits(story)}, which is {story.share_of_credits(story.lines.credit):.0%} of all that came in."
    if not len(before):
        return f"{told} That share has risen sharply."
    return f"{told} Until then it was {before.value[before.cash].sum() / before.value.sum():.0%}."


class CashLimits(Limits):
    least: float = incomes(2, "of cash beyond what the occupation explains")


@scenario("unexplained cash", CashLimits, kind="person", needs=_NEEDS, is_general=True)
def private_cash(book: Book, limits: CashLimits) -> list[Hits]:
    """A person, or a household together, pays in more cash over months than their occupation explains."""
    least = limits.least * book.income
    tally, deposit = _depositors(book, book.persons, least)
    cash, months, peers = tally.sum(deposit), tally.months_open(), tally.norm(book.usual_credits)
    sent = tally.sum(deposit, tally.passed(deposit, tally.odd_out & tally.lines.transfer, 35))
    # Tips and fares are part of an ordinary income, and are spent on living.
    sent_on = ramp(ratio(sent, cash), 0.35, 0.8)
    on_top = times(ratio(tally.sum(tally.lines.credit), np.fmax(tally.who.declared, peers) * months), 1, 2)
    score = product(
        95 * size(cash - 1.7 * tally.norm(book.high_cash_in) * peers * months, least),
        ramp(tally.count(deposit & (tally.lines.value >= least / 20)), 1, 5, 0.25),
        0.42 + 0.58 * np.maximum(sent_on, 0.85 * on_top),
    )
    return [hits(tally, score, deposit, _against_peers)]


class FrontLimits(Limits):
    least: float = incomes(3, "of cash beyond what the firm's other takings suggest")
    multiple: float = Field(
        default=1.2, ge=1, description="from {} times the cash of three quarters of its trade, or of its own past"
    )


@scenario("cash-intensive front", FrontLimits, kind="firm", needs=_NEEDS, explainable=False)
def business_cash(book: Book, limits: FrontLimits) -> list[Hits]:
    """A firm pays in far more cash, for its other takings, than its trade or than it used to.

    Seasons and growth move cash and cards together, so it is their ratio that is compared.
    """
    least = limits.least * book.income
    tally, deposit = _depositors(book, book.firms, least)
    other = tally.lines.credit & ~deposit
    cash, rest = tally.sum(deposit), tally.sum(other)
    share = np.minimum(np.where(tally.has_peers, tally.norm(book.high_cash_in), UNKNOWN_TRADE), 0.95)
    # The standard deviation of a sum of randomly timed payments is the root of the sum of their squares.
    noise = np.sqrt(tally.sum(deposit, tally.lines.value**2))

    def beyond(expected: Grid, multiple: float) -> Any:
        times_as_much = times(cash / np.maximum(expected, ANY_TRADE * rest + 1), multiple, 2.1 * multiple)
        beyond_chance = ramp(ratio(cash - expected, noise), 1, 2.4)
        return np.nan_to_num(size(cash - expected, least) * times_as_much * beyond_chance)

    by_peers = beyond(rest * share / (1 - share), limits.multiple) * np.where(tally.has_peers, 1, 0.45)
    by_past = beyond(rest * tally.before(deposit) / np.fmax(tally.before(other), 1), 1.2 * limits.multiple)
    by_past *= (tally.before(other) > 0) * np.where(tally.has_peers, 0.9, 0.6)
    changed = tally.customers[by_past.max(axis=(0, 2), initial=0) > by_peers.max(axis=(0, 2), initial=0)]

    def tell(story: Story) -> str:
        return (_against_past if story.customer in changed else _against_peers)(story)

    return [hits(tally, 92 * np.maximum(by_peers, by_past), deposit, tell)]


class StructuringLimits(Limits):
    count: int = Field(default=3, ge=2, description="from {} cash payments just under the reporting threshold")


def _just_under(book: Book, lines: Lines) -> Mask:
    """Each payment is held against its own currency's threshold."""
    under, ledger = np.zeros(len(lines), bool), book.ledger
    for code in np.unique(ledger.currency[lines.row[lines.cash]]):
        chosen = np.flatnonzero(lines.cash & (ledger.currency[lines.row] == code))
        amounts = lines.value[chosen], ledger.amount[lines.row[chosen]]
        under[chosen] = book.threshold.is_just_under(*amounts, ledger.currencies[code])
    return under


def _structured(story: Story) -> str:
    verb, noun = ("paid in", "cash deposit") if story.lines.credit[0] else ("took out", "cash withdrawal")
    ledger = story.book.ledger
    stated = {story.book.threshold.stated_for(ledger.currencies[code]) for code in ledger.currency[story.lines.row]}
    thresholds = " or ".join(sorted(map(Money.__str__, stated)))
    return f"{verb} {story.payments(story.lines.cash, noun)}, each just under the reporting threshold of {thresholds}."


@scenario("structuring", StructuringLimits, needs=("cash",), explainable=False)
def structuring(book: Book, limits: StructuringLimits) -> list[Hits]:
    """Cash is paid in or taken out again and again in amounts just under the reporting threshold."""
    near = _just_under(book, book.lines)
    tally = Tally(book, np.bincount(book.lines.customer[near], minlength=len(book.who)) >= limits.count)
    lines, found = tally.lines, []
    if not len(lines):
        return []
    # Where nothing is known of a firm, or it has no others beside it, its own deposits would excuse themselves.
    takings = tally.who.firm & tally.who.known & (book.firms.sum() >= FEWEST_PEERS)
    takings = takings & (tally.norm(book.high_cash_in) >= CASH_TRADE)
    for side, top in ((lines.credit, 98), (lines.debit, 70)):
        under = side & near[tally.places]
        count = tally.count(under)
        score = product(
            top * (count >= limits.count) * size(count, limits.count / 3),
            ramp(tally.share(under, side & lines.cash), 0.35, 0.8),
            np.where(takings, 0.3, 1),  # a week's takings may happen to be of that size
        )
        found.append(hits(tally, score, under, _structured))
    return found


class FunnelLimits(Limits):
    least: float = incomes(3, "of cash sent on")
    days: float = period(21, "within {} days")


@scenario("funnel account", FunnelLimits, needs=_NEEDS)
def funnel(book: Book, limits: FunnelLimits) -> list[Hits]:
    """Cash is paid in and soon sent on by transfer, above all abroad."""
    least = limits.least * book.income
    tally, deposit = _depositors(book, book.who.known, least)
    lines, firm = tally.lines, book.who.firm[tally.lines.customer]
    passed = tally.passed(deposit, tally.odd_out & lines.transfer & (lines.abroad | ~firm), limits.days)
    sent = tally.sum(deposit, passed)
    takings = tally.who.firm & ((tally.norm(book.high_cash_in) >= CASH_TRADE) | ~tally.has_peers)
    score = product(
        95 * size(sent, least),
        ramp(ratio(sent, tally.sum(deposit)), 0.4, 0.8),
        ramp(tally.rounds(passed, least / 20), 1, 3, 0.25),
        ramp(tally.count(deposit), 2, 6, 0.4),
        ramp(tally.share(lines.abroad, lines.debit, passed), 0, 1, 0.7),
        np.where(takings, ramp(tally.share(deposit, lines.credit), 0.5, 0.9, 0.2), 1),
    )

    def tell(story: Story) -> str:
        if story.repeats(story.lines.deposit):
            return f"sent {story.sent()} within {limits.days:g} days of paying cash in."
        return f"{_deposits(story)}, and within {limits.days:g} days sent {story.sent()}."

    return [hits(tally, score, deposit | (passed >= 0.3 * lines.value), tell)]


class CashOutLimits(Limits):
    least: float = incomes(3, "withdrawn beyond what the trade explains")


@scenario("cashing out", CashOutLimits, kind="firm", needs=_NEEDS, explainable=False)
def cash_out(book: Book, limits: CashOutLimits) -> list[Hits]:
    """A firm takes much of its income out as cash, as an invoice mill or a payer of undeclared wages does."""
    least, taken = limits.least * book.income, book.lines.debit & book.lines.cash
    tally = Tally(book, book.firms & (book.total(taken) >= least))
    by_peers, withdrawal = book.high_share(taken), taken[tally.places]
    credits = tally.sum(tally.lines.credit)
    beyond = tally.sum(withdrawal) - 1.7 * tally.norm(by_peers) * credits
    score = product(
        88 * size(beyond, least),
        times(ratio(beyond, credits), 0.05, 0.4),
        ramp(tally.count(withdrawal), 2, 8),
    )

    def tell(story: Story) -> str:
        return (
            f"took out {story.payments(story.lines.cash, 'cash withdrawal')}, which is "
            f"{story.share_of_credits(story.lines.cash):.0%} of all that came in. {story.against_peers(by_peers)}"
        )

    return [hits(tally, score, withdrawal, tell)]
