"""A new corridor: a customer with a history starts to deal, in earnest, with a high-risk country."""

import numpy as np
import pandas as pd

from moneytrail.flows.baseline.sizes import rung
from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import HORIZON, Traffic
from moneytrail.flows.signals.evidence import Evidence
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Ints

_SUSPECT = 0.001  # the share of customers taken to open such a corridor for a scheme


def corridors(traffic: Traffic, ledger: Ledger, countries: tuple[str, ...]) -> Evidence:
    if not countries:
        return Evidence.none()
    country = listed(ledger, countries)
    ends = country[ledger.sender[traffic.row]], country[ledger.receiver[traffic.row]]
    parts = []
    for party, near, far in ((traffic.source, *ends), (traffic.target, *ends[::-1])):
        row = np.flatnonzero((far >= 0) & (near != far) & traffic.ours[party])
        parts.append(pd.DataFrame({"row": row, "party": party[row], "country": far[row]}))
    table = pd.concat(parts).sort_values("row")
    row, party = table.row.to_numpy(), table.party.to_numpy()
    corridor, _ = pd.factorize(party.astype(np.int64) * len(countries) + table.country.to_numpy())
    opened = traffic.second[row[np.unique(corridor, return_index=True)[1]]][corridor]
    early = traffic.second[row] <= opened + HORIZON * DAY
    moved = np.bincount(corridor, traffic.value[row] * early)[corridor]
    # It is new only if the ledger would have shown it earlier. It counts for less where many open one.
    new = early & (opened >= traffic.horizon * DAY)
    common = len(np.unique(party[new])) / (traffic.ours.sum() + 1 / _SUSPECT)
    size = traffic.sizes.share(rung(moved[new].astype(float)))
    odds = np.log(_SUSPECT / max(common, _SUSPECT)) + np.log((1 - size + 1e-9) / (size + _SUSPECT)) - 1
    return Evidence.of(row[new], odds, np.minimum(traffic.value[row[new]] / (0.05 * moved[new]), 1))


def listed(ledger: Ledger, countries: tuple[str, ...]) -> Ints:
    """By account, its country's place in the list, or -1."""
    names = pd.Index([name.strip().casefold() for name in countries], dtype="str").unique()
    return names.get_indexer(pd.Index(ledger.accounts.country.str.casefold()))
