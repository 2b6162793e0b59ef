"""Customers, their owners and their counterparties against the watchlists."""

import hashlib
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from moneytrail.customers.contacts import split
from moneytrail.customers.names import name_keys
from moneytrail.ledger.arrays import Ledger
from moneytrail.model.findings import Finding
from moneytrail.model.money import Money, Movement, counted_once
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted
from moneytrail.screening.matching import ALERT_SCORE, Hit, Listed, Query, match

DETECTOR, SUBJECT = "screening", "listed:"
_OFFICE_HOLDERS = re.compile(r"(?i)(?<![a-z])(peps?|rca)(?![a-z])|politically")
_BIRTH_WORDS = {
    "same": "The dates of birth are the same.",
    "same year": "The date of birth fits the listed one.",
    "close": "The date of birth is close to the listed one.",
    "different": "The dates of birth differ.",
    "unknown": "",
}
_NAMED = 3  # counterparties in a reason


class _Party(NamedTuple):
    """Someone whose name has a hit."""

    accounts: list[int]
    id: str  # the customer's, or else the account's
    name: str  # as screened
    is_owner: bool  # the name is that of the holder's beneficial owner
    is_ours: bool
    namesakes: int  # other holders with a hit on the same entry


def detect(
    ledger: Ledger,
    known: pd.DataFrame,
    watchlist: Sequence[Listed],
    notices: Notices = SILENT,
    memo: Memo | None = None,
) -> list[Finding]:
    """A finding for each holder and listed entry, the best first. `known` is what `profiles` gives."""
    if not watchlist:
        return []
    screened = _names(ledger, known)
    distinct = screened.drop_duplicates("query")
    queries = list(map(Query, *(pa.array(distinct[name]).to_pylist() for name in Query._fields)))
    hits = match(queries, watchlist, partial=False, memo=memo, notices=notices)
    strong = [hit for hit in hits if hit.score >= ALERT_SCORE]
    _note_gaps(ledger, known, {hit.query for hit in hits if hit.birth == "different"}, notices)

    found = pd.DataFrame({"query": [hit.query for hit in strong], "hit": range(len(strong))}, dtype=int)
    found["entry"] = [hit.listed.digest for hit in strong]
    found["score"] = [hit.score for hit in strong]
    found = found.merge(screened, on="query").sort_values(["score", "name"], ascending=False)
    found["holders"] = found.groupby("entry").party.transform("nunique")
    found = found.drop_duplicates(["party", "entry"])
    found["key"] = name_keys(found.name)
    accounts, rows = _by_party(ledger, found.party.unique())
    findings = []
    for one in found.to_dict("records"):
        own = accounts[one["party"]]
        customer = known.customer.iat[own[0]]
        id = customer if isinstance(customer, str) else str(ledger.accounts.id.iat[own[0]])
        party = _Party(own, id, one["name"], one["is_owner"], bool(known.ours[own].any()), one["holders"] - 1)
        findings.append(_finding(ledger, party, one["key"], strong[one["hit"]], rows[one["party"]]))
    return sorted(findings, key=lambda finding: (-finding.score, -finding.turnover, finding.subject))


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


def _score(party: _Party, hit: Hit) -> float:
    """From 55 to 90 by how well the names agree, and 97 with the date of birth.

    Where many holders fit one entry, each is less likely to be it. Holding public office is no offence, and asks only
    for closer attention.
    """
    score = 55 + 35 * (hit.score - ALERT_SCORE) / (100 - ALERT_SCORE)
    score = score + 7 if hit.birth == "same" else score / (1 + 0.25 * max(party.namesakes - 2, 0)) ** 0.5
    if _holds_office(hit.listed):
        score *= 0.55 if party.is_ours else 0.35
    return round(score, 1)


def _finding(ledger: Ledger, party: _Party, key: str, hit: Hit, rows: list[int]) -> Finding:
    dealings = ledger.take(np.array(rows, int))
    is_paid = np.isin(dealings.receiver, party.accounts)
    other = np.where(is_paid, dealings.sender, dealings.receiver)
    totals = pd.Series(dealings.value).groupby(other).sum().sort_values(ascending=False, kind="stable")
    others = [account for account in totals.index.tolist() if ledger.party[account] >= 0]
    payers = set(other[is_paid].tolist())
    roles = dict.fromkeys(party.accounts, "owned by a listed name" if party.is_owner else "listed name")
    roles |= {account: "payer" if account in payers else "payee" for account in others}
    # Whoever deals with a listed outsider has to answer for it, unless they are one of a crowd.
    involved = [] if party.is_ours else [one for one in others if len(others) <= 5 or totals[one] >= 0.1 * totals.sum()]
    ends = ([None if one < 0 else one for one in ledger.party[end].tolist()] for end in dealings.ends)
    once = counted_once(map(Movement, dealings.at.tolist(), *ends, dealings.value.tolist())) if rows else 0
    times = dealings.at if rows else ledger.at[-1:]
    start, end = (times[at].item().replace(tzinfo=UTC) if len(times) else datetime.now(UTC) for at in (0, -1))
    # A name that joins a sanctions list after a list of office holders is a new matter.
    digest = hashlib.sha256(f"{key}|{hit.listed.digest}|{_holds_office(hit.listed)}".encode()).hexdigest()[:16]
    return Finding(
        detector=DETECTOR,
        typology="watchlist",
        accounts=roles,
        rows=tuple(rows),
        start=start,
        end=end,
        breakdown={"watchlist": _score(party, hit)},
        amount=float(once),
        turnover=float(dealings.value.sum()),
        reason=" ".join(filter(None, [*_match_words(party, hit), _dealings_words(dealings, is_paid, others)])),
        suspects=(*party.accounts, *involved),
        subject=f"{SUBJECT}{party.id}:{digest}",
        context=tuple(_context(party, hit)),
    )


def _match_words(party: _Party, hit: Hit) -> list[str]:
    who = f"{party.name}, an owner of {party.id}," if party.is_owner else f"{party.name} ({party.id})"
    alias = "" if hit.matched == hit.listed.name else f", another name of {hit.listed.name},"
    lists = f"the list{'s' * (len(hit.listed.lists) > 1)} {', '.join(hit.listed.lists)}"
    return [f"{who} matches {hit.matched}{alias} on {lists} ({hit.score:.0f} of 100).", _BIRTH_WORDS[hit.birth]]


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


def _context(party: _Party, hit: Hit) -> list[str]:
    lines = [f"The list gives the date of birth as {' or '.join(hit.listed.born)}."] * bool(hit.listed.born)
    if hit.birth == "unknown" and hit.listed.kind != "firm":
        lines.append("No dates of birth could be compared, so this may be a namesake.")
    if party.namesakes:
        lines.append(f"The same entry matches {counted(party.namesakes, 'other holder')} in this ledger.")
    return lines
