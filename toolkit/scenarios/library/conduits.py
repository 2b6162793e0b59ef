"""Layering: firms and chains of customers through which money passes under the cover of trade."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field

from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import components, paired, ratio, sum_by
from moneytrail.scenarios.book.habits import SETTLED_DAYS
from moneytrail.scenarios.book.passing import in_step
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import (
    SMALL,
    Hits,
    Limits,
    hits,
    hits_of,
    incomes,
    period,
    product,
    ramp,
    scenario,
    size,
)
from moneytrail.scenarios.story import Story

MOST_TWINS = 12  # a customer's largest payers and payees, which are compared with each other


class ShellLimits(Limits):
    least: float = incomes(6, "passed on")
    days: float = period(35, "within {} days")
    overheads: float = Field(
        default=0.28, gt=0, le=1, description="while wages, rent, tax and bills are under {} of what it pays"
    )


def _no_business(story: Story) -> str:
    every = story.book.statement(story.customer)
    paid = story.book.lines.value[every] * ~story.book.lines.credit[every]
    share = paid[story.book.habits.ordinary[every]].sum() / paid.sum()
    overheads = f"wages, rent, tax and bills are {f'{share:.0%}' if share >= 0.005 else 'next to none'} of what it pays"
    return f"shows little sign of a business: {overheads}. It {story.dealings()}."


@scenario("shell company", ShellLimits, kind="firm")
def shell_company(book: Book, limits: ShellLimits) -> list[Hits]:
    """A firm passes money between a few parties, with hardly any wages, rent, tax or bills."""
    least = limits.least * book.income
    tally = Tally.of_receivers(book, book.firms, SMALL * least)
    lines, trade = tally.lines, tally.odd_in | tally.odd_out
    passed, soon = (tally.passed(tally.odd_in, tally.odd_out, days) for days in (limits.days, limits.days / 4))
    sent, credits = tally.sum(lines.credit, passed), tally.sum(lines.credit)
    is_round = book.ledger.amount[lines.row] % (10 ** np.floor(np.log10(book.income / 2)) / 2) == 0
    # A real trade has many parties for its few overheads, and it waits before it pays.
    signs = 0.25 * ramp(tally.out_of_sight(passed), 0, 0.7) + 0.08 * tally.share(is_round, trade)
    signs += 0.12 * ramp(ratio(tally.sum(lines.credit, soon), credits), 0.4, 0.8)
    score = product(
        97 * size(sent, least) * (0.55 + signs) * tally.youth,
        ramp(ratio(sent, credits), 0.5, 0.82),
        ramp(tally.share(tally.habits.ordinary, lines.debit), limits.overheads, limits.overheads / 4),
        ramp(tally.year(tally.parties(trade)), 15, 7, 0.1),
        ramp(tally.rounds(passed, least / 12), 1, 4, 0.15),
    )
    return [hits(tally, score, trade, _no_business)]


class MatchLimits(Limits):
    least: float = incomes(5, "passed on")
    days: float = period(30, "each within {} days")
    kept: float = Field(default=0.12, gt=0, lt=1, description="less at most {} of it")


def matched_payments(tally: Tally, first: Mask, then: Mask, limits: MatchLimits) -> tuple[Floats, Mask]:
    """The score and the evidence for payments of one party that are each followed by a like one of another."""
    lines, least = tally.lines, limits.least * tally.income
    large = lines.transfer & (lines.value >= least / 5)
    matched = in_step(lines, first & large, then & large, limits.days, limits.kept)
    party = paired(lines.customer, lines.other)
    mutual = ~lines.abroad & (sum_by(party, matched & first) > 0) & (sum_by(party, matched & then) > 0)
    score = product(
        ramp(tally.share(mutual, matched), 1, 0, 0.6),  # firms of one group lend to each other, and repay
        92 * size(tally.sum(matched & first), least),
        ramp(tally.count(matched & first), 1.5, 4.5),
        ramp(tally.share(lines.abroad, matched), 0, 0.5, 0.75),
        ramp(tally.share(tally.habits.steady, matched), 1, 0, 0.7),  # amounts that hardly vary agree more easily
    )
    return score, large & (sum_by(lines.pair, matched) > 0)


def _twins(tally: Tally, least: float, days: float) -> Mask:
    """The lines of a payer and a payee who appear together, move about the same sum, and leave together."""
    lines = tally.lines
    passing = (tally.odd_in | tally.odd_out) & lines.transfer & (lines.value >= least / 10)
    passing &= tally.habits.pair_months <= max(0.7 * tally.book.months, 3)
    table = pd.DataFrame(
        {name: getattr(lines, name)[passing] for name in ("customer", "credit", "pair", "day", "value")}
    )
    by_pair = table.groupby(["customer", "credit", "pair"], as_index=False)
    streams = by_pair.agg(start=("day", "min"), end=("day", "max"), total=("value", "sum")).query("total >= @least")
    streams = (
        streams.sort_values("total", ascending=False, kind="stable").groupby(["customer", "credit"]).head(MOST_TWINS)
    )
    both = streams[streams.credit].merge(streams[~streams.credit], on="customer", suffixes=("", "_out"))
    both = both[(both.total_out / both.total).between(0.85, 1.01)]
    both = both[(both.start_out - both.start).between(0, days) & (both.end_out - both.end).between(0, days)]
    return np.asarray(passing & np.isin(lines.pair, both[["pair", "pair_out"]].to_numpy()))


@scenario("back-to-back invoices", MatchLimits, kind="firm")
def back_to_back(book: Book, limits: MatchLimits) -> list[Hits]:
    """A firm sends one party's payments on to another, each less a small cut, as in false trade or a VAT carousel."""
    tally = Tally.of_receivers(book, book.firms, SMALL * limits.least * book.income)

    def tell(story: Story) -> str:
        return f"{story.dealings()}, payment for payment in nearly the same amounts within {limits.days:g} days."

    def tell_twins(story: Story) -> str:
        return f"{story.dealings()}. These dealings began and ended together, and come to nearly the same sum."

    lines, least = tally.lines, limits.least * book.income
    twins = _twins(tally, least, limits.days)
    twins &= (sum_by(lines.pair, twins) >= 3) & (lines.abroad | (tally.habits.began > SETTLED_DAYS))
    in_parts = product(
        62 * size(np.minimum(tally.sum(twins & lines.credit), tally.sum(twins & lines.debit)), least),
        ramp(tally.share(twins, lines.credit), 0.15, 0.45, 0.2),
        ramp(tally.share(lines.abroad, twins), 0, 0.5, 0.7),
    )
    one_by_one = matched_payments(tally, tally.odd_in, tally.odd_out, limits)
    return [hits(tally, *one_by_one, tell), hits(tally, in_parts, twins, tell_twins)]


class ChainLimits(Limits):
    least: float = incomes(4, "passed on by each customer")
    days: float = period(45, "each within {} days")


def _out_of_routine(tally: Tally, least: float) -> tuple[Mask, Mask]:
    """A person's large transfers and a firm's very large ones; and then also those that are rare for the firm."""
    lines, firm = tally.lines, tally.book.who.firm[tally.lines.customer]
    trade = (tally.odd_in | tally.odd_out) & lines.transfer
    usual = pd.Series(lines.value).where(trade).groupby(tally.owner * 2 + lines.credit).transform("median").to_numpy()
    occasional = tally.habits.pair_months <= max(tally.book.months / 3, 3)
    trade &= lines.value >= least / 4
    striking = trade & (~firm | (lines.value >= 3 * usual))
    notable = striking | (trade & occasional & (lines.value >= 0.6 * usual))
    # Between two customers, it must be striking for one and not small for the other, or notable for both.
    strict = trade & (sum_by(lines.row, striking) > 0) & (lines.value >= 0.6 * usual)
    return strict, strict | (notable & (sum_by(lines.row, notable) == sum_by(lines.row, trade)))


@scenario("layering", ChainLimits)
def layering(book: Book, limits: ChainLimits) -> list[Hits]:
    """A large sum passes through several customers in turn, slowly or split into parts."""
    least = limits.least * book.income
    tally = Tally.of_receivers(book, book.who.known, SMALL * least)
    # A firm's own trade can hide a step or mimic one, so chains are sought in several choices of its payments.
    striking, notable = _out_of_routine(tally, least)
    twins = _twins(tally, least, limits.days)
    return [_chains(tally, striking, 1, limits), _chains(tally, notable, 2, limits), _chains(tally, twins, 2, limits)]


def _chains(tally: Tally, notable: Mask, sides: int, limits: ChainLimits) -> Hits:
    """A payment between two customers is a link if so many of its `sides` see it pass through."""
    least, lines, count = limits.least * tally.income, tally.lines, len(tally.customers)
    inside = lines.other_customer >= 0
    passed = tally.passed(notable & lines.credit, notable & lines.debit, limits.days)
    moved = passed >= 0.55 * lines.value
    link = (sum_by(lines.row, notable) == 2) & (sum_by(lines.row, moved) >= sides)
    moved |= link

    def total(chosen: Mask) -> Floats:
        return np.bincount(tally.owner, lines.value * chosen, count).astype(float)

    # What a chain passes on shrinks a little at each step. What firms happen to pay each other does not agree.
    received, paid = total(moved & lines.credit), total(moved & lines.debit)
    linked_in, linked_out = total(link & lines.credit), total(link & lines.debit)
    both_ways = (linked_in > 0) & (linked_out > 0)
    agreement = np.where(both_ways, ratio(linked_out, linked_in), ratio(paid, received))
    step = ramp(np.minimum(agreement, ratio(1, agreement)), 0.65, 0.88) * (paid >= least)
    step *= np.where(both_ways, 1, ramp(ratio(np.maximum(linked_in, linked_out), paid), 0.4, 0.8))
    # Firms that trade with each other form long chains by chance, so a chain ends at a step that does not agree.
    ties = np.column_stack([lines.customer[link], lines.other_customer[link]])
    owners = np.asarray(np.searchsorted(tally.customers, ties))
    holds = (step[owners] >= 0.3).all(axis=1)
    chain, ends = components(count, owners[holds]), moved & ~inside
    abroad = ratio(sum_by(chain, total(ends & lines.abroad)), sum_by(chain, total(ends)))
    score = product(
        88 * size(np.maximum(linked_in, linked_out), least) * ramp(step, 0, 0.7, 0.35),
        ramp(sum_by(chain, step), 1.3, 3),
        ramp(abroad, 0, 0.7, 0.55),
    )
    tell = partial(Story.passed_on, days=limits.days, lead="is one of a chain of customers, and ")
    return replace(hits_of(tally, score, link | (passed >= 0.3 * lines.value), tell), ties=ties[holds])
