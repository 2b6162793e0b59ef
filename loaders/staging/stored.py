"""What the ledger already holds of a load's days and ids, fetched once for all the comparisons."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from moneytrail.database import Database
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.identifiers import GENERATED_SHAPE
from moneytrail.ledger.imports import Import
from moneytrail.ledger.transfers import keys_of_ids, transfer_table
from moneytrail.loaders.accounts.aliases import rename_accounts
from moneytrail.loaders.formats.messages import CREDIT, DEBIT, LEDGER, REACH, VIEWS
from moneytrail.loaders.staging.lines import SECOND, Lines, Source
from moneytrail.loaders.staging.stage import Stage, query

EXTENSION = "~[0-9a-f]{8}$"  # of an id that another payment had already
_BATCH = 50_000
_BY_ID = ("id", "sender", "receiver", "at", "amount", "currency", "type", "reference")
# Each time that a payment was seen, in a fresh line or by a stored transfer. `place` is null for the stored ones.
_SEEN = f"""CREATE OR REPLACE VIEW seen AS
    SELECT place, number, rank, layout, coalesce(view, '{LEDGER}') AS view, key, id, own_id, sender, receiver, "at",
        amount, currency, type, reference, payments, coalesce(string_split(marks, ' '), []) AS marks,
        [number] AS imports
    FROM fresh JOIN sources USING (file)
    UNION ALL BY NAME
    SELECT number, rank, layout, split_part(sighting, ':', 1) AS view, id, sender, receiver, "at", amount, currency,
        regexp_replace(sighting, '^[a-z]+:|{EXTENSION}', '', 'g') AS key, type, reference, payments, imports,
        if(regexp_full_match(id, '{GENERATED_SHAPE}'), NULL, regexp_replace(id, '{EXTENSION}', '')) AS own_id,
        sightings AS marks
    FROM (SELECT *, unnest(if(sightings = [], ['{LEDGER}:' || id], sightings)) AS sighting FROM stored)
    JOIN (SELECT number, rank, layout, is_ledger FROM sources WHERE file IS NULL) ON list_contains(imports, number)
    WHERE view IN ('{"', '".join(VIEWS)}')
    QUALIFY row_number() OVER (PARTITION BY id, sighting ORDER BY is_ledger <> (view = '{LEDGER}'), number) = 1"""


def local_time(stage: Stage, zone: str) -> str:
    """SQL for `at` on the workspace's clocks."""
    return '"at"' if zone == "UTC" else f'timezone({stage.bind(zone)}, "at"::TIMESTAMPTZ)'


def read_stored(
    lines: Lines, sources: Sequence[Source], records: Sequence[Import], db: Database | None, zone: str
) -> None:
    """Fill `sources` and `stored`, and make the view `seen`."""
    stage = lines.stage
    whole = [source.file for source in sources if source.is_stored]
    stage.run("UPDATE lines SET settled = true, known = true WHERE file IN $whole", whole=whole)
    _list_sources(stage, sources, records)
    stage.create("stored")
    stage.run(_SEEN)
    extent = read_extent(db) if db else None
    if not (db and extent and extent.first and extent.last):
        return
    sighted = [record.span for record in records if record.sighted and record.span]
    _fetch_near(stage, db, ZoneInfo(zone), sighted, extent.first, extent.last)
    named = "SELECT DISTINCT own_id AS id FROM fresh WHERE own_id NOT NULL EXCEPT SELECT id FROM stored"
    for batch in stage.batches(named, _BATCH) if lines.has("own_id") else ():
        if keys := keys_of_ids(db, batch["id"]):
            found = transfer_table(db, keys.values())
            found = found.assign(at=found["timestamp"].dt.tz_convert(None))
            stage.insert("stored", {name: found[name] for name in _BY_ID})
    rename_accounts(stage, "stored")


def _list_sources(stage: Stage, sources: Sequence[Source], records: Sequence[Import]) -> None:
    spans = stage.rows(f"SELECT file, min({SECOND}), max({SECOND}), count(*) FROM fresh GROUP BY 1")
    spans.sort(key=lambda span: (span[1:3], sources[span[0]].record.sha256))  # and not in the order of naming
    listed: list[tuple[Any, ...]] = [(record, None, 0, *record.span, record.rows) for record in records if record.span]
    listed += [(sources[file].record, file, rank, *rest) for rank, (file, *rest) in enumerate(spans, 1)]
    stage.create("sources")
    rows = []
    for one, file, rank, first, last, count in listed:
        name, layout = one.file.encode(errors="replace").decode(), " ".join([one.format, *one.columns])
        rows.append((one.id, file, rank, name, layout, one.is_ledger, _time(first), _time(last), count))
    if rows:
        names = ("number", "file", "rank", "name", "layout", "is_ledger", "first", "last", "rows")
        stage.run(f"INSERT INTO sources BY NAME FROM {stage.offer_rows(names, rows)}")


def _time(second: int) -> datetime:
    return datetime(1970, 1, 1) + timedelta(seconds=second)


def _fetch_near(
    stage: Stage, db: Database, zone: ZoneInfo, sighted: list[tuple[int, int]], first: datetime, last: datetime
) -> None:
    """The transfers of the lines' accounts on the lines' days, and on the days around where sightings may match."""
    has_sightings = sighted or stage.value("SELECT 1 FROM fresh WHERE view NOT NULL LIMIT 1")
    margin = timedelta(days=1 + (REACH if has_sightings else 0))
    around = {
        _time(day * 86_400).date()
        for start, end in sighted
        for day in range(start // 86_400 - REACH - 1, end // 86_400 + REACH + 2)
    }
    limits = {"first": (first - margin).replace(tzinfo=None), "last": (last + margin).replace(tzinfo=None)}
    views = {"debit": DEBIT, "credit": CREDIT, "reach": REACH}
    for batch in stage.batches(query("nearby_days"), 16, zone=zone.key, sighted=list(around), **limits, **views):
        for day, senders, receivers in zip(*batch.values(), strict=True):
            start, end = (datetime.combine(day + timedelta(days), time(), zone) for days in (0, 1))
            if start <= last and end > first:
                [found] = db.read("loaders/transfers_near", start=start, end=end, senders=senders, receivers=receivers)
                if found["id"]:
                    stage.run(f"""INSERT INTO stored BY NAME SELECT * REPLACE (make_timestamp("at") AS "at",
                        nullif(type, '') AS type, nullif(reference, '') AS reference)
                            FROM {stage.offer(pa.table(found))}""")
