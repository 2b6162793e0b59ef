"""Whose export a ledger is. A bank sees all that its customers do, and of anyone else only their dealings with them."""

import numpy as np
import pandas as pd

from moneytrail.ledger.arrays import Ledger
from moneytrail.runtime.arrays import Mask
from moneytrail.settings import Settings

NEARLY_ALL = 0.98  # of the transfers; the rest may be bookings on the bank's internal accounts
MOST_BETWEEN_OTHERS = 0.002  # more transfers between other banks than this, and the ledger is a network's
FEWEST_TRANSFERS = 100  # below this, one bank may be on every transfer by chance


def with_our_bank(settings: Settings, ledger: Ledger, profiles: pd.DataFrame) -> Settings:
    """The settings with the bank that is recognised, unless they name one."""
    return settings.changed(our_bank=settings.our_bank or recognise_bank(ledger, profiles.in_file.to_numpy(bool)))


def recognise_bank(ledger: Ledger, in_file: Mask | None = None) -> str | None:
    """The bank that is on one end of nearly every transfer, if the ledger has several and there is one such.

    `in_file` says, by account, which a customer file describes. It decides between two banks, and in a short ledger.
    """
    bank, names = pd.factorize(ledger.accounts.bank.mask(ledger.accounts.pseudo), sort=True)
    if not len(ledger) or not len(names):
        return None
    paying, paid = bank[ledger.sender], bank[ledger.receiver]
    seen = sum(np.bincount(end + 1, minlength=len(names) + 1)[1:] for end in (paying, paid[paid != paying]))
    both_known = (paying >= 0) & (paid >= 0)
    found = [
        one
        for one in np.flatnonzero(seen >= NEARLY_ALL * len(ledger))
        if (both_known & (paying != one) & (paid != one)).mean() <= MOST_BETWEEN_OTHERS
        and ((bank != one) & ~ledger.accounts.pseudo).any()
    ]
    if len(found) > 1 or len(ledger) < FEWEST_TRANSFERS:
        found = [one for one in found if in_file is not None and in_file.any() and (bank[in_file] == one).mean() > 0.9]
    return str(names[int(found[0])]) if len(found) == 1 else None


def our_accounts(ledger: Ledger, in_file: Mask, our_bank: str | None = None) -> Mask:
    """By account: whether the ledger holds its whole history. In a ledger of many banks, that is true of all."""
    real = ledger.ours(None)
    in_file = in_file & real
    if bank := our_bank or recognise_bank(ledger, in_file):
        at_bank = ledger.ours(bank)
        # One bank may have several codes. But a file with many accounts of other banks describes outsiders too.
        elsewhere = in_file & ~at_bank & ledger.accounts.bank.notna().to_numpy()
        return at_bank | in_file if elsewhere.sum() <= 0.1 * in_file.sum() else at_bank
    if in_file.any() and len(ledger) and (in_file[ledger.sender] | in_file[ledger.receiver]).mean() >= NEARLY_ALL:
        return in_file
    return real
