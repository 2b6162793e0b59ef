"""Each alerted account during its alert, against its own past and against its peers."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from moneytrail.ledger import Ledger
from moneytrail.model.alerts import Activity
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.windows.calendar import spans

DAY = 86_400
SHORTEST = 7 * DAY  # a briefer alert is measured over the week that ends with it
_SECOND = np.timedelta64(1, "s")


def activities(ledger: Ledger, ours: Mask, findings: Sequence[Finding]) -> list[list[Activity]]:
    """For each account of each finding. Nothing after the month in which a finding ends plays a part."""
    sizes = [len(finding.accounts) for finding in findings]
    if not sum(sizes) or not len(ledger):
        return [[Activity()] * size for size in sizes]
    account = np.array([account for finding in findings for account in finding.accounts], np.int64)
    edges = np.repeat([(one.rows[0], one.rows[-1]) if one.rows else (0, len(ledger) - 1) for one in findings], sizes, 0)
    start, end = _second(ledger, edges[:, 0]), _second(ledger, edges[:, 1]) + 1
    start = np.maximum(np.minimum(start, end - SHORTEST), 0)

    months = [ledger.between(month.start, month.end) for month in spans(ledger.at, "month")]
    count, money, earliest = np.zeros((2, len(account)), np.int64), np.zeros((2, len(account))), start
    for month in months:
        more, moved, first = _dealings(ledger, month, account, start, end)
        count, money, earliest = count + more, money + moved, np.minimum(earliest, first)

    # An account's past begins with its first transfer. A short one counts as four weeks, so as not to look busy.
    past = np.maximum(np.maximum(start - earliest, np.minimum(start, SHORTEST * 4)), 1)
    is_ours = ours[account]
    columns = {
        "days": ((end - start) / DAY).round(1),
        "transfers": count[1],
        "moved": money[1].round(2),
        "earlier_transfers": count[0],
        "usual": _only((money[0] * (end - start) / past).round(2), is_ours & (start >= SHORTEST)),
        "peers": _only((_peers(ledger, months, ours, account, edges[:, 1]) * (end - start)).round(2), is_ours),
        "outsider": _only(~is_ours, ~is_ours),
    }
    lists = (column.tolist() for column in columns.values())
    found = (Activity(**dict(zip(columns, values, strict=True))) for values in zip(*lists, strict=True))
    return [list(islice(found, size)) for size in sizes]


def _dealings(ledger: Ledger, month: Ledger, account: Ints, start: Ints, end: Ints) -> tuple[Ints, Floats, Ints]:
    """A month's transfers of each account, and their money, in two rows: before `start`, and from then up to `end`.

    Third comes the second of the first of them, or `start` where none is earlier.
    """
    # The accounts' transfers on one line, account after account, so that any stretch is two searches.
    alerted, length = np.zeros(len(ledger.accounts), bool), _second(ledger, np.array(-1)) + 1
    alerted[account] = True
    rows = [np.flatnonzero(alerted[side]) for side in month.ends]
    owner = np.concatenate([side[own] for side, own in zip(month.ends, rows, strict=True)])
    transfers = month.take(np.concatenate(rows))
    place = owner.astype(np.int64) * length + (transfers.at - ledger.at[0]) // _SECOND
    order = np.argsort(place, kind="stable")
    place, amounts = place[order], _moved(transfers)[order]
    first, low, high = (np.searchsorted(place, account * length + second) for second in (0, start, end))
    earliest = np.where(low > first, np.append(place, 0)[first] % length, start)
    money = np.array([_sums(amounts, first, low), _sums(amounts, low, high)])
    return np.array([low - first, high - low]), money, earliest


def _peers(ledger: Ledger, months: Sequence[Ledger], ours: Mask, account: Ints, row: Ints) -> Floats:
    """The median money a second among accounts with about as many transfers, up to the end of each row's month."""
    size, done = len(ledger.accounts), 0
    count, money, peers = np.zeros(size), np.zeros(size), np.zeros(len(account))
    for part in months:
        for side in part.ends:
            count += np.bincount(side, minlength=size)
            money += np.bincount(side, _moved(part), size)
        asked, done = (done <= row) & (row < done + len(part)), done + len(part)
        if asked.any():
            band, seen = np.log2(np.maximum(count, 1)).astype(int), ours & (count > 0)
            median = pd.Series(money[seen]).groupby(band[seen]).median().reindex(band[account[asked]], fill_value=0)
            peers[asked] = median / (_second(ledger, np.array(done - 1)) + 1)
    return peers


def _second(ledger: Ledger, rows: Ints) -> Ints:
    return np.asarray((ledger.at[rows] - ledger.at[0]) // _SECOND)


def _moved(transfers: Ledger) -> Floats:
    return np.where(transfers.sender == transfers.receiver, 0, transfers.value)


def _sums(values: Floats, start: Ints, end: Ints) -> Floats:
    """Of each stretch by itself: in a running sum, one absurd amount would swallow all that follow."""
    order, sums = np.argsort(start), np.zeros(len(start))
    sums[order] = np.add.reduceat(np.append(values, 0), np.column_stack([start, end])[order].ravel())[::2]
    return np.where(end > start, sums, 0)


def _only(values: Floats | Mask, given: Mask) -> Floats:
    return np.where(given, values.astype(object), None)  # type: ignore[call-overload, no-any-return]
