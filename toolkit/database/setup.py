"""Making a database a workspace: what the server must offer, the Workspace node, and the schema."""

import re
from uuid import uuid4

from moneytrail.database.connection import Database
from moneytrail.database.queries import queries_in, query_text
from moneytrail.errors import QueryError, ServerError
from moneytrail.runtime.notices import SILENT, Notices

FORMAT = 2  # of all that is stored. Raise it only together with tested steps in migrations/.
OLDEST_NEO4J = (5, 26)
OLDEST_GDS = (2, 13)


def check_server(db: Database) -> None:
    """Say exactly what someone's own server lacks."""
    _check_version(db, "Neo4j", db.read("database/server_version")[0]["version"], OLDEST_NEO4J)
    try:
        [gds] = db.read("database/gds_version")
    except QueryError as error:
        raise ServerError(
            f"{db.uri} has no usable Graph Data Science plugin. Install GDS {_dotted(OLDEST_GDS)} or later there, and "
            f"allow gds.* in dbms.security.procedures.unrestricted and .allowlist. {str(error).splitlines()[0]}"
        ) from error
    _check_version(db, "GDS", gds["version"], OLDEST_GDS)


def prepare(db: Database, notices: Notices = SILENT) -> int:
    """Take an empty database as a workspace, or check that it is one, and give its format.

    An older one is left as it is, for the upgrade.
    """
    [found] = db.read("database/identify")
    if found["format"] is None and found["has_nodes"]:
        raise ServerError(
            f"The database at {db.uri} holds other data, and moneytrail never mixes its own into that. "
            "Use an empty database."
        )
    if (found["format"] or 0) > FORMAT:
        raise ServerError(
            f"This workspace has format {found['format']}, and this version reads up to {FORMAT}. Upgrade moneytrail."
        )
    if (format := found["format"] or FORMAT) == FORMAT:
        complete_schema(db, notices)
    if found["format"] is None:
        db.write("database/create", format=FORMAT, revision=uuid4().hex)
    return int(format)


def complete_schema(db: Database, notices: Notices) -> None:
    online = {row["name"] for row in db.read("database/online_indexes")}
    # An index or constraint is named in its query, before IF NOT EXISTS.
    missing = [
        query
        for query in queries_in("schema")
        if re.findall(r"(\w+) IF NOT EXISTS", query_text(query))[0] not in online
    ]
    if missing:
        with notices.step("Building indexes"):
            # A constraint is built before its query returns, and an index in the background, so those go first.
            for query in sorted(missing, key=lambda query: "CREATE CONSTRAINT" in query_text(query)):
                db.write(query)
            db.read("database/await_indexes")


def _check_version(db: Database, product: str, version: str, oldest: tuple[int, int]) -> None:
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < oldest:
        raise ServerError(f"{db.uri} runs {product} {version}, and moneytrail needs {_dotted(oldest)} or later.")


def _dotted(version: tuple[int, int]) -> str:
    return ".".join(map(str, version))
