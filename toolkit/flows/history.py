"""All that a later search needs of the part of a ledger that has settled, so that it can do without those rows."""

import hashlib
import io
import json
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from moneytrail.errors import InputError
from moneytrail.flows.baseline.summary import Summary
from moneytrail.flows.marks import Marks
from moneytrail.flows.parameters import FlowParameters
from moneytrail.flows.rings.told import Told
from moneytrail.flows.scope import Scope
from moneytrail.flows.steps import Position
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Ints
from moneytrail.settings import Settings

MODEL = 4  # raise it with any change of the code that changes scores or findings, or of what is stored here
_SETTINGS = {"our_bank", "high_risk_countries", "reporting_threshold", "reporting_currency", "intermediaries"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class History:
    """Keep it only while nothing before `depends_until` is loaded or unloaded, and no account's facts change."""

    basis: str  # a digest of the model and the settings
    position: Position
    horizon: int  # the second up to which the last settled step looked ahead
    rows: int  # from the first transfer up to the horizon
    checksum: int  # of the rows from `reads_from` to the horizon
    names: Ints  # of the parties, as `summary` numbers them
    summary: Summary
    marks: Marks  # with rows counted from the first transfer, as are the next
    absurd: Ints
    intermediaries: Ints  # the parties that were recognised
    crowded: int  # receipts that were not followed for the whole wait
    shortened: int  # steps
    told: dict[str, Told]  # by ring

    @property
    def reads_from(self) -> datetime:
        """A search that goes on from here needs every row from this time on."""
        return _EPOCH + timedelta(seconds=self.position.start)

    @property
    def settled_until(self) -> datetime:
        """The scores of earlier rows are final."""
        return _EPOCH + timedelta(seconds=self.position.judged_until)

    @property
    def depends_until(self) -> datetime:
        return _EPOCH + timedelta(seconds=self.horizon)

    def fits(self, ledger: Ledger, settings: Settings, parameters: FlowParameters | None = None) -> bool:
        """Whether it was made in the same way from this ledger's rows, of which only the recent ones need be there."""
        same = self.basis == basis(ledger, settings, parameters or FlowParameters())
        if self.is_whole(ledger):
            same &= self.first_row(ledger) == _rows_before(ledger, self.position.origin)
        return same and self.checksum == checksum(ledger, self.position.start, self.horizon)

    def is_whole(self, ledger: Ledger) -> bool:
        """Whether the ledger reaches back to the first transfer, and is not only of recent rows."""
        return bool(len(ledger) and ledger.at[0] < np.datetime64(self.position.origin + 1, "s"))

    def first_row(self, ledger: Ledger) -> int:
        """The number that the first transfer has in this ledger, or would have. Settled rows keep their order."""
        return _rows_before(ledger, self.horizon) - self.rows

    def placed(self, ledger: Ledger, rows: Ints) -> Ints:
        """Its rows under this ledger's numbers, or -1. Without the first transfer, those from `reads_from` count."""
        rows = rows + self.first_row(ledger)
        return rows if self.is_whole(ledger) else np.where(rows >= _rows_before(ledger, self.position.start), rows, -1)

    def resume(self, scope: Scope) -> tuple[Position, Summary, Marks]:
        """Where a walk through this scope's ledger goes on."""
        marks = replace(self.marks, row=self.placed(scope.ledger, self.marks.row))
        return self.position, self.summary.renumbered(self.parties(scope), scope.parties), marks.take(marks.row >= 0)

    def parties(self, scope: Scope) -> Ints:
        """The number that each of its parties has now."""
        return pd.Index(scope.names).get_indexer(pd.Index(self.names))

    def to_bytes(self) -> bytes:
        """A NumPy archive, with nothing pickled."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        for name in ("summary", "marks"):
            part = values.pop(name)
            values |= {f"{name}.{field.name}": getattr(part, field.name) for field in fields(part)}
        arrays: dict[str, Any] = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        rest = {name: value for name, value in values.items() if name not in arrays}
        np.savez(file := io.BytesIO(), rest=np.frombuffer(json.dumps(rest).encode(), np.uint8), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        try:
            values: dict[str, Any] = dict(np.load(io.BytesIO(stored)))
            values |= json.loads(values.pop("rest").tobytes())
            for name, kind in (("summary", Summary), ("marks", Marks)):
                values[name] = kind(**{field.name: values.pop(f"{name}.{field.name}") for field in fields(kind)})
            values["position"] = Position(*values["position"])
            values["told"] = {key: Told(*told) for key, told in values["told"].items()}
            return cls(**values)
        except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
            raise InputError("The stored history of the flow signals is damaged, or of another version.") from error


def basis(ledger: Ledger, settings: Settings, parameters: FlowParameters) -> str:
    chosen = settings.model_dump(mode="json", include=_SETTINGS | {"longest_search"})
    described = json.dumps([MODEL, ledger.base_currency, chosen, parameters.recorded()], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()


def checksum(ledger: Ledger, start: int, end: int) -> int:
    """Of the times and values of the rows between two seconds. Sums wrap round."""
    rows = slice(_rows_before(ledger, start), _rows_before(ledger, end))
    times, values = (pd.util.hash_array(column[rows].view(np.uint64)) for column in (ledger.at, ledger.value))
    return int((times * values).sum())


def _rows_before(ledger: Ledger, second: int) -> int:
    return ledger.rows_before(_EPOCH + timedelta(seconds=second))
