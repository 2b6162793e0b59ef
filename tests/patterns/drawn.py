"""Shapes for the autoencoders' tests."""

import numpy as np
from hypothesis import strategies as st

from moneytrail.patterns.shapes import Shape


def shape(edges, size=None):
    source, target = np.array(sorted(edges), np.int32).reshape(-1, 2).T
    return Shape(size or int(max(source.max(), target.max())) + 1, source, target)


def edges_of(shape):
    return list(zip(shape.source.tolist(), shape.target.tolist(), strict=True))


def renumbered(original, seed=0):
    number = np.random.default_rng(seed).permutation(original.size)
    return shape([(number[a], number[b]) for a, b in edges_of(original)], original.size)


def figure(n):
    """The paper's Figure 1, with fans of n."""
    fan = range(2, n + 2)
    drawn = {
        "collector": [(v - 1, 0) for v in fan],
        "sink": [(0, v - 1) for v in fan],
        "collusion": [(x, v) for x in (0, 1) for v in fan],
        "branching": [(0, v - 1) for v in fan] + [(v - 1, v - 1 + side) for v in fan for side in (n, 2 * n)],
        "scatter_gather": [(0, v) for v in fan] + [(v, 1) for v in fan],
        "gather_scatter": [(v - 1, 0) for v in fan] + [(0, v - 1 + n) for v in fan],
    }
    return {name: shape(edges) for name, edges in drawn.items()}


def noisy(clean, rng):
    """One stray edge for every five, half of them with an outsider."""
    edges, size = set(edges_of(clean)), clean.size
    for _ in range(round(len(edges) / 5)):
        a, b = rng.choice(clean.size, 2, replace=False).tolist()
        if rng.random() < 0.5:
            b, size = size, size + 1
        edges.add((a, b) if rng.random() < 0.5 else (b, a))
    return shape(edges)


@st.composite
def connected_shapes(draw):
    size = draw(st.integers(4, 12))
    tree = [(draw(st.integers(0, node - 1)), node)[:: draw(st.sampled_from([1, -1]))] for node in range(1, size)]
    more = draw(st.lists(st.tuples(st.integers(0, size - 1), st.integers(0, size - 1)), max_size=30))
    return shape({(a, b) for a, b in tree + more if a != b})
