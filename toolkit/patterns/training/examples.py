"""Examples to learn from: the six patterns through noise, shapes that are none of them, and variants of real ones."""

import itertools
import math
from collections.abc import Callable
from random import Random

import numpy as np

from moneytrail.patterns.autoencoders.scoring import UNFAMILIAR
from moneytrail.patterns.shapes import SMALLEST_COMMUNITY, Shape

Edges = list[tuple[int, int]]


def generate(label: str, rng: Random) -> Shape:
    """A random example of a pattern, or of UNFAMILIAR."""
    while True:
        if label == UNFAMILIAR:
            edges = _stray(rng.choice(_OTHERS)(rng), rng.choice([0, 0, rng.uniform(0, 0.25)]), rng)
            if _has_one_hub(edges):
                continue
        else:
            edges = _PLANS[label](rng)
            while rng.random() < 0.03:  # Louvain joins neighbouring instances
                edges = _join(edges, _PLANS[label](rng), rng)
            if rng.random() < 0.15:  # or a small part of something else
                other = rng.choice([*_PLANS.values(), _tangle, _tangle])(rng)
                edges = _join(edges, other, rng) if 3 * len(other) <= len(edges) else edges
            if rng.random() < 0.1:
                edges = _thin(edges, rng)
            edges = _stray(edges, 0 if rng.random() < 0.08 else rng.triangular(0, 0.45, 0.2), rng)
        shape = _shape(edges)
        if shape.size >= SMALLEST_COMMUNITY:
            return shape


def vary(shape: Shape, rng: Random) -> Shape:
    """A sample of a real community: a few of its minor accounts dropped, a few stray edges added."""
    edges = list(zip(shape.source.tolist(), shape.target.tolist(), strict=True))
    return _shape(_stray(_thin(edges, rng), rng.uniform(0, 0.2), rng))


def _fan(rng: Random, least: int = 2) -> int:
    """How many accounts a hub deals with: mostly a handful, now and then hundreds."""
    if rng.random() < 0.02:
        return int(math.exp(rng.uniform(math.log(30), math.log(400))))
    if rng.random() < 0.6:
        return rng.randint(3, 12)
    return int(math.exp(rng.uniform(math.log(least), math.log(45))))


def _sink(rng: Random) -> Edges:
    return [(0, 1 + i) for i in range(_fan(rng))]


def _collector(rng: Random) -> Edges:
    return [(b, a) for a, b in _sink(rng)]


def _gather_scatter(rng: Random) -> Edges:
    senders = _fan(rng)
    similar = max(2, round(senders * math.exp(rng.gauss(0, 0.35))))
    receivers = similar if senders > 30 or rng.random() < 0.5 else min(_fan(rng), 4 * senders)
    both = rng.randint(1, min(senders, receivers)) if rng.random() < 0.2 else 0  # these pay the hub and are paid
    edges = [(1 + i, 0) for i in range(senders)] + [(0, 1 + senders - both + i) for i in range(receivers)]
    return edges if rng.random() < 0.5 else [(b, a) for a, b in edges]


def _scatter_gather(rng: Random) -> Edges:
    return [edge for i in range(_fan(rng)) for edge in ((0, 2 + i), (2 + i, 1))]


def _collusion(rng: Random) -> Edges:
    senders = rng.choices([2, 3, 4, 5, 6, 8], [50, 25, 12, 6, 4, 3])[0]
    shared = rng.choice([2, 3, _fan(rng)]) if rng.random() < 0.3 else _fan(rng)
    edges = list(itertools.product(range(senders), range(senders, senders + shared)))
    if rng.random() < 0.15:  # payees of one sender alone
        edges += [(rng.randrange(senders), senders + shared + i) for i in range(rng.randint(1, shared))]
    return edges


def _branching(rng: Random) -> Edges:
    style = rng.random()
    width = rng.randint(2, 4) if style < 0.35 else _fan(rng)
    edges = [(0, 1 + i) for i in range(width)]
    level = list(range(1, 1 + width))
    depth = rng.randint(2, 4) if style < 0.12 else rng.randint(2, 8) if style < 0.17 else 1
    for _ in range(depth):
        born = len(edges) + 1
        edges += [(parent, born + i) for i, parent in enumerate(sorted(level * 2))]
        level = list(range(born, len(edges) + 1))
        if style >= 0.12:  # a peeling chain: only one or two go on splitting
            level = rng.sample(level, rng.randint(1, 2))
    return edges


_PLANS: dict[str, Callable[[Random], Edges]] = {
    "scatter_gather": _scatter_gather,
    "gather_scatter": _gather_scatter,
    "branching": _branching,
    "collusion": _collusion,
    "collector": _collector,
    "sink": _sink,
}


def _order(rng: Random) -> int:
    return _fan(rng) + rng.randint(1, 8)


def _chain(rng: Random) -> Edges:
    """A path or a ring: one way, both ways or with turns."""
    size = _order(rng)
    edges = [(i, (i + 1) % size) for i in range(size - rng.randint(0, 1))]
    style = rng.random()
    if style < 0.15:
        return edges + [(b, a) for a, b in edges]
    return _turn(edges, rng) if style < 0.3 and size > 7 else edges


def _crowd(rng: Random) -> Edges:
    """Anyone pays anyone."""
    size = _order(rng) + 2
    extra = int(size * math.exp(rng.uniform(math.log(0.3), math.log(6))))
    edges = _turn([(rng.randrange(i), i) for i in range(1, size)], rng)
    return edges + [(rng.randrange(size), rng.randrange(size)) for _ in range(extra)]


def _tangle(rng: Random) -> Edges:
    """A handful of accounts, the commonest sight in a real ledger."""
    size = rng.randint(4, 9)
    edges = _turn([(rng.randrange(i), i) for i in range(1, size)], rng)
    edges += [(b, a) for a, b in rng.sample(edges, rng.choice([0, 0, 1, 2]))]
    return edges + [(rng.randrange(size), rng.randrange(size)) for _ in range(rng.choice([0, 0, 1, 2]))]


def _clique(rng: Random) -> Edges:
    density = rng.choice([1, rng.uniform(0.4, 1)])
    return [pair for pair in itertools.permutations(range(rng.randint(4, 14)), 2) if rng.random() <= density]


def _straggle(rng: Random) -> Edges:
    """A tree without a hub or a direction."""
    reach = rng.choice([2, 4, 1000])
    return _turn([(rng.randrange(max(0, i - reach), i), i) for i in range(1, _order(rng) + 6)], rng)


def _layers(rng: Random) -> Edges:
    """Money that moves through four or more layers of accounts."""
    width, depth = rng.randint(2, 5), rng.randint(4, 8)
    return [
        (level * width + i, (level + 1) * width + j)
        for level in range(depth - 1)
        for i in range(width)
        for j in {i, *rng.choices(range(width), k=rng.randint(0, 2))}
    ]


def _lattice(rng: Random) -> Edges:
    """Each account pays the same few places ahead, on a line or a ring."""
    size = _order(rng) + 4
    steps = {1, *(rng.randint(2, max(2, size // 3)) for _ in range(rng.randint(1, 2)))}
    closed = rng.random() < 0.5
    return [(i, (i + step) % size) for i in range(size) for step in sorted(steps) if closed or i + step < size]


_OTHERS = (_chain, _chain, _crowd, _crowd, _tangle, _tangle, _clique, _straggle, _layers, _lattice)


def _turn(edges: Edges, rng: Random) -> Edges:
    return [(a, b) if rng.random() < 0.5 else (b, a) for a, b in edges]


def _has_one_hub(edges: Edges) -> bool:
    """Whether most of the edges make a collector, a sink or a gather-scatter."""
    if not edges:
        return True
    sends, receives = (np.bincount(ends, minlength=_count(edges)) for ends in np.transpose(edges))
    explained = np.where(np.minimum(sends, receives) >= 2, sends + receives, np.maximum(sends, receives))
    return bool(explained.max() >= 0.6 * len(edges))


def _count(edges: Edges) -> int:
    return max(map(max, edges), default=0) + 1


def _join(one: Edges, other: Edges, rng: Random) -> Edges:
    size = _count(one)
    bridge = _turn([(rng.randrange(size), size + rng.randrange(_count(other)))], rng)
    return one + [(a + size, b + size) for a, b in other] + bridge


def _thin(edges: Edges, rng: Random) -> Edges:
    """Drops up to an eighth of the edges, at accounts that have at most three."""
    degree = np.bincount(np.ravel(edges)).tolist()
    minor = [edge for edge in edges if min(degree[edge[0]], degree[edge[1]]) <= 3]
    gone = set(rng.sample(minor, int(len(minor) * rng.uniform(0, 0.125) + 0.25)))
    return [edge for edge in edges if edge not in gone]


def _stray(edges: Edges, share: float, rng: Random) -> Edges:
    """Adds about `share` as many edges again: between members, back along an edge, and to or from outsiders."""
    members = size = _count(edges)
    inside = rng.choice([0.5, 0.5, rng.random(), rng.random(), rng.randint(0, 1)])
    returned, reused, at_hubs = (rng.random() * 0.6 * (rng.random() < 0.15) for _ in range(3))
    outward = rng.choice([0.5, 0.5, rng.random()])
    strays = []
    for _ in range(int(len(edges) * share + rng.random())):
        member = rng.choice(rng.choice(edges)) if rng.random() < at_hubs else rng.randrange(members)
        if rng.random() < returned:
            strays.append(rng.choice(edges)[::-1])
        elif rng.random() < inside:
            strays.append((member, (member + rng.randrange(1, max(members, 2))) % members))
        else:
            outsider = size
            if size > members and rng.random() < reused:  # an outsider deals with two members, or with another
                known = rng.randrange(members, size)
                member, outsider = (member, known) if rng.random() < 0.5 else (known, size)
            size = max(size, outsider + 1)
            strays.append((member, outsider) if rng.random() < outward else (outsider, member))
    return edges + strays


def _shape(edges: Edges) -> Shape:
    pairs = np.array(sorted({(a, b) for a, b in edges if a != b}), np.int32).reshape(-1, 2)
    nodes, numbers = np.unique(pairs.T, return_inverse=True)
    source, target = numbers.astype(np.int32)
    return Shape(len(nodes), source, target)
