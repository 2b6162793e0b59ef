"""Which rulings hold, and which are only proposed until a second person has answered."""

from collections.abc import Sequence
from datetime import datetime

from moneytrail.model.alerts import DISMISSED, NEVER
from moneytrail.model.entries import AWAITED, Decision, Entry, Lift, Review, Ruling, Suppression


def sift(entries: Sequence[Entry], at: datetime) -> tuple[list[Ruling], list[Ruling]]:
    """The rulings that hold at a moment, and the proposals. A later ruling on an alert takes a proposal's place."""
    lifted = {number for entry in entries if isinstance(entry, Lift) for number in entry.lifts}
    answers = {entry.reviews: entry.approved for entry in entries if isinstance(entry, Review)}
    rulings = [entry for entry in entries if isinstance(entry, Ruling)]
    last = {name: ruling.number for ruling in rulings for name in ruling.names}
    holding, proposed = [], []
    for ruling in rulings:
        until = ruling.until if isinstance(ruling, Decision | Suppression) else None
        is_over = until is not None and until <= at
        is_replaced = ruling.alert and any(last[name] > ruling.number for name in ruling.names)
        # An inconclusive verdict that has run out still counts: it is why the alert is back.
        if ruling.number in lifted or (is_over and not isinstance(ruling, Decision)):
            continue
        if ruling.check != AWAITED or answers.get(ruling.number):
            holding.append(ruling)
        elif not (is_over or is_replaced or ruling.number in answers):
            proposed.append(ruling)
    return holding, proposed


def cleared(entries: Sequence[Entry]) -> frozenset[str]:
    """The watchlist hits whose latest verdict is a dismissal."""
    decisions = (one for one in sift(entries, NEVER)[0] if isinstance(one, Decision))
    verdicts = {id: one.verdict for one in decisions for id in one.matters}
    return frozenset(id for id, verdict in verdicts.items() if verdict == DISMISSED)


def proposal_text(ruling: Ruling) -> str:
    if not isinstance(ruling, Decision):
        return f"A long suppression by {ruling.by} awaits approval."
    what = "A dismissal" if ruling.verdict == DISMISSED else f"Putting it off until {ruling.due}"
    return f"{what} by {ruling.by} awaits approval."
