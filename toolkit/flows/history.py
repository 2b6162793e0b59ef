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
from moneytrail.flows.steps import Position
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Ints
from moneytrail.settings import Settings

MODEL = 4  # raise it with any change of the code that changes scores or findings, or of what is stored here
_SETTINGS = {"our_bank", "high_risk_countries", "reporting_threshold", "reporting_currency", "intermediaries"}
_ODD = np.uint64(0x9E3779B97F4A7C15)  # the multiplier of Fibonacci hashing
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class History:
    """Keep it only while nothing before `depends_until` is loaded or unloaded, and no account's facts change."""

    basis: str  # a digest of the model and the settings
    position: Position
    horizon: int  # the second up to which the last settled step looked ahead
    checksum: int  # of the rows from `reads_from` to the horizon
    names: Ints  # of the parties, as `summary` numbers them
    summary: Summary
    marks: Marks  # with each row's `identities` in place of its number
    absurd: Ints  # identities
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
        """Whether it was made in the same way, and the ledger holds the recent rows that it was made from."""
        same = self.basis == basis(ledger, settings, parameters or FlowParameters())
        return same and self.checksum == checksum(ledger, self.position.start, self.horizon)

    def placed(self, ledger: Ledger) -> tuple[Marks, Ints]:
        """The marks, and the absurd rows, that this ledger holds, under its row numbers."""
        seen = np.arange(ledger.at.searchsorted(np.datetime64(self.horizon, "s")))
        own = identities(ledger, seen)
        wanted = np.flatnonzero(pd.Index(own).isin(np.append(self.marks.row, self.absurd)))  # few, so a small index
        find, rows = pd.Index(own[wanted]).get_indexer, np.append(wanted, -1)
        marks, absurd = replace(self.marks, row=rows[find(pd.Index(self.marks.row))]), rows[find(pd.Index(self.absurd))]
        return marks.take(marks.row >= 0), absurd[absurd >= 0]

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
    rows = slice(*ledger.at.searchsorted(np.array([start, end], "datetime64[s]").astype(ledger.at.dtype)))
    return int(_mixed(ledger.at[rows].view(np.uint64), ledger.value[rows].view(np.uint64)).sum())


def identities(ledger: Ledger, rows: Ints) -> Ints:
    """Numbers that do not depend on what else is loaded: a hash of a row's content and place among its equals."""
    same = np.ones(max(len(ledger) - 1, 0), bool)
    for column in (ledger.at, ledger.value, *ledger.ends):
        same &= column[1:] == column[:-1]
    repeats = np.flatnonzero(same) + 1  # equal rows are neighbours
    place = np.zeros(len(ledger), np.int32)
    place[repeats] = repeats + 1 - np.maximum.accumulate(repeats * (np.diff(repeats, prepend=-2) > 1))
    content = ledger.at[rows].view(np.uint64), ledger.value[rows].view(np.uint64), place[rows].astype(np.uint64)
    return np.asarray(_mixed(*(ledger.identity[end[rows]] for end in ledger.ends), *content).view(np.int64))


def _mixed(*columns: Any) -> Any:
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed += column
        mixed *= _ODD
        mixed ^= mixed >> np.uint64(32)
    return mixed
