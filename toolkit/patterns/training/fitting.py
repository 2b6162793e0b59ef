"""Trains the six autoencoders side by side: each to rebuild its own pattern, and to fail on everything else."""

from dataclasses import dataclass
from random import Random
from typing import Self

import numpy as np
import torch
from torch import nn

from moneytrail.patterns.autoencoders.model import Autoencoders
from moneytrail.patterns.autoencoders.samples import Samples
from moneytrail.patterns.autoencoders.scoring import LABELS
from moneytrail.patterns.shapes import PATTERNS, Shape
from moneytrail.patterns.training.examples import generate
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.notices import SILENT, Notices

BATCH = 70
SHARPNESS = 12  # turns calibrated errors into odds
FAMILIAR_SHARE = 0.997  # of the noisy examples of patterns, at least this many stay within some model's limit

Labelled = list[tuple[Shape, str]]


@dataclass(frozen=True)
class Examples:
    samples: Samples
    labels: Ints  # places in LABELS

    @classmethod
    def of(cls, labelled: Labelled) -> Self:
        shapes, labels = zip(*labelled, strict=True)
        return cls(Samples.of(shapes), np.array([LABELS.index(label) for label in labels]))

    def unseen_in(self, other: "Examples") -> "Examples":
        """Those whose shape is not among the other's."""
        kept = np.flatnonzero(~np.isin(self.samples.union.fingerprints(), other.samples.union.fingerprints()))
        return Examples(self.samples.take(kept), self.labels[kept])

    def joined(self, other: "Examples") -> "Examples":
        return Examples(self.samples.joined(other.samples), np.append(self.labels, other.labels))


def generated(each: int, seed: str) -> Labelled:
    rng = Random(seed)
    return [(generate(label, rng), label) for _ in range(each) for label in LABELS]


def fit(models: Autoencoders, examples: Examples, steps: int, rate: float, notices: Notices = SILENT) -> None:
    """Lowers each model's error on its own pattern, while the lowest calibrated error must name the label.

    Trained apart, as in the paper, a model rebuilds simpler patterns than its own just as well.
    """
    rng = np.random.default_rng(0)
    optimiser = torch.optim.AdamW(models.parameters(), rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    order = np.concatenate(
        [rng.permutation(len(examples.labels)) for _ in range(steps * BATCH // len(examples.labels) + 1)]
    )
    with notices.step("Training the directed autoencoders", steps) as advance:
        for chosen in order[: steps * BATCH].reshape(steps, BATCH):
            errors = models(examples.samples.take(chosen).batch(models.log_limits))
            labels = torch.from_numpy(examples.labels[chosen]).to(errors.device)
            odds = nn.functional.pad(SHARPNESS * (1 - models.calibrated(errors)), (0, 1))  # unfamiliar is at the limit
            own = errors * nn.functional.one_hot(labels, len(LABELS))[:, : len(PATTERNS)]
            loss = nn.functional.cross_entropy(odds, labels) + own.sum(1).mean()
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(models.parameters(), 1.0, foreach=True)
            optimiser.step()
            schedule.step()
            advance(1)


def calibrate(models: Autoencoders, held_out: Examples) -> None:
    """Widens all limits alike, if need be, until noisy patterns are hardly ever called unfamiliar."""
    lowest = models.errors(held_out.samples).min(axis=1)
    needed = np.quantile(lowest[held_out.labels < len(PATTERNS)], FAMILIAR_SHARE)
    models.log_limits.data += float(np.log(max(needed, 1.0)))


def balanced_accuracy(truth: Ints, chosen: Ints) -> float:
    """The mean, over the labels that occur in `truth`, of the share chosen rightly."""
    return float(np.mean([np.mean(chosen[truth == label] == label) for label in np.unique(truth)]))
