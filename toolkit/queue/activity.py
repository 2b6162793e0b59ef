"""Each alerted account during its alert, against its own past and against its peers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from moneytrail.ledger import Ledger
from moneytrail.model.alerts import Activity
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Mask

DAY = 86_400
SHORTEST = 7 * DAY  # a briefer alert is measured over the week that ends with it


def activities(ledger: Ledger, ours: Mask, findings: Sequence[Finding]) -> list[list[Activity]]:
    """For each account of each finding."""
    size = len(ledger.accounts)
    if not findings or not len(ledger):
        return [[Activity()] * len(finding.accounts) for finding in findings]
    origin = ledger.at[0]
    length = int((ledger.at[-1] - origin) // np.timedelta64(1, "s")) + 1
    ends = ledger.sender, ledger.receiver
    value = np.where(ledger.sender == ledger.receiver, 0, ledger.value)
    count, money = (sum(np.bincount(end, weights, size) for end in ends) for weights in (None, value))
    band = np.log2(np.maximum(count, 1)).astype(int)
    peers = pd.Series(money).where(ours & (count > 0)).groupby(band).median().fillna(0)

    # The alerted accounts' transfers on one line, account after account, so that any stretch is two searches.
    alerted = np.zeros(size, bool)
    alerted[[account for finding in findings for account in finding.accounts]] = True
    rows = [np.flatnonzero(alerted[end]) for end in ends]
    account = np.concatenate([end[part] for end, part in zip(ends, rows, strict=True)]).astype(np.int64)
    row = np.concatenate(rows)
    place = account * length + (ledger.at[row] - origin) // np.timedelta64(1, "s")
    order = np.argsort(place, kind="stable")
    place, amounts = place[order], value[row[order]]

    def activity(account: int, start: int, end: int) -> Activity:
        first, low, high = np.searchsorted(place, account * length + np.array([0, start, end]))
        known = start - place[first] % length if low > first else 0
        # An account's past begins with its first transfer. A short one counts as four weeks, so as not to look busy.
        usual = amounts[first:low].sum() * (end - start) / max(known, min(start, SHORTEST * 4), 1)
        return Activity(
            days=round((end - start) / DAY, 1),
            transfers=int(high - low),
            moved=round(float(amounts[low:high].sum()), 2),
            earlier_transfers=int(low - first),
            usual=round(float(usual), 2) if start >= SHORTEST and ours[account] else None,
            peers=round(float(peers[band[account]]) * (end - start) / length, 2) if ours[account] else None,
            outsider=None if ours[account] else True,
        )

    found = []
    for finding in findings:
        edges = [finding.rows[0], finding.rows[-1]] if finding.rows else [0, -1]
        start, end = (ledger.at[edges] - origin) // np.timedelta64(1, "s")
        start = max(min(start, end + 1 - SHORTEST), 0)
        found.append([activity(account, int(start), int(end) + 1) for account in finding.accounts])
    return found
