"""Schemes of each typology, planted among a ledger's own accounts in a copy that is never stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np
import pandas as pd

from moneytrail.customers.links import Links
from moneytrail.flows.rings import typology as names
from moneytrail.learning.truth import Truth, accounts_of
from moneytrail.ledger import Ledger
from moneytrail.ledger.arrays import row_order
from moneytrail.ledger.strays import credibly_dated
from moneytrail.model.thresholds import reporting_threshold
from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.settings import Settings
from moneytrail.simulation.recruiting import NobodyLeft, Recruiter
from moneytrail.simulation.schemes import TYPOLOGIES, play
from moneytrail.simulation.stage import Party

Link = tuple[int, int]  # a payer's and a payee's part in the scheme; part 0 is the centre, and always our customer
Stages = list[list[Link]]
AMOUNTS = {"ordinary amounts": (0.25, 0.75), "large amounts": (0.97, 0.995)}  # quantiles of the ledger's own
FEWEST, MOST, ROWS_A_SCHEME = 2, 10, 20_000  # schemes of each typology: so few that they do not become the norm
FORMS = {"careless typologies": False, "careful typologies": True}
FEWEST_ACCOUNTS, FEWEST_DAYS, CUSTOMERS_A_SCHEME = 200, 120, 5_000
ONLY_SHAPES = (
    "Only textbook shapes were planted, so their recall says little of a bank's real risks. Mules, fronts, shell firms "
    f"and the like need {FEWEST_DAYS} days of {FEWEST_ACCOUNTS} customers, from a customer file or one bank's export."
)
NEARBY = 5_000  # rows before a scheme, whose accounts are recruited
KEPT = 0.98  # of the money, at each hop
_DAY = np.timedelta64(86_400_000_000, "us")


@dataclass(frozen=True)
class Planted:
    ledger: Ledger
    truth: Truth
    profiles: pd.DataFrame  # with the invented customers, and the addresses and phones that schemes share


def _layers(*layers: range) -> Stages:
    return [list(product(payers, payees)) for payers, payees in pairwise(layers)]


_SHAPES: dict[str, Callable[[int], Stages]] = {  # by a width from 5 to 9
    names.FAN_IN: lambda width: _layers(range(1, width + 3), range(1)),
    names.FAN_OUT: lambda width: _layers(range(1), range(1, width + 3)),
    names.CHAIN: lambda width: [[link] for link in pairwise([1, 0, *range(2, width + 1)])],
    names.CYCLE: lambda width: [[link] for link in pairwise([*range(width), 0])],
    names.SCATTER_GATHER: lambda width: _layers(range(1), range(2, width + 2), range(1, 2)),
    names.GATHER_SCATTER: lambda width: _layers(range(1, width + 1), range(1), range(width + 1, 2 * width + 1)),
    names.BIPARTITE: lambda width: _layers(range(3), range(3, width + 2)),
    names.STACK: lambda width: _layers(range(3, 6), range(3), range(6, 4 + width)),
    names.STRUCTURING: lambda width: [[(1 + number % 2, 0) for number in range(width + 1)]],
}


def can_plant(ledger: Ledger, ours: Mask) -> bool:
    active = accounts_of(ledger, np.arange(len(ledger)))
    return bool(active.sum() >= FEWEST_ACCOUNTS and (active & ours).any() and (ledger.value > 0).any())


def plant(
    ledger: Ledger, settings: Settings, ours: Mask, alerted: Mask, amounts: str, seed: int = 0
) -> tuple[Ledger, Truth]:
    """With `our_bank`, the copy holds only the planted transfers that the bank would see.

    Schemes avoid the `alerted` accounts and each other's, where the ledger has enough: each must be found on its own.
    """
    ledger, dice, free = _without_strays(ledger), np.random.default_rng(seed), ~alerted
    low, high = np.quantile(ledger.value[ledger.value > 0], AMOUNTS[amounts])
    day = min(_DAY, (ledger.at[-1] - ledger.at[0]) // 20)
    whole_days = _has_whole_days(ledger)
    first, last = len(ledger) // 10, int(np.searchsorted(ledger.at, ledger.at[-1] - 10 * day, "right"))
    payments, threshold = [], reporting_threshold(settings, ledger.base_currency).value
    count = int(np.clip(len(ledger) // ROWS_A_SCHEME, FEWEST, MOST))
    for number, (typology, shape) in enumerate([*_SHAPES.items()] * count):
        stages, row = shape(int(dice.integers(5, 10))), int(dice.integers(min(first, last - 1), last))
        cast = _recruits(dice, ledger, ours, free, row, 1 + max(max(link) for stage in stages for link in stage))
        free[cast] = False
        size = dice.uniform(low, high) if typology != names.STRUCTURING else None
        for payer, payee, days, value in _payments(dice, stages, size, threshold):
            delay = day * days // _DAY * _DAY if whole_days else day * days
            payments.append((cast[payer], cast[payee], ledger.at[row] + delay, value, str(number), typology))
    added = pd.DataFrame(payments, columns=["sender", "receiver", "at", "value", "scheme", "typology"])
    added = added[ours[added.sender] | ours[added.receiver]]
    return _with_rows(ledger, added)


def plant_typologies(
    ledger: Ledger, settings: Settings, profiles: pd.DataFrame, links: Links, alerted: Mask, form: str, seed: int = 0
) -> Planted | None:
    """The simulator's typologies, in one of the FORMS, played by the ledger's own customers and by invented parties.

    None where the ledger is too short for them, or nothing is known of its customers.
    """
    book = Book.of(_without_strays(ledger), settings, profiles, links, everyone=False)
    if book.who.known.sum() < FEWEST_ACCOUNTS or not len(book.lines) or book.lines.day.max() < FEWEST_DAYS:
        return None
    stage = Recruiter(book, alerted, seed)
    count = int(np.clip(book.who.known.sum() // CUSTOMERS_A_SCHEME, 1, MOST))
    for number, typology in enumerate([*TYPOLOGIES] * count):
        before = len(stage.payments)
        with suppress(NobodyLeft):
            play(stage, typology, FORMS[form], number)
        if stage.cash not in stage.accounts:  # a ledger that shows no cash would not show this scheme's either
            seen = [one for one in stage.payments[before:] if stage.cash not in (one.payer, one.payee)]
            stage.payments[before:] = seen if 3 * len(seen) >= 2 * len(stage.payments[before:]) else []
    if not stage.payments:
        return None
    ledger, profiles, number_of = _with_parties(stage, profiles)
    rows = [
        (number_of[one.payer], number_of[one.payee], one.day, one.amount, *(one.scheme or (None, None))[:2])
        for one in stage.payments
    ]
    added = pd.DataFrame(rows, columns=["sender", "receiver", "at", "value", "scheme", "typology"])
    delay = _DAY * (added["at"] // 1 if _has_whole_days(ledger) else added["at"]).to_numpy()
    added["at"] = np.clip(ledger.at[0].astype("datetime64[D]") + delay, ledger.at[0], ledger.at[-1])
    ours = profiles.ours.to_numpy(bool)
    return Planted(*_with_rows(ledger, added[ours[added.sender] | ours[added.receiver]]), profiles)


def _without_strays(ledger: Ledger) -> Ledger:
    """One absurd date would spread the schemes over empty decades."""
    dated = credibly_dated(ledger.at)
    return ledger.take(slice(dated.start, dated.stop))


def _with_parties(stage: Recruiter, profiles: pd.DataFrame) -> tuple[Ledger, pd.DataFrame, dict[Party, int]]:
    """The ledger and its profiles with the invented accounts at their end, and each party's account number."""
    ledger, invented = stage.book.ledger, list(stage.invented())
    number_of = stage.accounts | {party: len(ledger.accounts) + place for place, party in enumerate(invented)}
    ids = [f"{ledger.accounts.id.iat[-1]} planted {place:06}" for place in range(len(invented))]
    bank = ledger.accounts.bank.iloc[stage.book.who.account].mode().get(0)
    start = pd.Timestamp(ledger.at[0]).normalize()

    def account(party: Party, id: str) -> dict[str, object]:
        known = {"id": id, "pseudo": False, "name": party.name, "country": party.country or None}
        return known | ({"bank": bank, "owner": id} if party.holder else {})

    def profile(party: Party, id: str) -> dict[str, object]:
        if not (holder := party.holder):
            return {"name": party.name, "ours": False, "in_file": False}
        return {
            "customer": id,
            "name": party.name,
            "kind": holder.kind,
            "occupation": holder.trade or None,
            "address": holder.address,
            "phone": holder.phone,
            "expected_monthly_turnover": holder.declared,
            "opening_date": start + pd.Timedelta(days=holder.opened // 1),
            "date_of_birth": start - pd.Timedelta(days=holder.age * 365 // 1) if holder.age else None,
            "ours": True,
            "in_file": True,
        }

    def extended(table: pd.DataFrame, rows: Iterable[dict[str, object]]) -> pd.DataFrame:
        more = pd.DataFrame(list(rows), columns=table.columns).astype(table.dtypes)
        return pd.concat([table, more], ignore_index=True)

    profiles = extended(profiles, map(profile, invented, ids))
    for sharing in stage.sharings:
        if accounts := [number_of[party] for party in sharing.parties if party in number_of]:
            profiles.loc[accounts, sharing.what] = profiles[sharing.what][accounts[0]]
    accounts_table = extended(ledger.accounts, map(account, invented, ids))
    keys = np.r_[ledger.account_key, np.full(len(ids), -1)]
    return replace(ledger, accounts=accounts_table, account_key=keys), profiles, number_of


def _with_rows(ledger: Ledger, added: pd.DataFrame) -> tuple[Ledger, Truth]:
    """Added rows have the key -1. Those without a scheme are cover, and no part of the truth."""
    base = ledger.currencies.index(ledger.base_currency) if ledger.base_currency in ledger.currencies else 0
    columns = added.assign(amount=added.value, currency=base, key=-1).drop(columns=["scheme", "typology"])
    arrays = {
        name: np.r_[(old := getattr(ledger, name)), columns[name].to_numpy(old.dtype)] for name in list(columns.columns)
    }
    unsorted = replace(ledger, **arrays)
    copy = unsorted.take(order := row_order(unsorted))
    rows = np.flatnonzero(order >= len(ledger))
    planted = added.iloc[order[rows] - len(ledger)][["scheme", "typology"]].assign(row=rows)
    return copy, Truth.of_transfers(copy, planted.dropna())


def _has_whole_days(ledger: Ledger) -> bool:
    return not ((ledger.at - ledger.at[0]) % _DAY).any()


def _recruits(dice: np.random.Generator, ledger: Ledger, ours: Mask, free: Mask, row: int, count: int) -> Ints:
    """Accounts that were in use at the time, so that the scheme has their history to hide in."""
    real = ~ledger.accounts.pseudo.to_numpy(bool)
    for rows, allowed in product((slice(max(row - NEARBY, 0), row + 1), slice(None)), (real & free, real)):
        active = np.union1d(ledger.sender[rows], ledger.receiver[rows])
        active = dice.permutation(active[allowed[active]])
        if len(active) >= count and ours[active].any():
            break
    centre = active[ours[active]][0]
    return np.append(centre, active[active != centre][: count - 1])


def _payments(
    dice: np.random.Generator, stages: Stages, size: float | None, threshold: float
) -> Iterator[tuple[int, int, float, float]]:
    """Payer, payee, days from the start, and amount. Without a `size`, each lies just under the threshold."""
    held = defaultdict[int, float](float)
    pace = 1 if len(stages) > 3 else 3  # days a stage
    for number, stage in enumerate(stages):
        shares, received = Counter(payer for payer, _ in stage), defaultdict[int, float](float)
        for payer, payee in stage:
            if size is None:
                value = threshold * dice.uniform(0.9, 0.995)
            elif number:
                value = held[payer] * KEPT / shares[payer] * (dice.uniform(0.95, 1.02) if shares[payer] > 1 else 1)
            else:
                value = size * dice.uniform(0.7, 1.3)
            received[payee] += value
            yield payer, payee, (number + dice.random()) * pace, round(value, 2) or value
        held = received
