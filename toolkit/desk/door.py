"""Who is in. A browser's signed cookie holds only the number of a seat, so signing out ends it for every copy."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug.exceptions import TooManyRequests

from moneytrail.desk.people import LONGEST_NAME, People
from moneytrail.desk.roles import RIGHTS, Right, Role
from moneytrail.errors import NotAllowedError
from moneytrail.model.entries import Actor

LONGEST_STAY, LONGEST_PAUSE = 12 * 3600, 2 * 3600  # seconds
MINUTES = 15
# Failures for one name, and for all names, from one address.
FOR_A_NAME, FOR_AN_ADDRESS = RateLimitItemPerMinute(5, MINUTES), RateLimitItemPerMinute(50, MINUTES)


@dataclass
class Seat:
    actor: Actor
    role: Role
    password_hash: str | None = None  # that it was taken with; None by the link
    must_choose: bool = False
    began: float = field(default_factory=time.time)
    last_seen: float = field(default_factory=time.time)
    messages: list[str] = field(default_factory=list)  # for the next page

    def may(self, right: Right | str) -> bool:
        return right in RIGHTS[self.role]


class Door:
    def __init__(self, people: People, lone_user: str) -> None:
        self.key = secrets.token_urlsafe(32)  # in the link, which works while nobody has a named sign-in
        self._people, self._lone_user = people, lone_user
        self._single_keys: set[str] = set()
        self._seats: dict[str, Seat] = {}
        self._failures, self._one_at_a_time = MovingWindowRateLimiter(MemoryStorage()), threading.Lock()

    def single_key(self) -> str:
        """For a link that is handed to a browser's command line, which other users of the machine can read."""
        self._single_keys.add(key := secrets.token_urlsafe(32))
        return key

    def enter_by_link(self, key: str) -> str:
        if self._people.exist:
            raise NotAllowedError("This desk has named sign-ins, so its link lets nobody in. Sign in by name.")
        if not any(secrets.compare_digest(key.encode(), known.encode()) for known in (self.key, *self._single_keys)):
            raise NotAllowedError("This link is not, or no longer, valid. Use the one that the desk printed.")
        self._single_keys.discard(key)
        return self._seat(Seat(Actor(self._lone_user, "desk-link"), Role.ADMINISTRATOR))

    def enter_by_name(self, name: str, password: str, address: str) -> str:
        own = FOR_A_NAME, address, " ".join(name.casefold().split())[:LONGEST_NAME]
        with self._one_at_a_time:  # or guesses sent together would all pass the count
            if not (self._failures.test(*own) and self._failures.test(FOR_AN_ADDRESS, address)):
                raise TooManyRequests(f"Too many wrong passwords. Try again in {MINUTES} minutes.")
            if (person := self._people.check(name, password)) is None:
                self._failures.hit(*own)
                self._failures.hit(FOR_AN_ADDRESS, address)
                raise NotAllowedError("That name and password do not match a sign-in.")
            self._failures.clear(*own)
        actor = Actor(person.name, "desk", is_proven=True)
        return self._seat(Seat(actor, person.role, person.password_hash, person.must_choose))

    def seat(self, number: str) -> Seat | None:
        """With the role that its holder has now. A new password, or a disabled sign-in, ends it."""
        if (seat := self._seats.get(number)) is None:
            return None
        now, person = time.time(), self._people.find(seat.actor.name) if seat.password_hash else None
        if seat.password_hash:
            holds = person is not None and not person.disabled and person.password_hash == seat.password_hash
        else:  # by the link
            holds = not self._people.exist
        if not holds or _has_expired(seat, now):
            self.leave(number)
            return None
        seat.last_seen, seat.role = now, person.role if person else seat.role
        return seat

    def leave(self, number: str) -> None:
        self._seats.pop(number, None)

    def _seat(self, seat: Seat) -> str:
        for number, other in list(self._seats.items()):
            if _has_expired(other, seat.began):
                self.leave(number)
        self._seats[number := secrets.token_urlsafe(32)] = seat
        return number


def _has_expired(seat: Seat, now: float) -> bool:
    return now - seat.began > LONGEST_STAY or now - seat.last_seen > LONGEST_PAUSE
