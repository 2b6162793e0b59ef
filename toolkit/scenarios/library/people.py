"""People who are used: victims of scams, and workers whose wages are not theirs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from moneytrail.runtime.arrays import Ints
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import paired, previous, ratio, sum_by
from moneytrail.scenarios.book.habits import WELL_KNOWN
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import SMALL, Hits, Limits, Scenario, hits, hits_of, incomes, period, ramp, size
from moneytrail.scenarios.story import Story

ELDERLY = 60


class VictimLimits(Limits):
    least: float = incomes(1.5, "paid away")
    rises: int = Field(default=3, ge=2, description="from {} payments that are each the largest yet")


def _victim(book: Book, limits: VictimLimits) -> list[Hits]:
    least, every = limits.least * book.income, book.lines
    paid = every.debit & every.transfer & ~book.habits.ordinary & (every.value >= least / 40)
    paid &= every.abroad | ((sum_by(every.pair, paid) > 1) & (book.habits.reach < WELL_KNOWN))
    paid &= sum_by(every.pair, every.value) >= least / 5
    tally = Tally(book, book.who.known & ~book.who.firm & (book.total(paid) >= SMALL * least))
    lines, paid = tally.lines, paid[tally.places]
    largest = pd.Series(lines.value * paid).groupby(tally.owner).cummax().groupby(tally.owner).shift(fill_value=0)
    rises = tally.count(paid & (lines.value > 1.05 * largest.to_numpy()))
    total = tally.sum(paid)
    # Of n amounts in random order, about ln n + 0.58 are the largest yet (Renyi's theory of records).
    beyond_chance = rises - np.log(np.maximum(tally.count(paid), 1)) - np.euler_gamma
    score = 95 * size(total, least) * (rises >= limits.rises) * ramp(beyond_chance, 0.6, 3)
    score *= ramp(ratio(rises, tally.count(paid)), 0.2, 0.5) * ramp(tally.share(lines.abroad, paid), 0, 0.7, 0.7)
    # A victim pays from savings. Who passes on what came in is something else, and a builder is paid from a loan.
    funded = tally.sum(paid, tally.passed(tally.odd_in, paid, 120))
    score *= ramp(ratio(funded, total), 0.9, 0.4, 0.45) * ramp(tally.share(tally.habits.reach > 2, paid), 1, 0, 0.6)
    score *= np.where(-tally.who.born >= ELDERLY * 365.25, 1, 0.88)

    def tell(story: Story) -> str:
        order = np.arange(len(story.lines))
        first, most = story.money(order == 0), story.money(order == story.lines.value.argmax())
        return (
            f"May be the victim of a scam: paid {story.sent()} in {len(order)} payments that grew from {first} "
            f"to {most}."
        )

    return [hits(tally, score, paid, tell)]


class SweptLimits(Limits):
    people: int = Field(default=3, ge=2, description="from {} people with one employer")
    share: float = Field(default=0.6, gt=0, le=1, description="who each give up {} of their pay")
    days: float = period(14, "within {} days")


def _swept_wages(book: Book, limits: SweptLimits) -> list[Hits]:
    """Ghost workers and exploited ones alike: their pay leaves at once, as cash or to a payee whom they share."""
    every, habits = book.lines, book.habits
    person = (book.who.known & ~book.who.firm)[every.customer]
    pay = person & every.credit & every.transfer & (habits.pair_months >= min(3, book.months))
    pay &= every.value >= 0.15 * book.income
    shared = (habits.reach > 1) & (habits.reach < 3 * WELL_KNOWN) | (every.other_customer >= 0)
    gone = person & every.debit & (every.cash | (every.transfer & shared))
    tally = Tally(book, (book.total(pay) >= book.income) & (book.total(gone) >= limits.share * book.total(pay)))
    staff = np.bincount(every.other[pay & habits.first], minlength=every.other.max(initial=0) + 1)
    lines, pay, gone = tally.lines, pay[tally.places], gone[tally.places]
    passed = tally.passed(pay, gone, limits.days)
    swept = pay & (ratio(sum_by(lines.pair, passed), sum_by(lines.pair, lines.value)) >= limits.share)
    swept &= sum_by(lines.pair, lines.value) >= 0.5 * sum_by(tally.owner, lines.value * lines.credit)

    taken = pd.DataFrame({"owner": tally.owner, "payee": lines.other, "taken": sum_by(lines.pair, passed * gone)})[gone]
    main = taken.sort_values("taken", kind="stable").groupby("owner").payee.last()
    jobs = pd.DataFrame({"owner": tally.owner, "employer": lines.other, "customer": lines.customer})[swept]
    jobs = jobs.assign(firm=lines.other_customer[swept]).drop_duplicates(["owner", "employer"])
    jobs["payee"], jobs["group"] = jobs.owner.map(main), book.who.group[jobs.customer]

    def together(*keys: str) -> Ints:
        return np.asarray(jobs.groupby(list(keys)).owner.transform("size"))

    colleagues = together("employer")
    # Among a large employer's staff, or the state's pensioners, some simply live on cash.
    by_employer = colleagues * (colleagues >= 0.3 * staff[jobs.employer])
    by_payee = together("payee") * (jobs.payee >= 0) * (together("employer", "payee") > 1)
    by_link = together("employer", "group") * (jobs.group >= 0)
    count = np.maximum(by_employer, np.maximum(by_payee, by_link))
    score = np.zeros(len(tally.customers))
    strength = np.where(np.maximum(by_payee, by_link) > 1, 1, 0.85) * (count >= limits.people)
    np.maximum.at(score, jobs.owner, 72 * strength * ramp(count, limits.people - 2, limits.people + 1))
    jobs = jobs[score[jobs.owner] > 0]
    ties = np.c_[jobs.customer, jobs.groupby("employer").customer.transform("first")].astype(int)

    def tell(story: Story) -> str:
        return (
            f"Was paid {story.received()}, and like others there gave it up within {limits.days:g} days: "
            f"{story.sent()}."
        )

    return [replace(hits_of(tally, score, swept | (gone & (passed >= 0.3 * lines.value)), tell), ties=ties)]


class PayrollLimits(Limits):
    accounts: int = Field(default=3, ge=2, description="from {} wage accounts with one holder, address or phone")


def _ghost_payroll(book: Book, limits: PayrollLimits) -> list[Hits]:
    every = book.lines
    wage = book.who.firm[every.customer] & every.debit & every.transfer & (book.habits.pair_months >= 3)
    wage &= (every.value >= 0.25 * book.income) & (every.value <= 3 * book.income)
    tally = Tally(book, book.who.known & (book.total(wage) > 0))
    lines, wage = tally.lines, wage[tally.places]
    group = book.links.group[lines.account]
    outside = lines.other_customer < 0
    lives = np.append(book.total(every.debit & book.habits.ordinary) > 0.15 * book.total(every.credit), False)
    wage &= outside | ~lives[lines.other_customer]  # a family that works in one firm also shops and pays rent
    circle = paired(lines.customer, np.where(outside | (group < 0), lines.other * 2, group * 2 + 1))
    accounts = sum_by(circle, wage & (previous(paired(lines.customer * 2 + wage, lines.account)) < 0))
    ghost = wage & (accounts >= limits.accounts)
    score = 75 * size(tally.sum(ghost), 4 * book.income)

    def tell(story: Story) -> str:
        return (
            f"Paid what look like wages to {len(np.unique(story.lines.account))} accounts that have a holder, an "
            f"address or a phone in common: {story.sent()}."
        )

    return [hits(tally, score, ghost, tell)]


SCENARIOS = (
    Scenario(
        "scam_victim",
        "scam victim",
        "A person pays ever larger sums to a few new payees, as in a romance or investment scam.",
        VictimLimits,
        _victim,
        explainable=False,
    ),
    Scenario(
        "swept_wages",
        "ghost or exploited workers",
        "Several people's wages from one employer leave at once, as cash or to one controller.",
        SweptLimits,
        _swept_wages,
        explainable=False,
        follows_money=False,
    ),
    Scenario(
        "ghost_payroll",
        "ghost payroll",
        "A firm pays wages to several accounts of one holder, or of linked people who show no other life.",
        PayrollLimits,
        _ghost_payroll,
        explainable=False,
        follows_money=False,
    ),
)
