"""The first load of a large ledger: files for Neo4j's offline importer, which builds a new database from them."""

import csv
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from moneytrail.audit.analysts import analysts
from moneytrail.database import Database
from moneytrail.database.server.local import LocalServer
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.sightings import SEPARATOR
from moneytrail.loaders.staging.stage import Stage
from moneytrail.loaders.writing.writer import OPTIONAL_PROPERTIES, import_of

WORTH_A_RESTART = 250_000  # transfers; fewer are written sooner in batches
_HEADERS = {"value": "value:double", "payments": "payments:long", "sighting": "sightings:string[]"}
_KINDS = {bool: "boolean", int: "long", float: "double", str: "string", datetime: "datetime"}
Node = tuple[str, Mapping[str, Any]]  # labels, with colons between, and properties


def can_bulk_import(server: LocalServer | None, db: Database | None, transfers: int) -> bool:
    """The importer replaces the database, so that may hold only what it is given back, and have no other user."""
    if server is None or transfers < WORTH_A_RESTART:
        return False
    if db is None or db.read("ledger/is_empty")[0]["empty"]:
        return True
    return db.read("loaders/replaceable")[0]["replaceable"] and not analysts(db)


def other_nodes(db: Database | None) -> list[Node]:
    return [(":".join(row["labels"]), row["properties"]) for row in db.read("loaders/other_nodes")] if db else []


def stage_files(server: LocalServer, lines: Lines, sources: Sequence[Source], nodes: Sequence[Node]) -> list[str]:
    """Write the importer's files, with these `nodes` among them, and give its arguments."""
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
    values = (value for _, properties in nodes for value in properties.values())
    multiline = multiline or any("\n" in (text := "".join(_texts(value))) or "\r" in text for value in values)
    first = stage.value("SELECT count(*) FROM parties")
    files = [
        ("--nodes=Account", _export(stage, accounts, "accounts.csv")),
        *_node_files(stage.folder, nodes, first),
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


def _node_files(folder: Path, nodes: Sequence[Node], first: int) -> Iterator[tuple[str, Path]]:
    """A file for the nodes of each shape, since a blank cell would be stored as empty text."""
    shapes = defaultdict(list)
    for number, (labels, properties) in enumerate(nodes, first):
        cells = {":ID": str(number)}
        for name, value in sorted(properties.items()):
            if value is not None:
                item = next(iter(value), "") if isinstance(value, list) else value
                cells[f"{name}:{_KINDS[type(item)]}{'[]' * isinstance(value, list)}"] = SEPARATOR.join(_texts(value))
        shapes[labels, tuple(cells)].append(cells.values())
    for number, ((labels, header), rows) in enumerate(shapes.items()):
        with (path := folder / f"nodes-{number}.csv").open("w", encoding="utf-8", errors="replace", newline="") as out:
            csv.writer(out, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([header, *rows])
        yield f"--nodes={labels}", path


def _texts(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item.isoformat() if isinstance(item, datetime) else str(item) for item in items]
