"""What a scenario is, what it gives, and the curves from which its score is made."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from inspect import cleandoc
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.tally import SPANS, Grid, Tally
from moneytrail.scenarios.story import Story

FAINT = 12.0  # a lower score is dropped. A faint one is raised only together with others
SMALL = 0.4  # of a scenario's least amount: below this no customer is looked at
Need = Literal["customers", "opening dates", "trades", "risk classes", "cash", "countries", "listed countries"]
Kind = Literal["person", "firm"]
Tell = Callable[[Story], str]


class Limits(BaseModel):
    """A scenario's thresholds. Each description puts its value into words."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    enabled: bool = True
    weight: float = Field(default=1, gt=0, le=2, description="scores are multiplied by {}")


def incomes(default: float, what: str) -> Any:
    """An amount in typical monthly incomes, so that it suits any country. Less money soon scores nothing."""
    return Field(default=default, gt=0, description=f"from {{}} typical monthly incomes {what}")


def period(default: float, words: str) -> Any:
    return Field(default=default, gt=0, le=3660, description=words)


@dataclass(frozen=True)
class Hits:
    """The customers whom a scenario speaks against."""

    customers: Ints  # ascending
    scores: Floats
    places: Ints  # of the evidence among the book's lines, ascending
    tell: Tell
    ties: Ints = field(default_factory=lambda: np.empty((0, 2), int))  # pairs of customers who belong in one alert


Find = Callable[[Book, Any], list[Hits]]  # its second argument is the scenario's kind of Limits


@dataclass(frozen=True)
class Scenario:
    name: str  # in the settings
    typology: str
    risk: str  # what it looks for
    limits: type[Limits]
    find: Find
    kind: Kind | None = None  # of the customers whom it judges
    needs: tuple[Need, ...] = ("customers",)
    # A trade that holds other people's money, or a single event in a life, could look the same.
    explainable: bool = True
    # The alert should also hold where the money came from or went, beyond the lines that scored.
    follows_money: bool = True
    is_general: bool = False  # it names an alert only where no typology fits about as well
    is_policy: bool = False  # the bank has asked for it: it is always told, and never lowered


def scenario(typology: str, limits: type[Limits], **traits: Any) -> Callable[[Find], Scenario]:
    """Make a function a scenario, under its name. The first paragraph of its docstring is the risk that it covers."""

    def made(find: Find) -> Scenario:
        risk = " ".join(cleandoc(find.__doc__ or "").split("\n\n")[0].split())
        return Scenario(find.__name__, typology, risk, limits, find, **traits)

    return made


def ramp(value: Any, none: float, full: float, floor: Any = 0) -> Any:
    """From `floor` at `none` to 1 at `full`, in a straight line, and level beyond both."""
    return floor + (1 - floor) * np.clip((value - none) / (full - none), 0, 1)


def times(value: Any, none: float, full: float, floor: float = 0) -> Any:
    """A ramp for ratios, on which each doubling counts alike."""
    return ramp(np.log(np.maximum(value, 1e-9)), np.log(none), np.log(full), floor)


def size(amount: Any, least: float) -> Any:
    """How material an amount is: 0.4 at `least`, 0.6 at twice that, 0.85 at ten times, and always more for more."""
    multiple = np.maximum(amount / least, 1e-9)
    return np.where(multiple < 1, 0.4 * multiple, 1 - 0.6 * multiple**-0.6)


def product(*factors: Any) -> Grid:
    """A score is a top score times factors from 0 to 1, so each factor can veto it and none can make it alone."""
    return np.asarray(reduce(np.multiply, factors), float)


def hits(tally: Tally, score: Grid, evidence: Mask, tell: Tell) -> Hits:
    """Each customer's best span. The evidence is taken from every span that comes near it."""
    score = np.nan_to_num(score)
    best = score.max(axis=(0, 2), initial=0)
    near = score >= np.maximum(0.6 * best, FAINT)[:, None]
    covered = np.zeros(score.shape[1:], bool)
    for ends, span in zip(near, SPANS, strict=True):
        for back in range(min(span, ends.shape[1])):
            covered[:, : ends.shape[1] - back] |= ends[:, back:]
    return hits_of(tally, best, evidence & covered[tally.owner, tally.lines.month], tell)


def hits_of(tally: Tally, score: Floats, evidence: Mask, tell: Tell) -> Hits:
    """`score` is by the tally's customers."""
    kept = (score >= FAINT) & (np.bincount(tally.owner[evidence], minlength=len(score)) > 0)
    return Hits(tally.customers[kept], score[kept], tally.places[evidence & kept[tally.owner]], tell)
