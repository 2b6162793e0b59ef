"""One way to run a query, which names the failing step."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from time import perf_counter, sleep
from typing import Any, Protocol

import neo4j
import pandas as pd
from neo4j.exceptions import (
    AuthError,
    DatabaseError,
    DatabaseUnavailable,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from moneytrail.database.queries import query_text
from moneytrail.errors import QueryError, ServerError

log = logging.getLogger("moneytrail.queries")
logging.getLogger("neo4j").addHandler(logging.NullHandler())  # its errors reach the user as ours
Row = dict[str, Any]  # as the driver gives it; a reader turns it into a record
Runner = Callable[..., list[Row]]  # runs a query by its name
EVERY_ROW = 2**31 - 1  # as a limit
TRIES = 6
NO_RIGHT = ("Forbidden", "ForbiddenOnReadOnlyDatabase", "WriteOnReadOnlyAccessDatabase")
FATAL = ("TransactionLogError", "TransactionStartFailed", "TransactionCommitFailed")  # the store takes no more
COLLISIONS = ("DeadlockDetected", "AlreadyExists")  # the second: two commands made one index, despite IF NOT EXISTS


class Host(Protocol):
    """A server that is ours to look after."""

    def require_room(self) -> None: ...

    def kill(self) -> None: ...


class Database:
    """A Neo4j database. Queries go by name: "area/name" is cypher/area/name.cypher. Threads may share it."""

    def __init__(
        self, uri: str, user: str, password: str | None, name: str | None = None, host: Host | None = None
    ) -> None:
        self.uri, self.user, self.name, self._host = uri, user, name, host
        self.driver = neo4j.GraphDatabase.driver(
            uri,
            auth=(user, password) if password else None,
            connection_timeout=10,
            telemetry_disabled=True,
            notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
        )
        # On a cluster, this makes a read see the writes before it.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def close(self) -> None:
        # After an error or Ctrl-C, a thread may still be sending. The driver's complaint would hide the cause.
        with suppress(Exception):
            self.driver.close()

    def read(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run a query that changes nothing."""
        return _rows(*self._run(name, query_text(name), parameters, write=False))

    def frame(self, name: str, /, **parameters: Any) -> pd.DataFrame:
        """Like `read`, as a table that has its columns even when it has no rows."""
        return _frame(*self._run(name, query_text(name), parameters, write=False))

    def write(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run a query as one transaction, again if it collides with another."""
        for attempt in range(TRIES - 1):
            try:
                return self.auto(name, **parameters)
            except QueryError as error:
                # The driver's own retries would also repeat a query that ran out of memory.
                if not _code(error.__cause__).endswith(COLLISIONS):
                    raise
                sleep(0.05 * 2**attempt)
        return self.auto(name, **parameters)

    def auto(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run a query once. It may commit in batches of its own, or change the schema."""
        return _rows(*self._run(name, query_text(name), parameters, write=True))

    def query(self, text: str, parameters: dict[str, Any] | None = None, write: bool = False) -> pd.DataFrame:
        """Run Cypher that a user wrote. Unless `write` is set, the server refuses any change."""
        return _frame(*self._run("your query", text, parameters or {}, write))

    @contextmanager
    def transaction(self) -> Iterator[Runner]:
        """Give a function like `write`. Its queries take effect together when the block ends, or not at all."""
        with self.explained("a transaction"), self._session(True) as session, session.begin_transaction() as tx:

            def run(name: str, /, **parameters: Any) -> list[Row]:
                with self.explained(name):
                    return _rows(*_fetch(tx.run(query_text(name), _to_send(parameters))))

            yield run

    def _run(self, step: str, text: str, parameters: dict[str, Any], write: bool) -> tuple[list[str], list[Any]]:
        with self.explained(step), self._session(write) as session:
            return _fetch(session.run(text, _to_send(parameters)))

    def _session(self, write: bool) -> neo4j.Session:
        if write and self._host:
            self._host.require_room()
        return self.driver.session(
            database=self.name,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
            fetch_size=-1,
        )

    @contextmanager
    def explained(self, step: str) -> Iterator[None]:
        """Turn the driver's errors into ours, which name the step."""
        began = perf_counter()
        try:
            with _interruptible():
                yield
        except AuthError as error:
            raise ServerError(
                f"{self.uri} did not accept the user {self.user!r} with that password. "
                "Set NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except (ServiceUnavailable, SessionExpired) as error:
            raise ServerError(
                f"Neo4j does not answer at {self.uri} ({step}). See that it runs, then repeat the command."
            ) from error
        except Neo4jError as error:
            if _has_broken_down(error):
                if self._host:
                    self._host.kill()
                raise ServerError(
                    f"The database at {self.uri} has stopped working ({step}), as it does when its disk is full. "
                    f"Make room, {'' if self._host else 'restart the server, '}and repeat the command."
                ) from error
            if _code(error).endswith(NO_RIGHT):
                raise ServerError(f"The user {self.user!r} lacks a right on {self.uri}: {error.message}") from error
            mend = " Give the server more memory (memory_gb in moneytrail.toml)." if "Memory" in _code(error) else ""
            raise QueryError(f"Neo4j refused {step}: {error.message}{mend}", _code(error)) from error
        except DriverError as error:
            raise ServerError(f"The connection to {self.uri} failed ({step}): {error}") from error
        log.debug("%s took %.3f s", step, perf_counter() - began)


@contextmanager
def _interruptible() -> Iterator[None]:
    """After Ctrl-C in the middle of a read, the driver trips over its own buffer, which would hide the cause."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause := cause and cause.__context__:
            if isinstance(cause, KeyboardInterrupt):
                raise KeyboardInterrupt from None
        raise


def _code(error: BaseException | None) -> str:
    return (error.code or "") if isinstance(error, Neo4jError) else ""


def _has_broken_down(error: Neo4jError) -> bool:
    return isinstance(error, DatabaseUnavailable) or (isinstance(error, DatabaseError) and _code(error).endswith(FATAL))


def _to_send(parameters: dict[str, Any]) -> dict[str, Any]:
    def prepared(value: Any) -> Any:
        # Cypher holds one instant in two zones to be unequal, and all that is stored is in UTC.
        if isinstance(value, datetime) and value.tzinfo:
            return pd.Timestamp(value).to_pydatetime().astimezone(UTC)
        return value

    return {name: prepared(value) for name, value in parameters.items()}


def _fetch(result: neo4j.Result) -> tuple[list[str], list[Any]]:
    return list(result.keys()), [[native(value) for value in record] for record in result]


def native(value: Any) -> Any:
    """With Python's own times. Lists are left as they are, since they can be millions long."""
    if isinstance(value, dict):
        return {name: native(item) for name, item in value.items()}
    return value.to_native() if isinstance(value, neo4j.time.DateTime) else value


def _rows(columns: list[str], records: list[Any]) -> list[Row]:
    return [dict(zip(columns, record, strict=True)) for record in records]


def _frame(columns: list[str], records: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(records, columns=columns)
