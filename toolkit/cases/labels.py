"""People's verdicts as labels to learn from."""

from collections.abc import Sequence

from moneytrail.audit.log import read_log
from moneytrail.cases.proposals import sift
from moneytrail.cases.stored import read_cases
from moneytrail.database import Database
from moneytrail.model.alerts import INCONCLUSIVE, NEVER, SUSPICIOUS
from moneytrail.model.cases import Case
from moneytrail.model.entries import Decision, Entry, Review
from moneytrail.model.transfers import Transfer


def verdict_labels(db: Database) -> dict[Transfer, bool]:
    """True where a transfer was judged suspicious, False where it was dismissed. Each is as its judge saw it.

    The latest verdict on a transfer counts. What was left inconclusive, is excluded from its case, or lacks an
    approval that it needs, has no label.
    """
    return labels_of(read_log(db, Decision, Review, evidence=True), read_cases(db))


def labels_of(entries: Sequence[Entry], cases: Sequence[Case]) -> dict[Transfer, bool]:
    decisions = [one for one in sift(entries, NEVER)[0] if isinstance(one, Decision)]
    held = {decision.number for decision in decisions}
    # By case, the last entry in which one of its verdicts on alerts went unapproved.
    doubted = {one.case: one.number for one in entries if isinstance(one, Decision) and one.number not in held}
    judgements: dict[int, tuple[str | None, list[Transfer]]] = {}  # by entry
    left_out: dict[str, set[str]] = {}  # by alert
    for case in cases:
        for alert in case.alerts:
            left_out.setdefault(alert, set()).update(id for id, one in case.gathered.items() if case.exclusion(one))
        if case.decision and doubted.get(case.id, 0) > case.decision.number:
            continue
        if case.decision:
            passed_on = (one for one in decisions if one.case == case.id and one.number > case.decision.number)
            ordinary = {id for one in passed_on for id in one.ordinary or ()}
            judged = [transfer for transfer in case.selection() if transfer.id not in ordinary]
            judgements[case.decision.number] = case.decision.verdict, judged
        elif case.filings:
            judgements[case.filings[-1].number] = SUSPICIOUS, case.selection()
    in_force = {name: decision for decision in decisions for name in decision.names}
    for decision in in_force.values():
        if not decision.case:  # otherwise the case speaks for it
            excluded = set(decision.ordinary or ()).union(*(left_out.get(name, ()) for name in decision.names))
            judged = [transfer for transfer in decision.snapshot.transfers if transfer.id not in excluded]
            judgements[decision.number] = decision.verdict, judged
    latest = {one.id: (one, verdict) for _, (verdict, judged) in sorted(judgements.items()) for one in judged}
    return {one: verdict == SUSPICIOUS for _, (one, verdict) in sorted(latest.items()) if verdict != INCONCLUSIVE}
