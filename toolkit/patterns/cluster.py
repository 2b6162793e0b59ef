"""Examining windows on a Dask cluster. Each worker runs the same GDS and Cypher code on a server of its own."""

from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from typing import Any, Self

import numpy as np

from moneytrail.database.server.scratch import scratch_database
from moneytrail.errors import ServerError, SetupError
from moneytrail.patterns.examine import Examination, examine
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import project_graph

PATIENCE = 20  # seconds to wait for the scheduler, or for a first worker
RETRIES = 2  # of a window whose worker's server failed; Dask itself repeats one whose worker died


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise SetupError("--scheduler needs Dask. Install moneytrail with its extra [cluster].") from None
        self._address = address
        try:
            self._client: Any = distributed.Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise ServerError(f"No Dask scheduler answers at {address}: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def threads(self) -> int:
        """How many windows to have under way: enough to keep each worker busy while its last result is stored."""
        self._await_a_worker()
        return 2 * int(sum(self._client.nthreads().values()))

    def examine(self, graph: Graph, kept_whole: int = 0) -> Examination:
        """Workers get the graph's edges and their values, and no id, name or time."""
        unnamed = replace(graph, nodes=np.arange(len(graph)))
        future = self._client.submit(
            _examine_here, unnamed, kept_whole, version("moneytrail"), pure=False, retries=RETRIES
        )
        while True:
            try:
                with suppress(TimeoutError):
                    found: Examination = future.result(PATIENCE)
                    return replace(found, graph=graph)
            except Exception as error:  # whatever a worker or the scheduler met
                raise ServerError(f"The cluster at {self._address} failed on a window: {error}") from error
            self._await_a_worker()

    def _await_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except OSError as error:
            raise ServerError(f"The cluster at {self._address} has no worker. Start one, and run again.") from error


def _examine_here(graph: Graph, kept_whole: int, wanted: str) -> Examination:
    if version("moneytrail") != wanted:
        raise SetupError(f"A worker has moneytrail {version('moneytrail')}. Install {wanted} there.")
    with project_graph(scratch_database(), graph) as projection:
        return examine(projection, kept_whole)
