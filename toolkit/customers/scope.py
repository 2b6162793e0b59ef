"""Whose accounts the last run took for customers', in a form that a query can use."""

import json
from dataclasses import asdict, dataclass

from moneytrail.database import Database


@dataclass(frozen=True)
class Scope:
    """Which accounts were taken for customers': all, or else those at `bank` and, with `filed`, those in a file."""

    everyone: bool = True
    bank: str | None = None
    filed: bool = False


def read_scope(db: Database) -> Scope:
    return Scope(**json.loads(db.read("ledger/workspace")[0]["properties"].get("customers_scope", "{}")))


def store_scope(db: Database, scope: Scope) -> None:
    db.write("ledger/update_workspace", properties={"customers_scope": json.dumps(asdict(scope))})
