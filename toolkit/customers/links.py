"""What the holders of accounts have in common, and the groups that this makes of them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from moneytrail.customers import contacts
from moneytrail.customers.names import Texts, name_keys, read_names, surname
from moneytrail.ledger.arrays import Ledger
from moneytrail.model.customers import JOINING, Link
from moneytrail.model.findings import MOST_ACCOUNTS
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.memo import Memo, digest_of

# A value that more holders share is a hall's, an agent's, an adviser's or a branch's own, and joins nobody.
MOST_HOLDERS = {"address": 12, "phone": 15, "email": 15, "device": 30, "id_number": 6, "owner": 12, "name": 8}
MOST_SURNAMES = 6  # at one address
RARE_NAME = 0.02  # the namesakes that chance would give a name in this ledger
_KEYS: dict[str, tuple[Callable[[Texts], Texts], str]] = {  # with the marks that part several values in a cell
    "address": (contacts.address_keys, "|"),
    "phone": (contacts.phone_keys, ";,|"),
    "email": (contacts.email_keys, ";,|"),
    "device": (contacts.code_keys, ";,|"),
    "id_number": (contacts.code_keys, ";|"),
}


@dataclass(frozen=True)
class Links:
    """Account numbers are those of the ledger."""

    ledger: Ledger
    members: pd.DataFrame  # a row for each link and account, in that order: id, kind, value, status, account

    @cached_property
    def holder(self) -> Ints:
        """As `Ledger.party`, with one number also for the accounts that are one person's or firm's by their name."""
        return self._joined(("name", "id_number"))

    @cached_property
    def group(self) -> Ints:
        """By account: the number of its household, herd or group of firms, or -1 if it is linked to no one else.

        Where links chain into more holders than one case can hold, addresses and owners are left out of the chain.
        """
        group = np.full(len(self.holder), -1, np.int64)
        for turn, kinds in enumerate([MOST_HOLDERS, ("phone", "email", "device", "id_number", "name")]):
            joined = self._joined(kinds)
            of_holder = np.full(len(group) + 2, -1)  # all of a holder's accounts are joined alike
            of_holder[self.holder] = joined
            size = np.bincount(of_holder + 1)[joined + 1]
            fits = (group < 0) & (joined >= 0) & (size > 1) & (size <= MOST_ACCOUNTS)
            group[fits] = joined[fits] + turn * len(group)
        group[group >= 0] = np.unique(group[group >= 0], return_inverse=True)[1]
        return group

    def of(self, accounts: Iterable[int]) -> list[Link]:
        """Every link of any of these accounts, whatever its status."""
        return list(self.records(np.unique(self.number[self._rows_of(accounts)])))

    def among(self, accounts: Iterable[int]) -> list[Link]:
        """The links that join at least two holders of these accounts."""
        rows = self._rows_of(accounts)
        holders = np.unique([self.number[rows], self.ledger.party[self.members.account.to_numpy()[rows]]], axis=1)
        numbers, counts = np.unique(holders[0], return_counts=True)
        return [link for link in self.records(numbers[counts > 1]) if link.joins]

    def __iter__(self) -> Iterator[Link]:
        return self.records(np.unique(self.number))

    @cached_property
    def number(self) -> Ints:
        """By member: its link's place among the links."""
        return pd.factorize(self.members.id)[0]

    def records(self, numbers: Ints) -> Iterator[Link]:
        for start, end in zip(*(self.number.searchsorted(numbers + step) for step in (0, 1)), strict=True):
            *facts, accounts = self._table.slice(start, end - start).to_pydict().values()
            id, kind, value, status = (column[0] for column in facts)
            yield Link(id, kind, value, status, tuple(accounts))

    @cached_property
    def by_id(self) -> pd.DataFrame:
        """The members, with their accounts' ids."""
        return self.members.assign(account=self.ledger.accounts.id.iloc[self.members.account].array)

    @cached_property
    def _table(self) -> pa.Table:
        return pa.Table.from_pandas(self.by_id, preserve_index=False)

    def _rows_of(self, accounts: Iterable[int]) -> Ints:
        order, numbers = self._by_account, np.array(list(set(accounts)), int)
        edges = (self.members.account.to_numpy().searchsorted(numbers + step, sorter=order) for step in (0, 1))
        return np.concatenate([order[:0], *(order[start:end] for start, end in zip(*edges, strict=True))])

    @cached_property
    def _by_account(self) -> Ints:
        return np.argsort(self.members.account.to_numpy())

    def _joined(self, kinds: Iterable[str]) -> Ints:
        from scipy.sparse import coo_array  # slow to import, and most commands never get here
        from scipy.sparse.csgraph import connected_components

        rows = self.members[self.members.status.isin(JOINING) & self.members.kind.isin(list(kinds))]
        party, size = self.ledger.party, len(self.ledger.party) + 1
        ends = party[rows.account], party[rows.groupby("id").account.transform("first")]
        _, component = connected_components(coo_array((np.ones(len(rows)), ends), (size, size)), directed=False)
        return np.where(party < 0, -1, component[party])


def find_links(ledger: Ledger, profiles: pd.DataFrame, judged: Iterable[Link] = (), memo: Memo | None = None) -> Links:
    """The links among a ledger's accounts. `judged` are those that people have confirmed or undone."""
    memo = memo or Memo()
    known = profiles.assign(party=ledger.party)
    known = known[(ledger.party >= 0) & known[["name", "customer", "beneficial_owner", *_KEYS]].notna().any(axis=1)]

    # A day's transfers bring new accounts, which shift the numbers of the others, but no new addresses or phones.
    reachable = known.loc[known[list(_KEYS)].notna().any(axis=1), ["party", "name", *_KEYS]]
    numbered = reachable.assign(party=pd.factorize(reachable.party)[0]).reset_index(drop=True)
    by_contact = memo.result("contacts", digest_of(numbered), lambda: _by_contact(numbered))
    by_contact["account"] = reachable.index[by_contact.account]

    names = _Names(known, memo)
    by_name = _shared(pd.concat([_owners(known, names), *_same_names(ledger, known, names)], ignore_index=True), known)
    members = pd.concat([by_contact, by_name]).sort_values(["id", "account"], ignore_index=True)
    return Links(ledger, _as_judged(members, ledger, list(judged)))


def _by_contact(known: pd.DataFrame) -> pd.DataFrame:
    found = []
    for kind, (keys, marks) in _KEYS.items():
        values = contacts.split(known[kind], marks)
        rows = _rows(
            kind, keys(values.reset_index(drop=True)).set_axis(values.index) if len(values) else values, values
        )
        found += [rows, _similar_addresses(rows)] if kind == "address" and len(rows) else [rows]
    return _shared(pd.concat(found, ignore_index=True), known)


def _rows(kind: str, keys: Texts, values: Texts, is_sure: "bool | pd.Series[bool]" = True) -> pd.DataFrame:
    """Candidates for links. The three series are in one order, and their index is the account."""
    rows = pd.DataFrame({"kind": kind, "key": keys.array, "value": values.array, "account": keys.index})
    return rows.assign(is_sure=np.asarray(is_sure))[rows.key.ne("") & rows.key.notna()]


class _Names:
    """Each named account's key, and how many namesakes chance would give it.

    That is N * product of (n_w / N) over the name's words, where N counts the distinct names and n_w the others that
    have the word, plus a half.
    """

    def __init__(self, known: pd.DataFrame, memo: Memo) -> None:
        self.keys = read_names(known.name.dropna(), memo).key
        self._distinct = pa.array(self.keys.unique(), pa.large_string())
        self._words, self._counts = pc.value_counts(pc.list_flatten(pc.split_pattern(self._distinct, " "))).flatten()

    def are_rare(self, keys: Texts) -> "pd.Series[bool]":
        names, total = pa.array(keys.array, pa.large_string()), max(len(self._distinct), 1)
        words = pc.split_pattern(names, " ")
        of_name = np.asarray(pc.list_parent_indices(words), int)
        counts = self._counts.take(pc.index_in(pc.list_flatten(words), self._words)).fill_null(0)
        others = np.asarray(counts) - np.asarray(pc.is_in(names, self._distinct), int)[of_name]
        chance = total * np.exp(np.bincount(of_name, np.log((others + 0.5) / total), len(keys)))
        # A single word is rare if no other name has it.
        return pd.Series((chance < RARE_NAME) | (np.bincount(of_name, others, len(keys)) == 0), keys.index)


def _similar_addresses(rows: pd.DataFrame) -> pd.DataFrame:
    """Neighbours in sorted order that differ by a slip of the keyboard, or by a missing town or postcode."""
    keys = rows.key.drop_duplicates()
    letters = keys.str.replace(r"\|.*", "", regex=True)
    house = keys.str.replace(r"^[^|]*\|(\d*)[^|]*", r"\1", regex=True)  # with the flat
    order = pd.DataFrame({"house": house, "letters": letters, "key": keys}).sort_values(["house", "letters", "key"])
    pairs = order.join(order.shift(-1).add_suffix("_next")).query("house == house_next")
    slips = process.cpdist(pairs.letters.tolist(), pairs.letters_next.tolist(), scorer=OSA.distance)
    near = [
        (key, other)
        for key, other, start, whole, count in zip(
            pairs.key, pairs.key_next, pairs.letters, pairs.letters_next, slips, strict=True
        )
        if (count <= 1 or whole.startswith(start)) and contacts.numbers_agree(key, other)
    ]
    ends = pd.DataFrame(
        [(key, " ~ ".join(pair)) for pair in near for key in pair], columns=["key", "pair"], dtype="str"
    )
    both = rows.merge(ends, on="key")
    return both.assign(key=both.pair, is_sure=False).drop(columns="pair")


def _owners(known: pd.DataFrame, names: _Names) -> pd.DataFrame:
    """Firms with one beneficial owner, and that owner's own accounts. A file gives a customer's id, or a name."""
    owners = contacts.split(known.beneficial_owner, ";|")
    if not len(owners):
        return _rows("owner", owners, owners)
    is_id = owners.isin(known.customer.dropna()) | owners.str.contains(r"\d")
    ids, named = owners[is_id], owners[~is_id]
    keys = name_keys(named.reset_index(drop=True)).set_axis(named.index)
    own_ids = known.customer[known.customer.isin(ids)]
    own_keys = names.keys[names.keys.isin(keys) & known.ours[names.keys.index]]
    by_name = pd.concat([keys, own_keys])
    by_id = pd.concat([ids, own_ids])
    spelt = pd.concat([named, known.name[own_keys.index]])
    return pd.concat([_rows("owner", "#" + by_id, by_id), _rows("owner", by_name, spelt, names.are_rare(by_name))])


def _same_names(ledger: Ledger, known: pd.DataFrame, names: _Names) -> Iterator[pd.DataFrame]:
    """One name on several outside accounts, or on one and a customer's. Two customers need one birth date too."""
    keys = names.keys[names.keys.duplicated(keep=False)]
    born = known.date_of_birth[keys.index].dropna()
    yield _rows("name", keys[born.index] + born.dt.strftime(" born %Y-%m-%d"), known.name[born.index], False)
    keys = keys[keys.isin(keys[known.customer[keys.index].isna() | ~known.ours[keys.index]])]
    rare = keys[names.are_rare(keys)]
    is_firm = known.kind[rare.index].eq("firm").groupby(rare).transform("any")
    yield _rows("name", rare, known.name[rare.index], is_firm)

    # Whoever pays an account of their own name elsewhere pays themselves, however common the name.
    code = np.full(len(ledger.accounts), -1, np.int32)
    code[keys.index] = pd.factorize(keys)[0]
    ours = known.ours.reindex(range(len(code)), fill_value=False).to_numpy()
    sender, receiver = ledger.ends if len(keys) else ledger.take(slice(0)).ends
    own = np.flatnonzero(code[sender] == code[receiver])
    own = own[(code[sender[own]] >= 0) & (ours[sender[own]] != ours[receiver[own]])]
    customer = np.where(ours[sender[own]], sender[own], receiver[own])
    ends = np.unique([np.tile(customer, 2), np.concatenate([sender[own], receiver[own]])], axis=1)
    whose = known.customer[ends[0]].fillna(ledger.accounts.id[np.unique(ends[0])]).to_numpy()
    yield _rows("name", keys[ends[1]] + " of " + pd.array(whose, "str"), known.name[ends[1]])


def _shared(rows: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """The candidates that several holders have, each with its id and status."""
    rows = rows.assign(key=(rows.kind + ":" + rows.key).astype("str"))
    rows = rows[rows.key.duplicated(keep=False)].drop_duplicates(["key", "account"]).astype({"account": int})
    rows = rows.assign(party=known.party[rows.account].to_numpy())
    rows = rows.assign(holders=rows.groupby("key").party.transform("nunique")).query("holders > 1")
    rows = rows.sort_values(["key", "value", "account"], ignore_index=True)
    homes = rows[rows.kind.eq("address")]
    names = known.name[homes.account].fillna("").tolist()
    family = [surname(name) or party for name, party in zip(names, homes.party.tolist(), strict=True)]
    families = pd.Series(family, homes.index, object).groupby(homes.key).transform("nunique").reindex(rows.index)
    crowded = (rows.holders > rows.kind.map(MOST_HOLDERS).astype(int)) | (families > MOST_SURNAMES)
    rows["status"] = np.select([crowded, rows.is_sure.astype(bool)], ["crowded", "found"], "suggested")
    rows["value"] = rows.groupby("key").value.transform("first")
    rows["id"] = rows.key.map({key: _id(key) for key in rows.key.unique().tolist()}).astype("str")
    rows = rows[~crowded | rows.is_sure.astype(bool)]
    return rows[["id", "kind", "value", "status", "account"]].reset_index(drop=True)


def _as_judged(members: pd.DataFrame, ledger: Ledger, judged: list[Link]) -> pd.DataFrame:
    """A confirmation covers the accounts that were seen. With any newcomer, the link is suggested anew."""
    if not judged:
        return members
    status = {link.id: link.status for link in judged}
    seen = pd.DataFrame(
        [(link.id, link.kind, link.value, link.status, id) for link in judged if link.joins for id in link.accounts],
        columns=members.columns,
    )
    seen["account"] = pd.Index(ledger.accounts.id).get_indexer(seen.account)
    members = members.copy()
    for id, accounts in members[members.id.isin(seen.id)].groupby("id").account:
        if not accounts.isin(seen.account[seen.id == id]).all():
            members.loc[accounts.index, "id"] = _id(" ".join([str(id), *ledger.accounts.id[accounts]]))
    members["status"] = members.status.mask(members.id.map(status).eq("undone"), "undone")
    members = pd.concat([members[~members.id.isin(seen.id)], seen[seen.account >= 0]])
    return members.astype({"account": int}).sort_values(["id", "account"], ignore_index=True)


def _id(key: str) -> str:
    return "L-" + hashlib.sha256(key.encode()).hexdigest()[:12]
