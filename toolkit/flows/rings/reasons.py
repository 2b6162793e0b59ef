"""A ring in plain words. Counts, sums and days are those of its transfers, in the original currencies."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Context as Precision
from decimal import Decimal

import numpy as np

from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.marks import FIRST, NEW
from moneytrail.flows.rings import typology as kind
from moneytrail.flows.rings.context import Context
from moneytrail.flows.rings.joining import Ring
from moneytrail.flows.rings.typology import Match, go_betweens
from moneytrail.flows.scope import CASH, Scope
from moneytrail.ledger.findings import total_of
from moneytrail.model.money import Money
from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.runtime.text import counted

_DECIMALS = 8  # a sum with more is no currency's, and is rounded
_DIGITS = 6  # to so many significant digits, or to whole units


@dataclass(frozen=True)
class Narrator:
    """Masks are over the ring's transfers."""

    scope: Scope
    ring: Ring
    holders: Mapping[int, int]  # each of the finding's accounts, with its party

    def reason(self, match: Match, context: Context) -> str:
        ring, sentences = self.ring, [self._story(match)]
        if match.typology != kind.STRUCTURING and ring.by("structuring").any():
            under = self.scope.against_threshold(ring.row)[1]
            sentences.append(f"The ring has {counted(under.sum(), 'transfer')} just under the reporting threshold.")
        if match.typology != kind.CORRIDOR and (abroad := ring.by("corridor")).any():
            sentences.append(f"It moves {self._money(ring.row[abroad])} to or from a high-risk country.")
        if match.typology != kind.DORMANT and ring.by("dormancy").any():
            sentences.append("It wakes a dormant account.")
        if (holder := kind.client_account(ring)) is not None:
            sentences.append(
                f"{self._who(holder)} passes each sum on whole, as a client account does. "
                "If it is one, name it in the setting intermediaries."
            )
        if further := int((~match.transfers).sum()):
            sentences.append(f"The ring has {counted(further, 'further transfer')}.")
        if {*context.received.tolist(), *context.paid.tolist()} - {*ring.row[match.transfers].tolist()}:
            sentences.append(self._totals(match.centre[0], context))
        if len(context.moves):
            moves = counted(len(context.moves), "move")
            sentences.append(f"The evidence also shows {moves} between one owner's own accounts.")
        return " ".join(sentences)

    def _story(self, match: Match) -> str:
        ring, own, subject = self.ring, match.transfers, match.centre[0]
        days = self._days(ring.row[own])
        if match.typology == kind.CYCLE:
            first = ring.source[own][np.lexsort((-ring.value[own], ring.second[own]))[0]]
            sent, back = (self._money(ring.row[own & (end == first)]) for end in (ring.source, ring.target))
            parties = self._parties(ring.source[own])
            return f"{self._who(first)} sent {sent} round a cycle of {parties} and got {back} back, {days}."
        if match.typology in (kind.BIPARTITE, kind.STACK):
            return self._layers(own)
        paid, got = own & (ring.source == subject), own & (ring.target == subject)
        if match.typology == kind.SCATTER_GATHER:
            last = match.centre[-1]
            return (
                f"{self._who(subject)} paid {self._money(ring.row[paid])} to {self._others(paid, 'receiver')}, which "
                f"paid {self._money(ring.row[own & (ring.target == last)])} to {self._who(last)}, {days}."
            )
        rows = ring.row[paid | got]
        deeds, count = (
            f"{self._who(subject)} {self._deeds(paid, got)} {self._days(rows)}",
            counted(len(rows), "transfer"),
        )
        if match.typology == kind.CHAIN and len(between := go_betweens(ring)) > 1:
            return (
                f"{self._parties(np.array([*between]))} each received money and paid money on, in {own.sum():,} "
                f"transfers {days}. Of these, {deeds}."
            )
        if match.typology == kind.STRUCTURING:
            currencies = (self.scope.ledger.currencies[code] for code in np.unique(self.scope.ledger.currency[rows]))
            limits = dict.fromkeys(str(self.scope.threshold.stated_for(currency)) for currency in currencies)
            return f"{deeds}, in {count} just under the reporting threshold of {' or '.join(limits)}."
        if match.typology == kind.DORMANT:
            return f"{deeds}, after {ring.marks.silence.max():,} days without a transfer."
        if match.typology == kind.CORRIDOR:
            ledger = self.scope.ledger
            ends = np.concatenate([ledger.receiver[ring.row[paid]], ledger.sender[ring.row[got]]])
            countries = ", ".join(sorted(set(ledger.accounts.country.iloc[ends[self.scope.listed[ends] >= 0]])))
            return f"{deeds}, in dealings with {countries}, on the list of high-risk countries."
        if match.typology == kind.SURGE:
            return f"{deeds}, in {count} of at least {self._money(rows[[ring.value[paid | got].argmin()]])}."
        return f"{deeds}."

    def _layers(self, own: Mask) -> str:
        rows, source, target = self.ring.row[own], self.ring.source[own], self.ring.target[own]
        if not len(between := np.intersect1d(source, target)):
            return (
                f"{self._parties(source)} paid {self._money(rows)} to {self._parties(target)} that they have in "
                f"common, in {len(rows):,} transfers {self._days(rows)}."
            )
        return (
            f"{self._parties(np.union1d(source, target))}, {len(between):,} of which both received and paid, paid each "
            f"other by several routes: {len(rows):,} transfers {self._days(rows)}, the largest of "
            f"{self._money(rows[[self.ring.value[own].argmax()]])}."
        )

    def _totals(self, subject: int, context: Context) -> str:
        """Of an outsider the ledger shows only a part."""
        sides = (("received", context.received), ("paid", context.paid))
        deeds = " and ".join(
            f"{verb} {self._money(rows)} in {counted(len(rows), 'transfer')}" if len(rows) else f"{verb} nothing"
            for verb, rows in sides
        )
        own = np.concatenate([context.received, context.paid])
        whole = "In all" if self.scope.ours[subject] else "In all that this ledger shows"
        small = len({*own.tolist()} - {*context.rows.tolist()})
        rest = f"; the evidence leaves out {counted(small, 'small one')}" if small else ""
        return f"{whole}, {self._who(subject)} {deeds} {self._days(own)}{rest}."

    def _deeds(self, paid: Mask, got: Mask) -> str:
        ring, ledger, deeds = self.ring, self.scope.ledger, []
        if got.any():
            deeds.append(f"received {self._money(ring.row[got])} from {self._others(got, 'sender')}")
        if paid.any():
            share = ""
            if got.any() and len(set(ledger.currency[ring.row[paid | got]])) == 1:  # or a reader could not check it
                part = ledger.amount[ring.row[paid]].sum() / ledger.amount[ring.row[got]].sum()
                onward = ledger.at[ring.row[paid][0]] >= ledger.at[ring.row[got][0]]
                share = (
                    f" ({min(part, 0.99) if part < 1 - 1e-9 else 1:.0%} of it)" if onward and 0.01 <= part <= 1 else ""
                )
            deeds.append(f"paid {self._money(ring.row[paid])}{share} to {self._others(paid, 'receiver')}")
        return " and ".join(deeds)

    def _others(self, own: Mask, noun: str) -> str:
        """Who is at the far end: "9 first-time senders", or "2 senders and CASH"."""
        ring, ledger = self.ring, self.scope.ledger
        far, accounts = (ring.source, ledger.sender) if noun == "sender" else (ring.target, ledger.receiver)
        names = sorted(
            ledger.accounts.id.iat[account] for account in np.unique(accounts[ring.row[own & (far == CASH)]])
        )
        if (direct := own & (far != CASH)).any():
            novelty = np.zeros(len(ring.row), int)
            novelty[ring.row.searchsorted(ring.marks.row)] = ring.marks.novelty
            _, party = np.unique(far[direct], return_inverse=True)
            newest = np.zeros(party.max() + 1, int)
            np.maximum.at(newest, party, novelty[direct])
            adjective = {FIRST: "first-time ", NEW: "little-known "}.get(newest.min(), "")
            names.insert(0, counted(len(newest), adjective + noun))
        return " and ".join(names)

    def _money(self, rows: Ints) -> str:
        total = total_of(self.scope.ledger, rows)
        rounded = Money(tuple((currency, _rounded(amount)) for currency, amount in total.parts))
        return str(total) if rounded == total else f"about {rounded}"

    def _days(self, rows: Ints) -> str:
        days = math.ceil(np.ptp(self.scope.seconds(rows)) / DAY)
        return f"within {days:,} days" if days > 1 else "within a day"

    def _who(self, party: int) -> str:
        ledger, own = self.scope.ledger, [account for account, holder in self.holders.items() if holder == party]
        if len(own) == 1:
            return ledger.called(own[0])
        name = next(iter(ledger.accounts.name.iloc[own].dropna()), None) or ledger.accounts.owner.iat[own[0]]
        return f"{name} (with {len(own)} accounts)"

    def _parties(self, parties: Ints) -> str:
        own = set(parties.tolist())
        accounts = sum(holder in own for holder in self.holders.values())
        return counted(len(own), "account" if accounts == len(own) else "account holder")


def _rounded(amount: Decimal) -> Decimal:
    if int(amount.normalize().as_tuple().exponent) >= -_DECIMALS:
        return amount
    return Precision(max(_DIGITS, amount.adjusted() + 1)).create_decimal(amount)
