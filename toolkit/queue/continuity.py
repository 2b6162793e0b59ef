"""A raised alert stays until a person decides. This carries the last queue over into the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isclose

from moneytrail.alerts.stored import evidence_of
from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.model.alerts import DISMISSED, SCREENING, Alert
from moneytrail.model.findings import Finding
from moneytrail.model.transfers import Transfer, total
from moneytrail.queue.merging import with_rows
from moneytrail.runtime.text import counted, pattern_name

NOTABLE_FALL = 5  # points of the score
UNLOADED = "the evidence was unloaded"
UNLISTED = "its watchlist hit was cleared, or the name is no longer listed"
SETTLED = "with the transfers that have come since, these dealings look more like the accounts' ordinary business"
CHANGED = "other transfers that it was judged beside were unloaded or changed"


@dataclass(frozen=True)
class Lapsed:
    """An alert of the last queue that no detector raises now."""

    alert: Alert
    outcome: str | None  # why it leaves the queue, unless it has a verdict; None if it stays


@dataclass(frozen=True)
class LastQueue:
    alerts: Mapping[str, Alert]  # by id
    # What was changed, where the ledger is the same and so nothing else can explain a difference.
    changed_settings: str | None
    has_only_grown: bool  # the ledger, since then

    @property
    def _cause(self) -> str:
        """Of a fall, where the alert's own evidence is all there."""
        return SETTLED if self.has_only_grown else CHANGED

    def with_earlier_evidence(
        self, db: Database, ledger: Ledger, finding: Finding, claims: Sequence[str], raised: set[str]
    ) -> Finding:
        """An alert that still needs a look loses none of its evidence. `raised` is all present alerts' `conduct`."""
        waiting = [one for id in claims if (one := self.alerts.get(id)) and one.needs_a_look]
        losing = [one for one in waiting if not raised.issuperset(one.conduct)]
        if self.changed_settings or not losing:
            return finding
        wanted = {id for one in losing for id in one.conduct} - raised
        lost = {one.key: one for part in evidence_of(db, losing) for one in part if one.id in wanted}
        if not lost:
            return finding
        kept = f"It also keeps {counted(len(lost), 'transfer')} of {total(lost.values())} from earlier runs."
        rows = ledger.rows_of(list(lost), min(one.timestamp for one in lost.values()))
        return with_rows(ledger, finding.judged(kept, finding.breakdown), rows.tolist())

    def continued(self, alert: Alert, taken: set[str]) -> Alert:
        """The alert with what it inherits. `taken` are the ids that lead to any present alert."""
        before = [one for id in alert.names if (one := self.alerts.get(id))]
        alert = replace(alert, aliases=alert.aliases + [id for one in before for id in one.aliases if id not in taken])
        if self.changed_settings or not before:
            last = max((one.score for one in before), default=0)
            has_fallen = alert.score <= last - NOTABLE_FALL
            fall = f"Its score has fallen from {last:.0f}: {self.changed_settings}." if has_fallen else None
            return replace(alert, highest_score=alert.score, fall=fall)
        best = max(before, key=lambda one: one.highest_score)
        fall = None
        if alert.score <= best.highest_score - NOTABLE_FALL:
            losses = {name: part - alert.breakdown.get(name, 0) for name, part in best.breakdown.items()}
            part = f", most in {pattern_name(max(losses, key=losses.__getitem__))}" if losses else ""
            is_whole = self.has_only_grown or set(alert.transfers) >= set(best.transfers)
            why = self._cause if is_whole else "some of its evidence was unloaded"
            why = UNLISTED if set(best.listings) - set(alert.listings) else why
            told = f"Its score has fallen from {best.highest_score:.0f}{part}: {why}."
            fall = best.fall if best.fall and best.score == alert.score else told
        return replace(alert, highest_score=max(alert.score, best.highest_score), fall=fall)

    def lapsed(self, db: Database, taken: set[str]) -> list[Lapsed]:
        gone = [alert for alert in self.alerts.values() if alert.id not in taken]
        return [self._lapse(alert, held, taken) for alert, held in zip(gone, evidence_of(db, gone), strict=True)]

    def _lapse(self, alert: Alert, held: list[Transfer], taken: set[str]) -> Lapsed:
        left = sum(transfer.value for transfer in held)
        is_whole = len(held) == len(alert.transfers) and isclose(left, alert.turnover, rel_tol=0.05)
        if alert.transfers and not is_whole and not alert.turnover / 2 < left < alert.turnover:
            outcome: str | None = UNLOADED
        else:
            outcome = self.changed_settings if alert.detected else None
        why = outcome or (self._cause if is_whole else "some of its evidence was unloaded")
        if alert.detector == SCREENING and alert.subject and (alert.status == DISMISSED or not outcome):
            why = UNLISTED
        shown = replace(
            alert,
            aliases=[id for id in alert.aliases if id not in taken],
            detected=False,
            score=0.0,
            signals=[],
            parts=[],
            fall=alert.fall if alert.fall and not alert.detected and not outcome else f"It is no longer raised: {why}.",
            change=None,
            added=0,
            keys=[transfer.key for transfer in held],
            communities=[],
            context=[],
        )
        return Lapsed(shown, outcome)
