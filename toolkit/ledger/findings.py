"""A finding made of a ledger's rows. Every detector ends here, so that all figures have one meaning."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC

import numpy as np

from moneytrail.ledger.arrays import Ledger
from moneytrail.model.findings import Finding
from moneytrail.model.money import Money, Movement, counted_once

SOURCE, INTERMEDIARY, DESTINATION = "source", "intermediary", "destination"


def finding_of(
    ledger: Ledger,
    detector: str,
    typology: str,
    rows: Collection[int],
    breakdown: Mapping[str, float],
    reason: str,
    roles: Mapping[int, str] | None = None,
    suspects: Iterable[int] = (),
) -> Finding:
    """`roles` names the central accounts, which come first. The others get theirs from the way that the money goes."""
    ordered = tuple(sorted(map(int, rows)))
    part = ledger.take(np.array(ordered))
    start, end = (at.item().replace(tzinfo=UTC) for at in part.at[[0, -1]])
    accounts = {**(roles or {}), **_roles(part), **(roles or {})}
    amounts = money_once(ledger, ordered), float(part.value.sum())
    return Finding(detector, typology, accounts, ordered, start, end, breakdown, *amounts, reason, tuple(suspects))


def total_of(ledger: Ledger, rows: Collection[int]) -> Money:
    part = ledger.take(np.array(list(rows), int))
    return Money.sum(zip(part.amount.tolist(), (ledger.currencies[code] for code in part.currency), strict=True))


def money_once(ledger: Ledger, rows: Collection[int]) -> float:
    """In the base currency."""
    part = ledger.take(np.array(list(rows), int))
    payers, payees = ([None if one < 0 else one for one in ledger.party[end].tolist()] for end in part.ends)
    return float(counted_once(map(Movement, part.at.tolist(), payers, payees, part.value.tolist())))


def _roles(part: Ledger) -> dict[int, str]:
    """The accounts that moved most come first. Pseudo-accounts have no role."""
    senders, receivers = (end.tolist() for end in part.ends)
    pays, gets, pseudo = set(senders), set(receivers), part.accounts.pseudo.to_numpy()
    moved = defaultdict[int, float](float)
    for account, value in zip(senders + receivers, part.value.tolist() * 2, strict=True):
        moved[account] += value
    return {
        account: DESTINATION if account not in pays else INTERMEDIARY if account in gets else SOURCE
        for account in sorted(moved, key=lambda account: (-moved[account], account))
        if not pseudo[account]
    }
