"""Small banks, given as rows of a customer file."""

import pandas as pd

from moneytrail.customers.links import find_links
from moneytrail.customers.profiles import profiles
from moneytrail.ledger.arrays import Ledger


def bank(customers, outsiders=None, payments=()):
    """A ledger and its profiles. Customers are c0, c1, ..., and outsiders are given as names by account."""
    file = pd.DataFrame(customers).assign(id=[f"c{n}" for n in range(len(customers))], in_file=True)
    file["owner"] = file.get("owner", "K" + file.id)
    others = pd.DataFrame({"id": list(outsiders or {}), "name": list((outsiders or {}).values()), "in_file": False})
    pairs = [*((id, "shop") for id in file.id), *(("c0", id) for id in others.id), *payments]
    transfers = pd.DataFrame(pairs, columns=["sender", "receiver"]).assign(timestamp="2025-01-01", amount=1.0)
    ledger = Ledger.from_frame(transfers, file[["id", "owner"]], "EUR")
    return ledger, profiles(ledger, pd.concat([file, others]))


def links_in(customers, outsiders=None, payments=(), judged=()):
    return find_links(*bank(customers, outsiders, payments), judged)


def summary(links):
    return {(link.kind, link.status, *link.accounts) for link in links}
