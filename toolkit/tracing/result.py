"""A finished trace as tables, and in words."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import pandas as pd

from moneytrail.database import Database
from moneytrail.errors import Advised
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.transfers import transfer_table
from moneytrail.model.money import Money
from moneytrail.model.transfers import NAMED
from moneytrail.runtime.text import counted
from moneytrail.tracing.request import Request, follow
from moneytrail.tracing.rules import WHOLE, Rule, exact
from moneytrail.tracing.walk import Holder, Walk

PASSED, RESTS, ENDS, LEFT, CUT = "passed on", "rests", "trail ends", "left the ledger", "cut short"
ORIGIN, ENTERED = "origin", "entered the ledger"
MEANINGS = {
    RESTS: "rests in {} that went on paying",
    ENDS: "is in {} with no later payment in the ledger",
    LEFT: "left the ledger through {} (cash, or other banks)",
    ORIGIN: "first shows in {}",
    ENTERED: "entered the ledger through {} (cash, or other banks)",
    CUT: "was not followed beyond {}",
}
RULES = {
    Rule.PRO_RATA: "pro rata. A payment carries traced money in the proportion that the balance has it.",
    Rule.FIFO: "first in, first out. A payment spends the oldest money in the account.",
    Rule.LIFO: "last in, first out. A payment spends the newest money in the account.",
    Rule.LOWEST_BALANCE: "lowest intermediate balance. Traced money moves only when the balance falls below it.",
}


TRANSFER_COLUMNS = ["id", "sender", "receiver", "timestamp", "amount", "currency", "type", "reference"]


@dataclass(frozen=True)
class Trail:
    """What a case takes of a trace."""

    transfers: list[str]
    title: str
    notes: list[str]  # where the money is, and what was assumed


class TraceTable(pd.DataFrame):
    """A trace as Python's callers get it. Any selection of its rows still knows the trace that it came from."""

    _metadata: ClassVar[list[str]] = ["_trail"]
    _trail: Trail

    @property
    def _constructor(self) -> type["TraceTable"]:
        return TraceTable


def trail_of(table: pd.DataFrame) -> Trail:
    """The transfers of these rows of a trace, by account or by transfer."""
    ids = table["transfers"].explode().dropna() if "transfers" in table else table["id"]
    origin = getattr(table, "_trail", Trail([], "a trace", ["a trace"]))
    return replace(origin, transfers=list(dict.fromkeys(map(str, ids))))


@dataclass(frozen=True)
class Trace:
    request: Request
    walk: Walk
    currency: str
    outcomes: dict[str, str]  # by account
    names: dict[str, str]
    ids: list[str]  # of the transfers in `walk.flows`

    @classmethod
    def of(cls, db: Database, request: Request, our_bank: str | None = None) -> Self:
        currency = read_extent(db).base_currency or ""
        walk = follow(db, request, currency)
        [found] = db.read("tracing/describe", accounts=list(walk.holders), keys=[flow.key for flow in walk.flows])
        outside = {
            account
            for account, pseudo, _, bank in found["described"]
            if pseudo or (our_bank and bank not in (None, our_bank))
        }
        outcomes = {
            account: _outcome(holder, account in outside, request.backward) for account, holder in walk.holders.items()
        }
        names = {account: name for account, _, name, _ in found["described"] if name}
        return cls(request, walk, currency, outcomes, names, found["ids"])

    @cached_property
    def traced(self) -> int:
        return sum(holder.started for holder in self.walk.holders.values())

    @cached_property
    def ranked(self) -> list[tuple[str, Holder]]:
        """The accounts, those that hold most on top."""
        return sorted(self.walk.holders.items(), key=lambda item: (-item[1].held, item[1].hops, item[0]))

    def money(self, amount: int) -> str:
        return str(Money.of(exact(amount), self.currency))

    def accounts(self) -> pd.DataFrame:
        carriers = defaultdict(list)
        for flow, transfer in zip(self.walk.flows, self.ids, strict=True):
            carriers[flow.payee].append(transfer)
        ids, holders = zip(*self.ranked, strict=True)
        table = {
            "account": ids,
            "received": [holder.received / WHOLE for holder in holders],
            "held": [holder.held / WHOLE for holder in holders],
            "hops": [holder.hops for holder in holders],
            "outcome": [self.outcomes[account] for account in ids],
            "name": pd.array([self.names.get(account) for account in ids], "str"),
            "currency": self.currency,
            "rule": self.request.rule.value,
            "transfers": [carriers[account] for account in ids],
        }
        return pd.DataFrame(table)

    def transfers(self, db: Database, largest: int | None = None) -> pd.DataFrame:
        """The transfers that carried traced money, in time order. `traced` is that part, in the base currency."""
        flows = sorted(self.walk.flows, key=lambda flow: -flow.traced)[:largest]
        table = transfer_table(db, [flow.key for flow in flows])
        table = table[[*TRANSFER_COLUMNS, *(name for name in NAMED if table[name].notna().any())]]
        table["traced"], table["traced_currency"] = [flow.traced / WHOLE for flow in flows], self.currency
        return table.sort_values(["timestamp", "id"], ignore_index=True)

    def table(self, db: Database, by_transfer: bool) -> TraceTable:
        table = TraceTable(self.transfers(db) if by_transfer else self.accounts())
        table._trail = Trail(self.ids, f"a trace of {self._subject()}", self.notes)
        rule = self.request.rule.value
        table.attrs = {"traced": exact(self.traced), "currency": self.currency, "rule": rule, "notes": [*self.notes]}
        return table

    @cached_property
    def notes(self) -> list[str]:
        return [self.headline(), *self.whereabouts(), *self.assumptions()]

    def headline(self) -> str:
        reach = f"{counted(len(self.ids), 'transfer')} among {counted(len(self.outcomes), 'account')}"
        return f"Traced {self._subject()}, through {reach}."

    def _subject(self) -> str:
        request = self.request
        starts, kind = (request.accounts, "account") if request.accounts else (request.transfers, "transfer")
        start = f"{kind} {starts[0]}" if len(starts) == 1 else counted(len(starts), kind)
        return f"{self.money(self.traced)} {'backward' if request.backward else 'forward'} from {start}"

    def whereabouts(self) -> list[str]:
        """Where the traced amount is. The parts add up to it."""
        parts: dict[str, list[int]] = defaultdict(list)
        for account, holder in self.walk.holders.items():
            outcome = self.outcomes[account]
            cut = 0 if outcome in (LEFT, ENTERED) else holder.cut
            for kind, amount in ((CUT, cut), (outcome, holder.held - cut)):
                if amount:
                    parts[kind].append(amount)
        return [
            f"{self.money(sum(amounts))} ({sum(amounts) / self.traced:.1%}) "
            f"{meaning.format(counted(len(amounts), 'account'))}."
            for kind, meaning in MEANINGS.items()
            if (amounts := parts[kind])
        ]

    def assumptions(self) -> list[str]:
        """The rule, what was assumed, and what was cut short."""
        request, walk = self.request, self.walk
        notes = [f"Rule: {RULES[request.rule]}", f"The ledger has no opening balances. {self._openings()}"]
        if walk.circled:
            notes.append(
                f"{self.money(walk.circled)} came back to an account through transfers with the same time. "
                "It was not passed on again until that account's next payment."
            )
        if edge := request.during.start if request.backward else request.during.end:
            notes.append(f"Transfers {'before' if request.backward else 'from'} {edge.isoformat()} were not followed.")
        cut = [
            holder
            for account, holder in walk.holders.items()
            if holder.cut and self.outcomes[account] not in (LEFT, ENTERED)
        ]
        if any(holder.hops >= walk.limits.hops for holder in cut):
            notes.append(Advised(f"Cut short at {counted(int(walk.limits.hops), 'hop')}.", "--max-hops sets that."))
        if any(holder.hops < walk.limits.hops for holder in cut):
            after = "as the trace grew large, " if walk.limits.free else ""
            notes.append(
                Advised(
                    f"Cut short: {after}an account was followed only once it had received "
                    f"{self.money(walk.limits.floor)}.",
                    "--min-amount 0 follows every cent.",
                )
            )
        return notes

    def _openings(self) -> str:
        holders = self.walk.holders.values()
        if self.request.zero_opening:
            short = [holder.unseen for holder in holders if holder.unseen]
            return (
                f"They are taken as 0. While holding traced money, {counted(len(short), 'account')} paid "
                f"{self.money(sum(short))} more than had come in. That is taken as other money, which came when needed."
            )
        statements = [holder.statement for holder in holders if holder.received and holder.statement]
        openings = [statement.opening for statement in statements if statement.opening and not statement.pseudo]
        return "Each is taken as the least that keeps its account from being overdrawn: " + (
            f"{self.money(sum(openings))} of other money in {counted(len(openings), 'account')}."
            if openings
            else "0 for every account that traced money reached."
        )


def _outcome(holder: Holder, outside: bool, backward: bool) -> str:
    if not holder.held:
        return PASSED
    if outside:
        return ENTERED if backward else LEFT
    if holder.statement is None or holder.cut == holder.held:
        return CUT
    if backward:
        return ORIGIN
    return ENDS if holder.statement.next_payment(holder.statement.place(holder.last_arrival)) is None else RESTS
