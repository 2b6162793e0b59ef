"""A ledger for a cluster's worker. It travels a part at a time, so neither this machine nor the scheduler holds it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from moneytrail.ledger.arrays import ROW_ARRAYS, ROWS_A_PART, Ledger
from moneytrail.runtime.cluster import Cluster, Lookup


@dataclass(frozen=True)
class Lent:
    _empty: Ledger  # the accounts
    _rows: int
    _names: list[str]  # of its own arrays: in one currency, the values are the amounts
    _ask: Lookup

    @classmethod
    def of(cls, ledger: Ledger, cluster: Cluster) -> Self:
        def answer(question: list[Any]) -> list[bytes]:
            name, first = question
            return [getattr(ledger, name)[first : first + ROWS_A_PART].tobytes()]

        names = [name for name in ROW_ARRAYS if name != "value" or not np.may_share_memory(ledger.value, ledger.amount)]
        return cls(ledger.take(slice(0)), len(ledger), names, cluster.answering(answer))

    def fetched(self) -> Ledger:
        """On the worker."""
        arrays: dict[str, Any] = {name: np.empty(self._rows, ROW_ARRAYS[name]) for name in self._names}
        for name, array in arrays.items():
            for first in range(0, self._rows, ROWS_A_PART):
                array[first : first + ROWS_A_PART] = np.frombuffer(self._ask([name, first])[0], array.dtype)
        return replace(self._empty, **{"value": arrays["amount"]} | arrays)
