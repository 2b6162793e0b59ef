"""A scenario that an officer writes in the settings: which payments, of which customers, adding up to how much."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from moneytrail.customers.countries import read_countries
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.scenario import Hits, Limits, Need, Scenario
from moneytrail.scenarios.story import Story


class Rule(Limits):
    """Amounts are in the base currency."""

    description: str = ""
    direction: Literal["in", "out", "both"] = Field(default="both", description="direction {}")
    cash: bool | None = Field(default=None, description="cash {}")
    countries: list[str] = Field(default=[], description="with {}")
    least_amount: float | None = Field(default=None, ge=0, description="payments of {} or more")
    most_amount: float | None = Field(default=None, gt=0, description="payments of {} or less")
    kind: Literal["person", "firm"] | None = Field(default=None, description="where the customer is a {}")
    risk_classes: list[str] = Field(default=[], description="of risk class {}")
    trades: list[str] = Field(default=[], description="recorded as {}")
    days: float = Field(default=30, gt=0, le=3660, description="within {} days")
    least_sum: float | None = Field(default=None, gt=0, description="adding up to {} or more")
    least_count: int | None = Field(default=None, ge=1, description="at least {} in number")
    score: float = Field(default=50, ge=20, le=100, description="score {}")

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if self.least_sum is None and self.least_count is None:
            raise ValueError("give least_sum or least_count")
        if (self.least_amount or 0) > (self.most_amount or np.inf):
            raise ValueError("least_amount is above most_amount, so no payment can match")
        if self.cash and self.countries:
            raise ValueError("cash has no country, so no payment can match")
        if unknown := [name for name, code in read_countries(self.countries).items() if len(code.strip()) != 2]:
            raise ValueError(f"{unknown[0]!r} is no country. Write its code, such as CY")
        return self


def own_scenario(name: str, rule: Rule) -> Scenario:
    needs: list[Need] = []
    needs += ["cash"] if rule.cash else []
    needs += ["countries"] if rule.countries else []
    needs += ["customers"] if rule.kind or rule.risk_classes or rule.trades else []
    needs += ["risk classes"] if rule.risk_classes else []
    needs += ["trades"] if rule.trades else []
    title = name.replace("_", " ")

    def tell(story: Story) -> str:
        what = f" ({rule.description.rstrip('.')})" if rule.description else ""
        return f"meets the bank's scenario {title}{what}, and {story.dealings()}."

    def find(book: Book, rule: Rule) -> list[Hits]:
        places = _in_full_periods(book, rule, np.flatnonzero(_matching(book, rule)))
        customers = np.unique(book.lines.customer[places])
        return [Hits(customers, np.full(len(customers), rule.score), places, tell)]

    risk = rule.description or "A scenario of the bank's own."
    traits = {"explainable": False, "follows_money": False, "is_policy": True}
    return Scenario(name, title, risk, Rule, find, rule.kind, tuple(needs), **traits)


def _matching(book: Book, rule: Rule) -> np.ndarray:
    lines, who = book.lines, book.who
    wanted = np.ones(len(who), bool) if rule.kind is None else who.firm == (rule.kind == "firm")
    for column, values in ((who.risk_class, rule.risk_classes), (who.trade, rule.trades)):
        if values:
            wanted &= pd.Series(column, dtype="str").str.casefold().isin([one.strip().casefold() for one in values])
    chosen = np.asarray(wanted)[lines.customer] & (lines.value >= (rule.least_amount or 0))
    chosen &= lines.value <= (rule.most_amount or np.inf)
    if rule.direction != "both":
        chosen &= lines.credit == (rule.direction == "in")
    if rule.cash is not None:
        chosen &= lines.cash == rule.cash
    return np.asarray(chosen & book.with_countries(rule.countries) if rule.countries else chosen)


def _in_full_periods(book: Book, rule: Rule, places: np.ndarray) -> np.ndarray:
    """Those of the lines that lie in some stretch of `days` which reaches the rule's sum and count."""
    lines, order = book.lines.take(places), np.arange(len(places))
    seconds, period = np.round(lines.day * 86_400).astype(np.int64), round(rule.days * 86_400)
    clock = lines.customer.astype(np.int64) * (seconds.max(initial=0) + period + 1) + seconds
    first = np.minimum(np.searchsorted(clock, clock - period, "right"), order)
    # No line counts for more than the sum sought, so that an absurd amount cannot blunt the running total.
    values = pd.Series(np.minimum(lines.value, rule.least_sum or 0))
    running = values.groupby(lines.customer).cumsum().to_numpy()
    total = running - running[first] + values.to_numpy()[first]
    full = (total >= (rule.least_sum or 0) * (1 - 1e-9)) & (order - first + 1 >= (rule.least_count or 1))
    opened, closed = (np.bincount(edge[full], minlength=len(places) + 1) for edge in (first, order + 1))
    return places[np.cumsum(opened - closed)[:-1] > 0]
