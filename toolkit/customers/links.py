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
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from moneytrail.customers import contacts
from moneytrail.customers.names import Texts, name_keys, surnames
from moneytrail.ledger.arrays import Ledger
from moneytrail.model.customers import JOINING, Link
from moneytrail.model.findings import MOST_ACCOUNTS
from moneytrail.runtime.arrays import Ints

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
    members: pd.DataFrame  # a row for each link and account: id, kind, value, status, account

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
            size = pd.Series(self.holder).groupby(joined).transform("nunique").to_numpy()
            fits = (group < 0) & (joined >= 0) & (size > 1) & (size <= MOST_ACCOUNTS)
            group[fits] = joined[fits] + turn * len(group)
        return np.where(group < 0, -1, np.unique(group, return_inverse=True)[1] - (group.min(initial=0) < 0))

    def of(self, accounts: Iterable[int]) -> list[Link]:
        """Every link of any of these accounts, whatever its status."""
        return list(self._records(self._rows_of(accounts).id))

    def among(self, accounts: Iterable[int]) -> list[Link]:
        """The links that join at least two holders of these accounts."""
        rows = self._rows_of(accounts)
        rows = rows[rows.status.isin(JOINING)]
        holders = pd.Series(self.ledger.party[rows.account], rows.id.to_numpy()).groupby(level=0).nunique()
        return list(self._records(holders.index[holders > 1]))

    def __iter__(self) -> Iterator[Link]:
        return self._records(self.members.id)

    def _rows_of(self, accounts: Iterable[int]) -> pd.DataFrame:
        return self.members.iloc[[row for account in set(accounts) for row in self._by_account.get(account, ())]]

    def _records(self, ids: Iterable[str]) -> Iterator[Link]:
        for id in sorted(set(ids)):
            rows = self._by_id[id]
            kind, value, status, account = (column[rows] for column in self._columns)
            yield Link(id, kind[0], value[0], status[0], tuple(account))

    @cached_property
    def _columns(self) -> list[np.ndarray]:
        ids = self.ledger.accounts.id.iloc[self.members.account]
        return [column.to_numpy() for column in (self.members.kind, self.members.value, self.members.status, ids)]

    @cached_property
    def _by_account(self) -> dict[object, Ints]:
        return dict(self.members.groupby("account").indices)  # type: ignore[arg-type]

    @cached_property
    def _by_id(self) -> dict[object, Ints]:
        return dict(self.members.groupby("id").indices)  # type: ignore[arg-type]

    def _joined(self, kinds: Iterable[str]) -> Ints:
        rows = self.members[self.members.status.isin(JOINING) & self.members.kind.isin(list(kinds))]
        party, size = self.ledger.party, len(self.ledger.party) + 1
        ends = party[rows.account], party[rows.groupby("id").account.transform("first")]
        _, component = connected_components(coo_array((np.ones(len(rows)), ends), (size, size)), directed=False)
        return np.where(party < 0, -1, component[party])


def find_links(ledger: Ledger, profiles: pd.DataFrame, judged: Iterable[Link] = ()) -> Links:
    """The links among a ledger's accounts. `judged` are those that people have confirmed or undone."""
    known = profiles.assign(party=ledger.party)[ledger.party >= 0]
    names = _Names(known)
    found = []
    for kind, (keys, marks) in _KEYS.items():
        values = contacts.split(known[kind], marks)
        if len(values):
            rows = _rows(kind, keys(values.reset_index(drop=True)).set_axis(values.index), values)
            found += [rows, _similar_addresses(rows)] if kind == "address" else [rows]
    found += [_owners(known, names), *_same_names(ledger, known, names)]
    members = _shared(pd.concat(found, ignore_index=True), known)
    return Links(ledger, _as_judged(members, ledger, list(judged)))


def _rows(kind: str, keys: Texts, values: Texts, is_sure: "bool | pd.Series[bool]" = True) -> pd.DataFrame:
    """Candidates for links. The three series are in one order, and their index is the account."""
    rows = pd.DataFrame({"kind": kind, "key": keys.array, "value": values.array, "account": keys.index})
    return rows.assign(is_sure=np.asarray(is_sure))[rows.key.ne("") & rows.key.notna()]


class _Names:
    """Each named account's key, and how many namesakes chance would give it.

    That is N * product of (n_w / N) over the name's words, where N counts the distinct names and n_w the others that
    have the word, plus a half.
    """

    def __init__(self, known: pd.DataFrame) -> None:
        self.keys = name_keys(known.name.dropna())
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
    code = np.full(len(ledger.accounts), -1)
    code[keys.index] = pd.factorize(keys)[0]
    ours = known.ours.reindex(range(len(code)), fill_value=False).to_numpy()
    sender, receiver = ledger.ends
    own = (code[sender] >= 0) & (code[sender] == code[receiver]) & (ours[sender] != ours[receiver])
    customer = np.where(ours[sender[own]], sender[own], receiver[own])
    ends = np.unique([np.tile(customer, 2), np.concatenate([sender[own], receiver[own]])], axis=1)
    whose = known.customer.fillna(ledger.accounts.id)[ends[0]].to_numpy()
    yield _rows("name", keys[ends[1]] + " of " + pd.array(whose, "str"), known.name[ends[1]])


def _shared(rows: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """The candidates that several holders have, each with its id and status."""
    rows = rows.assign(key=(rows.kind + ":" + rows.key).astype("str"))
    rows = rows[rows.key.duplicated(keep=False)].drop_duplicates(["key", "account"]).astype({"account": int})
    rows = rows.assign(party=known.party[rows.account].to_numpy())
    rows = rows.assign(holders=rows.groupby("key").party.transform("nunique")).query("holders > 1")
    rows = rows.sort_values(["key", "value", "account"], ignore_index=True)
    family = surnames(known.name[rows.account].reset_index(drop=True))
    families = family.mask(family.eq(""), rows.party.astype("str")).groupby(rows.key).transform("nunique")
    crowded = (rows.holders > rows.kind.map(MOST_HOLDERS).astype(int)) | (
        rows.kind.eq("address") & (families > MOST_SURNAMES)
    )
    rows["status"] = np.select([crowded, rows.is_sure.astype(bool)], ["crowded", "found"], "suggested")
    rows["value"] = rows.groupby("key").value.transform("first")
    rows["id"] = rows.key.map({key: _id(key) for key in rows.key.unique().tolist()}).astype("str")
    rows = rows[~crowded | rows.is_sure.astype(bool)]
    return rows[["id", "kind", "value", "status", "account"]].sort_values(["id", "account"], ignore_index=True)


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
