"""The trace itself: one pass in time order over the accounts that hold traced money. It knows no database."""

import heapq
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from moneytrail.tracing.rules import CENT, Pot, Rule, split
from moneytrail.tracing.statements import Moment, Payment, Statement

Reader = Callable[[Collection[str]], Mapping[str, Statement]]
ACCOUNTS_AHEAD, MOMENTS_AHEAD = 50, 300  # the most that one query reads ahead, and looks at to choose them
FURTHEST_AHEAD = 5_000  # moments of one account: beyond them, what it holds now says little


@dataclass(frozen=True)
class Limits:
    end: float = math.inf  # the first time that is not followed
    hops: float = math.inf
    floor: int = 0  # an account is followed once it has received this much...
    free: int = 0  # ...or while the followed accounts have fewer moments than this


class Flow(NamedTuple):
    """Traced money in one transfer."""

    key: int
    payer: str
    payee: str
    traced: int


@dataclass
class Holder:
    """An account that the trace has reached."""

    hops: int  # the fewest transfers by which traced money came
    received: int = 0
    started: int = 0  # money that the trace began with here
    held: int = 0
    cut: int = 0  # the part of `held` that was not followed
    unseen: int = 0  # money from outside the ledger that it must have had while it held traced money
    last_arrival: int = 0
    statement: Statement | None = None  # None until it is followed
    pot: Pot | None = None  # None while it holds no traced money that can move
    next: int = 0  # its next moment
    stops: Sequence[int] = ()  # the moments that it has planned to play


@dataclass
class Walk:
    """Follow the payments in `seeds` (payer -> the keys of its transfers), each of which is traced in full.

    Traced money that comes back to a payer and leaves again in such a payment is not counted twice.
    """

    read: Reader
    seeds: Mapping[str, Collection[int]]
    rule: Rule = Rule.PRO_RATA
    backward: bool = False
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        self.holders = {account: Holder(hops=0) for account in self.seeds}
        self.flows: list[Flow] = []
        self.circled = 0  # money that came back to an account within one moment
        self._work = 0  # the moments of the followed accounts
        self._statements = dict(self.read(self.seeds))
        self._agenda: list[tuple[int, str]] = []
        self._ahead: list[tuple[int, str, int]] = []  # the next moment of each payer whose payees may be read ahead
        self._now = min((at for known in self._statements.values() for at in known.times[:1]), default=0)
        self._due: dict[str, int] = {}  # accounts with a moment now, and the traced money in its credit
        for account, keys in self.seeds.items():
            self._follow(account)
            for at in {at for at, _, _ in self._statements[account].payments(keys)}:
                heapq.heappush(self._agenda, (at, account))
        while self._agenda and self._agenda[0][0] < self.limits.end:
            self._now = self._agenda[0][0]
            while self._agenda and self._agenda[0][0] == self._now:
                self._make_due(heapq.heappop(self._agenda)[1])
            self._settle()

    def _settle(self) -> None:
        """Play the present moment: payers before their payees, so that money can pass along a chain within it."""
        while self._due:
            payers = [account for account in self._due if self._statements[account].pays_at(self.holders[account].next)]
            for account in self._in_order(payers) if len(payers) > 1 else payers or list(self._due):
                if account in self._due:
                    self._play(account)

    def _play(self, account: str) -> None:
        holder, arrived = self.holders[account], self._due.pop(account)
        moment = self._statements[account][holder.next]
        pot = holder.pot or Pot(self.rule, moment.before)
        parts = [payment.amount for payment in moment.payments]
        if self.backward and moment.unseen:  # the trail of this part ends here
            parts.append(moment.unseen)
        pot.add(moment.credit + (0 if self.backward else moment.unseen), arrived)
        if pot.traced:
            holder.unseen += moment.unseen
        shares = split(pot.take(sum(parts)), parts) if parts else []
        holder.pot, holder.next = pot if pot.traced else None, holder.next + 1
        self._plan(account, anew=bool(arrived or moment.unseen))

        seeds = self.seeds.get(account, ())
        for payment, traced in zip(moment.payments, shares, strict=False):
            holder.held -= traced
            if payment.key in seeds:
                holder.started += payment.amount - traced
                traced = payment.amount
            if traced:
                self.flows.append(Flow(payment.key, account, payment.payee, traced))
                self._arrive(payment.payee, traced, holder.hops + 1)

    def _arrive(self, account: str, traced: int, hops: int) -> None:
        holder = self.holders.get(account) or self.holders.setdefault(account, Holder(hops))
        holder.hops, holder.last_arrival = min(holder.hops, hops), self._now
        holder.received += traced
        holder.held += traced
        if holder.statement is None and holder.hops < self.limits.hops and holder.received >= self._floor:
            self._follow(account)
        if holder.statement is None:
            holder.cut += traced
        elif holder.statement.pseudo:  # it stands for no one, so it never joins two accounts
            return
        elif holder.next and holder.statement.times[holder.next - 1] == self._now:
            # It has paid already: payments of one time form a circle. The money waits for the next moment.
            self.circled += traced
            holder.pot = holder.pot or Pot(self.rule, self._balance_after(holder.statement[holder.next - 1]))
            holder.pot.mark(traced)
            self._plan(account, anew=True)
        else:
            self._make_due(account)
            self._due[account] += traced

    @property
    def _floor(self) -> int:
        return self.limits.floor if self._work >= self.limits.free else 0

    @property
    def _least_likely(self) -> int:
        """The least share of an even mix that has its payee followed, once it is rounded to the cent."""
        return max(self._floor, CENT) - CENT // 2

    def _balance_after(self, moment: Moment) -> int:
        unseen = -moment.unseen if self.backward else moment.unseen
        return moment.before + moment.credit + unseen - sum(payment.amount for payment in moment.payments)

    def _follow(self, account: str) -> None:
        statement = self.holders[account].statement = self._statement(account)
        self._work += len(statement)
        self._look_ahead(account, self._place(account))

    def _make_due(self, account: str) -> None:
        if account not in self._due:
            holder, place = self.holders[account], self._place(account)
            if holder.pot and place > holder.next:
                holder.pot.pass_over(*self._statements[account].passed(holder.next, place))
            holder.next = place  # what it did while it held no traced money shows in its balance alone
            self._due[account] = 0

    def _plan(self, account: str, anew: bool) -> None:
        """Put its next stop on the agenda. `anew` says that its pot has changed in a way that no plan foresaw."""
        holder, statement = self.holders[account], self._statements[account]
        if holder.pot and holder.next < len(statement):
            if anew or not holder.stops or holder.stops[-1] < holder.next:
                holder.stops = statement.stops(holder.next, holder.pot)
            stop = holder.stops[bisect_left(holder.stops, holder.next)]
            heapq.heappush(self._agenda, (statement.times[stop], account))

    def _place(self, account: str) -> int:
        return self._statement(account).place(self._now)

    def _statement(self, account: str) -> Statement:
        """Read an account, and some that traced money is likely to reach next: a query for each would be slow."""
        if account not in self._statements:
            wanted = {account}
            for _ in range(MOMENTS_AHEAD):
                if not self._ahead or len(wanted) >= ACCOUNTS_AHEAD:
                    break
                at, payer, place = self._ahead[0]
                if at >= self.limits.end or place > self._place(payer) + FURTHEST_AHEAD:
                    break
                heapq.heappop(self._ahead)
                self._look_ahead(payer, place + 1)
                if at >= self._now:
                    wanted.update(self._likely_payees(payer, self._statements[payer][place]))
            self._statements |= self.read(wanted)
        return self._statements[account]

    def _look_ahead(self, payer: str, start: int) -> None:
        statement, held = self._statements[payer], self.holders[payer].held
        share = 0 if payer in self.seeds and not held else self._least_likely / (held or 1)
        if (place := statement.next_payment(max(start, self._place(payer)), share)) is not None:
            heapq.heappush(self._ahead, (statement.times[place], payer, place))

    def _likely_payees(self, payer: str, moment: Moment) -> Iterator[str]:
        """A guess by an even mix. A wrong one costs time, and changes no result."""
        holder = self.holders[payer]
        mix = min(holder.held / (moment.before + moment.credit or 1), 1)
        if holder.hops + 1 < self.limits.hops:
            for payee, amount, key in moment.payments:
                traced = amount if key in self.seeds.get(payer, ()) else amount * mix
                if payee not in self._statements and traced >= self._least_likely:
                    yield payee

    def _worth_following(self, origin: str, payments: list[Payment]) -> Iterator[str]:
        """The payees that are followed, or would be if these payments took all the traced money in `origin`."""
        holder = self.holders[origin]
        most = math.inf if origin in self.seeds else holder.held
        totals: dict[str, int] = defaultdict(int)
        for payment in payments:
            totals[payment.payee] += payment.amount
        for payee, total in totals.items():
            known = self.holders.get(payee) or Holder(0)
            enough = known.received + min(total, most) >= self._floor
            if known.statement is not None or (enough and holder.hops + 1 < self.limits.hops):
                yield payee

    def _in_order(self, payers: list[str]) -> list[str]:
        """These payers and all that they reach within the moment, each before its payees except round a circle."""
        finished: list[str] = []
        seen: set[str] = set()
        for origin in sorted(payers, key=lambda account: (self.holders[account].hops, account)):
            path = [("", iter([origin]))]
            while path:
                account = next((payee for payee in path[-1][1] if payee not in seen), None)
                if account is None:
                    finished.append(path.pop()[0])
                    continue
                seen.add(account)
                statement, place = self._statement(account), self._place(account)
                payments = statement[place].payments if self._now in statement.times[place : place + 1] else []
                path.append((account, self._worth_following(origin, payments)))
            finished.pop()
        return finished[::-1]
