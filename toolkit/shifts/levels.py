"""The nodes that are ranked: accounts, or the groups of accounts that share a property."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from moneytrail.customers.countries import places_among
from moneytrail.database import Database
from moneytrail.errors import InputError
from moneytrail.ledger import Ledger
from moneytrail.ledger.reading import read_account_property
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings
from moneytrail.windows.graph import Graph

ACCOUNT = "account"
OTHER_CLASSES = "default"  # the key in `strength_thresholds` for accounts of any class that has no key of its own


@dataclass(frozen=True)
class Level:
    name: str
    nodes: "pd.Index[str]"  # sorted; a node's number is its place
    node_of: Ints  # by account; -1 for a pseudo-account, and for one that lacks the property
    least: Floats  # by node: the money that it must move to be listed; infinite if it never is
    high_risk: Mask  # by account
    notes: tuple[str, ...] = ()

    def graph(self, transfers: Ledger) -> Graph:
        sender = np.where(transfers.value == 0, -1, self.node_of[transfers.sender])  # no money, no link
        return Graph.of(sender, self.node_of[transfers.receiver], transfers.value)

    def high_risk_money(self, transfers: Ledger) -> Floats:
        """By node: the money sent to, and received from, other nodes' accounts in high-risk countries."""
        money = np.zeros(len(self.nodes))
        if self.high_risk.any():
            for own, other in ((transfers.sender, transfers.receiver), (transfers.receiver, transfers.sender)):
                node = self.node_of[own]
                rows = self.high_risk[other] & (node >= 0) & (node != self.node_of[other])
                money += np.bincount(node[rows], np.abs(transfers.value[rows]), len(money))
        return money


def read_level(db: Database, ledger: Ledger, settings: Settings, by: str = ACCOUNT) -> Level:
    accounts, notes = ledger.accounts, []
    real = ~accounts.pseudo.to_numpy()
    if by == ACCOUNT:
        nodes, node_of = pd.Index(accounts.id), np.arange(len(accounts))
    else:
        node_of, nodes = pd.factorize(_property(db, ledger, by), sort=True)
        if lacking := int((real & (node_of < 0)).sum()):
            notes.append(f"Left out for want of a {by}: {counted(lacking, 'account')}.")
    node_of = np.where(real, node_of, -1)

    threshold = np.zeros(len(accounts))
    if thresholds := {name.casefold(): amount for name, amount in settings.strength_thresholds.items()}:
        threshold += thresholds.pop(OTHER_CLASSES, 0)
        if thresholds:
            classes = _property(db, ledger, settings.risk_class_property).str.casefold()
            notes += _unmatched(
                set(thresholds) - set(classes.unique()), f"No account's {settings.risk_class_property} is"
            )
            threshold = np.where(classes.isin(thresholds), classes.map(thresholds).to_numpy(float), threshold)
    if by == ACCOUNT and settings.our_bank:
        threshold[accounts.bank.ne(settings.our_bank)] = np.inf
    least = np.full(len(nodes), np.inf)
    np.minimum.at(least, node_of[node_of >= 0], threshold[node_of >= 0])  # a group is as risky as its riskiest

    high_risk = np.zeros(len(accounts), bool)
    if countries := settings.high_risk_countries:
        homes = accounts.country, read_account_property(db, ledger, "residence")
        places = np.array([places_among(home, countries) for home in homes])
        high_risk = real & (places >= 0).any(axis=0)
        unused = np.array(countries)[~np.isin(places_among(countries, countries), places)]
        notes += _unmatched({name.casefold() for name in unused.tolist()}, "No account is in the high-risk country")
    return Level(by, nodes, node_of.astype(np.int32), least, high_risk, tuple(notes))


def _property(db: Database, ledger: Ledger, name: str) -> "pd.Series[Any]":
    values = ledger.accounts[name] if name in ledger.accounts else read_account_property(db, ledger, name)
    if values.isna().all():
        known = ", ".join(row["name"] for row in db.read("shifts/account_properties"))
        raise InputError(
            f"No account has the property {name!r}. Accounts have: {known or 'none'}.",
            f"Add it with `moneytrail load --accounts FILE`, from a file with the columns account and {name}.",
        )
    return values.astype("str")


def _unmatched(unused: set[str], opening: str) -> list[str]:
    return [f"{opening} {' or '.join(map(repr, sorted(unused)))}."] if unused else []
