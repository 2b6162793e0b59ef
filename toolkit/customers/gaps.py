"""What an export leaves unsaid and its own rows show: which payments are cash, and where a bank is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.ledger.arrays import Ledger
from moneytrail.ledger.identifiers import NO_COUNTERPARTY
from moneytrail.model.accounts import CASH_WORD
from moneytrail.runtime.arrays import Floats, Ints, Mask

SMALLEST_NOTE = 5  # in any currency
IN_NOTES = 0.8  # the least share of a till's amounts that banknotes can make
NAMED_TILL_USERS, TILL_USERS = 2, 12  # the fewest who use a till that its id calls one, and any other
_BIC = r"[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}(?:[A-Z0-9]{3})?"
_NOT_CASH = r"(?i)(?:^|/)(?:pos|card|(?:bank|account|monthly|service)?[ _-]?(?:fee|charge)|interest|0x0)"


@dataclass(frozen=True)
class Gaps:
    """A run works these out from the whole ledger and stores them, so that a customer's page agrees with it."""

    tills: Sequence[str] = ()  # the ids of accounts that are taken for cash, although they are no pseudo-accounts
    has_bics: bool = False  # the bank codes have proved to be BICs, so they give a country where no IBAN does

    @classmethod
    def of(cls, ledger: Ledger, in_file: Mask) -> "Gaps":
        accounts = ledger.accounts
        said = _countries_of_bics(accounts.bank)
        both = said.notna() & accounts.country.notna()
        has_bics = bool(both.any() and said[both].eq(accounts.country[both]).mean() >= 0.9)
        placed = accounts.country.notna() | (said.notna() & has_bics)
        return cls(accounts.id.iloc[_tills(ledger, in_file, placed.to_numpy())].tolist(), has_bics)

    def filled(self, accounts: pd.DataFrame) -> pd.DataFrame:
        """`accounts` has id, pseudo, bank and country."""
        if self.has_bics:
            accounts = accounts.assign(country=accounts.country.fillna(_countries_of_bics(accounts.bank)))
        return accounts.assign(pseudo=accounts.pseudo | accounts.id.isin(self.tills)) if self.tills else accounts


def is_cash(accounts: pd.DataFrame, far: Ints, amount: Floats, types: "pd.Series[str] | None" = None) -> Mask:
    """By payment. `far` are places in `accounts`.

    A pseudo-account's id usually says whether it is cash. Failing that the payment's type may, where it is at hand.
    Otherwise the amounts that notes can make are cash.
    """
    ids = accounts.id[accounts.pseudo]
    sure, maybe = np.zeros((2, len(accounts)), bool)
    stand_in = ids.str.startswith(NO_COUNTERPARTY)
    sure[ids.index] = ids.str.contains(CASH_WORD) & ~stand_in
    maybe[ids.index] = ~ids.str.contains(_NOT_CASH) | stand_in
    cash, unclear = sure[far], np.flatnonzero((maybe & ~sure)[far])
    cash[unclear] = amount[unclear] % SMALLEST_NOTE == 0
    if types is not None:
        said = types.iloc[unclear]
        cash[unclear] = said.str.contains(CASH_WORD) | (cash[unclear] & ~said.str.contains(_NOT_CASH))
    return np.asarray(cash)


def _countries_of_bics(banks: "pd.Series[str]") -> "pd.Series[str]":
    code, distinct = pd.factorize(banks, use_na_sentinel=False)
    countries = distinct.str.slice(4, 6).where(distinct.str.fullmatch(_BIC))
    return pd.Series(countries.take(code), banks.index)


def _tills(ledger: Ledger, in_file: Mask, has_country: Mask) -> Ints:
    """The accounts that stand for a counter or a cash machine, although the ledger has them as someone's.

    Several people use each, in amounts that notes can make. Its id says cash, or it alone has no name and no country.
    """
    accounts = ledger.accounts
    unfiled = ~in_file & ~accounts.pseudo.to_numpy(bool)
    is_named = unfiled.copy()
    is_named[unfiled] = accounts.id[unfiled].str.contains(CASH_WORD)
    is_blank = unfiled & accounts.name.isna().to_numpy() & ~has_country
    maybe = is_named | (is_blank if is_blank.sum() < 0.2 * unfiled.sum() else False)
    if not maybe.any():
        return np.empty(0, int)
    paying, paid = (np.flatnonzero(maybe[end]) for end in ledger.ends)
    till = np.r_[ledger.sender[paying], ledger.receiver[paid]]
    rows = pd.DataFrame({"user": np.r_[ledger.receiver[paying], ledger.sender[paid]]})
    rows["in_notes"] = ledger.amount[np.r_[paying, paid]] % SMALLEST_NOTE == 0
    found = rows.groupby(till).agg(users=("user", "nunique"), in_notes=("in_notes", "mean"))
    fewest = np.where(is_named[found.index], NAMED_TILL_USERS, TILL_USERS)
    return np.asarray(found.index[(found.users >= fewest) & (found.in_notes >= IN_NOTES)])
