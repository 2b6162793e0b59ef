"""The proof of a load: rows and exact totals per currency, as the file has them and as the database gives them back."""

from collections.abc import Sequence

from moneytrail.database import Database
from moneytrail.ledger.imports import COMPLETE, LOADING, Sum, Totals, holdings, save_import
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.parsing.amounts import EXACT_SUM
from moneytrail.loaders.staging.lines import SECOND, Lines, Source
from moneytrail.loaders.staging.problems import BATCH_TOTAL, CONFLICT
from moneytrail.loaders.staging.rejects import rejected_rows

_DAY = 86_400


def tally(lines: Lines, sources: Sequence[Source]) -> None:
    """Put each file's side of the reconciliation in its record."""
    for file in lines.stage.values("SELECT DISTINCT file FROM lines WHERE problem NOT NULL"):
        sources[file].rejected = rejected_rows(lines.stage, sources[file])
    for file, known, repeated, currency, count, units, first, last, sighted in lines.stage.rows(f"""
        SELECT file, known, repeated, currency, count(*), {EXACT_SUM}, min({SECOND}), max({SECOND}),
            bool_or(sighting NOT NULL)
        FROM accepted GROUP BY ALL"""):
        record = sources[file].record
        record.written += 0 if known else count
        record.already_there += count if known else 0
        record.first, record.last = min(first, record.first or first), max(last, record.last or last)
        record.sighted |= sighted
        if not repeated:
            record.file_totals[currency] = record.file_totals.get(currency, Sum()).plus(Sum(count, int(units)))
    # One late entry must not have all the time since its day read back.
    for file, day in lines.stage.rows(f"SELECT DISTINCT file, {SECOND} // {_DAY} * {_DAY} FROM accepted"):
        first, last = sources[file].record.span or (day, day)
        sources[file].spans.append((max(day, first), min(day + _DAY - 1, last)))
    for source in sources:
        record = source.record
        record.rejected = sum(one.rows for one in source.rejected)
        record.conflicts = sum(one.rows for one in source.rejected if one.reason in (CONFLICT, BATCH_TOTAL))
        record.rows, record.overlap = record.written + record.already_there + record.rejected, source.overlap or ""
        if (earlier := source.earlier) and source.is_stored:  # it gives the same lines as then, which were matched then
            record.file_totals, record.first, record.last = earlier.file_totals, earlier.first, earlier.last
            source.spans = [earlier.span] if earlier.span else []


def reconcile(db: Database, sources: Sequence[Source]) -> None:
    """Read back what each import holds. Only an import that agrees with its file is marked complete."""
    stored = holdings(db, [span for source in sources for span in source.spans])
    wrong = []
    for source in sources:
        record = source.earlier if source.earlier and source.is_stored else source.record
        own, held = record.file_totals, stored.held[record.id]
        source.record.file_totals, source.record.database_totals = own, held
        record.database_totals, record.own_totals = held, stored.owned[record.id]
        record.status, record.all_written = COMPLETE if held == own else LOADING, held == own
        save_import(db, record)
        if held != own:
            wrong.append(f"{source.table.name} has {_in_words(own)}, but import {record.id} holds {_in_words(held)}.")
    if wrong:
        raise LoadError(
            f"The reconciliation failed. {' '.join(wrong)} Something else has changed these transfers.",
            "Load the file again to restore what is missing, or first take the import back with `moneytrail unload`.",
        )


def _in_words(totals: Totals) -> str:
    parts = (
        f"{total.transfers:,} transfers for {total.total:,f} {currency}".strip()
        for currency, total in sorted(totals.items())
    )
    return " and ".join(parts) or "nothing"
