"""What a verdict or a suppression covers: what its author saw, known by content. This says what is materially new."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from moneytrail.model.alerts import WATCHLIST, Alert
from moneytrail.model.money import Movement, counted_once
from moneytrail.model.transfers import Transfer, parties, total
from moneytrail.runtime.text import counted, few

MATERIAL = 0.2  # of the money, or of the accounts, that were seen
FEWEST_NEW_ACCOUNTS = 2
PAY_PERIOD = timedelta(days=25)  # short enough never to hold two monthly payments


@dataclass(frozen=True)
class Seen:
    transfers: Sequence[Transfer]
    typologies: Collection[str]
    threshold: float  # the reporting threshold: so much money is material, however much was seen

    @cached_property
    def accounts(self) -> set[str]:
        return parties(self.transfers)

    def is_material(self, transfers: Sequence[Transfer]) -> bool:
        return 0 < _value(transfers) >= self._least_material

    @cached_property
    def _least_material(self) -> float:
        # Against the money counted once: passing the same sum on a tenth time is not a tenth more.
        once = counted_once(Movement(one.timestamp, one.sender, one.receiver, abs(one.value)) for one in self.transfers)
        return min(MATERIAL * float(once), self.threshold) if self.transfers else self.threshold


def unseen(transfers: Sequence[Transfer], seen: Sequence[Transfer]) -> list[Transfer]:
    """Those that are not among the seen. Each seen one answers for one, so a second like payment is new.

    The time, the money and both accounts must agree. Ids prove nothing: a new export may renumber the payments, and a
    corrected one may send the same payment to someone else.
    """
    left, new = Counter(map(_content, seen)), []
    for one in transfers:
        left[content := _content(one)] -= 1
        if left[content] < 0:
            new.append(one)
    return new


def together(*copies: Sequence[Transfer]) -> list[Transfer]:
    """All that several rulings or filings hold. A payment that two of them hold still answers for one."""
    held: list[Transfer] = []
    for copy in copies:
        held += unseen(copy, held) if held else copy
    return held


def explains(accounts: Collection[str], transfers: Sequence[Transfer]) -> bool:
    """Whether one of these accounts is at an end of every transfer. A mere member must not hide a whole ring."""
    return bool(transfers) and all(one.sender in accounts or one.receiver in accounts for one in transfers)


def news_of_alert(alert: Alert, new: Sequence[Transfer], seen: Seen) -> str | None:
    """Why a verdict on an alert, or its suppression, no longer covers it. `new` are its unseen transfers."""
    many_strangers = len(parties(new) - seen.accounts) >= max(MATERIAL * len(seen.accounts), FEWEST_NEW_ACCOUNTS)
    if new and (seen.is_material(new) or many_strangers or _behaves_otherwise(alert, seen)):
        return _told(alert, new, seen)
    return None


def news_of_account(alert: Alert, new: Sequence[Transfer], seen: Seen) -> str | None:
    """Why an account's suppression does not cover an alert. It covers more of the same, at the same pace."""
    with_strangers = [transfer for transfer in new if not parties([transfer]) <= seen.accounts]
    is_faster = seen.is_material(new) and _busiest([*seen.transfers, *new]) > (1 + MATERIAL) * _busiest(seen.transfers)
    is_other = seen.is_material(new) and _behaves_otherwise(alert, seen)
    if is_faster or is_other or seen.is_material(with_strangers):
        return _told(alert, new, seen)
    return None


def _content(transfer: Transfer) -> tuple[object, ...]:
    return transfer.timestamp, transfer.amount, transfer.currency, transfer.sender, transfer.receiver


def _behaves_otherwise(alert: Alert, seen: Seen) -> bool:
    """A watchlist hit that names an alert, or has ceased to, is no change in what anyone does."""
    before = set(seen.typologies) - {WATCHLIST}
    return bool(before) and alert.typology not in (*before, WATCHLIST)


def _busiest(transfers: Sequence[Transfer]) -> float:
    """The most money within one pay period."""
    ordered, first, running, most = sorted(transfers, key=lambda one: one.timestamp), 0, 0.0, 0.0
    for transfer in ordered:
        running += abs(transfer.value)
        while transfer.timestamp - ordered[first].timestamp > PAY_PERIOD:
            running, first = running - abs(ordered[first].value), first + 1
        most = max(most, running)
    return most


def _value(transfers: Sequence[Transfer]) -> float:
    return sum(abs(transfer.value) for transfer in transfers)


def _told(alert: Alert, new: Sequence[Transfer], seen: Seen) -> str:
    strangers = sorted(parties(new) - seen.accounts)
    text = f"Not seen before: {counted(len(new), 'transfer')} of {total(new)}"
    text += f", with {counted(len(strangers), 'new account')} ({few(strangers)})." if strangers else "."
    if _behaves_otherwise(alert, seen):
        text += f" Its typology is now {alert.typology}, where it was {' and '.join(sorted(seen.typologies))}."
    return text
