import random

import networkx as nx
import numpy as np
import plain_indicators as plain
import pytest

from moneytrail.patterns.indicators import indicators_of_shapes
from moneytrail.patterns.shapes import PATTERNS, Shape

FIGURE_1 = {
    "collector": [(payer, 0) for payer in range(1, 5)],
    "sink": [(0, payee) for payee in range(1, 5)],
    "collusion": [(payer, payee) for payer in (0, 1) for payee in (2, 3, 4)],
    "branching": [(0, 1), (0, 2), (1, 3), (1, 4), (2, 5), (2, 6)],
    "scatter_gather": [(0, 1), (0, 2), (0, 3), (1, 4), (2, 4), (3, 4)],
    "gather_scatter": [(1, 0), (2, 0), (3, 0), (0, 4), (0, 5), (0, 6)],
}


def shape_of(edges, size=None):
    source, target = np.array(list(edges), np.int32).reshape(-1, 2).T
    return Shape(size or int(max(source.max(), target.max())) + 1, source, target)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_shape_of_the_papers_figure_gets_its_label(db, pattern):
    numbers = random.Random(pattern).sample(range(size := shape_of(FIGURE_1[pattern]).size), size)
    shape = shape_of((numbers[payer], numbers[payee]) for payer, payee in FIGURE_1[pattern])
    found = indicators_of_shapes(db, [shape])
    column = PATTERNS.index(pattern)
    assert found.label[0] == column
    assert found.value[0, column] == 1
    assert found.holder[0, column] == (min(numbers[:2]) if pattern == "collusion" else numbers[0])


def test_a_path_has_no_label(db):
    assert indicators_of_shapes(db, [shape_of([(0, 1), (1, 2), (2, 3)])]).label.tolist() == [-1]


def random_graph(dice):
    """Some accounts are hubs, which the queries count in another way, and some fall just short of that."""
    graph = nx.gnp_random_graph(dice.randint(4, 50), dice.choice([0.02, 0.05, 0.1, 0.3]), dice.randrange(10**6), True)
    for hub in dice.sample(list(graph), dice.randint(0, 4)):
        paid, paying = dice.choice([0, 0.7, 0.9]), dice.choice([0, 0.7, 0.9])
        graph.add_edges_from((hub, other) for other in graph if other != hub and dice.random() < paid)
        graph.add_edges_from((other, hub) for other in graph if other != hub and dice.random() < paying)
    graph.add_edge(0, 1)
    return graph


@pytest.mark.parametrize("largest", [50, 2047, 2048])
def test_random_graphs_agree_with_networkx(db, largest):
    dice = random.Random(largest)
    graphs = [random_graph(dice) for _ in range(40)]
    found = indicators_of_shapes(db, [shape_of(graph.edges, len(graph)) for graph in graphs], (largest, 60))
    first = np.cumsum([0, *map(len, graphs)])
    for graph, start, values, holders, label in zip(
        graphs, first, found.value, found.holder, found.label, strict=False
    ):
        by_account = [plain.of_account(graph, account, largest, 60) for account in graph]
        expected = {pattern: max(own[pattern] for own in by_account) for pattern in PATTERNS}
        assert dict(zip(PATTERNS, values, strict=True)) == pytest.approx(expected, abs=1e-12)
        assert [*PATTERNS, None][label] == plain.label(expected)
        for pattern, value, holder in zip(PATTERNS, values, holders, strict=True):
            has_it = [own[pattern] == pytest.approx(value, abs=1e-12) for own in by_account]
            assert has_it[holder - start] if value else holder == -1


def hubs_with(count):
    """Two hubs that everyone pays and that pay everyone, and a ring of payments that tells all payers apart."""
    others = range(2, count + 2)
    through_hubs = [edge for other in others for hub in (0, 1) for edge in ((other, hub), (hub, other))]
    return shape_of(through_hubs + [(other, 2 + (other - 2 + step) % count) for other in others for step in (1, 2)])


def test_hubs_with_many_counterparties_get_exact_values(db):
    count = 30_000  # pair by pair, this would be billions of steps
    found = dict(zip(PATTERNS, indicators_of_shapes(db, [hubs_with(count)]).value[0], strict=True))
    # An ordinary account has four payees and four payers. It shares both hubs with every other, one more payee with
    # each of its two neighbours, and two payees with each hub. Its payees make 2 * count + 8 paths, two of them back.
    assert found["collusion"] == pytest.approx((2 * (count - 1) + 2 + 2 * 2) / (count + 1) / 4, rel=1e-12)
    assert found["scatter_gather"] == pytest.approx((2 * count + 8 - 2) / (count + 1) / 8, rel=1e-12)
