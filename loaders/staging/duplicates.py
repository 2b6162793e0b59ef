"""Which lines are new, which are there already, and which contradict a transfer with the same id."""

from collections.abc import Sequence
from typing import NamedTuple

from moneytrail.ledger.identifiers import GENERATED_SHAPE, NO_COUNTERPARTY
from moneytrail.loaders.errors import UnclearError
from moneytrail.loaders.formats.messages import BATCH, CREDIT, DEBIT, LUMP, REACH, VIEWS
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.overlaps import SAME_OR_SEPARATE
from moneytrail.loaders.staging.problems import BATCH_TOTAL, CONFLICT
from moneytrail.loaders.staging.stage import query
from moneytrail.loaders.staging.stored import EXTENSION
from moneytrail.model.money import Money
from moneytrail.runtime.text import counted

_CONTENT = ("sender", "receiver", "at", "amount", "currency")


class Replaced(NamedTuple):
    """A batch's stored total, whose payments this load brings one by one."""

    id: str
    second: int
    imports: list[int]


def tell_ids_apart(lines: Lines, sources: Sequence[Source]) -> None:
    """An id need only be unique in its source. Another payment with a taken id gets a hash of its content after it.

    But a row that differs from its namesake in just one thing looks like a correction, and is a conflict.
    """
    stage = lines.stage
    if not lines.has("own_id"):
        return
    stage.run(query("versions"), extension=EXTENSION)
    if not stage.value("SELECT count(*) FROM versions"):
        return
    same = " AND ".join(f'lines."{name}" = version."{name}"' for name in _CONTENT)
    is_version = f"lines.own_id = version.id AND {same} AND problem IS NULL AND NOT known"
    stage.run(
        f"UPDATE lines SET problem = $conflict FROM ({query('corrections')}) AS version WHERE {is_version}",
        conflict=CONFLICT,
        reach=REACH,
    )
    extended = f"versions AS version WHERE is_extended AND {is_version}"
    for file, count, example in stage.rows(f"SELECT file, count(*), min(extended) FROM lines, {extended} GROUP BY 1"):
        sources[file].table.notes.append(
            f"The id of {counted(count, 'row')} is also another payment's, and is extended, as in {example}."
        )
    stage.run(f"UPDATE lines SET own_id = extended FROM {extended}")


def mark_known(lines: Lines, files: int) -> None:
    """Of the lines with one id, one writes the transfer, unless it is stored. Their order must not pick which."""
    stage = lines.stage
    if stage.value("SELECT count(*) FROM stored"):
        stage.run("UPDATE lines SET known = true WHERE rowid IN (SELECT place FROM new SEMI JOIN stored USING (id))")
    if files == 1 and not lines.has("own_id"):
        return
    order = "known DESC, list_position($views, view) NULLS FIRST, digest, file, row"
    stage.run(
        f"""UPDATE lines SET known = true, repeated = in_file > 1 FROM (
            SELECT place, row_number() OVER (PARTITION BY id ORDER BY {order}) AS in_load,
                row_number() OVER (PARTITION BY id, file ORDER BY {order}) AS in_file
            FROM fresh SEMI JOIN (SELECT hash(id) AS short FROM fresh
                GROUP BY ALL HAVING count(*) > 1) ON hash(id) = short)
        WHERE lines.rowid = place AND in_load > 1""",
        views=list(VIEWS),
    )


def replace_batch_totals(lines: Lines, sources: Sequence[Source]) -> list[Replaced]:
    """A statement may book a batch as one line, while an order or an advice has its payments. Those are kept."""
    stage = lines.stage
    has_batches = """SELECT 1 FROM fresh WHERE contains(marks, $batch)
        UNION ALL SELECT 1 FROM stored WHERE contains(sightings::VARCHAR, $batch) LIMIT 1"""
    if not (lines.has("view") and stage.value(has_batches, batch=f"{BATCH}:")):
        return []
    marks = {"batch": f"{BATCH}:", "lump": f"{LUMP}:"}
    found = stage.rows(query("batch_totals"), booked=[DEBIT, CREDIT], nobody=NO_COUNTERPARTY, reach=REACH, **marks)
    totals, replaced = [], {}
    for id, second, holders, numbers, account, amount, currency, count, is_proven in found:
        source = next(source for source in sources if source.record.id in numbers and not source.is_stored)
        line = f"{Money.of(amount, currency)} on the statement of {account}"
        evidence = f"{line} is the total of a batch of {counted(count, 'payment')}"
        if not (is_proven or source.overlap):
            raise UnclearError(
                f"{source.table.name}: a line of {evidence} in another file, and names no party.", *SAME_OR_SEPARATE
            )
        if is_proven or source.overlap == "same":
            totals.append(id)
            if holders:
                replaced[id] = Replaced(id, second, holders)
                source.table.notes.append(f"The stored {evidence} here, which take its place.")
    places = "SELECT place FROM fresh WHERE id IN (SELECT unnest($ids::VARCHAR[]))"
    stage.run(f"UPDATE lines SET problem = $total WHERE rowid IN ({places})", total=BATCH_TOTAL, ids=totals)
    return list(replaced.values())


def has_own_ids(lines: Lines) -> bool:
    """An id that is not of the generated form can be found only through an index on ids."""
    own = "SELECT 1 FROM accepted WHERE own_id NOT NULL AND NOT regexp_full_match(own_id, $generated) LIMIT 1"
    return bool(lines.stage.value(own, generated=GENERATED_SHAPE))
