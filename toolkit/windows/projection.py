"""A graph in GDS's memory, for as long as a `with` block lasts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from math import ceil
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.database.queries import query_text
from moneytrail.errors import ConflictError, MoneytrailError, ServerError
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.windows.calendar import Span
from moneytrail.windows.graph import Graph, pair_numbers

if TYPE_CHECKING:
    import graphdatascience

PREFIX = "moneytrail-"
# Generous allowances for the query's sorting, the projection and Louvain's work.
BYTES_A_TRANSFER, BYTES_AN_EDGE, BYTES_A_NODE = 30, 350, 300
ALWAYS_FITS = 2**27
HEAP_SHARE = 0.6
MOST_THREADS = 8


@dataclass(frozen=True)
class Projection:
    gds: "graphdatascience.GraphDataScience"
    handle: "graphdatascience.Graph"
    graph: Graph  # the same graph on our side
    keys: Ints  # for each of its nodes, GDS's id

    def lists(self, query: str, **parameters: Any) -> "pd.Series[Any]":
        """The one row of a query on `$graph`."""
        return self.gds.run_cypher(query, {"graph": self.handle.name(), **parameters}).iloc[0]

    def places(self, keys: Sequence[int]) -> Ints:
        return _places(keys, self.keys)

    def read(self, name: str) -> Floats:
        """A property that an algorithm left, in the order of the graph's nodes."""
        found, values = self.lists(query_text("windows/node_property"), property=name), np.zeros(len(self.graph))
        values[self.places(found["nodes"])] = found["values"]
        return values

    @contextmanager
    def part(self, payers: Ints) -> Iterator["Projection"]:
        """A projection of only the edges that leave these nodes. What is read from it keeps this graph's order."""
        chosen = {"whole": self.handle.name(), "payers": self.keys[payers].tolist()}
        with _projected(self.gds, query_text("windows/project_part"), **chosen) as (handle, _):
            yield replace(self, handle=handle)


@contextmanager
def project_window(db: Database, span: Span, transfers: Ledger) -> Iterator[Projection]:
    """Project all of a window's stored transfers, of which at least one must join two accounts.

    `transfers` are the same as read into the ledger. They say how much memory is needed, and number the accounts.
    """
    graph = Graph.of_accounts(transfers)  # quicker than reading it back
    _check_fits(db, _Size(len(graph), len(graph.source), len(transfers)))
    gds, during = _client(db), {"start": _in_utc(span.start), "end": _in_utc(span.end)}
    with _projected(gds, query_text("windows/project"), **during) as (handle, size):
        if size != (len(graph), len(graph.source)):
            raise ConflictError("Something changed the transfers while they were analysed. Repeat the command.")
        yield Projection(gds, handle, graph, transfers.account_key[graph.nodes])


@contextmanager
def project_graph(db: Database, graph: Graph) -> Iterator[Projection]:
    """Project a graph that has edges, from our side. Its nodes need not be stored."""
    _check_fits(db, _Size(len(graph), len(graph.source)))
    pairs = {"payers": graph.source.tolist(), "payees": graph.target.tolist(), "values": graph.weight.tolist()}
    gds = _client(db)
    with _projected(gds, query_text("windows/project_pairs"), **pairs) as (handle, _):
        yield Projection(gds, handle, graph, np.arange(len(graph)))


def drop_leftovers(db: Database) -> None:
    """Free the projections that a killed command left."""
    db.auto("windows/drop_leftovers", prefix=PREFIX)


def threads_for(db: Database, windows: Iterable[Ledger]) -> int:
    """How many windows to work on at once: two a core, since each often waits, as far as the heap allows."""
    longest = max(windows, key=len, default=None)
    largest = _Size.of(longest).bytes if longest else 0
    return max(1, min(2 * (os.cpu_count() or 1), MOST_THREADS, _heap_for_graphs(db) // max(largest, 1)))


def _client(db: Database) -> "graphdatascience.GraphDataScience":
    from moneytrail.windows.gds import client

    return client(db)


@contextmanager
def _projected(
    gds: "graphdatascience.GraphDataScience", query: str, **parameters: Any
) -> Iterator[tuple["graphdatascience.Graph", tuple[int, int]]]:
    """With its numbers of nodes and edges."""
    name = PREFIX + uuid4().hex
    try:
        handle, made = gds.graph.project.cypher(query, graph=name, **parameters)
        yield handle, (made.node_count, made.relationship_count)
    finally:
        with suppress(MoneytrailError):  # never hide the error that brought us here
            gds.graph.drop(name, fail_if_missing=False)


def _places(keys: Sequence[int], among: Ints) -> Ints:
    return pd.Index(among).get_indexer(pd.Index(np.array(keys, np.int64)))


def _in_utc(time: pd.Timestamp) -> datetime:
    return time.to_pydatetime().astimezone(UTC)


@dataclass(frozen=True)
class _Size:
    nodes: int
    edges: int
    transfers: int = 0

    @classmethod
    def of(cls, transfers: Ledger) -> Self:
        return cls(
            len(pd.unique(np.concatenate(transfers.ends))),
            len(pd.unique(pair_numbers(*transfers.ends))),
            len(transfers),
        )

    @property
    def bytes(self) -> int:
        return self.nodes * BYTES_A_NODE + self.edges * BYTES_AN_EDGE + self.transfers * BYTES_A_TRANSFER


def _heap_for_graphs(db: Database) -> int:
    return int(db.read("windows/heap")[0]["bytes"] * HEAP_SHARE)


def _check_fits(db: Database, size: _Size) -> None:
    """A projection escapes the server's memory limits, and one that outgrows the heap takes the server down."""
    needed = size.bytes
    if needed > ALWAYS_FITS and needed > _heap_for_graphs(db):
        heap_gb = needed / HEAP_SHARE / 2**30
        raise ServerError(
            f"A graph of {size.nodes:,} accounts and {size.edges:,} pairs needs a heap of about "
            f"{heap_gb:.1f} GB, more than the server has.",
            f"Choose a shorter --window or --period, or set "
            f"memory_gb = {ceil(2.1 * heap_gb)} in moneytrail.toml and run `moneytrail db stop`.",
        )
