"""One alert a customer or ring: findings that are about the same people become one, whichever detector made them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from moneytrail.flows.rings import typology as shapes
from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import finding_of
from moneytrail.model.findings import Finding
from moneytrail.model.scores import combined, largest_first, shared_out
from moneytrail.runtime.arrays import Mask
from moneytrail.runtime.text import few

NEAR = timedelta(days=7)
FURTHER_WEIGHT = 0.5  # of another detector's score: it often rests on the same transfers
REASONS_TOLD = 3
NEW_MONEY = 0.3  # the share of its money that a further finding must add, to be told in full
COMPARABLE = 0.5  # of the best score
FEW = 3  # a shape with so many suspects for each of a scenario's is not named after that scenario
RINGS = (shapes.CYCLE, shapes.SCATTER_GATHER, shapes.GATHER_SCATTER, shapes.BIPARTITE, shapes.STACK)


@dataclass
class _Group:
    findings: list[Finding]  # the best first
    parties: set[int]

    @property
    def lead(self) -> Finding:
        return self.findings[0]


def merged(ledger: Ledger, findings: Sequence[Finding], ours: Mask) -> list[Finding]:
    """Each joins the best earlier one that is about the same people. `ours` is by account."""
    groups: list[_Group] = []
    places = defaultdict[int, set[int]](set)
    for finding in sorted(findings, key=precedence):
        parties, customers = _parties(ledger, finding.suspects or finding.accounts, ours)
        touched = sorted(set[int]().union(*(places[party] for party in parties)))
        place = next((one for one in touched if _belongs(groups[one], finding, parties, customers)), len(groups))
        # Who has a stronger alert only takes part here, unless this is a ring of its own and of like strength.
        is_own = place == len(groups)
        others = (groups[one] for one in touched if one != place)
        taken = set[int]().union(*(one.parties for one in others if not is_own or _is_slight(finding, one.lead)))
        if finding.suspects and taken and customers - taken:
            parties -= taken
            finding = replace(finding, suspects=tuple(one for one in finding.suspects if ledger.party[one] in parties))
        if is_own:
            groups.append(_Group([], set()))
        groups[place].findings.append(finding)
        if not _adds_suspects(finding, groups[place].lead):
            continue
        groups[place].parties |= parties
        for party in parties:
            places[party].add(place)
    return sorted((_joined(ledger, ours, *group.findings) for group in groups), key=precedence)


def with_listings(
    ledger: Ledger, findings: Sequence[Finding], listings: Sequence[Finding], ours: Mask
) -> list[Finding]:
    """A watchlist hit joins the best alert that suspects the listed party, or half of its customers."""
    alerts = [[finding] for finding in findings]
    places = defaultdict[int, list[int]](list)
    for place, finding in enumerate(findings if listings else ()):
        for party in _parties(ledger, finding.suspects, ours)[0]:
            places[party].append(place)
    for listing in listings:
        parties, customers = _parties(ledger, listing.suspects, ours)
        shared = Counter(place for party in customers for place in places[party])
        fitting = [place for place, count in shared.items() if 2 * count >= len(customers)]
        fitting = fitting or places[int(ledger.party[listing.suspects[0]])]
        place = min(
            (one for one in fitting if not _would_lift(ledger, listing, alerts[one][0], ours)), default=len(alerts)
        )
        if place == len(alerts):
            alerts.append([])
        alerts[place].append(listing)
        for party in parties:
            places[party] += [place] * (place not in places[party])
    return sorted((_with_hits(ledger, ours, *parts) for parts in alerts), key=precedence)


def with_rows(ledger: Ledger, finding: Finding, rows: Collection[int]) -> Finding:
    """The finding with more evidence of what someone did. Its accounts keep their roles."""
    wider = finding_of(ledger, "", "", {*finding.rows, *rows}, {}, "", finding.accounts)
    changed = {name: getattr(wider, name) for name in ("accounts", "rows", "start", "end", "amount", "turnover")}
    return replace(finding, **changed, subject=None, screened=finding.screened.difference(rows))


def precedence(finding: Finding) -> tuple[float, datetime, float, tuple[int, ...]]:
    """The queue's order."""
    return -round(finding.score, 3), finding.start, -round(finding.amount, 2), finding.rows


def _parties(ledger: Ledger, accounts: Collection[int], ours: Mask) -> tuple[set[int], set[int]]:
    """Who holds these accounts, and which of them are customers."""
    held = np.fromiter(accounts, int)
    return set(ledger.party[held].tolist()), set(ledger.party[held[ours[held]]].tolist())


def _belongs(group: _Group, finding: Finding, parties: set[int], customers: set[int]) -> bool:
    """Half of the smaller side's suspects will do. Where none are named, and times differ, it takes most of both."""
    lead, shared = group.lead, len(group.parties & parties)
    if finding.suspects and lead.suspects and customers and customers <= group.parties:
        return True  # however many outsiders it has
    if finding.detector == "scenarios" and not _adds_suspects(finding, lead):
        return False  # its other customers keep an alert, at their own score
    if _is_slight(finding, lead):  # it must be about little else, or it would bring bystanders into a clear case
        return 2 * shared >= len(parties) + 1 or 2 * len(set(finding.rows) & set(lead.rows)) > len(finding.rows)
    smaller, larger = sorted((len(group.parties), len(parties)))
    is_near = lead.start - NEAR <= finding.end and finding.start - NEAR <= lead.end
    return 2 * shared >= smaller if is_near or (lead.suspects and finding.suspects) else 2 * shared > larger


def _would_lift(ledger: Ledger, listing: Finding, alert: Finding, ours: Mask) -> bool:
    """Whether the hit would put a faint alert's other customers under its own score."""
    listed, suspected = (_parties(ledger, one.suspects, ours)[1] for one in (listing, alert))
    return not alert.listings and not _adds_suspects(alert, listing) and not suspected <= listed


def _adds_suspects(finding: Finding, lead: Finding) -> bool:
    """An alert's score is read as that of all its suspects, so those of a much fainter part only take part."""
    return finding.score >= COMPARABLE * lead.score or not lead.suspects


def _suspects(lead: Finding, parts: Sequence[Finding], ours: Mask) -> tuple[int, ...]:
    """Little is known of another bank's customer, so a weaker part adds one only as its subject."""
    kept = set(lead.suspects).union(one.suspects[0] for one in parts if one.listings)
    for part in (one for one in parts if _adds_suspects(one, lead)):
        kept.update(part.suspects[:1], (account for account in part.suspects if ours[account]))
    return tuple(dict.fromkeys(account for one in parts for account in one.suspects if account in kept))


def _is_slight(finding: Finding, lead: Finding) -> bool:
    return lead.detector == "scenarios" and finding.detector == "flows" and finding.score < COMPARABLE * lead.score


def _teller(ledger: Ledger, lead: Finding, others: Sequence[Finding]) -> Finding:
    """The finding that names the alert and is told first.

    A scenario says what people do, and flows say what shape the money takes. The first is the more use to a reader,
    unless it is much the weaker or smaller, or the shape is a ring of customers with most of the scenario's evidence.
    """
    by_detector = {one.detector: one for one in reversed((lead, *others))}
    shape, conduct = by_detector.get("flows"), by_detector.get("scenarios")
    if not shape or not conduct or lead not in (shape, conduct):
        return lead
    if lead is shape and len(shape.suspects) > FEW * (len(conduct.suspects) + 1):
        return shape
    is_whole_ring = shape.typology in RINGS and len(set(shape.rows) & set(conduct.rows)) >= 0.6 * len(conduct.rows)
    of_customers = len(shape.suspects) > 2 or ledger.accounts.owner.iloc[list(shape.accounts)].notna().mean() > 0.7
    if is_whole_ring and of_customers and shape.score >= COMPARABLE * conduct.score:
        return shape
    return conduct if conduct.score >= COMPARABLE * shape.score else shape


def _joined(ledger: Ledger, ours: Mask, lead: Finding, *others: Finding) -> Finding:
    if not others:
        return lead
    teller = _teller(ledger, lead, others)
    everything = (teller, *(one for one in (lead, *others) if one is not teller))
    told, named = _told(ledger, everything)
    further = f" Also found on these accounts: {', '.join(named)}." if named else ""
    # That a further shape was lowered would read as if the whole alert had been.
    reasons = (one.facts if one.detector == "flows" and one is not lead else one.reason for one in told)
    return replace(
        _whole(ledger, ours, lead, everything),
        reason=" Also: ".join(dict.fromkeys(reasons)) + further,
        observed=" ".join(dict.fromkeys(one.facts for one in told)),
    )


def _with_hits(ledger: Ledger, ours: Mask, *parts: Finding) -> Finding:
    """A verdict covers every hit, so each is told in full, and the reason's first words speak of them."""
    if len(parts) == 1:
        return parts[0]
    lead, *_ = ordered = sorted(parts, key=precedence)
    hits, conduct = [one for one in ordered if one.listings], [one for one in ordered if not one.listings]
    names = few([ledger.called(one.suspects[0]) for one in hits], 2)
    opening = "" if lead.listings else f"With a watchlist hit on {names}. "
    whole = _whole(ledger, ours, lead, ordered)
    return replace(
        whole,
        reason=opening + " Also: ".join(one.reason for one in ordered),
        observed=" ".join(one.facts for one in ordered),
        subject=None if conduct else lead.subject,
        listings=tuple(id for one in hits for id in one.listings),
        screened=frozenset(whole.rows).difference(*(one.rows for one in conduct)),
    )


def _whole(ledger: Ledger, ours: Mask, lead: Finding, parts: Sequence[Finding]) -> Finding:
    """The first part with the evidence of all. `lead` sets the score, and each other detector's best adds to it."""
    by_detector = {one.detector: one for one in sorted(parts, key=precedence, reverse=True)}
    best = [one for one in by_detector.values() if one.detector != lead.detector]
    gain = max(combined([lead.score, *(FURTHER_WEIGHT * one.score for one in best)]) - lead.score, 0)
    gains = shared_out(gain, {name: one.score for one in best for name in list(one.breakdown)[:1] if one.score > 0})
    scores = {**lead.breakdown, **{name: round(lead.breakdown.get(name, 0) + part, 3) for name, part in gains.items()}}

    suspects = _suspects(lead, parts, ours)
    roles = {account: role for one in reversed(parts) for account, role in one.accounts.items()}
    order = dict.fromkeys([*suspects, *(account for one in parts for account in one.accounts)])
    whole = replace(
        parts[0],
        accounts={account: roles[account] for account in order if account in roles},
        breakdown=largest_first(scores),
        suspects=suspects,
        context=tuple(dict.fromkeys(line for one in parts for line in one.context)),
    )
    return with_rows(ledger, whole, [row for one in parts for row in one.rows])


def _told(ledger: Ledger, findings: Sequence[Finding]) -> tuple[list[Finding], list[str]]:
    """The findings to tell in full, and the names of the rest: shapes of money that has been described."""
    told, named, described = list[Finding](), list[str](), set[int]()
    for finding in findings:
        values = dict(zip(finding.rows, ledger.value[list(finding.rows)].tolist(), strict=True))
        is_new = sum(value for row, value in values.items() if row not in described) > NEW_MONEY * sum(values.values())
        if not told or finding.detector != "flows" or (is_new and len(told) < REASONS_TOLD):
            told.append(finding)
            described.update(finding.rows)
        else:
            named.append(finding.typology)
    return told, [name for name in dict.fromkeys(named) if name != findings[0].typology]
