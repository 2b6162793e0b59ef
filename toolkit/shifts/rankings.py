"""One metric's ranking in two periods, and how stable it is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints

LEAST_SPEARMAN = 0.48  # where the paper's authors draw the line in their code
ONE_IN_TWENTY = 1.645  # standard deviations


@dataclass(frozen=True)
class Stability:
    """Two likenesses of the rankings. Both are 1 for the paper's baseline in which no rank changes."""

    spearman: float
    similarity: float  # Spearman's footrule, a substitute for the paper's undefined Normalised Similarity
    random_spearman: float  # what one shuffle in twenty exceeds
    random_similarity: float  # the mean over all shuffles; above 0 where there are ties

    def passes(self, least: float) -> bool:
        """A bar of -1 lets everything pass."""
        beats_chance = self.spearman > self.random_spearman and self.similarity > self.random_similarity
        return least <= -1 or (beats_chance and self.spearman > least)


@dataclass(frozen=True)
class Ranking:
    ranks: Ints  # two rows, before and after. The highest value has 1, and ties share the best of their places
    stability: Stability

    @classmethod
    def of(cls, values: Floats) -> Self:
        """Rank two rows of values."""
        ranks, middles, ties = [], [], []
        for row in values:
            _, group, count = np.unique(-row, return_inverse=True, return_counts=True)
            best = np.cumsum(count) - count + 1
            middle = best + (count - 1) / 2  # correlations need ranks whose sum is the same with and without ties
            ranks.append(best[group])
            middles.append(middle[group])
            ties.append((middle, count))
        size = values.shape[1]
        if size < 2:
            return cls(np.array(ranks), Stability(0.0, 0.0, 1.0, 1.0))
        before, after = np.array(middles) - (size + 1) / 2
        spread = np.sqrt((before @ before) * (after @ after))
        footrule = 3 / (size**2 - 1)
        stability = Stability(
            spearman=round(float(before @ after / spread), 9) if spread else 0.0,
            similarity=round(float(1 - footrule * np.abs(before - after).sum()), 9),
            random_spearman=min(ONE_IN_TWENTY / (size - 1) ** 0.5, 0.999),
            random_similarity=round(1 - footrule * _all_distances(*ties[0], *ties[1]) / size, 9),
        )
        return cls(np.array(ranks), stability)

    @property
    def residual(self) -> Ints:
        """Places gained."""
        return np.asarray(self.ranks[0] - self.ranks[1])


def _all_distances(first: Floats, first_count: Ints, second: Floats, second_count: Ints) -> float:
    """The sum of |a - b| over every a of one sorted multiset and every b of another."""
    number, total = (np.concatenate([[0], np.cumsum(terms)]) for terms in (second_count, second * second_count))
    below = np.searchsorted(second, first)
    return float(first_count @ (first * (2 * number[below] - number[-1]) + total[-1] - 2 * total[below]))
