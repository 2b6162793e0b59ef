"""The rank shifts that a user asks for: those of the last run, or others worked out now."""

from moneytrail.ledger.whole import whole_ledger
from moneytrail.session import Session
from moneytrail.settings import Settings
from moneytrail.shifts.levels import read_level
from moneytrail.shifts.periods import comparisons
from moneytrail.shifts.results import Results, compute
from moneytrail.shifts.store import LEVELS, stored
from moneytrail.shifts.study import Options


def list_shifts(
    session: Session, settings: Settings, by: str, options: Options, before: str | None, after: str | None, charts: bool
) -> Results:
    by = by.lower() if by.lower() in LEVELS else by
    is_usual = options == Options() and not (before or after or charts)
    # While a run loads its files, the last one's shifts are better than waiting.
    if is_usual and (results := stored(session.db, settings, by, even_outdated=session.is_busy())):
        return results
    ledger = whole_ledger(session)
    level, chosen = read_level(session.db, ledger, settings, by), comparisons(ledger, settings, before, after)
    return compute(session.db, ledger, settings, level, chosen, options, charts=charts, notices=session.notices)
