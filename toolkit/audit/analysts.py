"""Who acts: a named user of the server or, under the shared sign-in, whoever they say they are."""

import re
import secrets
from collections.abc import Iterable

from moneytrail.database import Database
from moneytrail.database.server.home import USER
from moneytrail.errors import ConflictError, InputError, NotAllowedError, NotFoundError, ServerError
from moneytrail.model.entries import Actor
from moneytrail.runtime.text import given_text


def actor_of(db: Database, actor: Actor | str, by: str | None = None) -> Actor:
    """Who acts. Someone who has signed in under their own name cannot give another."""
    name = by and " ".join(given_text(by, "A name").split())
    if isinstance(actor, str):
        actor = Actor(db.user, db.user, is_proven=True) if db.user != USER else Actor(name or actor, USER)
    if name and not same_person(name, actor.name):
        raise NotAllowedError(f"You are signed in as {actor.name}, and cannot act as {name}. Leave out --by.")
    return actor


def same_person(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def analysts(db: Database) -> list[str]:
    return [row["user"] for row in db.read("audit/users") if row["user"] != USER]


def people(db: Database) -> list[str]:
    """All who can prove who they are and could check a colleague's work: the server's users and the desk's."""
    try:
        of_server = analysts(db)
    except ServerError:  # someone's own server may keep its list of users from them
        of_server = [name for name in (db.user, *(row["name"] for row in db.read("audit/signed_in"))) if name != USER]
    named = [*of_server, *(row["name"] for row in db.read("audit/sign_ins"))]
    return list({" ".join(name.casefold().split()): name for name in named}.values())


def others(names: Iterable[str], but: Iterable[str]) -> list[str]:
    barred = list(but)
    return [name for name in names if not any(same_person(name, one) for one in barred)]


def add_analyst(db: Database, name: str) -> str:
    """Give a person a sign-in of their own, and return its password, which is stored nowhere."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.@-]{0,63}", name, re.ASCII):
        raise InputError(f"{name!r} cannot be a sign-in. Use plain letters, digits and . _ @ -, as in j.doe.")
    if any(same_person(name, known) for known in [USER, *analysts(db)]):
        raise ConflictError(f"The server has a user {name} already. For a new password, remove and add them.")
    password = secrets.token_hex(16)
    db.auto("audit/create_user", name=name, password=password)
    return password


def remove_analyst(db: Database, name: str) -> None:
    if name not in (known := analysts(db)):
        raise NotFoundError(f"There is no analyst {name!r}. The server knows {', '.join(known) or 'none'}.")
    db.auto("audit/drop_user", name=name)
