"""What each role may do. Every view names the right that it needs."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

View = TypeVar("View", bound=Callable[..., Any])


class Right(StrEnum):
    NONE = "none"  # open to someone who has not signed in
    READ = "read"
    WORK = "work"  # on alerts, links and cases, and take files out
    APPROVE = "approve"
    OVERSEE = "oversee"  # the audit log, who looked at whom, and the manager's report
    ADMINISTER = "administer"  # sign-ins, loads and runs


class Role(StrEnum):
    ANALYST = "analyst"
    APPROVER = "approver"
    AUDITOR = "auditor"
    ADMINISTRATOR = "administrator"


RIGHTS = {
    Role.ANALYST: {Right.READ, Right.WORK},
    Role.APPROVER: {Right.READ, Right.WORK, Right.APPROVE, Right.OVERSEE},
    Role.AUDITOR: {Right.READ, Right.OVERSEE},
    Role.ADMINISTRATOR: set(Right),
}


def needs(right: Right) -> Callable[[View], View]:
    """A view without this mark is refused to everyone."""

    def mark(view: View) -> View:
        vars(view)["right"] = right
        return view

    return mark


def takes(largest: int) -> Callable[[View], View]:
    """A view that takes a file of up to so many bytes, from someone who has its right."""

    def mark(view: View) -> View:
        vars(view)["largest"] = largest
        return view

    return mark
