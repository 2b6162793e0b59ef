"""The sentences and links that set an alert among its accounts' communities and rank shifts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from moneytrail.model.alerts import Alert
from moneytrail.patterns.communities import Staged
from moneytrail.patterns.records import Flows, second_opinion
from moneytrail.runtime.text import pattern_name
from moneytrail.settings import Settings
from moneytrail.shifts.periods import named_period
from moneytrail.shifts.records import Shift

TOLD = 2  # shifts an alert


def memberships_of(alerts: Sequence[Alert], windows: Staged) -> pd.DataFrame:
    """A row for each account of each alert, and each community that it was in at the time.

    It has `alert` (a place), the window's `fingerprint`, `usual` (whether that is of all flows), and the columns of
    `Rosters.memberships`.
    """
    place = np.repeat(np.arange(len(alerts)), [len(alert.accounts) for alert in alerts])
    asked = pd.DataFrame({"alert": place, "account": pd.array([id for one in alerts for id in one.accounts], "str")})
    start, end = np.array([(one.start.timestamp(), one.end.timestamp()) for one in alerts]).reshape(-1, 2).T
    parts = []
    for window in windows.windows:
        meets = (window.start.timestamp() <= end) & (start < window.end.timestamp())
        if meets.any() and window.communities:
            found = asked[meets[place]].merge(windows.rosters.memberships(window, asked.account[meets[place]]))
            parts.append(found.assign(fingerprint=window.fingerprint, usual=window.flows is Flows.ALL))
    columns = ["alert", "account", "community", "size", "pattern", "gae_pattern", "fingerprint", "usual"]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)


def add_context(
    alerts: Sequence[Alert], memberships: pd.DataFrame, shifts: Sequence[Shift], settings: Settings
) -> list[Alert]:
    """The alerts with their `communities` and `context`."""
    held = memberships.groupby(["alert", "community"], sort=False).account.transform("size")
    shares = memberships.assign(held=held).drop_duplicates(["alert", "community"])
    # Those of unusual flows come first, and then those that hold most of the alert's accounts.
    shares = shares.sort_values(["alert", "usual", "held", "community"], ascending=[True, True, False, True])
    communities, starts = shares.community.tolist(), np.searchsorted(shares.alert, np.arange(len(alerts) + 1))
    # A growing scheme is a community in window after window, so only the fullest of each kind is told.
    told = defaultdict[Any, list[str]](list)
    for share in shares[shares.held > 1].drop_duplicates(["alert", "usual"]).itertuples():
        told[share.alert].append(_told(share))

    moves = defaultdict[str, list[Shift]](list)
    for shift in shifts:
        moves[shift.node].append(shift)
    periods = {period: named_period(period, settings) for period in {shift.period for shift in shifts}}

    def placed(place: int, alert: Alert) -> Alert:
        changes = [
            f"{account}: {shift.reason}"
            for account in alert.suspects or alert.accounts
            for shift in moves.get(account, ())
            if periods[shift.period].start <= alert.end and alert.start < periods[shift.period].end
        ]
        context = alert.context + ([] if alert.subject else told[place] + changes[:TOLD])
        return replace(alert, communities=communities[starts[place] : starts[place + 1]], context=context)

    return [placed(*pair) for pair in enumerate(alerts)]


def _told(share: Any) -> str:
    flows = "that paid each other" if share.usual else "with unusual flows among them"
    part = f" One of them has the leading part in a {pattern_name(share.pattern)} pattern." if share.pattern else ""
    held = f"{share.held} of its accounts are in a group of {share.size:,} {flows} (community {share.community})."
    return f"{held}{part} {second_opinion(share.pattern or None, share.gae_pattern)}"
