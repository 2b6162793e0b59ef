"""What communities and rank shifts say of an alert's accounts. It is shown beside the score, and is no part of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from moneytrail.model.alerts import Alert
from moneytrail.patterns.communities import Staged
from moneytrail.patterns.records import Flows, Membership
from moneytrail.runtime.text import pattern_name
from moneytrail.session import Session
from moneytrail.shifts.periods import named_period
from moneytrail.shifts.records import Shift

TOLD = 2  # shifts an alert


def add_context(
    session: Session, alerts: Sequence[Alert], windows: Staged, shifts: Sequence[Shift]
) -> tuple[list[Alert], list[Membership]]:
    """The alerts with their `communities` and `context`, and their accounts' memberships at the time."""
    if not alerts:
        return [], []
    start, end = min(alert.start for alert in alerts), max(alert.end for alert in alerts)
    homes, moves = defaultdict[str, list[Membership]](list), defaultdict[str, list[Shift]](list)
    for membership in windows.communities_of(session.db, start, end, (id for one in alerts for id in one.accounts)):
        for account in membership.accounts:
            homes[account].append(membership)
    for shift in shifts:
        moves[shift.node].append(shift)
    periods = {period: named_period(period, session.settings) for period in {shift.period for shift in shifts}}

    placed, alerted = [], dict[str, Membership]()
    for alert in alerts:
        shares = _memberships_of(alert, homes)
        for share in shares:
            earlier = alerted.get(share.community, share)
            alerted[share.community] = replace(share, accounts=tuple(sorted({*earlier.accounts, *share.accounts})))
        changes = [
            f"{account}: {shift.reason}"
            for account in alert.suspects or alert.accounts
            for shift in moves.get(account, ())
            if periods[shift.period].start <= alert.end and alert.start < periods[shift.period].end
        ]
        # A growing scheme is a community in window after window, so only the fullest of each kind is told.
        fullest = {share.window.flows: share for share in reversed(shares) if len(share.accounts) > 1}
        told = [*map(_told, sorted(fullest.values(), key=shares.index)), *changes[:TOLD]]
        context = alert.context + ([] if alert.subject else told)
        placed.append(replace(alert, communities=[share.community for share in shares], context=context))
    return placed, list(alerted.values())


def _memberships_of(alert: Alert, homes: Mapping[str, list[Membership]]) -> list[Membership]:
    """Each narrowed to the alert's accounts. Those of unusual flows come first, and then those that hold most."""
    found: dict[str, tuple[Membership, list[str]]] = {}
    for account in alert.accounts:
        for home in homes.get(account, ()):
            if home.window.start <= alert.end and alert.start < home.window.end:
                found.setdefault(home.community, (home, []))[1].append(account)
    shares = (replace(home, accounts=tuple(accounts)) for home, accounts in found.values())
    return sorted(shares, key=lambda one: (one.window.flows is Flows.ALL, -len(one.accounts), one.community))


def _told(share: Membership) -> str:
    label, seen = pattern_name(share.pattern), pattern_name(share.gae_pattern)
    second = "and the autoencoders agree" if seen == label else f"and the autoencoders' is {seen}"
    flows = ", a community of unusual flows" if share.window.flows is Flows.UNUSUAL else ""
    return (
        f"{len(share.accounts)} of its accounts are among the {share.size:,} of community {share.community}{flows}. "
        f"The indicators' label for that is {label}, {second}."
    )
