"""A ring in plain words. Counts, sums and days are those of its evidence, in the original currencies."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from moneytrail.flows.baseline.timeline import DAY
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.rings import typology as kind
from moneytrail.flows.rings.typology import Shape
from moneytrail.flows.signals.dormancy import silence
from moneytrail.ledger import Ledger
from moneytrail.model.thresholds import reporting_threshold
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings

_MONTH = 30  # days


@dataclass(frozen=True)
class Teller:
    """Rows are numbered as in `traffic`."""

    ledger: Ledger
    traffic: Traffic
    settings: Settings

    def reason(self, shape: Shape, rows: Ints, raised: Mapping[str, Ints], unshown: Ints) -> str:
        """`unshown` is the rest of a ring that is too large to show."""
        sentences = [self._story(shape, rows, unshown)]
        if shape.typology != kind.STRUCTURING and len(under := raised["structuring"]):
            sentences.append(f"The ring has {counted(len(under), 'transfer')} just under the reporting threshold.")
        if shape.typology != kind.CORRIDOR and len(abroad := raised["corridor"]):
            sentences.append(f"It opens a corridor to a high-risk country with {self._money(abroad)}.")
        if shape.typology != kind.DORMANT and len(raised["dormancy"]):
            sentences.append("It wakes a dormant account.")
        if len(shape.rows) < len(rows):
            sentences.append(f"The ring has {counted(len(rows) - len(shape.rows), 'further transfer')}.")
        if len(unshown):
            sentences.append("It reaches further accounts, which are not shown.")
        return " ".join(sentences)

    def _story(self, shape: Shape, ring: Ints, unshown: Ints) -> str:
        rows, traffic = shape.rows, self.traffic
        source, target, days = traffic.source[rows], traffic.target[rows], self._days(rows)
        if shape.typology == kind.CHAIN:
            return self._chain(rows)
        if shape.typology == kind.CYCLE:
            first, back = rows[source == source[0]], rows[target == source[0]]
            return (
                f"{self._who(source[0], ring)} sent {self._money(first)} round a cycle of {self._parties(source, ring)}"
                f" and got {self._money(back)} back, {days}."
            )
        if shape.typology in (kind.BIPARTITE, kind.STACK):
            between = np.intersect1d(source, target)
            payers, payees = np.setdiff1d(source, between), np.setdiff1d(target, between)
            if not len(between):
                return (
                    f"{self._parties(payers, ring)} paid {self._money(rows)} to the same {self._parties(payees, ring)}"
                    f" in {counted(len(rows), 'transfer')} {days}."
                )
            return (
                f"{self._parties(np.union1d(source, target), ring)}, {len(between)} of which both received and paid, "
                f"formed layers with shared payers and payees: {len(rows)} transfers {days}, the largest of "
                f"{self._money(rows[[traffic.value[rows].argmax()]])}."
            )
        hub, last = shape.centre[0], shape.centre[-1]
        who, paid, got = self._who(hub, ring), rows[source == hub], rows[target == hub]
        if shape.typology == kind.SCATTER_GATHER:
            return (
                f"{who} paid {self._money(paid)} to {self._others(paid, traffic.target, 'receiver')}, which paid "
                f"{self._money(rows[target == last])} to {self._who(last, ring)}, {days}."
            )
        deeds, days = " and ".join(self._deeds(paid, got)), self._days(np.concatenate([paid, got]))
        if shape.typology == kind.STRUCTURING:
            threshold = reporting_threshold(self.settings, self.ledger.base_currency).stated
            count = counted(len(paid) + len(got), "transfer")
            return f"{who} {deeds} {days}, in {count} just under the reporting threshold of {threshold}."
        if shape.typology == kind.DORMANT:
            return f"{who} {deeds} {days}, after {silence(traffic, hub, rows)} days without a transfer."
        if shape.typology == kind.CORRIDOR:
            ends = np.concatenate([self.ledger.receiver[traffic.row[paid]], self.ledger.sender[traffic.row[got]]])
            countries = ", ".join(sorted(set(self.ledger.accounts.country.iloc[ends].dropna())))
            return f"{who} {deeds} {days}: its first dealings with {countries}, on the list of high-risk countries."
        if shape.typology == kind.SURGE:
            own = np.concatenate([paid, got])
            smallest = self._money(own[[traffic.value[own].argmin()]])
            return f"{who} {deeds} {days}, in {counted(len(own), 'transfer')} of at least {smallest}."
        habit = self._habit(hub, np.concatenate([ring, unshown]), incoming=bool(len(got)))
        return f"{who} {deeds} {days}{habit}."

    def _deeds(self, paid: Ints, got: Ints) -> list[str]:
        deeds = []
        if len(got):
            deeds.append(f"received {self._money(got)} from {self._others(got, self.traffic.source, 'sender')}")
        if len(paid):
            share = f" ({part:.0%} of it)" if (part := self._share(paid, got)) and part <= 1 else ""
            deeds.append(f"paid {self._money(paid)}{share} to {self._others(paid, self.traffic.target, 'receiver')}")
        return deeds

    def _chain(self, rows: Ints) -> str:
        traffic = self.traffic
        source, target = traffic.source[rows], traffic.target[rows]
        between = np.intersect1d(source, target)
        between = between[~traffic.pseudo[between]]
        value = traffic.value[rows]
        main = max(between, key=lambda party: sorted((value[target == party].sum(), value[source == party].sum())))
        own = rows[(source == main) | (target == main)]
        deeds = " and ".join(self._deeds(rows[source == main], rows[target == main]))
        example = f"{self._who(main, rows)} {deeds} {self._days(own)}."
        if len(between) == 1:
            return example
        return (
            f"{self._parties(between, rows)} each received money and paid money on, in {len(rows)} transfers "
            f"{self._days(rows)}. Of these, {example}"
        )

    def _money(self, rows: Ints) -> str:
        """Exact sums, one for each currency."""
        totals: dict[str, Decimal] = {}
        stored = self.traffic.row[rows]
        for amount, code in zip(self.ledger.amount[stored].tolist(), self.ledger.currency[stored], strict=True):
            currency = self.ledger.currencies[code]
            totals[currency] = totals.get(currency, Decimal()) + Decimal(repr(amount))
        return " + ".join(f"{_plain(total)} {currency}".strip() for currency, total in sorted(totals.items()))

    def _share(self, part: Ints, whole: Ints) -> float | None:
        """Only within one currency can a reader check a percentage."""
        part, whole = self.traffic.row[part], self.traffic.row[whole]
        if not len(whole) or len(set(self.ledger.currency[np.concatenate([part, whole])])) > 1:
            return None
        return float(self.ledger.amount[part].sum() / self.ledger.amount[whole].sum())

    def _days(self, rows: Ints) -> str:
        days = math.ceil(np.ptp(self.traffic.second[rows]) / DAY)
        return f"within {days:,} days" if days > 1 else "within a day"

    def _accounts(self, parties: Ints | int, rows: Ints) -> list[int]:
        stored, wanted = self.traffic.row[rows], set(np.ravel(parties).tolist())
        ends = {*self.ledger.sender[stored].tolist(), *self.ledger.receiver[stored].tolist()}
        return sorted(account for account in ends if self.traffic.party[account] in wanted)

    def _who(self, party: int, ring: Ints) -> str:
        own, table = self._accounts(party, ring), self.ledger.accounts
        return f"{table.id.iat[own[0]]}" if len(own) == 1 else f"{table.owner.iat[own[0]]} (with {len(own)} accounts)"

    def _parties(self, parties: Ints, ring: Ints) -> str:
        count = len(np.unique(parties))
        return counted(count, "account" if len(self._accounts(parties, ring)) == count else "customer")

    def _others(self, rows: Ints, end: Ints, noun: str) -> str:
        """Who is at the far end: "9 first-time senders", or "2 senders and CASH"."""
        traffic = self.traffic
        direct, cash = rows[~traffic.cash[rows]], rows[traffic.cash[rows]]
        names = sorted(self._who(party, cash) for party in np.unique(end[cash]))
        if len(direct):
            new = np.isin(traffic.began[traffic.pair[direct]], traffic.second[direct]).all()
            names.insert(0, counted(len(np.unique(end[direct])), f"first-time {noun}" if new else noun))
        return " and ".join(names)

    def _habit(self, party: int, rows: Ints, incoming: bool) -> str:
        traffic = self.traffic
        months = (traffic.days - np.ptp(traffic.second[rows]) / DAY) / _MONTH
        if not traffic.ours[party] or months < 1:
            return ""
        line, noun = (traffic.received, "sender") if incoming else (traffic.sent, "receiver")
        low, high = line.find(np.array([party, party + 1]), np.zeros(2, np.int64))
        count = len(np.setdiff1d(line.row[low:high][traffic.fresh[line.row[low:high]]], rows))
        if not count:
            return f"; it has no other one-off {noun} in the ledger"
        return f"; otherwise it has {count / months:,.1f} one-off {noun}s a month"


def _plain(total: Decimal) -> str:
    """Whole amounts without decimals, others with at least two."""
    if total == total.to_integral():
        return f"{total:,.0f}"
    return f"{total:,.2f}" if total == round(total, 2) else f"{total.normalize():,f}"
