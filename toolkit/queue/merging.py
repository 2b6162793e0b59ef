"""One alert a customer or ring: findings that are about the same people become one, whichever detector made them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from moneytrail.flows.rings import typology as shapes
from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import finding_of
from moneytrail.model.findings import Finding
from moneytrail.model.scores import combined, largest_first, shared_out

NEAR = timedelta(days=7)
FURTHER_WEIGHT = 0.5  # of another detector's score: it often rests on the same transfers
REASONS_TOLD = 3
NEW_MONEY = 0.3  # the share of its money that a further finding must add, to be told in full
COMPARABLE = 0.5  # of the best score
RINGS = (shapes.CYCLE, shapes.SCATTER_GATHER, shapes.GATHER_SCATTER, shapes.BIPARTITE, shapes.STACK)


@dataclass
class _Group:
    findings: list[Finding]  # the best first
    parties: set[int]


def merged(ledger: Ledger, findings: Sequence[Finding]) -> list[Finding]:
    """Each joins the best earlier one that is about the same people. One with a `subject` is a matter of its own."""
    groups: list[_Group] = []
    places = defaultdict[int, set[int]](set)
    for finding in sorted(findings, key=precedence):
        parties = set() if finding.subject else set(ledger.party[list(finding.suspects or finding.accounts)].tolist())
        touched = sorted(set[int]().union(*(places[party] for party in parties)))
        place = next((place for place in touched if _belongs(groups[place], finding, parties)), len(groups))
        if place == len(groups):
            groups.append(_Group([], set()))
        groups[place].findings.append(finding)
        if _is_slight(finding, groups[place].findings[0]):
            continue
        groups[place].parties |= parties
        for party in parties:
            places[party].add(place)
    return sorted((_joined(ledger, *group.findings) for group in groups), key=precedence)


def with_rows(ledger: Ledger, finding: Finding, rows: Sequence[int], reason: str) -> Finding:
    """The finding with more evidence. Its accounts keep their roles."""
    facts = finding.detector, finding.typology, {*finding.rows, *rows}, finding.breakdown, reason
    return replace(finding_of(ledger, *facts, finding.accounts, finding.suspects), context=finding.context)


def precedence(finding: Finding) -> tuple[float, datetime, float, tuple[int, ...]]:
    """The queue's order."""
    return -round(finding.score, 3), finding.start, -round(finding.amount, 2), finding.rows


def _belongs(group: _Group, finding: Finding, parties: set[int]) -> bool:
    """Half of the smaller side's suspects will do. Where none are named, and times differ, it takes most of both."""
    lead, shared = group.findings[0], len(group.parties & parties)
    if _is_slight(finding, lead):  # it must be about little else, or it would bring bystanders into a clear case
        return 2 * shared >= len(parties) + 1 or 2 * len(set(finding.rows) & set(lead.rows)) > len(finding.rows)
    smaller, larger = sorted((len(group.parties), len(parties)))
    is_near = lead.start - NEAR <= finding.end and finding.start - NEAR <= lead.end
    return 2 * shared >= smaller if is_near or (lead.suspects and finding.suspects) else 2 * shared > larger


def _is_slight(finding: Finding, lead: Finding) -> bool:
    return lead.detector == "scenarios" and finding.detector == "flows" and finding.score < COMPARABLE * lead.score


def _teller(ledger: Ledger, lead: Finding, others: Sequence[Finding]) -> Finding:
    """The finding that names the alert and is told first.

    A scenario says what people do, and flows say what shape the money takes. The first is the more use to a reader,
    unless it is much the weaker, or the shape is a ring of customers with nearly all of the scenario's evidence in it.
    """
    by_detector = {one.detector: one for one in reversed((lead, *others))}
    shape, conduct = by_detector.get("flows"), by_detector.get("scenarios")
    if not shape or not conduct or lead not in (shape, conduct):
        return lead
    is_whole_ring = shape.typology in RINGS and len(set(shape.rows) & set(conduct.rows)) >= 0.6 * len(conduct.rows)
    of_customers = len(shape.suspects) > 2 or ledger.accounts.owner.iloc[list(shape.accounts)].notna().mean() > 0.7
    if is_whole_ring and of_customers and shape.score >= COMPARABLE * conduct.score:
        return shape
    return conduct if conduct.score >= COMPARABLE * shape.score else shape


def _joined(ledger: Ledger, lead: Finding, *others: Finding) -> Finding:
    """Of each further detector the best finding adds to the score. All add their evidence and their reasons."""
    if not others:
        return lead
    best = {one.detector: one for one in reversed(others) if one.detector != lead.detector}.values()
    gain = max(combined([lead.score, *(FURTHER_WEIGHT * one.score for one in best)]) - lead.score, 0)
    gains = shared_out(gain, {name: one.score for one in best for name in list(one.breakdown)[:1] if one.score > 0})
    parts = {**lead.breakdown, **{name: round(lead.breakdown.get(name, 0) + part, 3) for name, part in gains.items()}}

    teller = _teller(ledger, lead, others)
    everything = (teller, *(one for one in (lead, *others) if one is not teller))
    suspects = tuple(
        dict.fromkeys(account for one in everything if not _is_slight(one, lead) for account in one.suspects)
    )
    roles = {account: role for one in reversed(everything) for account, role in one.accounts.items()}
    order = dict.fromkeys([*suspects, *(account for one in everything for account in one.accounts)])
    whole = replace(
        teller,
        accounts={account: roles[account] for account in order if account in roles},
        breakdown=largest_first(parts),
        suspects=suspects,
        context=tuple(dict.fromkeys(line for one in everything for line in one.context)),
    )
    return with_rows(ledger, whole, [row for one in everything for row in one.rows], _told(ledger, everything))


def _told(ledger: Ledger, findings: Sequence[Finding]) -> str:
    """A finding about money that has been described already is only named."""
    reasons, named, told = list[str](), list[str](), set[int]()
    for finding in findings:
        values = dict(zip(finding.rows, ledger.value[list(finding.rows)].tolist(), strict=True))
        is_new = sum(value for row, value in values.items() if row not in told) > NEW_MONEY * sum(values.values())
        is_own = finding.detector not in ("flows", "scenarios")  # a user's signal, or the model, has its own to say
        if not reasons or ((is_new or is_own) and len(reasons) < REASONS_TOLD):
            reasons.append(finding.reason)
            told.update(finding.rows)
        else:
            named += finding.breakdown if finding.detector == "scenarios" else [finding.typology]
    further = ", ".join(name for name in dict.fromkeys(named) if name != findings[0].typology)
    return " Also: ".join(dict.fromkeys(reasons)) + (f" Also found on these accounts: {further}." if further else "")
