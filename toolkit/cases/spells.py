"""How long an alert or an account has been put aside. A renewal must not escape the check on one long spell."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from moneytrail.cases.coverage import explains
from moneytrail.model.alerts import Alert
from moneytrail.model.entries import AWAITED, Decision, Entry, Lift, Review, Suppression
from moneytrail.model.transfers import Transfer

# Days for which one person may put an alert aside. It is no setting, as each analyst's folder has its own of those.
LONGEST_ALONE = 90
# "90d" lasts through its last day, which a change of the clocks may lengthen.
_LONGEST = timedelta(days=LONGEST_ALONE + 1, hours=1)
_REMEMBERED = timedelta(days=365)


@dataclass(frozen=True)
class Spell:
    """The time for which a suppression or an inconclusive verdict has held."""

    names: list[str]
    start: datetime
    end: datetime


class Spells:
    """Those of the last year."""

    def __init__(self, entries: Sequence[Entry], now: datetime) -> None:
        self._now, self._spells = now, sorted(_spells(entries, now), key=lambda spell: spell.start)
        self._names = {name for spell in self._spells for name in spell.names}

    def names_of(self, alert: Alert, transfers: Sequence[Transfer], also: Collection[str] = ()) -> set[str]:
        """Its ids, and the accounts that were or `also` will be suppressed, if they could hide all of it."""
        accounts = {account for account in alert.accounts if account in self._names or account in also}
        return {*alert.names, *(accounts if explains(accounts, transfers) else ())}

    def is_too_long(self, names: Collection[str], until: datetime) -> bool:
        """Whether one more spell, from now on, would take these past what one person may do."""
        total, reached = until - self._now, self._now - _REMEMBERED
        for spell in self._spells:
            if spell.end > reached and any(name in names for name in spell.names):
                total, reached = total + (spell.end - max(spell.start, reached)), spell.end
        return total > _LONGEST


def _spells(entries: Sequence[Entry], now: datetime) -> Iterator[Spell]:
    approved = {entry.reviews: entry.at for entry in entries if isinstance(entry, Review) and entry.approved}
    lifted = {number: entry.at for entry in entries if isinstance(entry, Lift) for number in entry.lifts}
    next_verdict: dict[str, datetime] = {}
    for ruling in reversed([entry for entry in entries if isinstance(entry, Decision | Suppression)]):
        if not (start := approved.get(ruling.number) if ruling.check == AWAITED else ruling.at):
            continue
        ends = [now, ruling.until or start, lifted.get(ruling.number, now)]
        if (end := min(*ends, *(next_verdict.get(name, now) for name in ruling.names))) > start:
            yield Spell(ruling.names, start, end)
        if isinstance(ruling, Decision):
            next_verdict |= dict.fromkeys(ruling.names, start)
