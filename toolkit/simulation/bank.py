"""A whole simulated bank, as the files that it would export, with the truth about them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from schwifty import IBAN, registry

from moneytrail.simulation.lookalikes import LOOKALIKES
from moneytrail.simulation.places import Place
from moneytrail.simulation.schemes import RINGS, TYPOLOGIES, play
from moneytrail.simulation.stage import Party, Scheme
from moneytrail.simulation.town import Town

START = pd.Timestamp("2026-01-01")
CAREFUL_EVERY = 3  # one scheme in so many is careful
CUSTOMERS_A_LOOKALIKE = 30


@dataclass(frozen=True)
class Bank:
    transfers: pd.DataFrame
    customers: pd.DataFrame  # a row an account
    # A row for each customer's account in each planted transfer: scheme, typology, careful, account, transaction_id,
    # and is_laundering, without which `learn` and `evaluate` would take `careful` for the label.
    truth: pd.DataFrame
    lookalikes: pd.DataFrame  # kind, account
    watchlist: pd.DataFrame  # name, list, kind

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for field in fields(self):
            getattr(self, field.name).to_csv(folder / f"{field.name}.csv", index=False)


def simulate(
    seed: int,
    country: str = "IE",
    language: str | None = None,
    customers: int = 2_500,
    months: int = 12,
    schemes: int | Sequence[str] = 44,
    rings: bool = False,
) -> Bank:
    """`customers` have ordinary lives; look-alikes and schemes come on top.

    `schemes` is a number, or their typologies. `rings` adds the textbook shapes.
    """
    town = Town(seed, Place.of(country, language), START, months, customers)
    kinds = town.dice.sample(list(LOOKALIKES), len(LOOKALIKES))
    for kind in islice(cycle(kinds), customers // CUSTOMERS_A_LOOKALIKE):
        town.lookalikes += [(kind, party) for party in LOOKALIKES[kind](town)]
    for number, typology in enumerate(RINGS if rings else ()):
        play(town, typology, False, number)
    if isinstance(schemes, int):
        schemes = list(islice(cycle(town.dice.sample(list(TYPOLOGIES), len(TYPOLOGIES))), schemes))
    for number, typology in enumerate(schemes):
        play(town, typology, number % CAREFUL_EVERY == CAREFUL_EVERY - 1, number)
    return _exported(town, _listed_payee(town))


def _listed_payee(town: Town) -> pd.DataFrame:
    """A watchlist, and a firm that pays someone on it, whose name the payments give in another order."""
    names = [f"{town.place.person_name(town.dice)}-{town.place.surname(town.dice)}" for _ in range(8)]
    payer, payee = town.firm(), town.outsider("person", "far")
    payee.name = " ".join(reversed(names[0].replace("-", " ").split(" ", 1))).upper()
    with town.playing(Scheme("listed_payee-0", "listed payee", False)):
        for day in town.every(40, 150):
            town.pay(day, payer, payee, town.wages(1, 3), "Fee")
    return pd.DataFrame({"name": names, "list": ["sanctions"] * 6 + ["PEP"] * 2, "kind": "person"}).sort_values("name")


def _exported(town: Town, watchlist: pd.DataFrame) -> Bank:
    seen = sorted((one for one in town.payments if one.payer.holder or one.payee.holder), key=lambda one: one.day)
    _, payers, payees, amounts, purposes, schemes = zip(*seen, strict=True)
    _number(town.dice, list(dict.fromkeys([*town.accounts, *payers, *payees])))
    words = {purpose: town.place.say(purpose) for purpose in set(purposes)}
    days = np.array([one.day for one in seen])
    seconds = days // 1 * 86_400 + (7 + days % 1 * 15) * 3_600  # from seven in the morning to ten at night
    transfers = pd.DataFrame(
        {
            "transaction_id": [f"T{number:07}" for number in range(len(seen))],
            "timestamp": START + pd.to_timedelta(seconds.astype(int), "s"),
            "sender": [party.id for party in payers],
            "sender_name": [party.name for party in payers],
            "receiver": [party.id for party in payees],
            "receiver_name": [party.name for party in payees],
            "amount": amounts,
            "currency": town.place.currency,
            "type": [_type(town, one.payer, one.payee) for one in seen],
            "reference": [words[purpose] for purpose in purposes],
        }
    )
    truth = [
        (*scheme, party.id, f"T{number:07}", True)
        for number, scheme in enumerate(schemes)
        if scheme
        for party in (payers[number], payees[number])
        if party.holder
    ]
    return Bank(
        transfers,
        _customer_file(town),
        pd.DataFrame(truth, columns=["scheme", "typology", "careful", "account", "transaction_id", "is_laundering"]),
        pd.DataFrame([(kind, party.id) for kind, party in town.lookalikes], columns=["kind", "account"]),
        watchlist,
    )


def _type(town: Town, payer: Party, payee: Party) -> str:
    if town.cash in (payer, payee):
        return "cash deposit" if payer is town.cash else "cash withdrawal"
    return "transfer" if payee.country else "card"


def _number(dice: Random, parties: list[Party]) -> None:
    """IBANs with right check digits, national ones included, at invented banks. Bank 0 is the simulated one."""
    taken = set[str]()
    for party in parties:
        while not party.id:
            spec, bank = registry.get_iban_spec(party.country), 0 if party.holder else dice.randint(1, 6)
            width = {name.value: place.end - place.start for name, place in spec.positions.items()}
            letters = spec.bban_spec.split("!")[1][0] == "a" and party.country != "IT"
            iban = IBAN.generate(
                party.country,
                bank_code=("ZQ" + "XABCDEF"[bank] * 2 if letters else f"98{bank}00000")[: width["bank_code"]],
                branch_code="9" * width.get("branch_code", 0),
                account_code=str(dice.randrange(10 ** min(width["account_code"], 10))),
            )
            if str(iban) not in taken:
                party.id = str(iban)
                taken.add(party.id)


def _customer_file(town: Town) -> pd.DataFrame:
    def date(day: float) -> str:
        return str((START + pd.Timedelta(days=day // 1)).date())

    holders = list(dict.fromkeys(party.holder for party in town.accounts))
    town.dice.shuffle(holders)  # so that no number gives a scheme away
    numbers = {holder: number for number, holder in enumerate(holders, 1)}
    rows = [
        {
            "account": party.id,
            "customer_id": f"C{numbers[holder]:06}",
            "name": party.name,
            "kind": holder.kind,
            "account_type": party.account_type,
            "date_of_birth": date(-holder.age * 365.25) if holder.age else None,
            "address": holder.address,
            "phone": holder.phone,
            "occupation": town.place.say(holder.trade) if numbers[holder] % 16 else None,
            "opening_date": date(holder.opened),
            "risk_class": holder.risk_class,
            "expected_monthly_turnover": holder.declared,
            "country": party.country,
        }
        for party in town.accounts
        if (holder := party.holder)
    ]
    return pd.DataFrame(rows).sort_values(["customer_id", "account_type"], ignore_index=True)
