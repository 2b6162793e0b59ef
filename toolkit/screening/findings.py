"""Customers, their owners and their counterparties against the watchlists."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from moneytrail.customers.contacts import split
from moneytrail.customers.names import Texts, name_keys
from moneytrail.ledger.arrays import Ledger
from moneytrail.ledger.findings import money_once
from moneytrail.model.alerts import SCREENING, WATCHLIST
from moneytrail.model.findings import Finding
from moneytrail.model.money import Money
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted
from moneytrail.screening.matching import ALERT_SCORE, Hit, Listed, Query, match

SUBJECT = "listed:"
_OFFICE_HOLDERS = re.compile(r"(?i)(?<![a-z])(peps?|rca)(?![a-z])|politically")
_BIRTH_WORDS = {
    "same": "The dates of birth are the same.",
    "same year": "The date of birth fits the listed one.",
    "close": "The date of birth is close to the listed one.",
    "different": "The dates of birth differ.",
    "unknown": "",
}
_BANK = r"[A-Z0-9-]{5,}/"
_NAMED = 3  # counterparties in a reason


class _Match(NamedTuple):
    """One of a holder's names against one entry."""

    id: str  # lasts until the name or the entry changes
    hit: Hit
    name: str  # as screened
    is_owner: bool  # the name is that of the holder's beneficial owner
    namesakes: int  # other holders with a hit on the same entry


class _Holder(NamedTuple):
    accounts: list[int]
    id: str  # the customer's, or else the account's
    is_ours: bool


def detect(
    ledger: Ledger,
    known: pd.DataFrame,
    watchlist: Sequence[Listed],
    notices: Notices = SILENT,
    memo: Memo | None = None,
    cleared: Collection[str] = (),
) -> list[Finding]:
    """A finding for each holder with hits that are not `cleared`, the best first. `known` is what `profiles` gives."""
    if not watchlist:
        return []
    known = known.assign(name=known.name.fillna(_names_in_ids(ledger.accounts.id[known.name.isna()])))
    screened = _names(ledger, known)
    distinct = screened.drop_duplicates("query")
    queries = list(map(Query, *(pa.array(distinct[name]).to_pylist() for name in Query._fields)))
    hits = match(queries, watchlist, partial=False, memo=memo, notices=notices)
    strong = [hit for hit in hits if hit.score >= ALERT_SCORE]
    _note_gaps(ledger, known, {hit.query for hit in hits if hit.birth == "different"}, notices)

    found = pd.DataFrame({"query": [hit.query for hit in strong], "hit": range(len(strong))}, dtype=int)
    found["entry"] = [hit.listed.digest for hit in strong]
    found["score"] = [hit.score for hit in strong]
    found = found.merge(screened, on="query").sort_values(["score", "name", "entry"], ascending=False)
    found["holders"] = found.groupby("entry").party.transform("nunique")
    found = found.drop_duplicates(["party", "entry"])
    found["key"] = name_keys(found.name)
    accounts, rows = _by_party(ledger, found.party.unique())
    holders = {party: _holder(ledger, known, own) for party, own in accounts.items()}
    matches = defaultdict[int, list[_Match]](list)
    for one in found.to_dict("records"):
        hit = strong[one["hit"]]
        if (id := _id(holders[one["party"]], one["key"], hit.listed)) not in cleared:
            matches[one["party"]].append(_Match(id, hit, one["name"], one["is_owner"], one["holders"] - 1))
    if dropped := len(found) - sum(map(len, matches.values())):
        notices.note(f"Watchlist hits that were cleared earlier, and raise no alert: {dropped:,}.")
    findings = [_finding(ledger, holders[party], its, rows[party]) for party, its in matches.items()]
    return sorted(findings, key=lambda finding: (-finding.score, -finding.turnover, finding.subject))


def _holder(ledger: Ledger, known: pd.DataFrame, accounts: list[int]) -> _Holder:
    customer = known.customer.iat[accounts[0]]
    id = customer if isinstance(customer, str) else str(ledger.accounts.id.iat[accounts[0]])
    return _Holder(accounts, id, bool(known.ours.to_numpy()[accounts].any()))


def _id(holder: _Holder, key: str, listed: Listed) -> str:
    """A name that joins a sanctions list after a list of office holders is a new matter."""
    digest = hashlib.sha256(f"{key}|{listed.digest}|{_holds_office(listed)}".encode()).hexdigest()[:16]
    return f"{SUBJECT}{holder.id}:{digest}"


def _names_in_ids(ids: Texts) -> Texts:
    """Some exports give a party's name and no number. That is then the account's id, after its bank if it has one."""
    names = ids[ids.str.fullmatch(rf"(?:{_BANK})?[^\d@]{{3,}}")]
    return names.str.replace(f"^{_BANK}", "", regex=True)


def _names(ledger: Ledger, known: pd.DataFrame) -> pd.DataFrame:
    """Each party's names: party, name, kind, born, is_owner, and `query`, which numbers the distinct ones in order."""
    real = known.assign(party=ledger.party)[ledger.party >= 0]
    born = pa.array(real.date_of_birth).cast(pa.date32()).cast(pa.large_string())
    holders = real[["party", "name", "kind"]].assign(born=pd.array(born, "str"), is_owner=False).dropna(subset="name")
    owners = split(real.beneficial_owner, ";|")
    owners = owners[~owners.isin(real.customer.dropna())] if len(owners) else owners  # a customer is screened anyway
    named = pd.DataFrame({"party": real.party[owners.index].array, "name": owners.array, "is_owner": True})
    table = pd.concat([holders, named.reindex(columns=holders.columns).astype(holders.dtypes)], ignore_index=True)
    facts = table.name + "\0" + table.kind.fillna("") + "\0" + table.born.fillna("")
    return table.assign(query=pd.factorize(facts)[0]).drop_duplicates(["party", "query", "is_owner"])


def _note_gaps(ledger: Ledger, known: pd.DataFrame, discounted: set[int], notices: Notices) -> None:
    if unnamed := int((known.name.isna() & (ledger.party >= 0)).sum()):
        notices.note(f"Not screened, for lack of a name: {counted(unnamed, 'account')}.")
    if discounted:
        notices.note(f"Listed names with another date of birth, which raise no alert: {len(discounted):,}.")


def _by_party(ledger: Ledger, parties: Ints) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """Each party's accounts, and the rows of its dealings with others."""
    accounts: dict[int, list[int]] = {party: [] for party in parties.tolist()}
    rows: dict[int, list[int]] = {party: [] for party in accounts}
    wanted = np.isin(ledger.party, parties)
    for account in np.flatnonzero(wanted).tolist():
        accounts[ledger.party[account]].append(account)
    for row in np.flatnonzero(wanted[ledger.sender] | wanted[ledger.receiver]).tolist():
        ends = ledger.party[ledger.sender[row]], ledger.party[ledger.receiver[row]]
        for party in ends if ends[0] != ends[1] else ():
            if party in rows:
                rows[party].append(row)
    return accounts, rows


def _holds_office(listed: Listed) -> bool:
    return all(_OFFICE_HOLDERS.search(name) for name in listed.lists or [""])


def _score(party: _Holder, match: _Match) -> float:
    """From 55 to 90 by how well the names agree, and 97 with the date of birth.

    Where many holders fit one entry, each is less likely to be it. Holding public office is no offence, and asks only
    for closer attention.
    """
    hit = match.hit
    score = 55 + 35 * (hit.score - ALERT_SCORE) / (100 - ALERT_SCORE)
    score = score + 7 if hit.birth == "same" else score / (1 + 0.25 * max(match.namesakes - 2, 0)) ** 0.5
    if _holds_office(hit.listed):
        score *= 0.55 if party.is_ours else 0.35
    return round(score, 1)


def _finding(ledger: Ledger, party: _Holder, matches: list[_Match], rows: list[int]) -> Finding:
    best, *_ = matches = sorted(matches, key=lambda one: -_score(party, one))
    dealings = ledger.take(np.array(rows, int))
    is_paid = np.isin(dealings.receiver, party.accounts)
    other = np.where(is_paid, dealings.sender, dealings.receiver)
    totals = pd.Series(dealings.value).groupby(other).sum().sort_values(ascending=False, kind="stable")
    others = [account for account in totals.index.tolist() if ledger.party[account] >= 0]
    payers = set(other[is_paid].tolist())
    roles = dict.fromkeys(party.accounts, "owned by a listed name" if best.is_owner else "listed name")
    roles |= {account: "payer" if account in payers else "payee" for account in others}
    # Whoever deals with a listed outsider has to answer for it, unless they are one of a crowd.
    involved = [] if party.is_ours else [one for one in others if len(others) <= 5 or totals[one] >= 0.1 * totals.sum()]
    times = dealings.at if rows else ledger.at[-1:]
    start, end = (times[at].item().replace(tzinfo=UTC) if len(times) else datetime.now(UTC) for at in (0, -1))
    said = [words for one in matches for words in _match_words(party, one)]
    return Finding(
        detector=SCREENING,
        typology=WATCHLIST,
        accounts=roles,
        rows=tuple(rows),
        start=start,
        end=end,
        breakdown={WATCHLIST: _score(party, best)},
        amount=money_once(ledger, rows),
        turnover=float(dealings.value.sum()),
        reason=" ".join(filter(None, [*said, _dealings_words(dealings, is_paid, others)])),
        suspects=(*party.accounts, *involved),
        subject=best.id,
        context=tuple(dict.fromkeys(line for one in matches for line in _context(one))),
        listings=tuple(one.id for one in matches),
        screened=frozenset(rows),
    )


def _match_words(party: _Holder, match: _Match) -> list[str]:
    hit = match.hit
    who = f"{match.name}, an owner of {party.id}," if match.is_owner else match.name
    who += "" if match.is_owner or match.name == party.id else f" ({party.id})"
    who += "" if party.is_ours or match.is_owner else ", who is not a customer,"
    alias = "" if hit.matched == hit.listed.name else f", another name of {hit.listed.name},"
    lists = f"the list{'s' * (len(hit.listed.lists) > 1)} {', '.join(hit.listed.lists)}"
    return [
        f"{who} matches {hit.matched}{alias} on {lists} (a match of {hit.score:.0f} in 100).",
        _BIRTH_WORDS[hit.birth],
    ]


def _dealings_words(dealings: Ledger, is_paid: np.ndarray, others: list[int]) -> str:
    if not len(dealings):
        return "The ledger has no payments to or from them."
    parts = []
    for verb, rows in (("received", is_paid), ("paid", ~is_paid)):
        currencies = (dealings.currencies[code] for code in dealings.currency[rows])
        money = Money.sum(zip(dealings.amount[rows].tolist(), currencies, strict=True))
        parts += [f"{verb} {money} in {counted(int(rows.sum()), 'payment')}"] * bool(rows.any())
    named = ", ".join(map(dealings.called, others[:_NAMED]))
    named += f" and {counted(len(others) - _NAMED, 'other')}" if len(others) > _NAMED else ""
    return f"They {' and '.join(parts)}{f', dealing with {named}' if others else ''}."


def _context(match: _Match) -> list[str]:
    listed = match.hit.listed
    lines = [f"The list gives {listed.name}'s date of birth as {' or '.join(listed.born)}."] * bool(listed.born)
    if match.hit.birth == "unknown" and listed.kind != "firm":
        lines.append("No dates of birth could be compared, so this may be a namesake.")
    if match.namesakes:
        lines.append(f"The entry {listed.name} matches {counted(match.namesakes, 'other holder')} in this ledger.")
    return lines
