"""What a case's copies of its accounts say of their holders."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import pandas as pd

from moneytrail.customers.profiles import particulars
from moneytrail.model.accounts import Account
from moneytrail.model.records import record_of


@dataclass(frozen=True)
class Holder:
    """The fields are those of `customers.profiles.particulars`."""

    customer: str | None = None
    name: str | None = None
    kind: str | None = None  # person or firm
    date_of_birth: date | None = None
    address: str | None = None
    residence: str | None = None
    phone: str | None = None
    id_number: str | None = None
    occupation: str | None = None
    beneficial_owner: str | None = None
    account_type: str | None = None
    opening_date: date | None = None
    expected_monthly_turnover: float | None = None  # in the base currency


def holders_of(accounts: Iterable[Account], base_currency: str) -> dict[str, Holder]:
    """By account."""
    # An account's `country` is its bank's.
    given = {one.id: {name: value for name, value in one.recorded().items() if name != "country"} for one in accounts}
    if not given:
        return {}
    table = particulars(pd.DataFrame(list(given.values()), list(given), dtype="str"), base_currency)
    return {
        str(id): record_of(
            Holder,
            {
                str(name): one.date() if isinstance(one, pd.Timestamp) else one
                for name, one in row.items()
                if pd.notna(one)
            },
        )
        for id, row in table.to_dict("index").items()
    }
