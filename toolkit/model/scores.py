"""The one scale of every detector's scores, and its bands."""

from collections.abc import Iterable, Mapping
from math import log, prod

EVEN = log(2)  # in nats, the score of a transfer that is as likely innocent as not
TOP = 100.0
# Each band's lowest score. High: hard to explain innocently, and the money is material; look at it today.
# Medium: unusual for this customer; look at it this week. Low: faint, small, or with a likely innocent reason.
BANDS = {"high": 70.0, "medium": 40.0, "low": 0.0}


def band(score: float) -> str:
    return next((name for name, lowest in BANDS.items() if score >= lowest), "low")


def combined(scores: Iterable[float]) -> float:
    """Noisy-or: each further reason closes its share of the gap to the top, so two of 50 make 75."""
    return TOP * (1 - prod(1 - min(max(score, 0), TOP) / TOP for score in scores))


def shared_out(score: float, weights: Mapping[str, float]) -> dict[str, float]:
    """A breakdown that sums to `score`, in proportion to the weights, the largest part first."""
    total = sum(weights.values())
    parts = {name: round(score * weight / total, 3) for name, weight in weights.items() if total}
    return largest_first({name: part for name, part in parts.items() if part})


def largest_first(parts: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(parts.items(), key=lambda item: -item[1]))
