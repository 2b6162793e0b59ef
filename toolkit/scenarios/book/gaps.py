"""What an export leaves unsaid and its own rows show: which accounts are tills, and where a bank is."""

from dataclasses import replace

import numpy as np
import pandas as pd

from moneytrail.ledger.arrays import Ledger
from moneytrail.model.accounts import CASH_WORD
from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.scenarios.book.columns import paired
from moneytrail.scenarios.book.lines import SMALLEST_NOTE

IN_NOTES = 0.8  # the least share of a till's amounts that banknotes can make
NAMED_TILL_USERS, TILL_USERS = 2, 12  # the fewest who use a till that its id calls one, and any other
_BIC = r"[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}(?:[A-Z0-9]{3})?"


def with_countries(ledger: Ledger) -> Ledger:
    """A BIC gives the country of an account that has no IBAN, if this ledger's bank codes have proved to be BICs."""
    accounts = ledger.accounts
    if not (accounts.country.isna() & accounts.bank.notna()).any():
        return ledger
    said = accounts.bank.str.slice(4, 6).where(accounts.bank.str.fullmatch(_BIC))
    both = said.notna() & accounts.country.notna()
    if not both.any() or said[both].eq(accounts.country[both]).mean() < 0.9:
        return ledger
    return replace(ledger, accounts=accounts.assign(country=accounts.country.fillna(said)))


def tills_of(ledger: Ledger, in_file: Mask) -> Ints:
    """The accounts that stand for a counter or a cash machine, although the ledger has them as someone's.

    Several people use each, in amounts that notes can make. Its id says cash, or it alone has no name and no country.
    """
    accounts = ledger.accounts
    unfiled = ~in_file & ~accounts.pseudo.to_numpy(bool)
    is_named = unfiled & accounts.id.str.contains(CASH_WORD).to_numpy(bool)
    is_blank = unfiled & (accounts.name.isna() & accounts.country.isna()).to_numpy(bool)
    maybe = is_named | (is_blank if is_blank.sum() < 0.2 * unfiled.sum() else False)
    if not maybe.any():
        return np.empty(0, int)
    paying, paid = (np.flatnonzero(maybe[end]) for end in ledger.ends)
    till = np.r_[ledger.sender[paying], ledger.receiver[paid]]
    user = np.r_[ledger.receiver[paying], ledger.sender[paid]]
    rows = pd.DataFrame(
        {"use": paired(till, user), "in_notes": ledger.amount[np.r_[paying, paid]] % SMALLEST_NOTE == 0}
    )
    found = rows.groupby(till).agg(users=("use", "nunique"), in_notes=("in_notes", "mean"))
    fewest = np.where(is_named[found.index], NAMED_TILL_USERS, TILL_USERS)
    return np.asarray(found.index[(found.users >= fewest) & (found.in_notes >= IN_NOTES)])


def with_tills(ledger: Ledger, tills: Ints) -> Ledger:
    pseudo = ledger.accounts.pseudo.to_numpy(bool, copy=True)
    pseudo[tills] = True
    return replace(ledger, accounts=ledger.accounts.assign(pseudo=pseudo)) if len(tills) else ledger
