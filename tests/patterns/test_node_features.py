import networkx as nx
import numpy as np
import pytest
from drawn import connected_shapes, edges_of, figure, noisy, renumbered, shape
from hypothesis import given, settings
from hypothesis import strategies as st

from moneytrail.patterns.autoencoders import features, walks
from moneytrail.patterns.autoencoders.features import FEATURES, node_features
from moneytrail.patterns.autoencoders.samples import Samples
from moneytrail.patterns.autoencoders.union import Union


def by_networkx(shape):
    g = nx.DiGraph(edges_of(shape))
    u = g.to_undirected()
    columns = {
        "in_degree": g.in_degree,
        "out_degree": g.out_degree,
        "closeness": nx.closeness_centrality(g),
        "betweenness": nx.betweenness_centrality(g),
        "harmonic": nx.harmonic_centrality(g),
        "second_order": nx.second_order_centrality(u, weight=None),
        "laplacian": nx.laplacian_centrality(u, weight=None),
        "constraint": nx.constraint(u),
        "reciprocity": nx.reciprocity(g, list(g)),
    }
    return [[columns[name][node] for name in FEATURES] for node in range(shape.size)]


@settings(max_examples=60)
@given(st.lists(connected_shapes(), min_size=1, max_size=4))
def test_features_equal_networkx(shapes):
    expected = np.concatenate([by_networkx(one) for one in shapes])
    np.testing.assert_allclose(node_features(Union.of(shapes)), expected, rtol=1e-9, atol=1e-9)


def test_a_shape_in_parts_has_finite_features():
    parts = [shape([(0, 1), (2, 3), (3, 4)], size=6), shape([], size=4)]
    assert np.isfinite(node_features(Union.of(parts))).all()


@pytest.fixture
def small_budgets(monkeypatch):
    def shrink():
        monkeypatch.setattr(walks, "PATH_STEPS", 100_000)
        monkeypatch.setattr(features, "DENSE_NODES", 100)

    return shrink


def test_estimates_are_exact_for_paths_where_accounts_look_alike(small_budgets):
    union = Union.of(list(figure(400).values()))
    exact = node_features(union)
    small_budgets()
    estimated = node_features(union)
    second_order = FEATURES.index("second_order")
    np.testing.assert_allclose(np.delete(estimated, second_order, 1), np.delete(exact, second_order, 1), atol=1e-9)
    assert np.median(np.abs(estimated / exact.clip(1e-9) - 1)[:, second_order]) < 0.02


def test_estimates_are_close_and_ignore_the_order_of_nodes(small_budgets):
    crowd = shape(nx.gnm_random_graph(500, 2_500, seed=1, directed=True).edges)
    exact = node_features(Union.of([crowd]))
    small_budgets()
    estimated = node_features(Union.of([crowd]))
    assert not np.allclose(estimated, exact)
    np.testing.assert_allclose(estimated.mean(axis=0), exact.mean(axis=0), rtol=0.1)
    shuffled = node_features(Union.of([renumbered(crowd)]))
    np.testing.assert_allclose(np.sort(shuffled, axis=0), np.sort(estimated, axis=0), rtol=1e-9)


@given(connected_shapes(), connected_shapes())
def test_a_fingerprint_depends_on_the_shape_alone(one, other):
    prints = Union.of([one, other, renumbered(one)]).fingerprints()
    assert prints[0] == prints[2]
    assert prints[0] != prints[1] or one.size == other.size


def test_a_large_shape_is_cut_to_a_connected_sample_with_its_own_features():
    rng = np.random.default_rng(0)
    whole = Samples.of([figure(3)["sink"], noisy(figure(40)["branching"], rng)])
    cut = whole.cut_to(20, rng)
    assert cut.union.sizes.tolist() == [4, 20]
    graph = nx.Graph(zip(cut.union.source, cut.union.target, strict=True))
    assert sorted(map(len, nx.connected_components(graph))) == [4, 20]
    assert {tuple(row) for row in cut.features} <= {tuple(row) for row in whole.features}
