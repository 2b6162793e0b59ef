"""The transfers that signals read: between parties, each marked with the kind of relationship that it belongs to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from moneytrail.errors import LimitError
from moneytrail.flows.baseline.routine import in_a_lone_batch, in_a_run
from moneytrail.flows.baseline.sizes import Sizes, rung
from moneytrail.flows.baseline.timeline import DAY, MOST_PARTIES, Timeline
from moneytrail.ledger import Ledger
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.settings import Settings

BRIEF = 7  # days: a pair that deals for no longer than this has no standing relationship
HORIZON = 21  # days: the longest that one step of a scheme is taken to last
_CUSTOM = 0.2  # where more brief relationships than this are mutual, paying back is the mark of ordinary business


@dataclass(frozen=True)
class Traffic:
    """A party is an owner with all their accounts, or an account whose owner is unknown.

    Moves within a party and zero amounts are left out. A pseudo-account such as CASH is on no timeline, so it joins
    nobody; its transfers count at their other end.
    """

    party: Ints  # by account
    pseudo: Mask  # by party
    ours: Mask  # by party: the ledger holds its whole history
    row: Ints  # in the ledger
    source: Ints
    target: Ints
    second: Ints  # since the first transfer, ascending
    value: Floats
    rung: Ints  # the value on the ladder of `sizes`
    cash: Mask
    pair: Ints  # numbers the two parties, whichever of them pays
    repeats: Ints  # by pair: its number of transfers
    began: Ints  # by pair: the second of its first
    brief: Mask  # the pair dealt for one to three weeks at most (longer in a longer ledger), and never before or after
    fresh: Mask  # one transfer for each direction of a brief relationship: the first
    regular: Mask  # the pair deals about weekly or more slowly, as with wages and rent
    sent: Timeline
    received: Timeline

    @classmethod
    def of(cls, ledger: Ledger, settings: Settings) -> Self:
        party, pseudo, ours = _parties(ledger, settings)
        source, target = party[ledger.sender], party[ledger.receiver]
        row = np.flatnonzero((source != target) & (ledger.value > 0) & ~(pseudo[source] & pseudo[target]))
        source, target, value = source[row], target[row], ledger.value[row]
        second = ledger.at[row].astype("datetime64[s]").astype(np.int64)
        second -= second[:1].sum()
        cash = pseudo[source] | pseudo[target]
        pair, keys = pd.factorize(np.minimum(source, target).astype(np.int64) << 32 | np.maximum(source, target))
        count, upward = np.bincount(pair), np.bincount(pair, source < target)
        began, ended = np.full(len(keys), np.iinfo(np.int64).max), np.zeros(len(keys), np.int64)
        np.minimum.at(began, pair, second)
        np.maximum.at(ended, pair, second)
        days = second.max(initial=0) / DAY + 1
        brief, mutual = ended - began <= np.clip(days / 16, BRIEF, HORIZON) * DAY, (upward > 0) & (upward < count)
        if (brief & mutual).sum() > _CUSTOM * brief.sum():
            brief &= ~mutual
        regular = ~brief & (ended - began >= (count - 1) * (BRIEF - 1) * DAY)
        fresh = brief[pair] & ~cash & _firsts(2 * pair + (source < target), second, value)
        sent, received = (_timeline(end, pseudo, second) for end in (source, target))
        usual = regular[pair] & ~cash
        runs = (in_a_run(line, fresh, usual, days) for line in (sent, received))
        regular[pair[np.concatenate([*runs, in_a_lone_batch(sent, fresh, days)])]] = True
        brief &= ~regular
        return cls(
            party=party,
            pseudo=pseudo,
            ours=ours,
            row=row.astype(np.int32),
            source=source,
            target=target,
            second=second,
            value=value,
            rung=rung(value),
            cash=cash,
            pair=pair.astype(np.int32),
            repeats=count,
            began=began,
            brief=brief[pair] & ~cash,
            fresh=fresh & brief[pair],
            regular=regular[pair] & ~cash,
            sent=sent,
            received=received,
        )

    def __len__(self) -> int:
        return len(self.row)

    @property
    def parties(self) -> int:
        return len(self.pseudo)

    @cached_property
    def tick(self) -> float:
        """The ledger's resolution in days: 1 where it has dates without times."""
        gaps = np.diff(self.second)
        return min(float(np.median(gaps[gaps > 0])) / DAY, 1.0) if gaps.any() else 1.0

    @property
    def days(self) -> float:
        return float(self.second.max(initial=0)) / DAY + self.tick

    @property
    def horizon(self) -> float:
        """What lies within so many days of a transfer may be the same scheme, and is not used to excuse it."""
        return min(HORIZON, self.days / 4)

    @cached_property
    def sizes(self) -> Sizes:
        return Sizes.of(self.rung)

    @cached_property
    def both(self) -> Timeline:
        return self.sent.merged(self.received)


def _parties(ledger: Ledger, settings: Settings) -> tuple[Ints, Mask, Mask]:
    accounts = ledger.accounts
    pseudo = accounts.pseudo.to_numpy(bool)
    party, owners = pd.factorize(accounts.owner.where(~pseudo & accounts.owner.ne("")))
    alone = party < 0
    if len(owners) + alone.sum() > MOST_PARTIES:
        raise LimitError(f"Flow signals take at most {MOST_PARTIES:,} customers. Split the ledger by period.")
    party[alone] = len(owners) + np.arange(alone.sum())
    ours = np.bincount(party, ledger.ours(settings.our_bank)) > 0
    return party.astype(np.int32), np.bincount(party, pseudo) > 0, ours


def _firsts(group: Ints, second: Ints, value: Floats) -> Mask:
    """The first transfer of each group. Order within a tie means nothing, so there the largest is first."""
    groups = group.max(initial=0) + 1
    began, largest, first = np.full(groups, np.iinfo(np.int64).max), np.zeros(groups), np.full(groups, -1)
    np.minimum.at(began, group, second)
    rows = np.flatnonzero(second == began[group])
    np.maximum.at(largest, group[rows], value[rows])
    rows = rows[value[rows] == largest[group[rows]]]
    first[group[rows]] = rows
    mask = np.zeros(len(group), bool)
    mask[first[first >= 0]] = True
    return mask


def _timeline(party: Ints, pseudo: Mask, second: Ints) -> Timeline:
    rows = np.flatnonzero(~pseudo[party])
    return Timeline.of(rows, party[rows], second)
