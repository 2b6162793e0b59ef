"""The first load of a large ledger: files for Neo4j's offline importer, which builds a new database from them."""

import csv
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from moneytrail.database import Database
from moneytrail.database.server.local import LocalServer
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.sightings import SEPARATOR
from moneytrail.loaders.staging.stage import Stage
from moneytrail.loaders.writing.writer import OPTIONAL_PROPERTIES, import_of

WORTH_A_RESTART = 250_000  # transfers; fewer are written sooner in batches
_HEADERS = {"value": "value:double", "payments": "payments:long", "sighting": "sightings:string[]"}
_KINDS = {bool: "boolean", int: "long", float: "double", str: "string"}


def can_bulk_import(server: LocalServer | None, db: Database | None, transfers: int) -> bool:
    """The importer replaces the database, so it may run only where that holds nothing but its Workspace node."""
    return (
        server is not None and transfers >= WORTH_A_RESTART and (db is None or db.read("ledger/is_empty")[0]["empty"])
    )


def stage_files(
    server: LocalServer, lines: Lines, sources: Sequence[Source], nodes: Sequence[tuple[str, Mapping[str, Any]]]
) -> list[str]:
    """Write the importer's files, with `nodes` (a label and properties each) among them, and give its arguments."""
    stage = lines.stage
    described = "".join(f", {name}" for name in ATTRIBUTES)
    accounts = f"""SELECT rowid AS ":ID", id {described}, pseudo AS "pseudo:boolean", since AS "described_at:long"
        FROM parties"""
    optional = "".join(f', {name} AS "{_HEADERS.get(name, name)}"' for name in OPTIONAL_PROPERTIES if lines.has(name))
    # In time order, a window's transfers lie together in the store. Most exports are near enough to it already.
    in_order = stage.value('SELECT abs(corr(place, epoch("at"))) > 0.999 FROM new')
    transfers = f"""SELECT senders.rowid AS ":START_ID", receivers.rowid AS ":END_ID", new.id,
            nullif(currency, '') AS currency, replace("at"::VARCHAR, ' ', 'T') || 'Z' AS "at:datetime",
            {import_of(stage, sources)} AS "imports:long[]", amount AS "amount:double" {optional}
        FROM new JOIN parties AS senders ON senders.id = new.sender
        JOIN parties AS receivers ON receivers.id = new.receiver {"" if in_order else 'ORDER BY "at"'}"""
    texts = [name for name in OPTIONAL_PROPERTIES if lines.has(name) and name not in _HEADERS]
    breaks = " OR ".join(f"contains({name}, chr({code}))" for name in [*texts, "own_id"] for code in (10, 13))
    multiline = stage.value(f"SELECT 1 FROM new WHERE {breaks} LIMIT 1") or stage.value(
        rf"SELECT 1 FROM parties WHERE regexp_matches(concat(id {described}), '[\r\n]') LIMIT 1"
    )
    first = stage.value("SELECT count(*) FROM parties")
    files = [
        ("--nodes=Account", _export(stage, accounts, "accounts.csv")),
        *((f"--nodes={label}", _node(stage.folder, n, values)) for n, (label, values) in enumerate(nodes, first)),
        ("--relationships=TRANSFER", _export(stage, transfers, "transfers.csv")),
    ]
    # The importer takes commas and quotes in a path for syntax. Seen from where it runs, these paths have none.
    return [
        *(f"{option}={os.path.relpath(path, (server.home / 'draft').resolve())}" for option, path in files),
        "--id-type=actual",
        "--array-delimiter=U+001F",
        "--bad-tolerance=0",
        f"--multiline-fields={'true' if multiline else 'false'}",
    ]


def _export(stage: Stage, query: str, name: str) -> Path:
    stage.run(f"COPY ({query}) TO $path (FORMAT csv, HEADER)", path=str(stage.folder / name))
    return stage.folder / name


def _node(folder: Path, number: int, properties: Mapping[str, Any]) -> Path:
    header, row = [":ID"], [str(number)]
    for name, value in properties.items():
        if value is not None and value != []:
            items = value if isinstance(value, list) else [value]
            header.append(f"{name}:{_KINDS[type(items[0])]}{'[]' if isinstance(value, list) else ''}")
            row.append(SEPARATOR.join(map(str, items)).replace("\n", " ").replace("\r", " "))
    path = folder / f"node-{number}.csv"
    with path.open("w", encoding="utf-8", errors="replace", newline="") as out:
        csv.writer(out, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([header, row])
    return path
