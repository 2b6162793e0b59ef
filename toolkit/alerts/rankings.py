"""Accounts and transfers by their stored risk."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise

import pandas as pd

from moneytrail.alerts.evidence import locate
from moneytrail.alerts.listing import of_accounts
from moneytrail.cases.evidence import EVERY_ROW
from moneytrail.database import Database
from moneytrail.queue.register import Record
from moneytrail.runtime.text import pattern_name

ACCOUNT_COLUMNS = ["rank", "account", "risk", "pattern", "reason", "alerts", "name", "owner", "bank"]
TRANSFER_COLUMNS = ["id", "sender", "receiver", "timestamp", "amount", "currency", "risk", "flagged"]
ROWS_A_QUERY = 250_000


def list_accounts(db: Database, limit: int = 0) -> pd.DataFrame:
    """Our customers, the riskiest first."""
    [queue] = db.read("alerts/latest_queue")
    limit = limit or EVERY_ROW
    rows = db.read("alerts/risky_accounts", limit=limit)[0]["rows"]
    if len(rows) < limit:
        rows += db.read("alerts/other_accounts", bank=queue["our_bank"], limit=limit - len(rows))[0]["rows"]
    table = pd.DataFrame(rows, columns=["account", "risk", "signal", "pattern", "name", "owner", "bank"])
    places = places_in(of_accounts(db, table.account.tolist()))
    held = [places.get(account, []) for account in table.account.tolist()]
    table["alerts"] = [[alert["id"] for alert, _ in entries] for entries in held]
    table["reason"] = list(map(account_reason, held, table.signal.tolist()))
    return table.assign(rank=table.index + 1)[ACCOUNT_COLUMNS]


def places_in(alerts: Sequence[Record]) -> Mapping[str, list[tuple[Record, str]]]:
    """By account: its alerts, the best first, and its role in each."""
    places = defaultdict(list)
    for alert in alerts:
        for account, role in zip(alert["accounts"], alert["roles"], strict=True):
            places[account].append((alert, role))
    return places


def account_reason(places: Sequence[tuple[Record, str]], signal: object) -> str:
    for alert, role in places:
        if alert["detected"] and "subject" not in alert:
            place = f"{role.capitalize()} in alert {alert['id']} ({alert['typology']}, {alert['status']})"
            return f"{place}. {alert['reason']}"
    if isinstance(signal, str):
        return f"It is in no alert's ring. The strongest signal on its transfers is {pattern_name(signal)}."
    return "No signal speaks against it."


def list_transfers(db: Database, flagged: bool = False, limit: int = 0) -> pd.DataFrame:
    """The riskiest first; then those without a risk, in time order."""
    limit = limit or EVERY_ROW
    ranked = [locate(db, **row) for row in db.read("alerts/ranking", limit=EVERY_ROW if flagged else limit)]
    parts = [transfers_at(db, [key for keys in ranked for key in keys.values()])[TRANSFER_COLUMNS]]
    if flagged:
        return parts[0][parts[0].flagged].head(limit).reset_index(drop=True)
    if (missing := limit - len(parts[0])) > 0:
        [extent] = db.read("ledger/extent")
        first, last = (pd.Timestamp(extent[end] or 0, unit="s", tz="UTC") for end in ("first", "last"))
        edges = pd.date_range(first, last + pd.Timedelta(seconds=1), extent["transfers"] // ROWS_A_QUERY + 2, unit="us")
        for start, end in pairwise(edges):
            parts.append(_without_risk(db, start, end).head(missing))
            if not (missing := missing - len(parts[-1])):
                break
    return pd.concat(parts, ignore_index=True)


def transfers_at(db: Database, keys: Sequence[int]) -> pd.DataFrame:
    """These transfers in this order, with all that a person reads of them."""
    return _table(db.read("alerts/transfers", keys=list(keys))[0])


def _without_risk(db: Database, start: datetime, end: datetime) -> pd.DataFrame:
    table = _table(db.read("alerts/other_transfers", start=start, end=end)[0]).assign(risk=0.0, flagged=False)
    return table.sort_values(["timestamp", "id"])[TRANSFER_COLUMNS]


def _table(lists: Record) -> pd.DataFrame:
    kinds: Record = {"timestamp": "int64", "amount": float, "value": float, "risk": float, "flagged": bool}
    kinds["payments"] = int
    table = pd.DataFrame({name: pd.Series(values, dtype=kinds.get(name, "str")) for name, values in lists.items()})
    return table.assign(timestamp=pd.to_datetime(table.timestamp, unit="us", utc=True))
