"""People's verdicts as labels to learn from."""

from collections.abc import Sequence

from moneytrail.audit.log import DECISION, Record, read_entries
from moneytrail.cases.case import Case, read_cases
from moneytrail.cases.evidence import names_of
from moneytrail.cases.statuses import INCONCLUSIVE, SUSPICIOUS
from moneytrail.database import Database


def verdict_labels(db: Database) -> dict[str, bool]:
    """By transfer id: True where it was judged suspicious, False where it was dismissed.

    The latest verdict on a transfer counts. What was left inconclusive, or excluded from its case, has no label.
    """
    return labels_of(read_entries(db, DECISION), read_cases(db))


def labels_of(decisions: Sequence[Record], cases: Sequence[Case]) -> dict[str, bool]:
    judgements: dict[int, tuple[str, set[str]]] = {}  # by entry
    left_out: dict[str, set[str]] = {}  # by alert
    for case in cases:
        selected = {transfer["id"] for transfer in case.selection()}
        for alert in case.alerts:
            left_out.setdefault(alert, set()).update(case.gathered.keys() - selected)
        if case.decision:
            judgements[case.decision["number"]] = case.decision["verdict"], selected
        elif case.filings:
            judgements[case.filings[-1]["number"]] = SUSPICIOUS, selected
    in_force = {name: decision for decision in decisions for name in names_of(decision)}
    for decision in in_force.values():
        if "case" not in decision:  # otherwise the case speaks for it
            judged = set(decision["transfers"]).difference(*(left_out.get(name, ()) for name in names_of(decision)))
            judgements[decision["number"]] = decision["verdict"], judged
    latest = {transfer: verdict for _, (verdict, transfers) in sorted(judgements.items()) for transfer in transfers}
    return {transfer: verdict == SUSPICIOUS for transfer, verdict in sorted(latest.items()) if verdict != INCONCLUSIVE}
