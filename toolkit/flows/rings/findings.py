"""Turns the marked rows into findings."""

from dataclasses import replace
from functools import partial

import numpy as np

from moneytrail.flows.marks import Marks
from moneytrail.flows.rings import risk, typology
from moneytrail.flows.rings.context import Statements
from moneytrail.flows.rings.joining import Ring, rings
from moneytrail.flows.rings.reasons import Narrator
from moneytrail.flows.rings.told import DETECTOR, Recall
from moneytrail.flows.scope import Scope
from moneytrail.ledger.findings import INTERMEDIARY, finding_of
from moneytrail.model.findings import Finding
from moneytrail.runtime.arrays import Ints

_CENTRAL_ROLES = {
    typology.FAN_IN: ("collector",),
    typology.FAN_OUT: ("distributor",),
    typology.GATHER_SCATTER: ("hub",),
    typology.SCATTER_GATHER: ("distributor", "collector"),
    typology.CHAIN: (INTERMEDIARY,),
    **dict.fromkeys((typology.STRUCTURING, typology.SURGE, typology.DORMANT, typology.CORRIDOR), ("subject",)),
}


def findings_from(scope: Scope, marks: Marks, left_out: Ints, recall: Recall) -> list[Finding]:
    """Best first. A ring must hold one of our customers. `left_out` are rows that are evidence of nothing."""
    ours = scope.ours
    found = [ring for ring in rings(scope, marks) if ring.suspects and (ours[ring.source] | ours[ring.target]).any()]
    if not found:
        return []
    statements = Statements(scope, {party for ring in found for party in ring.suspects}, left_out)
    findings = (recall.finding(ring, partial(_finding, scope, statements)) for ring in found)
    return sorted((one for one in findings if one and one.score), key=lambda one: (-one.score, one.start, -one.amount))


def _finding(scope: Scope, statements: Statements, ring: Ring) -> Finding | None:
    if not (match := typology.match(ring)):
        return None
    context = statements.context(ring, match)
    accounts = np.unique([end[context.rows] for end in scope.ledger.ends])
    holders = dict(zip(accounts.tolist(), scope.party[accounts].tolist(), strict=True))
    central = zip(match.centre, _CENTRAL_ROLES.get(match.typology, ()), strict=False)
    finding = finding_of(
        scope.ledger,
        DETECTOR,
        match.typology,
        context.rows,
        risk.breakdown(scope, ring),
        Narrator(scope, ring, holders).reason(match, context),
        roles={account: role for party, role in central for account, holder in holders.items() if holder == party},
    )
    # The subject comes first, then the other suspects, and then those who only take part.
    order = sorted(
        finding.accounts, key=lambda one: (holders[one] not in match.centre, holders[one] not in ring.suspects)
    )
    return replace(
        finding,
        accounts={account: finding.accounts[account] for account in order},
        suspects=tuple(account for account in order if holders[account] in ring.suspects),
    )
