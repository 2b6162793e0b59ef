"""What a run needs to know of the customers, and what it leaves of that in the graph."""

import hashlib
from dataclasses import dataclass

import pandas as pd

from moneytrail.customers.link_store import read_judged, store_links
from moneytrail.customers.links import Links, find_links
from moneytrail.customers.own_bank import recognise_bank
from moneytrail.customers.profiles import profiles
from moneytrail.customers.reading import read_properties
from moneytrail.customers.scope import Scope, store_scope
from moneytrail.database import Database
from moneytrail.ledger.arrays import Ledger
from moneytrail.runtime.notices import SILENT, Notices


@dataclass(frozen=True)
class Customers:
    profiles: pd.DataFrame  # by account number
    links: Links
    our_bank: str | None  # as it was given, or recognised


def study(db: Database, ledger: Ledger, our_bank: str | None = None, notices: Notices = SILENT) -> Customers:
    with notices.step("Reading the customers"):
        known = profiles(ledger, read_properties(db), our_bank, notices)
        links = find_links(ledger, known, read_judged(db))
    return Customers(known, links, our_bank or recognise_bank(ledger, known.in_file.to_numpy()))


def store(db: Database, customers: Customers) -> None:
    store_links(db, list(customers.links))
    real = customers.profiles[customers.links.ledger.party >= 0]
    store_scope(db, Scope(bool(real.ours.all()), customers.our_bank, bool(real.ours[real.in_file].all())))


def basis(db: Database) -> str:
    """Changes with people's judgements of links. Empty where there are none."""
    judged = read_judged(db)
    return hashlib.sha256(repr(judged).encode()).hexdigest()[:16] if judged else ""
