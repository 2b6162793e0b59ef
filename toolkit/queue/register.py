"""Ids that last. The register holds every version of every alert, and is only ever added to."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

Record = dict[str, Any]
NEW, GROWN = "new", "grown"
# What a person is shown of an alert, apart from its score. A change in any makes a new version.
SHOWN = (
    *("subject", "typology", "reason", "start", "end", "amount", "turnover", "currency", "totals"),
    *("accounts", "roles", "transfers"),
)


class Register:
    def __init__(self, versions: Sequence[Record], run: str, revision: str, at: datetime) -> None:
        """`versions` are the stored ones, the oldest first. The other arguments describe the present run."""
        self.stamp: Record = {"run": run, "revision": revision, "at": at}
        self.added: list[Record] = []
        self._count = len(versions)
        self._history: dict[str, list[Record]] = {}
        for version in versions:
            self._history.setdefault(version["alert"], []).append(version)

    def enter(self, alerts: Sequence[Record]) -> list[Record]:
        """The alerts, best first, each with its id and history. An alert takes the oldest id that falls to it."""
        entered = []
        for alert, claims in zip(alerts, self._claims(alerts), strict=True):
            name, *aliases = claims or [self._new_id(alert)]
            history = self._history.setdefault(name, [])
            if not history or any(history[-1].get(fact) != alert.get(fact) for fact in SHOWN):
                self._count += 1
                version = {fact: alert.get(fact) for fact in SHOWN} | {"alert": name, "number": self._count}
                self.added.append(version)
                history.append(version | self.stamp)
            entered.append(alert | self._origin(name) | self._change(alert, claims) | {"aliases": aliases})
        return entered

    def lapsed(self, entered: Sequence[Record]) -> list[Record]:
        """The alerts that were raised once and are not among these, as they were last shown."""
        present = {name for alert in entered for name in (alert["id"], *alert["aliases"])}
        unscored = {"detected": False, "score": 0.0, "signals": [], "parts": [], "aliases": [], "keys": [], "added": 0}
        return [
            {fact: history[-1].get(fact) for fact in SHOWN} | self._origin(name) | unscored
            for name, history in self._history.items()
            if name not in present
        ]

    def _claims(self, alerts: Sequence[Record]) -> list[list[str]]:
        """By alert, the known ids that fall to it, the oldest first.

        An id goes to the alert that holds most of its first evidence, so two rings that merge and part again each get
        their own back.
        """
        holders = defaultdict(list)
        for place, alert in enumerate(alerts):
            for mark in _marks(alert):
                holders[mark].append(place)
        claims: list[list[str]] = [[] for _ in alerts]
        for name, history in self._history.items():
            first, ever = (
                Counter(place for mark in marks for place in holders.get(mark, ()))
                for marks in (_marks(history[0]), set().union(*map(_marks, history)))
            )
            if ever:
                *_, winner = min((-first[place], -count, place) for place, count in ever.items())
                claims[winner].append(name)
        return claims

    def _new_id(self, alert: Record) -> str:
        digest = hashlib.sha256(repr(sorted(_marks(alert))).encode())
        while (name := f"A-{digest.hexdigest()[:10]}") in self._history:
            digest.update(b"again")
        return name

    def _origin(self, name: str) -> Record:
        first, last = self._history[name][0], self._history[name][-1]
        return {"id": name, "first_raised": first["at"], "first_run": first["run"], "version": last["number"]}

    def _change(self, alert: Record, claims: list[str]) -> Record:
        """Against what was shown before the ledger last changed, so that a rerun does not wipe the week's marks."""
        earlier = [v for name in claims for v in self._history[name] if v["revision"] != self.stamp["revision"]]
        added = len(set(alert["transfers"]).difference(*(version["transfers"] for version in earlier)))
        return {"change": NEW if not earlier else GROWN if added else None, "added": added}


def _marks(alert: Record) -> set[tuple[str, str]]:
    """What an alert is known by. A bank's shift may share transfers with a ring, and is still another matter."""
    if alert.get("subject"):
        return {("subject", alert["subject"])}
    return {("transfer", transfer) for transfer in alert["transfers"]}
