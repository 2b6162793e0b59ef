"""Suspects who belong in one alert: they pay each other, share a rare counterparty, or are linked in the file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.model.findings import MOST_ACCOUNTS
from moneytrail.runtime.arrays import Ints
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import components
from moneytrail.scenarios.suspects import Suspect

MATERIAL = 0.15  # the share of a suspect's evidence that a counterparty must have to tie them to another
MOSTLY = 0.5  # of a counterparty's customers: with fewer suspects among them, it is an exchange, a shop or an employer


@dataclass(frozen=True)
class Ring:
    members: list[Suspect]
    shared: list[int]  # the accounts with which several of them deal, the one with the most money first


def rings_of(book: Book, suspects: list[Suspect], ties: Ints) -> list[Ring]:
    """`ties` are pairs of customers whom a scenario has already joined. Most rings have one member."""
    if not suspects:
        return []
    count, number = len(suspects), np.full(len(book.who) + 1, -1)
    customers = np.array([one.customer for one in suspects])
    number[customers] = np.arange(count)
    places = np.concatenate([one.places for one in suspects])
    lines = book.lines.take(places)
    table = pd.DataFrame({"suspect": number[lines.customer], "other": lines.other, "value": lines.value})
    table = table.assign(account=lines.account, peer=number[lines.other_customer], reach=book.habits.reach[places])
    table["share"] = table.value / table.groupby([table.suspect, lines.credit]).value.transform("sum")
    firsts = dict.fromkeys(("account", "peer", "reach"), "first")
    by_party = table[lines.transfer].groupby(["suspect", "other"], as_index=False)
    dealings = by_party.agg(firsts | {"value": "sum", "share": "sum"}).query(f"share >= {MATERIAL}")
    users = dealings.groupby("other").suspect.transform("size")
    common = dealings[(users > 1) & ((users >= MOSTLY * dealings.reach) | (dealings.peer >= 0))]
    linked = pd.DataFrame({"suspect": np.arange(count), "other": book.who.group[customers]}).query("other >= 0")

    def stars(rows: pd.DataFrame) -> Ints:
        return np.column_stack([rows.suspect, rows.groupby("other").suspect.transform("first")]).astype(int)

    # The surest ties come first. Where they chain into more than one case can hold, the weaker are left out.
    kinds = [number[ties], dealings[["suspect", "peer"]].to_numpy(int), stars(common), stars(linked)]
    ring = np.arange(count)
    for used in range(1, len(kinds) + 1):
        pairs = np.concatenate(kinds[:used])
        wider = components(count, pairs[(pairs >= 0).all(axis=1)])
        ring = np.where(np.bincount(wider)[wider] <= MOST_ACCOUNTS, wider + used * count, ring)

    by_ring = common.assign(ring=ring[common.suspect]).groupby(["ring", "other"], as_index=False)
    within = by_ring.agg(account=("account", "first"), value=("value", "sum"), users=("value", "size"))
    shared = within[within.users > 1].sort_values("value", ascending=False, kind="stable").groupby("ring").account
    accounts = shared.agg(list).to_dict()
    groups = pd.Series(ring).groupby(ring).indices
    return [Ring([suspects[place] for place in group], accounts.get(key, [])) for key, group in groups.items()]
