"""Reading stored alerts, their earlier versions and their evidence."""

from collections.abc import Iterable, Sequence

from moneytrail.database import Database
from moneytrail.database.connection import Row
from moneytrail.errors import ConflictError, NotFoundError
from moneytrail.ledger.transfers import transfers_at, transfers_named
from moneytrail.model.alerts import Alert, AlertVersion, Content, alert_id
from moneytrail.model.records import record_of
from moneytrail.model.transfers import Transfer
from moneytrail.runtime.text import name_key


def as_alerts(rows: Iterable[Row]) -> list[Alert]:
    """Of a query with the column `alert`."""
    return [record_of(Alert, row["alert"]) for row in rows]


def as_versions(rows: Iterable[Row]) -> list[AlertVersion]:
    """Of a query with the column `version`."""
    return [record_of(AlertVersion, row["version"]) for row in rows]


def alerts_named(db: Database, typed: Sequence[str]) -> list[Alert]:
    """Those of the present queue that have these ids or aliases, in rank order."""
    return as_alerts(db.read("alerts/named", ids=list(map(alert_id, typed))))


def require_alerts(db: Database, typed: Sequence[str]) -> list[Alert]:
    alerts = alerts_named(db, typed)
    known = {name for alert in alerts for name in alert.names}
    if unknown := [given for given in typed if alert_id(given) not in known]:
        if versions_of(db, [id := alert_id(unknown[0])]):
            raise ConflictError(f"A run has withdrawn {id}, so nothing more can be done to it.")
        raise NotFoundError(f"There is no alert {unknown[0]!r}.", "`moneytrail alerts --status all` lists their ids.")
    return alerts


def alerts_of(db: Database, accounts: Iterable[str]) -> list[Alert]:
    """Those that hold any of these accounts, in rank order."""
    return as_alerts(db.read("alerts/of_accounts", accounts=list(accounts)))


def ids_holding(
    db: Database, accounts: Sequence[str] = (), transfers: Sequence[str] = (), communities: Sequence[str] = ()
) -> list[str]:
    """Of the alerts that hold any of these."""
    [found] = db.read(
        "alerts/holding", accounts=list(accounts), transfers=list(transfers), communities=list(communities)
    )
    return list(found["ids"])


def versions_of(db: Database, ids: Iterable[str]) -> list[AlertVersion]:
    """All that these alerts have ever said, the oldest first."""
    return as_versions(db.read("alerts/versions", ids=list(ids)))


def evidence_of(db: Database, alerts: Sequence[Content]) -> list[list[Transfer]]:
    """By alert, those of its transfers that the ledger still holds, in time order."""
    hints = sorted({key for alert in alerts if isinstance(alert, Alert) for key in alert.keys})
    held = {one.id: one for one in transfers_at(db, hints)}
    moved = [id for alert in alerts for id in alert.transfers if id not in held]
    held |= {one.id: one for one in transfers_named(db, moved)}
    return [[held[id] for id in alert.transfers if id in held and alert.holds(held[id])] for alert in alerts]


def typologies(db: Database, typed: str | None = None) -> list[str]:
    """Those that alerts have had: all, or those of this name, whatever its case and punctuation."""
    known = [row["typology"] for row in db.read("alerts/typologies")]
    return [name for name in known if typed is None or name_key(name) == name_key(typed)]
