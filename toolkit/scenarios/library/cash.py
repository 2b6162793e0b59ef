"""Placement: cash that a customer's work does not explain."""

import numpy as np
from pydantic import Field

from moneytrail.runtime.arrays import Mask
from moneytrail.runtime.text import counted
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import ratio
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import SMALL, Hits, Limits, Need, Scenario, hits, incomes, period, ramp, size, times
from moneytrail.scenarios.story import Story

CASH_TRADE = 0.12  # the share of its credits from which a trade is one that takes cash
UNKNOWN_TRADE = 0.45  # the share that a firm is allowed when it has no peers to show what is usual


def _depositors(book: Book, among: Mask, least: float) -> tuple[Tally, Mask]:
    tally = Tally(book, among & (book.total(book.lines.credit & book.lines.cash) >= SMALL * least))
    return tally, tally.lines.credit & tally.lines.cash


def _deposits(story: Story) -> str:
    return f"Paid in {story.payments(story.lines.credit & story.lines.cash, 'cash deposit')}"


def _against_peers(story: Story) -> str:
    share, usual = story.share_of_credits(story.lines.credit), story.usual(story.book.usual_cash_in)
    return f"{_deposits(story)}: {share:.0%} of all that came in, against {usual:.0%} for {story.peers}."


class CashLimits(Limits):
    least: float = incomes(2, "of cash beyond twice what the occupation explains")


def _private_cash(book: Book, limits: CashLimits) -> list[Hits]:
    least = limits.least * book.income
    tally, deposit = _depositors(book, book.who.known & ~book.who.firm, least)
    cash, months = tally.sum(deposit), tally.months_open()
    usual = tally.norm(book.usual_cash_in) * tally.norm(book.usual_credits) * months
    sent = tally.passed(deposit, tally.odd_out & tally.lines.transfer, 35)
    onward = ramp(ratio(tally.sum(deposit, sent), cash), 0.3, 0.8)
    beyond_declared = times(ratio(tally.sum(tally.lines.credit), np.nan_to_num(tally.who.declared) * months), 1, 2)
    beyond_declared = np.where(np.isnan(tally.who.declared), 0.4, beyond_declared)
    score = (
        95 * size(cash - 2 * usual, least) * ramp(tally.count(deposit & (tally.lines.value >= least / 20)), 1, 5, 0.25)
    )
    score *= 0.55 + 0.45 * np.maximum(onward, 0.8 * beyond_declared)
    return [hits(tally, score, deposit, _against_peers)]


class FrontLimits(Limits):
    least: float = incomes(3, "of cash beyond what the firm's other takings suggest")
    multiple: float = Field(default=1.5, ge=1, description="from {} times the cash of its trade or its own past")


def _firm_cash(book: Book, limits: FrontLimits) -> list[Hits]:
    least = limits.least * book.income
    tally, deposit = _depositors(book, book.who.known & book.who.firm, least)
    other = tally.lines.credit & ~deposit
    cash, rest = tally.sum(deposit), tally.sum(other)
    share = np.minimum(np.where(tally.has_peers, tally.norm(book.usual_cash_in), UNKNOWN_TRADE), 0.95)
    # Seasons and growth move cash and cards together, so it is their ratio that is compared.
    by_peers, by_past = rest * share / (1 - share), rest * tally.before(deposit) / np.fmax(tally.before(other), 1)

    def beyond(expected: np.ndarray) -> np.ndarray:
        multiple = times(cash / np.maximum(expected, 0.06 * rest + 1), limits.multiple, 2.5 * limits.multiple)
        return np.asarray(np.nan_to_num(size(cash - expected, least) * multiple))

    has_past = tally.before(other) > 0
    score = np.maximum(beyond(by_peers) * np.where(tally.has_peers, 1, 0.5), beyond(by_past) * has_past)
    score *= 92 * ramp(tally.count(deposit), 1, 6, 0.2)
    return [hits(tally, score, deposit, _against_peers)]


class StructuringLimits(Limits):
    count: int = Field(default=3, ge=2, description="from {} cash payments just under the reporting threshold")


def _structuring(book: Book, limits: StructuringLimits) -> list[Hits]:
    def tell(story: Story) -> str:
        verb, noun = ("Paid in", "cash deposit") if story.lines.credit[0] else ("Took out", "cash withdrawal")
        every = story.meanwhile()
        over = every.cash & (every.credit == story.lines.credit[0]) & (every.value >= book.threshold.value)
        return (
            f"{verb} {story.payments(story.lines.cash, noun)}, each just under the reporting threshold of "
            f"{book.threshold.stated}. {counted(int(over.sum()), noun).capitalize()} reached it."
        )

    near = book.lines.cash & book.threshold.is_just_under(book.lines.value)
    tally = Tally(book, np.bincount(book.lines.customer[near], minlength=len(book.who)) >= limits.count)
    lines, found = tally.lines, []
    takings = tally.who.firm & (tally.norm(book.usual_cash_in) >= CASH_TRADE)
    for side, top in ((lines.credit, 95), (lines.debit, 70)):
        cash = side & lines.cash
        under = cash & book.threshold.is_just_under(lines.value)
        count = tally.count(under)
        score = (
            top * (count >= limits.count) * size(count, limits.count / 2) * ramp(tally.share(under, cash), 0.35, 0.8)
        )
        found.append(hits(tally, score * np.where(takings, 0.35, 1), under, tell))
    return found


class FunnelLimits(Limits):
    least: float = incomes(3, "of cash sent on")
    days: float = period(16, "within {} days")


def _funnel(book: Book, limits: FunnelLimits) -> list[Hits]:
    least = limits.least * book.income
    tally, deposit = _depositors(book, book.who.known, least)
    lines, firm = tally.lines, book.who.firm[tally.lines.customer]
    passed = tally.passed(deposit, tally.odd_out & lines.transfer & (lines.abroad | ~firm), limits.days)
    sent = tally.sum(deposit, passed)
    score = 95 * size(sent, least) * ramp(ratio(sent, tally.sum(deposit)), 0.4, 0.8)
    score *= ramp(tally.rounds(passed, least / 20), 1, 3, 0.25) * ramp(
        tally.share(lines.abroad, lines.debit, passed), 0, 1, 0.7
    )
    takings = tally.who.firm & ((tally.norm(book.usual_cash_in) >= CASH_TRADE) | ~tally.has_peers)
    score *= np.where(takings, ramp(tally.share(deposit, lines.credit), 0.5, 0.9, 0.2), 1)

    def tell(story: Story) -> str:
        return f"{_deposits(story)}, and within {limits.days:g} days sent {story.sent()}."

    return [hits(tally, score, deposit | (passed >= 0.3 * lines.value), tell)]


class CashOutLimits(Limits):
    least: float = incomes(4, "withdrawn beyond what the trade explains")


def _cash_out(book: Book, limits: CashOutLimits) -> list[Hits]:
    least, taken = limits.least * book.income, book.lines.debit & book.lines.cash
    tally = Tally(book, book.who.known & book.who.firm & (book.total(taken) >= least))
    by_peers = book.usual_share(taken)
    withdrawal = tally.lines.debit & tally.lines.cash
    credits = tally.sum(tally.lines.credit)
    beyond = tally.sum(withdrawal) - 2 * tally.norm(by_peers) * credits
    score = (
        88 * size(beyond, least) * ramp(ratio(beyond, credits), 0.08, 0.45) * ramp(tally.count(withdrawal), 1, 6, 0.2)
    )

    def tell(story: Story) -> str:
        return (
            f"Took out {story.payments(story.lines.cash, 'cash withdrawal')}, against credits of "
            f"{story.credits_meanwhile()}. For {story.peers} it is {story.usual(by_peers):.0%}."
        )

    return [hits(tally, score, withdrawal, tell)]


_NEEDS: tuple[Need, ...] = ("customers", "cash")
SCENARIOS = (
    Scenario(
        "private_cash",
        "unexplained cash",
        "A person, or a household together, pays in more cash over months than their occupation explains.",
        CashLimits,
        _private_cash,
        _NEEDS,
    ),
    Scenario(
        "business_cash",
        "cash-intensive front",
        "A firm pays in far more cash, for its other takings, than its trade or than it used to.",
        FrontLimits,
        _firm_cash,
        _NEEDS,
        explainable=False,
    ),
    Scenario(
        "structuring",
        "structuring",
        "Cash is paid in or taken out again and again in amounts just under the reporting threshold.",
        StructuringLimits,
        _structuring,
        ("cash",),
        explainable=False,
    ),
    Scenario(
        "funnel",
        "funnel account",
        "Cash is paid in and soon sent on by transfer, above all abroad.",
        FunnelLimits,
        _funnel,
        _NEEDS,
    ),
    Scenario(
        "cash_out",
        "cashing out",
        "A firm takes much of its income out as cash, as an invoice mill or a payer of undeclared wages does.",
        CashOutLimits,
        _cash_out,
        _NEEDS,
        explainable=False,
    ),
)
