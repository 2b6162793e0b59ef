"""What a comparison of two periods gives."""

from dataclasses import dataclass, field
from typing import Literal

from moneytrail.shifts.rankings import Stability

Point = list[int]  # a node's rank before, and after


@dataclass(frozen=True)
class Shift:
    """One node's change from one period to the next: a row of the list."""

    node: str
    period: str
    period_before: str
    partial: bool  # whether only a part of each period is compared
    metric: str  # the one that shows the change best
    rank_before: int
    rank_after: int
    value_before: float
    value_after: float
    direction: Literal["gainer", "loser"]
    residual: int  # places gained
    high_risk_change: float  # in the money exchanged with high-risk countries
    counterparties: list[str]  # those that made the change
    reason: str
    score: float = 0  # the default method's, roughly in standard deviations
    stratum: int = 0  # the paper's method: its best place in any metric's list
    positions: dict[str, int] = field(default_factory=dict)  # and its place in each that holds it


@dataclass(frozen=True)
class JudgedStability(Stability):
    stable: bool  # enough for the paper's method


@dataclass(frozen=True)
class Summary:
    period: str
    period_before: str
    compared: tuple[str, str]  # the days of each
    partial: bool
    nodes: int
    stability: dict[str, JudgedStability]  # by metric


@dataclass(frozen=True)
class Compared:
    summary: Summary
    shifts: list[Shift]  # in the list's order


@dataclass(frozen=True)
class Chart:
    """One metric's ranking-evolution chart."""

    others: list[Point]
    gainers: list[Point]
    losers: list[Point]


@dataclass(frozen=True)
class Charts(Summary):
    """What is drawn of one comparison. It has the same small size for any ledger."""

    top: int
    charts: dict[str, Chart]  # by metric
    metric_overlap: list[list[float]]  # the Jaccard index of each two metrics' lists
    method_overlap: dict[str, list[float]]  # by method: how its list overlaps with the paper's, by depth
