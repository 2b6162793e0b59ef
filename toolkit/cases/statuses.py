"""An alert's status, as it follows from the verdicts and suppressions in the audit log."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Protocol, TypeVar

from moneytrail.alerts.stored import as_versions, evidence_of
from moneytrail.audit.log import read_entries, read_log
from moneytrail.cases.coverage import Seen, explains, news_of_account, news_of_alert, together, unseen
from moneytrail.cases.proposals import proposal_text, sift
from moneytrail.cases.stored import read_summaries
from moneytrail.database import Database
from moneytrail.ledger.identifiers import current_ids
from moneytrail.ledger.imports import stored_imports
from moneytrail.model.alerts import DISMISSED, INCONCLUSIVE, OPEN, SUPPRESSED, VERDICTS, Alert
from moneytrail.model.cases import add_up
from moneytrail.model.entries import Assignment, CaseEvent, Decision, Entry, Lift, Review, Ruling, Suppression
from moneytrail.model.transfers import Transfer
from moneytrail.runs import Queue, read_queue

Item = TypeVar("Item")


RULINGS = Decision, Suppression, Lift, Review, Assignment  # all that an alert's standing follows from
USUAL_DAYS = 30  # until an alert is due, or an inconclusive one returns, unless a day is given


@dataclass(frozen=True)
class Standing:
    """The fields of an alert that follow from the log."""

    status: str = OPEN
    reopened: bool = False
    news: str | None = field(default=None, compare=False)
    proposal: str | None = None
    assignee: str | None = None
    due: str | None = None
    waiting: str | None = None

    @classmethod
    def of(cls, alert: Alert) -> "Standing":
        return cls(**{one.name: getattr(alert, one.name) for one in fields(cls)})

    def __str__(self) -> str:
        marks = {"reopened": self.reopened, "awaiting approval": self.proposal, "waiting": self.waiting}
        marks |= {f"with {self.assignee}": self.assignee, f"due {self.due}": self.due}
        return ", ".join([self.status, *(mark for mark, holds in marks.items() if holds)])


class Records(Protocol):
    """Where the transfers come from that statuses are told by. They are read only for alerts that need them."""

    @property
    def threshold(self) -> float: ...

    @property
    def reported(self) -> list[Transfer]:
        """All that filings hold."""

    def evidence(self, alerts: Sequence[Alert]) -> list[list[Transfer]]: ...

    def seen_by(self, ruling: Ruling) -> Seen: ...


def with_status(
    db: Database, alerts: Sequence[Alert], at: datetime, threshold: float | None = None, past: bool = False
) -> list[Alert]:
    """The alerts with the status that they have at a moment. In the `past`, later entries do not count."""
    entries = [entry for entry in read_log(db, *RULINGS) if not past or entry.at <= at]
    standings = Rulings(entries, at, StoredRecords(db, threshold, at if past else None)).standings(alerts)
    return [replace(alert, **vars(standing)) for alert, standing in zip(alerts, standings, strict=True)]


class Rulings:
    """The verdicts and suppressions that hold at one moment."""

    def __init__(self, entries: Sequence[Entry], at: datetime, records: Records) -> None:
        holding, self.proposals = sift(entries, at)
        self.suppressions = [entry for entry in holding if isinstance(entry, Suppression)]
        decisions = [entry for entry in holding if isinstance(entry, Decision)]
        self.assignments = _grouped((id, one) for one in entries if isinstance(one, Assignment) for id in one.names)
        self._proposed = {name: one for one in self.proposals if one.alert for name in one.names}
        self._at = at
        self.latest = {name: decision for decision in decisions for name in decision.names}
        self._of_alerts = {name: one for one in self.suppressions if one.scope == "alert" for name in one.names}
        self._of_accounts = _grouped((one.about, one) for one in self.suppressions if one.scope == "account")
        self._decisions = {decision.number: decision for decision in decisions}
        self._judged_in = _grouped((id, one.number) for one in decisions if not one.subject for id in one.transfers)
        self._records = records

    def standings(self, alerts: Sequence[Alert]) -> list[Standing]:
        doubtful = [alert for alert in alerts if self._needs_evidence(alert)]
        evidence = {id(alert): held for alert, held in zip(doubtful, self._records.evidence(doubtful), strict=True)}
        return [self._with_work(alert, self._standing(alert, evidence.get(id(alert), []))) for alert in alerts]

    def _with_work(self, alert: Alert, standing: Standing) -> Standing:
        """An alert keeps its assignee. A verdict ends its wait and its due date, and a proposal keeps it in sight."""
        decided = max((decision.number for decision in self._own_decisions(alert)), default=0)
        steps = {one.number: one for name in alert.names for one in self.assignments.get(name, ())}
        for number, step in sorted(steps.items()):
            names = ("assignee", "due", "waiting") if number > decided else ("assignee",)
            given: dict[str, Any] = {name: text or None for name in names if (text := getattr(step, name)) is not None}
            standing = replace(standing, **given)
        if proposal := next((self._proposed[name] for name in alert.names if name in self._proposed), None):
            is_back = standing.reopened or standing.status != OPEN
            return replace(standing, reopened=is_back, proposal=proposal_text(proposal))
        return standing

    def _needs_evidence(self, alert: Alert) -> bool:
        own: list[Ruling] = [*self._own_decisions(alert), *self._own_suppressions(alert)]
        if own and max(own, key=lambda ruling: ruling.number).version == alert.version:
            return False  # it has not changed since
        return bool(own or self._quieting(alert) or self._wholes(alert))

    def _standing(self, alert: Alert, transfers: list[Transfer]) -> Standing:
        decisions = self._own_decisions(alert) or self._inherited(alert, transfers)
        suppressions = self._own_suppressions(alert)
        news = None
        if suppressions and not (news := self._news(alert, transfers, [*suppressions, *decisions])):
            return Standing(SUPPRESSED)

        # Rings that were judged differently may since have joined. The graver verdict stands until someone looks.
        verdicts = sorted({decision.verdict for decision in decisions}, key=VERDICTS.index)
        if len(verdicts) > 1:
            return Standing(verdicts[0], True, f"It joins alerts that were judged {' and '.join(verdicts)}.")
        if verdicts == [DISMISSED] and alert.listings:  # a namesake stays one, whatever they pay
            conduct = set(alert.conduct)
            transfers = [one for one in transfers if one.id in conduct]
        if decisions and not (news := self._news(alert, transfers, decisions)):
            return self._deferred(alert, decisions) if verdicts == [INCONCLUSIVE] else Standing(verdicts[0])

        quieting = self._quieting(alert)
        if verdicts in ([], [DISMISSED]) and explains({suppression.about for suppression in quieting}, transfers):
            seen = self._seen([*quieting, *decisions])
            if not (news := news_of_account(alert, self._unseen(transfers, seen), seen)):
                return Standing(DISMISSED if verdicts else SUPPRESSED)
        if not news and not decisions and any(name in self._of_alerts for name in alert.names):
            news = "It was suppressed, and has since joined an alert that was not."
        return Standing(verdicts[0] if verdicts else OPEN, news is not None, news)

    def _deferred(self, alert: Alert, decisions: Sequence[Decision]) -> Standing:
        """An inconclusive verdict only puts the matter off."""
        first = min(decisions, key=_end)
        # Format 1 set no day, and its queue, whose alerts name no detector, stays as it was shown until the next run.
        if _end(first) > self._at or not (first.until or alert.detector):
            return Standing(INCONCLUSIVE, due=first.due)
        return Standing(INCONCLUSIVE, True, f"{first.by} left it inconclusive, and it is due again.", due=first.due)

    def _news(self, alert: Alert, transfers: list[Transfer], rulings: Sequence[Ruling]) -> str | None:
        if not {id for one in rulings for id in one.matters}.issuperset(alert.listings):
            return "Not seen before: a watchlist hit."
        if alert.conduct and all(one.subject for one in rulings):
            return "Only the watchlist hit was seen. There are now other reasons too."
        if not transfers:
            return None
        seen = self._seen(rulings)
        return news_of_alert(alert, self._unseen(transfers, seen), seen)

    def _seen(self, rulings: Sequence[Ruling]) -> Seen:
        parts = list(map(self._records.seen_by, rulings))
        transfers = together(*(part.transfers for part in parts))
        return Seen(transfers, {name for part in parts for name in part.typologies}, self._records.threshold)

    def _unseen(self, transfers: list[Transfer], seen: Seen) -> list[Transfer]:
        if not (new := unseen(transfers, seen.transfers)) or not self._records.reported:
            return new
        return unseen(transfers, together(seen.transfers, self._records.reported))

    def _own_decisions(self, alert: Alert) -> list[Decision]:
        return list({one.number: one for name in alert.names if (one := self.latest.get(name))}.values())

    def _own_suppressions(self, alert: Alert) -> list[Suppression]:
        """Under each of its ids: a suppressed ring must not take with it another that it has since joined."""
        decided = max((decision.number for decision in self._own_decisions(alert)), default=0)
        found = [one for name in alert.names if (one := self._of_alerts.get(name)) and one.number > decided]
        return found if len(found) == len(alert.names) else []

    def _quieting(self, alert: Alert) -> list[Suppression]:
        found = (one for account in alert.accounts for one in self._of_accounts.get(account, ()))
        kinds = (None, alert.typology)
        # Suppressing an account's ordinary business says nothing of its being on a list.
        return [] if alert.listings else [one for one in found if one.typology in kinds]

    def _wholes(self, alert: Alert) -> list[Decision]:
        """Verdicts from before it was raised, on rings that had most of its transfers' ids."""
        shared = Counter(number for id in alert.transfers for number in self._judged_in.get(id, ()))
        wholes = (self._decisions[number] for number in sorted(shared) if 2 * shared[number] > len(alert.transfers))
        return [] if alert.subject else [whole for whole in wholes if whole.at < alert.first_raised]

    def _inherited(self, alert: Alert, transfers: list[Transfer]) -> list[Decision]:
        """A piece that other settings split off a decided ring has a new id, and is no new matter."""
        wholes = self._wholes(alert)
        return [one for one in wholes if 2 * len(unseen(transfers, self._seen([one]).transfers)) < len(transfers)][-1:]


class StoredRecords:
    def __init__(
        self,
        db: Database,
        threshold: float | None = None,
        until: datetime | None = None,
        uncommitted: Sequence[Entry] = (),
    ) -> None:
        self._db, self._threshold, self._until = db, threshold, until
        self._uncommitted = [entry for entry in uncommitted if isinstance(entry, CaseEvent)]
        self._seen: dict[int, Seen] = {}

    @cached_property
    def threshold(self) -> float:
        return self._threshold or (read_queue(self._db) or Queue).threshold

    @cached_property
    def reported(self) -> list[Transfer]:
        filed = [summary.id for summary in read_summaries(self._db) if summary.filed_on]
        filed += [event.about for event in self._uncommitted]
        events = [*read_entries(self._db, CaseEvent, filed, evidence=True), *self._uncommitted]
        cases = add_up(event for event in events if self._until is None or event.at <= self._until)
        return together(*(self._as_named_now(filed) for case in cases for filed in case.reported))

    def evidence(self, alerts: Sequence[Alert]) -> list[list[Transfer]]:
        return evidence_of(self._db, alerts)

    def seen_by(self, ruling: Ruling) -> Seen:
        if ruling.number not in self._seen:
            has_no_copy = isinstance(ruling, Suppression) and ruling.scope == "account" and ruling.typologies is None
            self._seen[ruling.number] = self._shown_of_account(ruling) if has_no_copy else self._copied(ruling)
        return self._seen[ruling.number]

    def _copied(self, ruling: Ruling) -> Seen:
        whole = [ruling] if ruling.evidence else read_log(self._db, about=[ruling.about], evidence=True)
        [copy] = (entry.snapshot for entry in whole if entry.number == ruling.number)
        of_account = ruling.typologies if isinstance(ruling, Suppression) else None
        typologies = [copy.alert["typology"]] if copy.alert else of_account or ()
        # Clearing a name says nothing of the payments that were shown only because of it.
        is_cleared = isinstance(ruling, Decision) and ruling.verdict == DISMISSED
        screened = set(copy.alert.get("screened", ()) if copy.alert and is_cleared else ())
        judged = [one for one in copy.transfers if one.id not in screened]
        return Seen(self._as_named_now(judged), typologies, self.threshold)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        from moneytrail.loaders.accounts.aliases import resolve  # a listing must not wait for the loaders' imports

        return current_ids(self._db) | resolve(stored_imports(self._db))

    def _as_named_now(self, copies: Sequence[Transfer]) -> list[Transfer]:
        """An alias gives an account another id, and makes none of its payments new."""
        now = self._renamed
        return [
            replace(one, sender=now.get(one.sender, one.sender), receiver=now.get(one.receiver, one.receiver))
            for one in copies
        ]

    def _shown_of_account(self, ruling: Ruling) -> Seen:
        """Format 1 kept no copy of an account's alerts. The register tells how they then stood."""
        versions = as_versions(self._db.read("cases/shown_of_account", account=ruling.about, at=ruling.at))
        held = (transfer for part in evidence_of(self._db, versions) for transfer in part)
        own = [transfer for transfer in held if ruling.about in (transfer.sender, transfer.receiver)]
        return Seen(own, {version.typology for version in versions}, self.threshold)


def _end(deferral: Decision) -> datetime:
    return deferral.until or deferral.at + timedelta(USUAL_DAYS)


def _grouped(pairs: Iterable[tuple[str, Item]]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return groups
