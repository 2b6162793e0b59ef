"""Copies of transfers and accounts, for records that must outlive the ledger's changes."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime

from moneytrail.audit.log import DECISION, Record, native, read_entries
from moneytrail.database import Database
from moneytrail.errors import NotFoundError
from moneytrail.ledger.identifiers import identify
from moneytrail.loaders import find_transfers
from moneytrail.loaders.mapping.vocabulary import name_key
from moneytrail.model.money import Money

EVERY_ROW = 2**31 - 1


def transfers_named(db: Database, ids: Iterable[str], keys: Iterable[int] = ()) -> list[Record]:
    """Those of these transfers that the ledger holds. `keys`, where they once lay, is a short cut that may be stale."""
    wanted = set(ids)
    found = [row for row in transfers_at(db, keys) if row["id"] in wanted]
    if missing := wanted.difference(row["id"] for row in found):
        found += transfers_at(db, find_transfers(db, missing)["key"].tolist())
    return in_order(found)


def transfers_at(db: Database, keys: Iterable[int]) -> list[Record]:
    keys = list(keys)
    return in_order(db.read("cases/transfers", keys=keys)) if keys else []


def keys_of(
    db: Database, accounts: Sequence[str], start: datetime | None, end: datetime | None, most: int = EVERY_ROW
) -> list[int]:
    return list(db.read("ledger/keys_of_accounts", accounts=list(accounts), start=start, end=end, most=most)[0]["keys"])


def evidence_of(db: Database, alert: Record) -> tuple[list[Record], dict[str, Record]]:
    """An alert's transfers and accounts. What has left the ledger comes from earlier decisions, if they have it."""
    found = transfers_named(db, alert["transfers"], alert.get("keys") or ())
    kept: dict[str, Record] = {}
    if gone := set(alert["transfers"]).difference(transfer["id"] for transfer in found):
        for entry in reversed(read_entries(db, DECISION, about=names_of(alert), evidence=True)):
            copy = json.loads(entry["evidence"])
            found += [transfer for transfer in revived(copy["transfers"]) if transfer["id"] in gone]
            gone.difference_update(transfer["id"] for transfer in copy["transfers"])
            kept = copy["accounts"] | kept
    wanted = parties(found).union(alert["accounts"])
    return in_order(found), {name: kept[name] for name in wanted.intersection(kept)} | accounts_named(db, wanted)


def accounts_named(db: Database, ids: Iterable[str]) -> dict[str, Record]:
    found = (native(dict(row["account"])) for row in db.read("ledger/accounts_by_id", ids=sorted(set(ids))))
    return {account["id"]: account for account in found}


def account_ids(typed: str) -> list[str]:
    """The ids that a typed one may stand for, the likeliest first: an IBAN has spaces, and an address mixed case."""
    text = typed.strip()
    return list(dict.fromkeys([typed, text, identify(text).id, text.lower() if text[:2].lower() == "0x" else text]))


def account_named(db: Database, typed: str) -> Record | None:
    found = accounts_named(db, account_ids(typed))
    return next((found[name] for name in account_ids(typed) if name in found), None)


def alerts_named(db: Database, ids: Sequence[str]) -> list[Record]:
    return [native(row["alert"]) for row in db.read("cases/alerts_named", ids=list(map(alert_id, ids)))]


def require_alerts(db: Database, ids: Sequence[str]) -> list[Record]:
    alerts = alerts_named(db, ids)
    known = {name for alert in alerts for name in names_of(alert)}
    if unknown := [given for given in ids if alert_id(given) not in known]:
        raise NotFoundError(f"There is no alert {unknown[0]!r}. `moneytrail alerts --status all` lists their ids.")
    return alerts


def alert_id(given: str) -> str:
    """An alert's id, however its letters were typed."""
    return given.strip().capitalize()


def typologies_named(db: Database, typed: str) -> list[str]:
    """The typologies that alerts have had under this name, whatever its case and punctuation."""
    return [row["typology"] for row in db.read("cases/typologies") if name_key(row["typology"]) == name_key(typed)]


def ids_for(db: Database, given: str) -> set[str]:
    """The account's id that was typed or, if it leads to an alert, all the ids that do."""
    account = account_named(db, given) or {"id": given}
    return {account["id"], alert_id(given)}.union(*map(names_of, alerts_named(db, [given])))


def names_of(alert: Record) -> list[str]:
    """The ids that lead to an alert, or that led to it when an entry was made."""
    return [alert.get("about") or alert["id"], *(alert.get("aliases") or ())]


def parties(transfers: Iterable[Record]) -> set[str]:
    return {transfer[side] for transfer in transfers for side in ("sender", "receiver")}


def in_order(transfers: Iterable[Record]) -> list[Record]:
    return sorted(transfers, key=lambda transfer: (transfer["timestamp"], transfer["id"]))


def revived(stored: Iterable[Record]) -> list[Record]:
    """Transfers as they come back from a record's JSON."""
    return [transfer | {"timestamp": datetime.fromisoformat(transfer["timestamp"])} for transfer in stored]


def total(transfers: Iterable[Record]) -> str:
    return str(Money.sum((transfer["amount"], transfer["currency"]) for transfer in transfers))
