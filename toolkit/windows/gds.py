"""The graphdatascience client on our own connection. Importing it takes most of a second, so listings never do."""

from functools import lru_cache
from typing import Any

import pandas as pd
from graphdatascience import GraphDataScience
from graphdatascience.query_runner.neo4j_query_runner import Neo4jQueryRunner
from graphdatascience.versions import ServerVersion

from moneytrail.database import Database


class _Runner(Neo4jQueryRunner):
    """Runs each query once, and raises our errors.

    The client's own runner waits ten minutes for a server that has died, and repeats a query that ran out of memory.
    """

    def __init__(self, db: Database) -> None:
        super().__init__(db.driver, "bolt", database=db.name, show_progress=False)
        self._db = db

    def run_cypher(self, query: str, query_type: Any, params: Any = None, *_: Any, **__: Any) -> pd.DataFrame:
        # A projection lives in one server's memory. A session that may write keeps a cluster's router on that server.
        with self._db.explained("a graph algorithm"), self._db.driver.session(database=self._db.name) as session:
            return session.run(query, params).to_df()

    run_retryable_cypher = run_cypher

    def server_version(self) -> ServerVersion:
        return ServerVersion.from_string(self.call_function("gds.version"))


@lru_cache(maxsize=1)
def client(db: Database) -> GraphDataScience:
    return GraphDataScience(_Runner(db), arrow=False, show_progress=False)
