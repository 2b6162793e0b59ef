"""A whole graph as a Cypher script, for a server that moneytrail cannot stop in order to dump it.

`gunzip -c FILE | cypher-shell` builds it again in an empty database.
"""

import gzip
import json
import re
from collections.abc import Iterator
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import Any

import neo4j

from moneytrail.database import Database
from moneytrail.database.queries import query_text
from moneytrail.runtime.files import replacing

ROWS_A_STATEMENT = 500
_BEGINNING = ("CREATE INDEX copied IF NOT EXISTS FOR (node:Copied) ON (node.copied)", "CALL db.awaitIndexes()")
_RESTORING = {
    "migrations/nodes": "CREATE (node:Copied:$(row[1])) SET node = row[2], node.copied = row[0]",
    "migrations/relationships": "MATCH (a:Copied {copied: row[0]}), (b:Copied {copied: row[1]}) "
    "CREATE (a)-[link:$(row[2])]->(b) SET link = row[3]",
}
_END = ("MATCH (node:Copied) CALL (node) { REMOVE node:Copied, node.copied } IN TRANSACTIONS", "DROP INDEX copied")


def write_script(db: Database, path: Path) -> Path:
    with replacing(path) as draft, gzip.open(draft, "wt", compresslevel=1, encoding="ascii") as file:
        file.writelines(f"{statement};\n" for statement in _statements(db))
    return path


def _statements(db: Database) -> Iterator[str]:
    yield from _BEGINNING
    for query, restoring in _RESTORING.items():
        with db.explained(query), db.driver.session(database=db.name) as session:
            records = iter(session.run(query_text(query)))
            while rows := [record.values() for record in islice(records, ROWS_A_STATEMENT)]:
                yield f"UNWIND {_literal(rows)} AS row {restoring}"
    yield from _END


def _literal(value: Any) -> str:
    match value:
        case list():
            return f"[{','.join(map(_literal, value))}]"
        case dict():
            return "{" + ",".join(f"{_name(name)}:{_literal(item)}" for name, item in value.items()) + "}"
        case neo4j.time.DateTime() | neo4j.time.Date():
            return f"{type(value).__name__.lower()}('{value.iso_format()}')"
        case float():
            return repr(value).replace("e+", "e") if isfinite(value) else json.dumps(value)
        case _:  # Cypher reads JSON's texts, whole numbers and truth values
            return json.dumps(value)


def _name(name: str) -> str:
    """Cypher reads \\u escapes before it looks for the closing backtick, so an escape cannot end the name."""
    return "`" + re.sub(r"[^ -~]|\\", _escape, name).replace("`", "``") + "`"


def _escape(letter: re.Match[str]) -> str:
    return "".join(f"\\u{unit}" for unit in letter[0].encode("utf-16-be").hex(" ", 2).split())
