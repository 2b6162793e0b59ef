"""Named sign-ins. The hashes of their passwords lie beside the server's own, where no dump or query reaches.

The graph gets each name and role, because approvals depend on whether colleagues exist.
"""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from filelock import FileLock

from moneytrail.audit.analysts import same_person
from moneytrail.database.server.backup import SERVER
from moneytrail.desk.journal import Journal
from moneytrail.desk.roles import RIGHTS, Right, Role
from moneytrail.errors import ConflictError, InputError, NotFoundError
from moneytrail.runtime.files import replacing
from moneytrail.session import Session

SHORTEST_PASSWORD, LONGEST_PASSWORD, LONGEST_NAME = 12, 1_000, 64
_hasher = PasswordHasher()


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    password_hash: str
    disabled: bool = False
    must_choose: bool = True  # someone else has seen the password, so it proves nothing yet

    @property
    def rights(self) -> set[Right]:
        return RIGHTS[self.role]


class People:
    """Each change is told to the journal, and takes effect at once in a desk that runs."""

    def __init__(self, session: Session) -> None:
        self._file, self._journal = session.folder / SERVER / "sign-ins.json", Journal(session.folder)

    @property
    def exist(self) -> bool:
        """Disabled ones count: disabling the last must not open the desk to its link again."""
        return self._file.exists()

    def all(self) -> list[Person]:
        stored = json.loads(self._file.read_text("utf-8")) if self.exist else []
        return [Person(**one | {"role": Role(one["role"])}) for one in stored]

    def find(self, name: str) -> Person | None:
        return next((one for one in self.all() if same_person(one.name, name)), None)

    def check(self, name: str, password: str) -> Person | None:
        """It takes as long for a name that is not known."""
        person = self.find(name)
        try:
            _hasher.verify(person.password_hash if person else _nobodys_hash(), password)
        except VerificationError:
            return None
        return None if person is None or person.disabled else person

    def add(self, name: str, role: Role, by: str) -> str:
        """Gives a first password, which the person replaces on signing in."""
        name, password = " ".join(name.split()), _new_password()
        if len(name) > LONGEST_NAME or not re.fullmatch(r"\w[\w .@'-]*", name):
            raise InputError(f"A name has up to {LONGEST_NAME} letters, digits, spaces and . _ @ ' -, as in Jo Doe.")
        with self._changing() as people:
            if self.find(name):
                raise ConflictError(f"{name} has a sign-in already. Give them a new password instead.")
            people[name] = Person(name, role, _hasher.hash(password))
            self._journal.note_change(by, name, f"given a sign-in as {role}")
        return password

    def change(self, name: str, by: str, role: Role | None = None, disabled: bool | None = None) -> None:
        with self._changing() as people:
            old = self._require(name)
            new = replace(old, role=role or old.role, disabled=old.disabled if disabled is None else disabled)
            people[old.name] = new
            if new != old:
                self._journal.note_change(by, old.name, f"sign-in is now {'disabled' if new.disabled else new.role}")

    def reset(self, name: str, by: str) -> str:
        """Gives a new first password."""
        with self._changing() as people:
            old, password = self._require(name), _new_password()
            people[old.name] = replace(old, password_hash=_hasher.hash(password), must_choose=True)
            self._journal.note_change(by, old.name, "given a new password")
        return password

    def choose_password(self, name: str, password: str) -> Person:
        if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD or len(set(password)) < 5:
            raise InputError(f"A password needs {SHORTEST_PASSWORD} characters or more, 5 of them different.")
        if self.check(name, password) or same_person(name, password):
            raise InputError("The new password must be neither the old one nor your name.")
        with self._changing() as people:
            old = self._require(name)
            people[old.name] = replace(old, password_hash=_hasher.hash(password), must_choose=False)
            self._journal.note_change(old.name, old.name, "chose a password")
        return people[old.name]

    def _require(self, name: str) -> Person:
        if person := self.find(name):
            return person
        raise NotFoundError(f"{name!r} has no sign-in.", "`moneytrail desk people` lists those who have.")

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Person]]:
        self._file.parent.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self._file.with_suffix(".lock")):
            people = {one.name: one for one in self.all()}
            yield people
            with replacing(self._file) as draft:
                draft.write_text(json.dumps([asdict(one) for one in people.values()], indent=1), "utf-8")


def awaits_first_load(session: Session) -> bool:
    return not session.has_database or session.db.read("ledger/is_empty")[0]["empty"]


def publish(session: Session) -> bool:
    """Bring the graph's sign-ins and the audit log up to date, and say whether that could be done.

    Both wait for the first load, which is many times quicker into an empty database.
    """
    if awaits_first_load(session):
        return False
    people = [{"name": one.name, "role": one.role.value, "disabled": one.disabled} for one in People(session).all()]
    Journal(session.folder).seal(session, people)
    return True


def _new_password() -> str:
    return "-".join(secrets.token_hex(2) for _ in range(5))


@cache
def _nobodys_hash() -> str:
    return _hasher.hash(_new_password())
