"""What holds for the whole of one search: the ledger's parties, the settings and the model's constants."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from moneytrail.customers.countries import places_among
from moneytrail.errors import LimitError
from moneytrail.flows.baseline.timeline import MOST_PARTIES
from moneytrail.flows.parameters import FlowParameters
from moneytrail.ledger import Ledger
from moneytrail.model.thresholds import Threshold, reporting_threshold
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.settings import Settings

CASH = 0  # the party that stands for every pseudo-account


@dataclass(frozen=True)
class Scope:
    """A party is a customer with all their accounts, or an account whose owner is unknown."""

    ledger: Ledger
    settings: Settings
    parameters: FlowParameters
    threshold: Threshold
    party: Ints  # by account
    names: Ints  # by party: what it is known by from one run to the next, a hash of its owner or else its account
    ours: Mask  # by party: the ledger holds all of its transfers
    named: Mask  # by party: the setting `intermediaries` names it
    listed: Ints  # by account: its country's place in `high_risk_countries`, or -1

    @classmethod
    def of(cls, ledger: Ledger, settings: Settings, parameters: FlowParameters, known: Ints | None = None) -> Self:
        """`known` names the parties of earlier runs, which this ledger need not hold."""
        accounts = ledger.accounts
        _, first, party = np.unique(np.append(-1, ledger.party), return_index=True, return_inverse=True)
        party, hashes = party[1:].astype(np.int32), ledger.identity.copy()
        owned = (accounts.owner.notna() & accounts.owner.ne("")).to_numpy(bool)
        hashes[owned] = ~pd.util.hash_array(
            accounts.owner[owned].to_numpy(object)
        )  # an owner may be named as an account is
        names = np.append(0, hashes[first[1:] - 1].view(np.int64))
        if known is not None:
            names = np.append(names, known[~pd.Index(known).isin(names)])
        if len(names) > MOST_PARTIES:
            raise LimitError(f"Flow signals take at most {MOST_PARTIES:,} customers. Split the ledger by period.")

        def by_party(marked: Mask) -> Mask:
            return np.bincount(party[marked & (party != CASH)], minlength=len(names)) > 0

        return cls(
            ledger=ledger,
            settings=settings,
            parameters=parameters,
            threshold=reporting_threshold(settings, ledger.base_currency),
            party=party,
            names=names,
            ours=by_party(ledger.ours(settings.our_bank)),
            named=by_party(accounts.id.isin(settings.intermediaries).to_numpy()),
            listed=places_among(accounts.country, settings.high_risk_countries),
        )

    @property
    def parties(self) -> int:
        return len(self.names)

    def ends(self, rows: Ints | slice) -> tuple[Ints, Ints]:
        """The paying and the paid party of these ledger rows."""
        return self.party[self.ledger.sender[rows]], self.party[self.ledger.receiver[rows]]

    def seconds(self, rows: Ints | slice) -> Ints:
        """Since 1970."""
        return self.ledger.at[rows].astype("datetime64[s]").astype(np.int64)

    def against_threshold(self, rows: Ints) -> tuple[Floats, Mask]:
        """Each row's size as a share of the reporting threshold, and whether it is just under it."""
        ledger, currency = self.ledger, self.ledger.currency[rows]
        share, under = np.zeros(len(rows)), np.zeros(len(rows), bool)
        for code in np.flatnonzero(np.bincount(currency)):
            own = currency == code
            payment = ledger.value[rows[own]], ledger.amount[rows[own]], ledger.currencies[code]
            share[own], under[own] = self.threshold.share(*payment), self.threshold.is_just_under(*payment)
        return share, under
