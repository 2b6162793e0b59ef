"""Planning a HITS run. GDS has no test of convergence: it runs a fixed number of iterations over every node.

A dry run of the same recurrence costs a few percent of that, and says where to run and for how long. Where two singular
values are so close that it takes thousands of iterations, the recurrence goes on here from what GDS reached.
"""

from dataclasses import dataclass

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.windows.graph import Graph

TOLERANCE = 1e-6  # the most that the authority scores, at unit length, may still be from their limit
MOST_IN_GDS, MOST_ITERATIONS = 100, 20_000
NARROW_EVERY = 8


@dataclass(frozen=True)
class Plan:
    part: Graph  # in the limit only the components with the largest singular value keep any score
    iterations: int
    converges: bool


def plan_hits(graph: Graph) -> Plan:
    return _iterate(graph, graph.in_degree.astype(np.float64), MOST_IN_GDS)[0]


def carry_on(graph: Graph, authority: Floats) -> tuple[Floats, Floats, bool]:
    """From the authority scores that GDS reached: the hub and authority scores in the limit, and whether it was met."""
    plan, reached = _iterate(graph, authority, MOST_ITERATIONS)
    authority = np.zeros(len(graph))
    authority[plan.part.nodes] = reached
    return np.bincount(graph.source, authority[graph.target], len(graph)).astype(np.float64), authority, plan.converges


def _iterate(graph: Graph, authority: Floats, most: int) -> tuple[Plan, Floats]:
    component = _receiver_components(graph)
    part = Graph(np.arange(len(graph)), graph.source, graph.target, graph.weight)
    authority, last_change = _unit(authority), np.inf
    for iteration in range(most):
        if iteration % NARROW_EVERY == 0 and not (edges := _may_lead(part, component[part.nodes], authority)).all():
            kept = part.with_edges(edges)
            authority, last_change = _unit(authority[kept.nodes] * (kept.in_degree > 0)), np.inf
            part = Graph(part.nodes[kept.nodes], kept.source, kept.target, kept.weight)
        before, authority = authority, _unit(_step(part, authority))
        change = float(np.linalg.norm(authority - before))
        # Steps shrink geometrically, so what remains is their sum.
        if change < 1e-14 or (last_change < np.inf and change < TOLERANCE * (1 - change / last_change)):
            return Plan(part, iteration + 2, converges=True), authority
        last_change = change
    return Plan(part, most, converges=False), authority


def _receiver_components(graph: Graph) -> Ints:
    """For each node as a receiver, its component in the graph where senders and receivers stand apart."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = len(graph)
    links = coo_array((np.ones(len(graph.source)), (graph.target, graph.source + size)), (2 * size, 2 * size))
    return connected_components(links, directed=False)[1][:size]


def _may_lead(graph: Graph, component: Ints, trial: Floats) -> Mask:
    """The edges of the components that may have the largest singular value.

    For any positive trial vector, a component's squared singular value lies between its Rayleigh quotient and its
    largest growth in one step (Collatz and Wielandt).
    """
    after, live = _step(graph, trial), trial > 0
    lower = np.bincount(component, trial * after) / np.maximum(np.bincount(component, trial * trial), 1e-300)
    upper = np.zeros(len(lower))
    np.maximum.at(upper, component[live], after[live] / trial[live])
    return np.asarray((upper >= lower.max() * (1 - 1e-9))[component[graph.target]])


def _step(graph: Graph, authority: Floats) -> Floats:
    hub = np.bincount(graph.source, authority[graph.target], len(graph))
    return np.asarray(np.bincount(graph.target, hub[graph.source], len(graph)), np.float64)


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.sqrt(np.square(vector).sum()))
