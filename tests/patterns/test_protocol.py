from collections import Counter

import numpy as np
import pandas as pd
import pytest
from drawn import connected_shapes, edges_of, figure, noisy
from hypothesis import given
from hypothesis import strategies as st

from moneytrail.patterns.autoencoders.samples import Samples
from moneytrail.patterns.paper import autoencoder as published
from moneytrail.patterns.paper import protocol
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.patterns.training.census import Census
from moneytrail.patterns.training.refit import Accuracy, Refit


def census_of(counts):
    return Census("week", 1, labelled=Counter({(figure(4)[name], name): count for name, count in counts.items()}))


def test_the_papers_counts_give_its_table():
    overall = {"collector": 16_855, "sink": 592_159, "collusion": 14, "branching": 112}
    overall |= {"scatter_gather": 3_576, "gather_scatter": 37_560}
    table = protocol.split(census_of(overall), 10_000).table.set_index("pattern").loc[list(overall)]
    assert table.training.tolist() == [10_000, 10_000, 11, 89, 2_860, 10_000]
    assert table.oversampled.tolist() == [False, False, True, True, True, False]
    assert (table.training + table.validation).tolist() == list(overall.values())


def test_a_pattern_with_one_community_gets_no_model():
    assert list(protocol.split(census_of({"sink": 2, "collector": 1}), 100).training) == ["sink"]


def test_oversampling_follows_the_split(monkeypatch):
    lessons = []

    def train(kind, lesson, epochs, asked):
        lessons.append(lesson)
        return published.Trained(np.zeros(len(asked)), 1)

    monkeypatch.setattr(protocol, "train", train)
    sets = protocol.split(Census("week", 1, labelled=Counter((figure(n)["sink"], "sink") for n in range(3, 13))), 50)
    protocol.train_all(sets, Samples.of(sets.shapes), 50, 1)
    lesson = lessons[0]
    assert len(lesson.drawn) == 50
    trained, checked = set(lesson.training.union.sizes[lesson.drawn]), set(lesson.validation.union.sizes)
    assert (len(trained), len(checked), trained & checked) == (8, 2, set())


@given(st.lists(connected_shapes(), min_size=2, max_size=4))
def test_absent_pairs_are_absent_and_within_one_shape(shapes):
    samples = Samples.of(shapes)
    source, target = published.absent_pairs(samples, np.random.default_rng(0))
    assert (samples.union.owner[source] == samples.union.owner[target]).all()
    assert not set(zip(source, target, strict=True)) & set(edges_of(samples.union))


@pytest.mark.parametrize("kind", published.ENCODERS)
def test_a_model_learns_and_stops_early(kind):
    rng = np.random.default_rng(0)
    training, validation = (Samples.of([noisy(figure(n)["branching"], rng) for n in range(3, 9)]) for _ in range(2))
    lesson = published.Lesson(training, np.arange(250) % 6, validation, np.ones(6, int))
    begun, trained = (published.train(kind, lesson, epochs, validation) for epochs in (1, 100))
    assert begun.epochs == 1
    assert published.PATIENCE < trained.epochs < 100
    assert trained.errors.mean() < begun.errors.mean()


def test_the_widest_margin_is_chosen_not_the_lowest_error():
    def matrix(own, other):
        return pd.DataFrame(np.where(np.eye(6), own, other), PATTERNS, PATTERNS)

    matrices = {"low": matrix(0.1, 0.2), "wide": matrix(1.0, 3.0)}
    matrices["wide"].loc[["sink", "collusion"], "collector"] = 0.9
    matrices["low"].loc["collusion", "sink"] = 0.05
    chosen = protocol.best_encoders(matrices).set_index("pattern").chosen.fillna("none")
    assert chosen[["branching", "sink", "collusion"]].tolist() == ["wide", "low", "none"]


@pytest.mark.parametrize(
    ("refitted", "adopted"),
    [
        (Accuracy(0.99, 0.98, 0.95, 1), True),
        (Accuracy(0.99, 0.98, 0.901, 1), False),  # too small a gain
        (Accuracy(0.989, 0.98, 0.99, 1), False),  # worse on planted patterns
        (Accuracy(0.989, 0.98, 0.85, 2), True),  # follows a further correction at no real cost
        (Accuracy(0.95, 0.98, 0.99, 2), False),
        (Accuracy(0.99, 0.5, 0.99, 2), False),  # takes strangers for patterns
        (Accuracy(0.99, 0.97, 0.99, 1), False),  # worse on strangers, with no correction to excuse it
        (Accuracy(1.0, 0.98, 1.0, 0), False),
        (Accuracy(0.99, 0.98, np.nan, 1), False),
    ],
)
def test_only_better_models_are_adopted(refitted, adopted):
    marks = {"shipped": Accuracy(0.99, 0.98, 0.9, 0), "in use": Accuracy(0.99, 0.98, 0.9, 1), "refitted": refitted}
    assert Refit(None, marks, 2).verdict[0] == adopted
