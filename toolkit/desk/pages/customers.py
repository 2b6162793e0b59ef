"""The customers by risk, one customer in full, and an account that has no holder."""

from pathlib import Path
from typing import Any

import pandas as pd
from flask import Blueprint, request, url_for
from werkzeug import Response

from moneytrail.cases.rulings import rulings_on
from moneytrail.customers.link_store import read_links
from moneytrail.customers.reading import holder_of
from moneytrail.desk.paging import Paging
from moneytrail.desk.roles import Right, needs
from moneytrail.desk.visit import (
    NO_BUTTON,
    argument,
    done,
    download,
    field,
    go,
    looked_at,
    of_run,
    page,
    reading,
    workspace,
)
from moneytrail.errors import ConflictError, InputError, NotFoundError
from moneytrail.ledger.accounts import accounts_named, find_account
from moneytrail.model.customers import Customer
from moneytrail.model.time_range import TimeRange
from moneytrail.model.transfers import in_order, parties
from moneytrail.reports import customer_figure
from moneytrail.session import Session
from moneytrail.shifts.records import Shift
from moneytrail.shifts.sentences import RANKED_BY
from moneytrail.shifts.store import stored
from moneytrail.views.account import account_view
from moneytrail.views.customer import customer_view
from moneytrail.views.customer_ranking import Ranked, rank_customers, with_reasons
from moneytrail.views.peers import Peers, peers_of

pages = Blueprint("customers", __name__)
A_PAGE, COMMUNITIES_TOLD, ACCOUNTS_A_LINK = 50, 4, 12
KEPT = 20 * A_PAGE + 1  # customers of the ranking, which takes long where thousands have one risk


@pages.get("/customers")
@needs(Right.READ)
def customers() -> str:
    db, paging = workspace().db, Paging(A_PAGE)

    def read() -> str:
        ranked = paging.of(of_run(_ranked) if paging.needed <= KEPT else rank_customers(db, paging.needed))
        rows = with_reasons(db, ranked.rows, paging.offset + 1).to_dict("records")
        return page("customers.html", ranked=ranked, rows=rows)

    return reading(read)


@pages.get("/customer")
@needs(Right.READ)
def customer() -> str:
    if (found := holder_of(workspace().db, id := request.args.get("id", ""))) is None:
        raise NotFoundError(f"There is no customer {id!r}.")
    return reading(lambda: _customer_page(found))


@pages.get("/account")
@needs(Right.READ)
def account() -> Response | str:
    """Its holder's page, where it has one."""
    db, id = workspace().db, request.args.get("id", "")
    if (found := find_account(db, id)) is None:
        raise NotFoundError(f"The ledger has no account {id!r}.")
    if not found.pseudo:
        owners = db.read("customers/owner", account=found.id)
        if owners:
            return go(url_for(".customer", id=owners[0]["id"]))
        return reading(
            lambda: _customer_page(Customer(found.id, (found.id,), {"name": found.name} if found.name else {}))
        )
    view = reading(lambda: account_view(db, found, A_PAGE))
    looked_at("account", found.id, [found.id])
    return page("account.html", view=view, accounts=accounts_named(db, parties(view.evidence)))


@pages.get("/links")
@needs(Right.READ)
def links() -> str:
    paging = Paging(A_PAGE)
    found = reading(lambda: read_links(workspace().db, status=argument("status"), most=paging.needed))
    return page("links.html", links=paging.from_offset(with_holders(found.iloc[paging.offset :])))


@pages.post("/links")
@needs(Right.WORK)
def judge_link() -> Response:
    verbs = {"confirm": workspace().confirm_link, "undo": workspace().undo_link}
    if field("action") not in verbs:
        raise InputError(NO_BUTTON)
    if workspace().session.is_busy():
        raise ConflictError("A load or a run is under way, and links wait for it. Try again when it has ended.")
    verbs[field("action")](field("link"), field("note"))
    return done("Saved. The next run goes by it.")


@pages.post("/statement")
@needs(Right.WORK)
def statement() -> Response:
    def write(folder: Path) -> Path:
        during = {name: field(name) or None for name in ("since", "until")}
        workspace().statement(request.form.getlist("who"), output=(path := folder / "statement.xlsx"), **during)
        return path

    return download(write)


def _customer_page(customer: Customer) -> str:
    session, own = workspace().session, customer.accounts
    db, view = session.db, customer_view(session, customer)
    during = TimeRange.given(session.settings, argument("since"), argument("until"))
    wanted = [one for one in in_order(view.evidence)[::-1] if one.timestamp in during]
    occupation = customer.particulars.get("occupation")
    looked_at("customer", customer.id, own)
    return page(
        "customer.html",
        view=view,
        drawing=customer_figure.flow(view) if view.counterparties else None,
        peers=of_run(_peers, occupation) if occupation else None,
        transfers=Paging(A_PAGE).of(wanted),
        matching=len(wanted),
        accounts={one.id: one for one in (*view.accounts, *(account for account, _ in view.counterparties))},
        links=with_holders(view.links),
        ranked_by=RANKED_BY,
        rulings=rulings_on(db, own)[0],
        shifts=[one for one in of_run(_shifts) if one.node in own],
        communities=db.read("views/communities", accounts=list(own), limit=COMMUNITIES_TOLD),
    )


def with_holders(links: pd.DataFrame) -> list[dict[Any, Any]]:
    """Each with an account for the first few of those who share it."""
    rows = links.to_dict("records")
    known = (
        accounts_named(workspace().db, (id for row in rows for id in row["accounts"][:ACCOUNTS_A_LINK])) if rows else {}
    )
    for row in rows:
        row["shown"] = list(
            {known[id].party: known[id] for id in row["accounts"][:ACCOUNTS_A_LINK] if id in known}.values()
        )
    return rows


def _ranked(session: Session) -> list[Ranked]:
    return rank_customers(session.db, KEPT)


def _peers(session: Session, occupation: str) -> Peers | None:
    return peers_of(session.db, occupation, session.settings.timezone)


def _shifts(session: Session) -> list[Shift]:
    results = stored(session.db, session.settings, even_outdated=True)
    return list(results.shifts) if results else []
