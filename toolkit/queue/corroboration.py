"""What communities and rank shifts add to an account's risk. Alone they say too little, so they only strengthen one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from moneytrail.ledger import Ledger
from moneytrail.patterns.communities import Staged
from moneytrail.patterns.records import Flows
from moneytrail.queue.risk import Risks
from moneytrail.runtime.arrays import Floats
from moneytrail.shifts.records import Shift

FACTOR = 2.0  # of the odds, for each of the two


def corroborated(found: Risks, ledger: Ledger, windows: Staged, shifts: Sequence[Shift], our_bank: str | None) -> Risks:
    """Shifts count only in one bank's export: in the whole networks of benchmarks/gains.py they worsen the ranking."""
    unusual = (window for window in windows.windows if window.flows is Flows.UNUSUAL and window.communities)
    named = windows.rosters.members(unusual), {shift.node for shift in shifts if our_bank}
    reasons = np.sum([ledger.accounts.id.isin(accounts) for accounts in named], axis=0)
    return replace(found, account_risk=raised(found.account_risk, FACTOR**reasons))


def raised(risk: Floats, factor: Floats) -> Floats:
    """Each half of the scale has odds of its own, so that a victim or a bystander never passes a half."""
    half = np.minimum(np.floor(2 * risk), 1)
    place = 2 * risk - half
    return np.asarray((half + place * factor / (1 + place * (factor - 1))) / 2)
