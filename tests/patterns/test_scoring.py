import itertools
import subprocess
import sys

import numpy as np
import pytest
import torch
from drawn import connected_shapes, figure, noisy, renumbered, shape
from hypothesis import given, settings

from moneytrail.errors import MoneytrailError
from moneytrail.patterns.autoencoders.model import ROLE, DirectedDecoder
from moneytrail.patterns.autoencoders.samples import Samples
from moneytrail.patterns.autoencoders.scoring import SHIPPED, UNFAMILIAR, WEIGHTS, Scorer
from moneytrail.patterns.rebuild import rebuild
from moneytrail.patterns.shapes import PATTERNS


@pytest.fixture(scope="module")
def scorer():
    return Scorer(SHIPPED.parent)


@pytest.mark.parametrize("fan", [2, 3, 5, 20, 10_000])
def test_each_shape_of_the_papers_figure_gets_its_name(scorer, fan):
    shapes = {name: one for name, one in figure(fan).items() if one.size >= 4}
    assert [score.pattern for score in scorer.score(list(shapes.values()))] == list(shapes)


def test_noisy_patterns_are_named_and_the_diagonal_is_full(scorer):
    rng = np.random.default_rng(0)
    means = []
    for name in PATTERNS:
        shapes = [noisy(figure(int(fan))[name], rng) for fan in rng.integers(3, 20, 100)]
        assert np.mean([score.pattern == name for score in scorer.score(shapes)]) >= 0.95
        means.append(scorer.autoencoders.errors(Samples.of(shapes)).mean(axis=0))
    assert np.argmin(means, axis=0).tolist() == np.argmin(means, axis=1).tolist() == list(range(6))


def test_a_shape_that_is_no_pattern_is_unfamiliar(scorer):
    ring, chain = shape([(i, (i + 1) % 9) for i in range(9)]), shape([(i, i + 1) for i in range(7)])
    clique, apart = shape(itertools.permutations(range(6), 2)), shape([], size=4)
    for score in scorer.score([ring, chain, clique, apart]):
        assert score.pattern == UNFAMILIAR
        assert score.error > 1


@settings(max_examples=25)
@given(connected_shapes(), connected_shapes())
def test_a_score_ignores_node_order_and_companions(scorer, one, companion):
    [alone] = scorer.autoencoders.errors(Samples.of([one]))
    _, together = scorer.autoencoders.errors(Samples.of([companion, renumbered(one)]))
    np.testing.assert_allclose(together, alone, rtol=1e-10, atol=1e-12)


@settings(max_examples=25)
@given(connected_shapes())
def test_the_sparse_error_equals_that_of_the_whole_adjacency_matrix(one):
    code = torch.randn(one.size, 2 * ROLE, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    rebuilt = (code[:, :ROLE] @ code[:, ROLE:].T).numpy()
    edge = np.zeros_like(rebuilt, bool)
    edge[one.source, one.target] = True
    absent = ~edge & ~np.eye(one.size, dtype=bool)
    expected = ((1 - rebuilt[edge]) ** 2).mean() + (rebuilt[absent] ** 2).sum() / max(absent.sum(), 1)
    assert DirectedDecoder().error(code, Samples.of([one]).batch(code)).item() == pytest.approx(expected)


def test_the_version_is_known_without_torch(tmp_path):
    script = "import sys, pathlib; from moneytrail.patterns.autoencoders.scoring import Scorer\n"
    script += "s = Scorer(pathlib.Path('models')); print(s.version, s.score([]), 'torch' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True).stdout
    assert printed.split() == [Scorer(SHIPPED.parent).version, "[]", "False"]


def test_rebuilt_models_take_the_place_of_the_shipped_ones(scorer, tmp_path):
    rebuild(tmp_path / WEIGHTS, steps=20)
    own, sink = Scorer(tmp_path), [figure(5)["sink"]]
    assert own.version != scorer.version
    assert own.score(sink) != scorer.score(sink)


def test_damaged_models_are_named(tmp_path):
    (tmp_path / WEIGHTS).write_bytes(SHIPPED.read_bytes()[:500])
    with pytest.raises(MoneytrailError, match=f"{WEIGHTS} is damaged"):
        Scorer(tmp_path).score([figure(5)["sink"]])
