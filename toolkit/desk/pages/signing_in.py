"""Getting in and out, and choosing a password."""

from flask import Blueprint, g, render_template, request, session, url_for
from werkzeug import Response

from moneytrail.desk.roles import Right, needs
from moneytrail.desk.visit import desk, done, field, go, looked_at, own_path, page, seat
from moneytrail.errors import InputError

pages = Blueprint("signing_in", __name__)


@pages.get("/enter")
@needs(Right.NONE)
def enter() -> Response:
    _take(desk().door.enter_by_link(request.args.get("key", "")))
    return go("/")


@pages.get("/sign-in")
@needs(Right.NONE)
def form() -> str:
    return render_template("sign_in.html", next=own_path(request.args.get("next")), messages=(), notes=())


@pages.post("/sign-in")
@needs(Right.NONE)
def sign_in() -> Response:
    _take(desk().door.enter_by_name(field("name"), request.form.get("password", ""), request.remote_addr or ""))
    return done()


@pages.post("/sign-out")
@needs(Right.READ)
def sign_out() -> Response:
    desk().door.leave(session["seat"])
    session.clear()
    return go(url_for(".form"))


@pages.get("/password")
@needs(Right.READ)
def password() -> str:
    return page("password.html")


@pages.post("/password")
@needs(Right.READ)
def choose_password() -> Response:
    door, name, address = desk().door, seat().actor.name, request.remote_addr or ""
    old, new, again = (request.form.get(part, "") for part in ("old", "new", "again"))
    if new != again:
        raise InputError("The new password was not typed the same way twice.")
    door.leave(door.enter_by_name(name, old, address))  # counted as any other attempt is
    desk().people.choose_password(name, new)
    _take(door.enter_by_name(name, new, address))
    return done("Your password is changed.")


def _take(number: str) -> None:
    desk().door.leave(session.get("seat", ""))
    session.clear()
    session["seat"], g.seat = number, desk().door.seat(number)
    looked_at("sign-in", request.remote_addr or "")
