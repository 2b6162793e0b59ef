"""The paper's experiment on a ledger: a set a pattern, three encoders, and how their errors tell patterns apart."""

from dataclasses import dataclass

import joblib  # type: ignore[import-untyped]
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from moneytrail.patterns.autoencoders.samples import Samples
from moneytrail.patterns.paper.autoencoder import ENCODERS, Lesson, train
from moneytrail.patterns.shapes import PATTERNS, Shape
from moneytrail.patterns.training.census import Census
from moneytrail.patterns.training.fitting import balanced_accuracy
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.runtime.notices import SILENT, Notices

TRAINING_SHARE = 0.8
TRAINING_NODES = 60  # a larger community is trained on through a connected sample of this many accounts
MOST_WORKERS = 6  # each holds its own copy of torch
WORTH_WORKERS = 20_000  # samples times epochs; less is done before a worker has started


@dataclass(frozen=True)
class Sets:
    """Communities as places in `shapes`, with repeats. Only patterns with two communities or more have a set."""

    shapes: list[Shape]
    training: dict[str, Ints]
    validation: dict[str, Ints]
    table: pd.DataFrame  # the paper's Table I


def split(census: Census, samples: int) -> Sets:
    """At most `samples` communities a pattern, and at most 80%, to train on; the rest to validate."""
    rng = np.random.default_rng(0)
    place: dict[Shape, int] = {}
    training, validation, rows = {}, {}, []
    for pattern in PATTERNS:
        counts = census.of_pattern(pattern)
        communities = np.repeat([place.setdefault(shape, len(place)) for shape in counts], list(counts.values()))
        cut = min(samples, int(TRAINING_SHARE * len(communities)))
        if cut:
            training[pattern], validation[pattern] = np.split(rng.permutation(communities), [cut])
        rows.append((pattern, len(communities), len(counts), cut, len(communities) - cut, 0 < cut < samples))
    columns = ["pattern", "communities", "shapes", "training", "validation", "oversampled"]
    return Sets(list(place), training, validation, pd.DataFrame(rows, columns=columns))


@dataclass(frozen=True)
class Encoded:
    """What the models of one encoder made of the shapes: a row a shape, a column for each pattern with a set."""

    errors: Floats
    epochs: list[int]


def train_all(sets: Sets, asked: Samples, samples: int, epochs: int, notices: Notices = SILENT) -> dict[str, Encoded]:
    """Trains a model for each encoder and pattern. `asked` begins with the sets' shapes and may go on with others."""
    rng = np.random.default_rng(0)
    lessons = []
    for pattern, communities in sets.training.items():
        shapes, drawn = np.unique(communities, return_inverse=True)
        drawn = np.append(drawn, rng.choice(drawn, samples - len(drawn)))  # oversampling, after the split
        checked, counts = np.unique(sets.validation[pattern], return_counts=True)
        lessons.append(Lesson(asked.take(shapes).cut_to(TRAINING_NODES, rng), drawn, asked.take(checked), counts))
    kinds = list(reversed(ENCODERS))  # the slowest first, so that the workers finish together
    jobs = [joblib.delayed(train)(kind, lesson, epochs, asked) for kind in kinds for lesson in lessons]
    workers = min(joblib.cpu_count(), MOST_WORKERS) if samples * epochs >= WORTH_WORKERS else 1
    done = []
    with (
        notices.step(f"Training the paper's {len(jobs)} models", len(jobs)) as advance,
        joblib.parallel_config("loky", inner_max_num_threads=1),
    ):
        for trained in joblib.Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)(jobs):
            done.append(trained)
            advance(1)
    models = {kind: done[i * len(lessons) : (i + 1) * len(lessons)] for i, kind in enumerate(kinds)}
    return {
        kind: Encoded(np.column_stack([m.errors for m in models[kind]]), [m.epochs for m in models[kind]])
        for kind in ENCODERS
    }


def error_matrix(errors: Floats, models: list[str], groups: dict[str, Ints]) -> pd.DataFrame:
    """Mean errors: a row a model, a column a group of shapes. Patterns without a model or a group are blank."""
    means = pd.DataFrame({pattern: errors[rows].mean(axis=0) for pattern, rows in groups.items()}, index=models)
    return means.reindex(index=PATTERNS, columns=PATTERNS)


def separability(matrix: pd.DataFrame) -> "pd.Series[float]":
    """For each model, how far its error on the nearest other pattern lies above that on its own."""
    own = np.eye(len(matrix), dtype=bool)
    return matrix.mask(own).min(axis=1) - matrix.to_numpy()[own]


def best_encoders(matrices: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The paper's choice: of the models that rebuild their own pattern best, the one with the widest margin."""
    margins = pd.DataFrame({kind: separability(matrix) for kind, matrix in matrices.items()})
    chosen = margins.fillna(0).idxmax(axis=1).where(margins.max(axis=1) > 0)
    return margins.assign(chosen=chosen).rename_axis("pattern").reset_index()


def stacked(groups: dict[str, Ints]) -> tuple[Ints, Ints]:
    """All groups' shapes, and for each its pattern's place in PATTERNS."""
    labels = np.repeat([PATTERNS.index(pattern) for pattern in groups], [len(rows) for rows in groups.values()])
    return np.concatenate(list(groups.values())), labels


def choices(errors: Floats, sets: Sets) -> dict[str, Ints]:
    """Each shape's pattern, by the lowest error and by errors calibrated on the training sets."""
    rows, labels = stacked(sets.training)
    calibration = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
    logs = np.log(errors + 1e-6)
    return {
        "lowest error": np.unique(labels)[errors.argmin(axis=1)],
        "calibrated": calibration.fit(logs[rows], labels).predict(logs),
    }


def accuracy(chosen: Ints, groups: dict[str, Ints]) -> float:
    rows, labels = stacked(groups)
    return balanced_accuracy(labels, chosen[rows]) if len(rows) else np.nan
