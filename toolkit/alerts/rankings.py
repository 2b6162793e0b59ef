"""Accounts and transfers by their stored risk."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from moneytrail.alerts.stored import alerts_of, as_alerts
from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.transfers import keys_of_ids, transfer_table
from moneytrail.model.alerts import SHIFTS, Alert
from moneytrail.runs import read_queue
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.text import pattern_name

ACCOUNT_COLUMNS = ["rank", "account", "risk", "pattern", "reason", "alerts", "name", "owner", "bank"]
TRANSFER_COLUMNS = ["id", "sender", "receiver", "timestamp", "amount", "currency", "risk", "flagged"]


def list_accounts(db: Database, limit: int, notices: Notices) -> pd.DataFrame:
    """Our customers' accounts, the riskiest first."""
    queue, most = read_queue(db), limit + 1 if limit else EVERY_ROW
    rows = db.read("alerts/risky_accounts", limit=most)[0]["rows"]
    if len(rows) < most:
        rows += db.read("alerts/other_accounts", bank=queue and queue.our_bank, limit=most - len(rows))[0]["rows"]
    if len(rows) == most:
        notices.note(f"The riskiest {limit:,} of a ledger of {read_extent(db).accounts:,}. --limit 0 lists all.")
    table = pd.DataFrame(rows[: most - 1], columns=["account", "risk", "signal", "pattern", "name", "owner", "bank"])
    ids = table.account.tolist()
    alerts = by_account(alerts_of(db, ids))
    table["alerts"] = [[alert.id for alert in alerts.get(id, ())] for id in ids]
    holders, signals = holders_alerts(db, ids), zip(ids, table.signal, strict=True)
    table["reason"] = [account_reason(id, alerts.get(id, ()), on, holders.get(id)) for id, on in signals]
    return table.assign(rank=table.index + 1)[ACCOUNT_COLUMNS]


def by_account(alerts: Iterable[Alert]) -> Mapping[str, list[Alert]]:
    found = defaultdict(list)
    for alert in alerts:
        for account in alert.accounts:
            found[account].append(alert)
    return found


def holders_alerts(db: Database, accounts: Sequence[str]) -> dict[str, Alert]:
    """By account, the best alert that suspects another account of its customer's."""
    rows = db.read("alerts/of_holders", accounts=list(accounts))
    return dict(zip((row["account"] for row in rows), as_alerts(rows), strict=True))


def account_reason(account: str, alerts: Sequence[Alert], signal: object, of_holder: Alert | None = None) -> str:
    """`alerts` are those that hold it, the best first."""
    raised = [alert for alert in alerts if alert.detected and alert.detector != SHIFTS]
    if of_holder and not any(account in alert.suspects for alert in raised):
        where = f"alert {of_holder.id} ({of_holder.typology}, {of_holder.status})"
        return f"Another account of the same customer is the subject of {where}. {of_holder.reason}"
    for alert in sorted(raised, key=lambda alert: account not in alert.suspects):
        role = alert.roles[alert.accounts.index(account)]
        innocent = " It takes part, and is not a suspect." * bool(alert.suspects and account not in alert.suspects)
        return f"{role.capitalize()} in alert {alert.id} ({alert.typology}, {alert.status}).{innocent} {alert.reason}"
    if isinstance(signal, str):
        return f"It is in no alert. What comes closest to one is: {pattern_name(signal)}."
    return "Nothing that was checked speaks against it."


def list_transfers(db: Database, flagged: bool, limit: int, notices: Notices) -> pd.DataFrame:
    """The riskiest first; then those without a risk, in time order."""
    most, extent = limit or EVERY_ROW, read_extent(db)
    parts = [transfer_table(db, ranked_keys(db, EVERY_ROW if flagged else most))]
    if flagged:
        parts = [parts[0][parts[0].flagged]]
    for during in () if flagged else extent.slices():
        if (missing := most - sum(map(len, parts))) <= 0:
            break
        [found] = db.read("alerts/keys_without_risk", start=during.start, end=during.end)
        parts.append(transfer_table(db, found["keys"]).sort_values(["timestamp", "id"]).head(missing))
    table = pd.concat(parts, ignore_index=True)
    if (total := len(table) if flagged else extent.transfers) > most:
        notices.note(f"The first {most:,} of {total:,}. --limit 0 lists all.")
    return table.head(most)[TRANSFER_COLUMNS]


def ranked_keys(db: Database, most: int = EVERY_ROW) -> list[int]:
    """Of the transfers that have a risk, the highest first."""
    rankings = db.read("alerts/ranking", limit=most)
    return [key for ranking in rankings for key in keys_of_ids(db, ranking["ids"], ranking["keys"]).values()]
