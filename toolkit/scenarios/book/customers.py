"""The customers whose whole history the ledger holds, each with all their accounts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moneytrail.customers.links import Links
from moneytrail.ledger.arrays import Ledger
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.scenarios.book.columns import Columns

DAY = np.timedelta64(1, "D")
_DESCRIBING = ["occupation", "expected_monthly_turnover", "date_of_birth", "opening_date", "address"]


@dataclass(frozen=True)
class Customers(Columns):
    account: Ints  # the first of their accounts
    # Whether it makes sense to ask what is ordinary for them: a file describes them, or the ledger is their bank's.
    # An account in a network's ledger may be anything, from a wallet to an exchange.
    known: Mask
    described: Mask  # by a file
    firm: Mask
    kind_given: Mask
    trade: NDArray[Any]  # as the file has it, or ""
    risk_class: NDArray[Any]
    declared: Floats  # expected turnover a month, or NaN
    opened: Floats  # the day, counted from the ledger's first, or NaN
    born: Floats  # likewise
    residence: Ints  # its place among the book's countries, or -1
    group: Ints  # their household or group of firms, or -1


def customers_of(ledger: Ledger, profiles: pd.DataFrame, links: Links) -> tuple[Customers, Ints]:
    """The customers, and by account its customer's number or -1."""
    real = ledger.party >= 0
    ours = np.flatnonzero(profiles.ours.to_numpy(bool) & real)
    _, first, number = np.unique(ledger.party[ours], return_index=True, return_inverse=True)
    of_account = np.full(len(real), -1, np.int32)
    of_account[ours] = number
    account, file = ours[first], profiles.iloc[ours[first]]
    origin = ledger.at[0].astype("datetime64[D]") if len(ledger) else np.datetime64(0, "D")

    def days(column: str) -> Floats:
        each = pd.Series((profiles[column].to_numpy("datetime64[s]")[ours] - origin) / DAY)
        return np.asarray(each.groupby(number).min(), float)

    declared = pd.Series(profiles.expected_monthly_turnover.to_numpy(float)[ours]).groupby(number).max()
    described = file[_DESCRIBING].notna().any(axis=1).to_numpy()
    customers = Customers(
        account=account,
        known=described | (len(ours) < real.sum()),
        described=described,
        firm=file.kind.eq("firm").to_numpy(bool),
        kind_given=file.kind.notna().to_numpy(),
        trade=file.occupation.fillna("").to_numpy(object),
        risk_class=file.risk_class.fillna("").to_numpy(object),
        declared=declared.where(declared > 0).to_numpy(),
        opened=days("opening_date"),
        born=days("date_of_birth"),
        residence=np.full(len(account), -1),
        group=links.group[account],
    )
    return customers, of_account
