"""What communities and rank shifts say of an alert's accounts. It is shown beside the score, and is no part of it."""

from collections import defaultdict
from collections.abc import Sequence

from moneytrail import shifts
from moneytrail.database import Database
from moneytrail.queue.register import Record
from moneytrail.runtime.text import pattern_name
from moneytrail.runtime.threads import for_each
from moneytrail.settings import Settings
from moneytrail.shifts.periods import named_period

TOLD = 2  # communities, and shifts, an alert
READERS = 2


def add_context(db: Database, settings: Settings, alerts: Sequence[Record]) -> list[Record]:
    """Give each alert `communities` and `context`. Returns the memberships of its accounts in its windows."""
    windows = [
        (window["id"], during)
        for window in db.read("patterns/windows")
        if (during := [alert for alert in alerts if alert["start"] < window["end"] and alert["end"] >= window["start"]])
    ]

    def read(window: tuple[str, list[Record]]) -> list[Record]:
        accounts = sorted({account for alert in window[1] for account in alert["accounts"]})
        return db.read("alerts/communities_of", window=window[0], accounts=accounts)

    found = for_each("Placing alerts in their communities", read, windows, READERS)
    shares = defaultdict[str, list[tuple[int, Record]]](list)
    for (_, during), communities in zip(windows, found, strict=True):
        home = {account: community for community in communities for account in community["accounts"]}
        for alert in during:
            homes = [home[account] for account in alert["accounts"] if account in home]
            shares[alert["id"]] += [(homes.count(one), one) for one in {one["id"]: one for one in homes}.values()]

    moves = _shifts_by_account(db, settings)
    for alert in alerts:
        ranked = sorted(shares[alert["id"]], key=lambda share: (-share[0], share[1]["id"]))
        alert["communities"] = [community["id"] for _, community in ranked]
        if not alert.get("subject"):
            changes = [
                f"{account}: {move['reason']}"
                for account in alert["accounts"]
                for move in moves.get(account, ())
                if move["span"].start <= alert["end"] and alert["start"] < move["span"].end
            ]
            alert["context"] = [_told(*share) for share in ranked[:TOLD] if share[0] > 1] + changes[:TOLD]
    return [{"id": one["id"], "accounts": one["accounts"]} for communities in found for one in communities]


def _shifts_by_account(db: Database, settings: Settings) -> dict[str, list[Record]]:
    results, moves = shifts.stored(db, settings), defaultdict(list)
    rows = results.rows if results else []
    spans = {period: named_period(period, settings) for period in {row["period"] for row in rows}}
    for row in rows:
        moves[row["node"]].append(row | {"span": spans[row["period"]]})
    return moves


def _told(count: int, community: Record) -> str:
    label, seen = (pattern_name(community[name]) for name in ("pattern", "gae_pattern"))
    second = "and the autoencoders agree" if seen == label else f"and the autoencoders' is {seen}"
    return (
        f"{count} of its accounts are among the {community['size']:,} of community {community['id']}. "
        f"The indicators' label for that is {label}, {second}."
    )
