"""An alert's status, as it follows from the decisions and suppressions in the audit log."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import partial

from moneytrail.audit.log import DECISION, LIFT, SUPPRESSION, Record, read_entries
from moneytrail.cases.evidence import names_of, parties, transfers_named
from moneytrail.database import Database

OPEN, SUPPRESSED = "open", "suppressed"
VERDICTS = SUSPICIOUS, INCONCLUSIVE, DISMISSED = "suspicious", "inconclusive", "dismissed"  # the gravest first
RULINGS = DECISION, SUPPRESSION, LIFT
MATERIAL = 0.2  # of the money, or of the accounts, that the verdict rested on
FEWEST_NEW_ACCOUNTS = 2
Lookup = Callable[[Iterable[str], Iterable[int]], list[Record]]


def standing(db: Database, alerts: Sequence[Record], at: datetime | None = None) -> list[Record]:
    """Each alert's `status` and `reopened`, in the order given, now or as of `at`.

    An alert has an Alert node's properties. Needed are id, accounts and transfers; aliases, typology, subject, keys,
    detected and first_raised are used where present.
    """
    rulings = Rulings(read_entries(db, *RULINGS), at or datetime.now(UTC), partial(transfers_named, db), past=bool(at))
    return rulings.states(alerts)


class Rulings:
    """The decisions and suppressions that hold at one moment. In the `past`, later entries do not count."""

    def __init__(self, entries: Iterable[Record], at: datetime, lookup: Lookup, past: bool = False) -> None:
        entries = [entry for entry in entries if not past or entry["at"] <= at]
        lifted = {number for entry in entries if entry["kind"] == LIFT for number in entry["lifts"]}
        self.suppressions = [
            entry
            for entry in entries
            if entry["kind"] == SUPPRESSION and entry["until"] > at and entry["number"] not in lifted
        ]
        self.latest = {name: entry for entry in entries if entry["kind"] == DECISION for name in names_of(entry)}
        by_id, by_account = (
            [one for one in self.suppressions if one["scope"] == kind] for kind in ("alert", "account")
        )
        self._named = {name: one["number"] for one in by_id for name in names_of(one)}
        self._quiet = {(one["about"], one.get("typology")) for one in by_account}
        self._lookup = lookup
        self._of_rings = {one["number"]: one for one in entries if one["kind"] == DECISION and "subject" not in one}
        self._judged_in: dict[str, list[int]] = defaultdict(list)
        for number, decision in self._of_rings.items():
            for transfer in decision["transfers"]:
                self._judged_in[transfer].append(number)

    def states(self, alerts: Sequence[Record]) -> list[Record]:
        judged = [self._decisions(alert) for alert in alerts]
        doubtful = [
            alert
            for alert, decisions in zip(alerts, judged, strict=True)
            if self._quiet_in(alert) or (decisions and not _seen(decisions).keys() >= set(alert["transfers"]))
        ]
        ids, keys = ([one for alert in doubtful for one in alert.get(name) or ()] for name in ("transfers", "keys"))
        held = {transfer["id"]: transfer for transfer in self._lookup(ids, set(keys))} if ids else {}
        return [
            self._state(alert, decisions, [held[name] for name in alert["transfers"] if name in held])
            for alert, decisions in zip(alerts, judged, strict=True)
        ]

    def _state(self, alert: Record, decisions: list[Record], transfers: list[Record]) -> Record:
        if self._is_named(alert, after=max((decision["number"] for decision in decisions), default=0)):
            return {"status": SUPPRESSED, "reopened": False}
        # A suppressed account must be at one end of every transfer. As a mere member it must not hide a whole ring.
        quiet = self._quiet_in(alert)
        explained = bool(quiet and transfers) and all(quiet & parties([transfer]) for transfer in transfers)
        if not decisions:
            return {"status": SUPPRESSED if explained else OPEN, "reopened": False}
        # Rings that were judged differently may since have joined. The graver verdict stands until someone looks.
        verdicts = sorted({decision["verdict"] for decision in decisions}, key=VERDICTS.index)
        reopened = len(verdicts) > 1 or _has_grown(alert, decisions, transfers)
        return {"status": verdicts[0], "reopened": reopened and not (explained and verdicts == [DISMISSED])}

    def _decisions(self, alert: Record) -> list[Record]:
        own = [self.latest[name] for name in names_of(alert) if name in self.latest]
        if own or alert.get("subject") or not alert.get("detected", True):
            return own
        # A piece that other settings split off a decided ring has a new id, and is no new matter.
        shared = Counter(number for transfer in alert["transfers"] for number in self._judged_in.get(transfer, ()))
        wholes = (self._of_rings[number] for number in sorted(shared) if shared[number] > len(alert["transfers"]) / 2)
        return [whole for whole in wholes if whole["at"] < (alert.get("first_raised") or whole["at"])][-1:]

    def _is_named(self, alert: Record, after: int) -> bool:
        """Under each of its ids: a suppressed ring must not take with it another that it has since joined."""
        return all(self._named.get(name, 0) > after for name in names_of(alert))

    def _quiet_in(self, alert: Record) -> set[str]:
        if not self._quiet or not alert.get("detected", True):
            return set()
        kinds = (None, alert.get("typology"))
        return {account for account in alert["accounts"] if any((account, kind) in self._quiet for kind in kinds)}


def _seen(decisions: Iterable[Record]) -> dict[str, float]:
    return {name: value for one in decisions for name, value in zip(one["transfers"], one["values"], strict=True)}


def _has_grown(alert: Record, decisions: list[Record], transfers: list[Record]) -> bool:
    seen = _seen(decisions)
    if not (unseen := [transfer for transfer in transfers if transfer["id"] not in seen]):
        return False
    known = {account for decision in decisions for account in decision["accounts"]}
    gained = sum(abs(transfer["value"]) for transfer in unseen)
    more_accounts = len(set(alert["accounts"]) - known) >= max(MATERIAL * len(known), FEWEST_NEW_ACCOUNTS)
    return more_accounts or (gained > 0 and gained >= MATERIAL * sum(map(abs, seen.values())))
