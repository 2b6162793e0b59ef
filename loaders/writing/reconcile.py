"""The proof of a load: rows and exact totals per currency, as the file has them and as the database gives them back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from moneytrail.database import Database
from moneytrail.ledger.imports import COMPLETE, LOADING, Sum, Totals, as_properties, holdings, save_import
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.parsing.amounts import EXACT_SUM, exact
from moneytrail.loaders.staging.lines import SECOND, Lines, Source


@dataclass
class Tally:
    """One file's side of the reconciliation."""

    written: int = 0
    already_there: int = 0
    causes: dict[str, int] = field(default_factory=dict)  # of the rejected rows
    totals: Totals = field(default_factory=lambda: defaultdict(Sum))  # of its transfers, each counted once
    first: int | None = None  # epoch seconds
    last: int | None = None
    sighted: bool = False  # whether any of its lines is a sighting

    @property
    def counts(self) -> dict[str, int]:
        rejected = sum(self.causes.values())
        rows = self.written + self.already_there + rejected
        return {"rows": rows, "written": self.written, "already_there": self.already_there, "rejected": rejected}


def tally(lines: Lines, files: int) -> list[Tally]:
    tallies = [Tally() for _ in range(files)]
    causes = "SELECT file, problem, count(*) FROM lines WHERE problem NOT NULL GROUP BY ALL ORDER BY 3 DESC, 2"
    for file, problem, count in lines.stage.rows(causes):
        tallies[file].causes[problem] = count
    for file, known, repeated, currency, count, units, first, last, sighted in lines.stage.rows(f"""
        SELECT file, known, repeated, currency, count(*), {EXACT_SUM}, min({SECOND}), max({SECOND}),
            bool_or(sighting NOT NULL)
        FROM accepted GROUP BY ALL"""):
        own = tallies[file]
        own.written += 0 if known else count
        own.already_there += count if known else 0
        own.first, own.last = min(first, own.first or first), max(last, own.last or last)
        own.sighted |= sighted
        if not repeated:
            own.totals[currency] = own.totals[currency].plus(Sum(count, int(units)))
    return tallies


def reconcile(db: Database, sources: Sequence[Source], tallies: Sequence[Tally]) -> list[Totals]:
    """Read back what each import holds. Only an import that agrees with its file is marked complete."""
    stored = holdings(db, map(vars, tallies))
    wrong = []
    for source, own in zip(sources, tallies, strict=True):
        held = stored.held[source.number]
        currencies = sorted({*own.totals, *held})
        agrees = held == own.totals
        record = {"status": COMPLETE if agrees else LOADING, "all_written": agrees, "currencies": currencies}
        for prefix, totals in (("file_", own.totals), ("database_", held), ("own_", stored.owned[source.number])):
            record |= as_properties(totals, prefix, currencies)
        save_import(db, source.number, **record)
        if not agrees:
            wrong.append(
                f"{source.table.name} has {_in_words(own.totals)}, but import {source.number} holds {_in_words(held)}."
            )
    if wrong:
        raise LoadError(
            f"The reconciliation failed. {' '.join(wrong)} Something else has changed these transfers. "
            "Load the file again to restore what is missing, or first take the import back with `moneytrail unload`."
        )
    return [stored.held[source.number] for source in sources]


def totals_table(own: Tally, stored: Totals | None) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [
        {"currency": currency, "file_transfers": total.transfers, "file_total": exact(total.units)}
        for currency, total in sorted(own.totals.items())
    ]
    for row in rows if stored is not None else ():
        total = (stored or {})[row["currency"]]
        row |= {"database_transfers": total.transfers, "database_total": exact(total.units)}
    return rows


def _in_words(totals: Totals) -> str:
    parts = (
        f"{total.transfers:,} transfers for {exact(total.units):,f} {currency}".strip()
        for currency, total in sorted(totals.items())
    )
    return " and ".join(parts) or "nothing"
