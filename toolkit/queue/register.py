"""Ids that last. The register holds every version of every alert, and is only ever added to."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from moneytrail.model.alerts import GROWN, NEW, SCREENING, Alert, AlertVersion, Content
from moneytrail.model.records import properties_of


class Register:
    def __init__(self, versions: Sequence[AlertVersion], run: str, revision: str, at: datetime) -> None:
        """`versions` are the stored ones, the oldest first. The other arguments describe the present run."""
        self.added: list[AlertVersion] = []
        self._run, self._revision, self._at = run, revision, at
        self._count = len(versions)
        self._history: dict[str, list[AlertVersion]] = {}
        for version in versions:
            self._history.setdefault(version.alert, []).append(version)

    def claims(self, alerts: Sequence[Alert]) -> list[list[str]]:
        """By alert, the known ids that it continues, the oldest first.

        An id goes to the alert that holds most of its first evidence, so two rings that merge and part again each get
        their own back. Failing that, it goes to an alert on the same suspects.
        """
        holders, suspected = defaultdict(list), defaultdict(list)
        for place, alert in enumerate(alerts):
            for mark in _marks(alert):
                holders[mark].append(place)
            for account in _suspects(alert):
                suspected[account].append(place)

        def shared(version: AlertVersion) -> Counter[int]:
            found = Counter(place for mark in _marks(version) for place in holders.get(mark, ()))
            return Counter({place: count for place, count in found.items() if _may_share(version, alerts[place])})

        claims: list[list[str]] = [[] for _ in alerts]
        for id, history in self._history.items():
            ends = history[0], history[-1]
            first, last = map(shared, ends)
            people = Counter(place for account in _suspects(ends[1]) for place in suspected.get(account, ()))
            # Two unrelated alerts may each hold an ordinary payment between their accounts, so one is not enough.
            heirs = [
                (-first[place], -last[place], -people[place], place)
                for place in {*first, *last, *people}
                if _subjects(ends[1]) & _subjects(alerts[place])
                or 2 * first[place] >= len(_marks(ends[0])) > 0
                or 2 * last[place] >= min(len(_marks(ends[1])), len(_marks(alerts[place]))) > 0
                or 2 * people[place] >= min(len(_suspects(ends[1])), len(_suspects(alerts[place]))) > 0
            ]
            if heirs:
                claims[min(heirs)[-1]].append(id)
        return claims

    def enter(self, alert: Alert, claims: Sequence[str]) -> Alert:
        """The alert under the oldest id that it continues, or a new one, and with its history."""
        id, *aliases = claims or [self._new_id(alert)]
        history, content = self._history.setdefault(id, []), properties_of(alert, Content)
        if not history or properties_of(history[-1], Content) != content:
            self._count += 1
            stamp: dict[str, Any] = {"run": self._run, "revision": self._revision, "at": self._at}
            self.added.append(AlertVersion(**content | stamp, alert=id, number=self._count))
            history.append(self.added[-1])
        # Against what was shown before the ledger last changed, so that a rerun does not wipe the week's marks.
        earlier = [one for name in claims for one in self._history[name] if one.revision != self._revision]
        added = len(set(alert.transfers).difference(*(version.transfers for version in earlier)))
        return replace(
            alert,
            id=id,
            aliases=aliases,
            first_raised=history[0].at,
            first_run=history[0].run,
            version=history[-1].number,
            change=NEW if not earlier else GROWN if added else None,
            added=added,
        )

    def _new_id(self, alert: Alert) -> str:
        digest = hashlib.sha256(repr(sorted(_marks(alert))).encode())
        while (id := f"A-{digest.hexdigest()[:10]}") in self._history:
            digest.update(b"again")
        return id


def _marks(alert: Content) -> list[tuple[str, str]]:
    """What an alert is known by. A bank's shift may share transfers with a ring, and is still another matter."""
    return [*(("subject", name) for name in _subjects(alert)), *(("transfer", id) for id in alert.conduct)]


def _subjects(alert: Content) -> set[str]:
    """Of a watchlist hit it is the holder, whichever entries they match."""
    names = alert.listings or ([alert.subject] if alert.subject else [])
    return {name.rpartition(":")[0] for name in names} if alert.listings or alert.detector == SCREENING else set(names)


def _suspects(alert: Content) -> list[str]:
    return [] if alert.subject else alert.suspects


def _may_share(one: Content, other: Content) -> bool:
    """A later file may use a transfer's id again, for a payment at another time or between other accounts."""
    is_same_time = one.start <= other.end and other.start <= one.end
    return bool(_subjects(one) & _subjects(other)) or (
        is_same_time and not set(one.accounts).isdisjoint(other.accounts)
    )
