"""The register of imports: what each file brought, whether it is whole, and the totals that follow from it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple, Self

import pandas as pd

from moneytrail.database import Database
from moneytrail.errors import ConflictError
from moneytrail.ledger.revisions import joined
from moneytrail.runtime.threads import side_by_side

COMPLETE, LOADING, REMOVING = "complete", "unfinished", "partly taken back"
TRANSFERS, ACCOUNTS, ALIASES = "transfers", "accounts", "aliases"
DECIMALS = 8  # to which sums are exact
_COUNTS = ("rows", "written", "already_there", "rejected")
_LISTED = ("id", "kind", "file", "status", "loaded_at", *_COUNTS, "totals", "rates", "sha256")
_SIDES = ("file", "database", "own")
_SLICES = 8


class Sum(NamedTuple):
    transfers: int = 0
    units: int = 0  # of 10 ** -DECIMALS

    def plus(self, other: "Sum") -> "Sum":
        return Sum(self.transfers + other.transfers, self.units + other.units)

    @property
    def total(self) -> Decimal:
        """With at least two decimals."""
        whole, fraction = divmod(self.units, 10**DECIMALS)
        return Decimal(f"{whole}.{f'{fraction:0{DECIMALS}}'.rstrip('0'):0<2}")


Totals = dict[str, Sum]  # by currency; "" is that of a ledger which names none


@dataclass
class Import:
    """One loaded file, as its Import node holds it."""

    id: int
    kind: str
    file: str
    sha256: str
    status: str = LOADING
    loaded_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    rows: int = 0
    written: int = 0
    already_there: int = 0
    rejected: int = 0

    # Of a file of transfers:
    part: str = ""  # the sheet
    format: str = ""
    columns: list[str] = field(default_factory=list)  # FIELD=COLUMN; or the format, if that has fields of its own
    timezone: str = ""
    options_digest: str = ""  # of the options and settings that it was read with
    fingerprint: str = ""  # of the transfers that were read from it
    first: int | None = None  # epoch seconds
    last: int | None = None
    sighted: bool = False  # some of its lines were seen on a statement or in a message
    conflicts: int = 0  # rows left out because of another import, which may since have been taken back
    overlap: str = ""  # what --overlap said
    all_written: bool = False
    rates: list[str] = field(default_factory=list)  # where each currency's rate came from
    file_totals: Totals = field(default_factory=dict)
    database_totals: Totals = field(default_factory=dict)  # as read back
    own_totals: Totals = field(default_factory=dict)  # of the transfers that no earlier import holds

    # Of an accounts file:
    properties: list[str] = field(default_factory=list)
    before: str = ""  # JSON: by account, the values that it replaced

    # Of an alias file, as parallel lists:
    aliases: list[str] = field(default_factory=list)
    accounts: list[str] = field(default_factory=list)

    @property
    def span(self) -> tuple[int, int] | None:
        return None if self.first is None or self.last is None else (self.first, self.last)

    @property
    def is_ledger(self) -> bool:
        """Whether it is a table with a sender and a receiver, and no statement or message."""
        return any(column.startswith("sender=") for column in self.columns)

    def recorded(self) -> dict[str, Any]:
        """The node's properties. Totals are lists parallel to `currencies`, with sums as text to keep them exact."""
        record = {**vars(self), "file": self.file.encode(errors="replace").decode()}  # a name need not be valid text
        currencies = record["currencies"] = sorted({*self.file_totals, *self.database_totals})
        for side in _SIDES:
            sums = [record[f"{side}_totals"].get(currency, Sum()) for currency in currencies]
            record[f"{side}_transfers"] = [one.transfers for one in sums]
            record[f"{side}_totals"] = [f"{one.total:f}" for one in sums]
        return {name: value for name, value in record.items() if value not in (None, "", [])}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        known = {own.name: record[own.name] for own in fields(cls) if own.name in record}
        for side in _SIDES:
            lists = (record.get(name, []) for name in ("currencies", f"{side}_transfers", f"{side}_totals"))
            known[f"{side}_totals"] = {
                currency: Sum(transfers, int(Decimal(total).scaleb(DECIMALS)))
                for currency, transfers, total in zip(*lists, strict=False)
                if transfers
            }
        return cls(**known)


class Holdings(NamedTuple):
    held: dict[int, Totals]  # by import
    owned: dict[int, Totals]  # each transfer counted once, for the first import that holds it


def stored_imports(db: Database) -> list[Import]:
    """Oldest first."""
    return [Import.from_record(row["import"]) for row in db.read("ledger/imports")]


def save_import(db: Database, record: Import) -> None:
    db.write("ledger/save_import", properties=record.recorded())


def next_id(records: Iterable[Import]) -> int:
    return max((record.id for record in records), default=0) + 1


def list_imports(db: Database) -> pd.DataFrame:
    rows = [
        vars(record)
        | {
            "loaded_at": pd.Timestamp(record.loaded_at),
            "written": record.written if record.status == COMPLETE else None,  # until then it is only a plan
            "totals": [f"{one.total:f} {code}".strip() for code, one in sorted(record.database_totals.items())],
        }
        for record in stored_imports(db)
    ]
    return pd.DataFrame(rows, columns=list(_LISTED)).astype(dict.fromkeys(("id", *_COUNTS), "Int64"))


def require_whole(db: Database) -> None:
    """Refuse a ledger that holds part of a file, as a killed command leaves it."""
    for record in stored_imports(db):
        if record.status != COMPLETE:
            finish = "Load that file again to finish it, or take" if record.status == LOADING else "Take"
            raise ConflictError(
                f"Import {record.id} ({record.file}) is {record.status}, so the ledger holds only part of it.",
                f"{finish} it back with `moneytrail unload {record.id}`.",
            )


def ledger_totals(db: Database) -> pd.DataFrame:
    """The whole ledger's `currency`, `transfers` and exact `total` (a Decimal). The unnamed currency is "".

    They come at once from the reconciled imports. Only if those do not account for every transfer is the ledger read.
    """
    parts = [record.own_totals for record in stored_imports(db)]
    [extent] = db.read("ledger/extent")
    if sum(part.transfers for totals in parts for part in totals.values()) != extent["transfers"]:
        parts = list(holdings(db, [(extent["first"], extent["last"])] if extent["transfers"] else []).owned.values())
    totals: Totals = defaultdict(Sum)
    for currency, part in (entry for own in parts for entry in own.items()):
        totals[currency] = totals[currency].plus(part)
    rows = [(currency, one.transfers, one.total) for currency, one in sorted(totals.items())]
    return pd.DataFrame(rows, columns=["currency", "transfers", "total"])


def holdings(db: Database, spans: Iterable[tuple[int, int] | None]) -> Holdings:
    """Count and sum the stored transfers from each span's first second to its last."""
    merged = joined([span for span in spans if span])
    step = sum(end - first for first, end in merged) // _SLICES + 1
    slices = [(start, min(start + step, end)) for first, end in merged for start in range(first, end, step)]
    found = Holdings(defaultdict(dict), defaultdict(dict))
    for rows in side_by_side(lambda part: db.read("ledger/totals", start=part[0], end=part[1]), slices):
        for row in rows:
            part, currency = Sum(row["transfers"], row["whole"] * 10**DECIMALS + row["fraction"]), row["currency"]
            for totals in [found.owned[row["imports"][0]], *(found.held[number] for number in row["imports"])]:
                totals[currency] = totals.get(currency, Sum()).plus(part)
    return found
