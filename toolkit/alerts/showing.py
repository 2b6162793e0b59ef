"""One alert, case, community, account or transfer, with its evidence."""

from collections.abc import Callable, Sequence
from functools import partial
from heapq import nlargest
from operator import itemgetter

from moneytrail.alerts import listing, rankings
from moneytrail.alerts.evidence import locate
from moneytrail.audit.log import DECISION, native, read_entries
from moneytrail.cases import show_case
from moneytrail.cases.evidence import EVERY_ROW, accounts_named, alert_id, alerts_named, names_of
from moneytrail.database import Database
from moneytrail.errors import NotFoundError
from moneytrail.model.money import Money
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.queue.register import SHOWN, Record
from moneytrail.runtime.progress import note

ACCOUNT_TRANSFERS, COMMUNITY_ROWS = 50, 1_000  # shown unless a limit is given
_OF_AN_ALERT = ("id", "rank", "status", "typology", "start", "end")
Reader = Callable[[Database, str], Record | None]


def show(db: Database, id: str, limit: int | None = None) -> Record:
    """`kind` says what was found, and `evidence` holds its transfers: at most `limit`, where 0 is all."""
    name = id.strip()
    most = EVERY_ROW if limit == 0 else max(limit or 0, COMMUNITY_ROWS)
    readers: dict[str, Reader] = {"alert": _alert, "case": show_case, "community": partial(_community, most=most)}
    for kind, read in readers.items():
        if found := read(db, name):
            return {"kind": kind} | found | {"evidence": found["evidence"][: limit or None]}
    for given in dict.fromkeys([id, name]):
        if found := _account(db, given, ACCOUNT_TRANSFERS if limit is None else limit or EVERY_ROW):
            return {"kind": "account"} | found
    if keys := locate(db, [name]):
        alerts = list(map(_brief, listing.select(db, listing.ALL, transfer=name).alerts))
        return {"kind": "transfer", "id": name, "alerts": alerts, "evidence": _evidence(db, list(keys.values()))}
    raise NotFoundError(
        f"No alert, case, community, account or transfer has the id {id!r}. `moneytrail find` searches by a part of "
        "an id, a name or a reference."
    )


def detailed(db: Database, alerts: Sequence[Record]) -> list[Record]:
    """Alerts with their `evidence`, `members`, `decisions` and the `related` alerts that share accounts."""
    keys = locate(db, [name for a in alerts for name in a["transfers"]], [key for a in alerts for key in a["keys"]])
    transfers = {transfer["id"]: transfer for transfer in _evidence(db, list(keys.values()))}
    involved = db.read("alerts/members", ids=[alert["id"] for alert in alerts])
    members = {(row.pop("alert"), row["account"]): row for row in involved}
    decisions = read_entries(db, DECISION)
    places = rankings.places_in(listing.of_accounts(db, {account for one in alerts for account in one["accounts"]}))

    def details(alert: Record) -> Record:
        names, accounts = set(names_of(alert)), set(alert["accounts"])
        others = {one["id"]: one for account in accounts for one, _ in places.get(account, ())}
        return {
            "evidence": [transfers[name] for name in alert["transfers"] if name in transfers],
            "members": [
                members.get((alert["id"], account), {"account": account, "role": role})
                for account, role in zip(alert["accounts"], alert["roles"], strict=True)
            ],
            "decisions": [
                {name: decision[name] for name in ("about", "verdict", "note", "by", "at")}
                for decision in decisions
                if not (names.isdisjoint(names_of(decision)) and accounts.isdisjoint(decision.get("accounts", ())))
            ],
            "related": [
                _brief(other) | {"shared_accounts": len(accounts.intersection(other["accounts"]))}
                for other in sorted(others.values(), key=lambda other: other["rank"])
                if other["id"] != alert["id"]
            ],
        }

    return [listing.as_row(alert) | details(alert) for alert in alerts]


def find_alert(db: Database, id: str) -> Record | None:
    """By its id or an alias. One that has left the queue comes from the register, as it was last shown."""
    if found := alerts_named(db, [id]):
        return found[0]
    history = [native(row["version"]) for row in db.read("cases/versions", ids=[alert_id(id)])]
    if not history:
        return None
    last = {name: history[-1][name] for name in SHOWN if name in history[-1]}
    gone = {"id": alert_id(id), "detected": False, "first_raised": history[0]["at"], "keys": [], "aliases": []}
    return listing.with_status(db, [last | gone | {"signals": [], "parts": []}])[0]


def _alert(db: Database, id: str) -> Record | None:
    alert = find_alert(db, id)
    return alert and detailed(db, [alert])[0]


def _community(db: Database, id: str, most: int) -> Record | None:
    """Of a community with more than `most` accounts or transfers, only that many of each are read."""
    for row in db.read("alerts/community", id=id.upper()[:1] + id[1:], limit=most + 1):
        community, keys = native(row["community"]), row["keys"]
        evidence = sorted(_evidence(db, keys[:most]), key=lambda transfer: (transfer["timestamp"], transfer["id"]))
        totals = str(Money.sum((transfer["amount"], transfer["currency"]) for transfer in evidence))
        columns = ("accounts", "pagerank", "hub", "authority")
        members = list(zip(*(community[name] for name in columns), strict=True))
        is_whole = max(len(members), len(keys)) <= most
        if not is_whole:
            members = nlargest(most, members, key=itemgetter(1))
            note(
                f"This community is too large to show whole. These are at most {most:,} of its accounts, by PageRank, "
                f"and {most:,} of its transfers. --limit 0 gives all, with their totals."
            )
        facts = ("id", "window_start", "window_end", "size", "pattern", "lead", *PATTERNS, "gae_pattern", "gae_error")
        return {name: community.get(name) for name in facts} | {
            "whole": is_whole,
            "totals": totals if is_whole else None,
            "accounts": community["accounts"],
            "members": [dict(zip(("account", *columns[1:]), member, strict=True)) for member in members],
            "alerts": list(map(_brief, listing.select(db, listing.ALL, community=community["id"]).alerts)),
            "evidence": evidence,
        }
    return None


def _account(db: Database, id: str, limit: int) -> Record | None:
    for row in db.read("alerts/account", id=id, limit=limit):
        places = rankings.places_in(listing.of_accounts(db, [id])).get(id, [])
        keys, signal = row.pop("keys"), row.pop("signal")
        found = {
            "reason": rankings.account_reason(places, signal),
            "alerts": [_brief(alert) | {"role": role} for alert, role in places],
            "evidence": _evidence(db, keys),
        }
        given = {name: value for name, value in accounts_named(db, [id])[id].items() if name != "id"}
        return {"id": id, "properties": given} | row | found
    return None


def _evidence(db: Database, keys: Sequence[int]) -> list[Record]:
    return rankings.transfers_at(db, keys).to_dict("records")  # type: ignore[return-value]


def _brief(alert: Record) -> Record:
    return {name: alert[name] for name in _OF_AN_ALERT}
