"""One box for any id, name, address or reference; and the page of a single transfer."""

from contextlib import suppress

from flask import Blueprint, request
from werkzeug import Response

from moneytrail.alerts.stored import alerts_named, ids_holding
from moneytrail.desk.roles import Right, needs
from moneytrail.desk.visit import argument, go, href, looked_at, page, reading, workspace
from moneytrail.errors import NotFoundError
from moneytrail.ledger.accounts import accounts_named
from moneytrail.ledger.transfers import transfers_named
from moneytrail.model.transfers import parties
from moneytrail.views.lookup import kind_of, look_up

pages = Blueprint("search", __name__)
MOST = 100


@pages.get("/search")
@needs(Right.READ)
def search() -> Response | str:
    if (text := argument("q")) is None:
        return page("search.html", text="", accounts=[], transfers=[], parties={})
    db = reading(lambda: workspace().db)
    with suppress(NotFoundError):
        named = look_up(db, text)
        return go(href(kind_of(named), named.id))
    hits = workspace().find(text, references=bool(argument("references")), limit=MOST)
    rows = hits[hits.kind == "account"]
    transfers = transfers_named(db, hits.id[hits.kind == "transfer"])
    known = accounts_named(db, {*rows.id, *parties(transfers)})
    looked_at("search", text, rows.id)
    return page("search.html", text=text, accounts=rows.to_dict("records"), transfers=transfers, parties=known)


@pages.get("/transfer")
@needs(Right.READ)
def transfer() -> str:
    db, id = workspace().db, request.args.get("id", "")
    if not (found := transfers_named(db, [id])):
        raise NotFoundError(f"The ledger has no transfer {id!r}.")
    alerts = reading(lambda: alerts_named(db, ids_holding(db, transfers=[id])))
    looked_at("transfer", id, parties(found))
    held = [alert for alert in alerts if alert.holds(found[0])]
    return page("transfer.html", transfer=found[0], accounts=accounts_named(db, parties(found)), alerts=held)
