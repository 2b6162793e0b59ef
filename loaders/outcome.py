"""What a load says of each file, and the table in which `Workspace.load` returns that."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any, Self

import pandas as pd

from moneytrail.ledger.imports import Import, Sum


@dataclass(frozen=True)
class Total:
    """One currency's reconciliation. A dry run has no database's side."""

    currency: str
    file_transfers: int
    file_total: Decimal
    database_transfers: int | None = None
    database_total: Decimal | None = None


@dataclass(frozen=True)
class Rejected:
    """The rows of one currency that are not loaded for one reason."""

    reason: str
    currency: str | None
    rows: int
    total: Decimal | None  # of those whose amount can be read


@dataclass(frozen=True)
class ColumnReading:
    column: str
    field: str
    read_as: str
    samples: list[str]


@dataclass
class Outcome:
    id: int | None  # of the import
    kind: str
    file: str
    format: str | None = None
    rows: int = 0
    written: int | None = None
    already_there: int | None = None
    rejected: int | None = None
    causes: dict[str, int] = field(default_factory=dict)  # the rejected rows, by reason
    rejected_totals: list[Rejected] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)
    rates: list[str] = field(default_factory=list)
    rejects_file: str | None = None
    labels_file: str | None = None
    notes: list[str] = field(default_factory=list)
    sha256: str | None = None

    @classmethod
    def of(cls, record: Import, is_stored: bool = True) -> Self:
        counts = record.rows, record.written, record.already_there, record.rejected
        outcome = cls(record.id if is_stored else None, record.kind, record.file, record.format or None, *counts)
        outcome.rates, outcome.sha256 = record.rates, record.sha256
        for currency, own in sorted(record.file_totals.items()):
            held = record.database_totals.get(currency, Sum())
            stored = (held.transfers, held.total) if is_stored else (None, None)
            outcome.totals.append(Total(currency, own.transfers, own.total, *stored))
        return outcome


@dataclass
class Preview(Outcome):
    """The outcome of a dry run."""

    columns: list[ColumnReading] = field(default_factory=list)
    sample: list[dict[Any, Any]] = field(default_factory=list)  # the first transfers, as rows of a table
    problem: str | None = None  # why the load would stop
    cause: str | None = None  # the same, without advice for the command line


def outcome_table(outcomes: Sequence[Outcome], notes: list[str], kind: type[Outcome] = Outcome) -> pd.DataFrame:
    """A row for each file. The `notes` on the load as a whole go with its last file."""
    rows = [asdict(outcome) for outcome in outcomes]
    for row in rows[-1:]:
        row["notes"] += notes
    return pd.DataFrame(rows, columns=list(kind.__dataclass_fields__), dtype=object).infer_objects()
