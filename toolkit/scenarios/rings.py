"""Suspects who belong in one alert: they pay each other, share a rare counterparty, or are linked in the file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from moneytrail.model.findings import MOST_ACCOUNTS
from moneytrail.model.scores import combined, shared_out
from moneytrail.runtime.arrays import Floats, Ints
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import components, sum_by
from moneytrail.scenarios.suspects import Suspect

FELLOW = 0.45  # the weight of the second strongest member
A_FEEDER = 14.0  # the score for each member beyond the second who deals with one common party
MATERIAL = 0.15  # the share of a suspect's evidence that a counterparty must have to tie them to another
MAIN = 0.5  # and of all that a firm's group moves: any two firms may have a supplier or a client in common
MOSTLY = 0.5  # of a counterparty's customers: with fewer suspects among them, it is an exchange, a shop or an employer


@dataclass(frozen=True)
class Ring:
    members: list[Suspect]  # the strongest first
    shared: list[int]  # the accounts with which several of them deal, the one with the most money first
    feeders: int  # the most members who deal with one of those

    @classmethod
    def of(cls, members: Iterable[Suspect], shared: list[int], feeders: int) -> "Ring":
        return cls(sorted(members, key=lambda one: -one.score), shared, feeders)

    @cached_property
    def score(self) -> float:
        return combined([*self._weighed, self._together])

    @cached_property
    def parts(self) -> dict[str, float]:
        """How much each scenario has to do with the score."""
        parts = defaultdict[str, float](float, {"acting together": self._together})
        for member, score in zip(self.members, self._weighed, strict=True):
            for name, part in shared_out(score, member.parts).items():
                parts[name] += part
        return parts

    @property
    def _weighed(self) -> list[float]:
        """The strongest member counts in full, and the others less and less: many faint ones do not make a strong."""
        return [one.score * (FELLOW / place**0.5 if place else 1) for place, one in enumerate(self.members)]

    @property
    def _together(self) -> float:
        return A_FEEDER * min(max(self.feeders - 2, 0), 3)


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
    table = table.assign(credit=lines.credit, account=lines.account, reach=book.habits.reach[places])
    # A payment between two suspects ties them only if it speaks against both.
    against_both = sum_by(pd.factorize(lines.row)[0], np.ones(len(lines))) == 2
    table["peer"] = np.where(against_both, number[lines.other_customer], -1)
    table["share"] = table.value / table.groupby([table.suspect, lines.credit]).value.transform("sum")
    firsts = {"account": "first", "reach": "first", "peer": "max"}
    may_tie = lines.transfer & ~np.isin(lines.account, book.intermediaries)
    by_party = table[may_tie].groupby(["suspect", "other", "credit"], as_index=False)
    dealings = by_party.agg(firsts | {"value": "sum", "share": "sum"}).query(f"share >= {MATERIAL}")
    linked = pd.DataFrame({"suspect": np.arange(count), "other": book.who.group[customers]}).query("other >= 0")

    def stars(rows: pd.DataFrame) -> Ints:
        return np.column_stack([rows.suspect, rows.groupby("other").suspect.transform("first")]).astype(int)

    paying = dealings[["suspect", "peer"]].to_numpy(int)
    sure = np.concatenate([number[ties], paying, stars(linked)])
    group = components(count, sure[(sure >= 0).all(axis=1)])
    is_main = _shares_of_group(table, dealings, group) >= MAIN
    dealings = dealings[is_main | ~book.who.firm[customers[dealings.suspect]] | (dealings.peer >= 0)]
    users = dealings.groupby("other").suspect.transform("nunique")
    common = dealings[(users > 1) & ((users >= MOSTLY * dealings.reach) | (dealings.peer >= 0))]

    # The surest ties come first. Where they chain into more than one case can hold, the weaker are left out.
    kinds = [number[ties], paying, stars(common), stars(linked)]
    ring = np.arange(count)
    for used in range(1, len(kinds) + 1):
        pairs = np.concatenate(kinds[:used])
        wider = components(count, pairs[(pairs >= 0).all(axis=1)])
        ring = np.where(np.bincount(wider)[wider] <= MOST_ACCOUNTS, wider + used * count, ring)

    by_ring = common.assign(ring=ring[common.suspect]).groupby(["ring", "other", "credit"], as_index=False)
    within = by_ring.agg(account=("account", "first"), value=("value", "sum"), users=("value", "size"))
    shared = within[within.users > 1].sort_values("value", ascending=False, kind="stable").groupby("ring")
    accounts, feeders = shared.account.unique().map(list).to_dict(), shared.users.max().to_dict()
    return [
        Ring.of((suspects[place] for place in group), accounts.get(key, []), feeders.get(key, 0))
        for key, group in pd.Series(ring).groupby(ring).indices.items()
    ]


def _shares_of_group(table: pd.DataFrame, dealings: pd.DataFrame, group: Ints) -> Floats:
    """By dealing: its party's share of what the suspect's group moves with others. `group` is by suspect."""
    table = table.assign(group=group[table.suspect])
    table = table[(table.peer < 0) | (group[table.peer] != table.group)]
    moved = table.groupby(["group", "credit"]).value.sum().groupby("group").max()
    shares = table.groupby(["group", "other", "credit"]).value.sum().div(moved, level="group")
    wanted = pd.MultiIndex.from_arrays([group[dealings.suspect], dealings.other, dealings.credit])
    return np.asarray(shares.reindex(wanted, fill_value=0), float)
