"""A graph in GDS's memory, for as long as a `with` block lasts."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import ceil
from typing import Any
from uuid import uuid4

import numpy as np

from moneytrail.database import Database
from moneytrail.errors import MoneytrailError, ServerError
from moneytrail.runtime.arrays import Floats
from moneytrail.windows.graph import Graph

PREFIX = "moneytrail-"
# Generous allowances for the query's lists, the projection and Louvain's work.
BYTES_AN_EDGE, BYTES_A_NODE = 250, 350
ALWAYS_FITS = 2**27
HEAP_SHARE = 0.6
MOST_THREADS = 8


@dataclass(frozen=True)
class Projection:
    db: Database
    graph: Graph
    name: str

    def stream(self, query: str, **parameters: Any) -> Floats:
        """The lists that an algorithm's query returns after `nodes`, each put in the order of the graph's nodes."""
        # A projection lives in one server's memory. Write mode keeps a cluster's router from choosing another.
        [row] = self.db.auto(query, graph=self.name, **parameters)
        order = np.argsort(np.array(row.pop("nodes"), np.int64))
        return np.array(list(row.values()), np.float64)[:, order]


@contextmanager
def project(db: Database, graph: Graph) -> Iterator[Projection]:
    """Project a graph that has edges, and drop it on every way out."""
    _check_fits(db, graph)
    name = PREFIX + uuid4().hex
    try:
        edges = {"sources": graph.source.tolist(), "targets": graph.target.tolist(), "values": graph.weight.tolist()}
        db.auto("windows/project", graph=name, **edges)
        del edges
        yield Projection(db, graph, name)
    finally:
        with suppress(MoneytrailError):  # never hide the error that brought us here
            db.auto("windows/drop", graph=name)


def drop_leftovers(db: Database) -> None:
    """Free the projections that a killed command left."""
    db.auto("windows/drop_leftovers", prefix=PREFIX)


def threads_for(db: Database, graphs: Sequence[Graph]) -> int:
    """How many of these graphs to work on at once: two a core, since each often waits, as far as the heap allows."""
    largest = max(map(_bytes_needed, graphs), default=0)
    return max(1, min(2 * (os.cpu_count() or 1), MOST_THREADS, _heap_for_graphs(db) // max(largest, 1)))


def _bytes_needed(graph: Graph) -> int:
    return len(graph.source) * BYTES_AN_EDGE + len(graph) * BYTES_A_NODE


def _heap_for_graphs(db: Database) -> int:
    return int(db.read("windows/heap")[0]["bytes"] * HEAP_SHARE)


def _check_fits(db: Database, graph: Graph) -> None:
    """A projection escapes the server's memory limits, and one that outgrows the heap takes the server down."""
    needed = _bytes_needed(graph)
    if needed > ALWAYS_FITS and needed > _heap_for_graphs(db):
        heap_gb = needed / HEAP_SHARE / 2**30
        raise ServerError(
            f"A graph of {len(graph):,} accounts and {len(graph.source):,} pairs needs a heap of about "
            f"{heap_gb:.1f} GB, more than the server has. Choose a shorter --window or --period, or set "
            f"memory_gb = {ceil(2.1 * heap_gb)} in moneytrail.toml and run `moneytrail db stop`."
        )
