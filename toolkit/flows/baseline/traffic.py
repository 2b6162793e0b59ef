"""The transfers of one window, each marked with what was known of its parties before it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from moneytrail.flows.baseline import intermediaries, relationships
from moneytrail.flows.baseline.amounts import BINS, Amounts, amount_bin
from moneytrail.flows.baseline.summary import NEVER, Summary, pair_key
from moneytrail.flows.baseline.timeline import DAY, FOR_EVER, Timeline
from moneytrail.flows.outliers import absurd
from moneytrail.flows.parameters import FlowParameters
from moneytrail.flows.scope import CASH, Scope
from moneytrail.flows.steps import Step
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled


class Precedents(NamedTuple):
    entries: Floats
    weight: Floats  # of those
    days: Floats  # that they cover


@dataclass(frozen=True)
class Traffic:
    """Moves within a party, and zero or absurd amounts, are left out.

    Cash and intermediaries are on no timeline, so they join nobody. Their transfers count at the other end.
    """

    scope: Scope
    past: Summary
    start: int  # seconds since 1970
    began: int  # the same, when the ledger's traffic got going
    absurd: Ints  # the ledger rows that were left out for their amounts
    intermediary: Mask  # by party
    newcomer: Mask  # by party: it has only just become one, and is searched like any other
    pairs: Ints  # each pair's `pair_key`, ascending
    remembered: Ints  # by pair: its place in `past`, or -1
    amounts: Amounts  # of the window and, fading, of its past
    # By transfer
    row: Ints  # in the ledger
    source: Ints
    target: Ints
    pair: Ints
    second: Ints  # since `start`, ascending
    value: Floats
    bin: Ints  # its `amount_bin`
    clean: Mask  # no earlier step found it suspect
    cash: Mask
    new: Mask  # it goes beyond what the two parties have established
    outgrown: Mask  # it is new, but more than a token was established
    opens: Mask  # it is the first of an episode of new transfers one way, and neither party is an intermediary
    answered: Mask  # it is new, and the other party pays back within the episode
    sent: Timeline
    received: Timeline

    @classmethod
    def of(cls, scope: Scope, step: Step, past: Summary, clean: Mask) -> Self:
        """`clean` is by row of the window."""
        p, (source, target), value = scope.parameters, scope.ends(step.window), scope.ledger.value[step.window]
        left_out = absurd(value, p)
        kept = np.flatnonzero((source != target) & (value > 0) & ~left_out)
        source, target, value, row = source[kept], target[kept], value[kept], kept + step.window.start
        second, cash, bins = scope.seconds(row) - step.start, (source == CASH) | (target == CASH), amount_bin(value)
        pairs, pair = np.unique(pair_key(source, target), return_inverse=True)
        link = 2 * pair + (source < target)
        amounts = Amounts.of(past.amounts + np.bincount(bins, minlength=BINS))

        began = past.began
        if began == NEVER and len(row):  # a few early rows show nothing of who deals with whom
            began = step.start + int(second[max(int(p.thin_start * len(row)) - past.rows, 0)])
        material = ~cash & (value >= p.token * amounts.quantile(0.5))
        columns = source[material], target[material], link[material], second[material], clean[kept][material]
        intermediary, newcomer = intermediaries.recognised(*columns, scope.parties, max(began - step.start, 0), p)
        intermediary |= scope.named | past.intermediary
        apart = intermediary.copy()
        apart[CASH] = True
        sent = Timeline.of(rows := np.flatnonzero(~apart[source]), source[rows], second)
        received = Timeline.of(rows := np.flatnonzero(~apart[target]), target[rows], second)

        remembered = past.find(pairs)
        unseen_until = began + p.month * DAY - step.start
        presumed = np.zeros(len(row))
        if unseen_until > 0:
            presumed = relationships.sequels(pair, second, value, p.episode * DAY)[0]
            presumed *= (second < unseen_until) & clean[kept]
        known, opens, answered = relationships.novelty(
            link,
            second,
            value,
            clean[kept],
            np.append(past.pair_money, 0)[remembered],
            presumed,
            p.episode * DAY,
            p.outgrown,
        )
        new = (known * p.outgrown < 1) & ~cash
        opens &= ~apart[source] & ~apart[target]
        opens[relationships.superseded(np.flatnonzero(opens), pair, second, value, p.slight)] = False
        last = second.max(initial=0)
        routine = [
            *(relationships.in_a_pay_run(line, opens, ~new & ~cash, last / DAY + 1, p) for line in (sent, received)),
            relationships.in_a_first_batch(sent, opens, unseen_until, last, p),
        ]
        opens[np.concatenate(routine)] = new[np.concatenate(routine)] = False
        return cls(
            scope=scope,
            past=past,
            start=step.start,
            began=began,
            absurd=np.flatnonzero(left_out) + step.window.start,
            intermediary=intermediary,
            newcomer=newcomer,
            pairs=pairs,
            remembered=remembered,
            amounts=amounts,
            row=row,
            source=source,
            target=target,
            pair=pair,
            second=second,
            value=value,
            bin=bins,
            clean=clean[kept],
            cash=cash,
            new=new,
            outgrown=new & (known * p.slight > 1),
            opens=opens,
            answered=answered,
            sent=sent,
            received=received,
        )

    def __len__(self) -> int:
        return len(self.row)

    @property
    def p(self) -> FlowParameters:
        return self.scope.parameters

    @property
    def parties(self) -> int:
        return self.scope.parties

    @cached_property
    def tick(self) -> float:
        """The ledger's resolution in days: 1 where it has dates without times."""
        gaps = np.diff(self.second)
        return min(float(np.median(gaps[gaps > 0])) / DAY, 1.0) if gaps.any() else 1.0

    @cached_property
    def days(self) -> float:
        return float(np.ptp(self.second)) / DAY + self.tick

    @cached_property
    def both(self) -> Timeline:
        return self.sent.merged(self.received)

    @cached_property
    def activity(self) -> Ints:
        """By party, its transfers in the window."""
        return self.sent.totals(self.parties) + self.received.totals(self.parties)

    @cached_property
    def customers(self) -> int:
        return int((self.scope.ours & (self.activity > 0)).sum())

    def without_past(self, second: Ints) -> Mask:
        """Whether the ledger had not yet shown a month's traffic."""
        return second < self.began + self.p.month * DAY - self.start

    @cached_property
    def early(self) -> int:
        """Until this second the window shows too little of the past. Only a ledger's first rows are scored there."""
        return max(self.began - self.start, 0) + self.p.month * DAY

    def precedents(self, line: Timeline, at: Timeline, days: int, weight: Floats | None = None) -> Precedents:
        """For each entry of `at`: its party's clean entries on `line` over `days` earlier.

        Early in the window, those as much later count too. `weight` is aligned to `line`.
        """
        span = int(self.second[0]), int(self.second[-1]), self.early
        weight = np.empty(0) if weight is None else weight
        return Precedents(*_precedents(line.key, self.clean[line.row], weight, at.party, at.second, days * DAY, *span))

    def summarised(self, until: int, clean: Mask) -> Summary:
        """The past of a window that starts at `until`. `clean` is by transfer, and settled up to then."""
        past, p = self.past, self.p
        old = slice(int(self.second.searchsorted(until - self.start)))
        source, target, value, clean = self.source[old], self.target[old], self.value[old], clean[old]
        at, fading = self.second[old] + self.start, 0.5 ** ((until - self.start) / DAY / p.memory)
        opened, usual = clean & self.opens[old], clean & ~self.opens[old]
        last, largest = past.last.copy(), past.largest.copy()
        for end in (source, target):
            np.maximum.at(last, end, at)
            np.maximum.at(largest, end, value * clean)
        pair_last = np.full(len(self.pairs), NEVER)
        np.maximum.at(pair_last, self.pair[old], at)
        seen = pair_last > NEVER
        pair = np.concatenate([past.pair, self.pairs[seen]])
        money = np.concatenate([past.pair_money, np.bincount(self.pair[old], value * clean, len(seen))[seen]])
        order = np.argsort(pair, kind="stable")
        first = np.flatnonzero(np.diff(pair[order], prepend=-1))
        pair_last = np.maximum.reduceat(np.concatenate([past.pair_last, pair_last[seen]])[order], first)
        alive = pair_last >= until - p.forgetting * DAY

        def counted(before: Floats, weight: Mask, *ends: Ints) -> Floats:
            return np.asarray(fading * before + sum(np.bincount(end, weight, len(before)) for end in ends))

        return Summary(
            payees=counted(past.payees, opened, source),
            payers=counted(past.payers, opened, target),
            transfers=counted(past.transfers, usual, source, target),
            last=last,
            largest=largest,
            intermediary=self.intermediary,
            pair=pair[order[first]][alive],
            pair_money=np.add.reduceat(money[order], first)[alive],
            pair_last=pair_last[alive],
            amounts=counted(past.amounts, clean, self.bin[old]),
            openings=fading * past.openings + float(opened.sum()),
            rows=past.rows + len(value),
            began=self.began if self.began < until else NEVER,
        )


@compiled
def _precedents(
    key: Ints, clean: Mask, weight: Floats, party: Ints, second: Ints, gap: int, first: int, last: int, early: int
) -> tuple[Floats, Floats, Floats]:
    """One pass over both timelines, which ascend."""
    counts, totals, days = np.zeros(len(party)), np.zeros(len(party)), np.zeros(len(party))
    before = after = end = 0
    count = total = later = later_total = 0.0
    for i in range(len(party)):
        own = np.int64(party[i]) * (FOR_EVER + 1)
        if i == 0 or party[i] != party[i - 1]:
            while end < len(key) and key[end] < own:
                end += 1
            before = after = end
            count = total = later = later_total = 0.0
            while end < len(key) and key[end] <= own + FOR_EVER:
                later, later_total = later + clean[end], later_total + (clean[end] * weight[end] if len(weight) else 0)
                end += 1
        while before < end and key[before] < own + second[i] - gap:
            count, total = count + clean[before], total + (clean[before] * weight[before] if len(weight) else 0)
            before += 1
        counts[i], totals[i], days[i] = count, total, max(second[i] - gap - first, 0) / DAY
        if second[i] < early:
            while after < end and key[after] <= own + second[i] + gap:
                later, later_total = (
                    later - clean[after],
                    later_total - (clean[after] * weight[after] if len(weight) else 0),
                )
                after += 1
            counts[i], totals[i] = count + later, total + later_total
            days[i] += max(last - second[i] - gap, 0) / DAY
    return counts, totals, days
