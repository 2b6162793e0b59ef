"""Each alerted account during its alert, against its own past and against its peers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from moneytrail.model.findings import Finding
from moneytrail.queue.merging import Composer
from moneytrail.queue.register import Record

DAY = 86_400
SHORTEST = 7 * DAY  # a briefer alert is measured over the week that ends with it


def profiles(composer: Composer, findings: Sequence[Finding]) -> list[list[Record]]:
    """For each account of each finding, the properties of its INVOLVES. Money is in the base currency.

    `moved` is all that it sent and received in the alert's `days`. `usual` is its own average for so many days, over
    the time before. `peers` is the median of that among accounts that make about as many transfers.
    """
    ledger, size = composer.ledger, len(composer.real)
    if not findings:
        return []
    origin = ledger.at[0]
    length = int((ledger.at[-1] - origin) // np.timedelta64(1, "s")) + 1
    ends = ledger.sender, ledger.receiver
    value = np.where(ledger.sender == ledger.receiver, 0, ledger.value)
    count, money = (sum(np.bincount(end, weights, size) for end in ends) for weights in (None, value))
    band = np.log2(np.maximum(count, 1)).astype(int)
    peers = pd.Series(money).where(composer.ours & (count > 0)).groupby(band).median().fillna(0)

    # The alerted accounts' transfers on one line, account after account, so that any stretch is two searches.
    alerted = np.zeros(size, bool)
    alerted[[account for finding in findings for account in finding.accounts]] = True
    rows = [np.flatnonzero(alerted[end]) for end in ends]
    account = np.concatenate([end[part] for end, part in zip(ends, rows, strict=True)]).astype(np.int64)
    row = np.concatenate(rows)
    place = account * length + (ledger.at[row] - origin) // np.timedelta64(1, "s")
    order = np.argsort(place, kind="stable")
    place, amounts = place[order], value[row[order]]

    def profile(account: int, start: int, end: int) -> Record:
        first, low, high = np.searchsorted(place, account * length + np.array([0, start, end]))
        known = start - place[first] % length if low > first else 0
        # An account's past begins with its first transfer. A short one counts as four weeks, so as not to look busy.
        usual = amounts[first:low].sum() * (end - start) / max(known, min(start, SHORTEST * 4), 1)
        return {
            "days": round((end - start) / DAY, 1),
            "transfers": int(high - low),
            "moved": round(float(amounts[low:high].sum()), 2),
            "earlier_transfers": int(low - first),
            "usual": round(float(usual), 2) if start >= SHORTEST else None,
            "peers": round(float(peers[band[account]]) * (end - start) / length, 2),
            "outsider": None if composer.ours[account] else True,
        }

    found = []
    for finding in findings:
        start, end = (ledger.at[[finding.rows[0], finding.rows[-1]]] - origin) // np.timedelta64(1, "s")
        start = max(min(start, end + 1 - SHORTEST), 0)
        found.append([profile(account, int(start), int(end) + 1) for account in finding.accounts])
    return found
