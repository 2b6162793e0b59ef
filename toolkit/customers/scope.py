"""Whose accounts the last run took for customers', in a form that a query can use, and what else it inferred."""

import json
from dataclasses import asdict, dataclass, field

import pandas as pd

from moneytrail.customers.gaps import Gaps
from moneytrail.database import Database
from moneytrail.database.connection import Runner
from moneytrail.ledger.arrays import Ledger


@dataclass(frozen=True)
class Scope:
    """Which accounts were taken for customers': all, or else those at `bank` and, with `filed`, those in a file."""

    everyone: bool = True
    bank: str | None = None
    filed: bool = False
    gaps: Gaps = field(default_factory=Gaps)


def read_scope(db: Database) -> Scope:
    stored = json.loads(db.read("ledger/workspace")[0]["properties"].get("customers_scope", "{}"))
    return Scope(**stored | {"gaps": Gaps(**stored.get("gaps", {}))})


def scope_of(ledger: Ledger, profiles: pd.DataFrame, our_bank: str | None, gaps: Gaps) -> Scope:
    real = profiles[ledger.party >= 0]
    return Scope(bool(real.ours.all()), our_bank, bool(real.ours[real.in_file].all()), gaps)


def store_scope(run: Runner, scope: Scope) -> None:
    run("ledger/update_workspace", properties={"customers_scope": json.dumps(asdict(scope))})
