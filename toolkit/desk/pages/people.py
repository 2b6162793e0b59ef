"""An administrator's page of sign-ins."""

from flask import Blueprint, url_for
from werkzeug import Response

from moneytrail.audit.analysts import same_person
from moneytrail.desk.roles import Right, Role, needs
from moneytrail.desk.visit import desk, done, field, page, seat
from moneytrail.errors import ConflictError, InputError

pages = Blueprint("people", __name__, url_prefix="/people")
DISABLED = "disabled"


@pages.get("")
@needs(Right.ADMINISTER)
def people() -> str:
    return page("people.html", people=desk().people.all(), roles=list(Role))


@pages.post("")
@needs(Right.ADMINISTER)
def add() -> str:
    is_first = not desk().people.exist
    if is_first and _role() != Role.ADMINISTRATOR:
        raise InputError("The first sign-in must be an administrator, since the link stops working once there is one.")
    return _first_password(desk().people.add(field("name"), _role(), seat().actor.name), is_first)


@pages.post("/reset")
@needs(Right.ADMINISTER)
def reset() -> str:
    return _first_password(desk().people.reset(_another(), seat().actor.name))


@pages.post("/role")
@needs(Right.ADMINISTER)
def change() -> Response:
    is_out = field("role") == DISABLED
    desk().people.change(_another(), seat().actor.name, None if is_out else _role(), is_out)
    desk().seal()
    return done(f"{field('name')} is now {field('role')}.", url_for(".people"))


def _role() -> Role:
    if field("role") not in set(Role):
        raise InputError(f"A role is one of {', '.join(Role)}.")
    return Role(field("role"))


def _another() -> str:
    """So that the desk always keeps an administrator."""
    if same_person(field("name"), seat().actor.name):
        raise ConflictError("Another administrator must change your own sign-in.")
    return field("name")


def _first_password(password: str, is_first: bool = False) -> str:
    desk().seal()
    return page("first_password.html", name=field("name"), password=password, is_first=is_first)
