"""Wages that are not what they seem: ghost workers, and workers whose pay is taken from them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import paired, previous, ratio, sum_by
from moneytrail.scenarios.book.habits import SETTLED_DAYS, STEADY_MONTHS, WELL_KNOWN
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.scenario import Hits, Limits, hits, hits_of, period, product, ramp, scenario, size, times
from moneytrail.scenarios.story import Story


class SweptLimits(Limits):
    people: int = Field(default=3, ge=2, description="from {} people with one employer or controller")
    share: float = Field(default=0.6, gt=0, le=1, description="who each give up {} of that pay")
    days: float = period(21, "within {} days")


def _jobs(tally: Tally, swept: Mask, gone: Mask, passed: Floats) -> pd.DataFrame:
    """A row for each person and employer whose pay is swept, with the payee who takes most, or -1 for cash."""
    lines = tally.lines
    taken = pd.DataFrame({"owner": tally.owner, "payee": lines.other, "sum": sum_by(lines.pair, passed * gone)})[gone]
    jobs = pd.DataFrame({"owner": tally.owner, "employer": lines.other, "customer": lines.customer})
    jobs["share"] = ratio(sum_by(lines.pair, passed), sum_by(lines.pair, lines.value))
    jobs = jobs[swept].drop_duplicates(["owner", "employer"])
    payee = jobs.owner.map(taken.sort_values("sum", kind="stable").groupby("owner").payee.last())
    return jobs.assign(payee=payee, group=tally.book.who.group[jobs.customer])


@scenario("ghost or exploited workers", SweptLimits, kind="person", explainable=False, follows_money=False)
def swept_wages(book: Book, limits: SweptLimits) -> list[Hits]:
    """Several people's wages from one employer leave at once, as cash or to one controller."""
    every, habits = book.lines, book.habits
    person = book.persons[every.customer]
    pay = person & every.credit & every.transfer & (habits.pair_months >= min(STEADY_MONTHS, book.months))
    pay &= every.value >= 0.15 * book.income
    shared = ((habits.reach > 1) & (habits.reach < 2 * WELL_KNOWN)) | (every.other_customer >= 0)
    gone = person & every.debit & (every.cash | (every.transfer & shared))
    tally = Tally(book, (book.total(pay) >= book.income) & (book.total(gone) >= 0.15 * book.total(pay)))
    staff = np.bincount(every.other[pay & (previous(paired(every.pair, pay)) < 0)], minlength=len(book.of_account) + 1)
    lines, pay, gone = tally.lines, pay[tally.places], gone[tally.places]

    # Someone with a real job beside the false one is judged on the later of the two.
    later = pay & (tally.habits.began > np.fmax(book.who.opened[lines.customer], 0) + SETTLED_DAYS)
    pay &= later | (sum_by(tally.owner, later) == 0) | (sum_by(paired(tally.owner, lines.month), later) == 0)
    passed = tally.passed(pay, gone, limits.days)
    swept = pay & (ratio(sum_by(lines.pair, passed), sum_by(lines.pair, lines.value)) >= limits.share)
    swept &= sum_by(lines.pair, lines.value) >= 0.15 * sum_by(tally.owner, lines.value * lines.credit)
    jobs = _jobs(tally, swept, gone, passed)

    def together(*keys: str) -> Ints:
        return np.asarray(jobs.groupby(list(keys)).owner.transform("size"))

    # Among a large employer's staff, or the state's pensioners, some simply live on cash.
    by_employer = together("employer") * (together("employer") >= 0.3 * staff[jobs.employer])
    by_payee = together("payee") * (jobs.payee >= 0) * (together("employer", "payee") > 1)
    by_link = together("employer", "group") * (jobs.group >= 0)
    count = np.maximum(by_employer, np.maximum(by_payee, by_link))
    # Seasonal workers take out much of their pay too, but they do not all take out nearly all.
    sure = np.where(by_payee > 1, 1, ramp(jobs.share, limits.share, (1 + limits.share) / 2 + 0.05, 0.25))
    score = np.zeros(len(tally.customers))
    np.maximum.at(score, jobs.owner, 70 * sure * (count >= limits.people) * ramp(count - limits.people, -3, 1))
    jobs = jobs[score[jobs.owner] > 0]
    ties = np.c_[jobs.customer, jobs.groupby("employer").customer.transform("first")].astype(int)

    def tell(story: Story) -> str:
        return story.passed_on(limits.days) + " Others with the same employer or payee do the same."

    return [replace(hits_of(tally, score, swept | (gone & (passed >= 0.3 * lines.value)), tell), ties=ties)]


class PayrollLimits(Limits):
    accounts: int = Field(
        default=3,
        ge=2,
        description="from {} wage accounts that have one holder, are linked, or were added in one month",
    )


def _to_one_circle(story: Story) -> str:
    count = len(np.unique(story.lines.account))
    return f"paid what look like wages to {count} accounts with a holder, address or phone in common: {story.sent()}."


def _without_work(story: Story) -> str:
    count = len(np.unique(story.lines.account))
    return f"put {count} accounts on its payroll at once, while its takings did not grow, and paid {story.sent()}."


@scenario("ghost payroll", PayrollLimits, kind="firm", explainable=False, follows_money=False)
def ghost_payroll(book: Book, limits: PayrollLimits) -> list[Hits]:
    """A firm pays wages to several accounts of one holder or of linked people, or takes on staff without more work."""
    every = book.lines
    wage = book.firms[every.customer] & every.debit & ~every.abroad & book.habits.steady
    wage &= (every.value >= 0.25 * book.income) & (every.value <= 3 * book.income) & (book.habits.reach < WELL_KNOWN)
    tally = Tally(book, book.total(wage) > 0)
    lines, wage, least = tally.lines, wage[tally.places], 4 * book.income
    first = wage & (previous(paired(lines.customer * 2 + wage, lines.account)) < 0)

    # A family that works in one firm also shops and pays rent.
    lives = np.append(book.total(every.debit & book.habits.ordinary) > 0.15 * book.total(every.credit), False)
    group, lifeless = book.links.group[lines.account], ~lives[lines.other_customer]
    circle = paired(lines.customer, np.where((lines.other_customer < 0) | (group < 0), lines.other * 2, group * 2 + 1))
    alike = wage & lifeless & (sum_by(circle, first & lifeless) >= limits.accounts)

    began = sum_by(lines.pair, lines.month * tally.habits.first).astype(int)
    hired = wage & (sum_by(paired(lines.customer, began), first) >= limits.accounts)
    hired &= tally.habits.began > np.fmax(book.who.opened[lines.customer], 0) + 60
    past, months = tally.before(lines.credit), tally.months_open()
    growth = ratio(tally.sum(lines.credit) - np.nan_to_num(past, nan=0) * months, tally.sum(hired))
    idle = product(
        52 * size(tally.sum(hired), least) * ramp(growth, 2, 1) * (past > 0),
        times(ratio(tally.sum(hired), tally.sum(lines.credit)), 0.03, 0.2),
        ramp(tally.year(tally.months_with(hired)), 3, 6, 0.4),  # a season's hands leave again
    )
    return [
        hits(tally, 78 * size(tally.sum(alike), least), alike, _to_one_circle),
        hits(tally, idle, hired, _without_work),
    ]
