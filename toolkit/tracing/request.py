"""What a user asked to trace, answered from the database. Only accounts that the money may reach are read."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from moneytrail.database import Database
from moneytrail.database.connection import Row
from moneytrail.errors import InputError, NotFoundError
from moneytrail.ledger.transfers import transfers_named
from moneytrail.model.time_range import ALL_TIME, TimeRange
from moneytrail.runtime.threads import side_by_side
from moneytrail.tracing.rules import CENT, DECIMALS, Rule, units
from moneytrail.tracing.statements import Credits, Payments, Statement
from moneytrail.tracing.walk import Limits, Walk

# Evenly mixed money reaches most of a busy ledger in crumbs. Once the followed accounts have about this many
# transfers, a further one is followed only if it has received one part in SMALL_PART of the starting amount.
FREELY_FOLLOWED = 10_000
SMALL_PART = 10_000
FINE_CURRENCIES = ("BTC", "ETH")  # a hundredth of these is no cent


@dataclass(frozen=True)
class Request:
    accounts: tuple[str, ...] = ()
    transfers: tuple[str, ...] = ()
    backward: bool = False
    rule: Rule = Rule.PRO_RATA
    during: TimeRange = ALL_TIME
    max_hops: int | None = None
    min_amount: float | None = None
    zero_opening: bool = False

    def __post_init__(self) -> None:
        if bool(self.accounts) == bool(self.transfers):
            raise InputError("Name either the accounts to trace from, or a transfer.", "For that, give --transfer ID.")
        if self.max_hops is not None and self.max_hops < 1:
            raise InputError("--max-hops must be at least 1.")
        if self.min_amount is not None and not 0 <= self.min_amount < 1e18:
            raise InputError(f"--min-amount must be an amount of 0 or more, not {self.min_amount}.")

    @property
    def span(self) -> tuple[float, float]:
        """The first time that is followed and the first that is not, as the statements count time."""
        since = _microseconds(self.during.start) if self.during.start else -math.inf
        until = _microseconds(self.during.end) if self.during.end else math.inf
        return (1 - until, 1 - since) if self.backward else (since, until)


def follow(db: Database, request: Request, currency: str) -> Walk:
    """Trace in `currency`, the ledger's base currency."""
    keys, sources = _starting_transfers(db, request) if request.transfers else ([], list(request.accounts))
    decimals = DECIMALS if currency in FINE_CURRENCIES else 2
    known: dict[str, Statement] = {}

    def read(accounts: Collection[str]) -> dict[str, Statement]:
        if wanted := [account for account in accounts if account not in known]:
            known.update(_statements(db, request, accounts=wanted, decimals=decimals, sources=sources, keys=keys))
        if missing := [account for account in accounts if account not in known]:
            raise NotFoundError(f"There is no account {missing[0]!r}.", "`moneytrail find TEXT` looks for one.")
        return {account: known[account] for account in accounts}

    start, end = request.span
    seeds = {
        account: {key: amount for at, key, amount in statement.payments(keys or None) if start <= at < end}
        for account, statement in read(sources).items()
    }
    if not (total := sum(sum(amounts.values()) for amounts in seeds.values())):
        raise _nothing_to_trace(request)
    if request.min_amount is None:
        floor, free = total // SMALL_PART // CENT * CENT, FREELY_FOLLOWED
    else:
        floor, free = units(request.min_amount), 0
    return Walk(read, seeds, request.rule, request.backward, Limits(end, request.max_hops or math.inf, floor, free))


def _statements(db: Database, request: Request, **parameters: object) -> Iterator[tuple[str, Statement]]:
    """Reading a hub is most of a trace's time, so the server reads its two sides at once."""

    def side(onward: bool) -> dict[str, Row]:
        rows = db.read("tracing/statements", onward=onward, sent=onward != request.backward, **parameters)
        return {row["account"]: row for row in rows}

    paid, received = side_by_side(side, (True, False))
    for account in paid.keys() & received.keys():
        row, credits = paid[account], Credits(received[account]["times"], received[account]["values"])
        payments = Payments(row["times"], row["values"], row["others"], row["keys"])
        yield account, Statement(credits, payments, request.backward, request.zero_opening, row["pseudo"])


def _starting_transfers(db: Database, request: Request) -> tuple[list[int], list[str]]:
    """Their keys, and the accounts at which the trace enters them."""
    found = transfers_named(db, request.transfers)
    if missing := sorted(set(request.transfers) - {one.id for one in found}):
        raise NotFoundError(f"There is no transfer {missing[0]!r}.", "`moneytrail show ACCOUNT` lists an account's.")
    if idle := [one.id for one in found if one.sender == one.receiver or not one.amount]:
        raise InputError(f"The transfer {idle[0]!r} moves no money between two accounts, so it cannot be traced.")
    return [one.key for one in found], sorted({one.receiver if request.backward else one.sender for one in found})


def _nothing_to_trace(request: Request) -> InputError:
    if request.transfers:
        return InputError("There is nothing to trace: the transfer is outside that time, or worth less than a cent.")
    who = repr(request.accounts[0]) if len(request.accounts) == 1 else "these accounts"
    when = " in that time" if request.during.is_bounded else ""
    if request.backward:
        return InputError(
            f"There is nothing to trace: no money came to {who}{when}.",
            "Without --backward, payments out are followed.",
        )
    return InputError(
        f"There is nothing to trace: no money left {who}{when}.", "--backward follows the money that came in."
    )


def _microseconds(time: datetime) -> int:
    return int(pd.Timestamp(time).as_unit("us").asm8.astype("int64"))
